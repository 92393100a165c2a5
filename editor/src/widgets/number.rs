//! Fields for numbers: drag to change, click to type.

use egui::{Color32, DragValue, Rect, Response, Ui, vec2};

use crate::{
    files::Splice,
    outline::{Number, decimal},
    theme,
};

/// A number that changes by about a hundredth of itself for each point that it is dragged.
pub fn number_field(
    ui: &mut Ui,
    number: &Number,
    name: &str,
    width: f32,
) -> (Response, Option<Splice>) {
    // The drag speed is fixed when a drag starts, or the value could never pass through zero.
    let id = ui.next_auto_id();
    let is_dragged = ui.ctx().is_being_dragged(id);
    let frozen = if is_dragged { ui.data(|data| data.get_temp(id.with("size"))) } else { None };
    let at_zero = if number.is_whole || !number.unit.is_empty() { 50.0 } else { 1.0 };
    let size = frozen.unwrap_or(if number.value == 0.0 { at_zero } else { number.value.abs() });
    ui.data_mut(|data| data.insert_temp(id.with("size"), size));
    let lowest = if number.is_positive { 0.0 } else { f64::NEG_INFINITY };
    field(ui, number, name, width, size / 100.0, [lowest, f64::INFINITY])
}

/// A number with a range, shown as a bar that fills.
pub fn range_field(ui: &mut Ui, number: &Number, ends: &[Number; 2], name: &str) -> Option<Splice> {
    let [low, high] = ends.each_ref().map(|end| end.value);
    let width = ui.available_width();
    let is_comparable = ends.iter().all(|end| end.unit == number.unit || end.value == 0.0);
    if low >= high || !is_comparable {
        return number_field(ui, number, name, width).1;
    }
    let background = ui.painter().add(egui::Shape::Noop);
    let scope = ui.scope(|ui| {
        let widgets = &mut ui.visuals_mut().widgets;
        widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        widgets.hovered.weak_bg_fill = Color32::from_white_alpha(12);
        widgets.active.weak_bg_fill = Color32::from_white_alpha(12);
        field(ui, number, name, width, (high - low) / f64::from(width), [low, high])
    });
    let (response, splice) = scope.inner;
    let share = ((number.value - low) / (high - low)).clamp(0.0, 1.0) as f32;
    let filled = Rect::from_min_size(response.rect.min, response.rect.size() * vec2(share, 1.0));
    let shapes = [
        (response.rect, theme::CONTROL),
        (filled, theme::SELECTED.lerp_to_gamma(theme::ACCENT, 0.15)),
    ];
    ui.painter().set(
        background,
        shapes.map(|(rect, fill)| egui::Shape::rect_filled(rect, theme::RADIUS, fill)).to_vec(),
    );
    for (end, align, inward) in
        [(&ends[0], egui::Align2::LEFT_CENTER, 6.0), (&ends[1], egui::Align2::RIGHT_CENTER, -6.0)]
    {
        let at = align.pos_in_rect(&response.rect) + vec2(inward, 0.0);
        ui.painter().text(at, align, decimal(end.value), theme::SMALL, theme::MUTED);
    }
    splice
}

fn field(
    ui: &mut Ui,
    number: &Number,
    name: &str,
    width: f32,
    speed: f64,
    [low, high]: [f64; 2],
) -> (Response, Option<Splice>) {
    let mut value = number.value;
    let parse = |text: &str| {
        let digits = text.trim().trim_end_matches(number.unit).replace(['_', ' '], "");
        digits.parse().ok().filter(|value: &f64| value.is_finite())
    };
    let drag = DragValue::new(&mut value)
        .speed(if number.is_whole { speed.max(0.1) } else { speed })
        .max_decimals_opt(number.is_whole.then_some(0))
        .range(low..=high)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .custom_formatter(|value, _| decimal(value) + number.unit)
        .custom_parser(parse)
        .min_size(vec2(width, theme::ROW));
    let response = ui.add(drag).accessible_name(name);
    // egui parses the shown text when a field loses the focus. An unchanged value must keep its
    // spelling.
    (response, (decimal(value) != decimal(number.value)).then(|| number.set(value)))
}
