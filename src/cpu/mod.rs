//! The CPU back end: register code, run over blocks of particles on vector instructions.

mod feed;
mod instruction;
mod interpreter;
mod machine;
mod maths;
mod outbox;
mod pool;
mod recipe;

pub use machine::Machine;
pub use outbox::Outbox;
pub use pool::{Pool, Run, Spares};
use recipe::Recipe;

use crate::ir::Emitter;

/// All that one emitter runs.
pub struct Recipes {
    born: Recipe,
    update: Option<Recipe>,
    census: Recipe,
    inspect: Recipe,
    /// One for each draw.
    feeds: Vec<Recipe>,
}

impl Recipes {
    pub fn new(emitter: &Emitter) -> Self {
        Self {
            born: Recipe::reading(&emitter.born.code),
            update: emitter.update.as_ref().map(Recipe::changing),
            census: Recipe::reading(&emitter.census),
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
