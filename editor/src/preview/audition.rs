//! Solo and mute.

use std::collections::BTreeSet;

use mizzle::Effects;

use super::Plans;

/// An effect's name, and one of its emitters or else all of them.
pub type Layer = (String, Option<String>);

/// Which layers are drawn. Hidden ones are still simulated.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Audition {
    /// These are hidden.
    pub muted: BTreeSet<Layer>,
    /// If there are any, all others are hidden.
    pub soloed: BTreeSet<Layer>,
}

impl Audition {
    /// Whether an emitter is drawn.
    pub fn shows(&self, effect: &str, emitter: &str) -> bool {
        let holds = |layers: &BTreeSet<Layer>| {
            layers
                .iter()
                .any(|layer| layer.0 == effect && layer.1.as_ref().is_none_or(|it| it == emitter))
        };
        !holds(&self.muted) && (self.soloed.is_empty() || holds(&self.soloed))
    }

    pub(super) fn apply(&self, fx: &mut Effects, plans: &Plans) {
        for (effect, emitters) in plans {
            for emitter in emitters.iter() {
                fx.set_shown(effect, &emitter.name, self.shows(effect, &emitter.name));
            }
        }
    }
}
