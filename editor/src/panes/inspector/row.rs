//! One statement as a label and its controls.

use egui::{Align, Button, ComboBox, Label, Layout, RichText, Sense, Ui, vec2};

use crate::{
    command::Action,
    files::Splice,
    icon,
    outline::{Curve, Piece, Row, Tiered},
    panes::tiers::TierTable,
    theme, widgets,
};

const LABEL_WIDTH: f32 = 84.0;
/// The least width of a control among code.
const INLINE_WIDTH: f32 = 24.0;
const NESTING: f32 = 10.0;

/// The context for showing the rows of one file.
pub(super) struct Rows<'a> {
    pub path: &'a str,
    /// The names of the pack's tiers.
    pub tiers: &'a [String],
    /// The name of the main view's tier.
    pub tier: &'a str,
    pub table: &'a TierTable<'a>,
    pub actions: &'a mut Vec<Action>,
}

impl Rows<'_> {
    pub fn edit(&mut self, splices: impl IntoIterator<Item = Splice>) {
        let splices: Vec<_> = splices.into_iter().collect();
        if !splices.is_empty() {
            self.actions.push(Action::Edit(self.path.into(), splices));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, row: &Row, section: &str) {
        let name = format!("{section} {}", row.label);
        ui.horizontal_top(|ui| {
            let indent = NESTING * row.depth.min(4) as f32;
            ui.allocate_ui_with_layout(
                vec2(LABEL_WIDTH, theme::ROW),
                Layout::left_to_right(Align::Center),
                |ui| {
                    ui.set_min_size(vec2(LABEL_WIDTH, theme::ROW));
                    ui.add_space(indent);
                    self.label(ui, row, &name);
                },
            );
            ui.vertical(|ui| match (&row.pieces[..], &row.range) {
                ([Piece::Number(number)], Some(ends)) => {
                    let field = ui.horizontal(|ui| widgets::range_field(ui, number, ends, &name));
                    self.edit(field.inner);
                }
                (pieces, _) => self.value(ui, pieces, &name),
            });
        });
    }

    fn label(&mut self, ui: &mut Ui, row: &Row, name: &str) {
        let is_keyword = ["if", "else", "else if", "for"].contains(&&*row.label);
        let color = if is_keyword {
            theme::token_color(mizzle::syntax::TokenKind::Keyword)
        } else {
            theme::TEXT
        };
        let label = Label::new(RichText::new(&row.label).color(color))
            .truncate()
            .show_tooltip_when_elided(false);
        let response =
            ui.add(label.sense(Sense::CLICK)).accessible_name(format!("Options of {name}"));
        let response = response.on_hover_cursor(egui::CursorIcon::ContextMenu).on_hover_ui(|ui| {
            ui.label(theme::strong(&row.label));
            if let Some(meaning) = &row.meaning {
                ui.label(meaning);
            }
            ui.label(theme::muted("Click for options."));
        });
        let toggle = (response.clicked() || response.secondary_clicked())
            .then_some(egui::SetOpenCommand::Toggle);
        egui::Popup::menu(&response).open_memory(toggle).show(|ui| {
            for variation in &row.variations {
                if ui.button(variation.label).clicked() {
                    self.edit([variation.splice.clone()]);
                }
            }
            if ui.button("Show in code").clicked() {
                self.actions.push(Action::Reveal(self.path.into(), row.span.clone()));
            }
            if row.removal.is_some() && ui.button("Remove").clicked() {
                self.edit(row.removal.clone());
            }
        });
    }

    /// An expression on one line, then an editor for each curve and tier table in it.
    fn value(&mut self, ui: &mut Ui, pieces: &[Piece], name: &str) {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 5.0;
        match pieces {
            [Piece::Curve(Curve { input, .. })] if is_code(input, "t") => {}
            [Piece::Tiered(_) | Piece::Budget(_)] => {}
            [only] => drop(ui.horizontal(|ui| self.control(ui, only, name, ui.available_width()))),
            _ => match number_group(pieces) {
                Some((kind, numbers)) => self.numbers(ui, kind, &numbers, name),
                None => drop(ui.horizontal_wrapped(|ui| self.inline(ui, pieces, name, &mut 0))),
            },
        }
        for (index, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Curve(curve) => drop(ui.push_id(index, |ui| self.curve(ui, curve, name))),
                Piece::Tiered(tiered) => {
                    drop(ui.push_id(index, |ui| self.tiered(ui, tiered, name)))
                }
                Piece::Budget(budget) => {
                    let (table, tier) = (self.table, self.tier);
                    ui.push_id(index, |ui| {
                        self.columns(ui, tier, |rows, ui, column| {
                            ui.horizontal(|ui| {
                                table.budget_field(ui, column, budget, rows.actions)
                            });
                        });
                    });
                }
                _ => {}
            }
        }
    }

    /// A vector or a random range, as fields that share the width.
    fn numbers(&mut self, ui: &mut Ui, kind: NumberGroup, numbers: &[&Piece], name: &str) {
        ui.horizontal(|ui| {
            if kind == NumberGroup::Random {
                ui.label(theme::muted(icon::DICE_FIVE)).on_hover_text("Random, between these two");
            }
            let gaps = ui.spacing().item_spacing.x * (numbers.len() - 1) as f32;
            let width = ((ui.available_width() - gaps) / numbers.len() as f32).floor();
            for (index, number) in numbers.iter().enumerate() {
                let corner = ui.cursor().left_top();
                self.control(ui, number, &format!("{name} {}", index + 1), width);
                if kind == NumberGroup::Vector {
                    let mark = egui::Rect::from_min_size(
                        corner + vec2(3.0, 6.0),
                        vec2(2.0, theme::ROW - 12.0),
                    );
                    ui.painter().rect_filled(mark, 1, theme::AXES[index % 3]);
                }
            }
        });
    }

    fn inline(&mut self, ui: &mut Ui, pieces: &[Piece], name: &str, count: &mut usize) {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (index, piece) in pieces.iter().enumerate() {
            if let (Piece::Number(number), Some(Piece::Code(after))) =
                (piece, pieces.get(index + 1))
            {
                keep_together(ui, &number.set(number.value).text, after);
            }
            *count += usize::from(!matches!(piece, Piece::Code(_)));
            match piece {
                Piece::Curve(curve) => {
                    code(ui, "curve(", theme::ACCENT);
                    self.inline(ui, &curve.input, name, count);
                    code(ui, ")", theme::ACCENT);
                }
                _ => self.control(ui, piece, &format!("{name} {count}"), INLINE_WIDTH),
            }
        }
    }

    fn control(&mut self, ui: &mut Ui, piece: &Piece, name: &str, width: f32) {
        let splice = match piece {
            Piece::Number(number) => widgets::number_field(ui, number, name, width).1,
            Piece::Color(color) => widgets::color_button(ui, color, name, width),
            Piece::Switch(switch) => {
                let mut value = switch.value;
                ui.checkbox(&mut value, "")
                    .accessible_name(name)
                    .changed()
                    .then(|| switch.set(value))
            }
            Piece::Choice(choice) => {
                let mut value = choice.value;
                let menu = ComboBox::from_id_salt(name).width(width).selected_text(value).show_ui(
                    ui,
                    |ui| {
                        for &option in &choice.options {
                            ui.selectable_value(&mut value, option, option);
                        }
                    },
                );
                menu.response.accessible_name(name);
                (value != choice.value).then(|| choice.set(value))
            }
            Piece::Code(text) if ui.layout().main_wrap => return code(ui, text, theme::MUTED),
            Piece::Code(text) => {
                return drop(ui.horizontal_wrapped(|ui| code(ui, text, theme::MUTED)));
            }
            Piece::Curve(_) => {
                return drop(ui.horizontal_wrapped(|ui| {
                    self.inline(ui, std::slice::from_ref(piece), name, &mut 0)
                }));
            }
            Piece::Tiered(_) => return code(ui, "tier", theme::ACCENT),
            Piece::Budget(budget) => return code(ui, &format!("budget.{budget}"), theme::ACCENT),
        };
        self.edit(splice);
    }

    fn curve(&mut self, ui: &mut Ui, curve: &Curve, name: &str) {
        let id = ui.make_persistent_id("selected key");
        let mut selected = ui.data(|data| data.get_temp(id)).unwrap_or(0);
        let splices = widgets::curve_editor(ui, curve, name, &mut selected);
        self.edit(splices);
        ui.data_mut(|data| data.insert_temp(id, selected));

        let index = selected.min(curve.keys.len() - 1);
        let key = &curve.keys[index];
        ui.push_id(index, |ui| {
            ui.horizontal_top(|ui| {
                ui.add_sized([14.0, theme::ROW], Label::new(theme::muted("at")));
                let splice = widgets::number_field(ui, &key.at, &format!("{name} key at"), 44.0).1;
                self.edit(splice);
                ui.vertical(|ui| self.value(ui, &key.pieces, &format!("{name} key value")));
            });
        });
    }

    fn tiered(&mut self, ui: &mut Ui, tiered: &Tiered, name: &str) {
        let (tiers, tier) = (self.tiers, self.tier);
        self.columns(ui, tier, |rows, ui, column| {
            let name = format!("{name} on {}", tiers[column]);
            let Some(source) = tiered.source(tiers, column) else { return };
            let (owner, pieces) = &tiered.named[source];
            if *owner == tiers[column] {
                let cell = ui.vertical(|ui| rows.value(ui, pieces, &name)).response;
                if cell.contains_pointer() && ui.input(|input| input.pointer.secondary_clicked()) {
                    rows.edit(tiered.remove(source).unwrap_or_default());
                }
                return;
            }
            let text = match &pieces[..] {
                [Piece::Number(number)] => number.set(number.value).text,
                [Piece::Choice(choice)] => choice.value.into(),
                _ => "same".into(),
            };
            let button =
                Button::new(RichText::new(text).color(theme::FAINT)).fill(theme::PANEL).truncate();
            let response = ui
                .add_sized([ui.available_width(), theme::ROW], button)
                .accessible_name(format!("Set {name}"));
            let help = format!(
                "The same as on {owner}. Click to give it a value of its own, and right-click that \
                 to undo it."
            );
            if response.on_hover_text(help).clicked() {
                rows.edit(tiered.add_tier(tiers, column));
            }
        });
    }

    /// A column for each tier, under its name.
    fn columns(
        &mut self,
        ui: &mut Ui,
        current: &str,
        mut cell: impl FnMut(&mut Self, &mut Ui, usize),
    ) {
        let tiers = self.tiers;
        ui.spacing_mut().item_spacing = vec2(3.0, 1.0);
        ui.columns(tiers.len(), |columns| {
            for (index, (ui, tier)) in columns.iter_mut().zip(tiers).enumerate() {
                let color = if tier == current { theme::ACCENT } else { theme::FAINT };
                ui.vertical_centered(|ui| {
                    ui.add(
                        Label::new(RichText::new(tier).font(theme::SMALL).color(color)).truncate(),
                    )
                });
                ui.push_id(index, |ui| cell(self, ui, index));
            }
        });
    }
}

