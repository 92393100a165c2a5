//! One undo history for the whole pack.

use std::sync::Arc;

/// The oldest steps are forgotten once their texts pass this size.
const MAX_BYTES: usize = 64 << 20;

/// Undoing or redoing a step gives the file at `path` this text.
pub(super) struct Step {
    pub path: String,
    pub text: Arc<str>,
}

#[derive(Default)]
pub(super) struct History {
    pub undo: Vec<Step>,
    pub redo: Vec<Step>,
    /// The drag or the run of typing that the last step belongs to.
    pub gesture: Option<u64>,
}

impl History {
    /// Records the text before a change. Consecutive changes with the same `gesture` form one step.
    pub fn record(&mut self, path: &str, before: Arc<str>, gesture: Option<u64>) {
        self.redo.clear();
        let same_file = self.undo.last().is_some_and(|step| step.path == path);
        if !(same_file && gesture.is_some() && gesture == self.gesture) {
            self.undo.push(Step { path: path.into(), text: before });
        }
        self.gesture = gesture;
        let mut bytes = 0;
        let too_old = self.undo.iter().rposition(|step| {
            bytes += step.text.len();
            bytes > MAX_BYTES
        });
        self.undo.drain(..too_old.unwrap_or(0));
    }

    pub fn forget(&mut self, path: &str) {
        self.undo.retain(|step| step.path != path);
        self.redo.retain(|step| step.path != path);
    }
}
