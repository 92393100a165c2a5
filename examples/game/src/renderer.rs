//! The game's own renderer: boxes, with reversed depth, lit by the effects' strongest light.

use std::sync::Arc;

use mizzle::glam::{
    Mat4, Vec3, Vec4,
    camera::rh::{proj::directx, view::look_at_mat4},
};
use mizzle::wgpu::{self, CurrentSurfaceTexture};
use mizzle::{Camera, Effects, Lighting, Target, View};
use winit::window::Window;

use crate::{Outcome, fight::Fight};

const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SKY: wgpu::Color = wgpu::Color { r: 0.002, g: 0.0, b: 0.005, a: 1.0 };

/// `Scene` of `boxes.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Scene {
    to_clip: Mat4,
    light_place: Vec4,
    light_color: Vec4,
    boxes: [[Vec4; 3]; 3],
}

pub struct Renderer {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub target: Target,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// None while the surface needs configuring.
    depth: Option<wgpu::TextureView>,
    pipeline: wgpu::RenderPipeline,
    scene: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Renderer {
    pub async fn new(window: Arc<Window>) -> Outcome<Self> {
        let display = Box::new(window.clone());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window)?;
        let adapter =
            wgpu::util::initialize_adapter_from_env_or_default(&instance, Some(&surface)).await?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&wanted).await?;
        let config =
            surface.get_default_config(&adapter, 1, 1).ok_or("the window has no format")?;
        let color = config.format.add_srgb_suffix();
        let config = wgpu::SurfaceConfiguration {
            format: color,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..config
        };
        let pipeline = box_pipeline(&device, color);
        let scene = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<Scene>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: scene.as_entire_binding() }],
        });
        let target = Target { color, depth: Some(DEPTH), samples: 1, reversed_depth: true };
        Ok(Self {
            adapter,
            device,
            target,
            queue,
            surface,
            config,
            depth: None,
            pipeline,
            scene,
            group,
        })
    }

    pub fn draw(
        &mut self,
        size: [u32; 2],
        fight: &Fight,
        mut effects: Option<&mut Effects>,
    ) -> Outcome {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if let Some(effects) = &mut effects {
            effects.prepare(&self.queue, &mut encoder);
        }
        let Some((frame, depth)) = self.acquire(size) else {
            self.queue.submit([encoder.finish()]);
            return Ok(());
        };
        let color = frame.texture.create_view(&Default::default());
        let aspect = size[0] as f32 / size[1] as f32;
        let camera = Camera {
            view: look_at_mat4(Vec3::new(0.0, 5.5, 11.0), Vec3::Y * 1.1, Vec3::Y),
            projection: directx::perspective_infinite_reverse(0.87, aspect, 0.1),
        };
        let light = effects.as_ref().and_then(|effects| effects.lights().first());
        let fighter = |feet: Vec3, color| [feet + Vec3::Y * 0.9, Vec3::new(0.35, 0.9, 0.35), color];
        let boxes = [
            [Vec3::NEG_Y * 0.25, Vec3::new(7.0, 0.25, 7.0), Vec3::new(0.05, 0.04, 0.09)],
            fighter(fight.player, Vec3::new(1.0, 0.03, 0.13)),
            fighter(fight.dummy, Vec3::new(0.03, 0.6, 1.0)),
        ];
        let scene = Scene {
            to_clip: camera.projection * camera.view,
            light_place: light.map_or(Vec4::W, |light| light.position.extend(light.radius)),
            light_color: light.map_or(Vec4::ZERO, |light| light.color.extend(0.0)),
            boxes: boxes.map(|parts| parts.map(|part| part.extend(0.0))),
        };
        self.draw_boxes(&mut encoder, &scene, &color, &depth);
        if let Some(effects) = effects {
            let view =
                View { camera, color: &color, depth: Some(&depth), lighting: &Lighting::default() };
            effects.render(&self.queue, &mut encoder, &view)?;
        }
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }

    /// The window's next picture and a depth buffer for it, unless it cannot be drawn to now.
    fn acquire(
        &mut self,
        [width, height]: [u32; 2],
    ) -> Option<(wgpu::SurfaceTexture, wgpu::TextureView)> {
        if width == 0 || height == 0 {
            return None;
        }
        if self.depth.is_none() || (width, height) != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = (width, height);
            self.surface.configure(&self.device, &self.config);
            let depth = self.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: DEPTH,
                // Soft particles sample the depth buffer.
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                    | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            self.depth = Some(depth.create_view(&Default::default()));
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                Some((frame, self.depth.clone()?))
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => None,
            _ => {
                self.depth = None;
                None
            }
        }
    }

    fn draw_boxes(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        color: &wgpu::TextureView,
        depth: &wgpu::TextureView,
    ) {
        self.queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(scene));
        let store = wgpu::StoreOp::Store;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(SKY), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..36, 0..scene.boxes.len() as u32);
    }
}

fn box_pipeline(device: &wgpu::Device, color: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("boxes.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(color.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
