//! Morphing between `points(...)` lists.

use mizzle::{
    Pack, Spawn,
    asset::Point,
    glam::{Vec3, vec3},
};

use super::cloud;
use crate::rig::{BOTH, Rig};

const MORPH: &str = "
    param from = points(\"from.gltf\")
    param to = points(\"to.gltf\")
    param share = 0
    emitter dots {
        count = 4
        update { position = mix(from[index].position, to[index].position, share) }
        draw points { color = from.count * (1, 0, 0) + to[index].color * (0, 1, 0) }
    }";

fn morph(backend: mizzle::Backend) -> Rig {
    let from = cloud(&[vec3(-2.05, 0.05, 0.0), vec3(-2.05, 1.05, 0.0)]);
    let to = cloud(&[vec3(1.95, 0.05, 0.0), vec3(1.95, 1.05, 0.0), vec3(1.95, -1.95, 0.0)]);
    let files = [("test.fx", MORPH.into()), ("from.gltf", from), ("to.gltf", to)];
    let mut rig = Rig::new(&Pack::from_files(files).unwrap(), backend);
    rig.start(Spawn::default());
    rig
}

#[test]
fn points_travel_between_lists_of_different_lengths() {
    for mut rig in BOTH.map(morph) {
        rig.set("share", 0.5);
        let picture = rig.steps(1).picture();
        for y in [0.05, 1.05, -0.95, 0.55] {
            assert_eq!(picture.at(-0.05, y), vec3(2.0, 1.0, 0.0), "at {y}");
        }
        assert_eq!(picture.lit(), 4);
    }
}

#[test]
fn the_game_replaces_the_list_of_one_instance() {
    for mut rig in BOTH.map(morph) {
        let untouched = rig.handle;
        let changed = rig.start(Spawn::default());
        [untouched, changed].into_iter().for_each(|it| rig.fx.set(it, "share", 1.0).unwrap());
        // Longer than the list that it replaces, then shorter, then empty.
        for length in [5000, 2, 0] {
            let point = |nth| Point {
                position: vec3(-1.05 - (nth % 4) as f32 * 0.5, -1.05, 0.0),
                color: Vec3::Y * 3.0,
                ..Point::default()
            };
            rig.fx.set_points(changed, "to", &(0..length).map(point).collect::<Vec<_>>()).unwrap();
            let picture = rig.steps(1).picture();
            assert_eq!(picture.at(1.95, -1.95), vec3(2.0, 1.0, 0.0));
            assert_eq!(picture.sum().y, 3.0 + 3.0 * length.min(4) as f32);
            assert_eq!(picture.lit(), 3 + length.clamp(1, 4));
        }
        let error = rig.fx.set_points(changed, "too", &[]).unwrap_err().to_string();
        assert!(error.contains("`to`"), "{error}");
    }
}
