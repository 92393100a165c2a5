//! Reporting the progress of several phases as one fraction that never falls.

use std::ops::ControlFlow;

use super::Error;

pub struct ProgressTracker<'a> {
    callback: &'a mut dyn FnMut(f64, &str) -> ControlFlow<()>,
    phases: usize,
    begun: usize,
    share: f64,
    subject: String,
    activity: String,
}

impl<'a> ProgressTracker<'a> {
    /// `phases` may be an estimate. If there are more, the reported share stays at 1.
    pub fn new(callback: &'a mut dyn FnMut(f64, &str) -> ControlFlow<()>, phases: usize) -> Self {
        Self {
            callback,
            phases,
            begun: 0,
            share: 0.0,
            subject: String::new(),
            activity: String::new(),
        }
    }

    /// Goes on to the work on `subject`, which has this many phases before it.
    pub fn enter(&mut self, phases_before: usize, subject: &str) {
        self.begun = phases_before;
        self.subject = subject.into();
    }

    /// Starts the next phase.
    pub fn begin(&mut self, activity: &str) -> Result<(), Error> {
        self.begun += 1;
        self.activity = format!("{}: {activity}", self.subject);
        self.update(0.0)
    }

    /// Reports the fraction of the current phase that is done.
    pub fn update(&mut self, part: f64) -> Result<(), Error> {
        let done = self.begun.saturating_sub(1) as f64 + part.min(1.0);
        self.share = (done / self.phases as f64).clamp(self.share, 1.0);
        (self.callback)(self.share, &self.activity).continue_value().ok_or(Error::Cancelled)
    }
}
