//! The game's own kernels: emitting into an emitter on the GPU, and reading its particles.

use std::sync::{Arc, Weak};

use glam::{DAffine3, DMat4, Mat4};
use wgpu::ShaderStages;

use super::{Effects, Error, Handle, show::Show, workshop::Workshop};
use crate::{
    gpu::{ComputeContext, DispatchParams, Recorder, filled_buffer},
    ir::{Emitter, Grid},
};

/// The lanes that a job may leave empty before it, to start on a tile.
const PADDING: u32 = 32;
/// The tally of `shaders/sim/readback.wgsl` that no report reads.
const SPARE_TALLY: u32 = 3;

/// The head of `MizzleSlots` in `shaders/link.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Head {
    to_world: [f32; 16],
    span: u32,
    row_words: u32,
    lead: f32,
}

const HEAD_BYTES: u64 = size_of::<Head>() as u64;

/// One emitter of one instance, opened to the game's own shaders by [`Effects::link`].
///
/// Its group stays the same through reloads and changes of tier. While the emitter is not on the
/// GPU, and once the instance has finished, it shows no particles and what is emitted is lost.
/// Dropping its last clone ends the work that is done for it.
#[derive(Clone, Debug)]
pub struct Link(Arc<wgpu::BindGroup>);

impl Link {
    /// WGSL for the start of a shader that binds a link as this `group`. All of its names begin
    /// with `mizzle_` or `Mizzle`.
    ///
    #[doc = concat!("```wgsl\n", include_str!("../../shaders/link.wgsl"), "```")]
    pub fn wgsl(group: u32) -> String {
        format!(
            "@group({group}) @binding(0) var<storage, read_write> mizzle_queue: MizzleQueue;\n\
             @group({group}) @binding(1) var<storage> mizzle_slots: MizzleSlots;\n{}",
            include_str!("../../shaders/link.wgsl")
        )
    }

    /// The layout of every link's group. Kernels may emit and read, and other stages only read.
    pub fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("mizzle link"),
            entries: &[
                ComputeContext::storage_entry(0, ShaderStages::COMPUTE, false),
                ComputeContext::storage_entry(
                    1,
                    ShaderStages::COMPUTE | ShaderStages::VERTEX_FRAGMENT,
                    true,
                ),
            ],
        })
    }

    /// The group to bind.
    pub fn group(&self) -> &wgpu::BindGroup {
        &self.0
    }
}

/// The runtime's end of a [`Link`].
pub struct Port {
    link: Weak<wgpu::BindGroup>,
    handle: Handle,
    emitter: String,
    queue: wgpu::Buffer,
    /// As long as the queue, and never written.
    zeros: wgpu::Buffer,
    slots: wgpu::Buffer,
    reads: bool,
}

impl Show {
    fn emitter_named(&self, name: &str) -> Option<usize> {
        self.built.ir.emitters.iter().position(|it| it.name == name && !it.relay)
    }

    /// The place among its grids of an emitter's inlet, that grid's words, and the emitter that
    /// reads it.
    fn inlet(&self, emitter: &str) -> Option<(usize, u64, usize)> {
        let reads = |it: &Emitter| it.name == emitter && it.relay && it.is_standing();
        let reader = self.built.ir.emitters.iter().position(reads)?;
        let (place, grid) =
            self.built.ir.grids.iter().enumerate().find(|(_, grid)| grid.is_inlet_of(emitter))?;
        Some((place, (grid.cells * Grid::CELL_WORDS).into(), reader))
    }
}

