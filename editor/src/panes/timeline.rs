//! A ruler to scrub on, and a bar for each emitter.

use egui::{
    Align, Align2, Color32, Layout, Rangef, Rect, ScrollArea, Sense, Shape, Ui, UiBuilder, pos2,
    vec2,
};
use mizzle::{
    Pack,
    pack::Scene,
    tools::{EmitterPlan, Script},
};

use super::{effect_color, solo_mute_buttons};
use crate::{
    command::Action,
    icon,
    preview::{Preview, Track},
    theme, widgets,
};

const NAMES_WIDTH: f32 = 186.0;
const RULER_HEIGHT: f32 = 24.0;

/// When an effect starts, and whether hit-stop and slow motion reach it.
#[derive(Clone, Copy)]
struct InstanceStart {
    time: f64,
    is_slowed: bool,
}

/// Converts times to x coordinates on the screen.
struct TimeAxis {
    x_range: Rangef,
    length: f64,
    dt: f64,
    /// The game's time at each step of the timeline, which lags during hit-stop and slow motion.
    clock: Vec<f64>,
    stop: Option<f64>,
}

impl TimeAxis {
    fn x(&self, time: f64) -> f32 {
        egui::lerp(self.x_range, (time / self.length).clamp(0.0, 1.0) as f32)
    }

    /// The x coordinate at which an instance reaches `age`.
    fn x_of_age(&self, start: InstanceStart, age: f64) -> f32 {
        if start.is_slowed
            && age > 0.0
            && let Some(begun) = self.clock.get((start.time / self.dt) as usize)
        {
            return self.x(self.clock.partition_point(|&it| it < begun + age) as f64 * self.dt);
        }
        self.x(start.time + age)
    }
}

/// Shows a track for each effect that plays, and for each emitter of the `selected` effect.
pub fn show(
    ui: &mut Ui,
    pack: &Pack,
    preview: &mut Preview,
    selected: Option<&String>,
    actions: &mut Vec<Action>,
) {
    let area = ui.available_rect_before_wrap();
    let tracks = area.with_min_x(area.left() + NAMES_WIDTH);
    let empty = Scene::default();
    let scene = match &preview.timeline().script {
        Script::Scene(name) => pack.scenes().get(name).unwrap_or(&empty),
        _ => &empty,
    };
    let (length, dt) = (preview.length(), pack.step());
    let clock = (0..=(length / dt).ceil() as usize).scan(0.0, |clock, step| {
        Some(std::mem::replace(clock, *clock + dt * scene.speed((step as f64 + 0.5) * dt)))
    });
    let x_range = tracks.x_range().shrink(10.0);
    let stop = preview.timeline().stop;
    let axis = TimeAxis { x_range, length, dt, clock: clock.collect(), stop };

    ui.painter().rect_filled(tracks, theme::RADIUS, theme::WELL);
    ruler(ui, tracks, &axis);
    let cues = scene.cues.iter().map(|cue| (cue.time, theme::MUTED));
    for (time, color) in
        cues.chain(preview.timeline().fired.iter().map(|fired| (fired.time, theme::WARNING)))
    {
        let tip = pos2(axis.x(time), tracks.top() + RULER_HEIGHT - 1.0);
        ui.painter().add(Shape::convex_polygon(
            vec![tip, tip + vec2(-3.5, -5.0), tip + vec2(3.5, -5.0)],
            color,
            egui::Stroke::NONE,
        ));
    }

    ui.add_space(RULER_HEIGHT);
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut solo_mute = preview.solo_mute.clone();
    ScrollArea::vertical().id_salt("tracks").auto_shrink(false).min_scrolled_height(0.0).show(
        ui,
        |ui| {
            for (effect, plans) in &preview.main_view().plans {
                let starts = starts(pack, scene, preview, effect);
                let is_selected = Some(effect) == selected;
                if starts.is_empty() && !is_selected {
                    continue;
                }
                let mut rows = vec![(None, &plans[..])];
                if is_selected {
                    rows.extend(
                        plans
                            .iter()
                            .map(|plan| (Some(plan.name.clone()), std::slice::from_ref(plan))),
                    );
                }
                for (emitter, plans) in rows {
                    let track = Track { effect: effect.clone(), emitter };
                    let is_shown = plans.iter().any(|plan| solo_mute.shows(effect, &plan.name));
                    let (row, is_clicked) = name_row(ui, &track, is_selected, is_shown, |ui| {
                        solo_mute_buttons(ui, &mut solo_mute, &track, " in the timeline");
                    });
                    if is_clicked && let Some(path) = pack.effects().get(effect) {
                        actions.push(Action::Select(path.clone()));
                    }
                    let color = if is_shown { effect_color(pack, effect) } else { theme::FAINT };
                    let band =
                        row.y_range().shrink(if track.emitter.is_some() { 6.5 } else { 4.5 });
                    for &start in &starts {
                        bar(ui, &axis, start, plans, band, color);
                    }
                }
            }
        },
    );
    preview.solo_mute = solo_mute;

    let scrub = ui.interact(
        tracks.with_max_x(tracks.right() - 8.0),
        ui.make_persistent_id("scrub"),
        Sense::CLICK | Sense::DRAG,
    );
    widgets::name_button(&scrub, "Scrub", false);
    if let Some(pointer) = scrub.interact_pointer_pos() {
        let time = f64::from((pointer.x - axis.x_range.min) / axis.x_range.span()) * length;
        preview.is_playing = false;
        preview.seek((time / dt).round() * dt);
    }
    if let Some(stop) = preview.timeline().stop {
        ui.painter().vline(axis.x(stop), tracks.y_range(), (1.5, theme::WARNING));
    }
    let head = pos2(axis.x(preview.time()), tracks.top());
    ui.painter().vline(head.x, tracks.y_range(), (1.5, theme::BRIGHT));
    ui.painter().add(Shape::convex_polygon(
        vec![head + vec2(0.0, 7.0), head - vec2(5.0, 0.0), head + vec2(5.0, 0.0)],
        theme::BRIGHT,
        egui::Stroke::NONE,
    ));
}

