//! Getting tables and feeds to the device.
//!
//! A write to the queue takes effect at the start of the next submit, so it would also reach work
//! that was recorded earlier and is not yet submitted. Each frame therefore writes to a buffer and a
//! texture that no encoder still holds.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use smallvec::SmallVec;

use super::{RenderResources, words};
use crate::frame::{Batch, DispatchParams, Progress, SharedRecords, Table};

/// The frames after which an unused buffer or texture is freed.
const MAX_IDLE_FRAMES: u32 = 60;

/// Keeps a buffer or texture from being written again, for as long as a clone exists.
pub type Lease = Arc<()>;

/// Objects that are each used by one frame at a time, the most recently used last.
struct Rotation<T>(Vec<Entry<T>>);

struct Entry<T> {
    object: T,
    lease: Lease,
    idle_frames: u32,
}

impl<T> Default for Rotation<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Rotation<T> {
    /// Passes an unleased object to `fill`, if there is one, and keeps the object that it returns.
    fn lease(&mut self, fill: impl FnOnce(Option<T>) -> T) -> (&T, Lease) {
        let free = self.0.iter().rposition(|entry| Arc::strong_count(&entry.lease) == 1);
        let (object, lease) =
            free.map(|it| self.0.remove(it)).map(|it| (it.object, it.lease)).unzip();
        let entry = self.0.push_mut(Entry {
            object: fill(object),
            lease: lease.unwrap_or_default(),
            idle_frames: 0,
        });
        (&entry.object, entry.lease.clone())
    }

    fn next_frame(&mut self) {
        self.0.retain_mut(|entry| {
            entry.idle_frames += 1;
            entry.idle_frames < MAX_IDLE_FRAMES
        });
    }
}

struct TableBuffer {
    buffer: wgpu::Buffer,
    /// The resident records at the start of the buffer, and how many of their words it holds.
    resident: Option<(Arc<SharedRecords>, usize)>,
}

#[derive(Default)]
pub struct Uploads {
    tables: Rotation<TableBuffer>,
    feeds: Rotation<wgpu::TextureView>,
    /// Whether an encoder has been dropped without being submitted.
    has_dropped_encoder: Arc<AtomicBool>,
}

impl Uploads {
    pub fn next_frame(&mut self, queue: &wgpu::Queue) {
        self.tables.next_frame();
        self.feeds.next_frame();
        // wgpu holds written data until the next submit. A game that drops every encoder, as one
        // without a surface may, would otherwise use more memory with each frame.
        if self.has_dropped_encoder.swap(false, Ordering::Relaxed) {
            queue.submit([]);
        }
    }

    /// The bytes of the texture that holds the latest feed.
    pub fn feed_bytes(&self) -> u64 {
        let texture = self.feeds.0.last().map(|entry| entry.object.texture());
        texture.map_or(0, |it| u64::from(it.width() * it.height()) * 16)
    }

    /// Uploads a batch's table, followed by `more`. `max_bytes` is the size of the largest storage
    /// binding, if the device has storage buffers.
    pub fn table(
        &mut self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        max_bytes: Option<u64>,
        batch: &Batch,
        more: Option<&Table>,
    ) -> (wgpu::Buffer, Lease) {
        let end = more.unwrap_or(&batch.table).end();
        // The last parameters are bound with space for the most tunables.
        let size = end as u64 * 4 + DispatchParams::BYTES;
        let (table, lease) = self.tables.lease(|free| {
            let mut table = free.filter(|it| it.buffer.size() >= size).unwrap_or_else(|| {
                let ample = (size + size / 4).min(max_bytes.unwrap_or(u64::MAX)).max(size);
                TableBuffer::new(device, ample / 16 * 16, max_bytes.is_some())
            });
            table.write_resident(queue, batch);
            table
        });
        let start = batch.table.start;
        let bytes = wgpu::BufferSize::new((end - start) as u64 * 4);
        if let Some(mut staged) =
            bytes.and_then(|it| queue.write_buffer_with(&table.buffer, start as u64 * 4, it))
        {
            for part in [&batch.table].into_iter().chain(more) {
                let (offset, bytes) = ((part.start - start) * 4, bytemuck::cast_slice(&part.words));
                staged.slice(offset..offset + part.bytes()).copy_from_slice(bytes);
            }
        }
        (table.buffer.clone(), lease)
    }

    pub fn feed(
        &mut self,
        resources: &RenderResources,
        queue: &wgpu::Queue,
        feed: &[u32],
    ) -> (wgpu::TextureView, Lease) {
        let (texture, lease) = self
            .feeds
            .lease(|free| words::upload(resources, queue, "mizzle CPU particles", feed, free));
        (texture.clone(), lease)
    }

    /// An empty guard, to be filled and given to an encoder.
    pub fn guard(&self) -> EncoderGuard {
        EncoderGuard {
            batches: SmallVec::new(),
            leases: SmallVec::new(),
            has_dropped_encoder: self.has_dropped_encoder.clone(),
            has_run: false,
        }
    }

    /// Frees every buffer and texture.
    pub fn release(&mut self) {
        self.tables.0.clear();
        self.feeds.0.clear();
    }
}

impl TableBuffer {
    fn new(device: &wgpu::Device, size: u64, is_storage: bool) -> Self {
        let mut usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        usage.set(wgpu::BufferUsages::STORAGE, is_storage);
        let descriptor = wgpu::BufferDescriptor {
            label: Some("mizzle table"),
            size,
            usage,
            mapped_at_creation: false,
        };
        Self { buffer: device.create_buffer(&descriptor), resident: None }
    }

    /// Writes those of a batch's resident records that the buffer does not hold yet.
    fn write_resident(&mut self, queue: &wgpu::Queue, batch: &Batch) {
        let Some((records, needed)) = &batch.resident else { return };
        let held = match &self.resident {
            Some((own, held)) if Arc::ptr_eq(own, records) => *held,
            _ => 0,
        };
        if held < *needed {
            let words = &records.words()[held..*needed];
            queue.write_buffer(&self.buffer, held as u64 * 4, bytemuck::cast_slice(words));
        }
        self.resident = Some((records.clone(), held.max(*needed)));
    }
}

/// What an encoder holds until its work has run.
///
/// The encoder owns the guard through a callback. If the encoder is dropped unsubmitted, the guard is
/// dropped without the call, and its batches go back to waiting for the next frame.
pub struct EncoderGuard {
    pub batches: SmallVec<[Arc<Batch>; 2]>,
    pub leases: SmallVec<[Lease; 4]>,
    has_dropped_encoder: Arc<AtomicBool>,
    has_run: bool,
}

impl EncoderGuard {
    /// The callback for `on_submitted_work_done`.
    pub fn into_callback(self) -> impl FnOnce() + Send + 'static {
        move || {
            let mut guard = self;
            guard.has_run = true;
        }
    }
}

impl Drop for EncoderGuard {
    fn drop(&mut self) {
        for batch in &self.batches {
            batch.set_progress(if self.has_run { Progress::Done } else { Progress::Waiting });
        }
        if !self.has_run {
            self.has_dropped_encoder.store(true, Ordering::Relaxed);
        }
    }
}
