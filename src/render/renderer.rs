//! The renderer's public face.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use smallvec::SmallVec;

use super::{
    Camera, DeviceContext, Lighting, Link, Motion, View,
    commands::BatchEncoder,
    draw_list::DrawList,
    passes::PassInputs,
    uploads::{EncoderGuard, Lease, Uploads},
};
use crate::{
    CompiledPack, Error, Frame, LinkBuffers,
    compiled::Host,
    error::{LimitError, ViewError},
    frame::{FrameData, Frustum, Progress},
};

/// The most views of one frame that the simulation is told of.
const MAX_VIEWS: usize = 16;

/// Runs the GPU work of a [`Simulation`](crate::Simulation)'s frames, and draws them.
///
/// A renderer holds the particles that are on the GPU. It follows the frames that it is given, so a
/// reload or a change of tier or target needs no call here.
pub struct Renderer {
    /// The number that tells this renderer from others.
    id: u64,
    host: Arc<Host>,
    tier_changes: u32,
    batches: BatchEncoder,
    uploads: Uploads,
    /// `None` if the effects were loaded without a target.
    draws: Option<DrawList>,
    /// The prepared frame, and the leases of its table and feed.
    frame: Option<Frame>,
    leases: SmallVec<[Lease; 2]>,
    /// Whether the prepared frame has been drawn into any view.
    has_drawn: bool,
    host_lighting: Option<wgpu::BindGroup>,
    counts_overdraw: bool,
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("frame", &self.frame).finish_non_exhaustive()
    }
}

fn draw_list(host: &Host) -> Option<DrawList> {
    host.device.get::<DeviceContext>().resources.clone().map(DrawList::new)
}

