//! Frames that go wrong, and frames that go to another thread.

use std::sync::mpsc;

use mizzle::glam::{Vec3, Vec4};
use mizzle::stage::Gpu;
use mizzle::wgpu::{self, TextureFormat, TextureUsages};
use mizzle::{
    Backend, Detail, Effects, Error, Frame, Handle, Loader, Options, Pack, Renderer, Simulation,
    Spawn, Target, View, error::ViewError,
};

use super::screen::*;
use crate::rig::{BOTH, DT, assert_near, gpu, pack};

/// A stream, its children and a standing population, so that every kind of GPU state is in use.
const SHOWER: &str = "param wind = 0
    emitter drops { rate = 200
        born { life = rand(0.3, 0.5); velocity = cone((0, 1, 0), 30deg) * rand(3, 5) }
        update { gravity(9); velocity.x += wind * dt; turbulence() }
        died { emit(splashes) }
        draw sprite { size = 0.2; color = (1, 0, 0) } }
    emitter splashes { born { life = 0.2; velocity = on_sphere(2) }; draw sprite { size = 0.3; color = (0, 1, 0) } }
    emitter motes { count = 40; born { position = in_sphere(2); life = rand(1, 2) }
        update { turbulence() }; draw sprite { size = 0.2; color = (0, 0, 1) } }";

fn encoder(gpu: &Gpu) -> wgpu::CommandEncoder {
    gpu.device.create_command_encoder(&Default::default())
}

/// Effects to mistreat, beside a twin whose every frame is submitted.
struct Twins {
    gpu: Gpu,
    screen: Screen,
    subject: Effects,
    control: Effects,
}

impl Twins {
    fn new(text: &str, backend: Backend) -> Self {
        let gpu = gpu();
        let [subject, control] = [(); 2].map(|()| load(&gpu, &pack(text), FLAT, on(backend)));
        Self { screen: Screen::new(&gpu, FLAT), gpu, subject, control }
    }

    fn spawn(&mut self, x: f32) -> [Handle; 2] {
        [&mut self.subject, &mut self.control]
            .map(|fx| fx.spawn("test", Spawn::at([x, -1.0, 0.0])).unwrap())
    }

    /// Updates both, and submits only the control's steps.
    fn update(&mut self, seconds: f64) {
        self.subject.update(seconds);
        self.control.update(seconds);
        self.gpu.submit_steps(&mut self.control, None);
    }

    /// Records a whole frame of the subject, and gives the encoder unsubmitted.
    fn record(&mut self) -> wgpu::CommandEncoder {
        let mut encoder = encoder(&self.gpu);
        self.subject.prepare(&self.gpu.queue, &mut encoder);
        self.screen.draw(&mut self.subject, &mut encoder, front());
        encoder
    }

    fn pictures(&mut self) -> [Pixels; 2] {
        [&mut self.subject, &mut self.control].map(|fx| self.screen.shoot(fx, front()))
    }

    #[track_caller]
    fn assert_alike(&mut self) {
        let [subject, control] = self.pictures();
        assert!(control.lit() > 50);
        assert!(subject == control, "{} pixels are lit, not {}", subject.lit(), control.lit());
    }
}

#[test]
fn a_dropped_encoder_loses_nothing() {
    for backend in BOTH {
        let mut twins = Twins::new(SHOWER, backend);
        twins.spawn(0.0);
        // The first frame holds the births of the standing population.
        twins.update(0.4);
        drop(twins.record());
        twins.update(DT);
        twins.assert_alike();

        // New instances make the buffers grow, by a copy that is in the dropped encoder.
        (0..9).for_each(|nth| _ = twins.spawn(nth as f32 * 0.5 - 2.0));
        twins.update(0.3);
        drop(twins.record().finish());
        twins.update(DT);
        twins.assert_alike();
    }
}

#[test]
fn a_report_outlives_a_dropped_encoder() {
    let mut twins = Twins::new(SHOWER, Backend::Gpu);
    twins.spawn(0.0);
    twins.update(0.25);
    twins.subject.request_report(Detail::Counts);
    drop(twins.record());
    twins.update(0.1);
    twins.assert_alike();
    let report = loop {
        twins.gpu.wait().unwrap();
        if let Some(report) = twins.subject.report() {
            break report;
        }
    };
    assert_eq!(report.emitter("drops").unwrap().alive, 50);
    let later = twins.gpu.report(&mut twins.subject, Detail::Counts).unwrap();
    assert_eq!(later.emitter("drops").unwrap().born, 70);
}

