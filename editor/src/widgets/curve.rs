//! A plot or a gradient whose keys can be dragged, added and removed.

use egui::{
    Align2, Color32, Mesh, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, emath::RectTransform,
    pos2, vec2,
};
use glam::DVec3;

use super::name_button;
use crate::{
    files::Splice,
    outline::{Curve, decimal},
    theme,
};

const KEY_RADIUS: f32 = 4.5;
const HELP: &str = "Drag a key to move it. Double-click to add one, right-click to remove one.";

/// Shows `curve`, with the key at `selected` marked.
pub fn curve_editor(ui: &mut Ui, curve: &Curve, name: &str, selected: &mut usize) -> Vec<Splice> {
    let height = if curve.is_color { 36.0 } else { 68.0 };
    let (frame, background) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
    name_button(&background, &format!("{name} curve"), false);
    let key_id = |index| background.id.with(index);

    // The axes are frozen during a drag, or rescaling would move the key away from the pointer.
    let is_dragged = (0..curve.keys.len()).any(|index| ui.ctx().is_being_dragged(key_id(index)));
    let frozen = if is_dragged { ui.data(|data| data.get_temp(background.id)) } else { None };
    let bounds: Rect = frozen.unwrap_or_else(|| bounds(curve));
    ui.data_mut(|data| data.insert_temp(background.id, bounds));
    let inner = frame.shrink2(vec2(KEY_RADIUS + 3.0, KEY_RADIUS + 4.0));
    let flipped = Rect::from_min_max(inner.left_bottom(), inner.right_top());
    let to_screen = RectTransform::from_to(bounds, flipped);
    let screen_point = |x: f64, y: f64| {
        let point = to_screen * pos2(x as f32, y as f32);
        if curve.is_color { pos2(point.x, frame.bottom() - KEY_RADIUS - 2.0) } else { point }
    };
    let curve_point = |point: Pos2| {
        let value = to_screen.inverse() * point;
        [
            rounded(value.x.into(), bounds.width().into()),
            rounded(value.y.into(), bounds.height().into()),
        ]
    };

    if curve.is_color {
        paint_gradient(
            ui,
            curve,
            Rect::from_x_y_ranges(inner.x_range(), frame.top()..=frame.bottom() - 13.0),
            bounds,
        );
    } else {
        paint_plot(ui, curve, frame, bounds, &screen_point);
    }

    let mut splices = Vec::new();
    if background.double_clicked()
        && let Some(point) = background.interact_pointer_pos()
    {
        let [x, y] = curve_point(inner.clamp(point));
        if curve.keys.iter().all(|key| key.at.value != x) {
            let (index, splice) = curve.insert(x, Some(y));
            *selected = index;
            splices = vec![splice];
        }
    }
    for (index, key) in curve.keys.iter().enumerate() {
        let center = frame.shrink(KEY_RADIUS).clamp(screen_point(key.at.value, key.value.x));
        let area = Rect::from_center_size(center, vec2(4.0, 4.0) * KEY_RADIUS);
        let response = ui
            .interact(area, key_id(index), Sense::CLICK | Sense::DRAG)
            .on_hover_cursor(egui::CursorIcon::Grab);
        name_button(&response, &format!("{name} key {}", index + 1), index == *selected);
        if response.clicked() || response.drag_started() {
            *selected = index;
        }
        if response.secondary_clicked() {
            splices = curve.remove(index).unwrap_or_default();
        } else if response.dragged()
            && let Some(point) = response.interact_pointer_pos()
        {
            splices = moved(
                curve,
                index,
                curve_point(pos2(inner.x_range().clamp(point.x), point.y)),
                bounds,
            );
        }
        paint_key(
            ui,
            &response,
            curve.is_color.then(|| display_color(key.value)),
            index == *selected,
        );
    }
    background.on_hover_text(HELP);
    splices
}

/// The splices that move a key to a point, without passing its neighbours.
fn moved(curve: &Curve, index: usize, [x, y]: [f64; 2], bounds: Rect) -> Vec<Splice> {
    let key = &curve.keys[index];
    let is_between = curve.keys[..index].iter().all(|before| before.at.value < x)
        && curve.keys[index + 1..].iter().all(|after| after.at.value > x);
    // The end keys stay at the ends unless they are pulled well away.
    let is_end = [bounds.left(), bounds.right()].contains(&(key.at.value as f32));
    let is_pulled = !is_end || (x - key.at.value).abs() > f64::from(bounds.width()) * 0.04;
    let mut splices = Vec::new();
    if is_between && is_pulled && x != key.at.value {
        splices.push(key.at.set(x));
    }
    if !curve.is_color
        && let Some((number, multiple)) = &key.handle
    {
        let value = rounded(y / multiple, f64::from(bounds.height()) / multiple.abs());
        let value = if number.is_positive { value.max(0.0) } else { value };
        if value != number.value {
            splices.push(number.set(value));
        }
    }
    splices
}

