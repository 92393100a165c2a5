//! Links to the game's own kernels: emitting into an emitter on the GPU, and reading its particles.

use std::sync::{Arc, Weak};

use glam::{DAffine3, DMat4};

use super::{
    Handle, Simulation, column::Row, effect::EffectContext, inputs::Moment, simulation::Location,
};
use crate::{
    Error, LinkBuffers,
    compiled::EntryPoint,
    error::{LimitError, NameError, NameKind},
    frame::{Buffer, Command, DispatchParams},
    ir::{Backend, Effect, Emitter, Grid},
};

/// The lanes that a job may leave empty before it, to start on a tile.
const PADDING: u32 = 32;
/// A counter that no report reads, for the readback kernel to count into.
const UNUSED_COUNTER: u32 = 3;

/// The head of `MizzleSlots` in `shaders/link.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Head {
    to_world: [f32; 16],
    span: u32,
    row_words: u32,
    extrapolation: f32,
}

const HEAD_BYTES: u64 = size_of::<Head>() as u64;

/// What the simulation keeps for a [`Link`](crate::Link).
pub struct LinkState {
    in_use: Weak<()>,
    handle: Handle,
    emitter: String,
    queue: Buffer,
    slots: Buffer,
    reads: bool,
}

/// The grid that holds the particles waiting at an emitter's `inlet`.
struct Inlet {
    /// Its position among an instance's lists and grids.
    data: usize,
    words: u64,
    /// The relay emitter that reads it.
    reader: usize,
}

fn emitter_named(effect: &Effect, name: &str) -> Option<usize> {
    effect.emitters.iter().position(|it| it.name == name && !it.relay)
}

fn inlet_of(effect: &Effect, emitter: &str) -> Option<Inlet> {
    let reads = |it: &Emitter| it.name == emitter && it.relay && it.is_standing();
    let reader = effect.emitters.iter().position(reads)?;
    let grid = effect.grids.iter().position(|grid| grid.is_inlet_of(emitter))?;
    let words = (effect.grids[grid].cells * Grid::CELL_WORDS).into();
    Some(Inlet { data: effect.lists.len() + grid, words, reader })
}

impl Simulation {
    /// Opens an emitter of a running instance to the game's own shaders. Give the result to
    /// [`Renderer::link`](crate::Renderer::link).
    ///
    /// Kernels can emit into the emitter if it has an `inlet`. What they emit before a frame is
    /// prepared is born in that frame's first step. Each frame also copies out up to `max_read` of
    /// the emitter's slots, oldest first, for later shaders to read.
    ///
    /// # Errors
    /// [`Error::Name`] if the instance has finished or has no such emitter. [`Error::Limit`] if the
    /// emitter runs on the CPU, or `max_read` is more than the device can bind.
    pub fn link(
        &mut self,
        handle: Handle,
        emitter: &str,
        max_read: u32,
    ) -> Result<LinkBuffers, Error> {
        let location = self.locate(handle).ok_or(NameError::FinishedInstance)?;
        let compiled = &self.effects[location.effect].compiled;
        let names = compiled.ir.emitters.iter().map(|it| &*it.name);
        let index = emitter_named(&compiled.ir, emitter)
            .ok_or_else(|| NameError::unknown(NameKind::Emitter, emitter, names))?;
        let planned = &compiled.ir.emitters[index];
        if planned.backend != Backend::Gpu {
            let reason = planned.reason.clone();
            return Err(LimitError::NotOnGpu { emitter: emitter.into(), reason }.into());
        }
        let max_bytes = self.context.recorder.limits.binding_bytes;
        let buffer = |name, words: u64| match words * 4 {
            bytes if bytes > max_bytes => Err(LimitError::Buffer { bytes, max_bytes }),
            _ => Ok(Buffer::new(format!("{} link {name}", compiled.emitters[index].label), words)),
        };
        // The queue is a count, the inlet's entries, and one more entry for what does not fit.
        let entry_words = u64::from(Grid::INLET_WORDS);
        let entries = inlet_of(&compiled.ir, emitter).map_or(0, |it| (it.words - 1) / entry_words);
        let queue = buffer("queue", 1 + (entries + 1) * entry_words)?;
        let rows = u64::from(max_read) + u64::from(PADDING);
        let slots =
            buffer("slots", HEAD_BYTES / 4 + rows * planned.inspect.program.outputs.len() as u64)?;
        let in_use = Arc::new(());
        self.links.push(LinkState {
            in_use: Arc::downgrade(&in_use),
            handle,
            emitter: emitter.into(),
            queue: queue.clone(),
            slots: slots.clone(),
            reads: max_read > 0,
        });
        Ok(LinkBuffers { host: self.compiled.host.clone(), queue, slots, in_use })
    }

