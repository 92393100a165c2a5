//! Colouring code by its tokens.

use egui::{Color32, ScrollArea, TextFormat, Ui, text::LayoutJob};
use mizzle::{
    Value,
    pack::effect_name,
    syntax::{Form, TokenKind, tokens},
};

use crate::theme;

const LINE_HEIGHT: f32 = 18.0;
const BLOCKS: [&str; 5] = ["born", "update", "died", "shade", "place"];
const WGSL_WORDS: [&str; 8] =
    ["var", "const", "struct", "return", "loop", "break", "override", "continue"];

/// Highlights an effect or a settings file.
pub(super) fn effect(text: &str, path: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    // In the RON form, most of an effect is inside strings.
    let is_quoted = Form::of(path) == Form::Ron && effect_name(path).is_some();
    let unquoted = if is_quoted { text.replace('"', "`") } else { text.into() };
    append(&mut job, text, &unquoted, &BLOCKS);
    job
}

/// Appends `text`, coloured by the tokens of `shape`, a stand-in for `text` of the same length.
fn append(job: &mut LayoutJob, text: &str, shape: &str, keywords: &[&str]) {
    let format = |color| TextFormat {
        line_height: Some(LINE_HEIGHT),
        valign: egui::Align::Center,
        ..TextFormat::simple(theme::CODE, color)
    };
    let mut end = 0;
    for (span, kind) in tokens(shape) {
        let token = &text[span.range()];
        let mut format = format(theme::token_color(match kind {
            TokenKind::Name if keywords.contains(&token) => TokenKind::Keyword,
            TokenKind::Unknown if token.is_ascii() => TokenKind::Punctuation,
            kind => kind,
        }));
        if let (TokenKind::Color, Ok(Value::Vec3(light))) = (kind, token.parse()) {
            let [red, green, blue] = light.map(|channel| channel as f32);
            format.underline = (2.0, Color32::from(egui::Rgba::from_rgb(red, green, blue))).into();
        }
        job.append(
            &text[end..span.start],
            0.0,
            TextFormat { underline: Default::default(), ..format.clone() },
        );
        job.append(token, 0.0, format);
        end = span.end;
    }
    job.append(&text[end..], 0.0, format(theme::TEXT));
}

/// A read-only view of WGSL or a recipe. Only the visible lines are laid out.
pub fn generated_code(ui: &mut Ui, text: &str) {
    let lines: Vec<_> = text.lines().collect();
    theme::panel().fill(theme::WELL).corner_radius(theme::RADIUS).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::both().id_salt("generated").auto_shrink(false).show_rows(
            ui,
            LINE_HEIGHT,
            lines.len(),
            |ui, rows| {
                for line in &lines[rows] {
                    let mut job = LayoutJob::default();
                    append(&mut job, line, line, &WGSL_WORDS);
                    job.first_row_min_height = LINE_HEIGHT;
                    ui.add(egui::Label::new(job).extend().selectable(true));
                }
            },
        );
    });
}
