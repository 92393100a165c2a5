//! Scenes that go wrong in other engines, and that no test of one feature plays.

use std::collections::BTreeSet;

use mizzle::glam::{Mat4, Vec3};
use mizzle::pack::Watcher;
use mizzle::stage::{Gpu, TARGET};
use mizzle::{Backend, Camera, Effects, Loader, Options, Pack, Spawn, Target, View, wgpu};

use crate::pack::{folder, write};
use crate::plumbing::{attachment, readback};
use crate::rig::{BOTH, Rig, assert_near, gpu, on_both, pack};

#[test]
fn instances_of_one_frame_go_their_own_ways_unless_they_share_a_seed() {
    let text =
        "emitter a { burst = 1; born { velocity = on_sphere() }; update { color = on_sphere() } }";
    for backend in BOTH {
        let mut rig = Rig::undrawn(&pack(text), Some(backend));
        for (spawn, distinct) in [(Spawn::default(), 100), (Spawn::default().seed(5), 1)] {
            rig.fx.clear();
            (0..100).for_each(|_| _ = rig.start(spawn.clone()));
            let particles = rig.steps(2).particles("a");
            let (born, updated) = particles.iter().map(|it| (it.velocity, it.color)).unzip();
            for directions in <[Vec<Vec3>; 2]>::from((born, updated)) {
                let bits = directions.iter().map(|it| it.to_array().map(f32::to_bits));
                assert_eq!(bits.collect::<BTreeSet<_>>().len(), distinct);
                assert!(distinct == 1 || directions.iter().sum::<Vec3>().length() < 30.0);
            }
        }
    }
}

#[test]
fn rates_and_drag_are_the_same_from_ten_to_a_thousand_frames_a_second() {
    let text = "emitter a { rate = 0.5 }\nemitter b { rate = 7 }\nemitter c { rate = 1000 }
        emitter slowed { burst = 1; born { life = 2; velocity.x = 10 }; update { drag(2) } }";
    for backend in BOTH {
        let mut rig = Rig::undrawn(&pack(text), Some(backend));
        for fps in [10, 24, 60, 144, 300, 1000] {
            rig.fx.restart(0, false);
            rig.start(Spawn::default());
            (0..fps).for_each(|_| rig.fx.update(1.0 / f64::from(fps)));
            assert_near(rig.particles("slowed")[0].velocity.x, 1.3534, 1e-3);
            (0..fps * 9).for_each(|_| rig.fx.update(1.0 / f64::from(fps)));
            assert_eq!(["a", "b", "c"].map(|name| rig.counts(name)[1]), [5, 70, 10_000], "{fps}");
        }
    }
}

#[test]
fn a_stall_of_ten_minutes_leaves_no_more_than_a_life_of_births() {
    let text = "emitter a { rate = 100; born { life = 0.2; velocity = on_sphere() }; update { attract((0, 1, 0), 50) } }";
    on_both(text, |rig| {
        rig.fx.update(600.0);
        let particles = rig.particles("a");
        assert_eq!(rig.counts("a"), [20, 50, 0]);
        assert!(particles.iter().all(|it| it.position.length() < 2.0));
        [-1.0, f64::NAN].into_iter().for_each(|seconds| rig.fx.update(seconds));
        assert_eq!(rig.particles("a"), particles);
    });
}

#[test]
fn a_population_past_65_535_groups_of_64_is_stepped_once() {
    // Only a particle that has had exactly one step lives on.
    let text = "emitter a { burst = 4_194_241; born { life = 9; size = 0 }; update { size += 1; if size * dt < age || size > 2.5 { die() } } }";
    let gpu = Gpu::open_with(wgpu::Limits::default()).unwrap();
    let mut rig = Rig::on(gpu.clone(), &pack(text), Options::default());
    rig.start(Spawn::default());
    let alive = [2, 1].map(|steps| gpu.report(&mut rig.steps(steps).fx, mizzle::Detail::Counts));
    assert_eq!(alive.map(|report| report.unwrap().alive()), [4_194_241, 0]);
}

