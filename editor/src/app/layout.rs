//! The layout of the window's panes, and the menu bar.

use egui::{Align, Button, CentralPanel, Frame, Layout, MenuBar, Panel, Ui};

use super::Editor;
use crate::{
    command::{Action, Command, MENUS},
    icon,
    panes::{costs, effect_at, library::Library, tiers::TierTable, timeline, transport, viewport},
    settings::Tab,
    theme, widgets,
};

impl Editor {
    pub(super) fn lay_out(&mut self, ui: &mut Ui) {
        let mut actions = Vec::new();
        let window = ui.available_size();
        self.preview.stats.is_wanted = false;
        Panel::top("menus").frame(theme::bar()).show(ui, |ui| self.menus(ui, &mut actions));
        if !self.settings.is_viewport_only {
            self.side_panel(ui, &mut actions);
            let under = Panel::bottom("under the viewport").frame(theme::bar()).resizable(true);
            let under =
                under.default_size((window.y * 0.31).min(380.0)).size_range(36.0..=window.y * 0.7);
            under.show(ui, |ui| self.tabs(ui, &mut actions));
            let library = Panel::left("library")
                .frame(theme::bar())
                .default_size(window.x.clamp(1280.0, 1600.0) * 0.14);
            library.size_range(120.0..=360.0).show(ui, |ui| {
                let mut click_event = self.event_to_fire();
                let project = &self.project;
                let selected = &self.selected;
                let diagnostics = &self.diagnostics;
                Library {
                    project,
                    selected,
                    diagnostics,
                    click_event: &mut click_event,
                    actions: &mut actions,
                }
                .show(ui, &mut self.preview);
                if click_event != self.event_to_fire() {
                    self.click_event = click_event;
                }
            });
        }
        Panel::top("viewport tools").frame(theme::bar()).show(ui, |ui| {
            let pack = self.project.pack();
            let effect = effect_at(self.project.pack(), &self.selected);
            ui.horizontal(|ui| {
                viewport::toolbar(
                    ui,
                    pack,
                    &mut self.preview,
                    &mut self.settings,
                    effect,
                    &mut actions,
                )
            });
        });

        // Actions are performed before the viewport draws, so that an edit shows in the same frame.
        self.perform(actions);
        self.preview.backdrop = self.settings.backdrop();
        CentralPanel::no_frame().frame(Frame::new().fill(theme::WELL)).show(ui, |ui| {
            let area = ui.available_rect_before_wrap();
            let click_event = self.event_to_fire();
            self.viewport.show(
                ui,
                &self.project,
                &mut self.preview,
                click_event.as_ref(),
                self.settings.scale,
            );
            let actions = self.notices(ui, area);
            self.perform(actions);
        });
    }

    fn menus(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        MenuBar::new().ui(ui, |ui| {
            ui.label(theme::strong(icon::SPARKLE).color(theme::ACCENT));
            ui.label(theme::strong("Mizzle"));
            ui.add_space(theme::GAP);
            ui.spacing_mut().button_padding.x = 7.0;
            ui.spacing_mut().item_spacing.x = 0.0;
            for (title, groups) in MENUS {
                ui.menu_button(title, |ui| {
                    ui.set_min_width(230.0);
                    ui.spacing_mut().item_spacing.y = 0.0;
                    for (index, group) in groups.iter().enumerate() {
                        if index > 0 {
                            ui.separator();
                        }
                        for &command in *group {
                            if self.menu_item(ui, command) {
                                actions.push(Action::Run(command));
                            }
                        }
                    }
                });
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 1.5 * theme::GAP;
                let location = match (self.project.root(), self.project.location()) {
                    (Some(folder), _) | (None, Some(folder)) => folder.display().to_string(),
                    (None, None) => "built in".into(),
                };
                ui.label(theme::strong(self.project.pack().name()));
                ui.add(egui::Label::new(theme::muted(location).color(theme::FAINT)).truncate());
            });
        });
    }

    fn menu_item(&self, ui: &mut Ui, command: Command) -> bool {
        let keys =
            command.shortcut().map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        let label = egui::RichText::new(command.label());
        let label = if self.is_on(command) { label.color(theme::ACCENT) } else { label };
        ui.spacing_mut().button_padding.x = 8.0;
        let item = ui.add_enabled(self.can_run(command), Button::new(label).shortcut_text(keys));
        item.accessible_name(format!("Menu {}", command.label())).clicked()
    }

    fn tabs(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            transport::show(ui, &mut self.preview, actions);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                widgets::segmented(
                    ui,
                    &mut self.settings.tab,
                    Tab::ALL.map(|tab| (tab, format!("{tab:?}"))),
                );
            });
        });
        // The tab gets a child of fixed size, so that its contents cannot enlarge the panel.
        let area = ui.available_rect_before_wrap();
        ui.advance_cursor_after_rect(area);
        if area.height() < theme::ROW {
            return;
        }
        let ui = &mut ui
            .new_child(egui::UiBuilder::new().id_salt(self.settings.tab as u8).max_rect(area));
        ui.shrink_clip_rect(area);
        let pack = self.project.pack();
        match self.settings.tab {
            Tab::Timeline => timeline::show(
                ui,
                pack,
                &mut self.preview,
                effect_at(pack, &self.selected),
                actions,
            ),
            Tab::Smoke => {
                self.smoke.show(ui, &self.project, &self.preview.main_view().tier, actions)
            }
            Tab::Costs => {
                self.preview.stats.is_wanted = true;
                costs::show(ui, pack, &self.preview);
            }
            Tab::Tiers => {
                TierTable::of(&self.project).show(ui, &self.preview.main_view().tier, actions)
            }
        }
    }
}
