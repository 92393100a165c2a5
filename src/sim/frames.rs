//! Making a frame, and reading what the renderer said of earlier ones.

use std::sync::Arc;

use super::Simulation;
use crate::{
    Frame, Light,
    frame::{FrameData, Frustum, pad_to_texture},
};

/// More lights than any renderer would use.
const MAX_LIGHTS: usize = 1024;
/// The most frames whose memory is kept for reuse.
const MAX_KEPT: usize = 4;
/// Once a batch has been in this many dropped encoders, frames stop adding GPU work until it runs.
const MAX_DROPPED_ENCODERS: u32 = 4;
/// Likewise once this many batches wait, if together they are a long backlog.
const MAX_WAITING_BATCHES: usize = 8;

#[derive(Default)]
pub struct Frames {
    /// Recent frames, oldest first. One is reused when nothing else holds it.
    recent: Vec<Arc<FrameData>>,
    /// The views of the last frame that was drawn.
    views: Vec<Frustum>,
    pub tier_changes: u32,
}

impl Frames {
    /// Forgets every frame, and so the effects and memory that they hold.
    pub fn release(&mut self) {
        self.recent.clear();
    }
}

impl Simulation {
    /// Gives what a [`Renderer`](crate::Renderer) needs to show the simulation as it is now. Call it
    /// once for each frame that is drawn.
    ///
    /// Frames must reach the renderer in order. A frame may be dropped, and any number of updates
    /// may pass with no frame: the next one makes up for it.
    pub fn frame(&mut self) -> Frame {
        self.read_feedback();
        let mut data = self.unused_frame();
        self.context.recorder.retire();
        let is_stalled = self.is_renderer_stalled();
        if std::mem::replace(&mut self.context.is_gpu_paused, is_stalled) || self.is_behind {
            self.catch_up();
        }
        self.reset_full_records();
        if !is_stalled {
            self.start_wanted_report();
            self.fill_link_slots();
        }
        let frame = Arc::get_mut(&mut data).expect("nothing else holds an unused frame");
        self.add_draws(frame);
        self.context.recorder.finish_frame(&mut frame.batches);
        self.frames.recent.push(data.clone());
        Frame(data)
    }

    /// Whether frames are being made but their work is not being run, as when a game drops its
    /// encoder for as long as it has no surface.
    fn is_renderer_stalled(&self) -> bool {
        let backlog = self.context.recorder.backlog();
        backlog.dropped_encoders >= MAX_DROPPED_ENCODERS
            || backlog.batches >= MAX_WAITING_BATCHES && self.is_backlog_long()
    }

    /// An empty frame, which reuses the memory of an earlier one if it can.
    fn unused_frame(&mut self) -> Arc<FrameData> {
        let recent = &mut self.frames.recent;
        for frame in recent.iter_mut().filter_map(Arc::get_mut) {
            frame.batches.clear();
            frame.draws.clear();
            frame.bounds.clear();
            frame.feed.clear();
            frame.lights.clear();
        }
        let (host, feedback) = (self.compiled.host.clone(), self.context.recorder.feedback.clone());
        let tier_changes = self.frames.tier_changes;
        let Some(unused) = recent.iter_mut().rposition(|frame| Arc::get_mut(frame).is_some())
        else {
            recent.drain(..recent.len().saturating_sub(MAX_KEPT - 1));
            let (batches, draws, bounds, feed, lights) = Default::default();
            return Arc::new(FrameData {
                host,
                feedback,
                tier_changes,
                batches,
                draws,
                bounds,
                feed,
                lights,
            });
        };
        let mut data = recent.remove(unused);
        if let Some(frame) = Arc::get_mut(&mut data) {
            frame.host = host;
            frame.feedback = feedback;
            frame.tier_changes = tier_changes;
        }
        data
    }

    fn add_draws(&mut self, frame: &mut FrameData) {
        self.context.estimator.next_frame();
        for effect in self.effects.iter_mut().filter(|effect| effect.is_running()) {
            let mut effect = effect.with(&mut self.context);
            effect.prepare_display(
                |clock| self.display_offset * clock.speed * self.speeds[usize::from(clock.group.0)],
                &self.frames.views,
                frame.host.has_motion_vectors,
            );
            effect.add_draws(frame);
        }
        pad_to_texture(&mut frame.feed);
        let strength = |light: &Light| light.color.max_element() * light.radius;
        frame.lights.sort_unstable_by(|a, b| strength(b).total_cmp(&strength(a)));
        frame.lights.truncate(MAX_LIGHTS);
    }

    /// Acts on what the renderer has reported since the last call.
    pub(crate) fn read_feedback(&mut self) {
        let mut messages = self.context.recorder.feedback.lock();
        self.frames.views.clone_from(&messages.views);
        for (emitter, cause) in messages.faults.drain(..) {
            let is_its =
                |it: &&mut super::effect::EffectState| Arc::ptr_eq(&it.compiled, &emitter.effect);
            if let Some(effect) = self.effects.iter_mut().find(is_its) {
                effect.pools[emitter.index].fail(&emitter.effect.ir.emitters[emitter.index], cause);
            }
        }
        let is_lost = messages.is_gpu_state_lost;
        drop(messages);
        if is_lost {
            self.switch_to(self.compiled.clone(), false);
        }
    }
}
