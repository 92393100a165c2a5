//! Plays and draws the pack for the viewport. This module uses wgpu, and knows nothing of egui.

mod camera;
mod compiler;
mod export;
mod frame_stats;
mod solo_mute;
mod tier_view;
mod timeline;

use std::{fmt, sync::Arc, time::Instant};

use glam::Vec3;
use mizzle::{
    Pack,
    stage::{Backdrop, Gpu, Profiler, export::Setup},
    tools::Script,
};

pub use camera::Camera;
pub use compiler::Plans;
pub use frame_stats::FrameStats;
pub use solo_mute::{SoloMute, Track};
pub use tier_view::TierView;
pub use timeline::{FiredEvent, Timeline, default_height};

/// The longest timeline. A scrub may have to replay all of it within one frame.
pub const MAX_SECONDS: f64 = 600.0;
/// The seconds between the end of a lone effect and its next loop.
const PAUSE_BETWEEN_LOOPS: f64 = 0.3;

/// Everything that the picture depends on, apart from the effects and the timeline.
#[derive(Clone, PartialEq)]
struct ViewSettings {
    size: [u32; 2],
    camera: Camera,
    backdrop: Backdrop,
    solo_mute: SoloMute,
}

/// The playback clock, and the one or two views that it drives.
pub struct Preview {
    /// Whether the clock is running.
    pub is_playing: bool,
    /// The playback speed; 1 is real time.
    pub speed: f64,
    /// Whether playback starts again at the end of the timeline.
    pub loops: bool,
    /// The timeline's length for a script that never ends.
    pub endless_seconds: f64,
    /// What is drawn behind the effects.
    pub backdrop: Backdrop,
    /// The camera that the artist has moved, which overrides the scene's.
    pub free_camera: Option<Camera>,
    /// Which effects and emitters are drawn.
    pub solo_mute: SoloMute,
    /// Frame times and emitter costs.
    pub stats: FrameStats,
    /// The position that the artist is dragging a lone instance to, during a drag.
    pub dragged_to: Option<Vec3>,
    gpu: Gpu,
    wake: Arc<dyn Fn() + Send + Sync>,
    pack: Pack,
    timeline: Timeline,
    time: f64,
    /// The main view, then the second view while tiers are compared.
    views: Vec<TierView>,
    /// Whether the artist has edited the timeline or moved the clock since the last frame.
    has_jumped: bool,
    drawn: Option<ViewSettings>,
    draw_error: Option<String>,
}

impl Preview {
    /// Plays the pack's lone effect, or else its first scene. `wake` is called on another thread
    /// when a compile has finished.
    pub fn new(
        gpu: Gpu,
        pack: &Pack,
        backdrop: Backdrop,
        wake: Arc<dyn Fn() + Send + Sync>,
    ) -> Self {
        Self {
            is_playing: true,
            speed: 1.0,
            loops: true,
            endless_seconds: 10.0,
            backdrop,
            free_camera: None,
            solo_mute: SoloMute::default(),
            stats: FrameStats::default(),
            dragged_to: None,
            views: vec![TierView::new(&gpu, pack.tiers()[0].name.clone(), backdrop, wake.clone())],
            gpu,
            wake,
            pack: pack.clone(),
            timeline: Timeline::new(Self::default_script(pack), 0, pack),
            time: 0.0,
            has_jumped: true,
            drawn: None,
            draw_error: None,
        }
    }

    /// The script that plays when a pack is opened.
    pub fn default_script(pack: &Pack) -> Script {
        match (pack.scenes().keys().next(), pack.effects().keys().next()) {
            (Some(scene), _) => Script::Scene(scene.clone()),
            (None, Some(effect)) if pack.ambient().is_empty() => Script::Effect(effect.clone()),
            _ => Script::Ambient,
        }
    }

    /// The views: one, or two while tiers are compared.
    pub fn views(&self) -> &[TierView] {
        &self.views
    }

    /// The first view, which the other panes report on.
    pub fn main_view(&self) -> &TierView {
        &self.views[0]
    }

    /// Sets the tier of the view at `index`, and adds that view if there is none.
    pub fn set_tier(&mut self, index: usize, tier: String) {
        match self.views.get_mut(index) {
            Some(view) => view.tier = tier,
            None => {
                self.views.push(TierView::new(&self.gpu, tier, self.backdrop, self.wake.clone()))
            }
        }
    }

