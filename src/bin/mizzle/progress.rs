//! A progress bar on standard error, if that is a terminal.

use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: u64 = 1000;

/// A progress bar that clears itself when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(doing: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:40} {percent}%, {eta} left");
        let bar = ProgressBar::new(STEPS).with_message(doing).with_finish(ProgressFinish::AndClear);
        Self(bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    /// As [`show`](Self::show), with what is now under way.
    pub fn show_doing(&self, share: f64, doing: &str) -> ControlFlow<()> {
        let doing = format!("{doing:<32}");
        if self.0.message() != doing {
            self.0.set_message(doing);
        }
        self.show(share)
    }

    /// Shows the share that is done, and never asks to stop.
    pub fn show(&self, share: f64) -> ControlFlow<()> {
        self.0.set_position((share * STEPS as f64) as u64);
        ControlFlow::Continue(())
    }
}
