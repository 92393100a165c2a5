//! The table of each emitter's costs, and the plot of frame times.

use std::collections::VecDeque;

use egui::{
    Align, Align2, Color32, Layout, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2,
};
use egui_plot::{Line, Plot};
use mizzle::{Pack, tools::EmitterPlan};

use super::{backend_badge, effect_color};
use crate::{
    preview::{FrameStats, Preview},
    theme, widgets,
};

const NAME_WIDTH: f32 = 160.0;
const BADGE_WIDTH: f32 = 40.0;
const NUMBER_WIDTH: f32 = 66.0;
const COLUMNS: [(&str, &str); 6] = [
    ("Live", "Particles alive, over all instances."),
    ("Dropped", "Particles lost to a capacity or the burst cap."),
    ("CPU ms", "One step, and preparing its draws."),
    ("GPU ms", "One step, and drawing it alone in this view."),
    ("Pixels", "The pixels shaded in this view. One that is shaded twice counts twice."),
    ("Memory", "The memory that its particles take."),
];

pub fn show(ui: &mut Ui, pack: &Pack, preview: &Preview) {
    let width = (ui.available_width() * 0.24).min(520.0);
    let area = ui.available_rect_before_wrap();
    let (table, chart) = area.split_left_right_at_x(area.right() - width);
    let has_plot = table.right() > cell(table, COLUMNS.len()).left();
    if has_plot {
        plot(
            &mut ui.new_child(
                UiBuilder::new().max_rect(chart.with_min_x(chart.left() + 2.0 * theme::GAP)),
            ),
            &preview.stats,
        );
    }
    let ui = &mut ui.new_child(UiBuilder::new().id_salt("table").max_rect(if has_plot {
        table
    } else {
        area
    }));
    ui.spacing_mut().item_spacing.y = 0.0;

    let (_, header) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
    let caption = |ui: &mut Ui, rect, align, text| {
        let layout = if align == Align::Max {
            Layout::right_to_left(Align::Center)
        } else {
            Layout::left_to_right(Align::Center)
        };
        ui.new_child(UiBuilder::new().max_rect(rect).layout(layout)).label(theme::caption(text))
    };
    caption(ui, header, Align::Min, "Emitter");
    for (index, (title, meaning)) in COLUMNS.into_iter().enumerate() {
        caption(ui, cell(header, index), Align::Max, title).on_hover_text(meaning);
    }
    if reason_cell(header).width() > NUMBER_WIDTH {
        caption(ui, reason_cell(header), Align::Min, "Reason");
    }

    ScrollArea::vertical().id_salt("costs").auto_shrink(false).min_scrolled_height(0.0).show(
        ui,
        |ui| {
            let emitters = preview
                .main_view()
                .plans
                .iter()
                .flat_map(|(effect, plans)| plans.iter().map(move |plan| (effect, plan)));
            let mut emitters: Vec<_> = emitters.collect();
            // The costliest come first, except while playing, when the rows would keep changing
            // order.
            emitters.sort_by_key(|(effect, plan)| {
                let cost =
                    if preview.is_playing { None } else { preview.stats.cost(effect, &plan.name) };
                let ms = cost.map_or(0.0, |it| {
                    it.cpu_ms + it.gpu_sim_ms.unwrap_or(0.0) + it.gpu_draw_ms.unwrap_or(0.0)
                });
                let has_started =
                    preview.main_view().report.emitters.iter().any(|it| it.effect == **effect);
                std::cmp::Reverse((ms.to_bits(), has_started))
            });
            for (index, (effect, plan)) in emitters.into_iter().enumerate() {
                let (rect, response) =
                    ui.allocate_exact_size(vec2(header.width(), theme::ROW), Sense::hover());
                if index % 2 == 0 {
                    ui.painter().rect_filled(rect, theme::RADIUS, theme::RAISED);
                }
                row(ui, rect, (effect, effect_color(pack, effect)), plan, preview);
                response.on_hover_ui_at_pointer(|ui| explain(ui, plan));
            }
        },
    );
}

fn cell(row: Rect, index: usize) -> Rect {
    let left = row.left() + NAME_WIDTH + BADGE_WIDTH + index as f32 * NUMBER_WIDTH;
    Rect::from_x_y_ranges(left..=left + NUMBER_WIDTH, row.y_range())
}

fn reason_cell(row: Rect) -> Rect {
    row.with_min_x(cell(row, COLUMNS.len()).left() + 3.0 * theme::GAP)
}

