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
    frame::DispatchParams,
    gpu::{Cache, ComputeContext, Sorter, catch_errors, filled_buffer},
    ir::{Blend, PipelineKey},
};

/// The quads in one instance of a draw call, as in `shaders/draw/quads.wgsl`.
pub const BATCH: u32 = 256;

/// Everything that defines a render pipeline, apart from its WGSL.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub groups: Vec<wgpu::BindGroupLayout>,
    pub colors: Vec<wgpu::TextureFormat>,
    pub blend: Option<wgpu::BlendState>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub samples: u32,
    /// Whether the pipeline reads a model's vertex buffer.
    pub has_vertices: bool,
}

pub struct RenderResources {
    pub device: wgpu::Device,
    pub target: Target,
    pub host: Option<HostLighting>,
    /// The format of motion vectors, if the host wants them.
    pub motion: Option<wgpu::TextureFormat>,
    /// Whether views skip the instances that are outside them.
    pub culls: bool,
    /// Whether shaders must encode sRGB themselves.
    encodes: bool,
    pub compute: Option<Arc<ComputeContext>>,
    /// Group 0 of a draw of CPU particles: `shaders/draw/source/cpu.wgsl`.
    pub from_cpu: wgpu::BindGroupLayout,
    /// Group 0 of a draw of GPU particles, if the device can run kernels.
    pub from_gpu: Option<wgpu::BindGroupLayout>,
    /// Group 1 of every draw: `shaders/draw/view.wgsl`.
    pub view: wgpu::BindGroupLayout,
    /// The compute rasterizer's layouts, if the device can run it.
    pub points: Option<Layouts>,
    pub quad_indices: wgpu::Buffer,
    /// Bound where a view has no scene depth or no sorted order.
    pub empty_uint_texture: wgpu::TextureView,
    /// Keyed by WGSL and state. A shared pipeline has the label of its first user.
    pub pipelines: Cache<(String, RenderState), wgpu::RenderPipeline>,
    /// Keyed by the source asset's address. Each value keeps its source alive, so that is unique.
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
pub fn storage_texture_entry(
    binding: u32,
    format: wgpu::TextureFormat,
) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format,
        view_dimension: wgpu::TextureViewDimension::D2,
    };
    wgpu::BindGroupLayoutEntry { binding, visibility: ShaderStages::COMPUTE, ty, count: None }
}

pub fn layout(
    device: &wgpu::Device,
    label: &str,
    entries: &[wgpu::BindGroupLayoutEntry],
) -> wgpu::BindGroupLayout {
    device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries })
}

pub fn texture(
    device: &wgpu::Device,
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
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
fn needs_srgb_encoding(format: wgpu::TextureFormat) -> bool {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
    matches!(format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm)
}

/// Whether the target has depth that no shader can read: multisampled, on OpenGL or WebGL2.
pub fn has_unreadable_depth(device: &wgpu::Device, target: Target) -> bool {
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
        let uint_texture =
            |binding, stages| texture_entry(binding, stages, TextureSampleType::Uint, false);
        let params = DispatchParams::layout_entry(Self::stages(compute.is_some()));
        let readers = ShaderStages::VERTEX | ShaderStages::COMPUTE;
        let storage = (1..=5).map(|binding| ComputeContext::storage_entry(binding, readers, true));
        let from_gpu: Vec<_> = storage.chain([params]).collect();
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
            encodes: options.encode_srgb && needs_srgb_encoding(target.color),
            from_cpu: layout(
                device,
                "mizzle CPU particles",
                &[params, uint_texture(1, ShaderStages::VERTEX)],
            ),
            from_gpu: compute.as_ref().map(|_| layout(device, "mizzle GPU particles", &from_gpu)),
            view: layout(
                device,
                "mizzle view",
                &[
                    uniform,
                    uint_texture(1, uniform.visibility),
                    uint_texture(2, ShaderStages::VERTEX),
                ],
            ),
            points: compute.as_ref().and_then(|_| Layouts::new(device, target)),
            compute,
            quad_indices: filled_buffer(
                device,
                "mizzle quad indices",
                bytemuck::cast_slice(&indices),
                wgpu::BufferUsages::INDEX,
            ),
            empty_uint_texture: texture(
                device,
                "mizzle placeholder",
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

    /// The closest key to `key` that this device and target support.
    pub fn adapt(&self, key: PipelineKey) -> PipelineKey {
        let key = PipelineKey { encoded: self.encodes, ..key };
        if !has_unreadable_depth(&self.device, self.target) {
            return key;
        }
        // Layers and soft fading read the scene's depth, so here only the depth test can hide pixels.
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

    /// Equal entries give the same layout object, so that draws can share cached pipelines.
    pub fn layout(
        &self,
        label: &str,
        entries: Vec<wgpu::BindGroupLayoutEntry>,
    ) -> wgpu::BindGroupLayout {
        let mut layouts = self.layouts.lock().unwrap_or_else(PoisonError::into_inner);
        layouts
            .entry(entries)
            .or_insert_with_key(|entries| layout(&self.device, label, entries))
            .clone()
    }

    /// A bind group with `bindings` numbered in order, from 0.
    pub fn bind<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        bindings: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries = bindings
            .into_iter()
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
        let entries: smallvec::SmallVec<[_; 8]> = entries.collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout,
            entries: &entries,
        })
    }

    /// A pipeline from a module with the entry points `vertex` and `fragment`.
    pub fn pipeline(
        &self,
        label: &str,
        text: String,
        state: RenderState,
    ) -> Result<Arc<wgpu::RenderPipeline>, String> {
        self.pipelines.get((text.clone(), state.clone()), || {
            catch_errors(&self.device, || self.build(label, &text, state))
        })
    }

    fn build(&self, label: &str, text: &str, state: RenderState) -> wgpu::RenderPipeline {
        let device = &self.device;
        let label = Some(label);
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let groups: Vec<_> = state.groups.iter().map(Some).collect();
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
                blend: state.blend,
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
                buffers: &vertices[..state.has_vertices.into()],
            },
            primitive: Default::default(),
            depth_stencil: state.depth.clone(),
            multisample: wgpu::MultisampleState { count: state.samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: &state.colors.iter().map(target).collect::<Vec<_>>(),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
