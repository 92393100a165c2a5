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
    /// The settings that save these frames from `time` on, as the first picture shows them.
    pub fn export(&self, frames: Frames, time: f64, size: [u32; 2], backdrop: Backdrop) -> Export {
        let tier = self.pack.tier(&self.main().tier).unwrap_or(&self.pack.tiers()[0]).clone();
        let options = Options { seed: self.take.seed, ..Options::default() };
        let setup =
            Setup { tier, script: self.take.script.clone(), options, ..Setup::new(&self.pack) };
        let is_scripted =
            matches!(setup.script, mizzle::Script::Scene(_)) && self.free_camera.is_none();
        let camera = Some(self.camera()).filter(|_| !is_scripted);
        let framing = Framing {
            size,
            eye: camera.map(|it| it.eye),
            look: camera.map(|it| it.look),
            fov_degrees: camera.map(|it| it.fov_degrees),
            ..Framing::default()
        };
        Export { backdrop, framing, time, frames, ..Export::new(setup) }
    }

    /// The work of saving, for another thread. It includes what was fired, dragged and muted by
    /// hand, and is given a callback for its progress.
    pub fn exporter(
        &self,
        export: Export,
        path: PathBuf,
    ) -> impl FnOnce(&dyn Fn(f64) -> ControlFlow<()>) -> Result<Vec<PathBuf>, ExportError> + Send + use<>
    {
        let (gpu, pack, take) = (self.gpu.clone(), self.pack.clone(), self.take.clone());
        let (audition, plans) = (self.audition.clone(), self.main().plans.clone());
        move |progress| {
            let mut done = None;
            // A cue that fails has been reported by the viewport already.
            let direct = |Playback { effects, player, .. }: &mut Playback, time| {
                let done = done.get_or_insert_with(|| {
                    audition.apply(effects, &plans);
                    effects.set_overdraw(export.backdrop == Backdrop::Overdraw);
                    take.begin(effects, player).ok();
                    0
                });
                take.play_to(effects, player, done, time).ok();
            };
            export.save_directed(&gpu, &pack, &path, progress, direct)
        }
    }
}
