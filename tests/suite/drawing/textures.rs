//! Textures and flipbooks.

use mizzle::{Pack, Spawn};

use crate::plumbing::png;
use crate::rig::{BOTH, Picture, Rig, assert_at};

const QUARTERS: [[u8; 4]; 4] =
    [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [188, 188, 188, 128]];

fn drawn(draw: &str, pixel: fn(u32, u32) -> [u8; 4], check: impl Fn(&Picture)) {
    let png = png(image::RgbaImage::from_fn(64, 64, |x, y| pixel(x, y).into()));
    let text = format!("emitter a {{ burst = 1; draw sprite {{ size = 4; {draw} }} }}");
    let pack = Pack::from_files([("test.fx", text.into()), ("a.png", png)]).unwrap();
    for backend in BOTH {
        let mut rig = Rig::new(&pack, backend);
        rig.start(Spawn::default());
        check(&rig.picture());
    }
}

fn quarters(x: u32, y: u32) -> [u8; 4] {
    QUARTERS[(y / 32 * 2 + x / 32) as usize]
}

#[test]
fn a_texture_is_upright_and_read_as_linear_light() {
    drawn(
        "shade { color = sample(\"a.png\", uv); alpha = sample_alpha(\"a.png\", uv) }",
        quarters,
        |picture| {
            assert_at(picture.at(-1.0, 1.0), [1.0, 0.0, 0.0], 1e-3);
            assert_at(picture.at(1.0, 1.0), [0.0, 1.0, 0.0], 1e-3);
            assert_at(picture.at(1.0, -1.0), [0.2524; 3], 5e-3);
        },
    );
    drawn("color = sample(\"a.png\", (-0.5, -0.5)); shade {}", quarters, |picture| {
        assert_at(picture.sum(), [0.0, 0.0, 1600.0], 0.1)
    });
}

#[test]
fn mipmaps_average_what_is_finer_than_a_pixel() {
    let checks = |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] };
    drawn("shade { color = sample(\"a.png\", uv * 3.3, tile: true) }", checks, |picture| {
        [-1.5, -0.4, 0.1, 1.2]
            .into_iter()
            .for_each(|x| assert_at(picture.at(x, x), [0.5; 3], 0.02));
    });
}

#[test]
fn a_flipbook_blends_two_frames() {
    drawn("shade { flipbook(\"a.png\", (2, 2), 1.25) }", quarters, |picture| {
        assert_at(picture.at(0.0, 0.0), [0.0, 0.75, 0.25], 2e-3)
    });
}
