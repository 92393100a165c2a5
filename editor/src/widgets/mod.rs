//! Controls, each a function over a borrowed value. A control that edits a text returns splices.

mod color;
mod curve;
mod number;

use egui::{Align2, Button, Color32, Rect, Response, Sense, Ui, vec2};

pub use color::color_button;
pub use curve::curve_editor;
pub use number::{number_field, range_field};

use crate::{
    command::{Action, Command},
    theme,
};

/// A square button with only an icon. `name` is its tooltip.
pub fn icon_button(ui: &mut Ui, icon: &str, name: &str, is_on: bool) -> Response {
    bare_icon_button(ui, icon, name, is_on).on_hover_text(name)
}

fn bare_icon_button(ui: &mut Ui, icon: &str, name: &str, is_on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(theme::ROW + 2.0, theme::ROW), Sense::CLICK);
    let (fill, ink) = match (is_on, response.hovered()) {
        (true, _) => (theme::SELECTED, theme::ACCENT),
        (false, true) => (theme::HOVERED, theme::BRIGHT),
        (false, false) => (Color32::TRANSPARENT, theme::MUTED),
    };
    ui.painter().rect_filled(rect, theme::RADIUS, fill);
    ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        icon,
        egui::FontId::proportional(14.0),
        ink,
    );
    name_button(&response, name, is_on);
    response
}

/// Tells screen readers what a painted button is.
pub fn name_button(response: &Response, name: &str, is_on: bool) {
    response.widget_info(|| {
        egui::WidgetInfo::selected(egui::Role::Button, response.enabled(), is_on, name)
    });
}

/// An icon button that runs a command.
pub fn command_button(
    ui: &mut Ui,
    icon: &str,
    command: Command,
    is_on: bool,
    actions: &mut Vec<Action>,
) {
    let response = bare_icon_button(ui, icon, command.label(), is_on);
    if response.on_hover_text(command.tooltip(ui.ctx())).clicked() {
        actions.push(Action::Run(command));
    }
}

/// The default button of a dialog or notice.
pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(theme::strong(text).color(theme::WELL)).fill(theme::ACCENT))
}

/// Buttons side by side, of which one is on.
pub fn segmented<T: PartialEq>(
    ui: &mut Ui,
    current: &mut T,
    options: impl IntoIterator<Item = (T, impl AsRef<str>)>,
) -> bool {
    const PADDING: f32 = 9.0;
    let options: Vec<_> = (options.into_iter())
        .map(|(value, name)| {
            (
                value,
                ui.painter().layout_no_wrap(
                    name.as_ref().into(),
                    theme::BODY,
                    Color32::PLACEHOLDER,
                ),
            )
        })
        .collect();
    let width = options.iter().map(|(_, name)| name.size().x + 2.0 * PADDING).sum();
    let (id, whole) = ui.allocate_space(vec2(width, theme::ROW));
    ui.painter().rect_filled(whole, theme::RADIUS, theme::WELL);
    let (mut left, mut changed) = (whole.left(), false);
    for (index, (value, name)) in options.into_iter().enumerate() {
        let rect =
            Rect::from_x_y_ranges(left..=left + name.size().x + 2.0 * PADDING, whole.y_range());
        let response = ui.interact(rect, id.with(index), Sense::CLICK);
        let is_on = value == *current;
        name_button(&response, name.text(), is_on);
        if is_on {
            ui.painter().rect_filled(rect.shrink(1.0), theme::RADIUS, theme::HOVERED);
        }
        let ink = if is_on || response.hovered() { theme::BRIGHT } else { theme::MUTED };
        ui.painter().galley(rect.center() - name.size() / 2.0, name, ink);
        if response.clicked() && !is_on {
            *current = value;
            changed = true;
        }
        left = rect.right();
    }
    changed
}

/// A small coloured label.
pub fn badge(ui: &mut Ui, text: &str, color: Color32) -> Response {
    let galley = ui.painter().layout_no_wrap(text.into(), theme::SMALL, color);
    let (rect, response) = ui.allocate_exact_size(galley.size() + vec2(10.0, 3.0), Sense::hover());
    ui.painter().rect_filled(rect, theme::RADIUS, color.gamma_multiply(0.16));
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, color);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, text));
    response
}

/// What a pane says when it has nothing to show.
pub fn placeholder(ui: &mut Ui, text: &str) {
    ui.add_space(3.0 * theme::GAP);
    ui.vertical_centered(|ui| ui.label(theme::muted(text)));
}

/// `12,345`.
pub fn grouped(number: u64) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}