#[test]
fn points_reach_the_last_pixel_of_an_8k_picture_under_the_default_limits() {
    let (width, height) = (7680, 4320);
    let text = "emitter a { count = 1; born { position = (3839.5, -2159.5, -1) }; draw points { density_glow = 1 } }";
    let (gpu, pack) = (Gpu::open_with(wgpu::Limits::default()).unwrap(), pack(text));
    let target = Target { color: wgpu::TextureFormat::Rgba8UnormSrgb, depth: None, ..TARGET };
    let loader = Loader::new(Some(&gpu.device), Some(target), Options::default());
    let mut fx = Effects::from_loaded(loader.load(&pack, &pack.tiers()[0]));
    fx.spawn("test", Spawn::default()).unwrap();
    let usage = wgpu::TextureUsages::COPY_SRC;
    let color = attachment(&gpu.device, [width, height], target.color, 1, usage);
    let buffer = readback(&gpu.device, 8);
    let projection = Mat4::from_scale(Vec3::new(2.0 / width as f32, 2.0 / height as f32, -0.1));
    let view = View {
        camera: Camera { view: Mat4::IDENTITY, projection },
        color: &color,
        depth: None,
        lighting: &Default::default(),
    };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    fx.prepare(&gpu.queue, &mut encoder);
    fx.render(&gpu.queue, &mut encoder, &view).unwrap();
    let origin = wgpu::Origin3d { x: width - 2, y: height - 1, z: 0 };
    encoder.copy_texture_to_buffer(
        wgpu::TexelCopyTextureInfo { origin, ..color.texture().as_image_copy() },
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() },
        wgpu::Extent3d { width: 2, ..Default::default() },
    );
    gpu.queue.submit([encoder.finish()]);
    assert_eq!(gpu.read_buffer(&buffer).unwrap(), [0, 0, 0, 0, 255, 255, 255, 255]);
    assert_eq!(fx.faults().next(), None);
}

#[test]
fn a_device_without_kernels_says_what_it_lacks() {
    let pack = pack("emitter a { count = 9 }");
    for (limits, lack) in [
        (wgpu::Limits::default(), None),
        (
            wgpu::Limits::downlevel_defaults(),
            Some("the device has fewer than 6 storage buffers a stage"),
        ),
        (wgpu::Limits::downlevel_webgl2_defaults(), Some("the device has no compute shaders")),
    ] {
        let mut rig = Rig::on(Gpu::open_with(limits).unwrap(), &pack, Options::default());
        rig.start(Spawn::default());
        assert_eq!(rig.fx.loader().lack(), lack);
        let emitter = rig.emitter("a");
        assert_eq!((emitter.alive, emitter.backend == Backend::Cpu), (9, lack.is_some()));
    }
}

#[test]
fn three_instances_take_each_edit_together_and_are_never_blanked() {
    let text = |speed: f32, more: &str| {
        format!(
            "emitter a {{ rate = 60; {more}; born {{ life = 0.5 }}; update {{ velocity.x = {speed} }}; draw sprite {{}} }}"
        )
    };
    on_both(&text(1.0, "priority = 0"), |rig| {
        [1.0, 2.0].into_iter().for_each(|y| _ = rig.start(Spawn::at([0.0, y, 0.0])));
        rig.steps(40);
        for (speed, more, alive) in [
            (2.0, "priority = 0", 90),
            (3.0, "capacity = 20", 60),
            (4.0, "capacity = 20; attr heat = 1", 60),
        ] {
            let before = rig.counts("a")[0];
            rig.reload(&text(speed, more));
            assert_eq!((rig.counts("a")[0], rig.picture().lit() > 0), (before, true), "{more}");
            let particles = rig.steps(1).particles("a");
            assert_eq!(particles.len(), alive);
            assert!(particles.iter().all(|it| it.velocity.x == speed || it.age < 0.01));
        }
    });
}

#[test]
fn an_effect_that_never_loaded_starts_once_its_files_are_mended() {
    let root = folder(&[
        ("pack.ron", r#"(ambient: ["rain"])"#),
        ("rain.fx", "use \"lib/amounts.fx\"\nemitter drops { count = }"),
    ]);
    let (wake, woken) = std::sync::mpsc::channel();
    let watcher = Watcher::new(root.path(), move || _ = wake.send(())).unwrap();
    let pack = Pack::load(root.path()).unwrap();
    let mut fx = Effects::from_loaded(
        Loader::new(None, None, Options::default()).load(&pack, &pack.tiers()[0]),
    );
    let mut save = |path, text| {
        write(root.path(), path, text);
        woken.recv_timeout(std::time::Duration::from_secs(30)).unwrap();
        fx.reload(&watcher.poll().unwrap().unwrap())
    };
    let errors = save("rain.fx", "use \"lib/amounts.fx\"\nemitter drops { count = many }");
    crate::pack::assert_refused(errors, "no file `lib/amounts.fx`");
    save("lib/amounts.fx", "let many = 12").unwrap();
    assert_eq!(gpu().report(&mut fx, mizzle::Detail::Counts).unwrap().alive(), 12);
}
