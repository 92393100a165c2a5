//! Scenes, and the motion between their keys.

use mizzle::{
    Pack, Value,
    glam::{Vec3, vec3},
    pack::{Anchor, Scene},
};

use super::{SPARKS, assert_error};

fn scene(fields: &str) -> Scene {
    let text = format!("(duration: 9, {fields})");
    let manifest = r#"(events: {"hit": ["sparks"]})"#;
    let files = [("scenes/s.ron", &*text), ("pack.ron", manifest), ("sparks.fx", SPARKS)];
    Pack::from_files(files).unwrap().scenes()["s"].clone()
}

fn anchor(keys: &str) -> Anchor {
    scene(&format!(r#"anchors: {{"a": (keys: [{keys}])}}"#)).anchors["a"].clone()
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-5), "{found} is not {expected}");
}

#[test]
fn cues_come_in_order_of_time_with_their_parameters() {
    let scene = scene(
        r##"anchors: {"red": (fighter: "#f00", effects: ["sparks"])},
        cues: [
            (time: 2, event: "sparks", position: (1, 2, 3)),
            (time: 1, event: "hit", anchor: "red", slow: [(0, 0.1), (0.28, 0.65)],
             set: {"power": 18, "tint": "#00f", "direction": (1, 0, 0), "big": true}),
        ]"##,
    );
    assert_eq!(scene.anchors["red"].fighter, Some(Vec3::X));
    let [hit, sparks] = &scene.cues[..] else { panic!("{:?}", scene.cues) };
    assert_eq!((&*hit.event, hit.anchor.as_deref()), ("hit", Some("red")));
    assert_eq!(hit.slow, [(0.0, 0.1), (0.28, 0.65)]);
    let set = ["power", "tint", "direction", "big"].map(|name| hit.set[name]);
    assert_eq!(set, [Value::from(18), Vec3::Z.into(), Vec3::X.into(), true.into()]);
    assert_eq!(sparks.position, vec3(1.0, 2.0, 3.0));
    assert_eq!(scene.camera(0.0), None);
}

#[test]
fn steady_keys_give_steady_motion_that_holds_at_both_ends() {
    let runner = anchor(
        "(time: 4, position: (6, 0, 0)), (time: 1, position: (0, 0, 0)),
         (time: 2, position: (2, 0, 0)), (time: 3, punch: 1)",
    );
    for (time, x) in [(0.0, 0.0), (1.25, 0.5), (2.0, 2.0), (3.5, 5.0), (9.0, 6.0)] {
        assert_near(runner.pose(time).0, Vec3::X * x);
    }
    assert_eq!([2.0, 2.5, 3.0, 4.0].map(|time| runner.stance(time).punch), [0.0, 0.5, 1.0, 0.0]);
}

#[test]
fn motion_never_overshoots_a_key() {
    let faller = anchor(
        "(position: (0, 9, 0)), (time: 0.1, position: (0, 0.1, 0)),
         (time: 1, position: (0, 0, 0)), (time: 2, position: (0, 0, 0)),
         (time: 2.1, position: (0, 5, 0))",
    );
    let heights: Vec<_> = (0..=200).map(|nth| faller.pose(f64::from(nth) / 100.0).0.y).collect();
    assert!(heights.is_sorted_by(|earlier, later| earlier >= later));
    assert!(heights[100..].iter().all(|&height| height == 0.0));
}

#[test]
fn an_anchor_turns_the_short_way() {
    let turner = anchor("(facing: (1, 0, 1)), (time: 2, facing: (-1, 0, 1))");
    assert_near(turner.pose(0.0).1 * Vec3::NEG_Z, vec3(1.0, 0.0, 1.0).normalize());
    assert_near(turner.pose(1.0).1 * Vec3::NEG_Z, Vec3::Z);
    assert_near(anchor("(facing: (0, 2, 0))").pose(0.0).1 * Vec3::NEG_Z, Vec3::Y);
}

#[test]
fn two_camera_keys_at_one_time_are_a_cut() {
    let scene = scene(
        "camera: [(eye: (0, 0, 4)), (time: 2, eye: (0, 0, 8), fov: 30), (time: 2, eye: (9, 0, 0))]",
    );
    let (before, after) = (scene.camera(1.0).unwrap(), scene.camera(2.0).unwrap());
    assert_eq!((before.eye, before.fov), (Vec3::Z * 6.0, 40.0));
    assert_eq!((after.eye, after.fov), (Vec3::X * 9.0, 50.0));
}

#[test]
fn slips_in_a_scene_are_shown_in_place() {
    assert_error("scenes/s.ron", "(duration: §0)", "above 0");
    for (fields, words) in [
        (r#"cues: [(time: 5, event: "sparks"), (event: §"sprks")]"#, "did you mean `sparks`?"),
        (r#"cues: [(event: "sparks", anchor: §"red")]"#, "no anchor named `red`"),
        (r#"cues: [(event: "sparks", time: §-1)]"#, "cannot be negative"),
        (r#"cues: [(event: "sparks", slow: [§(-1, 1)])]"#, "backwards"),
        (r#"cues: [(event: "sparks", position: (1, §inf, 0))]"#, "out of range"),
        (r#"cues: [(event: "sparks", position: (1, 2§))]"#, "has three"),
        (r#"cues: [(event: "sparks", position: §[1, 2, 3])]"#, "round brackets"),
        (r##"cues: [(event: "sparks", set: {"tint": §"#ff"})]"##, "not a colour"),
        (r#"anchors: {"a": (effects: [§"fire"])}"#, "no effect named `fire`"),
        (r#"anchors: {"a": (keys: [(punch: §2)])}"#, "from 0 to 1"),
        (r#"anchors: {"a": (keys: [(facing: §(0, 0, 0))])}"#, "not a direction"),
        ("camera: [(eye: (0, 0, 1), fov: §180)]", "field of view"),
        ("camera: [§(eye: (0, 0, 0))]", "move `eye` or `look`"),
    ] {
        assert_error("scenes/s.ron", &format!("(\n  duration: 1,\n  {fields},\n)"), words);
    }
}
