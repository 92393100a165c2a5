//! Setting a tier's budgets by measurement.

use std::{fs, io::ErrorKind, ops::ControlFlow};

use serde::Serialize;

use super::{
    Effort, Error, Settings, USUAL_TARGET_MS, act::Act, search::Search, studio::Studio, timing,
    tracker::Tracker,
};
use crate::{
    Diagnostic, Pack, Tier,
    pack::{BudgetRange, TiersEdit, write_atomically},
    stage::Gpu,
};

/// About how long a quick measurement draws for, and the fewest frames of a scene that it draws.
const QUICK: (f64, usize) = (400.0, 60);
/// About how many measurements a search takes.
const USUAL_MEASUREMENTS: usize = 28;

/// The result of a search.
#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    /// The tier that was tuned.
    pub tier: String,
    /// The adapter that it was measured on. Empty after [`tune_with`].
    pub adapter: String,
    /// Whether that is a software renderer.
    pub software: bool,
    /// What frames were to cost at p99.
    pub target_ms: f64,
    /// Whether any setting holds the target. If none does, the budgets here are the lowest allowed,
    /// and the diff is empty.
    pub holds: bool,
    /// What frames cost at p99 with these budgets, in the costliest scene.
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
pub struct Change {
    /// Its name, or `burst_cap`.
    pub name: String,
    /// What it was.
    pub from: f64,
    /// What it becomes.
    pub to: f64,
    /// What stopped it there, if not the target.
    pub limit: Option<Limit>,
}

/// A bound on a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// The bottom of its range.
    Min,
    /// The top of its range.
    Max,
    /// What a higher tier has.
    TierAbove,
}

/// A budget as a function of the search's level.
struct Dial {
    name: String,
    from: f64,
    range: BudgetRange,
    /// The least that a higher tier has.
    above: f64,
}

impl Dial {
    /// The budgets that the pack gives a range, or if it gives none, all that look like counts. One
    /// that is 0 is a layer switched off, and stays so.
    fn all(pack: &Pack, place: usize) -> Vec<Self> {
        let (tier, mut ranges) = (&pack.tiers()[place], pack.budget_ranges().clone());
        if ranges.is_empty() {
            let counts = tier.budget.iter().filter(|(_, it)| **it > 1.0 && it.fract() == 0.0);
            ranges.extend(counts.map(|(name, _)| (name.clone(), BudgetRange::default())));
        }
        let dial = |(name, range): (String, BudgetRange)| {
            let from = tier.amount(&name).filter(|&from| from > 0.0 && range.weight > 0.0)?;
            let above = pack.tiers()[..place].iter().filter_map(|tier| tier.amount(&name));
            Some(Self { above: above.fold(f64::INFINITY, f64::min), name, from, range })
        };
        ranges.into_iter().filter_map(dial).collect()
    }

    fn bounded(&self, amount: f64) -> f64 {
        amount.clamp(self.range.min, self.range.max).min(self.above)
    }

    /// A heavier budget gains faster and loses more slowly.
    fn pace(&self, level: f64) -> f64 {
        if level > 0.0 { self.range.weight } else { 1.0 / self.range.weight }
    }

    /// The level at which it reaches `amount`, or as near as it can come.
    fn level_of(&self, amount: f64) -> f64 {
        let growth = (self.bounded(amount) / self.bounded(self.from)).ln();
        if growth.is_finite() { growth / self.pace(growth) } else { 0.0 }
    }