fn code(ui: &mut Ui, text: &str, color: egui::Color32) {
    ui.spacing_mut().item_spacing.x = 0.0;
    // A word at a time, so that lines break between words and sit level with the fields.
    for word in text.split_inclusive([' ', '(']) {
        ui.add(Label::new(RichText::new(word).font(theme::SMALL_CODE).color(color)).extend());
    }
}

/// Starts a new line if the comma or bracket after a field would otherwise wrap without the field.
fn keep_together(ui: &mut Ui, field: &str, after: &str) {
    let closers = &after[..after.len() - after.trim_start_matches([',', ')', ' ']).len()];
    let width =
        |text: &str, font| ui.painter().layout_no_wrap(text.into(), font, theme::TEXT).size().x;
    let field = (width(field, theme::BODY) + 2.0 * ui.spacing().button_padding.x).max(INLINE_WIDTH);
    if field + width(closers, theme::SMALL_CODE) > ui.available_size_before_wrap().x
        && ui.cursor().left() > ui.max_rect().left()
    {
        ui.end_row();
    }
}

fn is_code(pieces: &[Piece], text: &str) -> bool {
    matches!(pieces, [Piece::Code(code)] if code == text)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NumberGroup {
    Vector,
    Random,
}

/// The numbers of `(1, 2, 3)` or `rand(1, 2)`.
fn number_group(pieces: &[Piece]) -> Option<(NumberGroup, Vec<&Piece>)> {
    let shape = pieces.iter().map(|piece| match piece {
        Piece::Code(code) => code,
        Piece::Number(_) => "0",
        _ => "?",
    });
    let kind = match &*shape.collect::<String>() {
        "(0, 0)" | "(0, 0, 0)" => NumberGroup::Vector,
        "rand(0, 0)" => NumberGroup::Random,
        _ => return None,
    };
    Some((kind, pieces.iter().skip(1).step_by(2).collect()))
}
