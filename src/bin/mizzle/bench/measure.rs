//! The passes of a benchmark. Each measures one thing, so that no instrument is timed by another.

use std::time::{Duration, Instant};

use mizzle::{
    Detail,
    stage::{
        FrameTimer, Gpu,
        export::{ExportError, Framing},
        percentile,
    },
};

use super::workload::Workload;

type Measured<T> = Result<T, ExportError>;

const DEFAULT_FRAMES: usize = 600;
const MIN_FRAMES: usize = 10;
const DEFAULT_PASS_TIME: Duration = Duration::from_secs(2);
/// A pass ends after this long even in the middle of a cycle, so that a slow device finishes.
const MAX_PASS_TIME: Duration = Duration::from_secs(20);
/// Untimed frames come before each pass, for the queue to fill and the device's clocks to rise.
const PASS_WARM_UP: Duration = Duration::from_millis(250);
/// A population counts as steady once it has not grown for this many simulated seconds.
const MIN_PLATEAU_SECONDS: f64 = 4.0;
const MAX_WARM_UP_SECONDS: f64 = 180.0;

pub struct Benchmark {
    pub workload: Workload,
    /// None if nothing is drawn.
    pub framing: Option<Framing>,
    pub frames: Option<u32>,
    /// Whether a pass ended part of the way through a cycle.
    pub was_cut_short: bool,
}

impl Benchmark {
    /// Simulates until the population is steady, or for `seconds`. Returns whether it became
    /// steady, or `None` if that was not waited for.
    pub fn warm_up(&mut self, seconds: Option<f64>) -> Measured<Option<bool>> {
        let scene_length = if self.workload.is_scene() { self.workload.cycle } else { None };
        if let Some(seconds) = seconds.or(scene_length) {
            self.skip(seconds)?;
            return Ok(None);
        }
        let mut now = self.skip(self.workload.start_delay.min(MAX_WARM_UP_SECONDS))?;
        let (mut peak, mut grew_at) = (0u64, now);
        let cycle = self.workload.cycle.unwrap_or(0.0);
        while now < MAX_WARM_UP_SECONDS {
            now += self.skip(0.25)?;
            let alive = self.workload.playback.report(Detail::Counts)?.alive();
            // Random lives make a steady count waver by about its square root.
            if alive > peak + 2 * peak.isqrt() {
                peak = alive;
                grew_at = now;
            }
            if now - grew_at >= MIN_PLATEAU_SECONDS.max(grew_at / 2.0) && now >= cycle {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    }

    /// Simulates at least one frame without drawing, and returns the seconds that passed.
    fn skip(&mut self, seconds: f64) -> Measured<f64> {
        let frames = (seconds / self.workload.frame_seconds).round().max(1.0);
        for _ in 0..frames as u64 {
            self.workload.rewind_if_over()?;
            self.workload.advance()?;
            self.workload.playback.submit(None, None)?;
            self.workload.playback.limit_frames_in_flight()?;
        }
        Ok(frames * self.workload.frame_seconds)
    }

    /// Plays one frame, and returns the milliseconds until the next can start. With `wait_for`, it
    /// returns the CPU's time alone, and waits for that device afterwards so that no submit blocks.
    fn frame(&mut self, timer: Option<&mut FrameTimer>, wait_for: Option<&Gpu>) -> Measured<f64> {
        self.workload.rewind_if_over()?;
        let start = Instant::now();
        self.workload.advance()?;
        self.workload.playback.submit(self.framing.as_ref(), timer)?;
        let busy = start.elapsed();
        if let Some(gpu) = wait_for {
            gpu.wait()?;
        }
        self.workload.playback.limit_frames_in_flight()?;
        Ok(if wait_for.is_some() { busy } else { start.elapsed() }.as_secs_f64() * 1e3)
    }

    fn pass(
        &mut self,
        mut timer: Option<&mut FrameTimer>,
        wait_for: Option<&Gpu>,
    ) -> Measured<Vec<f64>> {
        let start = Instant::now();
        for done in 0..DEFAULT_FRAMES {
            if done > 3 && start.elapsed() > PASS_WARM_UP {
                break;
            }
            self.frame(None, wait_for)?;
        }
        let cycle = self
            .workload
            .cycle
            .map_or(1, |cycle| (cycle / self.workload.frame_seconds).ceil() as usize);
        let (start, mut samples) = (Instant::now(), Vec::new());
        loop {
            samples.push(self.frame(timer.as_deref_mut(), wait_for)?);
            let done = samples.len();
            let is_enough =
                done >= DEFAULT_FRAMES || done >= MIN_FRAMES && start.elapsed() > DEFAULT_PASS_TIME;
            let is_whole = done % cycle == 0;
            let may_end = is_enough && (is_whole || start.elapsed() > MAX_PASS_TIME);
            if self.frames.map_or(may_end, |frames| done == frames as usize) {
                self.was_cut_short |= !is_whole;
                self.workload.playback.check()?;
                return Ok(samples);
            }
        }
    }

    /// Each frame's milliseconds, with several in flight.
    pub fn time_frames(&mut self) -> Measured<Vec<f64>> {
        self.pass(None, None)
    }

    /// The milliseconds that the CPU works for each frame.
    pub fn time_on_the_cpu(&mut self, gpu: &Gpu) -> Measured<Vec<f64>> {
        self.pass(None, Some(gpu))
    }

    /// The median milliseconds of simulation, and of the effects' drawing in all views.
    pub fn time_on_the_device(&mut self, gpu: &Gpu, mut timer: FrameTimer) -> Measured<[f64; 2]> {
        self.pass(Some(&mut timer), None)?;
        let frames = timer.wait(gpu)?;
        let mut simulation: Vec<_> = frames.iter().map(|times| times.simulation_ms).collect();
        let mut drawing: Vec<_> = frames.iter().map(|times| times.drawing_ms).collect();
        Ok([percentile(&mut simulation, 50), percentile(&mut drawing, 50)])
    }

    /// The median count of live particles, over a cycle or a second.
    pub fn population(&mut self) -> Measured<u64> {
        const SAMPLES: u32 = 31;
        let interval =
            self.workload.cycle.unwrap_or(1.0).min(MAX_WARM_UP_SECONDS) / f64::from(SAMPLES);
        let counts = (0..SAMPLES).map(|_| {
            self.skip(interval)?;
            Ok(self.workload.playback.report(Detail::Counts)?.alive() as f64)
        });
        Ok(percentile(&mut counts.collect::<Measured<Vec<_>>>()?, 50) as u64)
    }
}
