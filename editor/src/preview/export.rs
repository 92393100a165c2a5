//! Saving pictures of what the viewport shows.

use std::{ops::ControlFlow, path::PathBuf};

use mizzle::{
    Options,
    stage::{
        Backdrop,
        export::{Export, ExportError, Frames, Framing, Playback, Setup},
    },
};

use super::Preview;

impl Preview {
    /// The settings that export `frames` from `time` on, with the main view's tier and camera.
    pub fn export(&self, frames: Frames, time: f64, size: [u32; 2], backdrop: Backdrop) -> Export {
        let tier = self.pack.tier(&self.main_view().tier).unwrap_or(&self.pack.tiers()[0]).clone();
        let options = Options { seed: self.timeline.seed, ..Options::default() };
        let setup =
            Setup { tier, script: self.timeline.script.clone(), options, ..Setup::new(&self.pack) };
        let is_scripted =
            matches!(setup.script, mizzle::tools::Script::Scene(_)) && self.free_camera.is_none();
        let camera = (!is_scripted).then(|| self.camera());
        let framing = Framing {
            size,
            eye: camera.map(|it| it.eye),
            look: camera.map(|it| it.look),
            fov_degrees: camera.map(|it| it.fov_degrees),
            ..Framing::default()
        };
        Export { backdrop, framing, time, frames, ..Export::new(setup) }
    }

    /// A task for another thread that writes `export` to `path`, with the events, drags and mutes
    /// that the artist has added. The task takes a callback for its progress.
    pub fn exporter(
        &self,
        export: Export,
        path: PathBuf,
    ) -> impl FnOnce(&dyn Fn(f64) -> ControlFlow<()>) -> Result<Vec<PathBuf>, ExportError> + Send + use<>
    {
        let gpu = self.gpu.clone();
        let pack = self.pack.clone();
        let timeline = self.timeline.clone();
        let solo_mute = self.solo_mute.clone();
        let plans = self.main_view().plans.clone();
        move |progress| {
            let mut fired_count = None;
            // A cue that fails has been reported by the viewport already.
            let direct = |Playback { effects, player, .. }: &mut Playback, time| {
                let fired_count = fired_count.get_or_insert_with(|| {
                    solo_mute.apply(effects, &plans);
                    effects.set_overdraw(export.backdrop == Backdrop::Overdraw);
                    timeline.begin(effects, player).ok();
                    0
                });
                timeline.play_to(effects, player, fired_count, time).ok();
            };
            export.save_with(&gpu, &pack, &path, progress, direct)
        }
    }
}
