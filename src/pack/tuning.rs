//! What tuning may do to each budget.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Pack, data_file::DataFile};
use crate::Tier;

/// An entry of `tuning` in `pack.ron`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BudgetRange {
    /// The least that tuning may give the budget; 1 by default.
    pub min: f64,
    /// The most that tuning may give the budget; a million by default.
    pub max: f64,
    /// How much the budget matters; 1 by default. A budget with a higher weight grows faster and
    /// shrinks more slowly. A weight of 0 keeps the budget as it is.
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

impl Pack {
    /// The `tuning` table of `pack.ron`: the range and weight of each budget that it names.
    pub fn budget_ranges(&self) -> &BTreeMap<String, BudgetRange> {
        &self.0.index.manifest.tuning
    }
}
