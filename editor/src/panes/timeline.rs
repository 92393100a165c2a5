//! A ruler to scrub on, and a bar for each emitter.

use egui::{
    Align, Align2, Color32, Layout, Rangef, Rect, ScrollArea, Sense, Shape, Ui, UiBuilder, pos2,
    vec2,
};
use mizzle::{EmitterPlan, Pack, Script, pack::Scene};

use super::{audition_buttons, effect_color};
use crate::{
    command::Action,
    icon,
    preview::{Layer, Preview},
    theme, widgets,
};

const NAMES: f32 = 186.0;
const RULER: f32 = 24.0;

/// When an effect starts, and whether hit-stop and slow motion reach it.
#[derive(Clone, Copy)]
struct Start {
    time: f64,
    is_slowed: bool,
}

/// Turns times into places.
struct Scale {
    across: Rangef,
    length: f64,
    dt: f64,
    /// The fight's own clock at each step of the timeline.
    clock: Vec<f64>,
    stop: Option<f64>,
}

impl Scale {
    fn x(&self, time: f64) -> f32 {
        egui::lerp(self.across, (time / self.length).clamp(0.0, 1.0) as f32)
    }

    /// Where an instance reaches `age`.
    fn x_of_age(&self, start: Start, age: f64) -> f32 {
        match self
            .clock
            .get((start.time / self.dt) as usize)
            .filter(|_| start.is_slowed && age > 0.0)
        {
            Some(begun) => {
                self.x(self.clock.partition_point(|&it| it < begun + age) as f64 * self.dt)
            }
            None => self.x(start.time + age),
        }
    }
}

/// The `selected` effect is shown emitter by emitter.
pub fn show(
    ui: &mut Ui,
    pack: &Pack,
    preview: &mut Preview,
    selected: Option<&String>,
    actions: &mut Vec<Action>,
) {
    let area = ui.available_rect_before_wrap();
    let tracks = area.with_min_x(area.left() + NAMES);
    let empty = Scene::default();
    let scene = match &preview.take().script {
        Script::Scene(name) => pack.scenes().get(name).unwrap_or(&empty),
        _ => &empty,
    };
    let (length, dt) = (preview.length(), pack.step());
    let clock = (0..=(length / dt).ceil() as usize).scan(0.0, |clock, step| {
        Some(std::mem::replace(clock, *clock + dt * scene.speed((step as f64 + 0.5) * dt)))
    });
    let (across, stop) = (tracks.x_range().shrink(10.0), preview.take().stop);
    let scale = Scale { across, length, dt, clock: clock.collect(), stop };

    ui.painter().rect_filled(tracks, theme::RADIUS, theme::WELL);
    ruler(ui, tracks, &scale);
    let cues = scene.cues.iter().map(|cue| (cue.time, theme::MUTED));
    for (time, color) in
        cues.chain(preview.take().fired.iter().map(|fired| (fired.time, theme::WARNING)))
    {
        let tip = pos2(scale.x(time), tracks.top() + RULER - 1.0);
        ui.painter().add(Shape::convex_polygon(
            vec![tip, tip + vec2(-3.5, -5.0), tip + vec2(3.5, -5.0)],
            color,
            egui::Stroke::NONE,
        ));
    }

    ui.add_space(RULER);
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut audition = preview.audition.clone();
    ScrollArea::vertical().id_salt("tracks").auto_shrink(false).min_scrolled_height(0.0).show(
        ui,
        |ui| {
            for (effect, plans) in &preview.main().plans {
                let starts = starts(pack, scene, preview, effect);
                let is_selected = Some(effect) == selected;
                if starts.is_empty() && !is_selected {
                    continue;
                }
                let layers = plans
                    .iter()
                    .filter(|_| is_selected)
                    .map(|plan| (Some(plan.name.clone()), std::slice::from_ref(plan)));
                for (emitter, plans) in [(None, &plans[..])].into_iter().chain(layers) {
                    let layer = (effect.clone(), emitter);
                    let is_shown = plans.iter().any(|plan| audition.shows(effect, &plan.name));
                    let (row, is_clicked) = name_row(ui, &layer, is_selected, is_shown, |ui| {
                        audition_buttons(ui, &mut audition, &layer, " in the timeline");
                    });
                    actions.extend(
                        pack.effects()
                            .get(effect)
                            .filter(|_| is_clicked)
                            .cloned()
                            .map(Action::Select),
                    );
                    let color = if is_shown { effect_color(pack, effect) } else { theme::FAINT };
                    let band = row.y_range().shrink(if layer.1.is_some() { 6.5 } else { 4.5 });
                    starts.iter().for_each(|&start| bar(ui, &scale, start, plans, band, color));
                }
            }
        },
    );
    preview.audition = audition;

    let scrub = ui.interact(
        tracks.with_max_x(tracks.right() - 8.0),
        ui.make_persistent_id("scrub"),
        Sense::CLICK | Sense::DRAG,
    );
    widgets::name_button(&scrub, "Scrub", false);
    if let Some(pointer) = scrub.interact_pointer_pos() {
        let time = f64::from((pointer.x - scale.across.min) / scale.across.span()) * length;
        preview.is_playing = false;
        preview.seek((time / dt).round() * dt);
    }
    if let Some(stop) = preview.take().stop {
        ui.painter().vline(scale.x(stop), tracks.y_range(), (1.5, theme::WARNING));
    }
    let head = pos2(scale.x(preview.time()), tracks.top());
    ui.painter().vline(head.x, tracks.y_range(), (1.5, theme::BRIGHT));
    ui.painter().add(Shape::convex_polygon(
        vec![head + vec2(0.0, 7.0), head - vec2(5.0, 0.0), head + vec2(5.0, 0.0)],
        theme::BRIGHT,
        egui::Stroke::NONE,
    ));
}

