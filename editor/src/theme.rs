//! The design tokens: every colour, size and font of the editor.

use std::sync::Arc;

use egui::{
    Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin, RichText,
    Shadow, Stroke, TextStyle, style::WidgetVisuals, vec2,
};
use mizzle::{error::Severity, syntax::TokenKind};

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

/// Behind code, plots and the viewport.
pub const WELL: Color32 = rgb(0x0e0f14);
pub const PANEL: Color32 = rgb(0x16181f);
/// Cards, menus and dialogs.
pub const RAISED: Color32 = rgb(0x1e2029);
pub const CONTROL: Color32 = rgb(0x2a2d39);
pub const HOVERED: Color32 = rgb(0x373b4b);
pub const LINE: Color32 = rgb(0x272a35);
pub const SELECTED: Color32 = rgb(0x1b4257);

pub const BRIGHT: Color32 = rgb(0xf4f6fb);
pub const TEXT: Color32 = rgb(0xc9cddb);
pub const MUTED: Color32 = rgb(0x8b91a5);
pub const FAINT: Color32 = rgb(0x5b6073);

pub const ACCENT: Color32 = rgb(0x45c8f5);
pub const ERROR: Color32 = rgb(0xff6685);
pub const WARNING: Color32 = rgb(0xffc45c);
pub const GOOD: Color32 = rgb(0x5fe0a5);
pub const CPU: Color32 = rgb(0xffa566);
pub const GPU: Color32 = rgb(0xb497ff);
pub const AXES: [Color32; 3] = [rgb(0xf0707f), rgb(0x86d67c), rgb(0x6aa5ff)];
const SERIES: [Color32; 6] = [ACCENT, GPU, CPU, GOOD, rgb(0xff7eb6), rgb(0xe8d56a)];

pub const GAP: f32 = 6.0;
pub const PADDING: i8 = 8;
pub const RADIUS: u8 = 4;
/// The height of a control.
pub const ROW: f32 = 22.0;
pub const HAIRLINE: Stroke = Stroke { width: 1.0, color: LINE };

pub const BODY: FontId = FontId::proportional(12.5);
pub const SMALL: FontId = FontId::proportional(11.0);
pub const CODE: FontId = FontId::monospace(12.5);
pub const SMALL_CODE: FontId = FontId::monospace(11.5);

fn strong_family() -> FontFamily {
    FontFamily::Name("strong".into())
}

/// The colour that identifies the effect at `index` in the pack.
pub fn series(index: usize) -> Color32 {
    SERIES[index % SERIES.len()]
}

pub fn severity_color(severity: Severity) -> Color32 {
    match severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
    }
}

pub fn token_color(kind: TokenKind) -> Color32 {
    match kind {
        TokenKind::Comment => rgb(0x6c7389),
        TokenKind::Keyword => rgb(0xff7eb6),
        TokenKind::Function => ACCENT,
        TokenKind::Name => rgb(0xdde1ec),
        TokenKind::Number | TokenKind::Bool | TokenKind::Color => WARNING,
        TokenKind::Text => GOOD,
        TokenKind::Operator | TokenKind::Punctuation => MUTED,
        TokenKind::Unknown => ERROR,
    }
}

pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(FontId::new(BODY.size, strong_family())).color(BRIGHT)
}

pub fn muted(text: impl Into<String>) -> RichText {
    RichText::new(text).color(MUTED)
}

/// The small capitals over a list or a column.
pub fn caption(text: &str) -> RichText {
    let font = FontId::new(10.0, strong_family());
    RichText::new(text.to_uppercase()).font(font).color(MUTED).extra_letter_spacing(0.7)
}

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(PADDING)
}

/// A strip of controls along an edge.
pub fn bar() -> Frame {
    panel().inner_margin(Margin::symmetric(PADDING, 5))
}

pub fn card() -> Frame {
    Frame::new().fill(RAISED).corner_radius(RADIUS + 2).inner_margin(PADDING)
}

/// A card that calls for attention.
pub fn notice(color: Color32) -> Frame {
    card()
        .fill(RAISED.lerp_to_gamma(color, 0.1))
        .stroke(Stroke::new(1.0, color.gamma_multiply(0.5)))
}

pub fn install(context: &egui::Context) {
    context.set_fonts(fonts());
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(style);
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let files: [(&str, &[u8]); 3] = [
        ("regular", include_bytes!("../fonts/Inter-Regular.otf")),
        ("strong", include_bytes!("../fonts/Inter-SemiBold.otf")),
        ("icons", include_bytes!("../fonts/Phosphor.ttf")),
    ];
    for (name, bytes) in files {
        fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
    }
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (family, first) in [(FontFamily::Proportional, "regular"), (strong_family(), "strong")] {
        fonts.families.insert(family, [&[first.into(), "icons".into()][..], &fallbacks].concat());
    }
    fonts
}

fn style(style: &mut egui::Style) {
    style.text_styles.extend([
        (TextStyle::Body, BODY),
        (TextStyle::Button, BODY),
        (TextStyle::Small, SMALL),
        (TextStyle::Monospace, CODE),
        (TextStyle::Heading, FontId::new(16.0, strong_family())),
    ]);
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.4;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(GAP, 4.0);
    spacing.button_padding = vec2(8.0, 3.0);
    spacing.interact_size = vec2(ROW + 8.0, ROW);
    spacing.menu_margin = Margin::same(5);
    spacing.window_margin = Margin::same(18);
    spacing.tooltip_width = 380.0;
    spacing.combo_height = 420.0;
    spacing.slider_rail_height = 4.0;

    let visuals = &mut style.visuals;
    let look = |fill, text| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke: Stroke::NONE,
        corner_radius: CornerRadius::same(RADIUS),
        fg_stroke: Stroke::new(1.0, text),
        expansion: 0.0,
    };
    visuals.widgets.noninteractive = WidgetVisuals { bg_stroke: HAIRLINE, ..look(PANEL, TEXT) };
    visuals.widgets.inactive = look(CONTROL, TEXT);
    visuals.widgets.hovered = look(HOVERED, BRIGHT);
    visuals.widgets.active = look(SELECTED, BRIGHT);
    visuals.widgets.open = look(HOVERED, BRIGHT);
    visuals.selection.bg_fill = SELECTED;
    visuals.selection.stroke = Stroke::new(1.0, ACCENT.lerp_to_gamma(BRIGHT, 0.4));
    visuals.weak_text_color = Some(MUTED);
    visuals.text_cursor.stroke = Stroke::new(1.5, ACCENT);
    // A blinking caret would keep an idle editor drawing.
    visuals.text_cursor.blink = false;
    visuals.panel_fill = PANEL;
    visuals.window_fill = RAISED;
    visuals.extreme_bg_color = WELL;
    visuals.faint_bg_color = RAISED;
    visuals.error_fg_color = ERROR;
    visuals.warn_fg_color = WARNING;
    visuals.window_stroke = Stroke::new(1.0, HOVERED);
    visuals.window_corner_radius = CornerRadius::same(RADIUS * 2);
    visuals.menu_corner_radius = CornerRadius::same(RADIUS + 2);
    visuals.popup_shadow =
        Shadow { offset: [0, 6], blur: 18, spread: 0, color: Color32::from_black_alpha(110) };
    visuals.window_shadow = visuals.popup_shadow;
    visuals.slider_trailing_fill = true;
}