impl Effects {
    /// Opens an emitter of a running instance to the game's own shaders.
    ///
    /// Kernels can emit into it if it has an `inlet`. What they emit before a
    /// [`prepare`](Self::prepare) is born in that frame's first step. Each `prepare` also copies out
    /// up to `most_read` of its slots, oldest first, for the shaders after it to read.
    pub fn link(&mut self, handle: Handle, emitter: &str, most_read: u32) -> Result<Link, Error> {
        let (show, _) = self
            .locate(handle)
            .ok_or_else(|| Error::Name("the instance to link has finished".into()))?;
        let show = &self.shows[show];
        let names = show.built.ir.emitters.iter().map(|it| &*it.name);
        let index =
            show.emitter_named(emitter).ok_or_else(|| Error::unknown("emitter", emitter, names))?;
        let planned = &show.built.ir.emitters[index];
        let (Some(_), Some(Recorder { compute, .. })) =
            (show.built.on_gpu(index), &self.shop.recorder)
        else {
            return Err(Error::Limit(format!(
                "only an emitter on the GPU can be linked, and `{emitter}` is on the CPU: {}",
                planned.reason
            )));
        };
        let places = show.inlet(emitter).map_or(0, |(_, words, _)| words - 1);
        let record = u64::from(Grid::INLET_WORDS);
        let rows = u64::from(most_read) + u64::from(PADDING);
        let buffer = |words| compute.buffer("mizzle link", words).map_err(Error::Limit);
        let queue = buffer(1 + (places / record + 1) * record)?;
        let slots = buffer(HEAD_BYTES / 4 + rows * planned.inspect.program.outputs.len() as u64)?;
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let group = Arc::new(compute.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("mizzle link"),
            layout: &Link::layout(&compute.device),
            entries: &[entry(0, queue.as_entire_binding()), entry(1, slots.as_entire_binding())],
        }));
        let zeros = buffer(queue.size() / 4)?;
        let (link, emitter, reads) = (Arc::downgrade(&group), emitter.into(), most_read > 0);
        self.ports.push(Port { link, handle, emitter, queue, zeros, slots, reads });
        Ok(Link(group))
    }

    /// Hands each queue to its inlet, if that is about to take a step.
    pub(super) fn drain_queues(&mut self) {
        for port in &self.ports {
            let Some((show, place)) = self.locate(port.handle) else { continue };
            let (show, Some(recorder)) = (&self.shows[show], &mut self.shop.recorder) else {
                continue;
            };
            let instance = &show.instances[place];
            let Some((grid, words, reader)) = show.inlet(&port.emitter) else { continue };
            let step = instance.steps[show.built.ir.emitters[reader].group];
            if step >= instance.target() || instance.flows[reader].is_empty() {
                continue;
            }
            let on_gpu = show.built.on_gpu(reader).is_some();
            if let Some(data) = show.data.with(Default::default()).data.filter(|_| on_gpu) {
                let address = u64::from(instance.stance.state.grids[grid]) * 4;
                recorder.copy(&port.queue, &data, address, port.queue.size().min(words * 4));
            }
            recorder.copy(&port.zeros, &port.queue, 0, port.queue.size());
        }
    }

    /// Copies out the particles that links read.
    pub(super) fn fill_slots(&mut self) {
        self.ports.retain(|port| port.link.strong_count() > 0);
        let Some(mut recorder) = self.shop.recorder.take() else { return };
        for port in self.ports.iter().filter(|port| port.reads) {
            let head = self.locate(port.handle).and_then(|(show, place)| {
                port.fill(&self.shows[show], place, &mut self.shop, &mut recorder)
            });
            // A write to the queue would also reach the shaders that come before `prepare`.
            let head = filled_buffer(
                &recorder.compute.device,
                "mizzle link header",
                bytemuck::bytes_of(&head.unwrap_or_default()),
                wgpu::BufferUsages::COPY_SRC,
            );
            recorder.copy(&head, &port.slots, 0, HEAD_BYTES);
        }
        self.shop.recorder = Some(recorder);
    }
}

impl Port {
    fn fill(
        &self,
        show: &Show,
        place: usize,
        shop: &mut Workshop,
        recorder: &mut Recorder,
    ) -> Option<Head> {
        let index = show.emitter_named(&self.emitter)?;
        let ((emitter, kernels), layer) = (show.built.on_gpu(index)?, &show.layers[index]);
        let instance = &show.instances[place];
        let runs = layer.fault.is_none() && !instance.flows[index].is_empty();
        let heap = layer.heap.as_ref().filter(|_| runs)?;
        let (codes, mut jobs) = ([&emitter.is_alive, &emitter.inspect], shop.take_jobs());
        let subject = instance.subject(emitter, index, place);
        shop.assign(&mut jobs, &mut recorder.table, &codes, subject, &show.data);

        let row_words = emitter.inspect.program.outputs.len() as u32;
        let row_bytes = u64::from(row_words) * 4;
        let (room, mut span) = (((self.slots.size() - HEAD_BYTES) / row_bytes) as u32, 0);
        for (page, jobs) in jobs.pages() {
            let all = recorder.table.jobs(jobs);
            let lanes = all.lanes.min(room - span);
            let call = DispatchParams { lanes, counter: SPARE_TALLY, row_words, ..all };
            let (survey, buffers) = (&kernels.survey, show.data.with(heap.buffers(page)));
            recorder.run(&survey.pipeline, buffers, call, &survey.tunables, lanes);
            let offset = HEAD_BYTES + u64::from(span) * row_bytes;
            recorder.copy_scratch(&self.slots, offset, u64::from(lanes) * row_bytes);
            span += lanes;
        }
        shop.jobs.push(jobs);

        let mut to_world = DAffine3::from_translation(instance.stance.state.anchor);
        if emitter.local {
            to_world *= DAffine3::from_cols_array(&instance.stance.placement.frame);
        }
        let to_world: Mat4 = DMat4::from(to_world).as_mat4();
        let lead = instance.lead_at(0.0);
        Some(Head { to_world: to_world.to_cols_array(), span, row_words, lead: lead as f32 })
    }
}
