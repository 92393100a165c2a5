//! Tiers, the burst cap, reloading and failing layers.

mod reload;
mod tiers;
