//! Setting a tier's budgets by measurement.

use std::{fs, io::ErrorKind, ops::ControlFlow};

use serde::Serialize;

use super::{
    DEFAULT_TARGET_MS, Effort, Error, Settings, harness::Harness, progress::ProgressTracker,
    search::Search, test_scene::TestScene, timing,
};
use crate::{
    Diagnostic, Pack, Tier,
    pack::{BudgetRange, TiersEdit, write_atomically},
    stage::Gpu,
};

/// About how many milliseconds a quick measurement draws for.
const QUICK_MS: f64 = 400.0;
/// The fewest frames of a scene that a quick measurement draws.
const MIN_QUICK_FRAMES: usize = 60;
/// About how many measurements a search takes.
const TYPICAL_MEASUREMENTS: usize = 28;

/// The result of tuning a tier's budgets.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// The tier that was tuned.
    pub tier: String,
    /// The adapter that the tier was measured on. Empty after [`tune_with`].
    pub adapter: String,
    /// Whether the adapter is a software renderer.
    pub software: bool,
    /// The target for the 99th percentile of frame times, in milliseconds.
    pub target_ms: f64,
    /// Whether any setting holds the target. If none does, the budgets here are the lowest allowed,
    /// and the diff is empty.
    pub holds: bool,
    /// The 99th percentile of frame times with the new budgets, in the costliest scene.
    pub p99_ms: f64,
    /// Each budget that the search could move.
    pub budgets: Vec<Change>,
    /// The change to `tiers.ron`, as a unified diff. Lower tiers come down too, where they must.
    pub diff: String,
    #[serde(skip)]
    pack: Pack,
    #[serde(skip)]
    edit: TiersEdit,
}

/// One budget of the tuned tier.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The budget's name, or `burst_cap`.
    pub name: String,
    /// The value before tuning.
    pub from: f64,
    /// The value after tuning.
    pub to: f64,
    /// The bound that the new value has reached, if any.
    pub limit: Option<Limit>,
}

/// A bound on a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// The bottom of the budget's range.
    Min,
    /// The top of the budget's range.
    Max,
    /// The same budget's value in a higher tier.
    TierAbove,
}

/// A budget as a function of the search's level.
struct TunedBudget {
    name: String,
    from: f64,
    range: BudgetRange,
    /// The budget's smallest value in any higher tier.
    above: f64,
}

impl TunedBudget {
    /// The budgets that the pack gives a range, or if it gives none, all that look like counts. A
    /// budget of 0 switches an emitter off, and is left at 0.
    fn all(pack: &Pack, tier_index: usize) -> Vec<Self> {
        let (tier, mut ranges) = (&pack.tiers()[tier_index], pack.budget_ranges().clone());
        if ranges.is_empty() {
            let counts = tier.budget.iter().filter(|(_, it)| **it > 1.0 && it.fract() == 0.0);
            ranges.extend(counts.map(|(name, _)| (name.clone(), BudgetRange::default())));
        }
        let budget = |(name, range): (String, BudgetRange)| {
            let from = tier.amount(&name).filter(|&from| from > 0.0 && range.weight > 0.0)?;
            let above = pack.tiers()[..tier_index].iter().filter_map(|tier| tier.amount(&name));
            Some(Self { above: above.fold(f64::INFINITY, f64::min), name, from, range })
        };
        ranges.into_iter().filter_map(budget).collect()
    }

    fn bounded(&self, amount: f64) -> f64 {
        amount.clamp(self.range.min, self.range.max).min(self.above)
    }

    /// A budget with a higher weight grows faster and shrinks more slowly.
    fn exponent(&self, level: f64) -> f64 {
        if level > 0.0 { self.range.weight } else { 1.0 / self.range.weight }
    }

    /// The level at which the budget reaches `amount`, or the bound nearest to `amount`.
    fn level_of(&self, amount: f64) -> f64 {
        let growth = (self.bounded(amount) / self.bounded(self.from)).ln();
        if growth.is_finite() { growth / self.exponent(growth) } else { 0.0 }
    }

