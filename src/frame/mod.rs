//! What passes between the simulation and the renderer. It is plain data, and knows no wgpu.

mod batch;
mod bounds;
mod buffer;
mod feedback;
mod table;

use std::{fmt, ops::Range, sync::Arc};

pub(crate) use batch::{Batch, Command, KernelKind, Progress, Readback};
pub(crate) use bounds::{Bounds, Frustum};
pub(crate) use buffer::{Buffer, Buffers, WeakBuffer};
pub(crate) use feedback::Feedback;
pub(crate) use table::{DispatchParams, SharedRecords, Table};

use crate::{
    Light,
    compiled::{EmitterRef, Host},
};

/// The width of the texture that holds the CPU's feed, in words: 2,048 texels of four, as in
/// `shaders/draw/source/cpu.wgsl`.
pub(crate) const TEXTURE_ROW_WORDS: usize = 2048 * 4;

/// Everything that a [`Renderer`](crate::Renderer) needs to step and draw one frame, as
/// [`Simulation::frame`](crate::Simulation::frame) gives it.
///
/// A frame borrows nothing, so it can go to another thread while the simulation carries on. It may
/// be dropped unused: the next frame then includes its GPU work. Cloning is cheap.
#[derive(Clone)]
pub struct Frame(pub(crate) Arc<FrameData>);

impl Frame {
    /// The frame's `light` draws, strongest first.
    pub fn lights(&self) -> &[Light] {
        &self.0.lights
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Frame").field("draws", &self.0.draws.len()))
            .field("lights", &self.0.lights.len())
            .finish_non_exhaustive()
    }
}

pub(crate) struct FrameData {
    pub host: Arc<Host>,
    pub feedback: Arc<Feedback>,
    /// Counts changes of tier, after which the renderer frees what the old tier needed.
    pub tier_changes: u32,
    /// The GPU work that is not known to have run, oldest first. The table of the last batch also
    /// holds the jobs of `draws`.
    pub batches: Vec<Arc<Batch>>,
    /// In the order of effects' names, then of their files.
    pub draws: Vec<DrawCall>,
    /// The lanes and bounds of instances that a view may be able to leave out.
    pub bounds: Vec<(Range<u32>, Bounds)>,
    /// The planes of the CPU's draws, padded by [`pad_to_texture`].
    pub feed: Vec<u32>,
    pub lights: Vec<Light>,
}

/// One draw of an emitter: all of its particles on the CPU, or those in one page on the GPU.
pub(crate) struct DrawCall {
    pub emitter: EmitterRef,
    /// Which of the emitter's draws.
    pub draw: usize,
    /// The lanes, with their jobs in the table or their planes in the feed.
    pub params: DispatchParams,
    /// `None` for particles that the CPU has fed.
    pub buffers: Option<Buffers>,
    /// Its entries in [`FrameData::bounds`], in order of lane.
    pub bounds: Range<usize>,
}

/// Pads `words` to whole texels, and to whole rows if there is more than one.
pub(crate) fn pad_to_texture(words: &mut Vec<u32>) {
    let unit = if words.len() > TEXTURE_ROW_WORDS { TEXTURE_ROW_WORDS } else { 4 };
    words.resize(words.len().next_multiple_of(unit), 0);
}

/// The simulation's end of a link, as [`Simulation::link`](crate::Simulation::link) gives it. Pass
/// it to [`Renderer::link`](crate::Renderer::link) for the bind group.
#[must_use]
pub struct LinkBuffers {
    pub(crate) host: Arc<Host>,
    /// The particles that the game's kernels have emitted.
    pub(crate) queue: Buffer,
    /// The particles that the game's shaders read.
    pub(crate) slots: Buffer,
    /// The simulation works for the link until this is dropped.
    pub(crate) in_use: Arc<()>,
}

impl fmt::Debug for LinkBuffers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinkBuffers").finish_non_exhaustive()
    }
}
