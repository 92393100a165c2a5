//! The packs that ship: the arena and the gallery.

use mizzle::glam::Vec3;
use mizzle::syntax::tokens;
use mizzle::tools::vocabulary::{Builtin, BuiltinKind, draw_kinds};
use mizzle::{
    Backend, Options, Pack, Report, Spawn, check,
    tools::{Player, Script},
};

use crate::rig::{ARENA_LIGHTS, BOTH, Rig, assert_near, gpu, load_except, shipped};

/// The arena with few ambient particles, which a debug build steps quickly.
fn small_arena() -> Pack {
    let tiers = shipped("arena")
        .source("tiers.ron")
        .unwrap()
        .text
        .replace("8000", "400")
        .replace("4000", "100");
    shipped("arena").with_file("tiers.ron", tiers).unwrap()
}

/// As [`Rig::undrawn`], but the arena's lights may stay on the CPU.
fn undrawn(pack: &Pack, backend: Option<Backend>) -> Rig {
    let options = Options { backend, ambient: false, ..Options::default() };
    Rig::around(gpu(), load_except(&gpu(), pack, None, options, ARENA_LIGHTS))
}

fn play(pack: &Pack, script: Script, backend: Option<Backend>, fps: u32, seconds: f64) -> Report {
    let mut rig = undrawn(pack, backend);
    let mut player = Player::new(&mut rig.fx, script, 7, Vec::new()).unwrap();
    (0..(seconds * f64::from(fps)) as u32)
        .for_each(|_| player.advance(&mut rig.fx, 1.0 / f64::from(fps)).unwrap());
    rig.report()
}

/// The same counts, and the same positions but for the few that rounding sends another way at a bounce.
fn assert_agree(pack: &Pack, effect: &str, seconds: f64) {
    let [cpu, gpu] =
        BOTH.map(|backend| play(pack, Script::Effect(effect.into()), Some(backend), 60, seconds));
    assert!(
        cpu.alive() > 0 && gpu.emitters.iter().any(|it| it.backend == Backend::Gpu),
        "{effect}"
    );
    for (cpu, gpu) in cpu.emitters.iter().zip(&gpu.emitters) {
        assert_eq!(
            (cpu.alive, cpu.born, cpu.dropped),
            (gpu.alive, gpu.born, gpu.dropped),
            "{effect}.{}",
            cpu.name
        );
        let pairs = cpu.particles.iter().zip(&gpu.particles);
        let apart = pairs
            .filter(|(a, b)| a.index != b.index || a.position.distance(b.position) > 1e-3)
            .count();
        assert!(apart * 200 <= cpu.particles.len(), "{apart} of {effect}.{} differ", cpu.name);
    }
}

#[test]
fn the_arena_is_the_same_on_both_back_ends() {
    let pack = small_arena();
    for (effect, seconds) in [
        ("rain", 1.0),
        ("fog", 1.0),
        ("hit_sparks", 0.2),
        ("block_sparks", 0.1),
        ("ko_blowout", 0.5),
    ] {
        assert_agree(&pack, effect, seconds);
    }
}

#[test]
fn fireworks_have_the_same_counts_on_both_back_ends() {
    let pack = shipped("gallery/fireworks.fx");
    assert_agree(&pack, "fireworks", 4.0);
    let report = play(&pack, Script::of(&pack), Some(Backend::Gpu), 60, 4.0);
    assert!(report.emitters.len() >= 3 && report.emitters.iter().all(|it| it.born > 0));
}

