//! A game's own targets, of any format, with a wall across the world at z = 0.

use mizzle::glam::{Mat4, Vec3, Vec4};
use mizzle::stage::Gpu;
use mizzle::wgpu::{self, TextureFormat, TextureUsages};
use mizzle::{Camera, Effects, Lighting, Options, Spawn, Target, View};

use crate::plumbing::{attachment, readback};
pub use crate::rig::load;
use crate::rig::pack;

pub const SIZE: u32 = 64;
pub const HDR: Target = Target {
    color: TextureFormat::Rgba16Float,
    depth: Some(TextureFormat::Depth32Float),
    samples: 1,
    reversed_depth: false,
};
/// With nothing to hide behind.
pub const FLAT: Target = Target { depth: None, ..HDR };

/// From 10 m along +Z, with ten pixels to a metre at the wall.
pub fn camera(projection: Mat4) -> Camera {
    Camera { view: Mat4::from_translation(Vec3::NEG_Z * 10.0), projection }
}

/// The projection whose depth is `(slope * z + offset) / -z`.
pub fn perspective(slope: f32, offset: f32) -> Mat4 {
    let zoom = 10.0 / 3.2;
    Mat4::from_cols(
        Vec4::X * zoom,
        Vec4::Y * zoom,
        Vec4::new(0.0, 0.0, slope, -1.0),
        Vec4::Z * offset,
    )
}

/// From the eye to 40 m.
pub fn orthographic() -> Mat4 {
    Mat4::from_scale(Vec3::new(1.0 / 3.2, 1.0 / 3.2, -1.0 / 40.0))
}

pub fn front() -> Camera {
    camera(orthographic())
}

/// The front view, moved.
pub fn front_from(x: f32, y: f32) -> Camera {
    Camera { view: Mat4::from_translation(-Vec3::new(x, y, 10.0)), ..front() }
}

/// One instance of `text`, at the origin.
pub fn started(gpu: &Gpu, text: &str, target: Target, options: Options) -> Effects {
    let mut fx = load(gpu, &pack(text), target, options);
    fx.spawn("test", Spawn::default().seed(0)).unwrap();
    fx
}

pub fn on(backend: mizzle::Backend) -> Options {
    Options { backend: Some(backend), ..Options::default() }
}

pub struct Screen {
    gpu: Gpu,
    pub color: wgpu::TextureView,
    pub depth: Option<wgpu::TextureView>,
    resolved: Option<wgpu::TextureView>,
    pub background: wgpu::Color,
    pub lighting: Lighting,
}

impl Screen {
    pub fn new(gpu: &Gpu, target: Target) -> Self {
        let texture =
            |format, samples, usage| attachment(&gpu.device, [SIZE; 2], format, samples, usage);
        let (many, is_gl) =
            (target.samples > 1, gpu.adapter.get_info().backend == wgpu::Backend::Gl);
        let unless = |condition, usage| if condition { TextureUsages::empty() } else { usage };
        let readable = unless(many && is_gl, TextureUsages::TEXTURE_BINDING);
        Self {
            gpu: gpu.clone(),
            color: texture(target.color, target.samples, unless(many, TextureUsages::COPY_SRC)),
            depth: target.depth.map(|format| texture(format, target.samples, readable)),
            resolved: many.then(|| texture(target.color, 1, TextureUsages::COPY_SRC)),
            background: wgpu::Color::TRANSPARENT,
            lighting: Lighting::default(),
        }
    }

