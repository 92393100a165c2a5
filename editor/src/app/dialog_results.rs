//! Shows the open dialog, and acts on its result.

use super::Editor;
use crate::{
    dialogs::{Dialog, DialogKind, DialogResult},
    files::Project,
};

impl Editor {
    pub(super) fn show_dialog(&mut self) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let Some(result) =
            dialog.show(&self.context, &self.project, &self.preview, &self.settings.recent)
        else {
            self.dialog = Some(dialog);
            return;
        };
        self.context.request_repaint();
        match (result, &dialog.kind) {
            (DialogResult::Done(message), _) => self.notify(&message),
            (DialogResult::Discard, &DialogKind::Unsaved(then)) => {
                self.project.revert_all();
                self.run(then);
            }
            (DialogResult::Confirm, _) => {
                if let Err(error) = self.confirm(&dialog) {
                    dialog.error = Some(error);
                    self.dialog = Some(dialog);
                }
            }
            (DialogResult::Cancel | DialogResult::Discard, _) => {}
        }
    }

    fn confirm(&mut self, dialog: &Dialog) -> Result<(), String> {
        let (name, path) = (dialog.text.trim(), dialog.path());
        if name.is_empty() && !matches!(dialog.kind, DialogKind::Unsaved(_)) {
            return Err("The field is empty.".into());
        }
        match &dialog.kind {
            DialogKind::NewEffect(template) => {
                self.selected = self.project.create(name, template)?;
                self.start_on_new_effect();
            }
            DialogKind::Duplicate(_) => {
                self.selected = self.project.duplicate(&self.selected, name)?;
                self.start_on_new_effect();
            }
            DialogKind::Rename(effect) if effect == name => {}
            DialogKind::Rename(effect) => {
                self.selected = self.project.rename(effect, name)?;
                if self.is_on(crate::command::Command::ToggleAlone) {
                    self.play_alone();
                }
            }
            DialogKind::Open => self.open(&path)?,
            DialogKind::NewPack => {
                Project::write_starter(&path)?;
                self.open(&path)?;
            }
            DialogKind::ChooseFolder(then) => {
                self.project.move_to(&path)?;
                self.settings.add_recent(&path);
                self.notify(&format!("The pack is now in {}", path.display()));
                if let Some(command) = *then {
                    self.run(command);
                }
            }
            DialogKind::ExportReport => {
                let page = self.smoke.outcome().ok_or("There has been no smoke run.")?.to_html();
                crate::files::write(&path, page.as_bytes())?;
                self.notify(&format!("Saved {}", path.display()));
            }
            DialogKind::ExportPack => {
                if let Some(error) = self.diagnostics.iter().find(|it| it.is_error()) {
                    return Err(format!(
                        "The game could not load it: {} has an error.",
                        error.file
                    ));
                }
                mizzle::check(self.project.pack()).map_err(crate::files::first_error)?;
                self.project.export(&path)?;
                self.notify(&format!("Saved {}", path.display()));
            }
            &DialogKind::Unsaved(then) if self.project.root().is_none() => {
                self.open_dialog(DialogKind::ChooseFolder(Some(then)))
            }
            &DialogKind::Unsaved(then) => {
                self.project.save_all()?;
                self.run(then);
            }
            // The picture dialog runs its export itself.
            DialogKind::Pictures(_) => {}
        }
        Ok(())
    }

    fn start_on_new_effect(&mut self) {
        self.play_alone();
        self.preview.is_playing = true;
        self.click_event = None;
    }
}
