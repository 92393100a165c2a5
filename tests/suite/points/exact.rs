//! Sharp points, pixel for pixel.

use mizzle::{
    glam::{Vec3, vec3},
    stage::TARGET,
};

use super::{
    ALL, Dot, Path, RASTERIZED,
    screen::{LENS, Lens},
};

/// Dots in, around and behind the view, a quarter of them crowded into a few pixels. None is near the
/// edge of a pixel, and their colours are whole numbers of 1/256, up to 100.
pub fn scattered(count: usize) -> Vec<Dot> {
    let mut state = 7u64;
    let mut random = move |low: f32, high: f32| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * (state >> 40) as f32 / (1 << 24) as f32
    };
    let dot = |nth| {
        let bounds = if nth % 4 == 0 { [[60.0, 68.0]; 2] } else { [[-9.0, 310.0], [-9.0, 158.0]] };
        let place = bounds.map(|[low, high]| random(low, high).floor() + random(0.1, 0.9));
        let depth = random(-4.0, 120.0).floor() + random(0.2, 0.8);
        let color = [(); 3].map(|()| (random(0.0, 10.0).powi(2) * 256.0).floor() / 256.0);
        Dot { own: random(0.0, 1.0), ..LENS.dot(place, depth, color) }
    };
    (0..count).map(dot).collect()
}

/// The first of the nearest.
pub fn nearest(dots: &[Dot]) -> Dot {
    *dots.iter().min_by(|a, b| b.position.z.total_cmp(&a.position.z)).unwrap()
}

pub fn glowing(dots: &[Dot]) -> Vec3 {
    nearest(dots).color * (1.0 + nearest(dots).own * (dots.len() as f32).log2())
}

pub fn sum(dots: &[Dot]) -> Vec3 {
    dots.iter().map(|dot| dot.color).sum()
}

pub const WALLED: Lens = Lens { wall: 80.0, ..LENS };

#[test]
fn the_nearest_point_in_front_of_the_scene_has_the_pixel() {
    let dots = scattered(5000);
    for path in ALL {
        WALLED.expect(&path.show(&dots, "").picture(WALLED), &dots, |dots| nearest(dots).color);
    }
}

#[test]
fn a_pixel_glows_by_the_points_that_the_scene_does_not_hide() {
    let dots = scattered(5000);
    for path in RASTERIZED {
        let mut screen = path.show_on(TARGET, &dots, 22_000, "density_glow = own");
        // The second frame finds whatever the first left behind.
        for lens in [LENS, WALLED] {
            lens.expect(&screen.picture(lens), dots.iter().cycle().take(22_000), glowing);
        }
    }
}

#[test]
fn added_points_give_their_exact_sum() {
    let dots = scattered(5000);
    for path in RASTERIZED {
        let mut screen = path.show_on(TARGET, &dots, 22_000, "blend = add");
        for lens in [LENS, WALLED] {
            lens.expect(&screen.picture(lens), dots.iter().cycle().take(22_000), sum);
        }
    }
}

#[test]
fn blue_beats_red_that_is_a_little_farther() {
    let pairs = [(100.0, 101.0), (900.0, 900.01), (0.11, 0.11001)];
    let pair = |(&(near, far), row): (&(f32, f32), u8)| {
        let [left, right] = [1.5, 2.5].map(|x| [x, f32::from(row) + 0.5]);
        let blue = |place| LENS.dot(place, near, Vec3::Z);
        let red = |place| LENS.dot(place, far, Vec3::X);
        [blue(left), red(left), red(right), blue(right)]
    };
    let dots: Vec<_> = pairs.iter().zip(0..).flat_map(pair).collect();
    for path in RASTERIZED {
        assert_eq!(path.show(&dots, "").picture(LENS).sum(), Vec3::Z * 6.0);
    }
}

