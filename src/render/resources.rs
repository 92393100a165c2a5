//! What all draws on one device share: layouts, and the pipelines and assets built so far.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use wgpu::{ShaderStages, TextureSampleType};

use super::{
    HostLighting, Target,
    assets::{Image, Mesh},
    points::Layouts,
    uniform::ViewUniform,
};
use crate::{
    Options,
    asset::Point,
    gpu::{Cache, ComputeContext, DispatchParams, Sorter, filled_buffer, guarded},
    ir::{Blend, PipelineKey},
};

/// The quads of one instance, as in `shaders/draw/quads.wgsl`.
pub const BATCH: u32 = 256;

/// How a pipeline meets its attachments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Setup {
    pub groups: Vec<wgpu::BindGroupLayout>,
    pub colors: Vec<wgpu::TextureFormat>,
    pub blend: Option<wgpu::BlendState>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub samples: u32,
    pub has_vertices: bool,
}

pub struct RenderResources {
    pub device: wgpu::Device,
    pub target: Target,
    pub host: Option<HostLighting>,
    /// The format of motion vectors, if the host wants them.
    pub motion: Option<wgpu::TextureFormat>,
    pub culls: bool,
    encodes: bool,
    pub compute: Option<Arc<ComputeContext>>,
    pub from_cpu: wgpu::BindGroupLayout,
    /// Only on a device that can run kernels.
    pub from_gpu: Option<wgpu::BindGroupLayout>,
    pub view: wgpu::BindGroupLayout,
    /// Only on a device that can rasterize points.
    pub points: Option<Layouts>,
    pub quad_indices: wgpu::Buffer,
    /// Stands in for a texture of words that is not there.
    pub no_words: wgpu::TextureView,
    pub pipelines: Cache<(String, Setup), wgpu::RenderPipeline>,
    /// By the address of what they were made from, which they keep alive.
    pub images: Cache<usize, Image>,
    pub meshes: Cache<usize, Mesh>,
    pub sorter: Cache<(), Sorter>,
    layouts: Mutex<FxHashMap<Vec<wgpu::BindGroupLayoutEntry>, wgpu::BindGroupLayout>>,
}

pub fn texture_entry(
    binding: u32,
    visibility: ShaderStages,
    sample_type: TextureSampleType,
    multisampled: bool,
) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Texture {
        sample_type,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled,
    };
    wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
}

pub fn sampler_entry(
    binding: u32,
    visibility: ShaderStages,
    kind: wgpu::SamplerBindingType,
) -> wgpu::BindGroupLayoutEntry {
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: wgpu::BindingType::Sampler(kind),
        count: None,
    }
}

/// A texture that a kernel writes.
pub fn written_entry(binding: u32, format: wgpu::TextureFormat) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format,
        view_dimension: wgpu::TextureViewDimension::D2,
    };
    wgpu::BindGroupLayoutEntry { binding, visibility: ShaderStages::COMPUTE, ty, count: None }
}

pub fn layout(
    device: &wgpu::Device,
    entries: &[wgpu::BindGroupLayoutEntry],
) -> wgpu::BindGroupLayout {
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("mizzle"),
        entries,
    })
}

