//! A frame's draws with their bind groups, in the order of drawing. This is the same for every view.

use std::{ops::Range, sync::Arc};

use super::{
    Material, RenderResources,
    buffers::BufferStore,
    check::FormatProbe,
    cull::Culling,
    layers::TexturePool,
    pipelines::EmitterPipelines,
    points::{Framebuffer, large_list_words},
    sorting::Sorting,
};
use crate::{
    frame::{DispatchParams, DrawCall, FrameData, Table},
    ir::Blend,
};

/// One draw call.
pub(super) struct Item {
    pub material: Arc<Material>,
    pub params: DispatchParams,
    /// The byte offset of `params` in the table.
    pub offset: u32,
    /// The position of its [`DrawCall`] in the frame.
    call: usize,
    pub is_from_cpu: bool,
    pub group: Option<wgpu::BindGroup>,
    /// For a draw that the GPU sorts: its sort buffers, and the group of the kernel that writes keys.
    pub sorting: Option<(usize, wgpu::BindGroup)>,
    /// Its position in the order of drawing.
    pub sequence: usize,
    /// Draws that go into one pass or off-screen layer have the same number here.
    pub layer: usize,
    /// Its instances' entries in the frame's bounds.
    pub bounds: Range<usize>,
    /// Where the ranges of its elements that the current view shows are in [`Culling`].
    pub runs: Range<usize>,
}

/// The draws of the prepared frame, and the memory that drawing them takes.
pub struct DrawList {
    pub(super) resources: Arc<RenderResources>,
    pub(super) items: Vec<Item>,
    /// The items' parameters, which follow the simulation's part of the table.
    pub table: Table,
    pub culling: Culling,
    pub(super) sorting: Sorting,
    pub(super) textures: TexturePool,
    pub(super) framebuffer: Framebuffer,
    pub(super) format_probe: FormatProbe,
}

impl DrawList {
    pub fn new(resources: Arc<RenderResources>) -> Self {
        Self {
            resources,
            items: Vec::new(),
            table: Table::default(),
            culling: Culling::default(),
            sorting: Sorting::default(),
            textures: TexturePool::default(),
            framebuffer: Framebuffer::default(),
            format_probe: FormatProbe::default(),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.textures.bytes() + self.framebuffer.bytes() + self.sorting.bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.culling.clear();
    }

    /// Lists a frame's draws, and writes their parameters from the word `table_start` on. Draws of
    /// the GPU's particles are left out unless `has_gpu_state`.
    pub fn list(
        &mut self,
        frame: &FrameData,
        table_start: usize,
        counts_overdraw: bool,
        has_gpu_state: bool,
    ) {
        self.clear();
        self.textures.next_frame();
        self.framebuffer.next_frame();
        self.table.start = table_start;
        self.table.words.clear();
        let alignment = self.resources.device.limits().min_uniform_buffer_offset_alignment;
        let mut sorted_elements = 0;
        for (position, call) in frame.draws.iter().enumerate() {
            let is_from_cpu = call.buffers.is_none();
            let Some(material) = self.material(call, counts_overdraw) else { continue };
            if !is_from_cpu && !has_gpu_state {
                continue;
            }
            let mut params = DispatchParams {
                elements: call.params.lanes.saturating_mul(material.points),
                soft: material.soft,
                ..call.params
            };
            // The compute rasterizer treats all pages of one draw as one list.
            if let Some(page) = self.items.last().filter(|it| Arc::ptr_eq(&it.material, material)) {
                let DispatchParams { earlier_elements, elements, scratch, .. } = page.params;
                params.earlier_elements = earlier_elements.saturating_add(elements);
                params.scratch = scratch + large_list_words(elements);
            }
            if is_from_cpu && material.key.blend == Blend::Over {
                params.first_sorted = sorted_elements;
                sorted_elements += params.elements;
            }
            self.items.push(Item {
                material: material.clone(),
                params,
                offset: self.table.push_params(params, [&material.tunables[..]], alignment),
                call: position,
                is_from_cpu,
                group: None,
                sorting: None,
                sequence: self.items.len(),
                layer: 0,
                bounds: call.bounds.clone(),
                runs: 0..0,
            });
        }
    }

    fn material<'a>(&self, call: &'a DrawCall, counts_overdraw: bool) -> Option<&'a Arc<Material>> {
        let pipelines = EmitterPipelines::of(&call.emitter)?;
        let emitter = &call.emitter.effect.ir.emitters[call.emitter.index];
        let materials = match counts_overdraw {
            true => pipelines.overdraw_materials(&self.resources, emitter),
            false => &pipelines.materials,
        };
        materials[call.draw].as_ref()
    }

    /// Gives each listed draw its bind groups, and sorts the list. A draw whose buffers cannot be
    /// allocated is removed, and reported through the frame's feedback.
    pub fn bind(
        &mut self,
        frame: &FrameData,
        queue: &wgpu::Queue,
        (table, feed): (&wgpu::Buffer, Option<&wgpu::TextureView>),
        store: &mut BufferStore,
    ) {
        let Self { resources, items, sorting, .. } = self;
        let from_cpu = feed.map(|feed| {
            let bindings =
                [DispatchParams::binding(table), wgpu::BindingResource::TextureView(feed)];
            resources.bind("mizzle CPU particles", &resources.from_cpu, bindings)
        });
        let mut sorted_draws = 0;
        let mut bind = |item: &mut Item| -> Result<(), String> {
            let (Some(buffers), Some(compute), Some(layout)) =
                (&frame.draws[item.call].buffers, &resources.compute, &resources.from_gpu)
            else {
                item.group.clone_from(&from_cpu);
                return Ok(());
            };
            let (label, storage) = (&item.material.label, store.get_all(compute, buffers)?);
            let mut pairs = table;
            if item.material.sorting.is_some() {
                pairs = sorting.reserve(&resources.device, sorted_draws, item.params.elements)?;
                item.sorting =
                    Some((sorted_draws, compute.bind(label, table, storage.each_ref(), pairs)));
                sorted_draws += 1;
            }
            let [state, counters, data, _] = &storage;
            let storage =
                [table, state, counters, data, pairs].map(wgpu::Buffer::as_entire_binding);
            let bindings = [DispatchParams::binding(table)].into_iter().chain(storage);
            item.group = Some(resources.bind(label, layout, bindings));
            Ok(())
        };
        items.retain_mut(|item| {
            item.material.images.iter().for_each(|image| image.upload(queue));
            let Err(cause) = bind(item) else { return true };
            frame.feedback.lock().faults.push((frame.draws[item.call].emitter.clone(), cause));
            false
        });
        self.sort();
    }

    /// Puts solids first, and then sorts by `order`.
    fn sort(&mut self) {
        // Translucent draws of one order go together, so that they share a layer.
        let rank = |Item { material, sequence, .. }: &Item| {
            (
                !material.key.is_solid(),
                material.order,
                material.key.blend != Blend::Translucent,
                *sequence,
            )
        };
        self.items.sort_unstable_by(|a, b| {
            rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal)
        });
        // Layers are fixed here, so that culling a draw does not join those on either side of it.
        let kind = |item: &Item| {
            (item.material.key.reduction, item.material.key.blend == Blend::Translucent)
        };
        for (layer, items) in self.items.chunk_by_mut(|a, b| kind(a) == kind(b)).enumerate() {
            items.iter_mut().for_each(|item| item.layer = layer);
        }
        for (sequence, item) in self.items.iter_mut().enumerate() {
            item.sequence = sequence;
        }
    }
}
