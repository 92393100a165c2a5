//! Completion, signatures and hover, over the code.

use std::ops::Range;

use egui::{
    Align2, Area, Button, Frame, Id, Key, Modifiers, Order, RichText, TextFormat, Ui,
    text::LayoutJob, vec2,
};
use mizzle::{
    Diagnostic,
    assist::{Assist, Completion, Entry, Kind, Signature},
    syntax::TokenKind,
};

use super::LaidOutText;
use crate::{command::Action, files::Project, theme};

const MAX_SHOWN: usize = 8;
const WIDTH: f32 = 300.0;

#[derive(Default)]
pub(super) struct Completer {
    /// The completions in the list. Empty while the list is closed.
    items: Vec<Completion>,
    /// The bytes that the chosen completion replaces.
    replace: Range<usize>,
    selected: usize,
    is_clicked: bool,
    is_asked_for: bool,
}

impl Completer {
    /// Consumes the list's keys before the text field sees them. If an item is chosen, inserts it
    /// and returns the caret's new offset.
    pub fn take_keys(&mut self, ui: &Ui, field: Id, text: &mut String) -> Option<usize> {
        let has_focus = ui.memory(|memory| memory.has_focus(field));
        let take =
            |modifiers, key| has_focus && ui.input_mut(|input| input.consume_key(modifiers, key));
        self.is_asked_for = take(Modifiers::CTRL, Key::Space);
        let count = self.items.len();
        if count == 0 || take(Modifiers::NONE, Key::Escape) {
            self.items.clear();
            return None;
        }
        let down = usize::from(take(Modifiers::NONE, Key::ArrowDown));
        let up = usize::from(take(Modifiers::NONE, Key::ArrowUp));
        self.selected = (self.selected + count + down - up) % count;
        // The list was made before any letters typed in this frame, so it must not be accepted with
        // them.
        let is_typing =
            ui.input(|input| input.events.iter().any(|it| matches!(it, egui::Event::Text(_))));
        let is_chosen =
            !is_typing && (take(Modifiers::NONE, Key::Tab) || take(Modifiers::NONE, Key::Enter));
        if !(std::mem::take(&mut self.is_clicked) || is_chosen) {
            return None;
        }
        let choice = std::mem::take(&mut self.items).swap_remove(self.selected);
        text.get(self.replace.clone())?;
        text.replace_range(self.replace.clone(), &choice.insert);
        Some(self.replace.start + choice.caret)
    }

    /// Opens the list when the text has `grown` by part of a word, and updates it when the text has
    /// `changed`. While the list is closed, shows the signature of the enclosing call.
    pub fn show<'a>(
        &mut self,
        ui: &Ui,
        laid_out: &LaidOutText,
        assist: &dyn Fn() -> Assist<'a>,
        grown: bool,
        changed: bool,
    ) {
        let id = Id::unique("completions");
        let is_pointed_at = ui
            .ctx()
            .pointer_latest_pos()
            .and_then(|at| ui.ctx().layer_id_at(at))
            .is_some_and(|layer| layer.id == id);
        let caret =
            if laid_out.output.response.response.has_focus() { laid_out.caret() } else { None };
        match caret {
            Some(caret) if self.is_asked_for || grown || changed && !self.items.is_empty() => {
                let found = assist().complete(caret);
                let word = &laid_out.text[found.replace.range()];
                let in_word = laid_out.text[..caret]
                    .ends_with(|it: char| it.is_alphanumeric() || "_.".contains(it));
                self.items = found.matching(laid_out.text).into_iter().cloned().collect();
                // A finished word is left alone, so that Enter after it starts a line.
                if !self.is_asked_for
                    && (!in_word || self.items.iter().any(|item| item.entry.name == word))
                {
                    self.items.clear();
                }
                self.replace = found.replace.range();
                self.selected = 0;
            }
            Some(caret) if (self.replace.start..=self.replace.end).contains(&caret) => {}
            _ if is_pointed_at => {}
            _ => self.items.clear(),
        }

        let popup = |id, at, pivot| {
            Area::new(id).order(Order::Foreground).fixed_pos(at).pivot(pivot).fade_in(false)
        };
        if !self.items.is_empty() {
            let at = laid_out.rect(self.replace.clone()).left_bottom() + vec2(-12.0, 2.0);
            popup(id, at, Align2::LEFT_TOP)
                .show(ui.ctx(), |ui| Frame::popup(ui.style()).show(ui, |ui| self.list(ui)));
        } else if let Some((caret, signature)) =
            caret.and_then(|caret| Some((caret, assist().signature(caret)?)))
        {
            let at = laid_out.rect(caret..caret).left_top() - vec2(40.0, 4.0);
            if ui.clip_rect().y_range().contains(at.y) {
                let area =
                    popup(Id::unique("signature"), at, Align2::LEFT_BOTTOM).interactable(false);
                area.show(ui.ctx(), |ui| {
                    Frame::popup(ui.style())
                        .show(ui, |ui| ui.add(egui::Label::new(marked(&signature)).extend()))
                });
            }
        }
    }

    fn list(&mut self, ui: &mut Ui) {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 0.0;
        let first = (self.selected + 1).saturating_sub(MAX_SHOWN);
        for (index, Completion { entry, .. }) in
            self.items.iter().enumerate().skip(first).take(MAX_SHOWN)
        {
            let color = theme::token_color(match entry.kind {
                Kind::Function => TokenKind::Function,
                Kind::Keyword => TokenKind::Keyword,
                _ => TokenKind::Name,
            });
            let kind = RichText::new(format!("{:?}", entry.kind).to_lowercase())
                .font(theme::SMALL)
                .color(theme::MUTED);
            let item = Button::selectable(
                index == self.selected,
                RichText::new(&entry.name).font(theme::CODE).color(color),
            );
            let item = ui.add(
                item.right_text(kind).min_size(vec2(WIDTH, theme::ROW)).sense(egui::Sense::CLICK),
            );
            if item.accessible_name(format!("Complete {}", entry.name)).clicked() {
                self.selected = index;
                self.is_clicked = true;
                ui.ctx().request_repaint();
            }
        }
        ui.separator();
        describe(ui, &self.items[self.selected].entry);
    }
}

