//! From particles to a grid and back, on both back ends.

use mizzle::{Backend, Spawn, glam::Vec3, stage::Gpu, wgpu::Limits};

use crate::rig::{BOTH, Rig, assert_at, assert_near, on_both, pack};

/// Cells of one metre, with their centres at the halves.
const GRID: &str = "grid flow { cells = (4, 4, 4); low = (0, 0, 0); high = (4, 4, 4) }";

/// `count` particles at `place` deposit `amount`. One probe stands at `probe`, and shows the mean as
/// its colour and the density as its size.
fn probed(count: u32, place: &str, amount: &str, probe: &str) -> String {
    format!(
        "{GRID}
        param scale = 1
        emitter crowd {{
            count = {count}
            born {{ position = {place} }}
            update {{ if scale != 0 {{ deposit(flow, {amount} * scale) }} }}
        }}
        emitter probe {{
            count = 1
            update {{ color = flow.mean({probe}); size = flow.density({probe}) }}
        }}"
    )
}

fn readings(rig: &mut Rig) -> Vec<(Vec3, f32)> {
    rig.particles("probe").iter().map(|probe| (probe.color, probe.size)).collect()
}

#[test]
fn a_fast_crowd_in_one_cell_gives_the_right_mean() {
    let text = probed(60_000, "(1.5, 1.5, 1.5)", "(10, -400_000, rand(-1, 1))", "(1.5, 1.5, 1.5)");
    let check = |rig: &mut Rig| {
        let (mean, density) = readings(rig.steps(2))[0];
        assert_at(mean * Vec3::new(1.0, 1e-3, 0.1), [10.0, -400.0, 0.0], 2e-3);
        assert_eq!(density, 60_000.0);
    };
    on_both(&text, check);
    // Several pages deposit into one grid.
    let limits = Limits { max_storage_buffer_binding_size: 1 << 18, ..Limits::default() };
    let mut rig = Rig::on(Gpu::open_with(limits).unwrap(), &pack(&text), Default::default());
    rig.start(Spawn::default());
    check(&mut rig);
}

#[test]
fn more_particles_than_a_word_can_count_are_counted() {
    let text = probed(1_100_000, "(1.5, 1.5, 1.5)", "(1, -1, 0.25)", "(1.5, 1.5, 1.5)");
    let mut rig = Rig::started(&text, Backend::Gpu);
    let limit = mizzle::Detail::Particles;
    let report = rig.gpu.clone().report(&mut rig.steps(2).fx, limit).unwrap();
    let probe = &report.emitter("probe").unwrap().particles[0];
    assert_eq!((probe.color, probe.size), (Vec3::new(1.0, -1.0, 0.25), 1_100_000.0));
}

#[test]
fn opposite_deposits_cancel_exactly() {
    let amount = "((nth % 2 * 2 - 1) * 300_000, -1 / 4096, 0)";
    on_both(&probed(5000, "(0.5, 0.5, 0.5)", amount, "(0.5, 0.5, 0.5)"), |rig| {
        assert_eq!(readings(rig.steps(2)), [(Vec3::NEG_Y / 4096.0, 5000.0)]);
    });
}

#[test]
fn a_reading_blends_neighbouring_cells_by_their_crowds() {
    // One particle has 2 in one cell, and three have 10 in the next.
    let text = probed(
        4,
        "(1.1 + min(nth, 1), 0.9, 3.2)",
        "(1, 1, 1) * (2 + 8 * min(nth, 1))",
        "(1.75, 0.5, 3.5)",
    );
    on_both(&text, |rig| {
        let (mean, density) = readings(rig.steps(2))[0];
        assert_near(density, 0.75 + 0.25 * 3.0, 1e-6);
        assert_at(mean, [(0.75 * 2.0 + 0.25 * 30.0) / 1.5; 3], 1e-5);
    });
}

#[test]
fn strays_count_in_the_nearest_cell_and_an_empty_one_reads_zero() {
    let reading = |probe| probed(3, "(-50, 1e20, 2.5)", "(1, 2, 3)", probe);
    on_both(&reading("(0.5, 9, 2.5)"), |rig| {
        assert_eq!(readings(rig.steps(2)), [(Vec3::new(1.0, 2.0, 3.0), 3.0)]);
    });
    on_both(&reading("(2.5, 2.5, 2.5)"), |rig| {
        assert_eq!(readings(rig.steps(2)), [(Vec3::ZERO, 0.0)])
    });
}

#[test]
fn a_step_reads_only_the_step_before() {
    on_both(&probed(2, "(0.5, 0.5, 0.5)", "(1, 1, 1)", "(0.5, 0.5, 0.5)"), |rig| {
        rig.steps(3).set("scale", 5.0);
        assert_eq!(readings(rig.steps(1)), [(Vec3::ONE, 2.0)]);
        rig.set("scale", 0.0);
        assert_eq!(readings(rig.steps(1)), [(Vec3::splat(5.0), 2.0)]);
        assert_eq!(readings(rig.steps(1)), [(Vec3::ZERO, 0.0)]);
    });
}

#[test]
fn each_instance_has_a_grid_of_its_own_that_starts_empty() {
    on_both(&probed(2, "(0.5, 0.5, 0.5)", "(1, 1, 1)", "(0.5, 0.5, 0.5)"), |rig| {
        let first = rig.steps(2).handle;
        rig.start(Spawn::default().with("scale", 7.0));
        assert_eq!(readings(rig.steps(2)), [(Vec3::ONE, 2.0), (Vec3::splat(7.0), 2.0)]);
        rig.fx.kill(first);
        rig.start(Spawn::default().with("scale", 0.0));
        assert_eq!(readings(rig.steps(1)), [(Vec3::splat(7.0), 2.0), (Vec3::ZERO, 0.0)]);
    });
}

#[test]
fn both_back_ends_give_the_sums_that_the_particles_do() {
    let text = "grid flow { cells = (16, 8, 8); low = (0, 0, 0); high = (16, 8, 8) }
        emitter crowd {
            count = 6000
            born { position = floor(rand((0, 0, 0), (16, 8, 8))) + 0.5; angle = rand(-90, 90) }
            update { deposit(flow, angle); size = flow.mean(position); alpha = flow.density(position) }
        }";
    on_both(text, |rig| {
        let particles = rig.steps(2).particles("crowd");
        assert_eq!(particles.len(), 6000);
        for one in particles.iter().step_by(23) {
            let fellows = particles.iter().filter(|other| other.position == one.position);
            let angles: Vec<_> = fellows.map(|other| f64::from(other.angle)).collect();
            assert_eq!(one.alpha, angles.len() as f32);
            assert_near(one.size, angles.iter().sum::<f64>() / angles.len() as f64, 2e-4);
        }
    });
}

#[test]
fn cohesion_brings_a_crowd_to_its_mean_velocity_wherever_it_is() {
    let text = "grid flow { cells = (1, 1, 1); low = (-1, -1, -1); high = (1, 1, 1) }
        emitter crowd {
            count = 400
            born { velocity = (nth % 2 * 8 - 1, 0, 0); deposit(flow, velocity) }
            update { velocity = mix(velocity, flow.mean(position), 0.5); deposit(flow, velocity) }
        }";
    for backend in BOTH {
        let mut rig = Rig::new(&pack(text), backend);
        rig.start(Spawn::at([900.0, 0.0, 0.0]));
        let particles = rig.steps(20).particles("crowd");
        assert_eq!(particles.len(), 400);
        for particle in particles {
            assert_at(particle.velocity, [3.0, 0.0, 0.0], 1e-2);
        }
    }
}
