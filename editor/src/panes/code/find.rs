//! The bar for finding and replacing.

use std::ops::Range;

use egui::{Key, TextEdit, Ui};

use crate::{files::Splice, icon, theme, widgets};

#[derive(Default)]
pub(super) struct Find {
    is_open: bool,
    wants_focus: bool,
    query: String,
    replacement: String,
    current: usize,
}

impl Find {
    pub fn open(&mut self) {
        self.is_open = true;
        self.wants_focus = true;
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// The matches of the search text in `text`, ignoring ASCII case.
    pub fn matches(&self, text: &str) -> Vec<Range<usize>> {
        if !self.is_open || self.query.is_empty() {
            return Vec::new();
        }
        let text = text.to_ascii_lowercase();
        let query = self.query.to_ascii_lowercase();
        text.match_indices(&query).map(|(start, _)| start..start + query.len()).collect()
    }

    /// Shows the bar. Returns the match to select, in a frame that moves to another match.
    pub fn show(&mut self, ui: &mut Ui, text: &mut String) -> Option<Range<usize>> {
        if !self.is_open {
            return None;
        }
        let mut step = None;
        let width = (ui.available_width() - 150.0).max(60.0);
        ui.horizontal(|ui| {
            let id = ui.make_persistent_id("needle");
            if std::mem::take(&mut self.wants_focus) {
                ui.memory_mut(|memory| memory.request_focus(id));
                super::select(ui, id, &self.query, 0..self.query.len());
            }
            let field = ui.add(
                TextEdit::singleline(&mut self.query).id(id).hint_text("Find").desired_width(width),
            );
            let field = field.accessible_name("Find");
            let (enter, shift) =
                ui.input(|input| (input.key_pressed(Key::Enter), input.modifiers.shift));
            if field.changed() {
                self.current = 0;
                step = Some(0);
            } else if field.lost_focus() && enter {
                step = Some(if shift { -1 } else { 1 });
                field.request_focus();
            }

            ui.spacing_mut().item_spacing.x = 0.0;
            for (icon, name, by) in
                [(icon::CARET_UP, "Previous match", -1), (icon::CARET_DOWN, "Next match", 1)]
            {
                if widgets::icon_button(ui, icon, name, false).clicked() {
                    step = Some(by);
                }
            }
            let is_closed = widgets::icon_button(ui, icon::X, "Close find", false).clicked();
            self.is_open = !is_closed && !ui.input(|input| input.key_pressed(Key::Escape));
            let count = self.matches(text).len();
            self.current = (self.current as isize + step.unwrap_or(0))
                .rem_euclid(count.max(1) as isize) as usize;
            ui.label(theme::muted(format!(" {} of {count}", count.min(self.current + 1))));
        });
        ui.horizontal(|ui| {
            let field = TextEdit::singleline(&mut self.replacement).hint_text("Replace with");
            ui.add(field.desired_width(width)).accessible_name("Replace with");
            let all: Vec<_> = self
                .matches(text)
                .into_iter()
                .map(|at| Splice::new(at, &self.replacement))
                .collect();
            if ui.button("Replace").clicked()
                && let Some(one) = all.get(self.current)
            {
                *text = one.applied_to(text);
                step = Some(0);
            } else if ui.button("All").accessible_name("Replace all").clicked() {
                *text = Splice::all_applied_to(&all, text);
            }
        });
        step.and_then(|_| self.matches(text).get(self.current).cloned())
    }
}
