//! What one frame has to draw, whatever the view.

use std::{ops::Range, sync::Arc};

use super::{
    Material, RenderResources,
    cull::Culling,
    layers::TexturePool,
    points::{Framebuffer, large_list_words},
    words,
};
use crate::{
    gpu::{Buffers, DispatchParams, Job, SortBuffers, Table, catch_errors},
    ir::Blend,
};

/// One draw call.
pub(super) struct Item {
    pub material: Arc<Material>,
    pub params: DispatchParams,
    /// The call's offset in the table.
    pub offset: u32,
    /// None for particles that the CPU has fed.
    pub buffers: Option<Buffers>,
    pub group: Option<wgpu::BindGroup>,
    /// For a draw that the GPU sorts: its space, and the group of the kernel that fills it.
    pub sorting: Option<(usize, wgpu::BindGroup)>,
    /// Its place among the draws.
    pub sequence: usize,
    /// Draws that go into one pass or layer have the same number here.
    pub layer: usize,
    /// Where its bounded instances, and the elements that the view shows, are in [`Culling`].
    pub spans: Range<usize>,
    pub runs: Range<usize>,
}

impl Item {
    pub fn elements(&self) -> u32 {
        self.params.elements
    }

    /// Where its order starts among those of the CPU's sorted draws.
    pub fn first_sorted(&self) -> u32 {
        self.params.first_sorted
    }

    /// The elements of the same draw's earlier pages.
    pub fn earlier_elements(&self) -> u32 {
        self.params.earlier_elements
    }
}

pub struct Frame {
    pub(super) kit: Arc<RenderResources>,
    pub table: Table,
    /// The group that the host's lighting reads.
    pub host_group: Option<wgpu::BindGroup>,
    pub culling: Culling,
    pub(super) items: Vec<Item>,
    pub(super) feed: Vec<u32>,
    feed_texture: Option<wgpu::TextureView>,
    feed_capacity: usize,
    /// The elements of the CPU's sorted draws.
    sorted_elements: u32,
    pub(super) spaces: Vec<SortBuffers>,
    pub(super) textures: TexturePool,
    pub(super) canvas: Framebuffer,
    pub(super) order: Vec<u32>,
    pub(super) keyed: Vec<u64>,
}

impl Frame {
    pub fn new(kit: Arc<RenderResources>) -> Self {
        Self {
            table: Table::new(&kit.device),
            feed_capacity: words::capacity(&kit.device),
            kit,
            host_group: None,
            culling: Culling::default(),
            items: Vec::new(),
            feed: Vec::new(),
            feed_texture: None,
            sorted_elements: 0,
            spaces: Vec::new(),
            textures: TexturePool::default(),
            canvas: Framebuffer::default(),
            order: Vec::new(),
            keyed: Vec::new(),
        }
    }

    pub fn bytes(&self) -> u64 {
        let feed = self
            .feed_texture
            .as_ref()
            .map_or(0, |view| u64::from(view.texture().width() * view.texture().height()) * 16);
        feed + self.textures.bytes()
            + self.canvas.bytes()
            + self.spaces.iter().map(SortBuffers::bytes).sum::<u64>()
    }

    /// Lets go of all that it has grown to hold.
    pub fn release(&mut self) {
        *self = Self { host_group: self.host_group.take(), ..Self::new(self.kit.clone()) };
    }

    pub fn begin(&mut self) {
        self.items.clear();
        self.culling.begin();
        self.feed.clear();
        self.sorted_elements = 0;
        self.textures.next_frame();
        self.canvas.next_frame();
    }

    fn push(&mut self, material: &Arc<Material>, call: DispatchParams, buffers: Option<Buffers>) {
        let elements = call.lanes.saturating_mul(material.points);
        let last = self.items.last().filter(|last| Arc::ptr_eq(&last.material, material));
        let earlier =
            last.map_or(0, |last| last.earlier_elements().saturating_add(last.elements()));
        let list = last.map_or(0, |last| last.params.scratch + large_list_words(last.elements()));
        let call = DispatchParams {
            elements,
            first_sorted: self.sorted_elements,
            soft: material.soft,
            earlier_elements: earlier,
            scratch: if buffers.is_some() { list } else { call.scratch },
            ..call
        };
        if buffers.is_none() && material.key.blend == Blend::Over {
            self.sorted_elements += elements;
        }
        let (offset, sequence) = (self.table.call(call, &material.tunables), self.items.len());
        self.items.push(Item {
            material: material.clone(),
            params: call,
            offset,
            buffers,
            group: None,
            sorting: None,
            sequence,
            layer: 0,
            spans: 0..0,
            runs: 0..0,
        });
    }

