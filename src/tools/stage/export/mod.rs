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
mod writer;

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

pub use playback::{Framing, Playback, Setup};

use self::writer::FrameWriter;
use super::{Backdrop, Gpu, StageError};
use crate::{Diagnostics, Pack, pack::UnknownTier};

/// Why a playback, an export or a smoke run ended early.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// Errors in the pack's files, an emitter that failed on the device, or a failed write.
    #[error(transparent)]
    Diagnostics(#[from] Diagnostics),
    /// A scene, effect, parameter or cue that the runtime refused.
    #[error(transparent)]
    Runtime(#[from] crate::Error),
    /// A failure of the device.
    #[error(transparent)]
    Stage(#[from] StageError),
    /// A tier that the pack does not have.
    #[error(transparent)]
    UnknownTier(#[from] UnknownTier),
    /// Settings that do not fit each other or the file's name.
    #[error("{0}")]
    Settings(String),
    /// The progress callback asked to stop.
    #[error("it was cancelled")]
    Cancelled,
}

/// Which moments are rendered, from [`Export::time`] on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frames {
    /// One picture.
    Still,
    /// A sequence of frames.
    Animation {
        /// The length of the animation, in seconds.
        duration: f64,
        /// Frames a second.
        rate: f64,
    },
    /// Evenly spaced frames in one picture, in reading order. The end of the duration is left out,
    /// so that a loop has no frame twice.
    Sheet {
        /// The seconds that the sheet covers.
        duration: f64,
        /// Columns and rows, each as large as the [`Framing`] says.
        cells: [u32; 2],
    },
}

impl Frames {
    /// The number of frames.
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

/// A picture, animation or sprite sheet to render and save.
#[derive(Clone, Debug)]
pub struct Export {
    /// The script to play, and its tier and options.
    pub setup: Setup,
    /// What stands behind the effects.
    pub backdrop: Backdrop,
    /// The picture's size and the camera.
    pub framing: Framing,
    /// The seconds that pass before the first frame.
    pub time: f64,
    /// The frames to render from `time` on.
    pub frames: Frames,
}

impl Export {
    /// A still of the first moment, in the arena.
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            backdrop: Backdrop::default(),
            framing: Framing::default(),
            time: 0.0,
            frames: Frames::Still,
        }
    }

    /// Validates the settings as [`save`](Self::save) does, without needing a device.
    ///
    /// # Errors
    ///
    /// [`ExportError::Settings`] if the frames cannot be saved in the format that `path` names.
    pub fn check(&self, path: &Path) -> Result<(), ExportError> {
        FrameWriter::new(path, self.frames, self.framing.size).map(drop)
    }

    /// Plays, renders and saves, and returns the files written. Each file is written atomically.
    ///
    /// The ending of `path` gives the format: `.png` or `.gif` as the stage shows it, or `.exr` for
    /// linear light. An animation goes into one `.gif` or `.png`, or, if the name has a run of `#`,
    /// into files numbered there from 0. `progress` is told the share that is done, from 0 to 1.
    ///
    /// # Errors
    ///
    /// Fails on invalid settings, errors in the pack, a failure of the device or a failed write,
    /// and when `progress` asks to stop.
    pub fn save(
        &self,
        gpu: &Gpu,
        pack: &Pack,
        path: &Path,
        progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Vec<PathBuf>, ExportError> {
        self.save_with(gpu, pack, path, progress, |_, _| {})
    }

    /// As [`save`](Self::save), but calls `before_frame` with the playback and each frame's time.
    /// The callback may play up to that time itself, to add events or motion that the script lacks.
    ///
    /// # Errors
    ///
    /// The same as those of [`save`](Self::save).
    pub fn save_with(
        &self,
        gpu: &Gpu,
        pack: &Pack,
        path: &Path,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
        mut before_frame: impl FnMut(&mut Playback, f64),
    ) -> Result<Vec<PathBuf>, ExportError> {
        /// About how many seconds can be played in the time that one frame takes to render and
        /// encode.
        const SECONDS_PER_FRAME: f64 = 2.0;
        let mut writer = FrameWriter::new(path, self.frames, self.framing.size)?;
        let mut playback = Playback::new(Some(gpu), pack, &self.setup, Some(self.backdrop))?;
        writer.make_folder()?;
        let time_of = |frame: u64| self.time + frame as f64 * self.frames.interval();
        let count = self.frames.count();
        let total_work = time_of(count - 1) + count as f64 * SECONDS_PER_FRAME;
        for frame in 0..count {
            let rendering_done = frame as f64 * SECONDS_PER_FRAME;
            before_frame(&mut playback, time_of(frame));
            playback
                .play_to(time_of(frame), |time| progress((time + rendering_done) / total_work))?;
            playback.submit(Some(&self.framing), None)?;
            playback.check()?;
            writer.add(playback.stage().ok_or(StageError::NoPicture)?, gpu)?;
        }
        writer.finish()
    }
}
