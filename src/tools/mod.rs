//! What editors, commands and tests are built from. A game needs none of it.

pub mod assist;
#[cfg(feature = "stage")]
pub mod smoke;
#[cfg(feature = "stage")]
pub mod stage;
