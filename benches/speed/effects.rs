//! Every effect that ships, in as many copies as make each size, on both back ends.
//!
//! Five frames are too few to raise an idle card's clock, so the times of drawing are upper bounds.

use mizzle::stage::TARGET;
use mizzle::{Backend, Detail, Effects, Loader, Options, Pack, Spawn};

use crate::measure::{GPU, advance, brief_cost, sizes};

/// Seconds from an effect's start, at which both its bursts and its streams show.
const MOMENT: f64 = 0.2;
const MAX_COPIES: u64 = 2000;

fn restart(fx: &mut Effects, effect: &str, copies: u64) {
    fx.restart(0, false);
    for nth in 0..copies {
        let position = [(nth % 64) as f32 * 4.0, 1.0, (nth / 64) as f32 * -4.0];
        fx.spawn(effect, Spawn::at(position)).unwrap();
    }
    advance(fx, MOMENT);
}

pub fn run() {
    for folder in ["effects/arena", "effects/gallery", "effects/starter"] {
        let pack = Pack::load(folder).unwrap();
        for backend in [Backend::Cpu, Backend::Gpu] {
            let options = Options { backend: Some(backend), ambient: false, ..Options::default() };
            let loader = Loader::new(Some(&GPU.device), Some(TARGET), options);
            let mut fx =
                Effects::from_loaded(loader.load(&pack, &pack.tiers()[0]).strict().unwrap());
            let names: Vec<_> = fx.effects().map(|(name, _)| name.to_string()).collect();
            for effect in &names {
                restart(&mut fx, effect, 1);
                let alive = GPU.report(&mut fx, Detail::Counts).unwrap().alive().max(1);
                let copies = sizes([100, 10_000, 1_000_000])
                    .map(|count| (u64::from(count) / alive).clamp(1, MAX_COPIES));
                let mut copies: Vec<_> = copies.collect();
                copies.dedup();
                for copies in copies {
                    restart(&mut fx, effect, copies);
                    brief_cost(&mut fx).print(&format!("{effect} x{copies}, {backend}"));
                }
            }
        }
    }
}
