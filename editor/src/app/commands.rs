//! What each command does, and when it is enabled.

use mizzle::{Source, syntax, tools::Script};

use super::Editor;
use crate::{
    command::Command,
    dialogs::{DialogKind, PictureKind, Pictures},
    files::{Splice, templates},
    preview::Preview,
    settings::{SideView, Tab},
};

impl Editor {
    pub(super) fn can_run(&self, command: Command) -> bool {
        use Command::*;
        let is_unsaved =
            self.project.documents().get(&self.selected).is_some_and(|it| it.is_unsaved());
        let is_whole_pack = self.project.pack().lone().is_none();
        match command {
            Undo => self.project.can_undo(),
            Redo => self.project.can_redo(),
            Revert => is_unsaved,
            ExportReport => self.smoke.outcome().is_some(),
            SmokeRun | Tune => !self.smoke.is_running(),
            NewEffect | ExportPack => is_whole_pack,
            Duplicate | Rename | Delete => is_whole_pack && self.selected_effect().is_some(),
            Format | ToggleAlone | ToggleOrbit => self.selected_effect().is_some(),
            _ => true,
        }
    }

    /// Whether a toggle command is currently on.
    pub(super) fn is_on(&self, command: Command) -> bool {
        use Command::*;
        match command {
            ToggleLoop => self.preview.loops,
            ToggleAlone => matches!(self.preview.timeline().script, Script::Effect(_)),
            ToggleOrbit => self.preview.timeline().orbits,
            ToggleStop => self.preview.timeline().stop.is_some(),
            ShowInspector => self.side() == SideView::Inspector,
            ShowCode => self.side() == SideView::Code,
            ShowBoth => self.side() == SideView::Both,
            ToggleGenerated => self.settings.shows_generated,
            ToggleHeatMap => self.settings.shows_heat,
            ToggleCompare => self.preview.views().len() > 1,
            GameCamera => self.preview.free_camera.is_none(),
            ToggleFocus => self.settings.is_viewport_only,
            _ => false,
        }
    }

    pub(super) fn run(&mut self, command: Command) {
        use Command::*;
        if !self.can_run(command) {
            return;
        }
        let effect = self.selected_effect().cloned().unwrap_or_default();
        let has_edits = self.project.unsaved().next().is_some();
        let is_on = self.is_on(command);
        match command {
            Save | SaveAll if self.project.root().is_none() => {
                self.open_dialog(DialogKind::ChooseFolder(None))
            }
            NewEffect | Duplicate | Rename | Delete if self.project.root().is_none() => {
                self.open_dialog(DialogKind::ChooseFolder(Some(command)))
            }
            NewPack | Open | Quit if has_edits => self.open_dialog(DialogKind::Unsaved(command)),

            NewEffect => self.open_dialog(DialogKind::NewEffect(&templates()[0])),
            NewPack => self.open_dialog(DialogKind::NewPack),
            Open => self.open_dialog(DialogKind::Open),
            Save | SaveAll => self.save_files(command == SaveAll),
            Revert => self.project.revert(&self.selected),
            Duplicate => self.open_dialog(DialogKind::Duplicate(effect)),
            Rename => self.open_dialog(DialogKind::Rename(effect)),
            Delete => match self.project.delete(&effect) {
                Ok(copy) => self.notify(&format!("Deleted {effect}. Its text is kept as {copy}")),
                Err(error) => self.notify_error(&error),
            },
            ExportPack => self.open_dialog(DialogKind::ExportPack),
            ExportScreenshot => self.export(PictureKind::Screenshot),
            ExportAnimation => self.export(PictureKind::Animation),
            ExportFlipbook => self.export(PictureKind::Flipbook),
            ExportReport => self.open_dialog(DialogKind::ExportReport),
            Quit => self.close_without_asking(),

            Undo | Redo => self.undo_or_redo(command == Undo),
            Find => {
                self.show_code();
                self.code.open_find();
            }
            Format => self.format(),

            PlayPause => {
                if !self.preview.is_playing && self.preview.time() >= self.preview.length() {
                    self.preview.seek(0.0);
                }
                self.preview.is_playing ^= true;
            }
            Restart => self.preview.seek(0.0),
            StepBack => self.preview.step(-1.0),
            StepForward => self.preview.step(1.0),
            ToggleLoop => self.preview.loops = !is_on,
            NewSeed => {
                self.preview.edit_timeline(|timeline| timeline.seed = timeline.seed.wrapping_add(1))
            }
            ToggleAlone if is_on => {
                let previous = self.script_before_alone.take();
                self.preview
                    .play(previous.unwrap_or_else(|| Preview::default_script(self.project.pack())));
            }
            ToggleAlone => self.play_alone(),
            ToggleOrbit => {
                self.play_alone();
                self.preview.edit_timeline(|timeline| timeline.orbits = !is_on);
            }
            ToggleStop => {
                let stop = (!is_on).then_some(self.preview.time());
                self.preview.edit_timeline(|timeline| timeline.stop = stop);
            }

            SmokeRun | Tune => {
                // A playing viewport would disturb the timings.
                self.preview.is_playing = false;
                self.settings.tab = Tab::Smoke;
                let tuned = (command == Tune).then(|| self.preview.main_view().tier.clone());
                self.smoke.start(&self.context, &self.project, tuned);
            }

            ShowInspector => self.settings.side = Some(SideView::Inspector),
            ShowCode => self.settings.side = Some(SideView::Code),
            ShowBoth => self.settings.side = Some(SideView::Both),
            ToggleGenerated => {
                self.settings.shows_generated = !is_on || self.side() == SideView::Inspector;
                self.show_code();
            }
            ToggleHeatMap => self.settings.shows_heat = !is_on,
            ToggleCompare => self.preview.toggle_comparison(),
            GameCamera => self.preview.free_camera = is_on.then(|| self.preview.camera()),
            ToggleFocus => self.settings.is_viewport_only = !is_on,
        }
    }

