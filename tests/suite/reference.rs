//! Reference pictures of the shipped effects, and snapshots of generated code.
//!
//! After a deliberate change, run these tests with `MIZZLE_UPDATE_PICTURES=1` and
//! `INSTA_UPDATE=always`, and look at what has changed before committing it.

mod code;
mod compare;

use std::ops::ControlFlow;

use image::RgbImage;
use mizzle::stage::Backdrop;
use mizzle::stage::export::{Framing, Playback, Setup};
use mizzle::{
    Pack,
    tools::{Script, explain},
};

use self::compare::{Difference, References, downsample};
use crate::rig::{gpu, shipped};

/// A time in seconds, the camera's position, and the point that the camera looks at.
type Moment = (f64, [f32; 3], [f32; 3]);

const BRAWL: [(&str, Moment); 5] = [
    ("ambient", (1.0, [-1.6, 2.1, 5.6], [-0.2, 0.9, 0.6])),
    ("hit", (1.63, [0.9, 1.6, 3.4], [0.9, 1.5, 1.0])),
    ("block", (3.8, [-0.55, 1.6, 3.0], [-0.55, 1.6, 1.0])),
    ("ko", (8.54, [0.7, 1.6, 6.3], [0.8, 1.5, 0.5])),
    ("ko_debris", (9.7, [0.7, 1.8, 5.8], [0.8, 1.3, 0.5])),
];

const GALLERY: [(&str, Moment); 21] = [
    ("aurora", (2.0, [1.5, 0.8, 5.5], [0.0, 2.8, 0.0])),
    ("bubbles", (2.0, [1.8, 1.6, 3.6], [0.0, 1.6, 0.0])),
    ("campfire", (2.0, [1.1, 1.4, 2.6], [0.0, 1.1, 0.0])),
    ("cascade", (1.0, [1.9, 2.3, 3.4], [0.0, 1.05, 0.0])),
    ("coin_burst", (0.3, [0.0, 1.9, 4.2], [0.0, 1.9, 0.0])),
    ("comet", (1.4, [0.0, 3.0, 5.5], [0.0, 1.6, 0.0])),
    ("dissolve", (2.0, [1.0, 2.2, 3.6], [0.3, 1.9, 0.0])),
    ("fireworks", (3.3, [2.0, 3.4, 7.0], [0.4, 4.2, 0.0])),
    ("fountain", (2.0, [2.4, 2.0, 3.6], [0.0, 1.4, 0.0])),
    ("galaxy", (2.0, [0.8, 3.6, 4.4], [0.0, 1.7, 0.0])),
    ("missiles", (2.0, [0.0, 1.8, 5.2], [-0.1, 1.3, 0.0])),
    ("neon_whip", (2.0, [2.0, 1.9, 3.6], [0.5, 1.4, 0.0])),
    ("pebbles", (1.0, [1.7, 2.0, 3.2], [0.0, 1.0, 0.0])),
    ("petals", (2.0, [1.6, 1.3, 3.8], [0.0, 1.5, 0.0])),
    ("plasma_globe", (2.0, [1.0, 1.9, 3.2], [0.0, 1.45, 0.0])),
    ("portal", (2.0, [2.0, 1.8, 3.8], [0.0, 1.65, 0.0])),
    ("shoal", (1.5, [2.0, 3.0, 4.6], [0.0, 1.9, 0.0])),
    ("snow", (2.0, [2.0, 1.6, 4.5], [0.0, 1.3, 0.0])),
    ("specks", (2.5, [0.0, 2.6, 6.0], [0.0, 2.0, 0.0])),
    ("steam_vent", (2.0, [1.6, 1.6, 4.0], [0.3, 1.8, 0.0])),
    ("welding_arc", (2.0, [1.3, 1.3, 2.6], [0.0, 0.85, 0.0])),
];

fn start(pack: &Pack, script: Script, tier: &str) -> Playback {
    let tier = pack.tiers().iter().find(|it| it.name == tier).unwrap().clone();
    let setup = Setup { script, tier, ..Setup::new(pack) };
    Playback::new(Some(&gpu()), pack, &setup, Some(Backdrop::Black)).unwrap()
}

