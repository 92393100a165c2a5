//! A host's own targets and cameras, and the pictures that they should give.

use mizzle::{
    Camera, Effects, Lighting, Target, View,
    glam::{Mat4, Vec3, Vec4, camera::rh::proj::directx, vec3},
    stage::Gpu,
    wgpu::{self, TextureUsages},
};

use super::Dot;
use crate::plumbing::{attachment, readback};
use crate::rig::Picture;

pub const NEAR: f32 = 0.1;
pub const FAR: f32 = 1000.0;

/// A camera at the origin that looks down -Z and sees 90 degrees from top to bottom.
#[derive(Clone, Copy)]
pub struct Lens {
    pub size: [u32; 2],
    /// The depth of scenery that fills the picture.
    pub wall: f32,
    pub background: f64,
}

/// Its sides are not multiples of anything.
pub const LENS: Lens = Lens { size: [301, 149], wall: FAR, background: 0.0 };

impl Lens {
    /// A dot at this place of the picture, in pixels from the top left.
    pub fn dot(&self, [x, y]: [f32; 2], depth: f32, color: impl Into<Vec3>) -> Dot {
        let [width, height] = self.size.map(|side| side as f32);
        let position = vec3((2.0 * x - width) / height, 1.0 - 2.0 * y / height, -1.0) * depth;
        Dot { position, color: color.into(), own: 0.0 }
    }

    fn pixel(&self, dot: &Dot) -> Option<usize> {
        let ([width, height], depth) = (self.size.map(|side| side as f32), -dot.position.z);
        let x = (dot.position.x / depth * height + width) / 2.0;
        let y = (1.0 - dot.position.y / depth) * height / 2.0;
        let seen = (NEAR..self.wall).contains(&depth);
        (seen && (0.0..width).contains(&x) && (0.0..height).contains(&y))
            .then(|| y as usize * width as usize + x as usize)
    }

    /// Asserts that each pixel is what `light` makes of its dots, to the last bit of a half float.
    #[track_caller]
    pub fn expect<'a>(
        &self,
        picture: &Picture,
        dots: impl IntoIterator<Item = &'a Dot>,
        light: impl Fn(&[Dot]) -> Vec3,
    ) {
        let mut pixels = vec![Vec::new(); (self.size[0] * self.size[1]) as usize];
        for dot in dots {
            self.pixel(dot).inspect(|&pixel| pixels[pixel].push(*dot));
        }
        for ((x, y, found), dots) in picture.0.enumerate_pixels().zip(pixels) {
            let expected = if dots.is_empty() { Vec3::ZERO } else { light(&dots) };
            let found = Vec3::from_slice(&found.0);
            let is_near = (found - expected).abs().cmple(expected / 1000.0).all();
            assert!(is_near, "({x}, {y}) is {found}, not {expected}, from {} dots", dots.len());
        }
    }

    fn camera(&self, target: Target) -> Camera {
        let aspect = self.size[0] as f32 / self.size[1] as f32;
        let [near, far] = if target.reversed_depth { [FAR, NEAR] } else { [NEAR, FAR] };
        let projection = directx::perspective(90f32.to_radians(), aspect, near, far);
        Camera { view: Mat4::IDENTITY, projection }
    }
}

pub struct Screen {
    pub gpu: Gpu,
    pub fx: Effects,
    pub target: Target,
}

impl Screen {
    pub fn picture(&mut self, lens: Lens) -> Picture {
        let [picture] = self.pictures([lens]);
        picture
    }

    /// Draws them all in one submit.
    pub fn pictures<const N: usize>(&mut self, lenses: [Lens; N]) -> [Picture; N] {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.fx.prepare(&self.gpu.queue, &mut encoder);
        let buffers = lenses.map(|lens| (self.record(&mut encoder, lens), lens.size));
        self.gpu.queue.submit([encoder.finish()]);
        assert_eq!(self.fx.faults().next(), None);
        buffers.map(|(buffer, [width, height])| {
            let bytes = self.gpu.read_buffer(&buffer).unwrap();
            let rows = bytes.chunks(bytes.len() / height as usize);
            let halves = rows.flat_map(|row| row[..width as usize * 8].as_chunks().0);
            let channels = halves.map(|&half| half::f16::from_le_bytes(half).to_f32()).collect();
            Picture(image::Rgba32FImage::from_raw(width, height, channels).unwrap())
        })
    }

    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, lens: Lens) -> wgpu::Buffer {
        let (Gpu { device, queue, .. }, target) = (&self.gpu, self.target);
        let [width, height] = lens.size;
        let texture =
            |format, samples, usage| attachment(device, lens.size, format, samples, usage);
        let resolved = texture(target.color, 1, TextureUsages::COPY_SRC);
        let samples = (target.samples > 1)
            .then(|| texture(target.color, target.samples, TextureUsages::empty()));
        let depth =
            target.depth.map(|it| texture(it, target.samples, TextureUsages::TEXTURE_BINDING));
        let (color, camera) = (samples.as_ref().unwrap_or(&resolved), lens.camera(target));

        let wall = camera.projection * Vec4::new(0.0, 0.0, -lens.wall, 1.0);
        let [r, g, b] = [lens.background; 3];
        let clear = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 0.0 });
        let walled = depth.as_ref().map(|depth| (depth, (wall.z / wall.w).clamp(0.0, 1.0)));
        empty_pass(encoder, color, clear, None, walled);
        let view = View { camera, color, depth: depth.as_ref(), lighting: &Lighting::default() };
        self.fx.render(queue, encoder, &view).unwrap();
        empty_pass(
            encoder,
            color,
            wgpu::LoadOp::Load,
            samples.is_some().then_some(&resolved),
            None,
        );

        let row = (width * 8).next_multiple_of(256);
        let buffer = readback(device, u64::from(row * height));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        let picture = resolved.texture();
        encoder.copy_texture_to_buffer(picture.as_image_copy(), to, picture.size());
        buffer
    }
}

fn empty_pass(
    encoder: &mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
    resolve_target: Option<&wgpu::TextureView>,
    depth: Option<(&wgpu::TextureView, f32)>,
) {
    let store = wgpu::StoreOp::Store;
    let ops = wgpu::Operations { load, store };
    let color = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: depth.map(|(view, stored)| {
            let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(stored), store });
            wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
        }),
        ..Default::default()
    });
}
