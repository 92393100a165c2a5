//! The scene's depth in metres, and the off-screen layers of reduced and translucent draws.

use std::sync::Arc;

use wgpu::{BindingResource::TextureView, ShaderStages, TextureFormat, TextureSampleType};

use super::{
    Kit,
    kit::{Setup, texture, texture_entry},
};
use crate::{
    gpu::shaders,
    ir::{Blend, Paint},
};

pub const LAYER_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub const SCENE_FORMAT: TextureFormat = TextureFormat::R32Uint;
pub const PLAIN_FLOAT: TextureSampleType = TextureSampleType::Float { filterable: false };
const SCREEN: &str = shaders!("draw/view", "layers/screen");

/// A pipeline over the whole target, with the layout of its own group: textures, then a sampler.
struct Filter {
    pipeline: Arc<wgpu::RenderPipeline>,
    layout: wgpu::BindGroupLayout,
    nearest: wgpu::Sampler,
}

impl Filter {
    fn new(
        kit: &Kit,
        text: String,
        inputs: &[(TextureSampleType, bool)],
        format: TextureFormat,
        samples: u32,
    ) -> Result<Self, String> {
        let entries = inputs
            .iter()
            .zip(0..)
            .map(|(&(ty, many), binding)| texture_entry(binding, ShaderStages::FRAGMENT, ty, many));
        let sampler = wgpu::BindGroupLayoutEntry {
            binding: inputs.len() as u32,
            visibility: ShaderStages::FRAGMENT,
            ty: wgpu::BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
            count: None,
        };
        let layout = kit.layout(entries.chain([sampler]).collect());
        let blend =
            (format != SCENE_FORMAT).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let groups = vec![layout.clone(), kit.view.clone()];
        let setup = Setup {
            groups,
            colors: vec![format],
            blend,
            depth: None,
            samples,
            has_vertices: false,
        };
        let nearest = kit.device.create_sampler(&Default::default());
        Ok(Self { pipeline: kit.pipeline(text + SCREEN, setup)?, layout, nearest })
    }

    fn run(
        &self,
        kit: &Kit,
        pass: &mut wgpu::RenderPass,
        inputs: &[&wgpu::TextureView],
        view: &wgpu::BindGroup,
    ) {
        pass.set_pipeline(&self.pipeline);
        let resources = inputs.iter().map(|input| TextureView(input));
        let resources = resources.chain([wgpu::BindingResource::Sampler(&self.nearest)]);
        pass.set_bind_group(0, &kit.bind(&self.layout, resources), &[]);
        pass.set_bind_group(1, view, &[0]);
        pass.draw(0..3, 0..1);
    }
}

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

/// A view of a depth buffer that a shader can read: one without the stencil.
pub fn depth_alone(depth: &wgpu::TextureView) -> wgpu::TextureView {
    let aspect = wgpu::TextureAspect::DepthOnly;
    match depth.texture().format().has_stencil_aspect() {
        true => depth
            .texture()
            .create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() }),
        false => depth.clone(),
    }
}

/// The passes that give the scene's depth at each resolution.
pub struct Measure {
    whole: Filter,
    halve: Filter,
}

impl Measure {
    pub fn new(kit: &Kit) -> Result<Self, String> {
        let many = kit.target.samples > 1;
        let reader =
            if many { shaders!("layers/depth_many") } else { shaders!("layers/depth_one") };
        Ok(Self {
            whole: Filter::new(
                kit,
                [reader, shaders!("layers/measure")].concat(),
                &[(PLAIN_FLOAT, many)],
                SCENE_FORMAT,
                1,
            )?,
            halve: Filter::new(kit, shaders!("layers/reduce").into(), &[], SCENE_FORMAT, 1)?,
        })
    }

    pub fn whole(
        &self,
        kit: &Kit,
        encoder: &mut wgpu::CommandEncoder,
        depth: &wgpu::TextureView,
        view: &wgpu::BindGroup,
        into: &wgpu::TextureView,
    ) {
        let alone = depth_alone(depth);
        self.whole.run(kit, &mut begin(encoder, &[into], None, true), &[&alone], view);
    }

    /// Halves the depth that `view` binds.
    pub fn halve(
        &self,
        kit: &Kit,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::BindGroup,
        into: &wgpu::TextureView,
    ) {
        self.halve.run(kit, &mut begin(encoder, &[into], None, true), &[], view);
    }
}

/// The pass that lays one kind of layer over the target.
pub struct Composite(Filter);

impl Composite {
    pub fn new(kit: &Kit, paint: Paint) -> Result<Self, String> {
        let (translucent, scale) = (paint.blend == Blend::Translucent, 1 << paint.reduction);
        let text = format!(
            "const TRANSLUCENT = {translucent};\nconst PIXEL_SCALE = {scale}f;\nconst ENCODES = {};\n{}",
            paint.encoded,
            shaders!("srgb", "draw/encode", "layers/composite")
        );
        let inputs = [PLAIN_FLOAT, PLAIN_FLOAT, TextureSampleType::Uint].map(|ty| (ty, false));
        Filter::new(kit, text, &inputs, kit.target.color, kit.target.samples).map(Self)
    }

    /// `scene` is the depth at the layer's resolution, and `view` binds it at the target's.
    pub fn run(
        &self,
        kit: &Kit,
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
    const MOST_IDLE_FRAMES: u32 = 600;
    /// A window that is being dragged has a new size on each frame.
    const MOST_KEPT: usize = 16;

    pub fn get(&mut self, kit: &Kit, role: Role, size: [u32; 2]) -> wgpu::TextureView {
        let kept = self.0.extract_if(.., |kept| (kept.role, kept.size) == (role, size)).next();
        let view = kept.map(|kept| kept.view).unwrap_or_else(|| {
            let format = if role.holds_words() { SCENE_FORMAT } else { LAYER_FORMAT };
            let usage = match role {
                Role::Scene | Role::Layer(_) => wgpu::TextureUsages::RENDER_ATTACHMENT,
                Role::Points(_) | Role::Detail => wgpu::TextureUsages::STORAGE_BINDING,
            };
            texture(&kit.device, size, format, usage)
        });
        self.0.drain(..self.0.len().saturating_sub(Self::MOST_KEPT - 1));
        self.0.push(Kept { role, size, view: view.clone(), idle_frames: 0 });
        view
    }

    pub fn next_frame(&mut self) {
        self.0.retain_mut(|kept| {
            kept.idle_frames += 1;
            kept.idle_frames < Self::MOST_IDLE_FRAMES
        });
    }

    pub fn bytes(&self) -> u64 {
        let bytes = |Kept { role, size, .. }: &Kept| {
            u64::from(size[0] * size[1]) * if role.holds_words() { 4 } else { 8 }
        };
        self.0.iter().map(bytes).sum()
    }
}
