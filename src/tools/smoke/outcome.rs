//! The results of a smoke run. The fields' names are also the keys of the JSON.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::Error;
use crate::{Backend, Diagnostic, stage::percentile};

/// The result of a whole smoke run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether nothing failed.
    pub ok: bool,
    /// The pack's name.
    pub pack: String,
    /// The graphics adapter's name.
    pub adapter: String,
    /// Whether the adapter is a software renderer.
    pub software: bool,
    /// The width and height of a timed frame, in pixels.
    pub size: [u32; 2],
    /// The random seed.
    pub seed: u32,
    /// The limit on the 99th percentile of frame times, in milliseconds, if there was one.
    pub target_ms: Option<f64>,
    /// What is wrong, by tier.
    pub failures: Vec<Failure>,
    /// What was not checked, and why.
    pub notes: Vec<String>,
    /// The measurements, by tier and then by scene. A scene that could not be played is absent.
    pub runs: Vec<Run>,
}

impl Outcome {
    /// The outcome as JSON, which can later serve as a [`Baseline`](super::Baseline).
    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }

    /// Each different failure once, with the runs that have it.
    pub fn causes(&self) -> Vec<(&Failure, Vec<&str>)> {
        let mut causes = Vec::<(_, Vec<_>)>::new();
        let mut indices = BTreeMap::new();
        for failure in &self.failures {
            let index = *indices.entry(failure.cause()).or_insert_with(|| {
                causes.push((failure, Vec::new()));
                causes.len() - 1
            });
            causes[index].1.push(&*failure.run);
        }
        causes
    }
}

/// One thing that is wrong on one tier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The tier, or [`WEBGL2`](super::WEBGL2).
    pub run: String,
    /// Which check failed.
    pub kind: FailureKind,
    /// A description of the cause.
    pub message: String,
    /// The cause with its location in a file, if it has one.
    pub diagnostic: Option<Diagnostic>,
}

/// The checks of a smoke run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailureKind {
    /// An effect does not compile, or refuses a scene's cue.
    Compile,
    /// The device reported an error, or was lost.
    Device,
    /// An emitter was switched off, because it failed on the device.
    #[serde(rename = "layer_off")]
    EmitterOff,
    /// The frame target was missed.
    Target,
    /// A number overflowed.
    NonFinite,
    /// An effect that should show draws nothing.
    Blank,
    /// An ambient emitter dies out or drifts away.
    Drains,
    /// An ambient emitter gathers in a small part of its space.
    Clumps,
    /// Instances or memory are left after a tier change.
    Leftovers,
    /// A picture differs from the baseline's.
    PictureChanged,
    /// Frames are slower than the baseline's.
    Slower,
}

impl Failure {
    pub(super) fn new(kind: FailureKind, message: String) -> Self {
        Self { run: String::new(), kind, message, diagnostic: None }
    }

    pub(super) fn at(kind: FailureKind, diagnostic: Diagnostic) -> Self {
        let message = diagnostic.message.clone();
        Self { diagnostic: Some(diagnostic), ..Self::new(kind, message) }
    }

    /// Converts an error of the pack or the device to failures. Any other error is returned as it
    /// is.
    pub(super) fn of(error: Error) -> Result<Vec<Self>, Error> {
        Ok(match error {
            Error::Diagnostics(errors) => {
                errors.0.into_iter().map(|it| Self::at(FailureKind::Compile, it)).collect()
            }
            Error::Runtime(cause) => vec![Self::new(FailureKind::Compile, cause.to_string())],
            Error::Stage(cause) => vec![Self::new(FailureKind::Device, cause.to_string())],
            Error::UnknownTier(_) | Error::Settings(_) | Error::Cancelled => return Err(error),
        })
    }

    /// The message, with the source line and the hint if it has them.
    pub fn cause(&self) -> String {
        self.diagnostic.as_ref().map_or_else(|| self.message.clone(), Diagnostic::details)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.run, self.cause())
    }
}