pub fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("mizzle"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// Whether a format has too few bits for linear light, and no hardware encoding.
fn holds_codes(format: wgpu::TextureFormat) -> bool {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
    matches!(format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm)
}

/// Whether the target has depth that no shader can read: multisampled, on OpenGL or WebGL2.
pub fn hides_depth(device: &wgpu::Device, target: Target) -> bool {
    target.depth.is_some()
        && target.samples > 1
        && device.adapter_info().backend == wgpu::Backend::Gl
}

impl RenderResources {
    pub fn new(
        device: &wgpu::Device,
        target: Target,
        options: &Options,
        compute: Option<Arc<ComputeContext>>,
    ) -> Self {
        let words =
            |binding, stages| texture_entry(binding, stages, TextureSampleType::Uint, false);
        let call = DispatchParams::layout_entry(Self::stages(compute.is_some()));
        let readers = ShaderStages::VERTEX | ShaderStages::COMPUTE;
        let storage = (1..=5).map(|binding| ComputeContext::storage_entry(binding, readers, true));
        let from_gpu: Vec<_> = storage.chain([call]).collect();
        let uniform = wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: Self::stages(compute.is_some()),
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: wgpu::BufferSize::new(size_of::<ViewUniform>() as u64),
            },
            count: None,
        };
        let indices: Vec<_> =
            (0..BATCH as u16).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|it| quad * 4 + it)).collect();
        Self {
            device: device.clone(),
            target,
            host: options.host_lighting.clone(),
            motion: options.motion,
            culls: options.cull,
            encodes: options.encode_srgb && holds_codes(target.color),
            from_cpu: layout(device, &[call, words(1, ShaderStages::VERTEX)]),
            from_gpu: compute.as_ref().map(|_| layout(device, &from_gpu)),
            view: layout(
                device,
                &[uniform, words(1, uniform.visibility), words(2, ShaderStages::VERTEX)],
            ),
            points: compute.as_ref().and_then(|_| Layouts::new(device, target)),
            compute,
            quad_indices: filled_buffer(
                device,
                bytemuck::cast_slice(&indices),
                wgpu::BufferUsages::INDEX,
            ),
            no_words: texture(
                device,
                [1, 1],
                wgpu::TextureFormat::R32Uint,
                wgpu::TextureUsages::empty(),
            ),
            pipelines: Cache::default(),
            images: Cache::default(),
            meshes: Cache::default(),
            sorter: Cache::default(),
            layouts: Mutex::default(),
        }
    }

    /// The nearest to a key that this device and target can do.
    pub fn adapt(&self, key: PipelineKey) -> PipelineKey {
        let key = PipelineKey { encoded: self.encodes, ..key };
        if !hides_depth(&self.device, self.target) {
            return key;
        }
        // Only the depth test can hide a pixel there.
        let blend = if key.blend == Blend::Translucent { Blend::Over } else { key.blend };
        PipelineKey { blend, soft: false, reduction: 0, ..key }
    }

    /// The test against the target's depth, if it has one.
    pub fn depth_test(&self, writes: bool) -> Option<wgpu::DepthStencilState> {
        use wgpu::CompareFunction::{GreaterEqual, LessEqual};
        self.target.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(writes),
            depth_compare: Some(if self.target.reversed_depth { GreaterEqual } else { LessEqual }),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }

    /// The stages that may run a draw's code.
    pub fn stages(has_compute: bool) -> ShaderStages {
        ShaderStages::VERTEX_FRAGMENT
            | if has_compute { ShaderStages::COMPUTE } else { ShaderStages::NONE }
    }

    /// Equal entries give the same handle, which pipelines are then shared by.
    pub fn layout(&self, entries: Vec<wgpu::BindGroupLayoutEntry>) -> wgpu::BindGroupLayout {
        let mut layouts = self.layouts.lock().unwrap_or_else(PoisonError::into_inner);
        layouts.entry(entries).or_insert_with_key(|entries| layout(&self.device, entries)).clone()
    }

    /// Binds `resources` in order, from 0.
    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries = resources
            .into_iter()
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
        let entries: smallvec::SmallVec<[_; 8]> = entries.collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("mizzle"),
            layout,
            entries: &entries,
        })
    }

    pub fn pipeline(
        &self,
        text: String,
        setup: Setup,
    ) -> Result<Arc<wgpu::RenderPipeline>, String> {
        self.pipelines.get((text.clone(), setup.clone()), || {
            guarded(&self.device, || self.build(&text, setup))
        })
    }

    fn build(&self, text: &str, setup: Setup) -> wgpu::RenderPipeline {
        let (device, label) = (&self.device, Some("mizzle draw"));
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let groups: Vec<_> = setup.groups.iter().map(Some).collect();
        let layout = wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups,
            immediate_size: 0,
        };
        let vertices = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Point>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3],
        })];
        let target = |&format| {
            Some(wgpu::ColorTargetState {
                format,
                blend: setup.blend,
                write_mask: wgpu::ColorWrites::ALL,
            })
        };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &vertices[..setup.has_vertices.into()],
            },
            primitive: Default::default(),
            depth_stencil: setup.depth.clone(),
            multisample: wgpu::MultisampleState { count: setup.samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: &setup.colors.iter().map(target).collect::<Vec<_>>(),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