    /// Adds a draw of `lanes` particles, and gives its zeroed planes to be filled.
    pub fn feed(
        &mut self,
        material: &Arc<Material>,
        lanes: usize,
        words: usize,
    ) -> Result<&mut [u32], String> {
        let (start, size) = (self.feed.len(), lanes * words * material.points as usize);
        if start + size > self.feed_capacity {
            return Err(format!(
                "its {lanes} particles are more than this device can draw from the CPU"
            ));
        }
        self.push(
            material,
            DispatchParams {
                lanes: lanes as u32,
                scratch: start as u32,
                ..DispatchParams::default()
            },
            None,
        );
        self.feed.resize(start + size, 0);
        Ok(&mut self.feed[start..])
    }

    /// The planes of the draw that was last fed.
    pub fn fed(&self) -> &[u32] {
        self.items.last().map_or(&[], |item| &self.feed[item.params.scratch as usize..])
    }

    /// Adds a draw of the particles in one page.
    pub fn pull(
        &mut self,
        material: &Arc<Material>,
        jobs: &[Job],
        buffers: Buffers,
    ) -> Result<(), String> {
        let call = self.table.jobs(jobs);
        if material.sorting.is_some() {
            let (elements, device) = (call.lanes.saturating_mul(material.points), &self.kit.device);
            let nth = self.items.iter().filter(|item| item.material.sorting.is_some()).count();
            if self.spaces.get(nth).is_none_or(|space| space.capacity() < elements) {
                let space = catch_errors(device, || {
                    SortBuffers::new(device, elements.saturating_add(elements / 4))
                })?;
                if space.capacity() < elements {
                    return Err(format!(
                        "this device can sort at most {} particles",
                        space.capacity()
                    ));
                }
                self.spaces.splice(nth..self.spaces.len().min(nth + 1), [space]);
            }
        }
        self.push(material, call, Some(buffers));
        Ok(())
    }

    /// Uploads what was added, and puts it in the order of drawing.
    pub fn finish(&mut self, queue: &wgpu::Queue) {
        if self.items.is_empty() {
            return self.table.clear();
        }
        let kit = &*self.kit;
        let usage = if kit.compute.is_some() {
            wgpu::BufferUsages::STORAGE
        } else {
            wgpu::BufferUsages::empty()
        };
        let table = self.table.upload(&kit.device, usage);
        let from_cpu = (!self.feed.is_empty()).then(|| {
            let feed = words::upload(kit, queue, &mut self.feed, self.feed_texture.take());
            let feed = wgpu::BindingResource::TextureView(self.feed_texture.insert(feed));
            kit.bind(
                "mizzle CPU particles",
                &kit.from_cpu,
                [DispatchParams::entry(&table).resource, feed],
            )
        });
        let mut spaces = self.spaces.iter().enumerate();
        for item in &mut self.items {
            item.material.images.iter().for_each(|image| image.upload(queue));
            let (Some(buffers), Some(compute), Some(layout)) =
                (&item.buffers, &kit.compute, &kit.from_gpu)
            else {
                item.group.clone_from(&from_cpu);
                continue;
            };
            let space = item.material.sorting.as_ref().and_then(|_| spaces.next());
            item.sorting =
                space.map(|(nth, space)| (nth, buffers.bind(compute, &table, space.pairs())));
            let [state, counters, data, _] = buffers.or_stand_ins(compute);
            let storage =
                [&table, state, counters, data, space.map_or(&table, |(_, space)| space.pairs())];
            let resources = [DispatchParams::entry(&table).resource]
                .into_iter()
                .chain(storage.map(wgpu::Buffer::as_entire_binding));
            item.group = Some(kit.bind(&item.material.label, layout, resources));
        }
        // Translucent draws of one order go together, so that they share a layer.
        let rank = |item: &Item| {
            (
                !item.material.key.is_solid(),
                item.material.order,
                item.material.key.blend != Blend::Translucent,
                item.sequence,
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
        self.items.iter_mut().enumerate().for_each(|(place, item)| item.sequence = place);
    }
}
