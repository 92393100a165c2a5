//! The side panel, which shows the selected file's controls, its text and its generated code.

use egui::{Align, ComboBox, Frame, Layout, Margin, Panel, Ui};
use mizzle::tools::EmitterPlan;

use super::Editor;
use crate::{
    command::{Action, Command},
    icon,
    panes::{self, backend_badge, code, costs, effect_at, problems, solo_mute_buttons},
    preview::Track,
    settings::SideView,
    theme, widgets,
};

const INSPECTOR_WIDTH: f32 = 372.0;
const CODE_WIDTH: f32 = 560.0;

impl Editor {
    pub(super) fn side_panel(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let window = ui.available_width();
        let is_effect = self.selected_effect().is_some();
        let side = if is_effect { self.side() } else { SideView::Code };
        let has_listing = is_effect && self.settings.shows_generated && side != SideView::Inspector;
        let inspector = INSPECTOR_WIDTH * (window / 1800.0).clamp(1.0, 1.2);
        let code =
            (window * 0.3).clamp(CODE_WIDTH * 0.85, 800.0) * if has_listing { 1.6 } else { 1.0 };
        let width = match side {
            SideView::Inspector => inspector,
            SideView::Code => code,
            SideView::Both => inspector + code,
        };
        // Each arrangement remembers a width of its own.
        let max_width = (window - 560.0).max(300.0);
        let panel = Panel::right(("side", side, has_listing)).frame(theme::bar());
        panel.default_size(width.min(max_width)).size_range(300.0..=max_width).show(ui, |ui| {
            self.side_header(ui, actions);
            let area = ui.available_rect_before_wrap();
            ui.advance_cursor_after_rect(area);
            let ui = &mut ui.new_child(egui::UiBuilder::new().id_salt("file").max_rect(area));
            ui.shrink_clip_rect(area.expand(2.0));
            self.problems_panel(ui, actions);

            let pane = |id: &'static str| {
                let gap = Margin { left: theme::PADDING, ..Margin::ZERO };
                Panel::right(id).frame(Frame::new().inner_margin(gap)).show_separator_line(false)
            };
            if is_effect && side == SideView::Inspector {
                return self.inspect(ui, actions);
            }
            if is_effect && side == SideView::Both {
                let max_width = (ui.available_width() - 200.0).max(280.0);
                pane("inspector")
                    .default_size(inspector)
                    .size_range(280.0..=max_width)
                    .show(ui, |ui| self.inspect(ui, actions));
            }
            if has_listing {
                let width = ui.available_width();
                pane("generated")
                    .default_size(width * 0.45)
                    .size_range(100.0..=(width - 100.0).max(100.0))
                    .show(ui, |ui| self.listing(ui));
            }
            let diagnostics = problems::of_file(&self.diagnostics, &self.project, &self.selected);
            self.code.show(ui, &self.project, &self.selected, &diagnostics, actions);
        });
    }

    fn side_header(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let (pack, mut side) = (self.project.pack(), self.side());
                let effect = effect_at(pack, &self.selected);
                if effect.is_some() {
                    let sides = [SideView::Inspector, SideView::Code, SideView::Both]
                        .map(|it| (it, format!("{it:?}")));
                    if widgets::segmented(ui, &mut side, sides) {
                        self.settings.side = Some(side);
                    }
                }
                ui.spacing_mut().item_spacing.x = 1.0;
                if effect.is_some() && side != SideView::Inspector {
                    widgets::command_button(
                        ui,
                        icon::CPU,
                        Command::ToggleGenerated,
                        self.settings.shows_generated,
                        actions,
                    );
                }
                if effect.is_none() || side != SideView::Inspector {
                    widgets::command_button(
                        ui,
                        icon::MAGNIFYING_GLASS,
                        Command::Find,
                        false,
                        actions,
                    );
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.spacing_mut().item_spacing.x = theme::GAP;
                    if let Some(effect) = effect {
                        ui.colored_label(panes::effect_color(pack, effect), icon::SPARKLE);
                    }
                    ui.add(egui::Label::new(theme::strong(&self.selected)).truncate());
                    if self
                        .project
                        .documents()
                        .get(&self.selected)
                        .is_some_and(|it| it.is_unsaved())
                    {
                        let (rect, dot) =
                            ui.allocate_exact_size(egui::vec2(8.0, 8.0), egui::Sense::hover());
                        ui.painter().circle_filled(rect.center(), 3.0, theme::WARNING);
                        dot.on_hover_text("Not saved");
                    }
                });
            });
        });
    }

    fn problems_panel(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let diagnostics = problems::of_file(&self.diagnostics, &self.project, &self.selected);
        // The panel exists even when empty. Otherwise the ids of later widgets would change when an
        // error appears, and the code pane would lose its caret.
        let frame = Frame::new().outer_margin(Margin {
            top: if diagnostics.is_empty() { 0 } else { theme::PADDING },
            ..Margin::ZERO
        });
        Panel::bottom("errors")
            .frame(frame)
            .resizable(false)
            .min_size(0.0)
            .show_separator_line(false)
            .show(ui, |ui| problems::list(ui, &self.project, &diagnostics, actions));
    }

    fn inspect(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let effect = self.selected_effect().cloned().unwrap_or_default();
        let mut solo_mute = self.preview.solo_mute.clone();
        let view = self.preview.main_view();
        let mut decorate = |ui: &mut Ui, emitter: &str| {
            solo_mute_buttons(
                ui,
                &mut solo_mute,
                &Track { effect: effect.clone(), emitter: Some(emitter.into()) },
                "",
            );
            ui.add_space(theme::GAP);
            let Some(plans) = view.plans.get(&effect) else { return };
            let Some(plan) = plans.iter().find(|it| it.name == emitter) else {
                widgets::badge(ui, "off", theme::MUTED)
                    .on_hover_text("It has no particles on this tier.");
                return;
            };
            backend_badge(ui, plan.backend).on_hover_ui(|ui| costs::explain(ui, plan));
            let report = view.report.emitter_of(&effect, emitter);
            let alive = report.map(|it| it.alive).filter(|&alive| alive > 0).map(widgets::grouped);
            ui.add_space(theme::GAP);
            ui.label(theme::muted(alive.unwrap_or_default()).font(theme::SMALL));
        };
        self.inspector.show(ui, &self.project, &self.selected, &view.tier, &mut decorate, actions);
        self.preview.solo_mute = solo_mute;
    }

    fn listing(&self, ui: &mut Ui) {
        fn listings(plan: &EmitterPlan) -> impl Iterator<Item = (String, &str)> {
            let kinds = [("recipe", &plan.recipes), ("WGSL", &plan.wgsl)];
            kinds.into_iter().flat_map(move |(kind, listings)| {
                listings.iter().map(move |it| {
                    (format!("{}: {} ({kind})", plan.name, it.name), it.text.as_str())
                })
            })
        }
        let plans =
            self.selected_effect().and_then(|effect| self.preview.main_view().plans.get(effect));
        let all: Vec<_> =
            plans.into_iter().flat_map(|plans| plans.iter()).flat_map(listings).collect();
        let id = egui::Id::unique(("listing", &self.selected));
        let chosen: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let Some((name, text)) = all.iter().find(|(name, _)| *name == chosen).or(all.first())
        else {
            return widgets::placeholder(ui, "Nothing is generated on this tier.");
        };
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Copy").clicked() {
                    ui.ctx().copy_text((*text).into());
                }
                let menu = ComboBox::from_id_salt(id)
                    .width(ui.available_width())
                    .truncate()
                    .selected_text(name);
                let menu = menu.show_ui(ui, |ui| {
                    for (option, _) in &all {
                        if ui.selectable_label(option == name, option).clicked() {
                            ui.data_mut(|data| data.insert_temp(id, option.clone()));
                        }
                    }
                });
                menu.response.accessible_name("Listing");
            });
        });
        code::generated_code(ui, text);
    }
}
