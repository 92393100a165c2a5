//! The CPU back end: register code, run over blocks of particles on vector instructions.

mod events;
mod feed;
mod instruction;
mod interpreter;
mod maths;
mod pool;
mod recipe;
mod vm;

pub use events::EventQueue;
pub use pool::{Pool, Run, Spares};
use recipe::Recipe;
pub use vm::Vm;

use crate::ir::Emitter;

/// All that one emitter runs.
pub struct Recipes {
    born: Recipe,
    update: Option<Recipe>,
    is_alive: Recipe,
    inspect: Recipe,
    /// One for each draw.
    feeds: Vec<Recipe>,
}

impl Recipes {
    pub fn new(emitter: &Emitter) -> Self {
        Self {
            born: Recipe::reading(&emitter.born.code),
            update: emitter.update.as_ref().map(Recipe::changing),
            is_alive: Recipe::reading(&emitter.is_alive),
            inspect: Recipe::reading(&emitter.inspect),
            feeds: emitter.draws.iter().map(|draw| Recipe::reading(draw.first_stage())).collect(),
        }
    }

    /// Each recipe's purpose and text.
    pub fn listings(&self) -> Vec<(String, String)> {
        let steps = [("born", Some(&self.born)), ("update", self.update.as_ref())];
        let steps =
            steps.into_iter().filter_map(|(name, recipe)| Some((name.into(), recipe?.to_string())));
        let feeds =
            self.feeds.iter().zip(1..).map(|(feed, nth)| (format!("draw {nth}"), feed.to_string()));
        steps.chain(feeds).collect()
    }
}
