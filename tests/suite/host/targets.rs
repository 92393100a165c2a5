//! Formats, samples and kinds of depth.

use mizzle::glam::Mat4;
use mizzle::wgpu::{self, TextureFormat::*};
use mizzle::{Backend, Detail, Error, Loader, Options, Target};

use super::screen::*;
use crate::rig::{BOTH, DT, gpu};

/// Each way of drawing, at its own x.
const WAYS: [(f32, &str); 5] = [
    (-2.4, "blend = add"),
    (-1.2, "blend = over; soft = 0.01"),
    (0.0, "blend = opaque"),
    (1.2, "blend = translucent"),
    (2.4, "blend = over; resolution = 0.5"),
];

/// Squares of one colour: the upper row is just before the wall, and the lower just behind it.
pub fn squares() -> String {
    let emitter = |(nth, (x, way)): (usize, &(f32, &str))| {
        format!(
            "emitter way{nth} {{ count = 2
                born {{ position = ({x}, 1 - 2 * nth, 0.1 - 0.2 * nth); size = 1; color = (0.5, 0.2, 0.05) }}
                draw sprite {{ {way}; shade {{ }} }} }}\n"
        )
    };
    WAYS.iter().enumerate().map(emitter).collect()
}

#[track_caller]
pub fn assert_squares(pixels: &Pixels, target: Target) {
    let color = [0.5, 0.2, 0.05].map(|it| if target.color == Rgba16Float { it } else { code(it) });
    for (x, way) in WAYS {
        println!("{way} into {target:?}");
        pixels.assert_at([x, 1.0], &color, 0.01);
        pixels.assert_at([x, -1.0], if target.depth.is_some() { &[0.0; 3] } else { &color }, 0.01);
    }
}

#[test]
fn every_target_shows_the_same_picture_when_switched_to_mid_run() {
    let gpu = gpu();
    let mut fx = started(&gpu, &squares(), HDR, on(Backend::Cpu));
    let formats = [Rgba8Unorm, Bgra8UnormSrgb, Rgba16Float];
    for (color, depth) in formats.into_iter().zip([Depth24PlusStencil8, Depth16Unorm, Depth32Float])
    {
        for (samples, depth) in [(1, None), (1, Some(depth)), (4, None), (4, Some(depth))] {
            let target = Target { color, depth, samples, reversed_depth: false };
            fx.apply(fx.loader().with_target(target).load(fx.pack(), fx.tier()));
            fx.update(DT);
            assert_squares(&Screen::new(&gpu, target).shoot(&mut fx, front()), target);
        }
    }
}

#[test]
fn every_kind_of_depth_hides_what_is_behind_the_wall() {
    let (near, far) = (0.1, 100.0);
    let flipped = Mat4::from_cols_array_2d(&[
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, -1.0, 0.0],
        [0.0, 0.0, 1.0, 1.0],
    ]);
    let standard = [
        perspective(far / (near - far), near * far / (near - far)),
        perspective(-1.0, -near),
        orthographic(),
    ];
    let soft = "emitter haze { count = 1; born { position = (0, 2.5, 0.25); size = 1 }
        draw sprite { soft = 1; shade { } } }";
    for (backend, reversed_depth) in BOTH.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let (gpu, target) = (gpu(), Target { reversed_depth, ..HDR });
        let mut fx = started(&gpu, &(squares() + soft), target, on(backend));
        for projection in standard.map(|it| if reversed_depth { flipped * it } else { it }) {
            let pixels = Screen::new(&gpu, target).shoot(&mut fx, camera(projection));
            assert_squares(&pixels, target);
            pixels.assert_at([0.0, 2.5], &[0.25; 3], 0.01);
        }
    }
}

#[test]
fn points_on_the_gpu_fit_a_multisampled_canvas() {
    let text = "emitter a { count = 2; draw points { }
        born { position = (0.05, 1.05 - 2 * nth, 0.1 - 0.2 * nth); color *= 0.2 } }";
    let (gpu, target) = (gpu(), Target { color: Rgba8Unorm, samples: 4, ..HDR });
    let mut fx = started(&gpu, text, target, on(Backend::Gpu));
    let pixels = Screen::new(&gpu, target).shoot(&mut fx, front());
    pixels.assert_at([0.05, 1.05], &[code(0.2); 3], 0.01);
    assert_eq!(pixels.lit(), 1);
}