    /// Adds a second view on the next tier down, or removes the second view.
    pub fn toggle_comparison(&mut self) {
        if self.views.drain(1..).count() == 0 {
            let tiers = self.pack.tiers();
            let own = tiers.iter().position(|tier| tier.name == self.main_view().tier).unwrap_or(0);
            self.set_tier(1, tiers[(own + 1) % tiers.len()].name.clone());
        }
        self.drawn = None;
    }

    /// The script that plays, with what the artist has added to it.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// The effects that the script starts by itself.
    pub fn scripted_effects(&self) -> Vec<String> {
        let setup = Setup { script: self.timeline.script.clone(), ..Setup::new(&self.pack) };
        setup.effects(&self.pack).into_iter().map(Into::into).collect()
    }

    /// Switches to `script`, and goes to its beginning.
    pub fn play(&mut self, script: Script) {
        let timeline = Timeline::new(script, self.timeline.seed, &self.pack);
        self.edit_timeline(|old| *old = timeline);
        self.stats.cpu.clear();
        self.stats.gpu.clear();
        self.time = 0.0;
    }

    /// Changes the timeline, and replays it to the current time.
    pub fn edit_timeline(&mut self, change: impl FnOnce(&mut Timeline)) {
        change(&mut self.timeline);
        for view in &mut self.views {
            view.rewind();
        }
        self.has_jumped = true;
    }

    /// Fires an event or an effect at the current time. It stays on the timeline until the next
    /// loop.
    pub fn fire(&mut self, event: &str, position: Vec3) {
        let (time, fired) = (self.time, &mut self.timeline.fired);
        let seed = (self.timeline.seed ^ (time * 1e3) as u32)
            .wrapping_mul(31)
            .wrapping_add(fired.len() as u32);
        let index = fired.partition_point(|it| it.time <= time);
        let is_last = index == fired.len();
        fired.insert(index, FiredEvent { time, event: event.into(), position, seed });
        self.has_jumped = true;
        if !is_last {
            self.edit_timeline(|_| {});
        }
    }

    /// The current time, in seconds from the beginning of the timeline.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Moves the clock. The next frame shows the same picture as playing to `time` would.
    pub fn seek(&mut self, time: f64) {
        let time = time.clamp(0.0, self.length());
        self.has_jumped |= time != self.time;
        self.time = time;
    }

    /// Pauses, and moves the clock by this many simulation steps.
    pub fn step(&mut self, steps: f64) {
        let dt = self.pack.step();
        self.is_playing = false;
        self.seek(((self.time / dt).round() + steps) * dt);
    }

    /// The script's length in seconds, if it ends.
    pub fn own_length(&self) -> Option<f64> {
        match &self.timeline.script {
            Script::Scene(name) => Some(self.pack.scenes().get(name)?.duration),
            Script::Effect(name) => Some(self.lifetime(name)? + PAUSE_BETWEEN_LOOPS),
            Script::Ambient => None,
        }
        .filter(|&length| length <= MAX_SECONDS)
    }

    fn lifetime(&self, effect: &str) -> Option<f64> {
        self.main_view().plans.get(effect)?.iter().map(|plan| plan.end).reduce(f64::max)
    }

    /// The timeline's length in seconds: the script's, extended until every fired event has
    /// finished.
    pub fn length(&self) -> f64 {
        let ends = self.timeline.fired.iter().flat_map(|fired| {
            self.pack
                .effects_of(&fired.event)
                .iter()
                .filter_map(|it| Some(fired.time + self.lifetime(it)?))
        });
        let own = self.own_length().unwrap_or(self.endless_seconds);
        ends.filter(|&end| end <= MAX_SECONDS).fold(own, f64::max).max(self.pack.step())
    }

    /// The camera at the current time.
    pub fn camera(&self) -> Camera {
        self.free_camera
            .unwrap_or_else(|| Camera::of_game(&self.pack, &self.timeline.script, self.time))
    }

    /// Why drawing or the script has failed, unless a diagnostic about a file explains it.
    pub fn playback_error(&self) -> Option<&str> {
        let view = self.main_view();
        let has_errors = view.errors().next().is_some();
        self.draw_error.as_deref().or(if has_errors { None } else { view.script_error.as_deref() })
    }

