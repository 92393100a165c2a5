//! The list of errors and warnings, each of which leads to its code and may offer a fix.

use egui::{Button, RichText, ScrollArea, Sense, Ui, UiBuilder};
use mizzle::{Diagnostic, assist::QuickFix, error::Severity};

use crate::{
    command::Action,
    files::{Project, Splice},
    icon, theme, widgets,
};

const MAX_HEIGHT: f32 = 120.0;

/// The diagnostics that are about the file at `path`.
pub fn of_file<'a>(all: &'a [Diagnostic], project: &Project, path: &str) -> Vec<&'a Diagnostic> {
    all.iter().filter(|diagnostic| project.path_of(diagnostic) == Some(path)).collect()
}

/// The highest severity among `diagnostics`, if there are any.
pub fn worst<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Option<Severity> {
    diagnostics.into_iter().max_by_key(|it| it.is_error()).map(|it| it.severity)
}

/// Shows `diagnostics` in a card with the colour of the worst, or nothing if there are none.
pub fn list(
    ui: &mut Ui,
    project: &Project,
    diagnostics: &[&Diagnostic],
    actions: &mut Vec<Action>,
) {
    let Some(severity) = worst(diagnostics.iter().copied()) else { return };
    theme::notice(theme::severity_color(severity)).show(ui, |ui| {
        let area = ScrollArea::vertical().id_salt("problems").auto_shrink([false, true]);
        area.max_height(MAX_HEIGHT).min_scrolled_height(MAX_HEIGHT).show(ui, |ui| {
            for diagnostic in diagnostics {
                entry(ui, project, diagnostic, actions);
            }
        });
    });
}

/// One diagnostic with its location, its hint and a button for its fix. A click elsewhere on the
/// entry shows the marked code.
pub fn entry(ui: &mut Ui, project: &Project, diagnostic: &Diagnostic, actions: &mut Vec<Action>) {
    let file = project.path_of(diagnostic).map(|path| (path, project.documents()[path].text()));
    let name = file.map_or(&*diagnostic.file, |(path, _)| path);
    let location = match diagnostic.line {
        0 => name.into(),
        line => format!("{name}:{line}"),
    };
    let color = theme::severity_color(diagnostic.severity);
    let severity = if diagnostic.is_error() { "error" } else { "warning" };

    let row = ui.scope_builder(UiBuilder::new().sense(Sense::CLICK), |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().interact_size.y = 0.0;
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(color, icon::WARNING);
            ui.colored_label(color, format!("{severity} at {location}"));
            ui.label(RichText::new(&diagnostic.message).color(theme::BRIGHT));
            if let Some(hint) = &diagnostic.hint {
                ui.label(theme::muted(hint));
            }
        });
        if let Some((path, text)) = file
            && let Some(fix) = QuickFix::new(diagnostic, text)
            && ui.add(Button::new(fix.title.replace('`', "")).stroke((1.0, color))).clicked()
        {
            let splice = Splice::new(fix.span.range(), fix.replacement);
            actions.push(Action::Edit(path.into(), vec![splice]));
        }
    });
    widgets::name_button(&row.response, &format!("Go to {location}"), false);
    if row.response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
        && let Some((path, text)) = file
    {
        let span = diagnostic.span_in(text).unwrap_or_default();
        actions.push(Action::Reveal(path.into(), span.range()));
    }
}
