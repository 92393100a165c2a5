//! Changing tier, by hand and by the governor.

use mizzle::{Backend, Detail, Effects, Governor, Loader, Options, Pack};

use super::screen::*;
use crate::rig::{DT, assert_near, gpu};

fn rain() -> Pack {
    let rain = "emitter drops { count = budget.rain / 100; born { velocity.y = -1; position.x = rand() } }";
    Pack::from_files([("pack.ron", r#"(ambient: ["rain"])"#), ("rain.fx", rain)]).unwrap()
}

#[test]
fn ambient_emitters_carry_on_through_a_change_of_tier() {
    let (gpu, pack) = (gpu(), rain());
    let mut fx = Effects::new(&gpu.device, &pack, &pack.tiers()[0], FLAT).unwrap();
    let handle = fx.ambient("rain").unwrap();
    (0..4).for_each(|_| fx.update(0.5));
    let first = gpu.report(&mut fx, Detail::Particles).unwrap().emitters.remove(0).particles;
    for (tier, alive, backend) in
        [(1, 50, Backend::Gpu), (2, 20, Backend::Cpu), (0, 80, Backend::Gpu)]
    {
        fx.set_tier(&pack.tiers()[tier]).unwrap();
        let drops = gpu.report(&mut fx, Detail::Particles).unwrap().emitters.remove(0);
        assert_eq!((drops.alive, drops.backend), (alive, backend));
        for (now, then) in drops.particles.iter().zip(&first) {
            assert_near(now.position.distance(then.position), 0.0, 1e-3);
        }
    }
    fx.set_tier(&pack.tiers()[3]).unwrap();
    fx.update(DT);
    assert_eq!(gpu.report(&mut fx, Detail::Counts).unwrap().alive(), 0);
    fx.set_tier(&pack.tiers()[1]).unwrap();
    assert_eq!(gpu.report(&mut fx, Detail::Counts).unwrap().alive(), 50);
    assert!(!fx.is_finished(handle));
}

/// Plays for `seconds` from the tier `first`, on a display that refreshes at 60 Hz. `cost` gives a
/// frame's milliseconds by the time and the tier. Gives the time and tier of each change.
fn govern(first: usize, seconds: f64, cost: impl Fn(f64, usize) -> f64) -> Vec<(f64, usize)> {
    let pack = rain();
    let loaded =
        Loader::new(None, None, Options::default()).load_every_tier(&pack, &pack.tiers()[first]);
    let (mut fx, mut governor) = (Effects::from_loaded(loaded), Governor::new(DT));
    let (mut time, mut tier, mut changes) = (0.0, first, Vec::new());
    while time < seconds {
        let frame = (cost(time, tier) / 1000.0).max(DT);
        time += frame;
        if governor.observe(&mut fx, frame).unwrap() {
            tier = pack.tiers().iter().position(|it| it == fx.tier()).unwrap();
            changes.push((time, tier));
        }
    }
    changes
}

fn tiers(changes: &[(f64, usize)]) -> Vec<usize> {
    changes.iter().map(|it| it.1).collect()
}

#[test]
fn the_governor_steps_down_under_load_and_back_up_after_it() {
    let changes = govern(
        0,
        120.0,
        |time, tier| if time < 12.0 { [40.0, 25.0, 12.0, 8.0][tier] } else { 10.0 },
    );
    assert_eq!(tiers(&changes), [1, 2, 1, 0]);
    assert!(changes[1].0 < 5.0 && changes[3].0 < 40.0, "{changes:?}");
}

#[test]
fn the_governor_settles_where_one_tier_is_too_slow_and_the_next_fast() {
    let changes = govern(0, 3600.0, |_, tier| [22.0, 12.0, 9.0, 8.0][tier]);
    assert_eq!(tiers(&changes), [1, 0, 1, 0, 1, 0, 1]);
    let tried: f64 = changes[1..].chunks(2).map(|pair| pair[1].0 - pair[0].0).sum();
    assert!(tried < 7.0 && changes[5].0 > 1000.0, "{changes:?}");
}

#[test]
fn the_governor_ignores_hitches_and_keeps_below_the_games_own_tier() {
    assert_eq!(govern(1, 300.0, |time, _| if time % 3.0 < 0.02 { 900.0 } else { 5.0 }), []);
}

#[test]
fn the_governor_gives_the_tier_back_when_effects_are_not_the_cause() {
    assert_eq!(tiers(&govern(0, 600.0, |_, _| 33.3)), [1, 2, 3, 0]);
}
