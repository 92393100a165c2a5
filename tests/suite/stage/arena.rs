//! The arena: what it hands to the effects, and how it answers them.

use mizzle::Light;
use mizzle::glam::{Vec3, vec3};
use mizzle::stage::{Backdrop, Fighter, Shot};

use super::{Harness, dot};

fn small() -> Shot<'static> {
    Shot { size: [320, 180], ..Shot::default() }
}

fn pixel_of(shot: &Shot, point: Vec3) -> (u32, u32) {
    let camera = shot.camera();
    let ndc = (camera.projection * camera.view).project_point3(point);
    let [width, height] = shot.size.map(|side| side as f32 / 2.0);
    (((1.0 + ndc.x) * width) as u32, ((1.0 - ndc.y) * height) as u32)
}

impl Harness {
    fn linear(&self) -> image::Rgba32FImage {
        self.stage.capture_linear(&self.gpu).unwrap()
    }

    fn scenery(&mut self, shot: &Shot) -> image::Rgba32FImage {
        self.shoot(shot, |_, _| {}).unwrap();
        self.linear()
    }
}

#[test]
fn effects_get_a_right_handed_reflection_and_then_the_main_view() {
    let mut views = Vec::new();
    let mut harness = Harness::new(Backdrop::Arena);
    harness.shoot(&small(), |_, view| views.push((view.camera, view.lighting.clone()))).unwrap();
    let [(below, reflected_lighting), (main, lighting)] = &views[..] else { panic!("{views:?}") };
    assert_eq!(*main, small().camera());
    let eye = below.view.inverse().transform_point3(Vec3::ZERO);
    assert!(eye.abs_diff_eq(small().eye * vec3(1.0, -1.0, 1.0), 1e-3));
    assert!(below.view.determinant() > 0.0);
    assert_eq!(lighting, reflected_lighting);
    assert!(lighting.lights.len() > 2 && lighting.haze.is_some());
}

#[test]
fn an_effect_is_reflected_under_itself() {
    let mut harness = Harness::new(Backdrop::Arena);
    let (spark, image) = (vec3(2.5, 1.5, 1.0), vec3(2.5, -1.5, 1.0));
    let before = harness.scenery(&small());
    harness.shoot(&small(), dot(&harness.gpu, spark, Vec3::Y * 200.0)).unwrap();
    let after = harness.linear();
    let gain = |point| after[pixel_of(&small(), point)][1] - before[pixel_of(&small(), point)][1];
    assert!(gain(spark) > 199.0);
    assert!(gain(image) > 0.05, "{}", gain(image));
    assert_eq!(gain(image.with_x(-2.5)), 0.0);
}

#[test]
fn the_floor_is_dark_until_an_effect_lights_it() {
    let mut harness = Harness::new(Backdrop::Arena);
    let spot = vec3(0.0, 0.0, 3.0);
    let lights = &[Light { position: spot + Vec3::Y, radius: 4.0, color: Vec3::Y * 5.0 }];
    let [unlit, lit] = [small(), Shot { lights, ..small() }]
        .map(|shot| harness.scenery(&shot)[pixel_of(&shot, spot)]);
    assert!(unlit.0[..3].iter().all(|&channel| channel < 0.05), "{unlit:?}");
    assert!(lit[1] > 0.1, "{lit:?}");
}

#[test]
fn time_alone_moves_the_ripples() {
    let mut harness = Harness::new(Backdrop::Arena);
    let [first, later, again] =
        [1e6, 1e6 + 0.2, 1e6].map(|time| harness.scenery(&Shot { time, ..small() }));
    assert!(first != later && first == again);
}

#[test]
fn each_amount_poses_a_fighter_and_nonsense_is_harmless() {
    let mut harness = Harness::new(Backdrop::Arena);
    let mut picture = |fighter| harness.scenery(&Shot { fighters: &[fighter], ..small() });
    let idle = Fighter::default();
    let standing = picture(idle);
    for posed in [
        Fighter { punch: 1.0, ..idle },
        Fighter { guard: 1.0, ..idle },
        Fighter { recoil: 1.0, ..idle },
        Fighter { fallen: 1.0, ..idle },
    ] {
        assert!(picture(posed) != standing, "{posed:?}");
    }
    for odd in [
        Fighter { position: Vec3::NAN, ..idle },
        Fighter { facing: Vec3::ZERO, color: Vec3::INFINITY, ..idle },
        Fighter { punch: f32::NAN, guard: 9.0, recoil: -1.0, ..idle },
    ] {
        assert!(picture(odd).iter().all(|channel| channel.is_finite()), "{odd:?}");
    }
}
