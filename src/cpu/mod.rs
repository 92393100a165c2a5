//! The CPU back end: register code, run over blocks of particles on vector instructions.
//!
//! This module knows nothing of instances. It stores particles for numbered *owners*, and runs
//! recipes over [`Segment`]s of them with the uniforms that it is given.

mod events;
mod feed;
mod instruction;
mod interpreter;
mod maths;
mod packing;
mod pool;
mod recipe;
mod span;
mod step;
mod vm;

pub use events::EventQueue;
pub use pool::Pool;
use recipe::{Recipe, Variants};
pub use span::{Run, Segment};
pub use step::Child;
pub use vm::Vm;

use crate::ir::Emitter;

/// Every recipe of one emitter.
pub struct Recipes {
    born: Variants,
    update: Option<Variants>,
    is_alive: Variants,
    inspect: Variants,
    /// One for each draw.
    feeds: Vec<Variants>,
}

impl Recipes {
    pub fn new(emitter: &Emitter) -> Self {
        let (columns, trail) = (emitter.columns.len(), emitter.trail);
        let reading = |code| Variants::new(Recipe::reading(code), columns, trail);
        // `born` reads no column, so it is run on the uniforms' columns alone.
        let mut born = Variants::new(Recipe::reading(&emitter.born.code), 0, trail);
        born.reads.extend(emitter.generation_column());
        born.writes.extend(emitter.born.stores.iter().map(|&(column, _)| column));
        born.writes.extend(trail.iter().flat_map(|trail| trail.columns()));
        let update = emitter.update.as_ref().map(|kernel| {
            let mut update = Variants::new(Recipe::changing(kernel), columns, trail);
            if let (Some(trail), Some(_)) = (trail, &kernel.trail) {
                update.reads.extend(trail.columns());
                update.writes.extend(trail.columns());
            }
            update
        });
        Self {
            born,
            update,
            is_alive: reading(&emitter.is_alive),
            inspect: reading(&emitter.inspect),
            feeds: emitter.draws.iter().map(|draw| reading(draw.first_stage())).collect(),
        }
    }

    /// The name and text of each recipe that steps or draws particles.
    #[cfg(feature = "tools")]
    pub fn listings(&self) -> Vec<(String, String)> {
        let mut all = vec![("born".into(), &self.born)];
        all.extend(self.update.iter().map(|update| ("update".into(), update)));
        all.extend(self.feeds.iter().zip(1..).map(|(feed, nth)| (format!("draw {nth}"), feed)));
        all.into_iter().map(|(name, recipe)| (name, recipe.shared.to_string())).collect()
    }
}