#[test]
fn the_brawl_is_the_same_at_any_frame_rate_and_after_a_seek() {
    let (pack, brawl) = (small_arena(), Script::Scene("brawl".into()));
    let plain = |mut report: Report| {
        for emitter in &mut report.emitters {
            emitter.bytes = 0;
            emitter
                .particles
                .iter_mut()
                .for_each(|particle| particle.instance = Default::default());
        }
        report
    };
    let [slow, usual, fast] =
        [24, 60, 144].map(|fps| plain(play(&pack, brawl.clone(), None, fps, 2.0)));
    assert!(usual.emitters.iter().any(|it| it.effect == "hit_sparks" && it.born > 0));
    assert!(slow == usual && usual == fast);
    let mut rig = undrawn(&pack, None);
    let mut player = Player::new(&mut rig.fx, brawl, 7, Vec::new()).unwrap();
    [2.5, 0.5, 2.0].into_iter().for_each(|time| player.seek(&mut rig.fx, time).unwrap());
    assert!(plain(rig.report()) == usual);
}

#[test]
fn in_a_knockout_debris_comes_to_rest_smoke_slows_and_all_of_it_ends() {
    for backend in BOTH {
        let text = shipped("arena")
            .source("ko_blowout.fx")
            .unwrap()
            .text
            .replace("budget.burst_cap", "60");
        let mut rig = undrawn(
            &shipped("arena/ko_blowout.fx").with_file("ko_blowout.fx", text).unwrap(),
            Some(backend),
        );
        rig.handle = rig.fx.spawn("ko_blowout", Spawn::at([0.0, 1.2, 0.0])).unwrap();
        let mean_speed = |rig: &mut Rig, name| {
            let particles = rig.particles(name);
            particles.iter().map(|it| it.velocity.length()).sum::<f32>() / particles.len() as f32
        };
        let first = mean_speed(&mut rig, "smoke");
        assert!(mean_speed(rig.steps(60), "smoke") < first / 3.0);
        assert!(rig.particles("debris").iter().all(|it| it.position.y > 0.0));
        assert_near(mean_speed(rig.steps(110), "debris"), 0.0, 0.1);
        assert!(rig.steps(240).is_finished());
    }
}

#[test]
fn one_number_makes_a_knockout_of_two_hundred_thousand_on_the_gpu() {
    let pack = shipped("arena/ko_blowout.fx");
    let text = pack
        .source("ko_blowout.fx")
        .unwrap()
        .text
        .lines()
        .map(|line| {
            if line.starts_with("let streaks =") {
                "let streaks = 200_000".into()
            } else {
                line.to_string()
            }
        })
        .collect::<Vec<_>>()
        .join("\n");
    let mut rig = undrawn(&pack.with_file("ko_blowout.fx", text).unwrap(), None);
    rig.fx.trigger("ko_blowout", Spawn::at(Vec3::Y)).unwrap();
    let report = gpu().report(&mut rig.steps(2).fx, mizzle::Detail::Counts).unwrap();
    let largest = report.emitters.iter().max_by_key(|it| it.alive).unwrap();
    assert_eq!((largest.alive, largest.dropped, largest.backend), (200_000, 0, Backend::Gpu));
}

#[test]
fn both_packs_check_on_every_tier() {
    check(&shipped("arena")).unwrap();
    check(&shipped("gallery")).unwrap();
    assert!(shipped("gallery").effects().len() >= 14);
}

#[test]
fn the_gallery_uses_every_word_of_the_language() {
    let pack = shipped("gallery");
    let sources: Vec<_> = pack.effects().values().map(|path| pack.source(path).unwrap()).collect();
    let texts = sources.iter().map(|source| &*source.text);
    let used: Vec<_> =
        texts.flat_map(|text| tokens(text).into_iter().map(|it| &text[it.0.range()])).collect();
    use BuiltinKind::*;
    let roles = [Setting, Attribute, Identity, Input, DrawSetting, DrawAttribute];
    let words = roles.into_iter().flat_map(Builtin::all).map(|word| word.name);
    let grammar = "use param let fn grid attr for if born update died place shade";
    let blends = "add over translucent opaque";
    let wanted =
        words.chain(draw_kinds().map(|it| it.0)).chain(grammar.split(' ')).chain(blends.split(' '));
    assert_eq!(wanted.filter(|word| !used.contains(word)).collect::<Vec<_>>(), [""; 0]);
}
