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
    preview::{SoloMute, Track},
    theme, widgets,
};

/// The name of the effect whose file is at `path`.
pub fn effect_at<'a>(pack: &'a Pack, path: &str) -> Option<&'a String> {
    pack.effects().iter().find(|(_, file)| *file == path).map(|(name, _)| name)
}

/// The colour that identifies an effect throughout the window.
pub fn effect_color(pack: &Pack, effect: &str) -> egui::Color32 {
    theme::series(pack.effects().keys().position(|name| name == effect).unwrap_or(0))
}

pub fn backend_badge(ui: &mut Ui, backend: Backend) -> egui::Response {
    match backend {
        Backend::Cpu => widgets::badge(ui, "CPU", theme::CPU),
        Backend::Gpu => widgets::badge(ui, "GPU", theme::GPU),
    }
}

/// The buttons that mute and solo a track. `suffix` ends their names, to tell apart those of
/// different panes.
pub fn solo_mute_buttons(ui: &mut Ui, solo_mute: &mut SoloMute, track: &Track, suffix: &str) {
    let name = track.emitter.as_ref().unwrap_or(&track.effect);
    let eye = if solo_mute.muted.contains(track) { icon::EYE_SLASH } else { icon::EYE };
    for (icon, verb, tracks) in
        [(eye, "Mute", &mut solo_mute.muted), (icon::TARGET, "Solo", &mut solo_mute.soloed)]
    {
        let button = widgets::icon_button(
            ui,
            icon,
            &format!("{verb} {name}{suffix}"),
            tracks.contains(track),
        );
        if button.clicked() && !tracks.remove(track) {
            tracks.insert(track.clone());
        }
    }
}
