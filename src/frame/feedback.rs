//! What the renderer tells the simulation. It is read when the next frame is made.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Frustum;
use crate::compiled::EmitterRef;

/// Shared by all frames whose GPU work builds on the same buffers.
#[derive(Default)]
pub struct Feedback(Mutex<Messages>);

#[derive(Default)]
pub struct Messages {
    /// The renderer that holds the buffers.
    pub renderer: Option<u64>,
    /// Whether the buffers no longer hold what the simulation expects, because batches ran out of
    /// order or went to another renderer.
    pub is_gpu_state_lost: bool,
    /// Emitters that the device could not run or draw, with the cause.
    pub faults: Vec<(EmitterRef, String)>,
    /// The views of the last frame that was drawn.
    pub views: Vec<Frustum>,
}

impl Feedback {
    pub fn lock(&self) -> MutexGuard<'_, Messages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
