//! What a smoke run finds. As JSON, each field has its name here.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::Error;
use crate::{Backend, Diagnostic, stage::percentile};

/// A whole smoke run.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// Whether nothing failed.
    pub ok: bool,
    /// The pack's name.
    pub pack: String,
    /// The adapter's.
    pub adapter: String,
    /// Whether that is a software renderer.
    pub software: bool,
    /// The pixels of a timed frame.
    pub size: [u32; 2],
    /// What random values were made from.
    pub seed: u32,
    /// What frames were held to at p99, if anything.
    pub target_ms: Option<f64>,
    /// What is wrong, by tier.
    pub failures: Vec<Failure>,
    /// What was not checked, and why.
    pub notes: Vec<String>,
    /// By tier and then by scene. One that could not be played is absent.
    pub runs: Vec<Run>,
}

impl Outcome {
    /// Its figures, which can later serve as a [`Baseline`](super::Baseline).
    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }

    /// Each different failure once, with the runs that have it.
    pub fn causes(&self) -> Vec<(&Failure, Vec<&str>)> {
        let (mut causes, mut places) = (Vec::<(_, Vec<_>)>::new(), BTreeMap::new());
        for failure in &self.failures {
            let place = *places.entry(failure.cause()).or_insert_with(|| {
                causes.push((failure, Vec::new()));
                causes.len() - 1
            });
            causes[place].1.push(&*failure.run);
        }
        causes
    }
}

/// One thing that is wrong on one tier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// The tier, or [`WEBGL2`](super::WEBGL2).
    pub run: String,
    /// Which check failed.
    pub kind: FailureKind,
    /// The cause.
    pub message: String,
    /// The place in a file, if there is one.
    pub diagnostic: Option<Diagnostic>,
}

/// The checks of a smoke run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// An effect does not compile, or refuses a scene's cue.
    Compile,
    /// The device reported an error, or was lost.
    Device,
    /// A layer was switched off.
    LayerOff,
    /// The frame target was missed.
    Target,
    /// A number overflowed.
    NonFinite,
    /// An effect that should show draws nothing.
    Blank,
    /// An ambient layer dies out or drifts away.
    Drains,
    /// An ambient layer gathers in a small part of its space.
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

    /// The failures that an error stands for, unless it is no fault of the pack or the device.
    pub(super) fn of(error: Error) -> Result<Vec<Self>, Error> {
        Ok(match error {
            Error::Diagnostics(errors) => {
                errors.0.into_iter().map(|it| Self::at(FailureKind::Compile, it)).collect()
            }
            Error::Runtime(cause) => vec![Self::new(FailureKind::Compile, cause.to_string())],
            Error::Stage(cause) => vec![Self::new(FailureKind::Device, cause.to_string())],
            Error::Settings(_) | Error::Cancelled => return Err(error),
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

/// One scene on one tier.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    /// The tier, or [`WEBGL2`](super::WEBGL2).
    pub name: String,
    /// The tier that played.
    pub tier: String,
    /// The scene.
    pub scene: String,
    /// The pixels of a timed frame, which WebGL2's limits can make fewer than the outcome's.
    pub size: [u32; 2],
    /// What the effects cost: see [`Frame::ms`].
    pub frame_ms: Spread,
    /// Stepping, recording and submitting.
    pub cpu_ms: Spread,
    /// Kernels and drawing. None on a device without timestamps.
    pub gpu_ms: Option<Spread>,
    /// The most particles alive at once.
    pub alive: u64,
    /// Those that lost their place while alive.
    pub dropped: u64,
    /// The most memory held for simulation.
    pub bytes: u64,
    /// The most held for drawing.
    pub drawing_bytes: u64,
    /// The pixels shaded for each pixel of the frame.
    pub overdraw: Spread,
    /// The emitters that held particles, costliest first.
    pub emitters: Vec<Layer>,
    /// The key moments, in order.
    pub moments: Vec<Moment>,
    /// Every frame. The JSON leaves them out.
    #[serde(skip)]
    pub frames: Vec<Frame>,
}

/// What the effects cost in one frame, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// Seconds into the scene.
    pub time: f64,
    /// The longer of the CPU's time and the GPU's, since they work side by side. On a device
    /// without timestamps, the time until the frame was done.
    pub ms: f64,
    /// The CPU's.
    pub cpu_ms: f64,
    /// The GPU's, if it can tell.
    pub gpu_ms: Option<f64>,
}

/// One emitter, measured alone in a sample of the frames in which it held particles.
#[derive(Clone, Debug, Serialize)]
pub struct Layer {
    /// Its effect's name.
    pub effect: String,
    /// Its own.
    pub name: String,
    /// Where it ran.
    pub backend: Backend,
    /// Stepping it and preparing its draws.
    pub cpu_ms: Spread,
    /// Its kernels and its drawing. None on a device without timestamps.
    pub gpu_ms: Option<Spread>,
    /// The most of its particles alive at once.
    pub alive: u64,
    /// Those that lost their place while alive.
    pub dropped: u64,
    /// The most memory that they held.
    pub bytes: u64,
    /// The pixels that it shades for each pixel of the frame.
    pub overdraw: Spread,
    /// Where its time goes, and what to try.
    pub advice: String,
}

impl Layer {
    /// The larger of its times at p99.
    pub fn cost_ms(&self) -> f64 {
        self.gpu_ms.map_or(0.0, |it| it.p99).max(self.cpu_ms.p99)
    }
}

/// A key moment of a scene.
#[derive(Clone, Debug, Serialize)]
pub struct Moment {
    /// Seconds into the scene.
    pub time: f64,
    /// What has just happened.
    pub label: String,
    /// The mean luminance of the effects alone, in linear light.
    pub brightness: f64,
    /// The effects alone as 32x18 RGB cells, in base64. A baseline compares these.
    pub thumbnail: String,
    /// The picture, at most 640 pixels a side. The JSON leaves it out.
    #[serde(skip)]
    pub picture: image::RgbaImage,
    /// Its overdraw, in the colours of [`HEAT_SCALE`](crate::stage::HEAT_SCALE). Likewise.
    #[serde(skip)]
    pub heat: image::RgbaImage,
}

/// A figure over the frames of a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// What half of them do not exceed.
    pub median: f64,
    /// What 99 in 100 do not exceed.
    pub p99: f64,
    /// The most.
    pub worst: f64,
    /// When that was, in seconds into the scene.
    pub worst_at: f64,
}

impl Spread {
    /// From times, each with its value.
    pub(super) fn of(samples: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let samples: Vec<_> = samples.into_iter().collect();
        let (worst_at, worst) =
            samples.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let mut values: Vec<_> = samples.iter().map(|&(_, value)| value).collect();
        let [median, p99] = [50, 99].map(|percent| percentile(&mut values, percent));
        Self { median, p99, worst, worst_at }
    }
}
