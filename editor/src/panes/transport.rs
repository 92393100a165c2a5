//! Play, pause, step, loop and speed.

use egui::{ComboBox, DragValue, RichText, Ui};

use crate::{
    command::{Action, Command},
    icon,
    preview::{MAX_SECONDS, Preview},
    theme,
    widgets::{self, command_button},
};

const SPEEDS: [f64; 6] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0];

pub fn show(ui: &mut Ui, preview: &mut Preview, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.x = 1.0;
    command_button(ui, icon::SKIP_BACK, Command::Restart, false, actions);
    command_button(ui, icon::CARET_LINE_LEFT, Command::StepBack, false, actions);
    command_button(
        ui,
        if preview.is_playing { icon::PAUSE } else { icon::PLAY },
        Command::PlayPause,
        true,
        actions,
    );
    command_button(ui, icon::CARET_LINE_RIGHT, Command::StepForward, false, actions);
    command_button(ui, icon::REPEAT, Command::ToggleLoop, preview.loops, actions);
    command_button(ui, icon::STOP, Command::ToggleStop, preview.timeline().stop.is_some(), actions);
    ui.spacing_mut().item_spacing.x = theme::GAP;
    ui.add_space(theme::GAP);

    ui.style_mut().drag_value_text_style = egui::TextStyle::Monospace;
    let mut time = preview.time();
    let field = DragValue::new(&mut time).speed(0.01).fixed_decimals(2).update_while_editing(false);
    let field = ui.add(field.min_size(egui::vec2(56.0, theme::ROW))).accessible_name("Time");
    preview.is_playing &= !(field.has_focus() || field.dragged());
    if field.changed() {
        preview.seek(time);
    }
    ui.label(theme::muted("/"));
    if preview.own_length().is_some() {
        ui.label(
            RichText::new(format!("{:.2} s", preview.length()))
                .font(theme::CODE)
                .color(theme::MUTED),
        );
    } else {
        let field = DragValue::new(&mut preview.endless_seconds)
            .range(0.5..=MAX_SECONDS)
            .speed(0.1)
            .max_decimals(1);
        ui.add(field.suffix(" s"))
            .accessible_name("Length")
            .on_hover_text("It has no end of its own. Choose how much to play.");
    }

    // The tabs on the right take 280 points.
    let spare_width = ui.available_width() - 280.0;
    if spare_width < 60.0 {
        return;
    }
    let menu = ComboBox::from_id_salt("speed")
        .width(58.0)
        .selected_text(format!("{}×", preview.speed))
        .show_ui(ui, |ui| {
            for speed in SPEEDS {
                ui.selectable_value(&mut preview.speed, speed, format!("{speed}×"));
            }
        });
    menu.response.accessible_name("Speed").on_hover_text("Speed");
    if spare_width < 180.0 {
        return;
    }
    command_button(ui, icon::DICE_FIVE, Command::NewSeed, false, actions);
    ui.label(theme::muted(format!("seed {}", preview.timeline().seed)));
    if !preview.timeline().fired.is_empty()
        && widgets::icon_button(ui, icon::TRASH, "Remove the events fired by hand", false).clicked()
    {
        preview.edit_timeline(|timeline| timeline.fired.clear());
    }
}
