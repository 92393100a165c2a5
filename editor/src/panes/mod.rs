//! The parts of the window. A pane reads the project and asks for changes to it as actions.

pub mod code;
pub mod costs;
pub mod inspector;
pub mod library;
pub mod problems;
pub mod smoke;
pub mod tiers;
pub mod timeline;
pub mod transport;
pub mod viewport;

use egui::Ui;
use mizzle::{Backend, Pack};

use crate::{
    icon,
    preview::{Audition, Layer},
    theme, widgets,
};

/// The name of the effect whose file is at `path`.
pub fn effect_at<'a>(pack: &'a Pack, path: &str) -> Option<&'a String> {
    pack.effects().iter().find(|(_, file)| *file == path).map(|(name, _)| name)
}

/// The colour that stands for an effect throughout the window.
pub fn effect_color(pack: &Pack, effect: &str) -> egui::Color32 {
    theme::series(pack.effects().keys().position(|name| name == effect).unwrap_or(0))
}

pub fn backend_badge(ui: &mut Ui, backend: Backend) -> egui::Response {
    match backend {
        Backend::Cpu => widgets::badge(ui, "CPU", theme::CPU),
        Backend::Gpu => widgets::badge(ui, "GPU", theme::GPU),
    }
}

/// The buttons that mute and solo a layer. `place` tells apart those of different panes.
pub fn audition_buttons(ui: &mut Ui, audition: &mut Audition, layer: &Layer, place: &str) {
    let name = layer.1.as_ref().unwrap_or(&layer.0);
    let eye = if audition.muted.contains(layer) { icon::EYE_SLASH } else { icon::EYE };
    for (icon, verb, layers) in
        [(eye, "Mute", &mut audition.muted), (icon::TARGET, "Solo", &mut audition.soloed)]
    {
        let button = widgets::icon_button(
            ui,
            icon,
            &format!("{verb} {name}{place}"),
            layers.contains(layer),
        );
        if button.clicked() && !layers.remove(layer) {
            layers.insert(layer.clone());
        }
    }
}
