//! The pack loader. A changed archive seldom gets past its checksums, so the input also stands in
//! for each kind of file that a pack holds. `png` skips its own checksums when built for fuzzing.

#![no_main]

use mizzle::{Pack, tools::{Script}};
use mizzle_fuzz::{play, shown, use_one_thread};

const EFFECT: &[u8] =
    b"param power = 1 in 0..9\nparam tint = #fff\nemitter a { burst = power; born { color = tint } }";

fn explore(pack: &Pack) {
    for (path, _) in pack.files().filter(|(path, _)| !path.ends_with(".ron")) {
        pack.texture(path).ok();
        pack.model(path).map(|model| model.sample(16)).ok();
    }
    for (name, scene) in pack.scenes() {
        for time in [0.0, 0.7, scene.duration] {
            assert!(scene.speed(time).is_finite());
            assert!(scene.camera(time).is_none_or(|camera| camera.eye.is_finite()));
            for (position, rotation) in scene.anchors.values().map(|anchor| anchor.pose(time)) {
                assert!(position.is_finite() && rotation.is_finite());
            }
        }
        play(pack, Script::Scene(name.clone()), 1.2);
    }
}

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    if let Some(pack) = shown(Pack::from_bytes(bytes)) {
        explore(&pack);
        let again = shown(pack.to_archive()).map(|archive| Pack::from_bytes(&archive).unwrap());
        assert!(again.is_none_or(|again| again.files().eq(pack.files())));
    }
    for path in ["pack.ron", "tiers.ron", "scenes/a.ron", "a.bin"] {
        // The starter pack's effects, which its files name.
        let effects = ["campfire.fx", "fireflies.fx", "pop.fx"].map(|name| (name, EFFECT));
        let files = effects.into_iter().chain([(path, bytes)]);
        shown(Pack::from_files(files)).inspect(explore);
    }
});
