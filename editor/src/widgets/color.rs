//! A swatch that opens a colour picker.

use egui::{
    Align2, Color32, Popup, PopupCloseBehavior, Sense, Stroke, StrokeKind, TextEdit, Ui,
    color_picker::{Alpha, color_picker_color32},
    vec2,
};

use super::name_button;
use crate::{files::Splice, outline::Color, theme};

/// A colour swatch that opens a picker. A wide swatch also shows the colour's hex digits.
pub fn color_button(ui: &mut Ui, color: &Color, name: &str, width: f32) -> Option<Splice> {
    let [red, green, blue] = color.value;
    let mut picked = Color32::from_rgb(red, green, blue);
    let digits = color.set(color.value).text;
    let (rect, response) = ui.allocate_exact_size(vec2(width, theme::ROW), Sense::click());
    let edge = Color32::from_white_alpha(if response.hovered() { 160 } else { 30 });
    ui.painter().rect(rect, theme::RADIUS, picked, Stroke::new(1.0, edge), StrokeKind::Inside);
    if width > 3.0 * theme::ROW {
        let ink = if picked.intensity() > 0.5 { theme::WELL } else { theme::BRIGHT };
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, &digits, theme::SMALL_CODE, ink);
    }
    name_button(&response, name, false);

    let popup = Popup::from_toggle_button_response(&response).accessible_name("Colour picker");
    popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.spacing_mut().slider_width = 236.0;
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        color_picker_color32(ui, &mut picked, Alpha::Opaque);

        // While the field has the focus it holds what is typed, which is not always a colour.
        let id = response.id.with("digits");
        let has_focus = ui.memory(|it| it.has_focus(id));
        let typed = if has_focus { ui.data(|data| data.get_temp(id)) } else { None };
        let mut typed: String = typed.unwrap_or(digits);
        let field =
            ui.add(TextEdit::singleline(&mut typed).id(id).font(theme::CODE).desired_width(236.0));
        if field.accessible_name("Hex colour").changed()
            && let digits = typed.trim().trim_start_matches('#')
            && matches!(digits.len(), 3 | 6)
            && let Ok(color) = Color32::from_hex(&format!("#{digits}"))
        {
            picked = color;
        }
        ui.data_mut(|data| data.insert_temp(id, typed));
    });
    let picked = [picked.r(), picked.g(), picked.b()];
    (picked != color.value).then(|| color.set(picked))
}
