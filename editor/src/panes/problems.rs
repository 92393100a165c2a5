//! The list of errors.

use egui::{ScrollArea, Ui};
use mizzle::Diagnostic;

use crate::{command::Action, files::Project, widgets};

const MAX_HEIGHT: f32 = 120.0;

/// Those of `errors` that are about the file at `path`.
pub fn of_file<'a>(errors: &'a [Diagnostic], project: &Project, path: &str) -> Vec<&'a Diagnostic> {
    errors.iter().filter(|error| project.path_of(error) == Some(path)).collect()
}

pub fn list(ui: &mut Ui, project: &Project, errors: &[&Diagnostic], actions: &mut Vec<Action>) {
    let area = ScrollArea::vertical().id_salt("problems").auto_shrink([false, true]);
    area.max_height(MAX_HEIGHT).min_scrolled_height(MAX_HEIGHT).show(ui, |ui| {
        errors.iter().for_each(|error| entry(ui, project, error, actions));
    });
}

/// An error that leads to its place in the code.
pub fn entry(ui: &mut Ui, project: &Project, error: &Diagnostic, actions: &mut Vec<Action>) {
    let path = project.path_of(error);
    if widgets::problem(ui, path.unwrap_or(&error.file), error)
        && let Some(path) = path
    {
        let span = error.span_in(project.documents()[path].text());
        actions.push(Action::Reveal(path.into(), span.unwrap_or_default().range()));
    }
}