/// `value` rounded to about a hundredth of `extent`.
fn rounded(value: f64, extent: f64) -> f64 {
    let digits = (2.0 - extent.log10().round()).clamp(0.0, 12.0) as usize;
    egui::emath::round_to_decimals(value, digits)
}

fn bounds(curve: &Curve) -> Rect {
    let mut bounds = Rect::ZERO;
    for key in &curve.keys {
        bounds.extend_with(pos2(key.at.value as f32, key.value.x as f32));
    }
    if bounds.width() < 1.0 {
        bounds.extend_with_x(1.0);
    }
    if bounds.height() == 0.0 {
        bounds.extend_with_y(1.0);
    }
    bounds
}

/// Linear light as a display colour. A brightness over 1 is scaled down, so that the hue is kept.
fn display_color(light: DVec3) -> Color32 {
    let [red, green, blue] =
        (light / light.max_element().max(1.0)).max(DVec3::ZERO).as_vec3().into();
    egui::Rgba::from_rgb(red, green, blue).into()
}

fn paint_gradient(ui: &Ui, curve: &Curve, rect: Rect, bounds: Rect) {
    const SLICES: u32 = 96;
    let mut mesh = Mesh::default();
    for slice in 0..=SLICES {
        let share = slice as f32 / SLICES as f32;
        let color = display_color(curve.value_at(egui::lerp(bounds.x_range(), share).into()));
        mesh.colored_vertex(rect.lerp_inside(vec2(share, 0.0)), color);
        mesh.colored_vertex(rect.lerp_inside(vec2(share, 1.0)), color);
        if let Some(first) = (2 * slice).checked_sub(2) {
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first + 1, first + 2, first + 3);
        }
    }
    ui.painter().add(mesh);
}

fn paint_plot(
    ui: &Ui,
    curve: &Curve,
    frame: Rect,
    bounds: Rect,
    screen_point: &dyn Fn(f64, f64) -> Pos2,
) {
    let painter = ui.painter_at(frame);
    painter.rect_filled(frame, theme::RADIUS, theme::WELL);
    for quarter in 0..=4 {
        let x = egui::lerp(bounds.x_range(), quarter as f32 / 4.0);
        painter.vline(
            screen_point(x.into(), 0.0).x,
            frame.y_range(),
            Stroke::new(1.0, theme::RAISED),
        );
    }
    let zero = screen_point(0.0, 0.0).y;
    painter.hline(frame.x_range(), zero, theme::HAIRLINE);

    let end = |x: f32| screen_point(x.into(), curve.value_at(x.into()).x);
    let keys = curve.keys.iter().map(|key| screen_point(key.at.value, key.value.x));
    let mut points: Vec<_> =
        [end(bounds.left())].into_iter().chain(keys).chain([end(bounds.right())]).collect();
    points.dedup();
    let mut area = Mesh::default();
    for (index, point) in (0..).zip(&points) {
        area.colored_vertex(*point, theme::ACCENT.gamma_multiply(0.2));
        area.colored_vertex(pos2(point.x, zero), theme::ACCENT.gamma_multiply(0.02));
        if index > 0 {
            area.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
            area.add_triangle(2 * index - 1, 2 * index, 2 * index + 1);
        }
    }
    painter.add(area);
    painter.add(Shape::line(points, Stroke::new(1.5, theme::ACCENT)));
    let top = decimal(rounded(bounds.max.y.into(), f64::from(bounds.height()) / 10.0));
    painter.text(
        frame.center_top() + vec2(4.0, 2.0),
        Align2::LEFT_TOP,
        top,
        theme::SMALL,
        theme::FAINT,
    );
}

fn paint_key(ui: &Ui, response: &Response, color: Option<Color32>, is_selected: bool) {
    let is_marked = is_selected || response.hovered();
    let ring = match color {
        _ if is_marked => theme::BRIGHT,
        Some(_) => theme::FAINT,
        None => theme::ACCENT,
    };
    let fill = color.unwrap_or(if is_selected { theme::ACCENT } else { theme::WELL });
    let radius = KEY_RADIUS - f32::from(color.is_none() && !is_marked);
    ui.painter().circle(response.rect.center(), radius, fill, Stroke::new(1.5, ring));
}
