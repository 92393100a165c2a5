//! Each kind of draw.

use std::f64::consts::PI;

use mizzle::{Backend, Spawn};

use super::drawn;
use crate::rig::{BOTH, DT, Rig, assert_at, assert_near, on_both, pack};

/// The integral of the soft disc, `smoothstep(1, 0, r)`, over a radius of 1.
const DISC: f64 = 0.3 * PI;

#[test]
fn a_sprite_is_a_soft_disc_of_its_size() {
    drawn(
        "emitter a { burst = 1; born { position = (1, 2, 0); size = 2; color = (4, 1, 0); alpha = 0.5 }; draw sprite {} }",
        0,
        |picture| {
            assert_eq!(picture.bounds(), [32, 51, 2, 21]);
            assert_at(picture.sum(), [DISC * 200.0, DISC * 50.0, 0.0], 1.0);
        },
    );
}

#[test]
fn shade_replaces_the_shape_and_angle_turns_it_anticlockwise() {
    let text = "emitter a { burst = 1; draw sprite { size = 2; angle = 90deg; shade { color = (uv * 0.5 + 0.5, 1) } } }";
    drawn(text, 0, |picture| {
        assert_eq!(picture.lit(), 400);
        assert_at(picture.at(0.55, 0.85), [0.925, 0.225, 1.0], 2e-3);
    });
}

#[test]
fn face_lays_a_sprite_flat_and_place_moves_its_corners() {
    drawn(
        "emitter a { burst = 1; draw sprite { size = 2; face = (0, 0.866, 0.5); shade {} } }",
        0,
        |picture| {
            assert_eq!(picture.bounds(), [22, 41, 27, 36]);
        },
    );
    drawn(
        "emitter a { burst = 1; born { position.x = 1 }; draw sprite { place { position += (corner * (0.5, 2), 0) }; shade {} } }",
        0,
        |picture| {
            assert_eq!((picture.bounds(), picture.lit()), ([37, 46, 12, 51], 400));
        },
    );
}

#[test]
fn a_streak_trails_behind_its_particle() {
    drawn(
        "emitter a { burst = 1; born { velocity.x = 20 }; draw streak { size = 0.4; stretch = 0.1; shade { color.r = uv.x + 1 } } }",
        0,
        |picture| {
            assert_eq!(picture.bounds(), [10, 33, 30, 33]);
            assert!(picture.at(0.15, 0.05).x > 1.9 && picture.at(-2.15, 0.05).x < 0.1);
        },
    );
}

#[test]
fn a_thin_streak_keeps_its_light_wherever_it_falls() {
    let light = |x: f32| {
        let text = format!(
            "emitter a {{ burst = 1; born {{ position.x = {x}; velocity.y = -20 }}; draw streak {{ size = 0.02; stretch = 0.1 }} }}"
        );
        Rig::started(&text, Backend::Cpu).picture().sum().x
    };
    let lights = [0.0, 0.025, 0.05, 0.08].map(light);
    // 20 pixels long and a fifth of one wide, with a soft profile and a fading tail.
    lights.iter().for_each(|&light| assert_near(light, 20.0 * 0.2 * 0.5 * 0.66, 0.1));
    lights.iter().for_each(|&light| assert_near(light, lights[0].into(), 0.02));
}

#[test]
fn a_ring_is_an_annulus() {
    drawn("emitter a { burst = 1; draw ring { size = 4; thickness = 0.5 } }", 0, |picture| {
        assert_near(picture.sum().x, PI * (400.0 - 225.0), 3.0);
        assert_eq!([0.0, 1.35, 1.75, 2.15].map(|x| picture.at(x, 0.05).x), [0.0, 0.0, 1.0, 0.0]);
    });
}

#[test]
fn drawing_runs_ahead_of_the_last_step() {
    on_both(
        "emitter a { burst = 1; born { velocity.x = 120 }; draw sprite { size = 0.4; shade {} } }",
        |rig| {
            rig.fx.update(DT / 2.0);
            assert_eq!(rig.picture().bounds(), [40, 43, 30, 33]);
            assert_eq!(rig.particles("a")[0].position.x, 0.0);
        },
    );
}

#[test]
fn a_trail_reaches_back_by_its_history_or_to_the_birth() {
    let text = |history| {
        format!("emitter a {{ burst = 1; born {{ life = 9; position.x = -3; velocity.x = 3 }}
            draw trail {{ size = 0.4; history = {history}; shade {{ color.r = uv.x * 0.5 + 0.5 }} }} }}")
    };
    for (history, steps, bounds) in [
        (0.3, 60, [23, 31, 30, 33]),
        (0.3, 10, [2, 6, 30, 33]),
        (1.1, 100, [19, 51, 30, 33]),
        (1.1, 22, [2, 12, 30, 33]),
    ] {
        drawn(&text(history), steps, |picture| {
            let length = f64::from(bounds[1] - bounds[0] + 1);
            assert_eq!(picture.bounds(), bounds);
            // No pixel is drawn twice, and `uv.x` runs evenly from the oldest end.
            assert_at(picture.sum(), [length * 2.0, length * 4.0, length * 4.0], 0.1);
            assert!(picture.at((bounds[1] as f32 - 31.5) / 10.0, 0.05).x > 0.85);
        });
    }
}

