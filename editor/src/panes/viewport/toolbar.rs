//! The viewport's toolbar, which chooses the script, the tiers and the backdrop.

use egui::{Align, ComboBox, Layout, Ui};
use mizzle::{Pack, tools::Script};

use crate::{
    command::{Action, Command},
    icon,
    preview::Preview,
    settings::{BackdropChoice, Settings},
    theme,
    widgets::{self, command_button},
};

/// Below this width the tiers go into a menu.
const MIN_WIDTH_FOR_TIER_BUTTONS: f32 = 580.0;

pub fn toolbar(
    ui: &mut Ui,
    pack: &Pack,
    preview: &mut Preview,
    settings: &mut Settings,
    effect: Option<&String>,
    actions: &mut Vec<Action>,
) {
    let has_tier_buttons = ui.available_width() > MIN_WIDTH_FOR_TIER_BUTTONS
        && pack.tiers().len() <= 5
        && preview.views().len() == 1;
    let scenes = pack.scenes().keys().cloned().map(Script::Scene);
    let ambient = (!pack.ambient().is_empty()).then_some(Script::Ambient);
    let scripts = scenes.chain(ambient).chain(effect.cloned().map(Script::Effect));
    let name = |script: &Script| match script {
        Script::Scene(name) => format!("{}  {name}", icon::FILM_SLATE),
        Script::Ambient => format!("{}  ambient effects", icon::STACK),
        Script::Effect(name) => format!("{}  {name} alone", icon::SPARKLE),
    };
    if let Some(script) = menu(
        ui,
        "What plays",
        &preview.timeline().script,
        scripts.map(|it| (name(&it), it)),
        name(&preview.timeline().script),
    ) {
        preview.play(script);
    }

    let tiers = || pack.tiers().iter().map(|tier| (tier.name.clone(), tier.name.clone()));
    for index in 0..preview.views().len() {
        let mut tier = preview.views()[index].tier.clone();
        let chosen = match has_tier_buttons {
            true => widgets::segmented(ui, &mut tier, tiers()).then_some(tier),
            false => menu(ui, ["Tier", "Second tier"][index.min(1)], &tier, tiers(), tier.clone()),
        };
        if let Some(tier) = chosen {
            preview.set_tier(index, tier);
        }
    }

    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        display_menu(ui, settings);
        // The remaining buttons can be left out, since the menu bar has the same commands.
        if ui.available_width() < 4.0 * (theme::ROW + 3.0) {
            return;
        }
        ui.spacing_mut().item_spacing.x = 1.0;
        command_button(ui, icon::FIRE, Command::ToggleHeatMap, settings.shows_heat, actions);
        command_button(
            ui,
            icon::SQUARE_SPLIT_HORIZONTAL,
            Command::ToggleCompare,
            preview.views().len() > 1,
            actions,
        );
        command_button(
            ui,
            icon::VIDEO_CAMERA,
            Command::GameCamera,
            preview.free_camera.is_none(),
            actions,
        );
        if matches!(preview.timeline().script, Script::Effect(_)) {
            command_button(
                ui,
                icon::ARROWS_CLOCKWISE,
                Command::ToggleOrbit,
                preview.timeline().orbits,
                actions,
            );
        }
    });
}

fn display_menu(ui: &mut Ui, settings: &mut Settings) {
    let menu = ComboBox::from_id_salt("display")
        .width(0.0)
        .selected_text(format!("{:?}", settings.backdrop_choice))
        .show_ui(ui, |ui| {
            ui.label(theme::caption("Backdrop"));
            for backdrop_choice in BackdropChoice::ALL {
                ui.selectable_value(
                    &mut settings.backdrop_choice,
                    backdrop_choice,
                    format!("{backdrop_choice:?}"),
                );
            }
            ui.separator();
            ui.label(theme::caption("Resolution"));
            for scale in [1.0, 0.75, 0.5, 0.25] {
                ui.selectable_value(&mut settings.scale, scale, format!("{}%", scale * 100.0));
            }
        });
    menu.response.accessible_name("Display").on_hover_text("Backdrop and resolution");
}

/// A drop-down menu. Returns the option that was chosen in this frame.
fn menu<T: PartialEq>(
    ui: &mut Ui,
    name: &str,
    current: &T,
    options: impl IntoIterator<Item = (String, T)>,
    shown: String,
) -> Option<T> {
    let menu = ComboBox::from_id_salt(name).width(0.0).selected_text(shown).show_ui(ui, |ui| {
        let clicked = options
            .into_iter()
            .filter(|(label, value)| ui.selectable_label(value == current, label).clicked());
        clicked.last().map(|(_, value)| value)
    });
    menu.response.accessible_name(name).on_hover_text(name);
    menu.inner.flatten()
}
