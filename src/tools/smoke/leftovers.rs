//! What is still held after a scene and a change of tier.

use super::{
    Error, Failure, FailureKind,
    act::{Act, FRAME},
    studio::Studio,
    tracker::Tracker,
};
use crate::{Detail, Loaded, Tier, stage::Backdrop};

/// The seconds that an event's effect is given to end, unless its file says that it needs more.
const GRACE: f64 = 30.0;
const LONGEST_GRACE: f64 = 600.0;
/// Pools grow by doubling, so two histories can leave this factor between them, and these bytes.
const SLACK: (u64, u64) = (2, 1 << 20);

/// Plays the scene on another tier and changes to this one. That must leave no more than playing it
/// on this one does, and nothing of what the game's events started.
pub fn check(studio: &mut Studio, act: &Act, tracker: &mut Tracker) -> Result<(), Error> {
    tracker.begin("changing tier")?;
    let (pack, tier) = (studio.pack(), studio.tier());
    let own = studio.compile(&pack, &tier)?;
    // The best tier has the most to leave behind. If it does not compile, its own run says so.
    let other = pack.tiers().iter().find(|other| **other != tier);
    let other = other.filter(|other| studio.compile(&pack, other).is_ok()).unwrap_or(&tier);
    let (after_change, endless) = leave(studio, act, other, &own, tracker)?;
    for effect in endless {
        let message = format!(
            "`{effect}` is still running after `{}` and a change of tier, and the event that starts \
             it gives no handle to stop it by: give its emitters a `duration` and a `life`",
            act.name
        );
        studio.find(Failure::new(FailureKind::Leftovers, message));
    }
    if after_change > SLACK.1 {
        let (usual, _) = leave(studio, act, &tier, &own, tracker)?;
        if after_change > usual * SLACK.0 + SLACK.1 {
            let message = format!(
                "{after_change} bytes are held after `{}` and a change from {}, and {usual} without the change",
                act.name, other.name
            );
            studio.find(Failure::new(FailureKind::Leftovers, message));
        }
    }
    Ok(())
}

/// The bytes held once the events' effects have ended, and those of them that do not end.
fn leave(
    studio: &mut Studio,
    act: &Act,
    from: &Tier,
    to: &Loaded,
    tracker: &mut Tracker,
) -> Result<(u64, Vec<String>), Error> {
    let (pack, end) = (studio.pack(), act.frames as f64 * FRAME);
    studio.load(&pack, from)?;
    studio.start(&act.script)?;
    studio.skip_to(end, |time| tracker.tell(time / end / 2.0))?;
    studio.shoot(Backdrop::Black, studio.framing.size)?;
    studio.playback.effects.apply(to.clone());

    let riders = studio.playback.player.scene().anchors.values().flat_map(|it| &it.effects);
    let held: Vec<_> = riders.chain(pack.ambient()).cloned().collect();
    let fired: Vec<_> = pack.events().values().flatten().filter(|it| !held.contains(it)).collect();
    let tier = studio.tier();
    let plans = fired.iter().flat_map(|it| crate::explain(&pack, it, &tier, None)).flatten();
    let ends = plans.map(|plan| plan.end + 1.0).filter(|&end| end < LONGEST_GRACE);
    let deadline = end + ends.fold(GRACE, f64::max);
    let running = loop {
        studio.skip_to(studio.time() + 0.5, |_| tracker.tell(0.5))?;
        let emitters = studio.report(Detail::Counts)?.emitters.into_iter();
        let running = emitters.filter(|it| it.instances > 0 && fired.contains(&&it.effect));
        let mut running: Vec<_> = running.map(|it| it.effect).collect();
        running.dedup();
        if running.is_empty() || studio.time() >= deadline {
            break running;
        }
    };
    studio.shoot(Backdrop::Black, studio.framing.size)?;
    studio.find_faults();
    let usage = studio.playback.effects.usage();
    Ok((usage.simulation_bytes + usage.drawing_bytes, running))
}