impl Renderer {
    /// A renderer for the device and target of a [`Loaded`](crate::Loaded) pack.
    pub fn new(loaded: impl AsRef<CompiledPack>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let host = loaded.as_ref().host.clone();
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            tier_changes: 0,
            batches: BatchEncoder::default(),
            uploads: Uploads::default(),
            draws: draw_list(&host),
            frame: None,
            leases: SmallVec::new(),
            has_drawn: false,
            host_lighting: None,
            counts_overdraw: false,
            host,
        }
    }

    /// Changes to another loader's device and target. Returns whether that discarded a prepared frame.
    pub(crate) fn set_host(&mut self, host: &Arc<Host>) -> bool {
        if Arc::ptr_eq(&self.host, host) {
            return false;
        }
        if self.host.device_id != host.device_id {
            self.batches = BatchEncoder::default();
            self.uploads = Uploads::default();
            self.host_lighting = None;
        }
        self.host = host.clone();
        self.draws = draw_list(host);
        self.release_frame()
    }

    /// Lets go of the prepared frame, so that its memory can be reused. Returns whether there was one.
    pub(crate) fn release_frame(&mut self) -> bool {
        if let Some(draws) = &mut self.draws {
            draws.clear();
        }
        self.leases.clear();
        self.frame.take().is_some()
    }

    /// Records a frame's uploads and compute work, and makes it the frame that
    /// [`render`](Self::render) draws.
    ///
    /// Submit encoders in the order in which they were prepared. If one is dropped instead, a later
    /// frame runs its work again.
    pub fn prepare(
        &mut self,
        frame: Frame,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        self.release_frame();
        self.set_host(&frame.0.host);
        if std::mem::replace(&mut self.tier_changes, frame.0.tier_changes) != frame.0.tier_changes {
            self.batches.buffers.release_scratch();
            self.uploads.release();
            self.draws = draw_list(&self.host);
        }
        self.batches.buffers.collect_garbage();
        self.uploads.next_frame(queue);
        self.encode(&frame.0, queue, encoder);
        self.frame = Some(frame);
        self.has_drawn = false;
    }

    /// Whether this renderer's buffers are as the frame's waiting batches expect. If they are not, the
    /// simulation is told to start its emitters on the GPU afresh.
    fn has_gpu_state(&self, frame: &FrameData) -> bool {
        let batches = frame.batches.iter().filter(|batch| !batch.commands.is_empty());
        let mut from_first_waiting =
            batches.skip_while(|batch| batch.progress() != Progress::Waiting);
        let is_in_order = from_first_waiting.all(|batch| batch.progress() == Progress::Waiting);
        let mut messages = frame.feedback.lock();
        let is_own = *messages.renderer.get_or_insert(self.id) == self.id;
        messages.is_gpu_state_lost |= !(is_own && is_in_order);
        !messages.is_gpu_state_lost
    }

    fn encode(
        &mut self,
        frame: &FrameData,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let context = frame.host.device.get::<DeviceContext>();
        let (Some(device), Some(last)) = (&context.device, frame.batches.last()) else { return };
        let has_gpu_state = self.has_gpu_state(frame);
        let max_bytes = context.compute.as_ref().ok().map(|compute| compute.binding_bytes);

        let mut table_with_draws = None;
        if let Some(draws) = &mut self.draws {
            draws.list(frame, last.table.end(), self.counts_overdraw, has_gpu_state);
            if !draws.is_empty() {
                let (table, lease) =
                    self.uploads.table((device, queue), max_bytes, last, Some(&draws.table));
                let feed = (!frame.feed.is_empty())
                    .then(|| self.uploads.feed(&draws.resources, queue, &frame.feed));
                let (feed, feed_lease) = feed.unzip();
                draws.bind(frame, queue, (&table, feed.as_ref()), &mut self.batches.buffers);
                self.leases.extend([lease.clone()].into_iter().chain(feed_lease));
                table_with_draws = Some((table, lease));
            }
        }

        let scratch_words = frame.batches.iter().map(|it| it.scratch_words).max().unwrap_or(0);
        let mut guard = self.uploads.guard();
        for batch in &frame.batches {
            let Ok(compute) = &context.compute else { break };
            if !has_gpu_state || batch.commands.is_empty() || batch.progress() != Progress::Waiting
            {
                continue;
            }
            let (table, lease) = table_with_draws
                .take_if(|_| Arc::ptr_eq(batch, last))
                .unwrap_or_else(|| self.uploads.table((device, queue), max_bytes, batch, None));
            self.batches.encode(compute, encoder, (batch, &table), scratch_words, &frame.feedback);
            batch.set_progress(Progress::Encoded);
            guard.batches.push(batch.clone());
            guard.leases.push(lease);
        }
        encoder.on_submitted_work_done(guard.into_callback());
    }

    /// Draws the prepared frame into a view, over what the view holds. Call it once for each view.
    ///
    /// # Errors
    /// [`Error::View`] if the view's textures do not match the [`Target`](crate::Target) or one
    /// another, or if a draw needs to read a depth texture that cannot be read.
    pub fn render(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
    ) -> Result<(), Error> {
        self.render_with_motion(queue, encoder, view, None)
    }

    /// As [`render`](Self::render), and also writes the motion vectors of the pixels that particles
    /// cover. The effects must have been loaded with [`Options::motion`](crate::Options::motion).
    ///
    /// # Errors
    /// As `render`, and if the motion texture does not match the options or the view.
    pub fn render_with_motion<'a>(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        motion: impl Into<Option<Motion<'a>>>,
    ) -> Result<(), Error> {
        let motion = motion.into();
        let size = self.draws.as_mut().ok_or(ViewError::NoTarget)?.check(view, motion.as_ref())?;
        let Some((draws, inputs, guard)) = self.begin_view(queue, view.camera, size) else {
            return Ok(());
        };
        encoder.on_submitted_work_done(guard.into_callback());
        Ok(draws.render(inputs, encoder, (view, size), motion)?)
    }

    /// Draws the prepared frame inside a pass of the host's, whose attachments are `size` pixels and
    /// match the [`Target`](crate::Target).
    ///
    /// `soft` has no effect here, and draws that need a pass of their own are left out: those with a
    /// reduced `resolution`, `translucent` ones, and `over` on the GPU.
    pub fn render_in(
        &mut self,
        queue: &wgpu::Queue,
        pass: &mut wgpu::RenderPass,
        camera: Camera,
        size: [u32; 2],
        lighting: &Lighting,
    ) {
        if !size.contains(&0)
            && let Some((draws, inputs, guard)) = self.begin_view(queue, camera, size)
        {
            pass.on_submitted_work_done(guard.into_callback());
            draws.render_in(inputs, pass, (camera, size), lighting);
        }
    }

    /// Culls the prepared frame for a view. Gives `None` if nothing is left to draw.
    fn begin_view<'a>(
        &'a mut self,
        queue: &'a wgpu::Queue,
        camera: Camera,
        size: [u32; 2],
    ) -> Option<(&'a mut DrawList, PassInputs<'a>, EncoderGuard)> {
        let (draws, frame) = (self.draws.as_mut()?, &*self.frame.as_ref()?.0);
        let frustum = Frustum::new(camera, size);
        let views = &mut frame.feedback.lock().views;
        if !std::mem::replace(&mut self.has_drawn, true) {
            views.clear();
        }
        if draws.resources.culls && views.len() < MAX_VIEWS {
            views.push(frustum);
        }
        draws.culling.cull(&mut draws.items, &frame.bounds, &frustum);
        if draws.is_empty() {
            return None;
        }
        let mut guard = self.uploads.guard();
        guard.leases.extend(self.leases.iter().cloned());
        Some((
            draws,
            PassInputs { frame, queue, host_lighting: self.host_lighting.as_ref() },
            guard,
        ))
    }

    /// Gives the bind group that [`HostLighting`](crate::HostLighting) reads. Until there is one, the
    /// draws that need it are left out.
    pub fn set_host_lighting(&mut self, group: wgpu::BindGroup) {
        self.host_lighting = Some(group);
    }

    /// Makes the bind group for a link that [`Simulation::link`](crate::Simulation::link) has opened.
    ///
    /// # Errors
    /// [`Error::Limit`] if the device cannot allocate the link's buffers.
    pub fn link(&mut self, buffers: LinkBuffers) -> Result<Link, Error> {
        if self.host.device_id != buffers.host.device_id {
            self.set_host(&buffers.host);
        }
        let compute = buffers.host.device.get::<DeviceContext>().compute.as_ref();
        let compute = compute.map_err(|&missing| LimitError::Device(missing.into()))?;
        let mut get =
            |buffer| self.batches.buffers.get(compute, buffer).map_err(LimitError::Device);
        Ok(Link::new(&compute.device, &get(&buffers.queue)?, &get(&buffers.slots)?, buffers.in_use))
    }

    /// From the next [`prepare`](Self::prepare) on, makes every draw add 1 to each pixel that it
    /// shades, in place of its colour. A draw at half `resolution` adds a quarter.
    ///
    /// The target must have a float format. This is for tools: the pipelines are built by the frame
    /// that first needs them.
    pub fn set_overdraw(&mut self, counted: bool) {
        self.counts_overdraw = counted;
    }

    /// The bytes of the scratch buffer, and the bytes for drawing.
    pub(crate) fn bytes(&self) -> (u64, u64) {
        let drawing = self.uploads.feed_bytes() + self.draws.as_ref().map_or(0, DrawList::bytes);
        (self.batches.buffers.scratch_bytes(), drawing)
    }

    /// The draws of single instances that the last view left out.
    pub(crate) fn culled(&self) -> usize {
        self.draws.as_ref().map_or(0, |draws| draws.culling.culled)
    }

    pub(crate) fn frame(&self) -> Option<&Frame> {
        self.frame.as_ref()
    }
}

#[cfg(feature = "stage")]
impl Renderer {
    pub(crate) fn counts_overdraw(&self) -> bool {
        self.counts_overdraw
    }

    /// Sets what is encoded where a simulation that is being profiled asks for a timestamp.
    pub(crate) fn set_timestamp_writer(
        &mut self,
        writer: Option<super::commands::TimestampWriter>,
    ) {
        self.batches.timestamp = writer;
    }
}
