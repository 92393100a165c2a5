//! Checking for instances and memory that leak across a scene and a change of tier.

use super::{
    Error, Failure, FailureKind,
    harness::Harness,
    progress::ProgressTracker,
    test_scene::{FRAME_SECONDS, TestScene},
};
use crate::{Detail, Loaded, Tier, stage::Backdrop};

/// The seconds that an event's effect is given to end, unless its file says that it needs more.
const GRACE_SECONDS: f64 = 30.0;
const MAX_GRACE_SECONDS: f64 = 600.0;
/// Pools grow by doubling, so two runs without a leak can differ in memory by this factor.
const SLACK_FACTOR: u64 = 2;
/// A difference smaller than this is not reported.
const SLACK_BYTES: u64 = 1 << 20;

/// Plays the scene on another tier, and then changes to the current tier. Every effect that an
/// event started must end, and the memory must be no more than it is without the change.
pub fn check(
    harness: &mut Harness,
    test_scene: &TestScene,
    tracker: &mut ProgressTracker,
) -> Result<(), Error> {
    tracker.begin("changing tier")?;
    let (pack, tier) = (harness.pack(), harness.tier());
    let own = harness.compile(&pack, &tier)?;
    // The best tier has the most to leave behind. If it does not compile, its own run says so.
    let other = pack.tiers().iter().find(|other| **other != tier);
    let other = other.filter(|other| harness.compile(&pack, other).is_ok()).unwrap_or(&tier);
    let (after_change, endless) = play_and_change_tier(harness, test_scene, other, &own, tracker)?;
    for effect in endless {
        let message = format!(
            "`{effect}` is still running after `{}` and a change of tier, and the event that starts \
             it gives no handle to stop it by: give its emitters a `duration` and a `life`",
            test_scene.name
        );
        harness.add_failure(Failure::new(FailureKind::Leftovers, message));
    }
    if after_change > SLACK_BYTES {
        let (without_change, _) = play_and_change_tier(harness, test_scene, &tier, &own, tracker)?;
        if after_change > without_change * SLACK_FACTOR + SLACK_BYTES {
            let message = format!(
                "{after_change} bytes are held after `{}` and a change from {}, and {without_change} without the change",
                test_scene.name, other.name
            );
            harness.add_failure(Failure::new(FailureKind::Leftovers, message));
        }
    }
    Ok(())
}

/// Plays the scene on `from`, changes to `to`, and waits for the events' effects to end. Returns
/// the bytes then held, and the effects that did not end.
fn play_and_change_tier(
    harness: &mut Harness,
    test_scene: &TestScene,
    from: &Tier,
    to: &Loaded,
    tracker: &mut ProgressTracker,
) -> Result<(u64, Vec<String>), Error> {
    let (pack, end) = (harness.pack(), test_scene.frames as f64 * FRAME_SECONDS);
    harness.load(&pack, from)?;
    harness.start(&test_scene.script)?;
    harness.skip_to(end, |time| tracker.update(time / end / 2.0))?;
    harness.render(Backdrop::Black, harness.framing.size)?;
    harness.playback.effects.apply(to.clone());

    let anchored = harness.playback.player.scene().anchors.values().flat_map(|it| &it.effects);
    let held: Vec<_> = anchored.chain(pack.ambient()).cloned().collect();
    let fired: Vec<_> = pack.events().values().flatten().filter(|it| !held.contains(it)).collect();
    let tier = harness.tier();
    let plans = fired.iter().flat_map(|it| crate::tools::explain(&pack, it, &tier, None)).flatten();
    let ends = plans.map(|plan| plan.end + 1.0).filter(|&end| end < MAX_GRACE_SECONDS);
    let deadline = end + ends.fold(GRACE_SECONDS, f64::max);
    let running = loop {
        harness.skip_to(harness.time() + 0.5, |_| tracker.update(0.5))?;
        let emitters = harness.report(Detail::Counts)?.emitters.into_iter();
        let running = emitters.filter(|it| it.instances > 0 && fired.contains(&&it.effect));
        let mut running: Vec<_> = running.map(|it| it.effect).collect();
        running.dedup();
        if running.is_empty() || harness.time() >= deadline {
            break running;
        }
    };
    harness.render(Backdrop::Black, harness.framing.size)?;
    harness.collect_faults();
    let usage = harness.playback.effects.usage();
    Ok((usage.simulation_bytes + usage.drawing_bytes, running))
}
