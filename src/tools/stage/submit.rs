//! Submitting one frame of effects to the device, and timing it there.

use std::time::{Duration, Instant};

use super::{Gpu, Shot, Stage, StageError, Timer};
use crate::Effects;

/// A frame that has been handed to the queue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Submission {
    /// The index with which to wait for the frame.
    pub index: wgpu::SubmissionIndex,
    /// The CPU time spent in [`Effects::prepare`].
    pub prepare_time: Duration,
    /// The CPU time spent in [`Effects::render`], over all views.
    pub render_time: Duration,
}

/// The GPU time that the effects took in one frame. The stage's own drawing is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GpuTimes {
    /// Milliseconds of simulation.
    pub simulation_ms: f64,
    /// Milliseconds of drawing, over all views.
    pub drawing_ms: f64,
}

impl GpuTimes {
    /// Milliseconds of simulation and drawing together.
    pub fn total_ms(self) -> f64 {
        self.simulation_ms + self.drawing_ms
    }

    /// Decodes the spans between a frame's marks: the simulation, and then for each view the
    /// stage's drawing and the effects' drawing.
    fn from_spans(spans: &[f64]) -> Self {
        Self {
            simulation_ms: spans.first().copied().unwrap_or(0.0),
            // An empty `sum` would be -0.
            drawing_ms: spans.iter().skip(2).step_by(2).fold(0.0, |sum, span| sum + span),
        }
    }
}

/// Collects the [`GpuTimes`] of each frame that it is passed to, in [`Gpu::submit_steps`] or
/// [`Stage::submit_frame`].
#[derive(Debug)]
pub struct FrameTimer {
    timer: Timer,
    /// The frames that have been submitted and whose times have not been taken yet.
    pending: usize,
}

impl FrameTimer {
    /// Creates a timer, or returns `None` if the device has no timestamp queries.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        Some(Self { timer: Timer::new(&gpu.device, &gpu.queue)?, pending: 0 })
    }

    /// Takes the times of the frames that have finished, oldest first, without blocking.
    pub fn finished(&mut self) -> Vec<GpuTimes> {
        let frames = self.timer.finished();
        self.pending -= frames.len();
        frames.iter().map(|spans| GpuTimes::from_spans(spans)).collect()
    }

    /// Waits for every submitted frame, and takes their times, oldest first.
    ///
    /// # Errors
    ///
    /// Fails if the device has reported an error or is lost.
    pub fn wait(&mut self, gpu: &Gpu) -> Result<Vec<GpuTimes>, StageError> {
        let mut frames = Vec::new();
        // One wait may not be enough, since another thread's poll may be delivering the results.
        while self.pending > 0 {
            gpu.wait()?;
            frames.extend(self.finished());
        }
        Ok(frames)
    }
}

/// A frame's encoder, with the timer that brackets the effects' work in it.
struct FrameEncoder<'a> {
    encoder: wgpu::CommandEncoder,
    timer: Option<&'a mut FrameTimer>,
    prepare_time: Duration,
}

impl<'a> FrameEncoder<'a> {
    /// Starts a frame with the simulation steps that are due.
    fn begin(
        gpu: &Gpu,
        effects: Option<&mut Effects>,
        mut timer: Option<&'a mut FrameTimer>,
    ) -> Self {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("stage frame") };
        let mut encoder = gpu.device.create_command_encoder(&descriptor);
        let prepare_time = timed(&mut encoder, timer.as_deref_mut(), |encoder| {
            if let Some(effects) = effects {
                effects.prepare(&gpu.queue, encoder);
            }
        });
        Self { encoder, timer, prepare_time }
    }

    fn submit(mut self, gpu: &Gpu, render_time: Duration) -> Submission {
        if let Some(FrameTimer { timer, pending }) = self.timer {
            timer.resolve(&mut self.encoder);
            *pending += 1;
        }
        let index = gpu.queue.submit([self.encoder.finish()]);
        Submission { index, prepare_time: self.prepare_time, render_time }
    }
}

/// Puts a mark on each side of what `record` encodes, and returns the CPU time that it took.
fn timed(
    encoder: &mut wgpu::CommandEncoder,
    mut timer: Option<&mut FrameTimer>,
    record: impl FnOnce(&mut wgpu::CommandEncoder),
) -> Duration {
    let mut mark = |encoder: &mut _| {
        if let Some(FrameTimer { timer, .. }) = &mut timer {
            timer.mark(encoder);
        }
    };
    mark(encoder);
    let started = Instant::now();
    record(encoder);
    let elapsed = started.elapsed();
    mark(encoder);
    elapsed
}

impl Gpu {
    /// Submits the simulation steps that are due, without drawing.
    pub fn submit_steps(
        &self,
        effects: &mut Effects,
        timer: Option<&mut FrameTimer>,
    ) -> Submission {
        FrameEncoder::begin(self, Some(effects), timer).submit(self, Duration::ZERO)
    }
}

impl Stage {
    /// Submits a whole frame: the simulation steps that are due, the backdrop, and the effects over
    /// it. The effects' lights replace those of `shot`. With no effects, it draws the backdrop
    /// alone.
    ///
    /// # Errors
    ///
    /// Fails if the shot is too large for the device, or if the effects were not loaded for
    /// [`TARGET`](super::TARGET). The simulation steps are submitted even then.
    pub fn submit_frame<'a>(
        &mut self,
        gpu: &Gpu,
        effects: impl Into<Option<&'a mut Effects>>,
        shot: &Shot,
        timer: Option<&mut FrameTimer>,
    ) -> Result<Submission, StageError> {
        let Gpu { device, queue, .. } = gpu;
        let mut effects = effects.into();
        let mut frame = FrameEncoder::begin(gpu, effects.as_deref_mut(), timer);
        let lights = effects.as_ref().map_or(shot.lights, |effects| effects.lights()).to_vec();
        let shot = Shot { lights: &lights, ..*shot };

        let mut render_time = Duration::ZERO;
        let mut drawn = Ok(());
        let staged = self.render(device, queue, &mut frame.encoder, &shot, |encoder, view| {
            render_time += timed(encoder, frame.timer.as_deref_mut(), |encoder| {
                if let Some(effects) = &mut effects
                    && drawn.is_ok()
                {
                    drawn = effects.render(queue, encoder, view);
                }
            });
        });
        let submission = frame.submit(gpu, render_time);
        staged?;
        drawn?;
        Ok(submission)
    }
}