#[test]
fn dropping_every_encoder_for_a_while_takes_flat_memory() {
    let mut twins = Twins::new(SHOWER, Backend::Gpu);
    twins.spawn(0.0);
    let waiting = (0..40).map(|_| {
        twins.update(0.1);
        drop(twins.record());
        twins.subject.usage().waiting_bytes
    });
    let waiting: Vec<_> = waiting.collect();
    assert!(waiting[9] > 0 && waiting[39] == waiting[9], "{waiting:?}");
    let report = twins.gpu.report(&mut twins.subject, Detail::Counts).unwrap();
    assert_eq!(report.emitter("drops").unwrap().born, 800);
    twins.assert_alike();
}

#[test]
fn an_encoder_that_is_dropped_after_a_later_one_ran_is_recovered_from() {
    let mut twins = Twins::new(SHOWER, Backend::Gpu);
    twins.spawn(0.0);
    twins.update(0.4);
    let earlier = twins.record();
    twins.update(DT);
    let later = twins.record();
    twins.gpu.queue.submit([later.finish()]);
    drop(earlier);
    twins.pictures();
    twins.assert_alike();
}

/// The red and green light of a picture: the stream and its children.
fn streams(pixels: &Pixels) -> Vec<[f32; 2]> {
    pixels.0.iter().map(|pixel| [pixel.x, pixel.y]).collect()
}

#[test]
fn a_minimised_window_takes_flat_memory_and_comes_back_as_if_it_had_run() {
    let mut twins = Twins::new(SHOWER, Backend::Gpu);
    let handles = twins.spawn(0.0);
    // Hidden instances only make the backlog grow faster.
    for _ in 0..100 {
        let [subject, control] = twins.spawn(0.0);
        twins.subject.set_visible(subject, false);
        twins.control.set_visible(control, false);
    }
    let waiting = (0..120).map(|nth| {
        let position = [(nth as f32 * 0.3).sin() * 2.0, -1.0, 0.0];
        twins.subject.move_to(handles[0], position).unwrap();
        twins.control.move_to(handles[1], position).unwrap();
        twins.update(0.1);
        twins.subject.usage().waiting_bytes
    });
    let waiting: Vec<_> = waiting.collect();
    assert!(waiting[119] == waiting[30] && waiting[30] < 6 << 20, "{waiting:?}");

    let [subject, control] = twins.pictures();
    let light = |pixels: &Pixels| pixels.0.iter().sum::<Vec4>();
    assert!(light(&control).truncate().min_element() > 10.0);
    assert!(streams(&subject) == streams(&control));
    // A standing population's past never stops mattering, so it is only as dense.
    assert_near(light(&subject).z / light(&control).z, 1.0, 0.2);
}

#[test]
fn the_first_frame_back_costs_the_same_after_a_minute_and_after_an_hour() {
    let gpu = gpu();
    let [minute, hour] = [60, 3600].map(|seconds| {
        let (mut simulation, _) = load(&gpu, &pack(SHOWER), FLAT, on(Backend::Gpu)).into_parts();
        (0..5).for_each(|_| _ = simulation.spawn("test", Spawn::default()));
        (0..seconds * 2).for_each(|_| simulation.update(0.5));
        let _frame = simulation.frame();
        assert_eq!(simulation.faults().next(), None);
        simulation.usage().waiting_bytes
    });
    assert_near(hour as f64 / minute as f64, 1.0, 0.01);
}

#[test]
fn one_shots_finish_while_the_window_is_minimised() {
    let shot = "emitter a { burst = 10; born { life = 1 }; update { turbulence() } }";
    let pack = Pack::from_files([("test.fx", SHOWER), ("shot.fx", shot)]).unwrap();
    let mut fx = load(&gpu(), &pack, FLAT, on(Backend::Gpu));
    (0..100).for_each(|_| _ = fx.spawn("test", Spawn::default()));
    (0..10).for_each(|_| fx.update(0.5));
    let (waiting, handle) = (fx.usage().waiting_bytes, fx.spawn("shot", Spawn::default()).unwrap());
    (0..9).for_each(|_| fx.update(0.1));
    assert!(!fx.is_finished(handle));
    (0..3).for_each(|_| fx.update(0.1));
    assert!(fx.is_finished(handle) && fx.usage().waiting_bytes == waiting);
}