    pub(super) fn play_alone(&mut self) {
        let playing = self.preview.timeline().script.clone();
        let Some(alone) =
            self.selected_effect().cloned().map(Script::Effect).filter(|it| *it != playing)
        else {
            return;
        };
        if !matches!(playing, Script::Effect(_)) {
            self.script_before_alone = Some(playing);
        }
        self.preview.play(alone);
    }

    /// The inspector also edits the tier table, so saving a file saves that too.
    fn save_files(&mut self, all: bool) {
        let is_wanted = |path: &&String| {
            all || **path == self.selected || path.eq_ignore_ascii_case(crate::files::TIERS)
        };
        let paths: Vec<_> = self.project.unsaved().filter(is_wanted).cloned().collect();
        match paths.iter().map(|path| self.project.save(path)).fold(Ok(()), Result::and) {
            Ok(()) if paths.is_empty() => {}
            Ok(()) => self.notify(&format!("Saved {}", paths.join(", "))),
            Err(error) => self.notify_error(&error),
        }
    }

    fn export(&mut self, kind: PictureKind) {
        self.preview.is_playing = false;
        self.open_dialog(DialogKind::Pictures(Pictures::new(kind, &self.preview).into()));
    }

    fn undo_or_redo(&mut self, is_undo: bool) {
        let Some((path, offset)) =
            (if is_undo { self.project.undo() } else { self.project.redo() })
        else {
            return;
        };
        if !path.eq_ignore_ascii_case(crate::files::TIERS) {
            self.select(path.clone());
        }
        if path == self.selected {
            self.code.reveal(self.project.documents()[&path].text(), offset..offset, false);
        }
    }

    fn format(&mut self) {
        let text = self.project.documents()[&self.selected].text().clone();
        match syntax::format(&Source::new(&self.selected, &text)) {
            Ok(tidy) => {
                self.project.edit(&self.selected, &[Splice::new(0..text.len(), tidy)], None)
            }
            Err(_) => self.notify_error("A file with syntax errors cannot be formatted."),
        }
    }
}
