//! The code pane, which edits a file as text.

mod assist;
mod find;
mod highlight;
mod indent;

use std::ops::Range;

use egui::{
    Align, Align2, EventFilter, Frame, Id, Margin, Rect, ScrollArea, Stroke, TextEdit, Ui, pos2,
    text::{CCursor, CCursorRange},
    text_edit::TextEditOutput,
    vec2,
};
use mizzle::{Diagnostic, assist::Assist, pack::effect_name};

pub use highlight::generated_code;

use self::{assist::Completer, find::Find};
use crate::{command::Action, files::Project, panes::problems, theme};

const GUTTER: f32 = 42.0;
const MAX_HIGHLIGHTED_MATCHES: usize = 500;

/// The code pane's state. Its offsets count bytes of the text with `\n` for every line ending.
#[derive(Default)]
pub struct CodePane {
    /// What to select and scroll to when the pane is next shown.
    pending: Option<Range<usize>>,
    wants_focus: bool,
    find: Find,
    completer: Completer,
}

impl CodePane {
    /// Selects and scrolls to `range` of `text`, which has the file's own line endings.
    pub fn reveal(&mut self, text: &str, range: Range<usize>, focus: bool) {
        let plain = |at| {
            let before = &text[..text.floor_char_boundary(at)];
            before.len() - before.matches("\r\n").count()
        };
        self.pending = Some(plain(range.start)..plain(range.end));
        self.wants_focus = focus;
    }

    pub fn open_find(&mut self) {
        self.find.open();
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        project: &Project,
        path: &str,
        diagnostics: &[&Diagnostic],
        actions: &mut Vec<Action>,
    ) {
        let Some(document) = project.documents().get(path) else { return };
        let before = document.lf_text();
        let id = Id::unique(("code", path));
        let mut text = before.clone();
        let was_finding = self.find.is_open();
        if let Some(found) = self.find.show(ui, &mut text) {
            self.pending = Some(found);
        }
        self.wants_focus |= was_finding && !self.find.is_open();
        if let Some(caret) = self.completer.take_keys(ui, id, &mut text) {
            self.pending = Some(caret..caret);
            self.wants_focus = true;
        }

        Frame::new().fill(theme::WELL).corner_radius(theme::RADIUS).show(ui, |ui| {
            let size = ui.available_size();
            ScrollArea::both().id_salt(id).auto_shrink(false).show(ui, |ui| {
                let behind = ui.painter().add(egui::Shape::Noop);
                let revealed = self.pending.take().map(|range| select(ui, id, &text, range));
                if std::mem::take(&mut self.wants_focus) {
                    ui.memory_mut(|memory| memory.request_focus(id));
                }
                let untyped = text.clone();
                let output = text_field(ui, id, &mut text, path, size);
                let laid_out = LaidOutText { output: &output, text: output.galley.text() };
                if let Some(cursor) = revealed {
                    let caret = output
                        .galley
                        .pos_from_cursor(cursor)
                        .translate(output.galley_pos.to_vec2());
                    ui.scroll_to_rect(caret.expand2(vec2(GUTTER + 20.0, 60.0)), None);
                }
                ui.painter().set(
                    behind,
                    laid_out.backgrounds(ui, diagnostics, &self.find.matches(laid_out.text)),
                );
                laid_out.paint_diagnostics(ui, diagnostics);
                laid_out.paint_gutter(ui, diagnostics);

                if effect_name(path).is_some() {
                    let assist = || Assist::new(project.pack(), path, laid_out.text);
                    self.completer.show(
                        ui,
                        &laid_out,
                        &assist,
                        text.len() > untyped.len(),
                        text != untyped,
                    );
                    assist::hover(ui, &laid_out, &assist, diagnostics, project, actions);
                }
                if let Some(caret) = laid_out
                    .caret()
                    .and_then(|caret| indent::after_typing(&untyped, &mut text, caret))
                {
                    select(ui, id, &text, caret..caret);
                }
            });
        });
        if text != before {
            actions.push(Action::Type(path.into(), document.splice_from_lf_text(&text)));
        }
    }
}

fn text_field(
    ui: &mut Ui,
    id: Id,
    text: &mut String,
    path: &str,
    size: egui::Vec2,
) -> TextEditOutput {
    let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _width: f32| {
        ui.painter().layout_job(highlight::effect(text.as_str(), path))
    };
    let filter =
        EventFilter { tab: true, escape: true, horizontal_arrows: true, vertical_arrows: true };
    let margin = Margin { left: GUTTER as i8 + 6, right: 24, top: theme::PADDING, bottom: 48 };
    let mut output = TextEdit::multiline(text)
        .id(id)
        .font(theme::CODE)
        .event_filter(filter)
        .frame(Frame::new().inner_margin(margin))
        .desired_width(size.x)
        .min_size(size)
        .layouter(&mut layouter)
        .show(ui);
    output.response.response.clone().accessible_name("Source code");
    // egui's own undo is turned off, because one history covers the code and the controls.
    output.state.clear_undoer();
    output
}