#[test]
fn two_frames_in_one_encoder_each_show_their_own_particles() {
    let text = "emitter a { burst = 1; born { velocity.x = 4; life = 9 }; update { drag(0); turbulence(0) }
        draw sprite { size = 0.4; shade { } } }";
    for backend in BOTH {
        let gpu = gpu();
        let mut fx = started(&gpu, text, FLAT, on(backend));
        let (screens, mut encoder) = ([(); 2].map(|()| Screen::new(&gpu, FLAT)), encoder(&gpu));
        for screen in &screens {
            fx.update(0.25);
            fx.prepare(&gpu.queue, &mut encoder);
            screen.draw(&mut fx, &mut encoder, front());
        }
        gpu.queue.submit([encoder.finish()]);
        // One and two metres to the right of the middle, at ten pixels to a metre.
        assert_near(screens[0].read().centre()[0], 42.0, 0.1);
        assert_near(screens[1].read().centre()[0], 52.0, 0.1);
    }
}

#[test]
fn a_change_between_prepare_and_render_leaves_no_empty_frame() {
    let (gpu, pack) = (gpu(), pack(SHOWER));
    let mut fx = Effects::new(&gpu.device, &pack, &pack.tiers()[0], FLAT).unwrap();
    fx.spawn("test", Spawn::default()).unwrap();
    fx.update(0.4);
    let screen = Screen::new(&gpu, FLAT);
    for tier in [2, 0] {
        let before = screen.shoot(&mut fx, front());
        screen.frame(&mut fx, |fx, encoder| {
            fx.set_tier(&pack.tiers()[tier]).unwrap();
            screen.draw(fx, encoder, front());
        });
        assert!(before.lit() > 50 && screen.read() == before);
    }
    let target = Target { samples: 4, ..FLAT };
    let screen = Screen::new(&gpu, target);
    screen.frame(&mut fx, |fx, encoder| {
        fx.set_target(target).unwrap();
        screen.draw(fx, encoder, front());
    });
    assert!(screen.read().lit() > 50);
}

#[test]
fn a_handle_from_other_effects_does_nothing() {
    let loaded =
        Loader::new(None, None, Options::default()).load(&pack(SHOWER), &pack("").tiers()[0]);
    let [mut one, mut other] = [(); 2].map(|()| Effects::from_loaded(loaded.clone()));
    let [foreign, own] =
        [&mut one, &mut other].map(|fx| fx.spawn("test", Spawn::default()).unwrap());
    assert!(foreign != own && other.is_finished(foreign));
    other.stop(foreign);
    other.kill(foreign);
    (0..10).for_each(|_| other.update(0.5));
    assert!(!other.is_finished(own) && !one.is_finished(foreign));
}

fn texture(
    gpu: &Gpu,
    format: TextureFormat,
    layers: u32,
    view_formats: &[TextureFormat],
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats,
    })
}

#[test]
fn a_view_with_the_wrong_curve_is_refused_by_name() {
    use TextureFormat::{Rgba8Unorm as PLAIN, Rgba8UnormSrgb as SRGB};
    let gpu = Gpu::open().unwrap();
    for expected in [PLAIN, SRGB] {
        let target = Target { color: expected, ..FLAT };
        let (mut fx, screen) =
            (started(&gpu, SHOWER, target, Options::default()), Screen::new(&gpu, target));
        fx.update(0.4);
        for (stored, viewed) in [(PLAIN, PLAIN), (PLAIN, SRGB), (SRGB, PLAIN), (SRGB, SRGB)] {
            let descriptor =
                wgpu::TextureViewDescriptor { format: Some(viewed), ..Default::default() };
            let color = texture(&gpu, stored, 1, &[viewed]).create_view(&descriptor);
            screen.frame(&mut fx, |fx, encoder| {
                let result =
                    fx.render(&gpu.queue, encoder, &View { color: &color, ..screen.view(front()) });
                let refusal = ViewError::WrongTarget {
                    found: Target { color: viewed, ..FLAT },
                    expected: target,
                };
                assert_eq!(
                    result,
                    if viewed == expected { Ok(()) } else { Err(Error::View(refusal)) }
                );
            });
            gpu.wait().unwrap();
        }
    }
}