fn starts(pack: &Pack, scene: &Scene, preview: &Preview, effect: &String) -> Vec<Start> {
    let take = preview.take();
    let is_standing = match &take.script {
        Script::Effect(name) => name == effect,
        _ => pack.ambient().contains(effect),
    };
    let riding =
        scene.anchors.values().filter(|anchor| anchor.effects.contains(effect)).map(|_| 0.0);
    let cues = scene.cues.iter().map(|cue| (cue.time, &cue.event));
    let events = cues.chain(take.fired.iter().map(|fired| (fired.time, &fired.event)));
    let fired =
        events.filter(|(_, event)| pack.effects_of(event).contains(effect)).map(|(time, _)| time);
    let standing = is_standing.then_some(Start { time: 0.0, is_slowed: false });
    standing
        .into_iter()
        .chain(riding.chain(fired).map(|time| Start { time, is_slowed: true }))
        .collect()
}

fn ruler(ui: &Ui, tracks: Rect, scale: &Scale) {
    let least = scale.length * 56.0 / f64::from(scale.across.span().max(56.0));
    let decade = 10f64.powf(least.log10().floor());
    let interval = [1.0, 2.0, 5.0]
        .map(|it| it * decade)
        .into_iter()
        .find(|&it| it >= least)
        .unwrap_or(10.0 * decade);
    for time in (0..=(scale.length / interval + 1e-9) as u32).map(|tick| f64::from(tick) * interval)
    {
        let x = scale.x(time);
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
    ui.painter().hline(tracks.x_range(), tracks.top() + RULER, theme::HAIRLINE);
}

/// Gives the whole row, and whether its name was clicked.
fn name_row(
    ui: &mut Ui,
    layer: &Layer,
    is_open: bool,
    is_shown: bool,
    buttons: impl FnOnce(&mut Ui),
) -> (Rect, bool) {
    let (id, row) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
    let cell = row.with_max_x(row.left() + NAMES - theme::GAP);
    let response = ui.interact(cell, id, Sense::CLICK);
    let (name, indent, ink) = match &layer.1 {
        Some(emitter) => (emitter, 28.0, theme::TEXT),
        None => (
            &layer.0,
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
    if layer.1.is_none() {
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
        UiBuilder::new().id_salt(layer).max_rect(cell).layout(Layout::right_to_left(Align::Center)),
    );
    corner.spacing_mut().item_spacing.x = 0.0;
    buttons(&mut corner);
    (row, response.clicked())
}

/// Solid while particles are born, and faint while they only live on.
fn bar(ui: &Ui, scale: &Scale, start: Start, plans: &[EmitterPlan], band: Rangef, color: Color32) {
    let Some(first) = plans.iter().map(|plan| plan.start).reduce(f64::min) else { return };
    let latest = |time: fn(&EmitterPlan) -> f64| plans.iter().map(time).fold(first, f64::max);
    let left = scale.x_of_age(start, first);
    let [end, last_birth] = [latest(|plan| plan.end), latest(|plan| plan.last_birth)]
        .map(|age| scale.x_of_age(start, age));
    let stop = scale.stop.filter(|&stop| stop >= start.time).map_or(end, |stop| scale.x(stop));
    for (right, strength) in [(end, 0.28), (last_birth.min(stop), 0.7)] {
        let right = right.max(left + 3.0);
        ui.painter().rect_filled(
            Rect::from_x_y_ranges(left..=right, band),
            2,
            color.gamma_multiply(strength),
        );
    }
}
