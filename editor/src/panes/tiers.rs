//! The tier table, as a view of `tiers.ron`.

use egui::{Button, Grid, RichText, ScrollArea, TextEdit, Ui};

use crate::{
    command::Action,
    files::{Project, Splice, TIERS},
    outline::{TierRow, tier_rows},
    theme, widgets,
};

const COLUMN: f32 = 84.0;

pub struct TierTable<'a> {
    path: &'a str,
    text: &'a str,
    rows: Vec<TierRow>,
}

impl<'a> TierTable<'a> {
    pub fn of(project: &'a Project) -> Self {
        let (path, text) = project.tier_table().map_or((TIERS, ""), |(path, it)| (path, it.text()));
        Self { path, text, rows: tier_rows(text) }
    }

    /// `current` names the tier in the viewport.
    pub fn show(&self, ui: &mut Ui, current: &str, actions: &mut Vec<Action>) {
        if self.rows.is_empty() {
            return widgets::placeholder(ui, "The table appears once tiers.ron can be read.");
        }
        let mut budgets = Vec::new();
        for (name, _) in self.rows.iter().flat_map(|row| &row.numbers) {
            if !budgets.contains(&name) {
                budgets.push(name);
            }
        }
        ScrollArea::both().id_salt("tier table").auto_shrink(false).show(ui, |ui| {
            Grid::new("tiers")
                .min_col_width(COLUMN)
                .max_col_width(COLUMN)
                .spacing([theme::GAP, 3.0])
                .show(ui, |ui| {
                    ui.label("");
                    for row in &self.rows {
                        let color = if row.name == current { theme::ACCENT } else { theme::MUTED };
                        ui.add_sized(
                            [COLUMN, theme::ROW],
                            egui::Label::new(theme::caption(&row.name).color(color)).truncate(),
                        );
                    }
                    ui.end_row();

                    ui.label("compute")
                        .on_hover_text("Whether emitters may become compute kernels.");
                    for TierRow { name, compute, .. } in &self.rows {
                        let mut is_on = compute.as_ref().is_some_and(|switch| switch.value);
                        let check = ui.vertical_centered(|ui| ui.checkbox(&mut is_on, "")).inner;
                        if check.accessible_name(format!("compute on {name}")).changed() {
                            self.edit(
                                compute.iter().map(|switch| switch.set(is_on)).collect(),
                                actions,
                            );
                        }
                    }
                    ui.end_row();

                    for budget in &budgets {
                        ui.label(*budget)
                            .on_hover_text(format!("Effects read this as budget.{budget}"));
                        for index in 0..self.rows.len() {
                            self.budget_field(ui, index, budget, actions);
                        }
                        ui.end_row();
                    }
                    if let Some(name) = new_budget(ui).filter(|name| !budgets.contains(&name)) {
                        self.edit(
                            self.rows
                                .iter()
                                .flat_map(|row| row.add_budget(self.text, &name, 100.0))
                                .collect(),
                            actions,
                        );
                    }
                });
        });
    }

    /// The field for one budget of the tier at `index`, which fills the available width.
    pub fn budget_field(&self, ui: &mut Ui, index: usize, budget: &str, actions: &mut Vec<Action>) {
        let Some(row) = self.rows.get(index) else { return };
        let name = format!("{budget} on {}", row.name);
        let width = ui.available_width().min(2.0 * COLUMN);
        if let Some(number) = row.number(budget) {
            let (response, splice) = widgets::number_field(ui, number, &name, width);
            response.on_hover_text(format!("budget.{budget}, in {}", self.path));
            return self.edit(splice.into_iter().collect(), actions);
        }
        let button = Button::new(RichText::new("add").color(theme::FAINT)).fill(theme::WELL);
        if ui
            .add_sized([width, theme::ROW], button)
            .accessible_name(format!("Add {name}"))
            .clicked()
        {
            self.edit(row.add_budget(self.text, budget, 0.0), actions);
        }
    }

    fn edit(&self, splices: Vec<Splice>, actions: &mut Vec<Action>) {
        if !splices.is_empty() {
            actions.push(Action::Edit(self.path.into(), splices));
        }
    }
}

/// The field for a new budget's name. Returns the name when Enter is pressed.
fn new_budget(ui: &mut Ui) -> Option<String> {
    let id = ui.make_persistent_id("new budget");
    let mut name: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let field =
        ui.add(TextEdit::singleline(&mut name).hint_text("+ budget")).accessible_name("New budget");
    name.retain(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit());
    let is_done =
        is_name && field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    let done = is_done.then(|| std::mem::take(&mut name));
    ui.data_mut(|data| data.insert_temp(id, name));
    done
}
