//! The stage: exact pixels on black, awkward sizes, weak devices and timing.

mod arena;

use mizzle::glam::Vec3;
use mizzle::stage::export::{Framing, Playback, Setup};
use mizzle::stage::{Backdrop, Fighter, FrameTimer, Gpu, Shot, Stage, StageError, TARGET, Timer};
use mizzle::{Backend, Detail, Light, View, wgpu};

use crate::rig::{DT, Rig};

const BACKDROPS: [Backdrop; 3] = [Backdrop::Black, Backdrop::Grid, Backdrop::Arena];

struct Harness {
    gpu: Gpu,
    stage: Stage,
}

impl Harness {
    fn new(backdrop: Backdrop) -> Self {
        Self::on(Gpu::open(), backdrop)
    }

    fn on(gpu: Result<Gpu, StageError>, backdrop: Backdrop) -> Self {
        let gpu = gpu.unwrap_or_else(|error| panic!("{error}"));
        Self { stage: Stage::new(&gpu.device, backdrop), gpu }
    }

    fn shoot(
        &mut self,
        shot: &Shot,
        draw: impl FnMut(&mut wgpu::CommandEncoder, &View),
    ) -> Result<image::RgbaImage, StageError> {
        let Gpu { device, queue, .. } = &self.gpu;
        let mut encoder = device.create_command_encoder(&Default::default());
        self.stage.render(device, queue, &mut encoder, shot, draw)?;
        queue.submit([encoder.finish()]);
        self.gpu.wait()?;
        self.stage.capture(&self.gpu)
    }
}

/// Stands in for an effect: draws one depth-tested pixel of `color` at a point of the world.
fn dot(gpu: &Gpu, point: Vec3, color: Vec3) -> impl Fn(&mut wgpu::CommandEncoder, &View) + use<> {
    let device = gpu.device.clone();
    move |encoder, view| {
        let clip = view.camera.projection * view.camera.view * point.extend(1.0);
        let source = format!(
            "@vertex fn vertex() -> @builtin(position) vec4f {{ return vec4f{:?}; }}
             @fragment fn fragment() -> @location(0) vec4f {{ return vec4f{:?}; }}",
            <(f32, f32, f32, f32)>::from(clip),
            (color.x, color.y, color.z, 1.0),
        );
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::PointList,
                ..Default::default()
            },
            depth_stencil: TARGET.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(false),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(TARGET.color.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: view.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: view.depth.map(|view| {
                wgpu::RenderPassDepthStencilAttachment { view, depth_ops: None, stencil_ops: None }
            }),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.draw(0..1, 0..1);
    }
}

/// Ten metres from the origin, where the picture is 20 metres high and a metre is five pixels.
fn head_on() -> Shot<'static> {
    let eye = Vec3::Z * 10.0;
    Shot { size: [151, 100], eye, look: Vec3::ZERO, fov_degrees: 90.0, ..Shot::default() }
}

#[test]
fn black_is_the_clamped_linear_image_in_srgb() {
    let mut harness = Harness::new(Backdrop::Black);
    let cases = [([0.5, 0.25, 8.0], [188, 137, 255]), ([-1.0, 0.001953125, 1.0], [0, 6, 255])];
    for (linear, encoded) in cases {
        let draw = dot(&harness.gpu, Vec3::new(0.0, 0.1, 0.0), linear.into());
        let picture = harness.shoot(&head_on(), draw).unwrap();
        assert_eq!(picture[(75, 49)].0[..3], encoded);
        assert_eq!(picture.pixels().filter(|pixel| pixel.0 != [0, 0, 0, 255]).count(), 1);
        assert_eq!(harness.stage.capture_linear(&harness.gpu).unwrap()[(75, 49)].0[..3], linear);
    }
}

#[test]
fn a_world_point_lands_on_its_pixel() {
    let mut harness = Harness::new(Backdrop::Black);
    let orthographic = Shot { orthographic_height: Some(20.0), ..head_on() };
    for (shot, point) in [(head_on(), [8.0, 4.2, -10.0]), (orthographic, [4.0, 2.1, -10.0])] {
        let picture = harness.shoot(&shot, dot(&harness.gpu, point.into(), Vec3::ONE)).unwrap();
        assert_eq!(picture[(95, 39)].0, [255; 4]);
    }
}

