//! The list of errors.

use std::ops::Range;

use egui::{ScrollArea, Ui};
use mizzle::Diagnostic;

use crate::{command::Action, files::Project, widgets};

const MOST_HEIGHT: f32 = 120.0;

/// The bytes of `text` that an error marks, if its line is still there.
pub fn span_in(text: &str, error: &Diagnostic) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n').chain([""]);
    let start: usize = lines.by_ref().take(error.line.checked_sub(1)?).map(str::len).sum();
    let line = lines.next()?.trim_end_matches(['\r', '\n']);
    let offset = |column| start + line.char_indices().nth(column).map_or(line.len(), |(at, _)| at);
    let column = error.column.saturating_sub(1);
    Some(offset(column)..offset(column + error.length))
}

pub fn list(ui: &mut Ui, project: &Project, errors: &[&Diagnostic], actions: &mut Vec<Action>) {
    let area = ScrollArea::vertical().id_salt("problems").auto_shrink([false, true]);
    area.max_height(MOST_HEIGHT).min_scrolled_height(MOST_HEIGHT).show(ui, |ui| {
        errors.iter().for_each(|error| entry(ui, project, error, actions));
    });
}

/// An error that leads to its place in the code.
pub fn entry(ui: &mut Ui, project: &Project, error: &Diagnostic, actions: &mut Vec<Action>) {
    let path = project.path_of(error);
    if widgets::problem(ui, path.unwrap_or(&error.file), error)
        && let Some(path) = path
    {
        let span = span_in(project.documents()[path].text(), error);
        actions.push(Action::Reveal(path.into(), span.unwrap_or(0..0)));
    }
}
