//! Helpers that create the stage's textures, pipelines and passes.

use super::TARGET;
use crate::gpu::imports::{Files, embed_shaders, link_with};

const SHADERS: Files = embed_shaders![
    "stage/air",
    "stage/antialias",
    "stage/block",
    "stage/block_mean",
    "stage/bloom",
    "stage/encode",
    "stage/facade",
    "stage/floor",
    "stage/fullscreen",
    "stage/grid",
    "stage/heat_map",
    "stage/limb",
    "stage/pattern",
    "stage/sky",
    "stage/streak",
    "stage/tone_map",
    "stage/tube",
    "stage/uniforms",
    "stage/water",
];

/// A texture that one pass draws and another samples.
pub struct SampledTexture {
    pub view: wgpu::TextureView,
    pub binding: wgpu::BindGroup,
}

/// What a bind group of a pipeline holds.
#[derive(Clone, Copy)]
pub enum Group {
    View,
    Texture,
}

/// How a pipeline uses the depth buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    None,
    Test,
    Write,
}

/// The choices in which the stage's pipelines differ.
#[derive(Clone)]
pub struct PipelineOptions<'a> {
    /// WGSL that defines what the shader's `#expect` lines name.
    pub generated: &'a str,
    /// The fragment shader's entry point.
    pub fragment: &'a str,
    pub groups: &'a [Group],
    pub instances: Option<wgpu::VertexBufferLayout<'a>>,
    pub format: wgpu::TextureFormat,
    pub blend: Option<wgpu::BlendState>,
    pub depth: Depth,
}

impl PipelineOptions<'_> {
    /// A full-screen pass from one HDR image to another.
    pub const FULLSCREEN: Self = Self {
        generated: "",
        fragment: "fragment",
        groups: &[Group::Texture],
        instances: None,
        format: TARGET.color,
        blend: None,
        depth: Depth::None,
    };
    /// Opaque scenery.
    pub const OPAQUE: Self =
        Self { groups: &[Group::View], depth: Depth::Write, ..Self::FULLSCREEN };
}

/// A device with the layouts and the sampler that every pass shares.
pub struct StageContext {
    pub device: wgpu::Device,
    pub view_layout: wgpu::BindGroupLayout,
    texture_layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

impl StageContext {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |label, visibility, types: &[wgpu::BindingType]| {
            let entries: Vec<_> = (0..)
                .zip(types)
                .map(|(binding, &ty)| wgpu::BindGroupLayoutEntry {
                    binding,
                    visibility,
                    ty,
                    count: None,
                })
                .collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some(label),
                entries: &entries,
            })
        };
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        Self {
            device: device.clone(),
            view_layout: layout("stage view", wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform]),
            texture_layout: layout(
                "stage texture",
                wgpu::ShaderStages::FRAGMENT,
                &[texture, sampler],
            ),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
        }
    }

    pub fn texture(
        &self,
        label: &str,
        size: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureView {
        let mut usage =
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        usage.set(wgpu::TextureUsages::COPY_SRC, format.has_color_aspect());
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    pub fn sampled_texture(&self, label: &str, size: [u32; 2]) -> SampledTexture {
        let view = self.texture(label, size, TARGET.color);
        let binding = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout: &self.texture_layout,
            entries: &[
                wgpu::BindGroupEntry {
                    binding: 0,
                    resource: wgpu::BindingResource::TextureView(&view),
                },
                wgpu::BindGroupEntry {
                    binding: 1,
                    resource: wgpu::BindingResource::Sampler(&self.sampler),
                },
            ],
        });
        SampledTexture { view, binding }
    }

    pub fn buffer(&self, label: &str, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: size as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Creates a pipeline from `shaders/stage/<shader>.wgsl` and the files that it imports.
    pub fn pipeline(&self, shader: &str, options: PipelineOptions) -> wgpu::RenderPipeline {
        let name = format!("stage/{shader}");
        let label = Some(name.as_str());
        let source =
            wgpu::ShaderSource::Wgsl(link_with(SHADERS, options.generated, &[&name]).into());
        let module =
            &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let groups: Vec<_> = (options.groups.iter())
            .map(|group| match group {
                Group::View => Some(&self.view_layout),
                Group::Texture => Some(&self.texture_layout),
            })
            .collect();
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups,
            immediate_size: 0,
        });
        let buffers: Vec<_> = options.instances.into_iter().map(Some).collect();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: (options.depth != Depth::None).then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(options.depth == Depth::Write),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(options.fragment),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format: options.format,
                    blend: options.blend,
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Begins a render pass. A `clear` colour clears the depth too; `None` keeps colour and depth.
pub fn begin_pass<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
    clear: Option<wgpu::Color>,
) -> wgpu::RenderPass<'e> {
    fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
        let load = clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
        wgpu::Operations { load, store: wgpu::StoreOp::Store }
    }
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("stage"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: operations(clear),
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(operations(clear.map(|_| 1.0))),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Runs a full-screen pipeline, with one source in each bind group.
pub fn fullscreen_pass(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::RenderPipeline,
    sources: &[&SampledTexture],
    target: &wgpu::TextureView,
) {
    let mut pass = begin_pass(encoder, target, None, None);
    pass.set_pipeline(pipeline);
    for (group, source) in (0..).zip(sources) {
        pass.set_bind_group(group, &source.binding, &[]);
    }
    pass.draw(0..3, 0..1);
}

/// Half the size, and never less than a pixel.
pub fn halved(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(2))
}

/// The sizes of a downsampling chain: at least one halving, and more until `height` is reached.
pub fn halvings(size: [u32; 2], height: u32) -> Vec<[u32; 2]> {
    let next = |size: &[u32; 2]| (size[1] > height).then(|| halved(*size));
    std::iter::successors(Some(halved(size)), next).collect()
}

/// A resource that is recreated whenever the picture's size changes.
pub struct PerSize<T>(Option<([u32; 2], T)>);

impl<T> PerSize<T> {
    pub const EMPTY: Self = Self(None);

    pub fn get(&self) -> Option<&T> {
        self.0.as_ref().map(|(_, value)| value)
    }

    pub fn get_or_create(&mut self, size: [u32; 2], make: impl FnOnce() -> T) -> &T {
        self.0.take_if(|(made_for, _)| *made_for != size);
        &self.0.get_or_insert_with(|| (size, make())).1
    }
}
