//! Finding numbers that overflow, which the runtime would quietly make 0.
//!
//! Only the CPU back end can tell of them. Both run the same operations, so a replay there speaks
//! for the GPU too.

use super::{
    Error, Failure, FailureKind,
    act::{Act, FRAME},
    studio::Studio,
    tracker::Tracker,
};
use crate::{
    Diagnostic, Options,
    stage::export::{Playback, Setup},
};

/// Draws store nothing, so they are worked out in only one frame of this many.
const DRAW_STRIDE: usize = 3;

pub fn check(studio: &mut Studio, act: &Act, tracker: &mut Tracker) -> Result<(), Error> {
    tracker.begin("looking for overflows")?;
    let (pack, options) = (studio.pack(), Options { seed: studio.seed, ..Options::default() });
    let setup =
        Setup { tier: studio.tier(), script: act.script.clone(), options, ..Setup::new(&pack) };
    let Playback { mut effects, mut player, .. } = Playback::new(None, &pack, &setup, None)?;
    effects.watch_overflows(true);
    player.restart(&mut effects)?;
    for nth in 0..act.frames {
        tracker.tell(nth as f64 / act.frames as f64)?;
        player.advance(&mut effects, FRAME)?;
        if nth % DRAW_STRIDE == 0 {
            effects.rehearse_draws();
        }
    }
    find(studio, effects.watch_overflows(false));
    Ok(())
}

/// Notes a failure for each emitter in which a number overflowed.
pub fn find(studio: &mut Studio, emitters: Vec<(String, Diagnostic)>) {
    for (name, place) in emitters {
        let message = format!("a number in `{name}` grows past 3e38, and becomes 0");
        let hint = "look for a value that is multiplied in every step, a force that overshoots, or a \
                    division by a tiny number; `clamp` it";
        studio
            .find(Failure::at(FailureKind::NonFinite, Diagnostic { message, ..place }.hint(hint)));
    }
}
