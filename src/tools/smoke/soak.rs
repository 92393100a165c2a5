//! Fast-forwarding the ambient effects, to see that they are as full and as even at the end.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::{Error, Failure, FailureKind, harness::Harness, overflow, progress::ProgressTracker};
use crate::{Detail, EmitterReport, sim::EmitterName, stage::percentile, tools::Script};

/// The fractions of the soak at which the emitters are sampled. The early times double, to catch an
/// emitter at its fullest. The late times are uneven, so that they do not alias with a repeating
/// burst.
const EARLY: [f64; 8] = [0.0015, 0.003, 0.006, 0.0125, 0.025, 0.05, 0.1, 0.2];
const LATE: [f64; 6] = [0.8, 0.8571, 0.8937, 0.9413, 0.9779, 1.0];
/// Above this many particles, reading them back takes too much memory.
const MAX_READ: u64 = 2_000_000;
const MAX_POINTS: usize = 2048;
/// The grid cells along the longest side of an emitter's bounds.
const CELLS: f64 = 16.0;
/// Fewer occupied cells than this are too few to tell a clump from chance.
const MIN_CELLS: usize = 24;
/// The share of its early particles that an emitter must keep.
const MIN_KEPT_PARTICLES: f64 = 0.5;
/// The share of its early occupied cells that an emitter must keep.
const MIN_KEPT_CELLS: f64 = 0.25;

/// One emitter at one time.
struct Snapshot {
    time: f64,
    alive: u64,
    born: u64,
    points: Vec<DVec3>,
}

/// Returns a note if a part of the check was left out.
pub fn check(
    harness: &mut Harness,
    seconds: f64,
    tracker: &mut ProgressTracker,
) -> Result<Option<String>, Error> {
    tracker.begin("fast-forwarding")?;
    let (pack, tier) = (harness.pack(), harness.tier());
    let mut emitters = BTreeMap::<EmitterName, Vec<Snapshot>>::new();
    for effect in pack.ambient() {
        let mut plans = crate::tools::explain(&pack, effect, &tier, None)?;
        // If the effect has an endless emitter, its finite emitters are an intro, and may end.
        let ends = |end: f64| end < 1e9;
        if plans.iter().any(|plan| !ends(plan.end)) {
            plans.retain(|plan| !ends(plan.end));
        }
        emitters.extend(plans.into_iter().map(|plan| ((effect.clone(), plan.name), Vec::new())));
    }
    if emitters.is_empty() || seconds <= 0.0 {
        return Ok(None);
    }
    harness.start(&Script::Ambient)?;
    harness.playback.effects.simulation.watch_overflows(true);
    let mut note = None;
    for time in EARLY.iter().chain(&LATE).map(|share| share * seconds) {
        harness.skip_to(time, |time| tracker.update(time / seconds))?;
        let mut report = harness.report(Detail::Counts)?;
        if report.alive() <= MAX_READ {
            report = harness.report(Detail::Particles)?;
        } else {
            note = Some(format!(
                "{} has too many ambient particles to check their positions",
                tier.name
            ));
        }
        for EmitterReport { effect, name, alive, born, particles, .. } in report.emitters {
            let stride = particles.len().div_ceil(MAX_POINTS).max(1);
            let points = particles.iter().step_by(stride).map(|it| it.position).collect();
            if let Some(snapshots) = emitters.get_mut(&(effect, name)) {
                snapshots.push(Snapshot { time, alive, born, points });
            }
        }
    }
    let overflows = harness.playback.effects.simulation.watch_overflows(false);
    overflow::add_failures(harness, overflows);
    harness.collect_faults();
    for ((effect, name), snapshots) in &emitters {
        let (early, late) = snapshots.split_at_checked(EARLY.len()).unwrap_or_default();
        if let Some((kind, how)) = dies_out(early, late).or_else(|| strays(early, late)) {
            harness.add_failure(Failure::new(
                kind,
                format!("over {seconds} s, `{effect}.{name}` {how}"),
            ));
        }
    }
    Ok(note)
}

fn dies_out(early: &[Snapshot], late: &[Snapshot]) -> Option<(FailureKind, String)> {
    let most = |snapshots: &[Snapshot]| snapshots.iter().map(|snapshot| snapshot.alive).max();
    let (before, after) = (most(early)?, most(late)?);
    let (opening, first, last) = (early.last()?, late.first()?, late.last()?);
    let early_rate = opening.born as f64 / opening.time;
    let late_rate = (last.born - first.born) as f64 / (last.time - first.time);
    // A repeating burst can be between two bursts at every snapshot, but its births go on.
    let is_drained = (after as f64) < before as f64 * MIN_KEPT_PARTICLES
        && late_rate < early_rate * MIN_KEPT_PARTICLES;
    is_drained.then(|| (FailureKind::Drains, format!("drains from {before} particles to {after}")))
}

/// Compares the late snapshots with the space that the early ones filled.
fn strays(early: &[Snapshot], late: &[Snapshot]) -> Option<(FailureKind, String)> {
    let late: Vec<_> = late.iter().filter(|snapshot| !snapshot.points.is_empty()).collect();
    let all_early = || early.iter().flat_map(|snapshot| &snapshot.points);
    all_early().next()?;
    let corner = |percent| {
        let along =
            |axis| percentile(&mut all_early().map(|it| it[axis]).collect::<Vec<_>>(), percent);
        DVec3::from([0, 1, 2].map(along))
    };
    let (low, high) = (corner(1), corner(99));
    let margin = (high - low) / 4.0 + 0.5;
    let is_home = |it: &&DVec3| it.cmpge(low - margin).all() && it.cmple(high + margin).all();
    let share_at_home = |snapshot: &&Snapshot| {
        snapshot.points.iter().filter(is_home).count() as f64 / snapshot.points.len() as f64
    };
    let at_home = late.iter().map(share_at_home).reduce(f64::max)?;
    if at_home < MIN_KEPT_PARTICLES {
        let how = format!(
            "drains: {:.0}% of its particles are still near where they began; `wrap` them, or give them a `life`",
            at_home * 100.0
        );
        return Some((FailureKind::Drains, how));
    }
    let side = ((high - low).max_element() / CELLS).max(1e-3);
    let cells = |snapshot: &Snapshot| {
        let cell = |point: &DVec3| ((*point - low) / side).floor().as_i64vec3();
        snapshot.points.iter().map(cell).collect::<FxHashSet<_>>().len()
    };
    let fullest = early.iter().max_by_key(|snapshot| cells(snapshot))?;
    // A snapshot with far fewer particles fills fewer cells, however evenly they lie.
    let comparable =
        late.iter().filter(|snapshot| snapshot.points.len() * 2 >= fullest.points.len());
    let (before, after) = (cells(fullest), comparable.map(|snapshot| cells(snapshot)).max()?);
    (before >= MIN_CELLS && (after as f64) < before as f64 * MIN_KEPT_CELLS).then(|| {
        let how = format!(
            "clumps: its particles fill {:.0}% of the space that they did; move them by `curl`, or give them a `life`",
            after as f64 / before as f64 * 100.0
        );
        (FailureKind::Clumps, how)
    })
}
