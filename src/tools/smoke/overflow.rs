//! Finding numbers that overflow, which the runtime would quietly make 0.
//!
//! Only the CPU back end can detect an overflow. Both back ends run the same operations, so a
//! replay on the CPU covers the GPU too.

use super::{
    Error, Failure, FailureKind,
    harness::Harness,
    progress::ProgressTracker,
    test_scene::{FRAME_SECONDS, TestScene},
};
use crate::{
    Diagnostic, Options,
    stage::export::{Playback, Setup},
};

/// Draws store nothing, so they are evaluated in only one frame of this many.
const DRAW_STRIDE: usize = 3;

pub fn check(
    harness: &mut Harness,
    test_scene: &TestScene,
    tracker: &mut ProgressTracker,
) -> Result<(), Error> {
    tracker.begin("looking for overflows")?;
    let (pack, options) = (harness.pack(), Options { seed: harness.seed, ..Options::default() });
    let setup = Setup {
        tier: harness.tier(),
        script: test_scene.script.clone(),
        options,
        ..Setup::new(&pack)
    };
    let Playback { mut effects, mut player, .. } = Playback::new(None, &pack, &setup, None)?;
    effects.simulation.watch_overflows(true);
    player.restart(&mut effects)?;
    for frame in 0..test_scene.frames {
        tracker.update(frame as f64 / test_scene.frames as f64)?;
        player.advance(&mut effects, FRAME_SECONDS)?;
        if frame % DRAW_STRIDE == 0 {
            effects.simulation.check_draws_for_overflows();
        }
    }
    add_failures(harness, effects.simulation.watch_overflows(false));
    Ok(())
}

/// Adds a failure for each emitter in which a number overflowed.
pub fn add_failures(harness: &mut Harness, emitters: Vec<(String, Diagnostic)>) {
    for (name, location) in emitters {
        let message = format!("a number in `{name}` grows past 3e38, and becomes 0");
        let hint = "look for a value that is multiplied in every step, a force that overshoots, or a \
                    division by a tiny number; `clamp` it";
        harness.add_failure(Failure::at(
            FailureKind::NonFinite,
            Diagnostic { message, ..location }.hint(hint),
        ));
    }
}
