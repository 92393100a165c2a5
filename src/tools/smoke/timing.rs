//! Timing a scene's frames, with nothing else going on.

use std::time::{Duration, Instant};

use super::{
    Error, Frame, Spread,
    act::{Act, FRAME},
    studio::Studio,
    tracker::Tracker,
};
use crate::stage::{FrameTimer, percentile};

/// Untimed frames come first, for textures to be made and the device's clocks to rise.
const RUN_UP: Duration = Duration::from_millis(100);
const MAX_RUN_UP_FRAMES: usize = 30;

pub fn spread(frames: &[Frame]) -> Spread {
    Spread::of(frames.iter().map(|frame| (frame.time, frame.ms)))
}

/// Times the scene once, or if that is slow, three times. A replay does the same work in each frame,
/// so a frame's median keeps the effects' own spikes and loses the machine's.
pub fn steadily(
    studio: &mut Studio,
    act: &Act,
    is_slow: impl Fn(&Spread) -> bool,
    tracker: &mut Tracker,
) -> Result<Vec<Frame>, Error> {
    let first = take(studio, act, 1, tracker)?;
    if !is_slow(&spread(&first)) {
        return Ok(first);
    }
    let takes = [first, take(studio, act, 1, tracker)?, take(studio, act, 1, tracker)?];
    let middle = |nth: usize| {
        let frames = takes.each_ref().map(|take| take[nth]);
        let median = percentile(&mut frames.map(|frame| frame.ms), 50);
        frames.into_iter().find(|frame| frame.ms == median)
    };
    Ok((0..takes[0].len()).filter_map(middle).collect())
}

/// Plays the scene, and draws and times one frame in every `stride`.
pub fn take(
    studio: &mut Studio,
    act: &Act,
    stride: usize,
    tracker: &mut Tracker,
) -> Result<Vec<Frame>, Error> {
    let (gpu, framing) = (studio.gpu.clone(), studio.framing);
    studio.start(&act.script)?;
    let started = Instant::now();
    for _ in (0..act.frames.min(MAX_RUN_UP_FRAMES)).take_while(|_| started.elapsed() < RUN_UP) {
        studio.advance()?;
        studio.playback.submit(Some(&framing), None)?;
        studio.playback.limit_frames_in_flight()?;
    }
    gpu.wait()?;
    studio.start(&act.script)?;
    let (mut timer, mut frames) = (FrameTimer::new(&gpu), Vec::new());
    for nth in (stride..=act.frames).step_by(stride) {
        tracker.tell(nth as f64 / act.frames as f64)?;
        studio.skip_to((nth - 1) as f64 * FRAME, |_| Ok(()))?;
        let started = Instant::now();
        studio.advance()?;
        studio.playback.submit(Some(&framing), timer.as_mut())?;
        let cpu_ms = started.elapsed().as_secs_f64() * 1e3;
        match timer {
            Some(_) => studio.playback.limit_frames_in_flight()?,
            None => gpu.wait()?,
        }
        let ms = started.elapsed().as_secs_f64() * 1e3;
        frames.push(Frame { time: nth as f64 * FRAME, ms, cpu_ms, gpu_ms: None });
    }
    if let Some(timer) = &mut timer {
        for (frame, times) in frames.iter_mut().zip(timer.wait(&gpu)?) {
            frame.gpu_ms = Some(times.total_ms());
            frame.ms = frame.cpu_ms.max(times.total_ms());
        }
    }
    studio.find_faults();
    Ok(frames)
}
