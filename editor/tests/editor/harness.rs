//! A small pack on disk, and a harness that drives the editor by the labels of its controls.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use egui::{Key, Modifiers, Pos2, Vec2};
use egui_kittest::{Harness, Node, kittest::Queryable};
use egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use mizzle::stage::Gpu;
use mizzle_editor::{Editor, Start};
use tempfile::TempDir;

pub const PUFF: &str = "\
// A puff.
param power = 10 in 0..45
param tint = #ff0000

emitter dots {
    burst = tier(ultra: 12, low: 4) // few

    born {
        life = 1
        velocity = on_sphere(2)
    }

    draw sprite {
        blend = add
        size = curve(t, 0: 0.5, 1: 1)
        color = tint
    }
}
";

pub const HAZE: &str = "emitter motes {
    count = budget.rain
    born { position = in_box((2, 1, 2)) + (0, 2, 0) }
    update { velocity += curl(position) * dt }
    draw sprite { color = #0000ff }
}
";

pub const TIERS: &str = r#"// Best first.
[
    (name: "ultra", compute: true,  burst_cap: 1500, budget: {"rain": 80}),
    (name: "low",   compute: false, burst_cap: 300,  budget: {"rain": 20}),
]
"#;

pub const MANIFEST: &str = r#"(name: "puff", ambient: ["haze"], events: {"hit": ["puff"]})"#;
pub const SCENE: &str = r#"(duration: 2, cues: [(time: 0.25, event: "hit", position: (0, 2, 0)), (time: 1.5, event: "puff")])"#;

/// A temporary folder that holds a pack named `pack`.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::create_dir_all(folder.path("pack/scenes")).unwrap();
        let files = [
            ("puff.fx", PUFF),
            ("haze.fx", HAZE),
            ("tiers.ron", TIERS),
            ("pack.ron", MANIFEST),
            ("scenes/demo.ron", SCENE),
        ];
        for (path, text) in files {
            folder.write(path, text);
        }
        folder
    }

    pub fn path(&self, path: &str) -> std::path::PathBuf {
        self.0.path().join(path)
    }

    /// Saves a file of the pack as a text editor does, by renaming a new one over it.
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        mizzle::pack::write_atomically(self.path("pack").join(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path("pack").join(path)).unwrap()
    }
}

/// Repeats `is_done` until it holds. The limit is only there so that a failure ends.
#[track_caller]
pub fn eventually(what: &str, mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened: {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

pub struct EditorHarness {
    pub window: Harness<'static, Editor>,
    pub folder: Folder,
}

impl EditorHarness {
    /// The editor on a new pack, paused on black.
    pub fn new() -> Self {
        let folder = Folder::new();
        let path = Some(folder.path("pack"));
        Self::on(folder, path)
    }

    pub fn on(folder: Folder, path: Option<std::path::PathBuf>) -> Self {
        let start = Start { path, recovery_folder: Some(folder.path("state")), polling: None };
        let setup = WgpuSetupCreateNew {
            device_descriptor: std::sync::Arc::new(Gpu::descriptor),
            ..WgpuSetupCreateNew::without_display_handle()
        };
        let window = Harness::builder()
            .with_size([1280.0, 720.0])
            .with_step_dt(1.0 / 60.0)
            .allow_missing_glyphs()
            .wgpu_setup(WgpuSetup::CreateNew(setup))
            .build_eframe(|creation| {
                creation.storage = Some(&SavedSettings);
                Editor::new(creation, start).unwrap()
            });
        let mut harness = Self { window, folder };
        harness.press(Modifiers::NONE, Key::Space);
        harness.press(Modifiers::NONE, Key::Home);
        harness.settle();
        harness
    }

    pub fn editor(&self) -> &Editor {
        self.window.state()
    }

    pub fn text(&self, path: &str) -> String {
        self.editor().project().documents()[path].text().to_string()
    }

    /// Runs frames until the editor asks for no more.
    pub fn settle(&mut self) {
        self.until("the editor is idle", |harness| {
            let is_compiling =
                harness.editor().preview().views().iter().any(|it| it.is_compiling());
            !is_compiling
                && !harness
                    .window
                    .output()
                    .viewport_output
                    .values()
                    .any(|it| it.repaint_delay.is_zero())
        });
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        eventually(what, || {
            self.window.step();
            is_done(self)
        });
    }

    #[track_caller]
    pub fn node<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.window.get_by_label(label)
    }

    pub fn shows(&self, words: &str) -> bool {
        self.window.query_all_by_label_contains(words).next().is_some()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.node(label).click();
        self.window.run_steps(3);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.window.key_press_modifiers(modifiers, key);
        self.window.run_steps(3);
    }

    pub fn write(&mut self, text: &str) {
        self.window.event(egui::Event::Text(text.into()));
        self.window.run_steps(2);
    }

    /// Types over what a field holds, and presses Enter.
    #[track_caller]
    pub fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        self.press(Modifiers::COMMAND, Key::A);
        self.write(text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn drag(&mut self, from: Pos2, by: Vec2) {
        self.window.hover_at(from);
        self.window.drag_at(from);
        for quarter in 1..=4 {
            self.window.hover_at(from + by * quarter as f32 / 4.0);
        }
        self.window.drop_at(from + by);
        self.window.run_steps(2);
    }

    /// The sum of each channel of the main view, in linear light.
    pub fn light(&mut self) -> [f32; 3] {
        self.settle();
        let picture = self
            .editor()
            .preview()
            .main_view()
            .stage()
            .capture_linear(self.editor().gpu())
            .unwrap();
        [0, 1, 2].map(|channel| picture.pixels().map(|pixel| pixel[channel]).sum())
    }
}

/// Saved settings with a black backdrop and a low resolution, which keep the tests fast.
struct SavedSettings;

impl eframe::Storage for SavedSettings {
    fn get_string(&self, _key: &str) -> Option<String> {
        Some("(scenery: Black, scale: 0.25)".into())
    }

    fn set_string(&mut self, _key: &str, _value: String) {}

    fn remove_string(&mut self, _key: &str) {}

    fn flush(&mut self) {}
}