    /// Advances the clock by `seconds`, and draws each view at `size` if its picture would change.
    /// A new `revision` has `pack` compiled again. Returns whether to run another frame even
    /// without input.
    pub fn frame(&mut self, pack: &Pack, revision: u64, seconds: f64, size: [u32; 2]) -> bool {
        self.pack = pack.clone();
        let is_gone = match &self.timeline.script {
            Script::Scene(name) => !pack.scenes().contains_key(name),
            Script::Effect(name) => !pack.effects().contains_key(name),
            Script::Ambient => {
                pack.ambient().is_empty() && Self::default_script(pack) != Script::Ambient
            }
        };
        if is_gone {
            self.play(Self::default_script(pack));
        }
        let mut is_edited = false;
        for view in &mut self.views {
            is_edited |= view.sync(pack, revision);
        }
        let is_running = self.is_playing && self.main_view().effects.is_some();
        let before = self.time;
        self.tick(if is_running { seconds * self.speed } else { 0.0 });

        let has_jumped = std::mem::take(&mut self.has_jumped);
        let has_moved = is_edited || has_jumped || is_running;
        let settings = ViewSettings {
            size,
            camera: self.camera(),
            backdrop: self.backdrop,
            solo_mute: self.solo_mute.clone(),
        };
        let mut is_stale = has_moved || self.drawn.as_ref() != Some(&settings);
        self.stats.is_current &= !is_stale;
        // Profiling needs a step to simulate. While paused that takes a replay, so it waits for a
        // frame in which nothing else changes.
        let steps = |time: f64| (time / pack.step()).floor();
        let is_good_moment = if is_running { steps(self.time) > steps(before) } else { !is_stale };
        let is_measured = self.stats.is_due(is_running) && is_good_moment && !size.contains(&0);
        if is_measured {
            self.measure(&settings, is_running.then_some(before));
            is_stale = true;
        }

        self.gpu.device.poll(wgpu::PollType::Poll).ok();
        let mut is_waiting = !is_running && self.stats.is_due(false) && !size.contains(&0);
        let is_typical = is_running && !(has_jumped || is_edited || is_measured);
        for (index, view) in self.views.iter_mut().enumerate() {
            // The report is collected first, since a replay from the beginning would discard it.
            let (is_reporting, wants_report) = view.collect_report();
            if has_moved {
                view.play_to(&self.timeline, self.time, !is_running);
            }
            if is_stale || wants_report {
                let shot = mizzle::stage::Shot { time: self.time, ..settings.camera.shot(size) };
                let drawn = view.draw(shot, settings.backdrop, &settings.solo_mute);
                self.draw_error = drawn.and(self.gpu.check()).err().map(|error| error.to_string());
            }
            if index == 0 {
                self.stats.record(view, (is_stale || wants_report).then_some(is_typical));
            }
            is_waiting |= is_reporting || is_stale || wants_report;
        }
        self.drawn = Some(settings);
        is_running || is_waiting
    }

    fn tick(&mut self, seconds: f64) {
        match self.dragged_to {
            Some(position) if seconds > 0.0 => {
                self.timeline.drag(self.time, self.time + seconds, position)
            }
            Some(position) if self.timeline.position_at(self.time) != position => {
                self.edit_timeline(|timeline| timeline.path = vec![(0.0, position)])
            }
            _ => {}
        }
        self.time += seconds;
        let length = self.length();
        if seconds > 0.0 && self.time >= length {
            self.is_playing = self.loops;
            if self.loops {
                self.time = 0.0;
                self.edit_timeline(Timeline::clear_input);
            } else {
                self.time = length;
            }
        }
    }

    /// Profiles the last step before the current time. `played` is how far the main view has
    /// already played, or `None` while paused.
    fn measure(&mut self, settings: &ViewSettings, played: Option<f64>) {
        let Self { gpu, stats, timeline, time, views, pack, .. } = self;
        let (started, dt) = (Instant::now(), pack.step());
        let before_step = ((*time / dt).floor() - 0.5) * dt;
        views[0].play_to(timeline, before_step.max(played.unwrap_or(0.0)), played.is_none());
        let profiler = stats.profiler.get_or_insert_with(|| Profiler::new(gpu));
        let shot = settings.camera.shot(settings.size);
        let costs = views[0]
            .with_advance(timeline, *time, |fx, advance| profiler.measure(gpu, fx, &shot, advance));
        stats.costs = costs.and_then(Result::ok).unwrap_or_default();
        stats.schedule_next_profile(started);
    }
}

impl fmt::Debug for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preview")
            .field("timeline", &self.timeline)
            .field("time", &self.time)
            .finish_non_exhaustive()
    }
}
