//! The off-screen layers of reduced and translucent draws.

use wgpu::{TextureFormat, TextureSampleType};

use super::{RenderResources, depth::Measure, filter::Filter, resources::texture};
use crate::{
    gpu::shaders,
    ir::{Blend, PipelineKey},
};

pub const LAYER_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub const SCENE_FORMAT: TextureFormat = TextureFormat::R32Uint;
pub const PLAIN_FLOAT: TextureSampleType = TextureSampleType::Float { filterable: false };

/// Begins a pass that either clears its colour targets or keeps them. It keeps the depth.
pub fn begin<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    colors: &[&wgpu::TextureView],
    depth: Option<&wgpu::TextureView>,
    clear: bool,
) -> wgpu::RenderPass<'e> {
    let load =
        if clear { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) } else { wgpu::LoadOp::Load };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = |i| {
        colors.get(i).map(|&view| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("mizzle"),
        color_attachments: &[0, 1].map(attachment)[..colors.len()],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Load,
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// The pass that lays one kind of layer over the target.
pub struct Composite(Filter);

impl Composite {
    pub fn new(kit: &RenderResources, key: PipelineKey) -> Result<Self, String> {
        let (translucent, scale) = (key.blend == Blend::Translucent, 1 << key.reduction);
        let text = format!(
            "const TRANSLUCENT = {translucent};\nconst PIXEL_SCALE = {scale}f;\nconst ENCODES = {};\n{}",
            key.encoded,
            shaders!("srgb", "draw/encode", "layers/square", "layers/composite")
        );
        let square = match kit.compute {
            Some(_) => shaders!("layers/gather"),
            None => shaders!("layers/no_gather"),
        };
        let filtered = TextureSampleType::Float { filterable: true };
        let inputs = [filtered, filtered, TextureSampleType::Uint].map(|ty| (ty, false));
        Filter::new(kit, text + square, &inputs, kit.target.color, kit.target.samples).map(Self)
    }

    /// `scene` is the depth at the layer's resolution, and `view` binds it at the target's.
    pub fn run(
        &self,
        kit: &RenderResources,
        pass: &mut wgpu::RenderPass,
        layer: &[&wgpu::TextureView],
        scene: &wgpu::TextureView,
        view: &wgpu::BindGroup,
    ) {
        self.0.run(kit, pass, &[layer[0], layer[layer.len() - 1], scene], view);
    }
}

/// Which of a view's off-screen textures of one size.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Scene,
    Layer(u8),
    /// The light of points, and what goes with it. Kernels write these.
    Points(u8),
    Detail,
}

impl Role {
    fn holds_words(self) -> bool {
        matches!(self, Self::Scene | Self::Detail)
    }
}

/// Off-screen textures. Views of one size share them, and one that a frame leaves unused is kept
/// for a while.
#[derive(Default)]
pub struct Textures(Vec<Kept>);

struct Kept {
    role: Role,
    size: [u32; 2],
    view: wgpu::TextureView,
    idle_frames: u32,
}

impl Textures {
    const MAX_IDLE_FRAMES: u32 = 600;
    /// A window that is being dragged has a new size on each frame.
    const MAX_KEPT: usize = 16;

    pub fn get(&mut self, kit: &RenderResources, role: Role, size: [u32; 2]) -> wgpu::TextureView {
        let kept = self.0.extract_if(.., |kept| (kept.role, kept.size) == (role, size)).next();
        let view = kept.map(|kept| kept.view).unwrap_or_else(|| {
            let format = if role.holds_words() { SCENE_FORMAT } else { LAYER_FORMAT };
            let usage = match role {
                Role::Scene if Measure::has_kernel(kit) => wgpu::TextureUsages::STORAGE_BINDING,
                Role::Scene | Role::Layer(_) => wgpu::TextureUsages::RENDER_ATTACHMENT,
                Role::Points(_) | Role::Detail => wgpu::TextureUsages::STORAGE_BINDING,
            };
            texture(&kit.device, size, format, usage)
        });
        self.0.drain(..self.0.len().saturating_sub(Self::MAX_KEPT - 1));
        self.0.push(Kept { role, size, view: view.clone(), idle_frames: 0 });
        view
    }

    pub fn next_frame(&mut self) {
        self.0.retain_mut(|kept| {
            kept.idle_frames += 1;
            kept.idle_frames < Self::MAX_IDLE_FRAMES
        });
    }

    pub fn bytes(&self) -> u64 {
        let bytes = |Kept { role, size, .. }: &Kept| {
            u64::from(size[0] * size[1]) * if role.holds_words() { 4 } else { 8 }
        };
        self.0.iter().map(bytes).sum()
    }
}
