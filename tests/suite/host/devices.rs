//! Weak devices, and lost ones.

use mizzle::glam::Vec3;
use mizzle::stage::{Gpu, StageError};
use mizzle::wgpu::{Limits, TextureFormat};
use mizzle::{Backend, Detail, Effects, Loader, Options, Spawn, Target, Tier};

use super::{screen::*, targets::*};
use crate::rig::{DT, gpu, pack, shipped};

fn presets() -> [(Limits, Backend); 3] {
    [
        (Limits::default(), Backend::Gpu),
        (Limits::downlevel_defaults(), Backend::Cpu),
        (Limits::downlevel_webgl2_defaults(), Backend::Cpu),
    ]
}

#[test]
fn each_preset_of_limits_draws_the_same_picture() {
    for (limits, backend) in presets() {
        let gpu = Gpu::open_with(limits).unwrap();
        let target = Target { color: TextureFormat::Rgba8Unorm, ..HDR };
        let mut fx = started(&gpu, &squares(), target, Options::default());
        assert_squares(&Screen::new(&gpu, target).shoot(&mut fx, front()), target);
        let report = gpu.report(&mut fx, Detail::Counts).unwrap();
        assert!(report.alive() == 10 && report.emitters.iter().all(|it| it.backend == backend));
    }
}

#[test]
fn the_arena_plays_under_each_preset_of_limits() {
    let arena = shipped("arena");
    for (limits, _) in presets() {
        let gpu = Gpu::open_with(limits).unwrap();
        let mut fx = load(&gpu, &arena, FLAT, Options::default());
        for event in ["hit", "block", "ko"] {
            fx.trigger(event, Spawn::at([0.0, 1.0, 0.0])).unwrap();
        }
        fx.update(0.1);
        assert!(Screen::new(&gpu, FLAT).shoot(&mut fx, front()).lit() > 1000);
        let report = gpu.report(&mut fx, Detail::Counts).unwrap();
        for effect in arena.effects().keys() {
            assert!(
                report.emitters.iter().any(|it| it.effect == *effect && it.alive > 0),
                "{effect}"
            );
        }
    }
}

#[test]
fn a_detected_tier_asks_for_compute_only_where_there_is_some() {
    for (limits, backend) in presets() {
        let gpu = Gpu::open_with(limits).unwrap();
        let tier = Tier::detect(&gpu.adapter, &gpu.device);
        let is_software = gpu.adapter.get_info().device_type == mizzle::wgpu::DeviceType::Cpu;
        assert_eq!(tier.compute, backend == Backend::Gpu && !is_software);
        assert_eq!(tier.name == "low", is_software);
    }
}

#[test]
fn instances_see_their_own_parameters_under_default_limits() {
    let text = "param a = (0, 0, 0)\nparam b = (0, 0, 0)\nparam c = (0, 0)\nparam d = 0
        emitter echo { count = 1; attr pair = (0, 0); update { color = a; velocity = b; pair = c; size = d } }";
    let gpu = Gpu::open_with(Limits::default()).unwrap();
    let mut fx = load(&gpu, &pack(text), HDR, on(Backend::Gpu));
    let values = [0.1f32, -7.3, 1e-9]
        .map(|it| (Vec3::new(1.0, 2.0, 3.0) * it, Vec3::new(4.0, 5.0, 6.0) * it, it));
    for (a, b, d) in values {
        let spawn = Spawn::default().with("a", a).with("b", b).with("c", a.truncate()).with("d", d);
        fx.spawn("test", spawn).unwrap();
    }
    fx.update(DT);
    let report = gpu.report(&mut fx, Detail::Particles).unwrap();
    let particles = &report.emitters[0].particles;
    assert_eq!(
        particles.iter().map(|it| (it.color, it.velocity, it.size)).collect::<Vec<_>>(),
        values
    );
    assert_eq!(particles[1].custom[0].1, values[1].0.truncate().into());
}

#[test]
fn effects_carry_on_when_a_lost_device_is_replaced() {
    let text = "param tint = (1, 0, 0)
        emitter fire { rate = 600; born { velocity = on_sphere(2); color = tint }; draw sprite { blend = over } }
        emitter chips { burst = 20; born { life = 9; velocity = on_sphere(1) }; draw streak { color *= 0 } }";
    let (lost, pack) = (Gpu::open().unwrap(), pack(text));
    let mut fx = Effects::new(&lost.device, &pack, &pack.tiers()[0], FLAT).unwrap();
    let handle = fx.spawn("test", Spawn::default().with("tint", Vec3::Y)).unwrap();
    let screen = Screen::new(&lost, FLAT);
    (0..4).for_each(|_| fx.update(0.5));
    let before = screen.shoot(&mut fx, front());

    lost.device.destroy();
    for _ in 0..3 {
        fx.update(0.0);
        fx.request_report(Detail::Counts);
        screen.frame(&mut fx, |fx, encoder| screen.draw(fx, encoder, front()));
    }
    assert!(matches!(lost.wait(), Err(StageError::DeviceLost(_) | StageError::Device(_))));

    let gpu = gpu();
    fx.apply(Loader::new(Some(&gpu.device), Some(FLAT), Options::default()).load(&pack, fx.tier()));
    assert!(before.lit() > 200 && Screen::new(&gpu, FLAT).shoot(&mut fx, front()) == before);
    assert_eq!(gpu.report(&mut fx, Detail::Counts).unwrap().emitter("chips").unwrap().alive, 20);
    assert!(!fx.is_finished(handle));
}
