//! Reading a scene's file and checking what it says.

use glam::Vec3;

use super::{
    Anchor, Cue, Scene,
    data_file::{DataFile, ValuePath},
};

/// Reads a scene. `events` is all that a cue may name, or `None` if `pack.ron` is too faulty to
/// tell.
pub(super) fn read(
    file: &mut DataFile,
    effects: &[&str],
    events: Option<&[&str]>,
) -> Option<Scene> {
    let mut scene: Scene = file.parse()?;
    if scene.duration <= 0.0 {
        file.report(&[&"duration"], "the duration must be above 0", "it is in seconds");
    }
    for (nth, key) in scene.camera.iter().enumerate() {
        check_time(file, &[&"camera", &nth, &"time"], key.time);
        if key.fov <= 0.0 || key.fov >= 180.0 {
            let message = "the field of view must be between 0 and 180";
            file.report(&[&"camera", &nth, &"fov"], message, "it is in degrees, such as 50");
        }
        if key.eye == key.look {
            let message = "the camera looks at the point where it is";
            file.report(&[&"camera", &nth, &"look"], message, "move `eye` or `look`");
        }
    }
    for (name, anchor) in &scene.anchors {
        check_anchor(file, name, anchor, effects);
    }
    let anchors: Vec<_> = scene.anchors.keys().map(String::as_str).collect();
    for (nth, cue) in scene.cues.iter().enumerate() {
        check_cue(file, nth, cue, &anchors, events);
    }

    // Sorting comes last, because a report finds a value by its index in the file.
    scene.camera.sort_by(|a, b| a.time.total_cmp(&b.time));
    scene.cues.sort_by(|a, b| a.time.total_cmp(&b.time));
    for anchor in scene.anchors.values_mut() {
        anchor.keys.sort_by(|a, b| a.time.total_cmp(&b.time));
    }
    Some(scene)
}

fn check_anchor(file: &mut DataFile, name: &str, anchor: &Anchor, effects: &[&str]) {
    for (nth, effect) in anchor.effects.iter().enumerate() {
        file.expect_name(&[&"anchors", &name, &"effects", &nth], "effect", effect, effects);
    }
    for (nth, key) in anchor.keys.iter().enumerate() {
        check_time(file, &[&"anchors", &name, &"keys", &nth, &"time"], key.time);
        let mut report = |field: &str, message: &str, hint: &str| {
            file.report(&[&"anchors", &name, &"keys", &nth, &field], message, hint);
        };
        if key.facing == Some(Vec3::ZERO) {
            report("facing", "this is not a direction", "forward is `(0, 0, -1)`");
        }
        let amounts = [key.punch, key.guard, key.recoil, key.fallen];
        for (field, amount) in ["punch", "guard", "recoil", "fallen"].into_iter().zip(amounts) {
            if !(0.0..=1.0).contains(&amount) {
                report(field, &format!("`{field}` must be from 0 to 1"), "1 is the full pose");
            }
        }
    }
}

fn check_cue(
    file: &mut DataFile,
    nth: usize,
    cue: &Cue,
    anchors: &[&str],
    events: Option<&[&str]>,
) {
    check_time(file, &[&"cues", &nth, &"time"], cue.time);
    if let Some(events) = events {
        file.expect_name(&[&"cues", &nth, &"event"], "event or effect", &cue.event, events);
    }
    if let Some(anchor) = &cue.anchor {
        file.expect_name(&[&"cues", &nth, &"anchor"], "anchor", anchor, anchors);
    }
    for (stage, &(scale, seconds)) in cue.slow.iter().enumerate() {
        if scale < 0.0 || seconds < 0.0 {
            let hint = "write `(scale, seconds)`: `(0, 0.1)` freezes for a tenth of a second";
            file.report(&[&"cues", &nth, &"slow", &stage], "time cannot run backwards", hint);
        }
    }
}

fn check_time(file: &mut DataFile, keys: ValuePath, time: f64) {
    if time < 0.0 {
        file.report(keys, "a time cannot be negative", "a scene starts at 0");
    }
}
