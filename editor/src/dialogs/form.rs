//! The parts that every dialog is made of.

use std::path::Path;

use egui::{Align, Key, Layout, TextEdit, Ui, text::CCursorRange};

use super::DialogResult;
use crate::{theme, widgets};

/// What the system's file dialog lets the user pick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Browse {
    Folder,
    Pack,
    NewFile,
}

pub(super) struct Form<'a> {
    pub ui: &'a mut Ui,
    pub text: &'a mut String,
    pub error: &'a mut Option<String>,
    /// Whether the field should take the focus.
    pub is_new: bool,
}

impl Form<'_> {
    pub fn title(&mut self, title: &str, explanation: &str) {
        self.ui.label(egui::RichText::new(title).heading().color(theme::BRIGHT));
        if !explanation.is_empty() {
            self.ui.label(theme::muted(explanation));
        }
    }

    pub fn name_field(&mut self) {
        field(self.ui, self.text, self.error, "Name", self.is_new);
    }

    pub fn path_field(&mut self, browse: Browse) {
        let Self { ui, text, error, is_new } = self;
        let size = egui::vec2(ui.available_width(), theme::ROW + theme::GAP);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let typed = Path::new(text.as_str());
            let dialog = || rfd::FileDialog::new().set_directory(typed.parent().unwrap_or(typed));
            let mut picked = None;
            if browse != Browse::Folder && ui.button("File…").clicked() {
                picked = match browse {
                    Browse::Pack => dialog()
                        .add_filter("Effects and packs", &["fxpack", "fx", "ron"])
                        .pick_file(),
                    _ => dialog()
                        .set_file_name(typed.file_name().unwrap_or_default().to_string_lossy())
                        .save_file(),
                };
            }
            if browse != Browse::NewFile && ui.button("Folder…").clicked() {
                picked = dialog().pick_folder();
            }
            if let Some(path) = picked {
                **text = path.display().to_string();
            }
            field(ui, text, error, "Path", *is_new);
        });
    }

    pub fn buttons(&mut self, confirm: &str) -> Option<DialogResult> {
        self.buttons_with(confirm, None)
    }

    pub fn buttons_with(&mut self, confirm: &str, discard: Option<&str>) -> Option<DialogResult> {
        if let Some(error) = self.error {
            self.ui.colored_label(theme::ERROR, error.as_str());
        }
        self.ui.add_space(2.0);
        let size = egui::vec2(self.ui.available_width(), theme::ROW + theme::GAP);
        let row =
            self.ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().button_padding = egui::vec2(14.0, 5.0);
                let is_entered = ui.input(|input| input.key_pressed(Key::Enter))
                    && ui.memory(|memory| memory.focused().is_none())
                    && (discard.is_some()
                        || ui.ctx().read_response(field_id()).is_some_and(|it| it.lost_focus()));
                let confirmed = widgets::primary_button(ui, confirm).clicked() || is_entered;
                let cancelled = ui.button("Cancel").clicked();
                let discarded = discard.is_some_and(|label| ui.button(label).clicked());
                if cancelled {
                    Some(DialogResult::Cancel)
                } else if discarded {
                    Some(DialogResult::Discard)
                } else {
                    confirmed.then_some(DialogResult::Confirm)
                }
            });
        row.inner
    }
}

fn field_id() -> egui::Id {
    egui::Id::unique("dialog field")
}

fn field(ui: &mut Ui, text: &mut String, error: &mut Option<String>, name: &str, is_new: bool) {
    // The field has the focus unless something else does, so that typing and Enter always work.
    let is_unfocused =
        ui.memory(|memory| memory.focused().is_none()) && !ui.input(|it| it.pointer.any_down());
    let field = TextEdit::singleline(text)
        .id(field_id())
        .hint_text(name.to_owned())
        .margin(egui::vec2(7.0, 5.0));
    let mut output = field.desired_width(ui.available_width()).show(ui);
    let response = output.response.response.clone().accessible_name(name);
    if response.changed() {
        *error = None;
    }
    if is_new || is_unfocused && !response.lost_focus() {
        response.request_focus();
        output.state.cursor.set_char_range(Some(CCursorRange::select_all(&output.galley)));
        output.state.store(ui.ctx(), field_id());
    }
}
