//! Depth of field.

use mizzle::glam::{Vec3, vec3};

use super::{
    ALL, Dot, RASTERIZED,
    exact::{WALLED, scattered},
    screen::{LENS, Lens},
};
use crate::rig::Picture;

const BLENDS: [&str; 2] = ["blend = nearest", "blend = add"];

#[track_caller]
fn assert_energy(found: Vec3, expected: Vec3) {
    let is_near = (found - expected).abs().cmple(expected * 0.005).all();
    assert!(is_near, "{found} is not within 0.5% of {expected}");
}

/// The light of the square that reaches 18 pixels from `centre`, and how far the farthest of it is.
fn around(picture: &Picture, centre: [f32; 2]) -> (Vec3, f32) {
    let (mut sum, mut farthest) = (Vec3::ZERO, 0f32);
    for (x, y, pixel) in picture.0.enumerate_pixels() {
        let (across, down) = (x as f32 + 0.5 - centre[0], y as f32 + 0.5 - centre[1]);
        if across.abs().max(down.abs()) <= 18.0 && pixel.0 != [0.0; 4] {
            sum += Vec3::from_slice(&pixel.0);
            farthest = farthest.max(across.hypot(down));
        }
    }
    (sum, farthest)
}

#[test]
fn a_point_keeps_its_energy_within_its_radius() {
    let radii = [-1.0, 0.0, 0.1, 0.5, 0.9, 1.0, 1.3, 2.0, 3.7, 5.0, 9.5, 16.0, 1e9];
    let centre = |nth: usize| [(nth % 7 * 39) as f32 + 31.5, (nth / 7 * 64) as f32 + 32.5];
    let color = |nth: usize| vec3(1.0, 0.3, 0.05) * [1.0, 900.0, 3.0][nth % 3];
    let dot = |nth| Dot { own: radii[nth], ..LENS.dot(centre(nth), 5.0, color(nth)) };
    let dots: Vec<_> = (0..radii.len()).map(dot).collect();
    for (path, blend) in ALL.into_iter().flat_map(|path| BLENDS.map(|blend| (path, blend))) {
        let picture = path.show(&dots, &format!("{blend}; blur = own")).picture(LENS);
        for (nth, radius) in radii.into_iter().enumerate() {
            let (light, reach) = around(&picture, centre(nth));
            assert_energy(light, color(nth));
            let expected = if radius > 0.0 { radius.clamp(1.0, 16.0) } else { 0.0 };
            assert!((reach - expected).abs() <= 0.5, "a blur of {radius} reaches {reach}");
        }
        assert_energy(picture.sum(), (0..radii.len()).map(color).sum());
    }
}

#[test]
fn a_disc_is_even_across_tiles() {
    let dots = [LENS.dot([63.5, 64.5], 5.0, Vec3::X * 37.0)];
    for path in ALL {
        for (x, y, pixel) in path.show(&dots, "blur = 3").picture(LENS).0.enumerate_pixels() {
            let inside = (x as f32 - 63.0).hypot(y as f32 - 64.0) < 3.5;
            crate::rig::assert_near(
                pixel.0[0],
                f64::from(u8::from(inside)),
                f64::from(inside) / 500.0,
            );
        }
    }
}

#[test]
fn a_dense_cloud_is_as_bright_blurred_as_sharp() {
    let towards_middle = |dot: Dot| Dot { position: dot.position * vec3(0.6, 0.6, 1.0), ..dot };
    let dots: Vec<_> = scattered(7000).into_iter().map(towards_middle).collect();
    for (path, blend) in RASTERIZED.into_iter().flat_map(|path| BLENDS.map(|blend| (path, blend))) {
        let [sharp, blurred] = ["0", "own * 16"].map(|blur| {
            path.show(&dots, &format!("{blend}; density_glow = 0.5; blur = {blur}")).picture(WALLED)
        });
        assert_energy(blurred.sum(), sharp.sum());
        assert!(blurred.lit() > sharp.lit() * 4);
        assert_eq!(blurred.0.get_pixel(20, 70).0, [0.0; 4]);
    }
}

#[test]
fn a_blurred_point_covers_as_much_in_all_and_is_hidden_by_the_scene() {
    let dots = [LENS.dot([40.5, 40.5], 5.0, Vec3::ZERO), LENS.dot([90.5, 40.5], 90.0, Vec3::ONE)];
    for path in ALL {
        let picture = path.show(&dots, "blur = 2").picture(Lens { background: 1.0, ..WALLED });
        let taken: f32 = picture.0.pixels().map(|pixel| 1.0 - pixel.0[0]).sum();
        crate::rig::assert_near(taken, 1.0, 0.02);
    }
}

#[test]
fn a_frame_keeps_nothing_of_the_one_before() {
    // The wall hides all but one dot, whose disc spills into tiles that the others had lit.
    let mut dots = scattered(3000);
    dots.retain(|dot| dot.position.z < -10.0);
    dots.push(Dot { own: 1.0, ..LENS.dot([64.5, 64.5], 5.0, Vec3::X * 100.0) });
    for (path, blend) in RASTERIZED.into_iter().zip(BLENDS.into_iter().cycle()) {
        let mut screen = path.show(&dots, &format!("{blend}; blur = max(own * 12 - 3, 0)"));
        assert!(screen.picture(LENS).lit() > 10_000);
        assert_energy(screen.picture(Lens { wall: 8.0, ..LENS }).sum(), Vec3::X * 100.0);
    }
}
