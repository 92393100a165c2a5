//! What tuning may do to each budget, and changing the numbers of `tiers.ron` in place.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    Pack,
    data_file::{DataFile, Place},
    path,
};
use crate::{Diagnostics, Source, Span, Tier};

/// An entry of `tuning` in `pack.ron`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BudgetRange {
    /// The least that tuning may give it; 1 unless stated.
    pub min: f64,
    /// The most; a million unless stated.
    pub max: f64,
    /// How much it matters; 1 unless stated. While a budget of weight 1 doubles, one of weight 2
    /// doubles twice; while the first halves twice, the second halves once. 0 keeps it as it is.
    pub weight: f64,
}

impl Default for BudgetRange {
    fn default() -> Self {
        Self { min: 1.0, max: 1e6, weight: 1.0 }
    }
}

pub(super) fn check(
    ranges: &BTreeMap<String, BudgetRange>,
    tiers: Option<&[Tier]>,
    file: &mut DataFile,
) {
    let budgets = tiers.into_iter().flatten().flat_map(|tier| tier.budget.keys());
    let mut known: Vec<_> = budgets.map(String::as_str).chain([Tier::BURST_CAP]).collect();
    known.sort_unstable();
    known.dedup();
    for (name, range) in ranges {
        if tiers.is_some() {
            file.expect_name(&[&"tuning", name], "budget", name, &known);
        }
        if range.min <= 0.0 || range.min > range.max {
            let message =
                format!("`min` must be above 0, and no more than `max`, which is {}", range.max);
            file.report(
                &[&"tuning", name, &"min"],
                message,
                "a range looks like `(min: 500, max: 20000)`",
            );
        }
        if range.weight != 0.0 && !(0.1..=10.0).contains(&range.weight) {
            let hint = "write 1 for an even share, or 0 to keep the budget as it is";
            file.report(&[&"tuning", name, &"weight"], "a weight is from 0.1 to 10, or 0", hint);
        }
    }
}

/// `tiers.ron` with other numbers.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "stage"), expect(dead_code, reason = "the tuner reads it"))]
pub(crate) struct TiersEdit {
    pub path: String,
    /// Empty, like `after`, if the pack has no such file and needs none.
    pub before: String,
    pub after: String,
    /// `after`, in the file's encoding.
    pub bytes: Vec<u8>,
}

impl Pack {
    /// What tuning may do to each budget that `pack.ron` states it for.
    pub fn budget_ranges(&self) -> &BTreeMap<String, BudgetRange> {
        &self.0.index.manifest.tuning
    }

    /// `tiers` differ from the pack's own in their numbers alone.
    #[cfg_attr(not(feature = "stage"), expect(dead_code, reason = "the tuner calls it"))]
    pub(crate) fn edit_tiers(&self, tiers: &[Tier]) -> Result<TiersEdit, Diagnostics> {
        let files = &self.0.files;
        let Some(path) = files.find(path::TIERS) else {
            let text = table(tiers);
            let after = if tiers == self.tiers() { String::new() } else { text.clone() };
            return Ok(TiersEdit {
                path: path::TIERS.into(),
                before: String::new(),
                after,
                bytes: text.into(),
            });
        };
        let old = files.bytes(path).map_err(|message| files.error_in(path, message))?;
        let before = Source::decode_whole(path, &old)?.text.to_string();
        let mut errors = Vec::new();
        let changed = |file: &mut DataFile| Some(changes(&file.parse::<Vec<Tier>>()?, tiers, file));
        let mut changes =
            DataFile::read(files, path, &mut errors, changed).ok_or(Diagnostics(errors))?;
        changes.sort_by_key(|(span, _)| span.start);
        let mut after = before.clone();
        changes
            .iter()
            .rev()
            .for_each(|(span, to)| after.replace_range(span.range(), &to.to_string()));
        Ok(TiersEdit { path: path.into(), bytes: Source::encode_like(&old, &after), before, after })
    }
}

/// Where each number that differs is written, and what it becomes.
fn changes(old: &[Tier], new: &[Tier], file: &DataFile) -> Vec<(Span, f64)> {
    let mut changes = Vec::new();
    for (nth, (old, new)) in old.iter().zip(new).enumerate() {
        let mut change = |place: Place, name| {
            let to = new.amount(name).filter(|&to| Some(to) != old.amount(name));
            changes.extend(to.map(|to| (file.span(place), to)));
        };
        change(&[&nth, &Tier::BURST_CAP], Tier::BURST_CAP);
        old.budget.keys().for_each(|name| change(&[&nth, &"budget", name], name));
    }
    changes
}

fn table(tiers: &[Tier]) -> String {
    let row = |Tier { name, compute, burst_cap, budget }: &Tier| {
        let budget: Vec<_> =
            budget.iter().map(|(name, amount)| format!("{name:?}: {amount}")).collect();
        let budget = budget.join(", ");
        format!(
            "    (name: {name:?}, compute: {compute}, burst_cap: {burst_cap}, budget: {{{budget}}}),\n"
        )
    };
    format!("[\n{}]\n", tiers.iter().map(row).collect::<String>())
}