    fn at(&self, level: f64) -> Change {
        let exact = self.bounded(self.from) * (level * self.pace(level)).exp();
        // Three digits say all that a measurement can.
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

/// The pack's tiers with these budgets in one of them, and no more in those below it.
fn tiers_with(pack: &Pack, place: usize, changes: &[Change]) -> Vec<Tier> {
    let mut tiers = pack.tiers().to_vec();
    for Change { name, to, .. } in changes {
        tiers[place].set_amount(name, *to);
        for lower in tiers[place + 1..].iter_mut().filter(|it| it.amount(name) > Some(*to)) {
            lower.set_amount(name, *to);
        }
    }
    tiers
}

/// Searches for the densest budgets with which `tier` holds the target at p99 on this device, in
/// every scene. Of the settings it reads the scenes, size, seed and target, which is
/// [`USUAL_TARGET_MS`] unless given. `progress` is as for [`run`](super::run).
pub fn tune(
    gpu: &Gpu,
    pack: &Pack,
    tier: &str,
    settings: &Settings,
    mut progress: impl FnMut(f64, &str) -> ControlFlow<()>,
) -> Result<Tuning, Error> {
    let target = settings.target_ms.unwrap_or(USUAL_TARGET_MS);
    let (staged, acts) = Act::all(pack, &settings.scenes)?;
    let mut studio = Studio::new(gpu, settings.size_on(gpu), settings.seed)?;
    let mut tracker = Tracker::new(&mut progress, USUAL_MEASUREMENTS * acts.len());
    tracker.enter(0, tier);
    tracker.begin("compiling")?;
    studio.load(&staged, staged.tier(tier).map_err(|it| Error::Settings(it.to_string()))?)?;
    studio.playback.check()?;
    let cost = |tiers: &[Tier], effort| {
        let TiersEdit { path, bytes, .. } = staged.edit_tiers(tiers)?;
        let trial = staged.with_file(&path, bytes)?;
        // The pack compiled as it was, so these budgets are past the memory limit or the like.
        if studio
            .load(&trial, trial.tier(tier).map_err(|it| Error::Settings(it.to_string()))?)
            .is_err()
        {
            return Ok(f64::INFINITY);
        }
        let mut worst = 0.0_f64;
        for act in &acts {
            let (doing, drawn) = match effort {
                Effort::Quick => ("searching", ((QUICK.0 / target) as usize).max(QUICK.1)),
                Effort::Full => ("confirming", act.frames),
            };
            tracker.begin(doing)?;
            let frames = timing::take(&mut studio, act, (act.frames / drawn).max(1), &mut tracker)?;
            worst = worst.max(timing::spread(&frames).p99);
        }
        // A layer that is switched off is cheap, but no answer.
        Ok(if studio.take_findings().is_empty() { worst } else { f64::INFINITY })
    };
    let tuning = tune_with(pack, tier, target, cost)?;
    Ok(Tuning { adapter: gpu.adapter.get_info().name, software: gpu.is_software(), ..tuning })
}

/// As [`tune`], with a measurement of the caller's own, such as in the game itself. `cost` gives the
/// milliseconds at p99 of `tier` in a table of tiers.
pub fn tune_with(
    pack: &Pack,
    tier: &str,
    target_ms: f64,
    mut cost: impl FnMut(&[Tier], Effort) -> Result<f64, Error>,
) -> Result<Tuning, Error> {
    pack.tier(tier).map_err(|it| Error::Settings(it.to_string()))?;
    if !(target_ms > 0.0 && target_ms.is_finite()) {
        return Err(Error::Settings(format!("a target must be above 0 ms, not {target_ms}")));
    }
    let place = pack.tiers().iter().take_while(|it| it.name != tier).count();
    let dials = Dial::all(pack, place);
    let changes = |level| dials.iter().map(|dial| dial.at(level)).collect::<Vec<_>>();
    let end = |amount| dials.iter().map(move |dial| dial.level_of(amount));
    let levels = end(0.0).fold(0.0, f64::min)..=end(f64::MAX).fold(0.0, f64::max);
    let cost = |level, effort| cost(&tiers_with(pack, place, &changes(level)), effort);
    let (level, p99_ms) = Search { cost, target: target_ms, levels }.run()?;

    let (holds, budgets) = (p99_ms <= target_ms, changes(level));
    let edit = pack.edit_tiers(&tiers_with(pack, place, if holds { &budgets } else { &[] }))?;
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
    /// None if nothing changes.
    pub fn file(&self) -> Option<(&str, &[u8])> {
        (!self.diff.is_empty()).then_some((&self.edit.path, &self.edit.bytes))
    }

    /// Changes the numbers in `tiers.ron` in one step, and nothing else in it. It refuses if the
    /// file has changed since the pack was read, or, unless told, after measuring on software.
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
