//! Timing a scene's frames, with nothing else going on.

use std::time::{Duration, Instant};

use super::{
    Error, Frame, Stats,
    harness::Harness,
    progress::ProgressTracker,
    test_scene::{FRAME_SECONDS, TestScene},
};
use crate::stage::{FrameTimer, percentile};

/// Untimed frames come first, so that textures are allocated and the device's clock speed rises.
const WARM_UP: Duration = Duration::from_millis(100);
const MAX_WARM_UP_FRAMES: usize = 30;

pub fn frame_stats(frames: &[Frame]) -> Stats {
    Stats::of(frames.iter().map(|frame| (frame.time, frame.ms)))
}

/// Times the scene once, or if that is slow, three times. A replay does the same work in each
/// frame, so a frame's median keeps the effects' own spikes and loses the machine's.
pub fn measure_robustly(
    harness: &mut Harness,
    test_scene: &TestScene,
    is_slow: impl Fn(&Stats) -> bool,
    tracker: &mut ProgressTracker,
) -> Result<Vec<Frame>, Error> {
    let first = measure(harness, test_scene, 1, tracker)?;
    if !is_slow(&frame_stats(&first)) {
        return Ok(first);
    }
    let passes = [
        first,
        measure(harness, test_scene, 1, tracker)?,
        measure(harness, test_scene, 1, tracker)?,
    ];
    let middle = |nth: usize| {
        let frames = passes.each_ref().map(|pass| pass[nth]);
        let median = percentile(&mut frames.map(|frame| frame.ms), 50);
        frames.into_iter().find(|frame| frame.ms == median)
    };
    Ok((0..passes[0].len()).filter_map(middle).collect())
}

/// Plays the scene, and draws and times one frame in every `stride`.
pub fn measure(
    harness: &mut Harness,
    test_scene: &TestScene,
    stride: usize,
    tracker: &mut ProgressTracker,
) -> Result<Vec<Frame>, Error> {
    let (gpu, framing) = (harness.gpu.clone(), harness.framing);
    harness.start(&test_scene.script)?;
    let started = Instant::now();
    for _ in
        (0..test_scene.frames.min(MAX_WARM_UP_FRAMES)).take_while(|_| started.elapsed() < WARM_UP)
    {
        harness.advance()?;
        harness.playback.submit(Some(&framing), None)?;
        harness.playback.limit_frames_in_flight()?;
    }
    gpu.wait()?;
    harness.start(&test_scene.script)?;
    let (mut timer, mut frames) = (FrameTimer::new(&gpu), Vec::new());
    for nth in (stride..=test_scene.frames).step_by(stride) {
        tracker.update(nth as f64 / test_scene.frames as f64)?;
        harness.skip_to((nth - 1) as f64 * FRAME_SECONDS, |_| Ok(()))?;
        let started = Instant::now();
        harness.advance()?;
        harness.playback.submit(Some(&framing), timer.as_mut())?;
        let cpu_ms = started.elapsed().as_secs_f64() * 1e3;
        match timer {
            Some(_) => harness.playback.limit_frames_in_flight()?,
            None => gpu.wait()?,
        }
        let ms = started.elapsed().as_secs_f64() * 1e3;
        frames.push(Frame { time: nth as f64 * FRAME_SECONDS, ms, cpu_ms, gpu_ms: None });
    }
    if let Some(timer) = &mut timer {
        for (frame, times) in frames.iter_mut().zip(timer.wait(&gpu)?) {
            frame.gpu_ms = Some(times.total_ms());
            frame.ms = frame.cpu_ms.max(times.total_ms());
        }
    }
    harness.collect_faults();
    Ok(frames)
}