fn starts(pack: &Pack, scene: &Scene, preview: &Preview, effect: &String) -> Vec<InstanceStart> {
    let timeline = preview.timeline();
    let runs_from_start = match &timeline.script {
        Script::Effect(name) => name == effect,
        _ => pack.ambient().contains(effect),
    };
    let anchored =
        scene.anchors.values().filter(|anchor| anchor.effects.contains(effect)).map(|_| 0.0);
    let cues = scene.cues.iter().map(|cue| (cue.time, &cue.event));
    let events = cues.chain(timeline.fired.iter().map(|fired| (fired.time, &fired.event)));
    let fired =
        events.filter(|(_, event)| pack.effects_of(event).contains(effect)).map(|(time, _)| time);
    let from_start = runs_from_start.then_some(InstanceStart { time: 0.0, is_slowed: false });
    from_start
        .into_iter()
        .chain(anchored.chain(fired).map(|time| InstanceStart { time, is_slowed: true }))
        .collect()
}

fn ruler(ui: &Ui, tracks: Rect, axis: &TimeAxis) {
    let min_interval = axis.length * 56.0 / f64::from(axis.x_range.span().max(56.0));
    let decade = 10f64.powf(min_interval.log10().floor());
    let interval = [1.0, 2.0, 5.0]
        .map(|it| it * decade)
        .into_iter()
        .find(|&it| it >= min_interval)
        .unwrap_or(10.0 * decade);
    for time in (0..=(axis.length / interval + 1e-9) as u32).map(|tick| f64::from(tick) * interval)
    {
        let x = axis.x(time);
        ui.painter().vline(x, tracks.top() + 4.0..=tracks.bottom(), (1.0, theme::RAISED));
        if x > tracks.right() - 24.0 {
            continue;
        }
        let label = crate::outline::decimal(time);
        ui.painter_at(tracks).text(
            pos2(x + 4.0, tracks.top() + 3.0),
            Align2::LEFT_TOP,
            label,
            theme::SMALL,
            theme::MUTED,
        );
    }
    ui.painter().hline(tracks.x_range(), tracks.top() + RULER_HEIGHT, theme::HAIRLINE);
}

/// Shows a track's name and buttons. Returns the whole row, and whether the name was clicked.
fn name_row(
    ui: &mut Ui,
    track: &Track,
    is_open: bool,
    is_shown: bool,
    buttons: impl FnOnce(&mut Ui),
) -> (Rect, bool) {
    let (id, row) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
    let cell = row.with_max_x(row.left() + NAMES_WIDTH - theme::GAP);
    let response = ui.interact(cell, id, Sense::CLICK);
    let (name, indent, ink) = match &track.emitter {
        Some(emitter) => (emitter, 28.0, theme::TEXT),
        None => (
            &track.effect,
            20.0,
            if is_open || response.hovered() { theme::BRIGHT } else { theme::TEXT },
        ),
    };
    widgets::name_button(&response, &format!("Track {name}"), false);
    let painter = ui.painter_at(cell.with_max_x(cell.right() - 2.0 * theme::ROW - theme::GAP));
    painter.text(
        cell.left_center() + vec2(indent, 0.0),
        Align2::LEFT_CENTER,
        name,
        theme::BODY,
        if is_shown { ink } else { theme::FAINT },
    );
    if track.emitter.is_none() {
        let caret = if is_open { icon::CARET_DOWN } else { icon::CARET_RIGHT };
        painter.text(
            cell.left_center() + vec2(4.0, 0.0),
            Align2::LEFT_CENTER,
            caret,
            theme::SMALL,
            theme::MUTED,
        );
    }
    let mut corner = ui.new_child(
        UiBuilder::new().id_salt(track).max_rect(cell).layout(Layout::right_to_left(Align::Center)),
    );
    corner.spacing_mut().item_spacing.x = 0.0;
    buttons(&mut corner);
    (row, response.clicked())
}

/// Paints one instance's bar: solid while particles are born, then faint until the last one dies.
fn bar(
    ui: &Ui,
    axis: &TimeAxis,
    start: InstanceStart,
    plans: &[EmitterPlan],
    band: Rangef,
    color: Color32,
) {
    let Some(first) = plans.iter().map(|plan| plan.start).reduce(f64::min) else { return };
    let latest = |time: fn(&EmitterPlan) -> f64| plans.iter().map(time).fold(first, f64::max);
    let left = axis.x_of_age(start, first);
    let [end, last_birth] = [latest(|plan| plan.end), latest(|plan| plan.last_birth)]
        .map(|age| axis.x_of_age(start, age));
    let stop = axis.stop.filter(|&stop| stop >= start.time).map_or(end, |stop| axis.x(stop));
    for (right, strength) in [(end, 0.28), (last_birth.min(stop), 0.7)] {
        let right = right.max(left + 3.0);
        ui.painter().rect_filled(
            Rect::from_x_y_ranges(left..=right, band),
            2,
            color.gamma_multiply(strength),
        );
    }
}