fn row(
    ui: &mut Ui,
    rect: Rect,
    (effect, color): (&str, Color32),
    plan: &EmitterPlan,
    preview: &Preview,
) {
    let report = preview.main_view().report.emitter_of(effect, &plan.name);
    let cost = preview.stats.cost(effect, &plan.name);
    let gpu_ms = cost.and_then(|cost| Some(cost.gpu_sim_ms? + cost.gpu_draw_ms?));
    let figures = [
        report.map(|it| it.alive).filter(|&it| it > 0).map(widgets::grouped),
        report.map(|it| it.dropped).filter(|&it| it > 0).map(widgets::grouped),
        cost.map(|it| milliseconds(it.cpu_ms)),
        gpu_ms.map(milliseconds),
        cost.map(|it| scaled(it.pixels, 1000.0, ["", " k", " M", " G"])),
        report
            .filter(|it| it.bytes > 0)
            .map(|it| scaled(it.bytes as f64, 1024.0, [" B", " KiB", " MiB", " GiB"])),
    ];

    let names = ui.painter_at(rect.with_max_x(rect.left() + NAME_WIDTH - 2.0));
    let owner = names.text(
        rect.left_center() + vec2(theme::GAP, 0.0),
        Align2::LEFT_CENTER,
        effect,
        theme::SMALL,
        color,
    );
    names.text(
        owner.right_center() + vec2(theme::GAP, 0.0),
        Align2::LEFT_CENTER,
        &plan.name,
        theme::BODY,
        theme::TEXT,
    );
    let builder = UiBuilder::new().max_rect(rect.with_min_x(rect.left() + NAME_WIDTH));
    backend_badge(
        &mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center))),
        plan.backend,
    );
    let painter = ui.painter_at(rect);
    for (index, figure) in figures.into_iter().enumerate() {
        let ink = match &figure {
            None => theme::FAINT,
            Some(_) if COLUMNS[index].0 == "Dropped" => theme::WARNING,
            Some(_) => theme::TEXT,
        };
        painter.text(
            cell(rect, index).right_center(),
            Align2::RIGHT_CENTER,
            figure.unwrap_or("–".into()),
            theme::SMALL_CODE,
            ink,
        );
    }
    if reason_cell(rect).width() > NUMBER_WIDTH {
        let mut cell = ui.new_child(
            UiBuilder::new()
                .max_rect(reason_cell(rect))
                .layout(Layout::left_to_right(Align::Center)),
        );
        cell.add(
            egui::Label::new(theme::muted(plan.reason.replace('`', "")))
                .truncate()
                .show_tooltip_when_elided(false),
        );
    }
}

/// Where an emitter runs, why, and what it stores.
pub fn explain(ui: &mut Ui, plan: &EmitterPlan) {
    let backend = plan.backend.to_string().to_uppercase();
    ui.label(theme::strong(format!("{} runs on the {backend}", plan.name)));
    ui.label(plan.reason.replace('`', ""));
    let stored = if plan.columns.is_empty() { "nothing".into() } else { plan.columns.join(", ") };
    let capacity = widgets::grouped(plan.capacity);
    let bytes = plan.bytes_per_particle;
    ui.label(theme::muted(format!(
        "Each instance has a capacity of {capacity} particles of {bytes} bytes. It stores {stored}."
    )));
}

pub fn milliseconds(ms: f64) -> String {
    if ms < 1.0 { format!("{ms:.3}") } else { scaled(ms, f64::INFINITY, [""; 4]) }
}

/// `amount` to about three significant digits, in the largest unit that fits.
fn scaled(amount: f64, base: f64, units: [&str; 4]) -> String {
    let power = (amount.max(1.0).log(base) as usize).min(units.len() - 1);
    let amount = amount / base.powi(power as i32);
    let decimals = if amount.fract() == 0.0 {
        0
    } else {
        usize::from(amount < 100.0) + usize::from(amount < 10.0)
    };
    format!("{amount:.decimals$}{}", units[power])
}

fn plot(ui: &mut Ui, stats: &FrameStats) {
    let series = [("CPU", &stats.cpu, theme::CPU), ("GPU", &stats.gpu, theme::GPU)];
    ui.horizontal(|ui| {
        ui.label(theme::caption("Frame ms"))
            .on_hover_text("The effects' milliseconds in each frame of play, without the stage.");
        for (name, times, color) in series {
            let typical = FrameStats::typical(times).map_or("–".into(), milliseconds);
            ui.label(RichText::new(format!("{name} {typical}")).font(theme::SMALL).color(color));
        }
    });
    let points = |times: &VecDeque<f64>| -> Vec<_> {
        times.iter().rev().zip(0..).map(|(&ms, ago)| [-f64::from(ago), ms]).collect()
    };
    Plot::new("frame times")
        .include_x(-(FrameStats::FRAMES as f64))
        .include_x(0.0)
        .include_y(0.0)
        .include_y(0.01)
        .set_margin_fraction(vec2(0.0, 0.1))
        .show_axes([false, true])
        .show_grid([false, true])
        .grid_color(theme::HOVERED)
        .show_x(false)
        .sense(Sense::hover())
        .allow_scroll(false)
        .allow_zoom(false)
        .min_size(vec2(32.0, 32.0))
        .show(ui, |plot| {
            for (name, times, color) in series {
                plot.line(Line::new(name, points(times)).color(color).width(1.3));
            }
        });
}