fn render(playback: &mut Playback, (time, eye, look): Moment) {
    let framing = Framing {
        size: [384, 288],
        eye: Some(eye.into()),
        look: Some(look.into()),
        fov_degrees: Some(50.0),
        orthographic_height: None,
    };
    playback.play_to(time, |_| ControlFlow::Continue(())).unwrap();
    playback.submit(Some(&framing), None).unwrap();
    playback.check().unwrap();
}

/// The particles alone, on black. The tone curve keeps light above 1 apart, so that dimming a
/// bright spark shows, and its square root lifts faint fog and rain.
fn picture(playback: &mut Playback, moment: Moment) -> RgbImage {
    render(playback, moment);
    let linear = playback.stage().unwrap().capture_linear(&gpu()).unwrap();
    downsample(&linear, |light| (light / (1.0 + light)).sqrt())
}

fn gallery_picture(pack: &Pack, effect: &str) -> RgbImage {
    let (_, moment) = GALLERY
        .into_iter()
        .find(|(name, _)| *name == effect)
        .unwrap_or_else(|| panic!("add a time and a camera for `{effect}` to `GALLERY`"));
    let script = match effect {
        // The comet leaves a tail only while a scene moves it.
        "comet" => Script::Scene("orbit".into()),
        _ => Script::Effect(effect.into()),
    };
    picture(&mut start(pack, script, "ultra"), moment)
}

#[test]
fn the_brawl_looks_the_same_on_each_tier() {
    let pack = shipped("arena");
    let mut references = References::default();
    for tier in pack.tiers() {
        let mut playback = start(&pack, Script::Scene("brawl".into()), &tier.name);
        for (name, moment) in BRAWL {
            let found = picture(&mut playback, moment);
            references.compare(&format!("brawl-{name}-{}", tier.name), &found);
        }
    }
    references.assert_all_match();
}

#[test]
fn every_gallery_effect_looks_the_same() {
    let pack = shipped("gallery");
    let mut references = References::default();
    for effect in pack.effects().keys() {
        // A file of shared functions has no emitters.
        if !explain(&pack, effect, &pack.tiers()[0], None).unwrap().is_empty() {
            references.compare(&format!("gallery-{effect}"), &gallery_picture(&pack, effect));
        }
    }
    references.assert_all_match();
}

#[test]
fn the_backdrops_look_the_same() {
    let mut playback = start(&shipped("arena"), Script::Scene("brawl".into()), "low");
    let mut references = References::default();
    for (name, backdrop) in [("arena", Backdrop::Arena), ("grid", Backdrop::Grid)] {
        playback.set_backdrop(backdrop);
        render(&mut playback, (1.63, [-2.5, 2.6, 7.5], [0.0, 1.7, 0.0]));
        let shown = playback.stage().unwrap().capture(&gpu()).unwrap();
        let found = downsample(&image::DynamicImage::from(shown).into_rgba32f(), |code| code);
        references.compare(&format!("backdrop-{name}"), &found);
    }
    references.assert_all_match();
}

#[test]
fn a_missing_moved_or_dimmed_emitter_is_outside_the_tolerance() {
    let pack = shipped("gallery");
    let text = pack.source("campfire.fx").unwrap().text.to_string();
    let expected = gallery_picture(&pack, "campfire");
    for (fault, old, new) in [
        ("no embers", "rate = tier(ultra: 30, low: 12)", "rate = 0"),
        ("no smoke", "rate = 6\n", "rate = 0\n"),
        ("flames 3 cm aside", "(0, 0.3, 0)", "(0.03, 0.3, 0)"),
        ("embers 3 cm aside", "(0, 0.4, 0)", "(0.03, 0.4, 0)"),
        ("flames a fifth dimmer", "alpha = 0.26", "alpha = 0.208"),
        ("embers half as bright", "(1 - 0.8 * t)", "(1 - 0.8 * t) / 2"),
    ] {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        let faulty = pack.clone().with_file("campfire.fx", text.replace(old, new)).unwrap();
        let difference = Difference::between(&expected, &gallery_picture(&faulty, "campfire"));
        println!("{fault}: {difference}");
        assert!(!difference.is_tolerable(), "{fault} goes unnoticed");
    }
}
