//! The pack's effects, events and other files.

use egui::{Align, Align2, Color32, Layout, Response, ScrollArea, Sense, Ui, vec2};
use glam::Vec3;
use mizzle::Diagnostic;

use super::{effect_at, effect_color, problems};
use crate::{
    command::{Action, Command},
    files::Project,
    icon,
    preview::{Preview, default_height},
    theme, widgets,
};

pub struct Library<'a> {
    pub project: &'a Project,
    pub selected: &'a str,
    pub diagnostics: &'a [Diagnostic],
    /// The event that a click in the viewport fires.
    pub click_event: &'a mut Option<String>,
    pub actions: &'a mut Vec<Action>,
}

impl Library<'_> {
    pub fn show(mut self, ui: &mut Ui, preview: &mut Preview) {
        let pack = self.project.pack();
        ui.spacing_mut().item_spacing.y = 1.0;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            heading(ui, "Effects", |ui| {
                widgets::command_button(ui, icon::PLUS, Command::NewEffect, false, self.actions)
            });
            for (name, path) in pack.effects() {
                let emitters =
                    preview.main_view().report.emitters.iter().filter(|it| it.effect == *name);
                let alive = Some(emitters.map(|it| it.alive).sum()).filter(|&alive| alive > 0);
                let mark = (icon::SPARKLE, effect_color(pack, name));
                let row = self.file(ui, path, name, mark, alive.map(widgets::grouped));
                if row.double_clicked()
                    && !matches!(preview.timeline().script, mizzle::tools::Script::Effect(_))
                {
                    self.actions.push(Action::Run(Command::ToggleAlone));
                }
                row.context_menu(|ui| {
                    use Command::*;
                    for command in [ToggleAlone, Duplicate, Rename, Revert, Delete] {
                        if ui.button(command.label()).clicked() {
                            self.actions
                                .extend([Action::Select(path.clone()), Action::Run(command)]);
                        }
                    }
                });
            }

            if !pack.events().is_empty() {
                heading(ui, "Events", |_| {});
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
                    ui.spacing_mut().button_padding.x = 5.0;
                    for event in pack.events().keys() {
                        self.event(ui, event, preview);
                    }
                });
                ui.add_space(theme::GAP);
            }

            heading(ui, "Pack", |_| {});
            for path in
                self.project.documents().keys().filter(|path| effect_at(pack, path).is_none())
            {
                let (icon, name) = match path.strip_prefix("scenes/") {
                    Some(name) => (icon::FILM_SLATE, name),
                    None => (icon::FILE_TEXT, path.as_str()),
                };
                self.file(ui, path, name, (icon, theme::FAINT), None);
            }
        });
    }

    fn event(&mut self, ui: &mut Ui, event: &String, preview: &mut Preview) {
        let button = egui::Button::new(format!("{} {event}", icon::LIGHTNING))
            .selected(self.click_event.as_ref() == Some(event));
        let button = ui
            .add(button.wrap_mode(egui::TextWrapMode::Extend))
            .accessible_name(format!("Fire {event}"));
        if button
            .on_hover_text("Fires it in the middle. A click in the viewport then fires it there.")
            .clicked()
        {
            preview.fire(event, Vec3::Y * default_height(self.project.pack(), event));
            *self.click_event = Some(event.clone());
        }
    }

    fn file(
        &mut self,
        ui: &mut Ui,
        path: &str,
        name: &str,
        mark: (&str, Color32),
        note: Option<String>,
    ) -> Response {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), theme::ROW + 2.0), Sense::CLICK);
        let is_selected = path == self.selected;
        widgets::name_button(&response, name, is_selected);
        if is_selected || response.hovered() {
            ui.painter().rect_filled(
                rect,
                theme::RADIUS,
                if is_selected { theme::CONTROL } else { theme::RAISED },
            );
        }
        let (icon, color) =
            match problems::worst(problems::of_file(self.diagnostics, self.project, path)) {
                Some(severity) => (icon::WARNING, theme::severity_color(severity)),
                None => mark,
            };
        ui.painter().text(
            rect.left_center() + vec2(13.0, 0.0),
            Align2::CENTER_CENTER,
            icon,
            theme::BODY,
            color,
        );
        let note_at = rect.right_center() - vec2(theme::GAP, 0.0);
        let note = ui.painter().text(
            note_at,
            Align2::RIGHT_CENTER,
            note.unwrap_or_default(),
            theme::SMALL,
            theme::MUTED,
        );

        let painter = ui.painter_at(rect.with_max_x(note.left() - 2.0));
        let ink = if is_selected { theme::BRIGHT } else { theme::TEXT };
        let title = painter.text(
            rect.left_center() + vec2(26.0, 0.0),
            Align2::LEFT_CENTER,
            name,
            theme::BODY,
            ink,
        );
        if self.project.documents().get(path).is_some_and(|document| document.is_unsaved()) {
            painter.circle_filled(title.right_center() + vec2(7.0, 0.5), 2.5, theme::WARNING);
        }
        if response.clicked() {
            self.actions.push(Action::Select(path.into()));
        }
        response
    }
}

fn heading(ui: &mut Ui, title: &str, buttons: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.set_min_height(theme::ROW + theme::GAP);
        ui.add_space(theme::GAP);
        ui.label(theme::caption(title));
        ui.with_layout(Layout::right_to_left(Align::Center), buttons);
    });
}