    fn at(&self, level: f64) -> Change {
        let exact = self.bounded(self.from) * (level * self.exponent(level)).exp();
        // A measurement is good for no more than three significant digits.
        let short: f64 = format!("{exact:.2e}").parse().unwrap_or(exact);
        let is_whole = self.from.fract() == 0.0 && self.range.min >= 1.0;
        let to = match level {
            _ if level > 0.0 && level >= self.level_of(f64::MAX) => self.bounded(f64::MAX),
            _ if level < 0.0 && level <= self.level_of(0.0) => self.bounded(0.0),
            0.0 => exact,
            _ => self.bounded(if is_whole { short.round() } else { short }),
        };
        let bounds = [
            (self.above, Limit::TierAbove),
            (self.range.max, Limit::Max),
            (self.range.min, Limit::Min),
        ];
        let limit = bounds.into_iter().find(|it| it.0 == to).map(|it| it.1);
        Change { name: self.name.clone(), from: self.from, to, limit }
    }
}

/// The pack's tiers with `changes` applied to one tier. Lower tiers are clamped to the new values.
fn tiers_with(pack: &Pack, tier_index: usize, changes: &[Change]) -> Vec<Tier> {
    let mut tiers = pack.tiers().to_vec();
    for Change { name, to, .. } in changes {
        tiers[tier_index].set_amount(name, *to);
        for lower in tiers[tier_index + 1..].iter_mut().filter(|it| it.amount(name) > Some(*to)) {
            lower.set_amount(name, *to);
        }
    }
    tiers
}

/// Searches for the densest budgets with which `tier` holds the target at p99 on this device, in
/// every scene. Only the scenes, size, seed and target of `settings` are used, and the target
/// defaults to [`DEFAULT_TARGET_MS`]. `progress` is as for [`run`](super::run).
///
/// # Errors
///
/// Fails on an unknown tier or scene, an invalid target, errors in the pack or a failure of the
/// device, and when `progress` asks to stop. An unreachable target is reported in
/// [`Tuning::holds`].
pub fn tune(
    gpu: &Gpu,
    pack: &Pack,
    tier: &str,
    settings: &Settings,
    mut progress: impl FnMut(f64, &str) -> ControlFlow<()>,
) -> Result<Tuning, Error> {
    let target = settings.target_ms.unwrap_or(DEFAULT_TARGET_MS);
    let (staged, test_scenes) = TestScene::all(pack, &settings.scenes)?;
    let mut harness = Harness::new(gpu, settings.size_on(gpu), settings.seed)?;
    let mut tracker = ProgressTracker::new(&mut progress, TYPICAL_MEASUREMENTS * test_scenes.len());
    tracker.enter(0, tier);
    tracker.begin("compiling")?;
    harness.load(&staged, staged.tier(tier)?)?;
    harness.playback.check()?;
    let cost = |tiers: &[Tier], effort| {
        let TiersEdit { path, bytes, .. } = staged.edit_tiers(tiers)?;
        let trial = staged.with_file(&path, bytes)?;
        // The pack compiled as it was, so these budgets are past the memory limit or the like.
        if harness.load(&trial, trial.tier(tier)?).is_err() {
            return Ok(f64::INFINITY);
        }
        let mut worst = 0.0_f64;
        for test_scene in &test_scenes {
            let (doing, drawn) = match effort {
                Effort::Quick => {
                    ("searching", ((QUICK_MS / target) as usize).max(MIN_QUICK_FRAMES))
                }
                Effort::Full => ("confirming", test_scene.frames),
            };
            tracker.begin(doing)?;
            let frames = timing::measure(
                &mut harness,
                test_scene,
                (test_scene.frames / drawn).max(1),
                &mut tracker,
            )?;
            worst = worst.max(timing::frame_stats(&frames).p99);
        }
        // Budgets that make an emitter fail are cheap, but must not be chosen.
        Ok(if harness.take_failures().is_empty() { worst } else { f64::INFINITY })
    };
    let tuning = tune_with(pack, tier, target, cost)?;
    Ok(Tuning { adapter: gpu.adapter.get_info().name, software: gpu.is_software(), ..tuning })
}

