//! GPU time between points of an encoder.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use super::{Gpu, StageError};

const MAX_MARKS: u32 = 32;
/// How long to wait for a result after the device is idle. A frame that is not submitted gives none.
const MAX_DELIVERY: Duration = Duration::from_secs(1);

/// Measures the GPU time between marks, frame by frame.
///
/// A frame is any number of calls to [`mark`](Timer::mark), then one to
/// [`resolve`](Timer::resolve). Its result holds the milliseconds from each mark to the next.
/// To time whole frames of effects, use [`FrameTimer`](super::FrameTimer).
#[derive(Debug)]
pub struct Timer {
    device: wgpu::Device,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    milliseconds_per_tick: f64,
    marks: u32,
    sender: mpsc::Sender<Vec<f64>>,
    frames: mpsc::Receiver<Vec<f64>>,
    /// Each frame holds a clone until its result is sent, or its encoder is dropped.
    in_flight: Arc<()>,
}

impl Timer {
    /// Creates a timer, or returns `None` if the device has no timestamp queries.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Option<Self> {
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let (sender, frames) = mpsc::channel();
        Some(Self {
            device: device.clone(),
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("timer"),
                ty: wgpu::QueryType::Timestamp,
                count: MAX_MARKS,
            }),
            resolved: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("timer"),
                size: u64::from(MAX_MARKS * wgpu::QUERY_SIZE),
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            milliseconds_per_tick: f64::from(queue.get_timestamp_period()) * 1e-6,
            marks: 0,
            sender,
            frames,
            in_flight: Arc::default(),
        })
    }

    /// Ends one span and starts the next. A frame keeps its first 32 marks.
    pub fn mark(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.marks == MAX_MARKS {
            return;
        }
        if self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS) {
            encoder.write_timestamp(&self.queries, self.marks);
        } else {
            // Apple's GPUs and browsers take timestamps only at the edges of a pass.
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some("timer"),
                timestamp_writes: Some(wgpu::ComputePassTimestampWrites {
                    query_set: &self.queries,
                    beginning_of_pass_write_index: Some(self.marks),
                    end_of_pass_write_index: None,
                }),
            });
        }
        self.marks += 1;
    }

    /// Ends the frame. A frame with fewer than two marks has no spans and gives no result.
    pub fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let marks = std::mem::take(&mut self.marks);
        if marks < 2 {
            return;
        }
        // Each frame has its own readback buffer, so that any number of frames can be in flight.
        let readback = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("timer readback"),
            size: u64::from(marks * wgpu::QUERY_SIZE),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        encoder.resolve_query_set(&self.queries, 0..marks, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &readback, 0, readback.size());
        let (sender, scale) = (self.sender.clone(), self.milliseconds_per_tick);
        let in_flight = self.in_flight.clone();
        encoder.map_buffer_on_submit(&readback.clone(), wgpu::MapMode::Read, .., move |mapped| {
            if let Some(bytes) = mapped.ok().and_then(|()| readback.get_mapped_range(..).ok()) {
                let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes);
                let spans = ticks.windows(2).map(|t| t[1].saturating_sub(t[0]) as f64 * scale);
                // This fails only when the timer is gone, and then nobody wants the result.
                sender.send(spans.collect()).ok();
            }
            drop(in_flight);
        });
    }

    /// Takes the frames that have finished, oldest first, without blocking or polling.
    ///
    /// A frame arrives during some later submit or poll of the device.
    pub fn finished(&mut self) -> Vec<Vec<f64>> {
        self.frames.try_iter().collect()
    }

    /// Waits for every submitted frame, then takes them as [`finished`](Timer::finished) does.
    ///
    /// # Errors
    ///
    /// Fails if the device has reported an error or is lost.
    pub fn wait(&mut self, gpu: &Gpu) -> Result<Vec<Vec<f64>>, StageError> {
        gpu.wait()?;
        // wgpu runs callbacks on whichever thread polled first, so some may not have run yet.
        let started = Instant::now();
        while Arc::strong_count(&self.in_flight) > 1 && started.elapsed() < MAX_DELIVERY {
            thread::yield_now();
            gpu.wait()?;
        }
        Ok(self.finished())
    }
}

/// The nearest-rank percentile of `samples`, or 0 if there are none. The samples are sorted in
/// place.
pub fn percentile(samples: &mut [f64], percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    let rank = (samples.len() * percent).div_ceil(100);
    samples.get(rank.saturating_sub(1)).copied().unwrap_or(0.0)
}
