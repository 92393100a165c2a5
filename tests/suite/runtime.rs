//! Tiers, the burst cap, reloading, failing emitters and long runs.

mod endurance;
mod pitfalls;
mod reload;
mod soak;
mod tiers;