fn cursor_at(text: &str, offset: usize) -> CCursor {
    CCursor::new(text[..text.floor_char_boundary(offset)].chars().count())
}

fn select(ui: &Ui, id: Id, text: &str, range: Range<usize>) -> CCursor {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    let start = cursor_at(text, range.start);
    state.cursor.set_char_range(Some(CCursorRange::two(start, cursor_at(text, range.end))));
    state.store(ui.ctx(), id);
    start
}

/// The text as it was laid out in this frame.
struct LaidOutText<'a> {
    output: &'a TextEditOutput,
    text: &'a str,
}

impl LaidOutText<'_> {
    fn offset_of(&self, cursor: CCursor) -> usize {
        self.text.char_indices().nth(cursor.index.0).map_or(self.text.len(), |(offset, _)| offset)
    }

    fn caret(&self) -> Option<usize> {
        Some(self.offset_of(self.output.cursor_range?.single()?))
    }

    /// Where a range within one line is on the screen.
    fn rect(&self, range: Range<usize>) -> Rect {
        let edge = |offset| self.output.galley.pos_from_cursor(cursor_at(self.text, offset));
        edge(range.start).union(edge(range.end)).translate(self.output.galley_pos.to_vec2())
    }

    /// Where a line is on the screen, counting from 1.
    fn line(&self, line: usize) -> Option<Rect> {
        let row = self.output.galley.rows.get(line.checked_sub(1)?)?;
        Some(row.rect().translate(self.output.galley_pos.to_vec2()))
    }

    fn diagnostic_rect(&self, diagnostic: &Diagnostic) -> Option<Rect> {
        let rect = self.rect(diagnostic.span_in(self.text)?.range());
        Some(rect.with_max_x(rect.right().max(rect.left() + theme::GAP)))
    }

    fn backgrounds(
        &self,
        ui: &Ui,
        diagnostics: &[&Diagnostic],
        found: &[Range<usize>],
    ) -> Vec<egui::Shape> {
        let across = |line: Rect, fill| {
            egui::Shape::rect_filled(
                Rect::from_x_y_ranges(ui.clip_rect().x_range(), line.y_range()),
                0,
                fill,
            )
        };
        let mut shapes = Vec::new();
        if let Some(caret) = self.caret() {
            shapes.push(across(self.rect(caret..caret), theme::PANEL));
        }
        for diagnostic in diagnostics {
            if let Some(line) = self.line(diagnostic.line) {
                shapes.push(across(
                    line,
                    theme::severity_color(diagnostic.severity).gamma_multiply(0.1),
                ));
            }
        }
        for range in found.iter().take(MAX_HIGHLIGHTED_MATCHES) {
            let fill = theme::WARNING.gamma_multiply(0.22);
            shapes.push(egui::Shape::rect_filled(self.rect(range.clone()), 2, fill));
        }
        shapes
    }

    fn paint_diagnostics(&self, ui: &Ui, diagnostics: &[&Diagnostic]) {
        for (index, diagnostic) in diagnostics.iter().enumerate() {
            let Some((rect, line)) =
                self.diagnostic_rect(diagnostic).zip(self.line(diagnostic.line))
            else {
                continue;
            };
            let wave = (0..=(rect.width() / 2.0) as u16).map(|step| {
                pos2(rect.left() + 2.0 * f32::from(step), rect.bottom() - 2.0 * f32::from(step % 2))
            });
            let color = theme::severity_color(diagnostic.severity);
            ui.painter().line(wave.collect(), Stroke::new(1.0, color));
            if diagnostics[..index].iter().all(|earlier| earlier.line != diagnostic.line) {
                let note = diagnostic.hint.as_ref().unwrap_or(&diagnostic.message);
                let at = line.right_center() + vec2(18.0, 0.0);
                ui.painter().text(at, Align2::LEFT_CENTER, note, theme::SMALL, color);
            }
        }
    }

    /// Paints the line numbers, which stay in view when the text scrolls sideways.
    fn paint_gutter(&self, ui: &Ui, diagnostics: &[&Diagnostic]) {
        let gutter = ui.clip_rect().with_max_x(ui.clip_rect().left() + GUTTER);
        ui.painter().rect_filled(gutter, theme::RADIUS, theme::WELL);
        let caret = self
            .output
            .cursor_range
            .map(|it| self.output.galley.layout_from_cursor(it.primary).row + 1);
        let lines = (1..).map_while(|line| Some((line, self.line(line)?)));
        for (line, rect) in lines.filter(|(_, rect)| gutter.y_range().intersects(rect.y_range())) {
            let on_line = diagnostics.iter().copied().filter(|it| it.line == line);
            let color = match problems::worst(on_line) {
                Some(severity) => theme::severity_color(severity),
                None if caret == Some(line) => theme::TEXT,
                None => theme::FAINT,
            };
            let at = pos2(gutter.right() - theme::GAP, rect.center().y);
            ui.painter().text(
                at,
                Align2([Align::Max, Align::Center]),
                line,
                theme::SMALL_CODE,
                color,
            );
        }
    }
}
