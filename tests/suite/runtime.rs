//! Tiers, the burst cap, reloading, failing layers and long runs.

mod endurance;
mod pitfalls;
mod reload;
mod soak;
mod tiers;