#[test]
fn a_trail_breaks_at_a_wrap() {
    let text = "emitter a { count = 1; born { position.x = 1.05; velocity.x = 6 }
        update { wrap((-2, -1, -1), (2, 1, 1)) }; draw trail { size = 0.4; history = 0.3; shade {} } }";
    drawn(text, 15, |picture| {
        let [left, right, ..] = picture.bounds();
        assert!(left >= 12 && (16..=17).contains(&right), "{left} {right}");
    });
}

#[test]
fn a_ribbon_turns_corners_without_gaps_and_breaks_between_strands() {
    let text = "emitter a { burst = 5; born { position = (curve(nth, 0: (-2, 0), 1: (0, 0), 2: (0, 2), 3: (1, -2), 4: (3, -2)), 0) }
        draw ribbon { size = 0.4; strand = step(2.5, nth); shade {} } }";
    drawn(text, 0, |picture| {
        assert_eq!((picture.lit(), picture.sum().x), (3 * 20 * 4, 240.0));
        assert_eq!(picture.at(0.15, -0.15).x, 1.0);
    });
}

#[test]
fn ribbons_of_two_instances_never_join_as_their_rings_wrap() {
    let text = "emitter a { rate = 60; born { life = 0.25; velocity.x = 6 }; draw ribbon { size = 0.2; shade {} } }";
    for backend in BOTH {
        let mut rig = Rig::new(&pack(text), backend);
        for y in [-2.0, 2.0] {
            rig.start(Spawn::at([0.0, y, 0.0]).seed(1));
        }
        for _ in 0..12 {
            assert_eq!(rig.steps(16).picture().sum().x, 2.0 * 14.0 * 2.0);
        }
    }
}

#[test]
fn meshes_are_solid_turned_and_scaled() {
    let text =
        "emitter a { burst = 2; born { position.z = 1 - index * 3; color = (1 - index, index, 0) }
        draw mesh { size = 1 + index * 2; scale = (2 - index, 1, 1); rotation = (0, 0, 90deg) } }";
    drawn(text, 0, |picture| assert_eq!(picture.sum().to_array(), [200.0, 700.0, 0.0]));
    drawn(
        "emitter a { burst = 1; draw mesh { shape = sphere; size = 4; shade { color = normal } } }",
        0,
        |picture| {
            assert_near(picture.lit() as f64, PI * 400.0, 60.0);
            assert_at(picture.at(1.25, 0.05), [0.625, 0.025, 0.78], 0.04);
        },
    );
}

#[test]
fn a_light_goes_to_the_game_and_shines_on_lit_particles() {
    let text = "emitter lamp { burst = 1; born { position = (-2, 0, 1) }; draw light { size = 4; color = (0, 0, 8); alpha = 0.5 } }
        emitter wall { burst = 1; born { position.z = -0.5 }; draw mesh { lit = true; size = 1; scale = (6, 6, 1); color = (0.5, 0, 0.5) } }";
    for backend in BOTH {
        let mut rig = Rig::except(&pack(text), backend, &["test.lamp"]);
        rig.start(Spawn::default());
        let picture = rig.picture();
        let [light] = rig.fx.lights() else { panic!() };
        assert_eq!(
            (light.position.to_array(), light.radius, light.color.to_array()),
            ([-2.0, 0.0, 1.0], 2.0, [0.0, 0.0, 4.0])
        );
        let daylight = 0.5 * (0.25 + 0.75 * 8.0 / 296f64.sqrt());
        assert_at(picture.at(2.0, 0.0), [daylight, 0.0, daylight], 2e-3);
        assert_at(picture.at(-2.0, 0.0), [daylight, 0.0, daylight + 0.5 * 4.0 * 0.75 * 0.75], 0.02);
    }
}

#[test]
fn a_draw_reads_the_camera_and_can_hide_particles() {
    let text = "emitter a { burst = 3; born { position.x = nth * 2 - 2 }
        draw sprite { visible = index != 1 && camera.position.z > position.x * 6; size = pixel * 4; color = -camera.forward; shade {} } }";
    drawn(text, 0, |picture| {
        assert_eq!(
            (picture.bounds(), picture.sum().to_array()),
            ([10, 13, 30, 33], [0.0, 0.0, 16.0])
        )
    });
}

#[test]
fn bring_forward_lifts_a_flash_out_of_a_solid() {
    for (by, expected) in [(0.5, 0.0), (1.5, 1.0)] {
        let text = format!(
            "emitter a {{ burst = 1; draw mesh {{ size = 2; color = #000 }}; draw sprite {{ size = 1; bring_forward({by}); shade {{}} }} }}"
        );
        drawn(&text, 0, |picture| assert_eq!(picture.at(0.05, 0.05).x, expected));
    }
}
