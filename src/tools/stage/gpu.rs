//! A headless device that returns its errors where wgpu would panic.

use std::sync::{Arc, OnceLock, mpsc};

use super::StageError;
use crate::{Detail, Effects, Report};

const TIMESTAMPS: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

/// A graphics device that needs no window. Its errors never panic: see [`Gpu::check`].
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The adapter that the device was opened on.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    first_error: Arc<OnceLock<StageError>>,
}

impl Gpu {
    /// Opens the fastest adapter with [`Gpu::descriptor`].
    ///
    /// wgpu's environment variables, such as `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` and
    /// `WGPU_POWER_PREF`, are honoured.
    ///
    /// # Errors
    ///
    /// Fails if there is no adapter, or if the adapter refuses to open a device.
    pub fn open() -> Result<Self, StageError> {
        let adapter = find_adapter()?;
        let descriptor = Self::descriptor(&adapter);
        Self::request(adapter, &descriptor)
    }

    /// Opens the same adapter with these limits and no features, to stand in for a weaker device.
    ///
    /// # Errors
    ///
    /// As [`open`](Self::open), and also if the adapter does not reach the limits.
    pub fn open_with(limits: wgpu::Limits) -> Result<Self, StageError> {
        Self::open_limited(limits, wgpu::Features::empty())
    }

    /// As [`open_with`](Self::open_with), but with timestamp queries if the adapter has them.
    pub(crate) fn open_timed_with(limits: wgpu::Limits) -> Result<Self, StageError> {
        Self::open_limited(limits, TIMESTAMPS)
    }

    fn open_limited(limits: wgpu::Limits, wanted: wgpu::Features) -> Result<Self, StageError> {
        let adapter = find_adapter()?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: limits,
            ..Default::default()
        };
        Self::request(adapter, &descriptor)
    }

    /// A descriptor with the adapter's own limits, and timestamps and 64-bit atomics if supported.
    pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let wanted = TIMESTAMPS
            | wgpu::Features::SHADER_INT64
            | wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX
            | wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS;
        wgpu::DeviceDescriptor {
            label: Some("mizzle"),
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// Whether the adapter is a software rasterizer, whose times say little about a real GPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Checks that the device is still sound.
    ///
    /// # Errors
    ///
    /// Returns the first uncaptured error or device loss since the device was opened.
    pub fn check(&self) -> Result<(), StageError> {
        self.first_error.get().cloned().map_or(Ok(()), Err)
    }

    /// Blocks until all submitted work is done.
    ///
    /// # Errors
    ///
    /// Fails if the device has reported an error or is lost.
    pub fn wait(&self) -> Result<(), StageError> {
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        polled.map(drop).map_err(readback_error)
    }

    /// Submits the simulation steps that are due, and blocks for a report of this moment.
    ///
    /// # Errors
    ///
    /// Fails if the device has reported an error or is lost.
    pub fn report(&self, effects: &mut Effects, detail: Detail) -> Result<Report, StageError> {
        if effects.is_reporting() {
            // A report that was asked for earlier describes an earlier moment, so it is discarded.
            self.next_report(effects, detail)?;
        }
        self.next_report(effects, detail)
    }

    fn next_report(&self, effects: &mut Effects, detail: Detail) -> Result<Report, StageError> {
        effects.request_report(detail);
        self.submit_steps(effects, None);
        // One wait may not be enough, since another thread's poll may be delivering the report.
        loop {
            // After many dropped encoders, the first frame only runs their work.
            if !effects.is_reporting() {
                self.submit_steps(effects, None);
            }
            self.wait()?;
            if let Some(report) = effects.report() {
                return Ok(report);
            }
        }
    }

    /// Waits for all submitted work and returns the bytes of a `MAP_READ` buffer.
    ///
    /// # Errors
    ///
    /// Fails if the buffer cannot be mapped, or if the device has reported an error or is lost.
    pub fn read_buffer(&self, buffer: &wgpu::Buffer) -> Result<Vec<u8>, StageError> {
        // wgpu panics on an empty slice.
        if buffer.size() == 0 {
            return self.wait().map(|()| Vec::new());
        }
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait()?;
        // Another thread's poll may be the one that runs the callback, so this has to block.
        mapped.recv().map_err(readback_error)?.map_err(readback_error)?;
        let bytes = buffer.get_mapped_range(..).map_err(readback_error)?.to_vec();
        buffer.unmap();
        Ok(bytes)
    }

    fn request(
        adapter: wgpu::Adapter,
        descriptor: &wgpu::DeviceDescriptor,
    ) -> Result<Self, StageError> {
        let (device, queue) =
            pollster::block_on(adapter.request_device(descriptor)).map_err(|error| {
                StageError::NoDevice { adapter: adapter.get_info().name, reason: error.to_string() }
            })?;
        Ok(Self::from_device(adapter, device, queue))
    }

    /// Wraps a device that was opened elsewhere, such as for a window, and replaces its handlers
    /// for uncaptured errors and device loss.
    pub fn from_device(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let first_error = Arc::new(OnceLock::new());
        let on_error = Arc::clone(&first_error);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| StageError::Device(error.to_string()));
        }));
        let on_loss = Arc::clone(&first_error);
        device.set_device_lost_callback(move |reason, message| {
            let detail = if message.is_empty() { format!("{reason:?}") } else { message };
            on_loss.get_or_init(|| StageError::DeviceLost(detail));
        });
        Self { adapter, device, queue, first_error }
    }
}

fn find_adapter() -> Result<wgpu::Adapter, StageError> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    // wgpu's own helper for this variable panics when nothing matches.
    if let Ok(name) = std::env::var("WGPU_ADAPTER_NAME") {
        return pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()))
            .into_iter()
            .find(|adapter| adapter.get_info().name.to_lowercase().contains(&name.to_lowercase()))
            .ok_or_else(|| StageError::NoAdapter(format!("none is named `{name}`")));
    }
    let power_preference =
        wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    pollster::block_on(instance.request_adapter(&options))
        .map_err(|error| StageError::NoAdapter(error.to_string()))
}

fn readback_error(error: impl std::fmt::Display) -> StageError {
    StageError::Readback(error.to_string())
}
