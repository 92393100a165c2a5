//! How draws meet one another and the scene.

use super::drawn;
use crate::rig::{assert_at, assert_near, on_both};

const WALL: &str = "emitter wall { burst = 1; born { position = (-1.6, 0, -0.5) }; draw mesh { size = 1; scale = (3.2, 9, 1); color = (0, 0, 1) } }\n";

#[test]
fn over_is_sorted_from_far_to_near_and_ties_go_by_birth() {
    let text = "emitter a { burst = 3; born { position.z = curve(nth, 0: 1, 1: -1, 2: 1); color = curve(nth, 0: (1, 0, 0), 1: (0, 1, 0), 2: (0, 0, 1)) }
        draw sprite { blend = over; size = 2; alpha = 0.5; shade {} } }";
    drawn(text, 0, |picture| assert_at(picture.at(0.0, 0.0), [0.25, 0.125, 0.5], 1e-3));
}

#[test]
fn a_crowd_of_sorted_sprites_holds_still_while_others_die() {
    let text = "emitter a { burst = 3000
        born { life = if index % 3 == 0 { rand(0.02, 0.3) } else { 9 }; position = (rand((-1, -1), (1, 1)) + (step(life, 1) * 50, 0), floor(rand(0, 4))); color = rand((0, 0, 0), (1, 1, 1)) }
        draw sprite { blend = over; size = 0.6 } }";
    on_both(text, |rig| {
        let first = rig.picture();
        assert!(first.lit() > 400);
        (0..4).for_each(|_| assert!(rig.steps(5).picture() == first));
    });
}

#[test]
fn glow_shows_whatever_the_alpha_and_order_beats_declaration() {
    let text = "emitter a { burst = 1
        draw sprite { blend = over; order = 1; size = 2; color = (1, 0, 0); alpha = 0.75; glow = (0, 0, 2); shade {} }
        draw sprite { size = 2; color = (0, 4, 0); shade {} } }";
    drawn(text, 0, |picture| assert_at(picture.at(0.0, 0.0), [0.75, 1.0, 2.0], 1e-3));
}

#[test]
fn translucent_does_not_depend_on_the_order_of_births() {
    for first in [0, 1] {
        let text = format!(
            "{WALL} emitter a {{ burst = 2; let red = abs(nth - {first}); born {{ position.z = 1 + red * 0.001; color = (red, 1 - red, 0) }}
            draw sprite {{ blend = translucent; size = 2; alpha = 0.5; shade {{}} }} }}"
        );
        drawn(&text, 0, |picture| assert_at(picture.at(-0.5, 0.0), [0.375, 0.375, 0.25], 3e-3));
    }
}

#[test]
fn soft_fades_towards_the_scene_and_depth_hides() {
    let text = format!(
        "{WALL} emitter a {{ burst = 2; born {{ position = (0, nth * 4 - 2, 0.5 - nth) }}; draw sprite {{ soft = 2; size = 2; color = (1, 0, 0); shade {{}} }} }}"
    );
    drawn(&text, 0, |picture| {
        assert_at(picture.at(-0.5, -2.0), [0.25, 0.0, 1.0], 2e-3);
        assert_at(picture.at(0.5, -2.0), [1.0, 0.0, 0.0], 2e-3);
        assert_at(picture.at(-0.5, 2.0), [0.0, 0.0, 1.0], 0.0);
    });
}

#[test]
fn a_reduced_resolution_keeps_the_light_and_the_edges_of_the_scene() {
    for resolution in [0.5, 0.25] {
        let text = format!(
            "{} emitter a {{ burst = 1; born {{ position.z = -3 }}; draw sprite {{ blend = over; resolution = {resolution}; size = 5; color = (1, 0, 0) }} }}",
            WALL.replace("-1.6", "-1.5")
        );
        drawn(&text, 0, |picture| {
            // The wall ends a tenth of a metre past the middle, inside a texel.
            assert_near(picture.sum().x, 0.3 * std::f64::consts::PI * 625.0 / 2.0 - 25.0, 12.0);
            assert_near(picture.at(0.05, 0.05).x, 0.0, 0.01);
            assert_near(picture.at(0.15, 0.05).x, 0.98, 0.1);
        });
    }
}

#[test]
fn a_flat_shape_shows_on_the_surface_that_it_lies_on() {
    let text = format!(
        "{WALL} emitter a {{ burst = 1; born {{ position = (-1.6, 0, -0.001) }}; draw sprite {{ face = (0, 0, 1); size = 2; color = (1, 0, 0); shade {{}} }} }}"
    );
    drawn(&text, 0, |picture| assert_eq!(picture.sum().x, 400.0));
}