#[test]
fn at_one_depth_the_first_born_wins() {
    let dots = [0.25, 9.0, 0.5].map(|red| LENS.dot([7.5, 7.5], 5.0, Vec3::X * red));
    for path in RASTERIZED {
        let picture = path.show_on(TARGET, &dots, 1 << 15, "density_glow = 1").picture(LENS);
        assert_eq!(picture.sum(), Vec3::X * 0.25 * 16.0);
    }
}

#[test]
fn points_out_of_view_draw_nothing() {
    let edges = [[-0.1, 70.5], [301.1, 70.5], [150.5, -0.1], [150.5, 149.1], [1e9, -1e9]];
    let mut dots = edges.map(|place| LENS.dot(place, 5.0, Vec3::ONE)).to_vec();
    dots.extend([-5.0, 0.0, 0.09, 1100.0, 1e30].map(|it| LENS.dot([9.5, 9.5], it, Vec3::ONE)));
    for (path, draw) in ALL.into_iter().zip(["blur = 3", "blend = add", "", "blur = 3"]) {
        assert_eq!(path.show(&dots, draw).picture(LENS).sum(), Vec3::ZERO);
    }
}

#[test]
fn a_clear_or_invisible_point_hides_nothing_and_a_black_one_does() {
    let dot = |x, depth, color, own| Dot { own, ..LENS.dot([x, 0.5], depth, color) };
    let fronts = [(0.5, 0.0), (1.5, -1.0), (2.5, 1.0), (3.5, 0.5)];
    let dots = fronts.map(|(x, own)| [dot(x, 1.0, Vec3::ZERO, own), dot(x, 2.0, Vec3::X, 1.0)]);
    for path in ALL {
        let mut screen = path.show(dots.as_flattened(), "alpha = abs(own); visible = own >= 0");
        let picture = screen.picture(Lens { background: 0.5, ..LENS });
        let reds = [0, 1, 2, 3, 4].map(|x| picture.0.get_pixel(x, 0).0[0]);
        assert_eq!(reds, [1.0, 1.0, 0.0, 0.25, 0.5]);
    }
}

#[test]
fn a_sum_saturates_and_leaves_the_other_channels_alone() {
    let dots = [vec3(60_000.0, 0.0, 1.0 / 64.0), vec3(0.0, 31.0, 0.0), vec3(4.0, 0.0, 0.0)];
    let dots = [0, 1, 2].map(|nth| LENS.dot([nth as f32 + 0.5, 0.5], 5.0, dots[nth]));
    for path in RASTERIZED {
        let picture = path.show_on(TARGET, &dots, 3 << 14, "blend = add").picture(LENS);
        let found = [0, 1, 2].map(|x| Vec3::from_slice(&picture.0.get_pixel(x, 0).0));
        // The greatest half float that is not over 65,000.
        let full = 64_992.0;
        assert_eq!(found, [vec3(full, 0.0, 256.0), Vec3::Y * full, Vec3::X * full]);
    }
}

#[test]
fn points_too_faint_to_store_still_add_up() {
    let dots = [LENS.dot([0.5, 0.5], 5.0, Vec3::splat(4e-6))];
    for path in [Path::Native, Path::Portable] {
        let found = path.show_on(TARGET, &dots, 100_000, "blend = add").picture(LENS).sum();
        assert!(found.abs_diff_eq(Vec3::splat(0.4), 0.008), "{found}");
    }
}

#[test]
fn soft_points_fade_into_the_scene() {
    let dots = [(0.5, 70.0), (1.5, 79.0), (2.5, 81.0)];
    let dots = dots.map(|(x, depth)| LENS.dot([x, 0.5], depth, Vec3::X));
    for path in ALL {
        let picture = path.show(&dots, "blend = add; soft = 4").picture(WALLED);
        for (x, expected) in [1.0, 0.25, 0.0].into_iter().enumerate() {
            crate::rig::assert_near(picture.0.get_pixel(x as u32, 0).0[0], expected, 0.01);
        }
    }
}
