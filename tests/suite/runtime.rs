//! Tiers, the burst cap, reloading and failing layers.

mod endurance;
mod pitfalls;
mod reload;
mod soak;
mod tiers;
