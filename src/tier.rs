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

impl Tier {
    /// The name under which [`burst_cap`](Self::burst_cap) is read and tuned, like a budget.
    pub const BURST_CAP: &str = "burst_cap";

    /// The budget with this name, which effects read as `budget.name`. The burst cap counts as one.
    pub fn amount(&self, name: &str) -> Option<f64> {
        if name == Self::BURST_CAP {
            Some(self.burst_cap.into())
        } else {
            self.budget.get(name).copied()
        }
    }

    /// Sets or adds the budget with this name. The burst cap counts as one.
    pub fn set_amount(&mut self, name: &str, amount: f64) {
        if name == Self::BURST_CAP {
            self.burst_cap = amount as u32;
        } else {
            self.budget.insert(name.into(), amount);
        }
    }

    /// The tiers of a pack without a `tiers.ron`, best first: ultra, high, medium and low.
    pub fn built_in() -> Vec<Tier> {
        let tier = |name: &str, compute, burst_cap, rain, fog| Tier {
            name: name.into(),
            compute,
            burst_cap,
            budget: [("rain".into(), rain), ("fog".into(), fog)].into(),
        };
        vec![
            tier("ultra", true, 1500, 8000.0, 4000.0),
            tier("high", true, 1000, 5000.0, 2500.0),
            tier("medium", false, 600, 2000.0, 0.0),
            tier("low", false, 300, 0.0, 0.0),
        ]
    }
}