#[test]
fn a_face_of_a_cube_is_drawn_with_a_flat_depth_texture() {
    let gpu = gpu();
    let text = "emitter a { burst = 1; born { position.z = 1 }; draw sprite { size = 2; soft = 0.1; color = (0, 1, 0); shade { } } }";
    let mut fx = started(&gpu, text, HDR, Options::default());
    let (mut screen, cube) = (Screen::new(&gpu, HDR), texture(&gpu, HDR.color, 6, &[]));
    let flat = std::mem::replace(
        &mut screen.color,
        cube.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: 4,
            array_layer_count: Some(1),
            ..Default::default()
        }),
    );
    let copy = crate::plumbing::attachment(
        &gpu.device,
        [SIZE; 2],
        HDR.color,
        1,
        flat.texture().usage() | TextureUsages::COPY_DST,
    );
    screen.frame(&mut fx, |fx, encoder| {
        screen.draw(fx, encoder, front());
        let face = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: 0, y: 0, z: 4 },
            ..cube.as_image_copy()
        };
        encoder.copy_texture_to_texture(
            face,
            copy.texture().as_image_copy(),
            copy.texture().size(),
        );
    });
    screen.color = copy;
    let pixels = screen.read();
    assert_eq!((pixels.lit(), pixels.at(0.0, 0.0).truncate()), (20 * 20, Vec3::Y));
}

/// Prepares, draws and reads back one frame.
fn draw(gpu: &Gpu, screen: &Screen, renderer: &mut Renderer, frame: Frame) -> Pixels {
    let mut encoder = encoder(gpu);
    renderer.prepare(frame, &gpu.queue, &mut encoder);
    drop(screen.begin(&mut encoder, front()));
    renderer.render(&gpu.queue, &mut encoder, &screen.view(front())).unwrap();
    gpu.queue.submit([encoder.finish()]);
    screen.read()
}

#[test]
fn frames_drawn_on_another_thread_are_those_of_one_thread() {
    const FRAMES: usize = 24;
    let (gpu, edited) = (gpu(), pack(&SHOWER.replace("gravity(9)", "gravity(2); size += dt")));
    for backend in BOTH {
        let loader = Loader::new(Some(&gpu.device), Some(FLAT), on(backend));
        let [first, second] = [&pack(SHOWER), &edited].map(|it| loader.load(it, &it.tiers()[0]));
        // The two types have the same calls, but share no trait.
        macro_rules! play {
            ($game:ident, $nth:ident, $handle:ident) => {{
                match $nth {
                    5 => $game.set($handle, "wind", 20.0).unwrap(),
                    10 => $game.apply(second.clone()),
                    15 => _ = $game.spawn("test", Spawn::at([1.0, 0.0, 0.0])).unwrap(),
                    _ => $game.move_to($handle, [$nth as f32 * -0.1, 0.0, 0.0]).unwrap(),
                }
                $game.update(0.03);
            }};
        }
        let (mut fx, screen) = (Effects::from_loaded(first.clone()), Screen::new(&gpu, FLAT));
        let handle = fx.spawn("test", Spawn::default()).unwrap();
        let expected = Vec::from_iter((0..FRAMES).map(|nth| {
            play!(fx, nth, handle);
            screen.shoot(&mut fx, front())
        }));

        let (mut simulation, mut renderer) = (Simulation::new(&first), Renderer::new(&first));
        let (frames, received) = mpsc::sync_channel(3);
        std::thread::scope(|scope| {
            let (gpu, screen, expected) = (&gpu, &screen, &expected);
            scope.spawn(move || {
                // A renderer that falls behind passes over some frames.
                for (nth, frame) in received.iter().enumerate().filter(|(nth, _)| nth % 4 != 2) {
                    let pixels = draw(gpu, screen, &mut renderer, frame);
                    assert!(
                        pixels.lit() > 50 && pixels == expected[nth],
                        "frame {nth} on the {backend}"
                    );
                }
            });
            let handle = simulation.spawn("test", Spawn::default()).unwrap();
            for nth in 0..FRAMES {
                play!(simulation, nth, handle);
                frames.send(simulation.frame()).unwrap();
            }
            drop(frames);
        });
    }
}

#[test]
fn a_new_renderer_takes_over_a_running_simulation() {
    let (gpu, pack) = (gpu(), pack(SHOWER));
    let loaded =
        Loader::new(Some(&gpu.device), Some(FLAT), on(Backend::Gpu)).load(&pack, &pack.tiers()[0]);
    let (mut simulation, screen) = (Simulation::new(&loaded), Screen::new(&gpu, FLAT));
    simulation.spawn("test", Spawn::default()).unwrap();
    simulation.update(0.4);
    let before = draw(&gpu, &screen, &mut Renderer::new(&loaded), simulation.frame());
    let mut renderer = Renderer::new(&loaded);
    let [_, after] = [(); 2].map(|()| draw(&gpu, &screen, &mut renderer, simulation.frame()));
    assert!(before.lit() > 50 && after == before);
}

// Engines keep these in resources that threads share.
const _: fn() = || {
    fn is_shared<T: Send + Sync + 'static>() {}
    is_shared::<(Effects, Simulation, Renderer, Frame)>();
};