/// As [`tune`], with a measurement of the caller's own, such as in the game itself. `cost` is given
/// a table of tiers, and returns the 99th percentile of `tier`'s frame times, in milliseconds.
///
/// # Errors
///
/// Fails on an unknown tier, an invalid target or a `tiers.ron` that cannot be edited, and passes
/// on any error from `cost`.
pub fn tune_with(
    pack: &Pack,
    tier: &str,
    target_ms: f64,
    mut cost: impl FnMut(&[Tier], Effort) -> Result<f64, Error>,
) -> Result<Tuning, Error> {
    pack.tier(tier)?;
    if !(target_ms > 0.0 && target_ms.is_finite()) {
        return Err(Error::Settings(format!("a target must be above 0 ms, not {target_ms}")));
    }
    let tier_index = pack.tiers().iter().take_while(|it| it.name != tier).count();
    let tuned = TunedBudget::all(pack, tier_index);
    let changes = |level| tuned.iter().map(|budget| budget.at(level)).collect::<Vec<_>>();
    let end = |amount| tuned.iter().map(move |budget| budget.level_of(amount));
    let levels = end(0.0).fold(0.0, f64::min)..=end(f64::MAX).fold(0.0, f64::max);
    let cost = |level, effort| cost(&tiers_with(pack, tier_index, &changes(level)), effort);
    let (level, p99_ms) = Search { cost, target: target_ms, levels }.run()?;

    let (holds, budgets) = (p99_ms <= target_ms, changes(level));
    let edit =
        pack.edit_tiers(&tiers_with(pack, tier_index, if holds { &budgets } else { &[] }))?;
    let old_name = if edit.before.is_empty() { "/dev/null" } else { &edit.path };
    let diff = similar::TextDiff::from_lines(&edit.before, &edit.after);
    let diff = diff.unified_diff().header(old_name, &edit.path).to_string();
    Ok(Tuning {
        tier: tier.into(),
        adapter: String::new(),
        software: false,
        target_ms,
        holds,
        p99_ms,
        budgets,
        diff,
        pack: pack.clone(),
        edit,
    })
}

impl Tuning {
    /// The path of `tiers.ron` in the pack and its new bytes, as [`Pack::with_file`] takes them.
    /// `None` if nothing changes.
    pub fn file(&self) -> Option<(&str, &[u8])> {
        (!self.diff.is_empty()).then_some((&self.edit.path, &self.edit.bytes))
    }

    /// Atomically writes the new numbers to `tiers.ron`, and changes nothing else in the file.
    ///
    /// # Errors
    ///
    /// Fails if the pack is not a folder, if the file has changed since the pack was read or cannot
    /// be written, or if the adapter was a software renderer and `even_from_software` is false.
    pub fn write(&self, even_from_software: bool) -> Result<(), Diagnostic> {
        let Some((name, bytes)) = self.file() else { return Ok(()) };
        let refusal = |message: &str| Diagnostic::in_file(name, format!("not written: {message}"));
        if self.software && !even_from_software {
            let adapter = &self.adapter;
            return Err(refusal(&format!(
                "{adapter} is a software renderer, unlike any player's device"
            )));
        }
        let no_folder =
            || refusal("the pack is not a folder").hint("tune the folder that it was made from");
        let path = self.pack.root().ok_or_else(no_folder)?.join(name);
        let now = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            read => Some(read.map_err(|cause| refusal(&cause.to_string()))?),
        };
        if now.as_deref() != self.pack.files().find(|it| it.0 == name).map(|it| it.1) {
            return Err(refusal("it has changed since the tuning began").hint("tune again"));
        }
        write_atomically(path, bytes).map_err(|cause| refusal(&cause.to_string()))
    }
}
