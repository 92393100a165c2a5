//! Playing a pack off screen, and saving pictures, animations and flipbooks of it.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//!
//! use mizzle::{Pack, stage::{Gpu, export::{Export, Frames, Setup}}};
//!
//! let pack = Pack::load("effects/starter/pop.fx")?;
//! let frames = Frames::Sheet { duration: 1.0, cells: [4, 4] };
//! let export = Export { frames, ..Export::new(Setup::new(&pack)) };
//! export.save(&Gpu::open()?, &pack, "pop.png".as_ref(), |_share| ControlFlow::Continue(()))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod playback;
mod reel;

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

pub use playback::{Framing, Playback, Setup};

use self::reel::Reel;
use super::{Backdrop, Gpu, StageError};
use crate::{Diagnostics, Pack};

/// Why a playback, an export or a smoke run ended early.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// Errors in the pack's files, a layer that failed on the device, or a file not written.
    #[error(transparent)]
    Faulty(#[from] Diagnostics),
    /// A scene, effect, parameter or cue that the runtime refused.
    #[error(transparent)]
    Refused(#[from] crate::Error),
    /// A failure of the device.
    #[error(transparent)]
    Stage(#[from] StageError),
    /// Settings that do not fit each other or the file's name.
    #[error("{0}")]
    Settings(String),
    /// The progress callback asked to stop.
    #[error("it was cancelled")]
    Cancelled,
}

/// Which moments are shot, from [`Export::time`] on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frames {
    /// That moment alone.
    Still,
    /// Frames in turn.
    Animation {
        /// Seconds.
        duration: f64,
        /// Frames a second.
        rate: f64,
    },
    /// Evenly spaced frames in one picture, in reading order. The end of the duration is left out,
    /// so that a loop has no frame twice.
    Sheet {
        /// Seconds.
        duration: f64,
        /// Columns and rows, each as large as the [`Framing`] says.
        cells: [u32; 2],
    },
}

impl Frames {
    /// How many there are.
    pub fn count(self) -> u64 {
        match self {
            Self::Still => 1,
            Self::Animation { duration, rate } => ((duration * rate).round() as u64).max(1),
            Self::Sheet { cells: [columns, rows], .. } => u64::from(columns) * u64::from(rows),
        }
    }

    fn interval(self) -> f64 {
        match self {
            Self::Still => 0.0,
            Self::Animation { rate, .. } => 1.0 / rate,
            Self::Sheet { duration, .. } => duration / self.count() as f64,
        }
    }
}

/// What to shoot.
#[derive(Clone, Debug)]
pub struct Export {
    /// What plays.
    pub setup: Setup,
    /// What stands behind it.
    pub backdrop: Backdrop,
    /// The picture's size and the camera.
    pub framing: Framing,
    /// The seconds that pass before the first frame.
    pub time: f64,
    /// The frames from then on.
    pub frames: Frames,
}

impl Export {
    /// A still of the first moment, in the arena.
    pub fn new(setup: Setup) -> Self {
        let (backdrop, framing) = Default::default();
        Self { setup, backdrop, framing, time: 0.0, frames: Frames::Still }
    }

    /// Refuses what [`save`](Self::save) would refuse of these settings, without a device.
    pub fn check(&self, path: &Path) -> Result<(), ExportError> {
        Reel::new(path, self.frames, self.framing.size).map(drop)
    }

    /// Plays, shoots and saves, and returns the files written. Each is written whole or not at all.
    ///
    /// The ending of `path` gives the format: `.png` or `.gif` as the stage shows it, or `.exr` for
    /// linear light. An animation goes into one `.gif` or `.png`, or, if the name has a run of `#`,
    /// into files numbered there from 0. `progress` is told the share that is done, from 0 to 1.
    pub fn save(
        &self,
        gpu: &Gpu,
        pack: &Pack,
        path: &Path,
        progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Vec<PathBuf>, ExportError> {
        self.save_directed(gpu, pack, path, progress, |_, _| {})
    }

    /// As [`save`](Self::save), but `direct` is first given the playback and the time of each frame.
    /// It may play up to that time itself, to add events or motion that the script does not have.
    pub fn save_directed(
        &self,
        gpu: &Gpu,
        pack: &Pack,
        path: &Path,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
        mut direct: impl FnMut(&mut Playback, f64),
    ) -> Result<Vec<PathBuf>, ExportError> {
        /// About how many seconds can be played in the time that one frame takes to shoot and encode.
        const SECONDS_PER_SHOT: f64 = 2.0;
        let mut reel = Reel::new(path, self.frames, self.framing.size)?;
        let mut playback = Playback::new(Some(gpu), pack, &self.setup, Some(self.backdrop))?;
        reel.make_folder()?;
        let time_of = |frame: u64| self.time + frame as f64 * self.frames.interval();
        let count = self.frames.count();
        let whole = time_of(count - 1) + count as f64 * SECONDS_PER_SHOT;
        for frame in 0..count {
            let shot_so_far = frame as f64 * SECONDS_PER_SHOT;
            direct(&mut playback, time_of(frame));
            playback.play_to(time_of(frame), |time| progress((time + shot_so_far) / whole))?;
            playback.submit(Some(&self.framing), None)?;
            playback.check()?;
            reel.add(playback.stage().ok_or(StageError::NoPicture)?, gpu)?;
        }
        reel.finish()
    }
}
