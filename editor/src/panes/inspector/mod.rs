//! The inspector, which shows an effect file as controls.

mod row;

use std::sync::Arc;

use egui::{
    Align, Layout, Popup, RichText, ScrollArea, Sense, Ui, collapsing_header::CollapsingState,
};
use mizzle::Source;

use self::row::Rows;
use crate::{
    command::Action,
    files::Project,
    icon,
    outline::{Addition, Group, GroupKind, Outline, Section},
    panes::tiers::TierTable,
    theme, widgets,
};

/// The outline of the selected file, which is read again only when its text changes.
#[derive(Default)]
pub struct Inspector {
    path: String,
    text: Arc<str>,
    /// The outline of the last text that parsed. It is shown disabled while the text has a syntax
    /// error.
    outline: Option<Outline>,
    is_stale: bool,
}

impl Inspector {
    /// `decorate` is called with each emitter's name, to add widgets to that emitter's header.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        project: &Project,
        path: &str,
        tier: &str,
        decorate: &mut dyn FnMut(&mut Ui, &str),
        actions: &mut Vec<Action>,
    ) {
        self.sync(project, path);
        let Some(outline) = &self.outline else {
            return widgets::placeholder(ui, "The controls appear once the file can be read.");
        };
        let tiers: Vec<_> = project.pack().tiers().iter().map(|tier| tier.name.clone()).collect();
        let mut rows = Rows { path, tiers: &tiers, tier, table: &TierTable::of(project), actions };
        ScrollArea::vertical().id_salt(path).auto_shrink(false).show(ui, |ui| {
            if self.is_stale {
                ui.disable();
            }
            ui.spacing_mut().item_spacing.y = theme::GAP;
            for (index, group) in outline.groups.iter().enumerate() {
                let builder = egui::UiBuilder::new().id_salt((path, index));
                ui.scope_builder(builder, |ui| {
                    theme::card().show(ui, |ui| show_group(ui, group, &mut rows, decorate))
                });
            }
            let add = egui::Button::new(theme::muted(format!("{}  Add emitter", icon::PLUS)))
                .fill(theme::RAISED);
            if ui
                .add_sized([ui.available_width(), theme::ROW + theme::GAP], add)
                .accessible_name("Add emitter")
                .clicked()
            {
                rows.edit(outline.new_emitter.clone());
            }
        });
    }

    fn sync(&mut self, project: &Project, path: &str) {
        if self.path != path {
            *self = Self { path: path.into(), ..Self::default() };
        }
        let Some(text) = project.documents().get(path).map(|document| document.text()) else {
            return;
        };
        if !Arc::ptr_eq(&self.text, text) {
            self.text = text.clone();
            let source = Source { name: path.into(), text: text.clone() };
            let outline = Outline::read(&source, &project.pack().tiers()[0].name).ok();
            self.is_stale = outline.is_none();
            self.outline = outline.or(self.outline.take());
        }
    }
}

fn show_group(
    ui: &mut Ui,
    group: &Group,
    rows: &mut Rows,
    decorate: &mut dyn FnMut(&mut Ui, &str),
) {
    ui.set_width(ui.available_width());
    ui.spacing_mut().item_spacing.y = 3.0;
    let id = ui.make_persistent_id(&group.title);
    let mut state =
        CollapsingState::load_with_default_open(ui.ctx(), id, group.kind != GroupKind::Function);
    let header = ui.scope_builder(egui::UiBuilder::new().sense(Sense::CLICK), |ui| {
        ui.horizontal(|ui| {
            ui.label(theme::muted(if state.is_open() {
                icon::CARET_DOWN
            } else {
                icon::CARET_RIGHT
            }));
            ui.label(theme::strong(&group.title));
            match group.kind {
                GroupKind::Function => drop(ui.label(theme::muted("function"))),
                GroupKind::Grid => drop(ui.label(theme::muted("grid"))),
                _ => {}
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                add_menu(ui, &group.title, &group.sections[0], rows);
                if group.kind == GroupKind::Emitter {
                    decorate(ui, &group.title);
                }
            });
        });
    });
    widgets::name_button(&header.response, &format!("Fold {}", group.title), state.is_open());
    if header.response.clicked() {
        state.toggle(ui);
    }
    state.show_body_unindented(ui, |ui| {
        for (index, section) in group.sections.iter().enumerate() {
            ui.push_id(index, |ui| show_section(ui, &group.title, section, rows));
        }
    });
}

fn show_section(ui: &mut Ui, group: &str, section: &Section, rows: &mut Rows) {
    let name = [group, &section.title].join(" ");
    if !section.title.is_empty() {
        ui.horizontal(|ui| {
            ui.label(
                theme::caption(&section.title)
                    .color(theme::ACCENT.lerp_to_gamma(theme::MUTED, 0.4)),
            );
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                add_menu(ui, &name, section, rows);
                let rest = ui.available_rect_before_wrap();
                ui.painter().hline(rest.x_range(), rest.center().y, (1.0, theme::CONTROL));
            });
        });
    }
    // Per-pixel code is long and seldom tuned, so it starts folded.
    let mut folded_at = None;
    for (index, row) in section.rows.iter().enumerate() {
        folded_at.take_if(|depth| row.depth <= *depth);
        if folded_at.is_some() {
            continue;
        }
        if !(row.pieces.is_empty() && ["shade", "place"].contains(&&*row.label)) {
            ui.push_id(index, |ui| rows.show(ui, row, name.trim_end()));
            continue;
        }
        let id = ui.make_persistent_id(&row.label);
        let mut state = CollapsingState::load_with_default_open(ui.ctx(), id, false);
        let caret = if state.is_open() { icon::CARET_DOWN } else { icon::CARET_RIGHT };
        let fold = egui::Button::new(theme::muted(format!("{caret} {}", row.label))).frame(false);
        if ui.add(fold).accessible_name(format!("Fold {name} {}", row.label)).clicked() {
            state.toggle(ui);
            state.store(ui.ctx());
        }
        folded_at = (!state.is_open()).then_some(row.depth);
    }
}

fn add_menu(ui: &mut Ui, name: &str, section: &Section, rows: &mut Rows) {
    let Section { title, additions, removal, .. } = section;
    if additions.is_empty() && removal.is_none() {
        return;
    }
    let button = widgets::icon_button(ui, icon::PLUS, &format!("Add to {name}"), false);
    Popup::menu(&button).show(|ui| {
        let height = ui.ctx().content_rect().height() * 0.75;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(theme::GAP, 0.0);
            for Addition { label, meaning, splices } in additions {
                let item = ui.button(RichText::new(label).font(theme::SMALL_CODE));
                if item.on_hover_text(*meaning).clicked() {
                    rows.edit(splices.clone());
                }
            }
            ui.separator();
            let remove = format!("Remove {}", if title.is_empty() { name } else { title });
            if ui.button(RichText::new(remove).color(theme::ERROR)).clicked() {
                rows.edit(removal.clone());
            }
        });
    });
}
