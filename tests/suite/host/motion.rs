//! Jitter and motion vectors.

use mizzle::glam::Vec2;
use mizzle::wgpu::TextureFormat::Rg16Float;
use mizzle::{Backend, Camera, Effects, Error, Motion, Options, Spawn, Target};

use super::screen::*;
use crate::rig::{BOTH, assert_near, gpu, pack};

/// A metre, in texture coordinates.
const METRE: f32 = 10.0 / SIZE as f32;

fn moving(text: &str, backend: Backend) -> Effects {
    load(&gpu(), &pack(text), HDR, Options { motion: Some(Rg16Float), ..on(backend) })
}

/// Lets time pass, and gives the vectors of a jittered front view that was `previous` before.
fn vectors(fx: &mut Effects, seconds: f64, previous: Camera) -> Pixels {
    let gpu = gpu();
    let (screen, vectors) =
        (Screen::new(&gpu, HDR), Screen::new(&gpu, Target { color: Rg16Float, ..FLAT }));
    fx.update(seconds);
    screen.frame(fx, |fx, encoder| {
        drop(screen.begin(encoder, front()));
        let view = screen.view(front().jittered(Vec2::new(0.4, -0.3), [SIZE; 2]));
        let motion = Motion { vectors: &vectors.color, camera: front(), previous };
        fx.render_with_motion(&gpu.queue, encoder, &view, motion).unwrap();
    });
    vectors.read()
}

#[test]
fn jitter_moves_the_picture_by_a_part_of_a_pixel() {
    let (gpu, text) = (gpu(), "emitter a { count = 1; born { size = 2 }; draw sprite { } }");
    let mut fx = started(&gpu, text, FLAT, Options::default());
    for projection in [orthographic(), perspective(-1.0, -0.1)] {
        let jittered = camera(projection).jittered(Vec2::new(0.25, -0.375), [SIZE; 2]);
        let [x, y] = Screen::new(&gpu, FLAT).shoot(&mut fx, jittered).centre();
        assert_near(x, 32.25, 0.02);
        assert_near(y, 31.625, 0.02);
    }
}

#[test]
fn vectors_follow_particles_and_the_camera_and_stop_with_time() {
    let text = "
        emitter flies { burst = 1; born { position = (-2, 2, 1); velocity = (1, -2, 0); size = 1.5 }; draw sprite { } }
        emitter slides { burst = 1; born { position = (2, 2, 1); size = 1 }; draw mesh { position.y -= age * 3 } }
        emitter rides { burst = 1; space = local; born { position = (-2, -2, 1); size = 1.5 }
            draw sprite { blend = over; resolution = 0.5 } }
        emitter hides { burst = 1; born { position = (2, -2, -1); velocity.x = 1; size = 1.5 }; draw sprite { } }
        emitter faint { burst = 1; born { position.z = 1; velocity.x = 1; size = 1.5; alpha = 0.1 }
            draw sprite { blend = over } }";
    for backend in BOTH {
        let mut fx = moving(text, backend);
        let handle = fx.spawn("test", Spawn::default()).unwrap();
        assert_eq!(vectors(&mut fx, 0.01, front()).lit(), 0);

        fx.move_to(handle, [0.0, 0.25, 0.0]).unwrap();
        let moved = vectors(&mut fx, 0.1, front());
        moved.assert_at([-1.9, 1.8], &[-0.1 * METRE, -0.2 * METRE], 1e-4);
        moved.assert_at([2.0, 1.7], &[0.0, -0.3 * METRE], 1e-4);
        moved.assert_at([-2.0, -1.75], &[0.0, 0.25 * METRE], 1e-4);
        for untouched in [[2.1, -2.0], [0.1, 0.0], [-2.6, 2.5]] {
            moved.assert_at(untouched, &[0.0; 2], 0.0);
        }

        fx.set_speed(handle, 0.0);
        let frozen = vectors(&mut fx, 0.1, front_from(-0.5, 0.0));
        for place in [[-1.9, 1.8], [2.0, 1.7], [-2.0, -1.75]] {
            frozen.assert_at(place, &[0.5 * METRE, 0.0], 1e-4);
        }
    }
}

#[test]
fn vectors_that_were_not_asked_for_at_load_are_refused() {
    let gpu = gpu();
    let mut fx =
        started(&gpu, "emitter a { count = 1; draw sprite { } }", FLAT, Options::default());
    let screen = Screen::new(&gpu, FLAT);
    screen.frame(&mut fx, |fx, encoder| {
        let motion = Motion { vectors: &screen.color, camera: front(), previous: front() };
        let refused = fx.render_with_motion(&gpu.queue, encoder, &screen.view(front()), motion);
        assert!(matches!(refused, Err(Error::View(text)) if text.to_string().contains("Options::motion")));
    });
}
