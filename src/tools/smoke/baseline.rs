//! Comparing an outcome with one that was stored.

use base64::{Engine, prelude::BASE64_STANDARD};
use glam::Vec3;
use serde::Deserialize;

use super::{Failure, FailureKind, Outcome, Run, Stats};

const CELLS: [u32; 2] = [32, 18];
/// A difference of up to this many levels of 255 is put down to rounding, and ignored.
const ROUNDING: u8 = 2;
/// A picture has changed if more than this share of its total light has changed.
const MAX_TOTAL_CHANGE: f64 = 0.05;
/// A picture has also changed if any one cell differs by more than this many levels of 255.
const MAX_CELL_CHANGE: u8 = 24;
/// A frame has slowed only if it exceeds the baseline by both this factor and this margin.
const SLOWDOWN_FACTOR: f64 = 1.25;
const SLOWDOWN_MARGIN_MS: f64 = 0.2;

/// The pictures and frame times of an earlier [`Outcome`], to compare a new smoke run with.
#[derive(Clone, Debug, Deserialize)]
pub struct Baseline {
    adapter: String,
    size: [u32; 2],
    seed: u32,
    runs: Vec<StoredRun>,
}

/// The error of [`Baseline::from_json`].
#[derive(Debug, thiserror::Error)]
#[error("this is not the JSON of a smoke run: {0}")]
pub struct InvalidBaseline(serde_json::Error);

#[derive(Clone, Debug, Deserialize)]
struct StoredRun {
    name: String,
    scene: String,
    frame_ms: Stats,
    moments: Vec<StoredMoment>,
}

#[derive(Clone, Debug, Deserialize)]
struct StoredMoment {
    time: f64,
    thumbnail: String,
}

impl Baseline {
    /// Reads what [`Outcome::to_json`] wrote.
    ///
    /// # Errors
    ///
    /// Fails if the text is not the JSON of a smoke run.
    pub fn from_json(text: &str) -> Result<Self, InvalidBaseline> {
        serde_json::from_str(text).map_err(InvalidBaseline)
    }

    /// Fails if the size or seed differs, since no picture could match. Returns a note if the
    /// adapter differs, since times are then not compared.
    pub(super) fn check_comparable(&self, outcome: &Outcome) -> Result<Option<String>, String> {
        let Self { adapter, size: [width, height], seed, .. } = self;
        if (self.size, self.seed) != (outcome.size, outcome.seed) {
            return Err(format!(
                "the baseline was made at {width}x{height} with seed {seed}; give the same size and seed"
            ));
        }
        let note =
            format!("the baseline was timed on {adapter}, so only its pictures are compared");
        Ok((*adapter != outcome.adapter).then_some(note))
    }

    fn run(&self, name: &str, scene: &str) -> Option<&StoredRun> {
        self.runs.iter().find(|run| run.name == name && run.scene == scene)
    }

    /// Says how the frames have slowed, if they have.
    pub(super) fn slowdown(
        &self,
        outcome: &Outcome,
        name: &str,
        scene: &str,
        now: &Stats,
    ) -> Option<String> {
        if self.adapter != outcome.adapter {
            return None;
        }
        let then = self.run(name, scene)?.frame_ms;
        let (figure, now, then) =
            [("the median", now.median, then.median), ("p99", now.p99, then.p99)]
                .into_iter()
                .find(|&(_, now, then)| {
                    now > (then * SLOWDOWN_FACTOR).max(then + SLOWDOWN_MARGIN_MS)
                })?;
        Some(format!(
            "`{scene}` takes {now:.2} ms a frame at {figure}, and took {then:.2} ms in the baseline"
        ))
    }

    /// A run's failures against the baseline, or as the error, a note that the baseline lacks the
    /// run.
    pub(super) fn compare(&self, outcome: &Outcome, run: &Run) -> Result<Vec<Failure>, String> {
        let Run { name, scene, .. } = run;
        let stored = (self.run(name, scene))
            .ok_or_else(|| format!("the baseline does not have `{scene}` on {name}"))?;
        let changes = run.moments.iter().filter_map(|moment| {
            let then = stored.moments.iter().find(|it| (it.time - moment.time).abs() < 1e-6);
            let how = match then {
                Some(then) => change(&then.thumbnail, &moment.thumbnail)?,
                None => "the baseline has no picture of that moment".into(),
            };
            let message =
                format!("the picture at {:.2} s of `{scene}` has changed: {how}", moment.time);
            Some(Failure::new(FailureKind::PictureChanged, message))
        });
        let slowdown = self.slowdown(outcome, name, scene, &run.frame_ms);
        Ok(changes.chain(slowdown.map(|it| Failure::new(FailureKind::Slower, it))).collect())
    }
}

/// The mean light of each cell, which rounding on another device hardly moves.
pub fn thumbnail(light: &image::Rgba32FImage) -> String {
    let mut cells = vec![(Vec3::ZERO, 0.0); (CELLS[0] * CELLS[1]) as usize];
    for (x, y, pixel) in light.enumerate_pixels() {
        let (column, row) = (x * CELLS[0] / light.width(), y * CELLS[1] / light.height());
        let (sum, count) = &mut cells[(row * CELLS[0] + column) as usize];
        *sum += Vec3::from_slice(&pixel.0);
        *count += 1.0;
    }
    // The tone curve leaves levels for both faint fog and light far above 1.
    let level = |mean: f32| ((mean / (1.0 + mean)).powf(1.0 / 2.2) * 255.0).round() as u8;
    let levels =
        cells.iter().flat_map(|&(sum, count)| (sum / f32::max(count, 1.0)).to_array().map(level));
    BASE64_STANDARD.encode(levels.collect::<Vec<_>>())
}

fn change(then: &str, now: &str) -> Option<String> {
    let [then, now] = [then, now].map(|it| BASE64_STANDARD.decode(it).unwrap_or_default());
    if then.len() != now.len() {
        return Some("the baseline's picture is damaged".into());
    }
    let differences = || then.iter().zip(&now).map(|(a, b)| a.abs_diff(*b));
    let moved: f64 = differences().filter(|&it| it > ROUNDING).map(f64::from).sum();
    let whole: f64 = then.iter().zip(&now).map(|(a, b)| f64::from(*a.max(b))).sum();
    let (share, most) = (moved / whole.max(1.0), differences().max()?);
    (share > MAX_TOTAL_CHANGE || most > MAX_CELL_CHANGE).then(|| {
        format!("by {:.0}% over all, and by {most} levels of 255 in one cell", share * 100.0)
    })
}
