//! The off-screen layers of reduced and translucent draws.

use wgpu::{TextureFormat, TextureSampleType};

use super::{RenderResources, depth::DepthPyramid, fullscreen::FullscreenPass, resources::texture};
use crate::{
    gpu::link,
    ir::{Blend, PipelineKey},
};

pub const LAYER_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Depth in metres, as the bits of an `f32`. WebGL2 cannot always render to `R32Float`.
pub const SCENE_FORMAT: TextureFormat = TextureFormat::R32Uint;
pub const UNFILTERED_FLOAT: TextureSampleType = TextureSampleType::Float { filterable: false };

/// Begins a pass that either clears its colour targets or keeps them. It keeps the depth.
pub fn begin_render_pass<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    label: &str,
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
        label: Some(label),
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

/// The pass that upsamples one kind of layer and blends it into the target.
pub struct Composite(FullscreenPass);

impl Composite {
    pub fn new(resources: &RenderResources, key: PipelineKey) -> Result<Self, String> {
        let (translucent, scale) = (key.blend == Blend::Translucent, 1 << key.reduction);
        let text = format!(
            "const TRANSLUCENT = {translucent};\nconst PIXEL_SCALE = {scale}f;\nconst ENCODES = {};\n",
            key.encoded,
        );
        let gather = match resources.compute {
            Some(_) => "layers/gather/native",
            None => "layers/gather/loads",
        };
        let filtered = TextureSampleType::Float { filterable: true };
        let inputs = [filtered, filtered, TextureSampleType::Uint].map(|ty| (ty, false));
        FullscreenPass::new(
            resources,
            "mizzle composite",
            link(&text, &["layers/composite", gather]),
            &inputs,
            resources.target.color,
            resources.target.samples,
        )
        .map(Self)
    }

    /// `layer` is one texture, or two if it is translucent. `scene` is the scene's depth at the
    /// layer's resolution, and `view` binds that depth at full resolution.
    pub fn run(
        &self,
        resources: &RenderResources,
        pass: &mut wgpu::RenderPass,
        layer: &[&wgpu::TextureView],
        scene: &wgpu::TextureView,
        view: &wgpu::BindGroup,
    ) {
        self.0.run(resources, pass, &[layer[0], layer[layer.len() - 1], scene], view);
    }
}

/// What an off-screen texture is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextureRole {
    /// A level of the depth pyramid.
    Scene,
    /// A layer's colour attachment.
    Layer(u8),
    /// The compute rasterizer's colour: 0 as resolved, and 1 blurred.
    Points(u8),
    /// The compute rasterizer's depth or blur radius for each pixel.
    Detail,
}

impl TextureRole {
    fn label(self) -> &'static str {
        match self {
            Self::Scene => "mizzle depth pyramid",
            Self::Layer(0) => "mizzle layer",
            Self::Layer(_) => "mizzle layer glow and optical depth",
            Self::Points(0) => "mizzle point colour",
            Self::Points(_) => "mizzle blurred point colour",
            Self::Detail => "mizzle point depth or blur",
        }
    }

    fn is_uint(self) -> bool {
        matches!(self, Self::Scene | Self::Detail)
    }
}

/// Off-screen textures. Views of one size share them, and an unused texture is kept for
/// `MAX_IDLE_FRAMES`.
#[derive(Default)]
pub struct TexturePool(Vec<Pooled>);

struct Pooled {
    role: TextureRole,
    size: [u32; 2],
    view: wgpu::TextureView,
    idle_frames: u32,
}

impl TexturePool {
    const MAX_IDLE_FRAMES: u32 = 600;
    /// Bounds the pool while a window is being resized, when every frame has a new size.
    const MAX_TEXTURES: usize = 16;

    pub fn get(
        &mut self,
        resources: &RenderResources,
        role: TextureRole,
        size: [u32; 2],
    ) -> wgpu::TextureView {
        let pooled =
            self.0.extract_if(.., |pooled| (pooled.role, pooled.size) == (role, size)).next();
        let view = pooled.map(|pooled| pooled.view).unwrap_or_else(|| {
            let format = if role.is_uint() { SCENE_FORMAT } else { LAYER_FORMAT };
            let usage = match role {
                TextureRole::Scene if DepthPyramid::has_kernel(resources) => {
                    wgpu::TextureUsages::STORAGE_BINDING
                }
                TextureRole::Scene | TextureRole::Layer(_) => {
                    wgpu::TextureUsages::RENDER_ATTACHMENT
                }
                TextureRole::Points(_) | TextureRole::Detail => {
                    wgpu::TextureUsages::STORAGE_BINDING
                }
            };
            texture(&resources.device, role.label(), size, format, usage)
        });
        self.0.drain(..self.0.len().saturating_sub(Self::MAX_TEXTURES - 1));
        self.0.push(Pooled { role, size, view: view.clone(), idle_frames: 0 });
        view
    }

    pub fn next_frame(&mut self) {
        self.0.retain_mut(|pooled| {
            pooled.idle_frames += 1;
            pooled.idle_frames < Self::MAX_IDLE_FRAMES
        });
    }

    pub fn bytes(&self) -> u64 {
        let bytes = |Pooled { role, size, .. }: &Pooled| {
            u64::from(size[0] * size[1]) * if role.is_uint() { 4 } else { 8 }
        };
        self.0.iter().map(bytes).sum()
    }
}
