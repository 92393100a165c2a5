//! Loading without blocking, and never building afterwards.

use mizzle::{Detail, Effects, Loaded, Loader, Loading, Options, Pack, Spawn};

use super::screen::*;
use crate::rig::{DT, gpu};

fn two_effects() -> Pack {
    Pack::from_files([
        ("pack.ron", r#"(ambient: ["drizzle"], events: {"hit": ["sparks"]})"#),
        ("drizzle.fx", "emitter drops { count = budget.rain / 100; draw streak { } }"),
        ("sparks.fx", "emitter sparks { burst = tier(ultra: 500, medium: 50); draw sprite { } }"),
    ])
    .unwrap()
}

/// Gives the progress after each poll too.
fn finish(mut loading: Loading) -> (Loaded, Vec<f32>) {
    let mut progress = vec![loading.progress()];
    loop {
        let loaded = loading.poll();
        progress.push(loading.progress());
        match loaded {
            Some(loaded) => return (loaded, progress),
            None => std::thread::sleep(std::time::Duration::from_millis(1)),
        }
    }
}

#[test]
fn once_a_pack_is_ready_no_pipeline_is_built() {
    let (gpu, pack) = (gpu(), two_effects());
    for start in [Loader::start, Loader::start_in_turns] {
        let loader = Loader::new(Some(&gpu.device), Some(FLAT), Options::default());
        let (loaded, progress) = finish(start(&loader, &pack, &pack.tiers()[0]));
        let (last, earlier) = progress.split_last().unwrap();
        assert!(progress.is_sorted() && *last == 1.0 && earlier.iter().all(|&it| it < 1.0));

        let (mut fx, screen) =
            (Effects::from_loaded(loaded.strict().unwrap()), Screen::new(&gpu, FLAT));
        let built = fx.usage().pipelines_built;
        fx.trigger("hit", Spawn::default()).unwrap();
        assert_eq!(
            gpu.report(&mut fx, Detail::Counts).unwrap().emitter("sparks").unwrap().born,
            500
        );
        for tier in pack.tiers().iter().rev() {
            fx.set_tier(tier).unwrap();
            fx.trigger("hit", Spawn::default()).unwrap();
            fx.update(DT);
            assert!(screen.shoot(&mut fx, front()).lit() > 0);
        }
        assert!(built > 0 && fx.usage().pipelines_built == built);
    }
}

#[test]
fn without_threads_each_poll_loads_one_effect_on_one_tier() {
    let pack = two_effects();
    let loading =
        Loader::new(None, None, Options::default()).start_in_turns(&pack, &pack.tiers()[2]);
    let (loaded, progress) = finish(loading);
    assert_eq!(progress, (0..=9).map(|done| done as f32 / 9.0).collect::<Vec<_>>());
    assert_eq!(Effects::from_loaded(loaded).tier().name, "medium");
}

#[test]
fn a_game_runs_on_while_a_faulty_edit_loads() {
    let (gpu, pack) = (gpu(), two_effects());
    let mut fx = load(&gpu, &pack, FLAT, Options::default());
    let loading = fx
        .loader()
        .start(&pack.with_file("sparks.fx", "emitter sparks { burst = }").unwrap(), fx.tier());
    fx.trigger("hit", Spawn::default()).unwrap();
    let (loaded, _) = finish(loading);
    assert!(loaded.errors().to_string().contains("sparks.fx:1:"));
    fx.apply(loaded);
    fx.trigger("hit", Spawn::default()).unwrap();
    assert_eq!(gpu.report(&mut fx, Detail::Counts).unwrap().emitter("sparks").unwrap().alive, 1000);
}
