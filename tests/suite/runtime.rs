//! Tiers, the burst cap, reloading and failing layers.

mod endurance;
mod reload;
mod tiers;