/// A signature with the current argument highlighted.
fn marked(Signature { entry, parameters, active, .. }: &Signature) -> LayoutJob {
    let text = &entry.signature;
    let active = active.and_then(|index| parameters.get(index)).map_or(0..0, |span| span.range());
    let mut job = LayoutJob::default();
    for (part, color) in [
        (0..active.start, theme::MUTED),
        (active.clone(), theme::ACCENT),
        (active.end..text.len(), theme::MUTED),
    ] {
        job.append(&text[part], 0.0, TextFormat::simple(theme::SMALL_CODE, color));
    }
    job
}

fn describe(ui: &mut Ui, entry: &Entry) {
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.label(RichText::new(&entry.signature).font(theme::SMALL_CODE).color(theme::BRIGHT));
    if !entry.meaning.is_empty() {
        ui.label(theme::muted(entry.meaning.replace('`', "")));
    }
}

/// Explains the word or the diagnostic under the pointer. With the command key, a click goes to the
/// word's declaration.
pub(super) fn hover<'a>(
    ui: &Ui,
    laid_out: &LaidOutText,
    assist: &dyn Fn() -> Assist<'a>,
    diagnostics: &[&Diagnostic],
    project: &Project,
    actions: &mut Vec<Action>,
) {
    let response = &laid_out.output.response.response;
    let Some(pointer) = response.hover_pos() else { return };
    let offset = laid_out
        .offset_of(laid_out.output.galley.cursor_from_pos(pointer - laid_out.output.galley_pos));
    let diagnostic = diagnostics.iter().find(|diagnostic| {
        laid_out.diagnostic_rect(diagnostic).is_some_and(|it| it.contains(pointer))
    });
    let word =
        assist().hover(offset).filter(|(span, _)| laid_out.rect(span.range()).contains(pointer));

    if response.clicked()
        && ui.input(|input| input.modifiers.command)
        && let Some(origin) = word.as_ref().and_then(|(_, entry)| entry.origin.as_ref())
        && let Some(document) = project.documents().get(&origin.path)
    {
        // Offsets in this file count its text without carriage returns.
        let is_here = document.lf_text() == laid_out.text;
        let file_offset =
            |offset| if is_here { document.offset_from_lf_text(offset) } else { offset };
        actions.push(Action::Reveal(
            origin.path.clone(),
            file_offset(origin.span.start)..file_offset(origin.span.end),
        ));
    }
    // Typing hides the tooltip until the pointer moves again.
    let id = response.id.with("typed");
    let now = ui.input(|input| input.time);
    if ui.input(|input| !input.keys_down.is_empty() || response.changed()) {
        ui.data_mut(|data| data.insert_temp(id, now));
    }
    let moved = now - f64::from(ui.input(|input| input.pointer.time_since_last_movement()));
    if (diagnostic.is_some() || word.is_some())
        && ui.data(|data| data.get_temp(id)).is_none_or(|typed: f64| typed < moved)
    {
        response.clone().on_hover_ui_at_pointer(|ui| match (diagnostic, &word) {
            (Some(diagnostic), _) => {
                ui.colored_label(theme::severity_color(diagnostic.severity), &diagnostic.message);
                if let Some(hint) = &diagnostic.hint {
                    ui.label(hint);
                }
            }
            (None, Some((_, entry))) => describe(ui, entry),
            (None, None) => {}
        });
    }
}
