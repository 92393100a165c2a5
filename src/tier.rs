//! Quality tiers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// One row of `tiers.ron`: what a class of machine can afford.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tier {
    /// The name that `tier(name: value)` and `--tier` use.
    pub name: String,
    /// Whether emitters may become compute kernels.
    pub compute: bool,
    /// The most CPU particles of all effects together, standing populations aside.
    pub burst_cap: u32,
    /// The numbers that effects read as `budget.name`.
    #[serde(default)]
    pub budget: BTreeMap<String, f64>,
}