/// The measurements of one scene on one tier.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The tier, or [`WEBGL2`](super::WEBGL2).
    pub name: String,
    /// The tier that played.
    pub tier: String,
    /// The scene's name.
    pub scene: String,
    /// The size of a timed frame, which WebGL2's limits can make smaller than [`Outcome::size`].
    pub size: [u32; 2],
    /// What the effects cost: see [`Frame::ms`].
    pub frame_ms: Stats,
    /// The CPU's milliseconds for stepping, recording and submitting.
    pub cpu_ms: Stats,
    /// The GPU's milliseconds for simulation and drawing. `None` on a device without timestamps.
    pub gpu_ms: Option<Stats>,
    /// The most particles alive at once.
    pub alive: u64,
    /// The particles that were removed while alive, because of a capacity or a cap.
    pub dropped: u64,
    /// The peak memory held for simulation, in bytes.
    pub bytes: u64,
    /// The peak memory held for drawing, in bytes.
    pub drawing_bytes: u64,
    /// The pixels shaded for each pixel of the frame.
    pub overdraw: Stats,
    /// The emitters that held particles, costliest first.
    pub emitters: Vec<EmitterStats>,
    /// The key moments, in order.
    pub moments: Vec<Moment>,
    /// Every frame. The JSON leaves them out.
    #[serde(skip)]
    pub frames: Vec<Frame>,
}

/// What the effects cost in one frame, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// Seconds into the scene.
    pub time: f64,
    /// The longer of the CPU's time and the GPU's, since they work side by side. On a device
    /// without timestamps, the time until the frame was done.
    pub ms: f64,
    /// The CPU's time.
    pub cpu_ms: f64,
    /// The GPU's time. `None` on a device without timestamps.
    pub gpu_ms: Option<f64>,
}

/// One emitter, measured alone in a sample of the frames in which it held particles.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EmitterStats {
    /// The name of the emitter's effect.
    pub effect: String,
    /// The emitter's name.
    pub name: String,
    /// The back end that the emitter ran on.
    pub backend: Backend,
    /// The CPU's milliseconds for stepping the emitter and preparing its draws.
    pub cpu_ms: Stats,
    /// The GPU's milliseconds for the emitter's kernels and draws. `None` on a device without
    /// timestamps.
    pub gpu_ms: Option<Stats>,
    /// The most particles alive at once.
    pub alive: u64,
    /// The particles that were removed while alive, because of a capacity or a cap.
    pub dropped: u64,
    /// The peak memory that the emitter's particles held, in bytes.
    pub bytes: u64,
    /// The pixels that the emitter shades for each pixel of the frame.
    pub overdraw: Stats,
    /// What limits the emitter's speed, and what to try.
    pub advice: String,
}

impl EmitterStats {
    /// The larger of the emitter's CPU and GPU times, at the 99th percentile.
    pub fn cost_ms(&self) -> f64 {
        self.gpu_ms.map_or(0.0, |it| it.p99).max(self.cpu_ms.p99)
    }
}

/// A key moment of a scene.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Moment {
    /// Seconds into the scene.
    pub time: f64,
    /// The event that has just happened, or a word such as `calm`.
    pub label: String,
    /// The mean luminance of the effects alone, in linear light.
    pub brightness: f64,
    /// The effects alone as 32x18 RGB cells, in base64. A baseline compares these.
    pub thumbnail: String,
    /// The picture, at most 640 pixels a side. The JSON leaves it out.
    #[serde(skip)]
    pub picture: image::RgbaImage,
    /// The overdraw, in the colours of [`HEAT_SCALE`](crate::stage::HEAT_SCALE). The JSON leaves it
    /// out.
    #[serde(skip)]
    pub heat: image::RgbaImage,
}

/// A summary of one measurement over the frames of a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// The median value.
    pub median: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The largest value.
    pub worst: f64,
    /// When the largest value was measured, in seconds into the scene.
    pub worst_at: f64,
}

impl Stats {
    /// Summarises pairs of a time and a value.
    pub(super) fn of(samples: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let samples: Vec<_> = samples.into_iter().collect();
        let (worst_at, worst) =
            samples.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let mut values: Vec<_> = samples.iter().map(|&(_, value)| value).collect();
        let [median, p99] = [50, 99].map(|percent| percentile(&mut values, percent));
        Self { median, p99, worst, worst_at }
    }
}
