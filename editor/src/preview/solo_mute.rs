//! Solo and mute.

use std::collections::BTreeSet;

use mizzle::Effects;

use super::Plans;

/// A row of the timeline that can be soloed or muted: a whole effect, or one of its emitters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Track {
    /// The effect's name.
    pub effect: String,
    /// The emitter's name, or `None` for all of the effect's emitters.
    pub emitter: Option<String>,
}

/// Which tracks are drawn. Hidden tracks are still simulated.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SoloMute {
    /// The tracks that are hidden.
    pub muted: BTreeSet<Track>,
    /// If any tracks are soloed, all others are hidden.
    pub soloed: BTreeSet<Track>,
}

impl SoloMute {
    /// Whether an emitter is drawn.
    pub fn shows(&self, effect: &str, emitter: &str) -> bool {
        let holds = |tracks: &BTreeSet<Track>| {
            tracks.iter().any(|track| {
                track.effect == effect && track.emitter.as_ref().is_none_or(|it| it == emitter)
            })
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
