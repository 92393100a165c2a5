//! The arena pack on a page's canvas: on WebGPU where the browser has it, and else on WebGL2.

#![cfg(target_arch = "wasm32")]

use mizzle::glam::{
    Vec3,
    camera::rh::{proj::directx, view::look_at_mat4},
};
use mizzle::{
    Camera, Effects, Governor, Lighting, Loader, Loading, Options, Pack, Spawn, Target, Tier, View,
};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

/// The night sky, as sRGB codes.
const SKY: wgpu::Color = wgpu::Color { r: 0.027, g: 0.0, b: 0.063, a: 1.0 };
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth24Plus;

/// A canvas and the effects on it.
#[wasm_bindgen]
pub struct Arena {
    canvas: HtmlCanvasElement,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    depth: wgpu::TextureView,
    device: wgpu::Device,
    queue: wgpu::Queue,
    loading: Loading,
    effects: Option<Effects>,
    governor: Option<Governor>,
}

#[wasm_bindgen]
impl Arena {
    /// Begins to load the bytes of a `.fxpack`. Without a `tier`, one is detected and governed.
    pub async fn open(
        canvas: HtmlCanvasElement,
        pack: Vec<u8>,
        tier: Option<String>,
    ) -> Result<Arena, JsError> {
        console_error_panic_hook::set_once();
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas.clone()))?;
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&wanted).await?;
        let descriptor =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        let mut config = surface
            .get_default_config(&adapter, canvas.width(), canvas.height())
            .ok_or_else(|| JsError::new("the adapter cannot draw to this canvas"))?;
        config.format = config.format.remove_srgb_suffix();
        let depth = configure(&surface, &device, &config);

        let pack = Pack::from_bytes(&pack)?;
        let governor = tier.is_none().then(|| Governor::new(1.0 / 60.0));
        let tier = match tier {
            Some(name) => pack.tier(&name)?.clone(),
            None => Tier::detect(&adapter, &device),
        };
        let target =
            Target { color: config.format, depth: Some(DEPTH), samples: 1, reversed_depth: false };
        let loading =
            Loader::new(Some(&device), Some(target), Options::default()).start(&pack, &tier);
        Ok(Self { canvas, surface, config, depth, device, queue, loading, effects: None, governor })
    }

    /// Continues loading, and returns the share that is done. At 1 the effects are running.
    pub fn load(&mut self) -> Result<f32, JsError> {
        if let (None, Some(loaded)) = (&self.effects, self.loading.poll()) {
            self.effects = Some(Effects::from_loaded(loaded.strict()?));
        }
        Ok(self.loading.progress())
    }

    /// The graphics API and the tier in use, then each emitter that has failed on this device.
    pub fn status(&self) -> String {
        let is_gl = self.device.adapter_info().backend == wgpu::Backend::Gl;
        let mut parts = vec![String::from(if is_gl { "WebGL2" } else { "WebGPU" })];
        if let Some(effects) = &self.effects {
            parts.push(effects.tier().name.clone());
            parts.extend(effects.faults().map(|fault| fault.message.clone()));
        }
        parts.join(", ")
    }

    /// Starts the effects of a game event, `x` metres to the right and at the height of a chin.
    pub fn trigger(&mut self, event: &str, x: f32) -> Result<(), JsError> {
        let Some(effects) = &mut self.effects else { return Ok(()) };
        Ok(effects.trigger(event, Spawn::at([x, 1.4, 0.0]))?)
    }

    /// Lets time pass.
    pub fn update(&mut self, seconds: f64) -> Result<(), JsError> {
        let Some(effects) = &mut self.effects else { return Ok(()) };
        if let Some(governor) = &mut self.governor {
            governor.observe(effects, seconds)?;
        }
        effects.update(seconds);
        Ok(())
    }

    /// Draws a frame, at the size that the canvas now has.
    pub fn draw(&mut self) -> Result<(), JsError> {
        let Self { canvas, surface, config, depth, device, queue, effects: Some(effects), .. } =
            self
        else {
            return Ok(());
        };
        let size = (canvas.width().max(1), canvas.height().max(1));
        if size != (config.width, config.height) {
            (config.width, config.height) = size;
            *depth = configure(surface, device, config);
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        effects.prepare(queue, &mut encoder);
        let wgpu::CurrentSurfaceTexture::Success(frame) = surface.get_current_texture() else {
            queue.submit([encoder.finish()]);
            return Ok(());
        };
        let color = &frame.texture.create_view(&Default::default());
        clear(&mut encoder, color, depth);
        let camera = Camera {
            view: look_at_mat4(Vec3::new(0.0, 3.5, 9.0), Vec3::Y * 1.6, Vec3::Y),
            projection: directx::perspective(0.87, size.0 as f32 / size.1 as f32, 0.1, 120.0),
        };
        let view = View { camera, color, depth: Some(depth), lighting: &Lighting::default() };
        effects.render(queue, &mut encoder, &view)?;
        queue.submit([encoder.finish()]);
        queue.present(frame);
        Ok(())
    }
}

/// Sizes the surface, and gives a depth buffer to match.
fn configure(
    surface: &wgpu::Surface,
    device: &wgpu::Device,
    config: &wgpu::SurfaceConfiguration,
) -> wgpu::TextureView {
    surface.configure(device, config);
    let depth = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: config.width, height: config.height, ..Default::default() },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: DEPTH,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    depth.create_view(&Default::default())
}

/// Clears the frame. A game would draw its scene here.
fn clear(encoder: &mut wgpu::CommandEncoder, view: &wgpu::TextureView, depth: &wgpu::TextureView) {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(SKY), store: wgpu::StoreOp::Store };
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: ops.store }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
}
