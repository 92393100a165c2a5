//! The preview's clock and pictures.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};
use mizzle::{
    Pack,
    stage::{Backdrop, Gpu},
    tools::Script,
};
use mizzle_editor::preview::Preview;

use crate::harness::{Folder, PUFF, eventually};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap_or_else(|error| panic!("{error}")));
const SIZE: [u32; 2] = [96, 64];

struct PreviewHarness {
    preview: Preview,
    pack: Pack,
    revision: u64,
}

impl PreviewHarness {
    fn new(puff: &str) -> Self {
        let pack =
            Pack::load(Folder::new().path("pack")).unwrap().with_file("puff.fx", puff).unwrap();
        let preview = Preview::new(GPU.clone(), &pack, Backdrop::Black, Arc::new(|| ()));
        let mut harness = Self { preview, pack, revision: 0 };
        harness.picture();
        harness
    }

    fn edit(&mut self, puff: &str) {
        self.pack = self.pack.with_file("puff.fx", puff).unwrap();
        self.revision += 1;
    }

    fn play(&mut self, frames: u32, rate: f64) {
        self.preview.is_playing = true;
        for _ in 0..frames {
            self.preview.frame(&self.pack, self.revision, 1.0 / rate, SIZE);
        }
    }

    /// Pauses, and waits until nothing more is to be drawn.
    fn picture(&mut self) -> Vec<u8> {
        self.preview.is_playing = false;
        eventually("the preview is idle", || {
            !self.preview.frame(&self.pack, self.revision, 0.0, SIZE)
                && !self.preview.main_view().is_compiling()
        });
        assert_eq!(self.preview.playback_error(), None);
        self.preview.main_view().stage().capture(&GPU).unwrap().into_raw()
    }

    fn at(&mut self, time: f64) -> Vec<u8> {
        self.preview.seek(time);
        self.picture()
    }
}

#[test]
fn scrubbing_either_way_gives_the_picture_of_playing_there() {
    let mut harness = PreviewHarness::new(PUFF);
    harness.play(12, 24.0);
    harness.preview.fire("hit", Vec3::new(2.0, 1.0, 0.0));
    harness.play(72, 144.0);
    let played = harness.picture();
    assert!(harness.at(1.9) != played);
    assert!(harness.at(1.0) == played, "backwards");
    assert!(harness.at(0.1) != played);
    assert!(harness.at(1.0) == played, "forwards");
    harness.preview.edit_timeline(|timeline| timeline.seed = 1);
    assert!(harness.picture() != played);
}

#[test]
fn a_dragged_instance_takes_the_same_path_again() {
    let mut harness =
        PreviewHarness::new("emitter wake { per_meter = 20; draw sprite { size = 0.2 } }");
    harness.preview.play(Script::Effect("puff".into()));
    let still = harness.picture();
    for step in 1..=10 {
        harness.preview.dragged_to = Some(Vec3::new(0.2 * step as f32, 1.0, 0.0));
        harness.play(1, 20.0);
    }
    harness.preview.dragged_to = None;
    let dragged = harness.picture();
    assert!(dragged != still && harness.at(0.0) == still);
    assert!(harness.at(0.5) == dragged);
}

#[test]
fn an_edit_while_paused_shows_that_moment_as_the_new_text_makes_it() {
    let falling =
        PUFF.replace("    draw", "    update { gravity(3); collide(ground(1.8)) }\n    draw");
    let mut harness = PreviewHarness::new(PUFF);
    let before = harness.at(0.9);
    harness.edit(&falling);
    let after = harness.picture();
    assert!(after != before && after == PreviewHarness::new(&falling).at(0.9));
}

#[test]
fn a_stop_changes_only_what_comes_after_it_and_lasts_through_a_loop() {
    let mut harness =
        PreviewHarness::new("emitter core { count = 1; linger = 0.2; draw sprite { size = 3 } }");
    harness.preview.play(Script::Effect("puff".into()));
    let shown = harness.at(0.5);
    harness.preview.edit_timeline(|timeline| timeline.stop = Some(1.0));
    assert!(harness.at(1.1) == shown);
    let gone = harness.at(1.3);
    assert!(gone.chunks(4).all(|pixel| pixel[..3] == [0; 3]) && gone != shown);
    harness.preview.seek(harness.preview.length());
    harness.play(7, 4.0);
    assert!(harness.preview.time() == 1.5 && harness.picture() == gone);
}

#[test]
fn the_end_loops_or_stops() {
    let mut harness = PreviewHarness::new(PUFF);
    harness.play(9, 4.0);
    assert_eq!((harness.preview.time(), harness.preview.is_playing), (0.25, true));
    harness.preview.loops = false;
    harness.play(9, 4.0);
    assert_eq!((harness.preview.time(), harness.preview.is_playing), (2.0, false));
}

#[test]
fn any_size_draws_and_a_click_lands_under_the_pointer() {
    let mut harness = PreviewHarness::new(PUFF);
    for size in [[0, 0], [1, 1], [1023, 511], [0, 9]] {
        harness.preview.frame(&harness.pack, 0, 0.0, size);
        assert_eq!(harness.preview.playback_error(), None);
    }
    let camera = harness.preview.camera();
    harness.preview.fire("hit", camera.unproject(Vec2::new(0.5, -0.25), camera.look));
    let picture = harness.picture();
    let reddest = (0..).zip(picture.chunks(4)).max_by_key(|(_, pixel)| pixel[0]).unwrap().0;
    assert!(
        (reddest % 96i32 - 80).abs() <= 1 && (reddest / 96 - 16).abs() <= 1,
        "it is at {reddest}"
    );
}
