//! Carrying out what a dialog was told.

use super::Editor;
use crate::{
    dialogs::{Answer, Dialog, Question},
    files::Project,
};

impl Editor {
    pub(super) fn show_dialog(&mut self) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let Some(answer) =
            dialog.show(&self.context, &self.project, &self.preview, &self.settings.recent)
        else {
            self.dialog = Some(dialog);
            return;
        };
        self.context.request_repaint();
        match (answer, &dialog.question) {
            (Answer::Done(message), _) => self.say(&message),
            (Answer::Discard, &Question::Unsaved(then)) => {
                self.project.revert_all();
                self.run(then);
            }
            (Answer::Confirm, _) => {
                if let Err(error) = self.confirm(&dialog) {
                    dialog.error = Some(error);
                    self.dialog = Some(dialog);
                }
            }
            (Answer::Cancel | Answer::Discard, _) => {}
        }
    }

    fn confirm(&mut self, dialog: &Dialog) -> Result<(), String> {
        let (name, path) = (dialog.text.trim(), dialog.path());
        if name.is_empty() && !matches!(dialog.question, Question::Unsaved(_)) {
            return Err("The field is empty.".into());
        }
        match &dialog.question {
            Question::NewEffect(template) => {
                self.selected = self.project.create(name, template)?;
                self.start_on_new_effect();
            }
            Question::Duplicate(_) => {
                self.selected = self.project.duplicate(&self.selected, name)?;
                self.start_on_new_effect();
            }
            Question::Rename(effect) if effect == name => {}
            Question::Rename(effect) => {
                self.selected = self.project.rename(effect, name)?;
                if self.is_on(crate::command::Command::ToggleAlone) {
                    self.play_alone();
                }
            }
            Question::Open => self.open(&path)?,
            Question::NewPack => {
                Project::write_starter(&path)?;
                self.open(&path)?;
            }
            Question::Keep(then) => {
                self.project.move_to(&path)?;
                self.settings.remember(&path);
                self.say(&format!("The pack is now in {}", path.display()));
                then.iter().for_each(|&command| self.run(command));
            }
            Question::ExportReport => {
                let page = self.smoke.outcome().ok_or("There has been no smoke run.")?.to_html();
                crate::files::write(&path, page.as_bytes())?;
                self.say(&format!("Saved {}", path.display()));
            }
            Question::ExportPack => {
                if let Some(error) = self.errors.first() {
                    return Err(format!(
                        "The game could not load it: {} has an error.",
                        error.file
                    ));
                }
                mizzle::check(self.project.pack()).map_err(crate::files::first_error)?;
                self.project.export(&path)?;
                self.say(&format!("Saved {}", path.display()));
            }
            &Question::Unsaved(then) if self.project.root().is_none() => {
                self.ask(Question::Keep(Some(then)))
            }
            &Question::Unsaved(then) => {
                self.project.save_all()?;
                self.run(then);
            }
            // It starts its own job.
            Question::Pictures(_) => {}
        }
        Ok(())
    }

    fn start_on_new_effect(&mut self) {
        self.play_alone();
        (self.preview.is_playing, self.armed) = (true, None);
    }
}
