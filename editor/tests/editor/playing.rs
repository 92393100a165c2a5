//! The preview's clock and pictures.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};
use mizzle::{
    Pack, Script,
    stage::{Backdrop, Gpu},
};
use mizzle_editor::preview::Preview;

use crate::desk::{Folder, PUFF, eventually};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap_or_else(|error| panic!("{error}")));
const SIZE: [u32; 2] = [96, 64];

struct Player {
    preview: Preview,
    pack: Pack,
    revision: u64,
}

impl Player {
    fn new(puff: &str) -> Self {
        let pack =
            Pack::load(Folder::new().path("pack")).unwrap().with_file("puff.fx", puff).unwrap();
        let preview = Preview::new(GPU.clone(), &pack, Backdrop::Black, Arc::new(|| ()));
        let mut player = Self { preview, pack, revision: 0 };
        player.picture();
        player
    }

    fn edit(&mut self, puff: &str) {
        (self.pack, self.revision) =
            (self.pack.with_file("puff.fx", puff).unwrap(), self.revision + 1);
    }

    fn play(&mut self, frames: u32, rate: f64) {
        self.preview.is_playing = true;
        (0..frames)
            .for_each(|_| _ = self.preview.frame(&self.pack, self.revision, 1.0 / rate, SIZE));
    }

    /// Pauses, and waits until nothing more is to be drawn.
    fn picture(&mut self) -> Vec<u8> {
        self.preview.is_playing = false;
        eventually("the preview is idle", || {
            !self.preview.frame(&self.pack, self.revision, 0.0, SIZE)
                && !self.preview.main().is_building()
        });
        assert_eq!(self.preview.trouble(), None);
        self.preview.main().stage().capture(&GPU).unwrap().into_raw()
    }

    fn at(&mut self, time: f64) -> Vec<u8> {
        self.preview.seek(time);
        self.picture()
    }
}

#[test]
fn scrubbing_either_way_gives_the_picture_of_playing_there() {
    let mut player = Player::new(PUFF);
    player.play(12, 24.0);
    player.preview.fire("hit", Vec3::new(2.0, 1.0, 0.0));
    player.play(72, 144.0);
    let played = player.picture();
    assert!(player.at(1.9) != played);
    assert!(player.at(1.0) == played, "backwards");
    assert!(player.at(0.1) != played);
    assert!(player.at(1.0) == played, "forwards");
    player.preview.retake(|take| take.seed = 1);
    assert!(player.picture() != played);
}

#[test]
fn a_dragged_instance_takes_the_same_path_again() {
    let mut player = Player::new("emitter wake { per_meter = 20; draw sprite { size = 0.2 } }");
    player.preview.play(Script::Effect("puff".into()));
    let still = player.picture();
    for step in 1..=10 {
        player.preview.held = Some(Vec3::new(0.2 * step as f32, 1.0, 0.0));
        player.play(1, 20.0);
    }
    player.preview.held = None;
    let dragged = player.picture();
    assert!(dragged != still && player.at(0.0) == still);
    assert!(player.at(0.5) == dragged);
}

#[test]
fn an_edit_while_paused_shows_that_moment_as_the_new_text_makes_it() {
    let falling =
        PUFF.replace("    draw", "    update { gravity(3); collide(ground(1.8)) }\n    draw");
    let mut player = Player::new(PUFF);
    let before = player.at(0.9);
    player.edit(&falling);
    let after = player.picture();
    assert!(after != before && after == Player::new(&falling).at(0.9));
}

#[test]
fn a_stop_changes_only_what_comes_after_it_and_lasts_through_a_loop() {
    let mut player =
        Player::new("emitter core { count = 1; linger = 0.2; draw sprite { size = 3 } }");
    player.preview.play(Script::Effect("puff".into()));
    let shown = player.at(0.5);
    player.preview.retake(|take| take.stop = Some(1.0));
    assert!(player.at(1.1) == shown);
    let gone = player.at(1.3);
    assert!(gone.chunks(4).all(|pixel| pixel[..3] == [0; 3]) && gone != shown);
    player.preview.seek(player.preview.length());
    player.play(7, 4.0);
    assert!(player.preview.time() == 1.5 && player.picture() == gone);
}

#[test]
fn the_end_loops_or_stops() {
    let mut player = Player::new(PUFF);
    player.play(9, 4.0);
    assert_eq!((player.preview.time(), player.preview.is_playing), (0.25, true));
    player.preview.loops = false;
    player.play(9, 4.0);
    assert_eq!((player.preview.time(), player.preview.is_playing), (2.0, false));
}

#[test]
fn any_size_draws_and_a_click_lands_under_the_pointer() {
    let mut player = Player::new(PUFF);
    for size in [[0, 0], [1, 1], [1023, 511], [0, 9]] {
        player.preview.frame(&player.pack, 0, 0.0, size);
        assert_eq!(player.preview.trouble(), None);
    }
    let camera = player.preview.camera();
    player.preview.fire("hit", camera.place_under(Vec2::new(0.5, -0.25), camera.look));
    let picture = player.picture();
    let reddest = (0..).zip(picture.chunks(4)).max_by_key(|(_, pixel)| pixel[0]).unwrap().0;
    assert!(
        (reddest % 96i32 - 80).abs() <= 1 && (reddest / 96 - 16).abs() <= 1,
        "it is at {reddest}"
    );
}