    pub fn view(&self, camera: Camera) -> View<'_> {
        View { camera, color: &self.color, depth: self.depth.as_ref(), lighting: &self.lighting }
    }

    /// Begins the game's own pass, which draws the background and the wall.
    pub fn begin<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        camera: Camera,
    ) -> wgpu::RenderPass<'e> {
        let wall = (camera.projection * camera.view).project_point3(Vec3::ZERO).z;
        let store = wgpu::StoreOp::Store;
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(self.background), store };
        let depth = self.depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(wall), store }),
            stencil_ops: None,
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(self.attachment(ops))],
            depth_stencil_attachment: depth,
            ..Default::default()
        })
    }

    fn attachment(
        &self,
        ops: wgpu::Operations<wgpu::Color>,
    ) -> wgpu::RenderPassColorAttachment<'_> {
        let resolve_target = self.resolved.as_ref();
        wgpu::RenderPassColorAttachment {
            view: &self.color,
            depth_slice: None,
            resolve_target,
            ops,
        }
    }

    pub fn draw(&self, fx: &mut Effects, encoder: &mut wgpu::CommandEncoder, camera: Camera) {
        drop(self.begin(encoder, camera));
        fx.render(&self.gpu.queue, encoder, &self.view(camera)).unwrap();
    }

    /// Prepares a frame, lets `draw` add to it, and submits it.
    pub fn frame(
        &self,
        fx: &mut Effects,
        draw: impl FnOnce(&mut Effects, &mut wgpu::CommandEncoder),
    ) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        fx.prepare(&self.gpu.queue, &mut encoder);
        draw(fx, &mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
    }

    pub fn shoot(&self, fx: &mut Effects, camera: Camera) -> Pixels {
        self.frame(fx, |fx, encoder| self.draw(fx, encoder, camera));
        assert_eq!(fx.faults().next(), None);
        self.read()
    }

    /// Fails if the device has met any error.
    pub fn read(&self) -> Pixels {
        let texture = self.resolved.as_ref().unwrap_or(&self.color).texture();
        let pixel_bytes = texture.format().block_copy_size(None).unwrap();
        let buffer = readback(&self.gpu.device, (SIZE * SIZE * pixel_bytes).into());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let resolve = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        drop(encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(self.attachment(resolve))],
            ..Default::default()
        }));
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(SIZE * pixel_bytes),
            ..Default::default()
        };
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        self.gpu.queue.submit([encoder.finish()]);
        let bytes = self.gpu.read_buffer(&buffer).unwrap();
        Pixels(bytes.chunks(pixel_bytes as usize).map(|it| decode(texture.format(), it)).collect())
    }
}

fn decode(format: TextureFormat, bytes: &[u8]) -> Vec4 {
    let half = |i: usize| {
        bytes
            .get(i * 2..i * 2 + 2)
            .map_or(0.0, |it| half::f16::from_le_bytes([it[0], it[1]]).to_f32())
    };
    Vec4::from(match format.remove_srgb_suffix() {
        TextureFormat::Rgba8Unorm => [0, 1, 2, 3].map(|i| f32::from(bytes[i]) / 255.0),
        TextureFormat::Bgra8Unorm => [2, 1, 0, 3].map(|i| f32::from(bytes[i]) / 255.0),
        _ => [0, 1, 2, 3].map(half),
    })
}

/// The sRGB code of linear light.
pub fn code(light: f32) -> f32 {
    if light < 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// The numbers that a target holds, row by row.
#[derive(PartialEq)]
pub struct Pixels(pub Vec<Vec4>);

impl Pixels {
    /// The pixel that holds this point of the wall.
    pub fn at(&self, x: f32, y: f32) -> Vec4 {
        self.0[(32.0 - y * 10.0) as usize * SIZE as usize + (32.0 + x * 10.0) as usize]
    }

    pub fn lit(&self) -> usize {
        self.0.iter().filter(|pixel| pixel.truncate().abs().max_element() > 1e-3).count()
    }

    /// The mean column and row of its red light.
    pub fn centre(&self) -> [f32; 2] {
        let mean = |place: fn(u32) -> u32| {
            let moment: f32 =
                self.0.iter().zip(0..).map(|(it, i)| it.x * (place(i) as f32 + 0.5)).sum();
            moment / self.0.iter().map(|it| it.x).sum::<f32>()
        };
        [mean(|i| i % SIZE), mean(|i| i / SIZE)]
    }

    #[track_caller]
    pub fn assert_at(&self, [x, y]: [f32; 2], expected: &[f32], tolerance: f32) {
        let found = self.at(x, y);
        let is_near =
            found.to_array().iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
        assert!(is_near, "the pixel at ({x}, {y}) is {found}, not {expected:?}");
    }
}
