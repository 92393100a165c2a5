//! The pack, playing. This knows wgpu, and nothing of the interface.

mod audition;
mod builder;
mod camera;
mod export;
mod meter;
mod session;
mod take;

use std::{sync::Arc, time::Instant};

use glam::Vec3;
use mizzle::{
    Pack, Script,
    stage::{Backdrop, Gpu, Profiler, export::Setup},
};

pub use audition::{Audition, Layer};
pub use builder::Plans;
pub use camera::Camera;
pub use meter::Meter;
pub use session::Session;
pub use take::{Fired, Take, usual_height};

/// The longest timeline, since any moment of it may have to be played to at once.
pub const MAX_SECONDS: f64 = 600.0;
/// The rest after a lone effect, before it plays again.
const PAUSE: f64 = 0.3;

/// All that a picture depends on, apart from the effects and the take.
#[derive(Clone, PartialEq)]
struct Look {
    size: [u32; 2],
    camera: Camera,
    backdrop: Backdrop,
    audition: Audition,
}

/// A clock, and the pictures that it drives.
pub struct Preview {
    /// Whether time passes.
    pub is_playing: bool,
    /// How fast it does.
    pub speed: f64,
    /// Whether it starts again at the end.
    pub loops: bool,
    /// The timeline's length for what has no end of its own.
    pub endless_seconds: f64,
    /// What stands behind the effects.
    pub backdrop: Backdrop,
    /// Takes the place of the game's camera.
    pub free_camera: Option<Camera>,
    /// Solo and mute.
    pub audition: Audition,
    /// Timings.
    pub meter: Meter,
    /// Where the artist is holding a lone instance.
    pub held: Option<Vec3>,
    gpu: Gpu,
    wake: Arc<dyn Fn() + Send + Sync>,
    pack: Pack,
    take: Take,
    time: f64,
    /// The first, and the one that it is compared with.
    sessions: Vec<Session>,
    /// Whether the take or the time has been changed by hand since the last frame.
    has_jumped: bool,
    drawn: Option<Look>,
    failure: Option<String>,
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
            audition: Audition::default(),
            meter: Meter::default(),
            held: None,
            sessions: vec![Session::new(
                &gpu,
                pack.tiers()[0].name.clone(),
                backdrop,
                wake.clone(),
            )],
            gpu,
            wake,
            pack: pack.clone(),
            take: Take::new(Self::usual_script(pack), 0, pack),
            time: 0.0,
            has_jumped: true,
            drawn: None,
            failure: None,
        }
    }

    /// What a pack plays when it is opened.
    pub fn usual_script(pack: &Pack) -> Script {
        match (pack.scenes().keys().next(), pack.effects().keys().next()) {
            (Some(scene), _) => Script::Scene(scene.clone()),
            (None, Some(effect)) if pack.ambient().is_empty() => Script::Effect(effect.clone()),
            _ => Script::Ambient,
        }
    }

    /// The pictures: one, or two while tiers are compared.
    pub fn sessions(&self) -> &[Session] {
        &self.sessions
    }

    /// The first picture.
    pub fn main(&self) -> &Session {
        &self.sessions[0]
    }

    /// Puts the `nth` picture on a tier, adding a second picture if need be.
    pub fn set_tier(&mut self, nth: usize, tier: String) {
        match self.sessions.get_mut(nth) {
            Some(session) => session.tier = tier,
            None => {
                self.sessions.push(Session::new(&self.gpu, tier, self.backdrop, self.wake.clone()))
            }
        }
    }

    /// Shows a second picture on the next tier down, or puts it away.
    pub fn toggle_comparison(&mut self) {
        if self.sessions.drain(1..).count() == 0 {
            let tiers = self.pack.tiers();
            let own = tiers.iter().position(|tier| tier.name == self.main().tier).unwrap_or(0);
            self.set_tier(1, tiers[(own + 1) % tiers.len()].name.clone());
        }
        self.drawn = None;
    }

    /// What plays.
    pub fn take(&self) -> &Take {
        &self.take
    }

    /// The effects that the script starts by itself.
    pub fn cast(&self) -> Vec<String> {
        let setup = Setup { script: self.take.script.clone(), ..Setup::new(&self.pack) };
        setup.effects(&self.pack).into_iter().map(Into::into).collect()
    }

    /// Plays something else, from its beginning.
    pub fn play(&mut self, script: Script) {
        let take = Take::new(script, self.take.seed, &self.pack);
        self.retake(|old| *old = take);
        self.meter.cpu.clear();
        self.meter.gpu.clear();
        self.time = 0.0;
    }

    /// Changes the take, and shows this same moment of the new one.
    pub fn retake(&mut self, change: impl FnOnce(&mut Take)) {
        change(&mut self.take);
        self.sessions.iter_mut().for_each(Session::rewind);
        self.has_jumped = true;
    }

    /// Fires an event or an effect now. It stays on the timeline until that next loops.
    pub fn fire(&mut self, event: &str, position: Vec3) {
        let (time, fired) = (self.time, &mut self.take.fired);
        let seed = (self.take.seed ^ (time * 1e3) as u32)
            .wrapping_mul(31)
            .wrapping_add(fired.len() as u32);
        let place = fired.partition_point(|it| it.time <= time);
        let is_last = place == fired.len();
        fired.insert(place, Fired { time, event: event.into(), position, seed });
        self.has_jumped = true;
        if !is_last {
            self.retake(|_| {});
        }
    }

    /// Seconds from the beginning.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Goes to a time, and shows what playing there would.
    pub fn seek(&mut self, time: f64) {
        let time = time.clamp(0.0, self.length());
        self.has_jumped |= time != self.time;
        self.time = time;
    }

    /// Pauses, and goes this many whole steps on.
    pub fn step(&mut self, steps: f64) {
        let dt = self.pack.step();
        self.is_playing = false;
        self.seek(((self.time / dt).round() + steps) * dt);
    }

    /// The length of the script, if it ends.
    pub fn own_length(&self) -> Option<f64> {
        match &self.take.script {
            Script::Scene(name) => Some(self.pack.scenes().get(name)?.duration),
            Script::Effect(name) => Some(self.lifetime(name)? + PAUSE),
            Script::Ambient => None,
        }
        .filter(|&length| length <= MAX_SECONDS)
    }

    fn lifetime(&self, effect: &str) -> Option<f64> {
        self.main().plans.get(effect)?.iter().map(|plan| plan.end).reduce(f64::max)
    }

    /// The length of the timeline, which leaves a hand-fired burst the time to finish.
    pub fn length(&self) -> f64 {
        let ends = self.take.fired.iter().flat_map(|fired| {
            self.pack
                .effects_of(&fired.event)
                .iter()
                .filter_map(|it| Some(fired.time + self.lifetime(it)?))
        });
        let own = self.own_length().unwrap_or(self.endless_seconds);
        ends.filter(|&end| end <= MAX_SECONDS).fold(own, f64::max).max(self.pack.step())
    }

    /// The camera of this moment.
    pub fn camera(&self) -> Camera {
        self.free_camera
            .unwrap_or_else(|| Camera::of_game(&self.pack, &self.take.script, self.time))
    }

    /// Why the picture is not all that it should be, apart from errors in files.
    pub fn trouble(&self) -> Option<&str> {
        self.failure.as_deref().or(self
            .main()
            .refusal
            .as_deref()
            .filter(|_| self.main().errors().count() == 0))
    }

    /// Follows the pack, lets `seconds` pass, and draws pictures of `size` if they would differ
    /// from the last. Gives whether another frame is needed even if nothing else happens.
    pub fn frame(&mut self, pack: &Pack, revision: u64, seconds: f64, size: [u32; 2]) -> bool {
        self.pack = pack.clone();
        let is_gone = match &self.take.script {
            Script::Scene(name) => !pack.scenes().contains_key(name),
            Script::Effect(name) => !pack.effects().contains_key(name),
            Script::Ambient => {
                pack.ambient().is_empty() && Self::usual_script(pack) != Script::Ambient
            }
        };
        if is_gone {
            self.play(Self::usual_script(pack));
        }
        let is_edited =
            self.sessions.iter_mut().fold(false, |any, it| it.follow(pack, revision) | any);
        let is_running = self.is_playing && self.main().effects.is_some();
        let before = self.time;
        self.tick(if is_running { seconds * self.speed } else { 0.0 });

        let has_jumped = std::mem::take(&mut self.has_jumped);
        let has_moved = is_edited || has_jumped || is_running;
        let look = Look {
            size,
            camera: self.camera(),
            backdrop: self.backdrop,
            audition: self.audition.clone(),
        };
        let mut is_stale = has_moved || self.drawn.as_ref() != Some(&look);
        self.meter.is_current &= !is_stale;
        // Measuring needs a step to take. While paused that means a replay, so it waits for a
        // frame in which nothing changes.
        let steps = |time: f64| (time / pack.step()).floor();
        let is_good_moment = if is_running { steps(self.time) > steps(before) } else { !is_stale };
        let is_measured = self.meter.is_due(is_running) && is_good_moment && !size.contains(&0);
        if is_measured {
            self.measure(&look, is_running.then_some(before));
            is_stale = true;
        }

        self.gpu.device.poll(wgpu::PollType::Poll).ok();
        let mut is_waiting = !is_running && self.meter.is_due(false) && !size.contains(&0);
        let is_typical = is_running && !(has_jumped || is_edited || is_measured);
        for (nth, session) in self.sessions.iter_mut().enumerate() {
            // First, since playing from the beginning drops a report that has not been taken.
            let (is_reporting, wants_report) = session.collect_report();
            if has_moved {
                session.play_to(&self.take, self.time, !is_running);
            }
            if is_stale || wants_report {
                let shot = mizzle::stage::Shot { time: self.time, ..look.camera.shot(size) };
                let drawn = session.draw(shot, look.backdrop, &look.audition);
                self.failure = drawn.and(self.gpu.check()).err().map(|error| error.to_string());
            }
            if nth == 0 {
                self.meter.record(session, (is_stale || wants_report).then_some(is_typical));
            }
            is_waiting |= is_reporting || is_stale || wants_report;
        }
        self.drawn = Some(look);
        is_running || is_waiting
    }

    fn tick(&mut self, seconds: f64) {
        match self.held {
            Some(place) if seconds > 0.0 => self.take.drag(self.time, self.time + seconds, place),
            Some(place) if self.take.place(self.time) != place => {
                self.retake(|take| take.path = vec![(0.0, place)])
            }
            _ => {}
        }
        self.time += seconds;
        let length = self.length();
        if seconds > 0.0 && self.time >= length {
            (self.time, self.is_playing) = (if self.loops { 0.0 } else { length }, self.loops);
            if self.loops {
                self.retake(Take::start_afresh);
            }
        }
    }

    /// Measures the last step before this moment. Everything up to `played` has been played.
    fn measure(&mut self, look: &Look, played: Option<f64>) {
        let Self { gpu, meter, take, time, sessions, pack, .. } = self;
        let (started, dt) = (Instant::now(), pack.step());
        let before_step = ((*time / dt).floor() - 0.5) * dt;
        sessions[0].play_to(take, before_step.max(played.unwrap_or(0.0)), played.is_none());
        let profiler = meter.profiler.get_or_insert_with(|| Profiler::new(gpu));
        let shot = look.camera.shot(look.size);
        let costs = sessions[0]
            .with_advance(take, *time, |fx, advance| profiler.measure(gpu, fx, &shot, advance));
        meter.costs = costs.and_then(Result::ok).unwrap_or_default();
        meter.rest_after(started);
    }
}