#[test]
fn every_backdrop_takes_any_size_under_webgl2_limits() {
    let gpu = Gpu::open_with(wgpu::Limits::downlevel_webgl2_defaults());
    let mut harness = Harness::on(gpu, Backdrop::Black);
    let fighters = &[Fighter::default(); 6];
    let lights = &[Light { position: Vec3::Y, radius: 3.0, color: Vec3::ONE }; 40];
    for backdrop in BACKDROPS {
        harness.stage.set_backdrop(backdrop);
        let mut size_of = |size| {
            let shot = Shot { size, fighters, lights, ..Shot::default() };
            harness.shoot(&shot, |_, _| {}).map(|picture| picture.dimensions().into())
        };
        for size in [[1, 1], [1, 37], [67, 1], [131, 77]] {
            assert_eq!(size_of(size), Ok(size));
        }
        for size in [[0, 0], [0, 9], [9, 0]] {
            assert_eq!(size_of(size), Err(StageError::NoPicture));
        }
        assert_eq!(size_of([2049, 4]), Err(StageError::TooLarge { size: [2049, 4], limit: 2048 }));
    }
}

#[test]
fn a_shot_that_is_refused_loses_none_of_the_simulation() {
    let text = "emitter a { burst = 1; born { size = 0 }; update { size += 1 } }";
    let (gpu, pack) = (crate::rig::gpu(), crate::rig::pack(text));
    let mut setup =
        Setup { script: mizzle::tools::Script::Effect("test".into()), ..Setup::new(&pack) };
    setup.options.backend = Some(Backend::Gpu);
    let mut playback = Playback::new(Some(&gpu), &pack, &setup, Some(Backdrop::Black)).unwrap();
    playback.player.advance(&mut playback.effects, 0.11).unwrap();
    let too_wide = Framing { size: [u32::MAX, 1], ..Framing::default() };
    assert!(playback.submit(Some(&too_wide), None).is_err());
    let report = playback.report(Detail::Particles).unwrap();
    assert_eq!(report.emitters[0].backend, Backend::Gpu);
    assert_eq!(report.emitters[0].particles.iter().map(|it| it.size).collect::<Vec<_>>(), [6.0]);
}

#[test]
fn a_validation_error_is_a_value() {
    let Harness { gpu, .. } = Harness::new(Backdrop::Black);
    let _unusable = crate::plumbing::buffer(&gpu.device, 4, wgpu::BufferUsages::empty());
    assert!(matches!(gpu.check(), Err(StageError::Device(_))));
}

#[test]
fn the_timer_gives_one_span_between_each_pair_of_marks() {
    let Harness { gpu, mut stage } = Harness::new(Backdrop::Black);
    let Some(mut timer) = Timer::new(&gpu.device, &gpu.queue) else {
        return assert!(!gpu.adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY));
    };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    timer.mark(&mut encoder);
    stage.render(&gpu.device, &gpu.queue, &mut encoder, &head_on(), |e, _| timer.mark(e)).unwrap();
    timer.mark(&mut encoder);
    timer.resolve(&mut encoder);
    gpu.queue.submit([encoder.finish()]);
    let frames = timer.wait(&gpu).unwrap();
    assert_eq!(frames.iter().map(Vec::len).collect::<Vec<_>>(), [2]);
    assert!(frames[0].iter().sum::<f64>() > 0.0);
}

#[test]
fn the_frame_timer_tells_simulation_from_drawing() {
    let text = "emitter a { count = 100; update { size = sin(age + size) }; draw sprite {} }";
    let Rig { gpu, mut fx, .. } = Rig::started(text, Backend::Gpu);
    let Some(mut timer) = FrameTimer::new(&gpu) else {
        return assert!(!gpu.adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY));
    };
    fx.update(DT);
    gpu.submit_steps(&mut fx, Some(&mut timer));
    let mut stage = Stage::new(&gpu.device, Backdrop::Black);
    stage.submit_frame(&gpu, &mut fx, &head_on(), Some(&mut timer)).unwrap();
    let [stepped, drawn] = timer.wait(&gpu).unwrap()[..] else { panic!("two frames were timed") };
    assert!(stepped.simulation_ms > 0.0 && stepped.drawing_ms == 0.0, "{stepped:?}");
    assert!(drawn.drawing_ms > 0.0, "{drawn:?}");
}