    /// Copies each link's queue to its inlet, if that is about to take a step.
    pub(super) fn drain_link_queues(&mut self) {
        for link in &self.links {
            let Some(Location { effect, row }) = self.locate(link.handle) else { continue };
            let (effect, recorder) = (&mut self.effects[effect], &mut self.context.recorder);
            let Some(inlet) = inlet_of(&effect.compiled.ir, &link.emitter) else { continue };
            let (reader, instances) =
                (&effect.compiled.ir.emitters[inlet.reader], &effect.instances);
            if instances.steps[reader.group][row] >= instances.clocks[row].step
                || effect.pools[inlet.reader].instances[row].is_empty()
            {
                continue;
            }
            effect.data.upload(recorder);
            if reader.backend == Backend::Gpu
                && let Some(data) = effect.data.bind(Default::default()).data
                && let Some(grid) = instances.states[row].data.get(inlet.data)
            {
                let bytes = link.queue.bytes().min(inlet.words * 4);
                recorder.copy(&link.queue, &data, u64::from(grid.address) * 4, bytes);
            }
            recorder.push(Command::Clear(link.queue.clone()));
        }
    }

    /// Copies out the particles that links read.
    pub(super) fn fill_link_slots(&mut self) {
        self.links.retain(|link| link.in_use.strong_count() > 0);
        for link in self.links.iter().filter(|link| link.reads) {
            let head = self.locate(link.handle).and_then(|Location { effect, row }| {
                self.effects[effect].with(&mut self.context).fill_slots(link, row)
            });
            let head = head.unwrap_or_default();
            self.context.recorder.write(bytemuck::cast_slice(&[head]), &link.slots, 0);
        }
    }
}

impl EffectContext<'_> {
    fn fill_slots(&mut self, link: &LinkState, row: Row) -> Option<Head> {
        let index = emitter_named(&self.effect.ir, &link.emitter)?;
        let emitter = &self.effect.ir.emitters[index];
        self.pools[index].heap.as_ref()?;
        self.data.upload(&mut self.shared.recorder);
        let mut jobs = self.shared.take_jobs();
        self.add_whole_window(index, row, &mut jobs);

        let row_words = emitter.inspect.program.outputs.len() as u32;
        let row_bytes = u64::from(row_words) * 4;
        let (capacity, mut span) = (((link.slots.bytes() - HEAD_BYTES) / row_bytes) as u32, 0);
        for (number, page) in jobs.pages() {
            let all = self.write_jobs((index, EntryPoint::Inspect), Moment::Step, page, &[]);
            let lanes = all.lanes.min(capacity - span);
            let params = DispatchParams { lanes, counter: UNUSED_COUNTER, row_words, ..all };
            let (kernel, buffers) = (self.emitter_ref(index), self.buffers(index, number));
            let recorder = &mut self.shared.recorder;
            recorder.dispatch_entry(&kernel, EntryPoint::Inspect, buffers, params, lanes);
            let offset = HEAD_BYTES + u64::from(span) * row_bytes;
            recorder.copy_scratch(&link.slots, offset, u64::from(lanes) * row_bytes);
            span += lanes;
        }
        self.shared.spare_jobs.push(jobs);

        let mut to_world = DAffine3::from_translation(self.instances.states[row].anchor);
        if emitter.local {
            to_world *= DAffine3::from_cols_array(&self.instances.transform(row).frame);
        }
        Some(Head {
            to_world: DMat4::from(to_world).as_mat4().to_cols_array(),
            span,
            row_words,
            extrapolation: self.instances.clocks[row].extrapolation(0.0, self.instances.dt) as f32,
        })
    }
}
