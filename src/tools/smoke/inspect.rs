//! Playing a scene slowly, to measure each emitter and take the pictures.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    EmitterStats, Error, Failure, FailureKind, Moment, Stats, advice, baseline,
    harness::{Harness, fit},
    progress::ProgressTracker,
    test_scene::{FRAME_SECONDS, TestScene, frame_at},
};
use crate::{
    Detail, EmitterReport,
    sim::EmitterName,
    stage::{Backdrop, EmitterCost, Profiler, export::Playback},
};

/// How many evenly spaced frames are measured, besides those with a cue or a key moment.
const EVEN_SAMPLES: usize = 40;
/// An emitter's first frames are all measured, so that none is too brief to be seen.
const FIRST_SAMPLES: usize = 2;
const PICTURE_SIDE: u32 = 640;
const MAX_HALF_FLOAT: f32 = 65504.0;

/// The fields of a [`Run`](super::Run) that inspection fills in.
#[derive(Default)]
pub struct Inspection {
    pub alive: u64,
    pub bytes: u64,
    pub drawing_bytes: u64,
    pub overdraw: Stats,
    pub emitters: Vec<EmitterStats>,
    pub moments: Vec<Moment>,
}

/// One emitter in one frame.
pub struct Sample {
    pub time: f64,
    pub cost: EmitterCost,
    pub alive: u64,
    bytes: u64,
}

pub fn play(
    harness: &mut Harness,
    test_scene: &TestScene,
    backdrop: Backdrop,
    worst_at: f64,
    tracker: &mut ProgressTracker,
) -> Result<Inspection, Error> {
    harness.start(&test_scene.script)?;
    let mut profiler = Profiler::new(&harness.gpu);
    let mut inspection = Inspection::default();
    let cues = harness.playback.player.scene().cues.iter().map(|cue| frame_at(cue.time));
    let eventful: BTreeSet<_> = cues
        .chain([frame_at(worst_at), test_scene.frames])
        .chain(test_scene.moments.keys().copied())
        .collect();
    let (mut samples, mut overdraw) = (BTreeMap::<EmitterName, Vec<Sample>>::new(), Vec::new());
    let mut unseen = expected_visible(harness, test_scene)?;
    let pixels = f64::from(harness.framing.size[0]) * f64::from(harness.framing.size[1]);
    for frame in 1..=test_scene.frames {
        tracker.update(frame as f64 / test_scene.frames as f64)?;
        let is_new = |name| samples.get(name).map_or(0, Vec::len) < FIRST_SAMPLES;
        let is_due = frame % test_scene.frames.div_ceil(EVEN_SAMPLES).max(4) == 0
            || eventful.contains(&frame);
        if !is_due && !harness.playback.effects.simulation.busy_emitters().iter().any(is_new) {
            harness.skip_to(frame as f64 * FRAME_SECONDS, |_| Ok(()))?;
            continue;
        }
        let costs = measure(harness, &mut profiler)?;
        let (time, report) = (frame as f64 * FRAME_SECONDS, harness.report(Detail::Counts)?);
        let usage = harness.playback.effects.usage();
        inspection.alive = inspection.alive.max(report.alive());
        inspection.bytes = inspection.bytes.max(usage.simulation_bytes);
        inspection.drawing_bytes = inspection.drawing_bytes.max(usage.drawing_bytes);
        overdraw.push((time, costs.iter().fold(0.0, |sum, cost| sum + cost.pixels) / pixels));
        for cost in costs {
            let name = (cost.effect.clone(), cost.name.clone());
            if unseen.contains(&cost.effect) && changes_a_pixel(harness, &name)? {
                unseen.remove(&cost.effect);
            }
            let counts = report.emitter_of(&cost.effect, &cost.name);
            let (alive, bytes) = counts.map_or((0, 0), |it| (it.alive, it.bytes));
            samples.entry(name).or_default().push(Sample { time, cost, alive, bytes });
        }
        if let Some(label) = test_scene.moments.get(&frame) {
            inspection.moments.push(moment(harness, test_scene, backdrop, time, label)?);
        }
    }
    let report = harness.report(Detail::Counts)?;
    for ((effect, name), samples) in &samples {
        let totals = report.emitter_of(effect, name);
        inspection
            .emitters
            .extend(totals.map(|totals| emitter_stats(harness, totals, samples, pixels)));
    }
    inspection.emitters.sort_by(|a, b| b.cost_ms().total_cmp(&a.cost_ms()));
    for effect in unseen {
        let own = || inspection.emitters.iter().filter(|it| it.effect == effect);
        let cause = match own().map(|it| it.overdraw.worst).reduce(f64::max) {
            None => "no particle is born",
            Some(0.0) => "its particles are out of view, transparent or of no size",
            Some(_) => "its particles change no pixel: look at their `color` and `alpha`",
        };
        let message = format!("`{effect}` draws nothing in `{}`: {cause}", test_scene.name);
        harness.add_failure(Failure::new(FailureKind::Blank, message));
    }
    harness.collect_faults();
    Ok(Inspection { overdraw: Stats::of(overdraw), ..inspection })
}

