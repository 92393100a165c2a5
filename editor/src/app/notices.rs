//! What floats over the viewport: conflicts, errors in other files, and short messages.

use egui::{Align2, Area, Color32, Id, Rect, Ui, vec2};

use super::Editor;
use crate::{
    command::{Action, Command},
    files::Resolution,
    panes::problems,
    theme, widgets,
};

const MAX_WIDTH: f32 = 560.0;

pub(super) struct Toast {
    text: String,
    color: Color32,
    /// When the toast disappears, on egui's clock.
    until: f64,
}

impl Editor {
    pub(super) fn notify(&mut self, text: &str) {
        self.show_toast(text, theme::GOOD, 1.5 + text.len() as f64 / 20.0);
    }

    pub(super) fn notify_error(&mut self, text: &str) {
        self.show_toast(text, theme::ERROR, 10.0);
    }

    fn show_toast(&mut self, text: &str, color: Color32, seconds: f64) {
        let until = self.context.input(|input| input.time) + seconds;
        self.toast = Some(Toast { text: text.into(), color, until });
    }

    pub(super) fn notices(&mut self, ui: &Ui, area: Rect) -> Vec<Action> {
        let mut actions = Vec::new();
        let now = ui.input(|input| input.time);
        self.toast.take_if(|toast| toast.until <= now);
        let stack = Area::new(Id::unique("notices"))
            .pivot(Align2::LEFT_BOTTOM)
            .fixed_pos(area.left_bottom() + vec2(8.0, -8.0));
        stack.order(egui::Order::Middle).movable(false).fade_in(false).show(ui.ctx(), |ui| {
            ui.set_max_width((area.width() - 16.0).clamp(100.0, MAX_WIDTH));
            if let Some(Toast { text, color, until }) = &self.toast {
                theme::notice(*color).show(ui, |ui| ui.colored_label(theme::BRIGHT, text));
                ui.ctx().request_repaint_after_secs((until - now) as f32);
            }
            self.conflicts(ui, &mut actions);
            self.ask_for_folder(ui, &mut actions);

            let is_elsewhere = |error: &&_| {
                self.settings.is_viewport_only
                    || self.project.path_of(error) != Some(&self.selected)
            };
            let errors = self.diagnostics.iter().filter(|it| it.is_error()).filter(is_elsewhere);
            problems::list(ui, &self.project, &errors.collect::<Vec<_>>(), &mut actions);
            if let Some(error) = self.preview.playback_error()
                && !self.preview.main_view().is_compiling()
            {
                theme::notice(theme::WARNING).show(ui, |ui| ui.colored_label(theme::BRIGHT, error));
            }
        });
        actions
    }

    fn conflicts(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        for (path, document) in self.project.documents().iter().filter(|(_, it)| it.has_conflict())
        {
            theme::notice(theme::WARNING).show(ui, |ui| {
                ui.label(theme::strong(format!(
                    "{path} changed on disk while you had unsaved edits"
                )));
                ui.label("Whichever version you leave is kept beside the file, as a .bak.");
                ui.horizontal(|ui| {
                    let mut resolve = |how| actions.push(Action::Resolve(path.clone(), how));
                    if document.merged().is_some()
                        && widgets::primary_button(ui, "Merge both").clicked()
                    {
                        resolve(Resolution::Merge);
                    }
                    if ui.button("Keep mine").clicked() {
                        resolve(Resolution::KeepMine);
                    }
                    if ui.button("Take the disk's").clicked() {
                        resolve(Resolution::TakeTheirs);
                    }
                });
            });
        }
    }

    /// This is a notice because a dialog would interrupt the user's first drag or first word.
    fn ask_for_folder(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        if self.project.root().is_some()
            || self.project.unsaved().next().is_none()
            || self.is_folder_postponed
        {
            return;
        }
        theme::notice(theme::ACCENT).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(theme::BRIGHT, "To save your edits, this pack needs a folder.");
                if widgets::primary_button(ui, "Choose a folder…").clicked() {
                    actions.push(Action::Run(Command::SaveAll));
                }
                self.is_folder_postponed = ui.button("Later").clicked();
            });
        });
    }
}
