//! Turning stages of work into one share that only rises.

use std::ops::ControlFlow;

use super::Error;

pub struct Tracker<'a> {
    callback: &'a mut dyn FnMut(f64, &str) -> ControlFlow<()>,
    stages: usize,
    begun: usize,
    share: f64,
    subject: String,
    doing: String,
}

impl<'a> Tracker<'a> {
    /// `stages` may be a guess: past it, the share stays at 1.
    pub fn new(callback: &'a mut dyn FnMut(f64, &str) -> ControlFlow<()>, stages: usize) -> Self {
        let (subject, doing) = Default::default();
        Self { callback, stages, begun: 0, share: 0.0, subject, doing }
    }

    /// Goes on to the work on `subject`, which has this many stages before it.
    pub fn enter(&mut self, stages_before: usize, subject: &str) {
        (self.begun, self.subject) = (stages_before, subject.into());
    }

    pub fn begin(&mut self, doing: &str) -> Result<(), Error> {
        self.begun += 1;
        self.doing = format!("{}: {doing}", self.subject);
        self.tell(0.0)
    }

    /// Says how much of this stage is done.
    pub fn tell(&mut self, part: f64) -> Result<(), Error> {
        let done = self.begun.saturating_sub(1) as f64 + part.min(1.0);
        self.share = (done / self.stages as f64).clamp(self.share, 1.0);
        (self.callback)(self.share, &self.doing).continue_value().ok_or(Error::Cancelled)
    }
}