/// The scene's effects that have something to draw on this tier.
fn expected_visible(harness: &Harness, test_scene: &TestScene) -> Result<BTreeSet<String>, Error> {
    let (pack, tier, mut effects) = (harness.pack(), harness.tier(), BTreeSet::new());
    for effect in &test_scene.effects {
        let plans = crate::tools::explain(&pack, effect, &tier, None)?;
        let is_drawn = |name: &str| {
            !harness.playback.effects.simulation.pipeline_keys(effect, name).is_empty()
        };
        if plans.iter().any(|plan| plan.capacity > 0 && is_drawn(&plan.name)) {
            effects.insert(effect.clone());
        }
    }
    Ok(effects)
}

fn measure(harness: &mut Harness, profiler: &mut Profiler) -> Result<Vec<EmitterCost>, Error> {
    let Playback { effects, player, .. } = &mut harness.playback;
    let (shot, mut advanced) = (harness.framing.shot(player), Ok(()));
    let advance = |effects: &mut _| advanced = player.advance(effects, FRAME_SECONDS);
    let costs = profiler.measure(&harness.gpu, effects, &shot, advance)?;
    Ok(advanced.map(|()| costs)?)
}

/// Whether an emitter changes any pixel. Smoke that only darkens needs something behind it.
fn changes_a_pixel(harness: &mut Harness, name: &EmitterName) -> Result<bool, Error> {
    let size = fit(harness.framing.size, PICTURE_SIDE);
    let mut alone = |backdrop, name| {
        harness.playback.effects.simulation.probe().solo = Some(name);
        let light = harness.capture_linear(backdrop, size);
        harness.playback.effects.simulation.probe().solo = None;
        light
    };
    let shines = alone(Backdrop::Black, name.clone())?.pixels().any(|it| it.0[..3] != [0.0; 3]);
    Ok(shines || {
        let (with, without) =
            (alone(Backdrop::Grid, name.clone())?, alone(Backdrop::Grid, Default::default())?);
        with.pixels().zip(without.pixels()).any(|(a, b)| a.0[..3] != b.0[..3])
    })
}

fn moment(
    harness: &mut Harness,
    test_scene: &TestScene,
    backdrop: Backdrop,
    time: f64,
    label: &str,
) -> Result<Moment, Error> {
    let size = fit(harness.framing.size, PICTURE_SIDE);
    let light = harness.capture_linear(Backdrop::Black, size)?;
    let color = |pixel: &image::Rgba<f32>| glam::Vec3::from_slice(&pixel.0);
    if !light.pixels().all(|it| color(it).abs().cmplt(glam::Vec3::splat(MAX_HALF_FLOAT)).all()) {
        let message = format!(
            "at {time:.2} s of `{}`, the light in a pixel adds up to more than a half float holds",
            test_scene.name
        );
        harness.add_failure(Failure::new(FailureKind::NonFinite, message));
    }
    let luminance =
        |it| f64::from(color(it).dot([0.2126, 0.7152, 0.0722].into()).min(MAX_HALF_FLOAT));
    Ok(Moment {
        time,
        label: label.into(),
        brightness: light.pixels().map(luminance).sum::<f64>() / light.pixels().len() as f64,
        thumbnail: baseline::thumbnail(&light),
        picture: harness.capture(backdrop, size)?,
        heat: harness.capture(Backdrop::Overdraw, size)?,
    })
}

fn emitter_stats(
    harness: &Harness,
    totals: &EmitterReport,
    samples: &[Sample],
    pixels: f64,
) -> EmitterStats {
    let on_gpu = |it: &Sample| Some((it.time, it.cost.gpu_sim_ms? + it.cost.gpu_draw_ms?));
    let pipeline_keys =
        harness.playback.effects.simulation.pipeline_keys(&totals.effect, &totals.name);
    EmitterStats {
        effect: totals.effect.clone(),
        name: totals.name.clone(),
        backend: totals.backend,
        cpu_ms: Stats::of(samples.iter().map(|it| (it.time, it.cost.cpu_ms))),
        gpu_ms: samples.iter().map(on_gpu).collect::<Option<Vec<_>>>().map(Stats::of),
        alive: samples.iter().map(|it| it.alive).max().unwrap_or(0),
        dropped: totals.dropped,
        bytes: samples.iter().map(|it| it.bytes).max().unwrap_or(0),
        overdraw: Stats::of(samples.iter().map(|it| (it.time, it.cost.pixels / pixels))),
        advice: advice::for_emitter(
            totals,
            samples,
            &pipeline_keys,
            pixels,
            harness.tier().compute,
        ),
    }
}