#[test]
fn a_change_of_target_keeps_the_particles_on_the_gpu() {
    let text = "emitter a { rate = 60; born { life = 100 }; update { velocity.x += rand() }; draw sprite { } }";
    let gpu = gpu();
    let mut fx = started(&gpu, text, HDR, on(Backend::Gpu));
    (0..20).for_each(|_| fx.update(DT));
    let before = gpu.report(&mut fx, Detail::Particles).unwrap();
    let target = Target { color: Rgba8UnormSrgb, samples: 4, ..FLAT };
    fx.set_target(target).unwrap();
    assert_eq!(gpu.report(&mut fx, Detail::Particles).unwrap(), before);
    assert!(Screen::new(&gpu, target).shoot(&mut fx, front()).lit() > 0);
}

#[test]
fn a_view_that_does_not_fit_the_target_is_refused() {
    let gpu = gpu();
    let mut fx = started(&gpu, &squares(), HDR, Options::default());
    for other in [Target { color: Rgba8Unorm, ..HDR }, Target { samples: 4, ..HDR }, FLAT] {
        let screen = Screen::new(&gpu, other);
        screen.frame(&mut fx, |fx, encoder| {
            let refused = fx.render(&gpu.queue, encoder, &screen.view(front()));
            assert!(
                matches!(refused, Err(Error::View(text)) if text.to_string().contains("loaded for"))
            );
        });
    }
    let loaded =
        Loader::new(Some(&gpu.device), None, Options::default()).load(fx.pack(), fx.tier());
    fx.apply(loaded);
    let screen = Screen::new(&gpu, HDR);
    screen.frame(&mut fx, |fx, encoder| {
        assert!(fx.render(&gpu.queue, encoder, &screen.view(front())).is_err());
    });
    assert_eq!(screen.read().lit(), 0);
}

const VEILS: &str = "
    emitter smoke { count = 1; born { position.x = -2; size = 1; color *= 0.4; alpha = 0.5 }
        draw sprite { blend = over; shade { } } }
    emitter glow { count = 1; born { size = 1; color *= 0.4; alpha = 0.5 }
        draw sprite { shade { } } }
    emitter mist { count = 1; born { position.x = 2; size = 1; color *= 0.4; alpha = 0.5 }
        draw sprite { blend = translucent; shade { } } }";

#[test]
fn a_transparent_target_is_left_premultiplied() {
    let gpu = gpu();
    let pixels =
        Screen::new(&gpu, FLAT).shoot(&mut started(&gpu, VEILS, FLAT, Options::default()), front());
    for (x, alpha) in [(-2.0, 0.5), (0.0, 0.0), (2.0, 0.5)] {
        pixels.assert_at([x, 0.0], &[0.2, 0.2, 0.2, alpha], 0.002);
    }
    pixels.assert_at([0.0, 2.0], &[0.0; 4], 0.0);
}

#[test]
fn a_canvas_gets_codes_that_look_right_over_black_and_white() {
    let (gpu, target) = (gpu(), Target { color: Bgra8Unorm, ..FLAT });
    let (mut fx, mut screen) =
        (started(&gpu, VEILS, target, Options::default()), Screen::new(&gpu, target));
    let clear = screen.shoot(&mut fx, front());
    assert!(
        clear.0.iter().all(|it| it.truncate().max_element() <= it.w),
        "a colour is above its alpha"
    );
    screen.background = wgpu::Color::WHITE;
    let white = screen.shoot(&mut fx, front());
    for (x, over_white) in [(-2.0, 0.7), (0.0, 1.0), (2.0, 0.7)] {
        clear.assert_at([x, 0.0], &[code(0.2); 3], 0.01);
        white.assert_at([x, 0.0], &[code(over_white); 3], 0.01);
    }

    let mut linear =
        started(&gpu, VEILS, target, Options { encode_srgb: false, ..Options::default() });
    Screen::new(&gpu, target).shoot(&mut linear, front()).assert_at(
        [-2.0, 0.0],
        &[0.2, 0.2, 0.2, 0.5],
        0.01,
    );
}

#[test]
fn a_game_may_give_an_emitter_its_own_blend_state() {
    let darken = wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Dst,
        dst_factor: wgpu::BlendFactor::Zero,
        operation: wgpu::BlendOperation::Add,
    };
    let blends = vec![("test.glow".into(), wgpu::BlendState { color: darken, alpha: darken })];
    let gpu = gpu();
    let mut screen = Screen::new(&gpu, FLAT);
    screen.background = wgpu::Color { r: 1.0, g: 0.5, b: 0.0, a: 1.0 };
    let pixels = screen
        .shoot(&mut started(&gpu, VEILS, FLAT, Options { blends, ..Options::default() }), front());
    pixels.assert_at([0.0, 0.0], &[0.2, 0.1, 0.0], 0.002);
    pixels.assert_at([-2.0, 0.0], &[0.7, 0.45, 0.2], 0.002);
}
