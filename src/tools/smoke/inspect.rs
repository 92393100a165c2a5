//! Playing a scene slowly, to measure each emitter and take the pictures.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Error, Failure, FailureKind, Layer, Moment, Spread,
    act::{Act, FRAME, frame_at},
    advice, baseline,
    studio::{Studio, fit},
    tracker::Tracker,
};
use crate::{
    Detail, EmitterReport,
    runtime::EmitterName,
    stage::{Backdrop, EmitterCost, Profiler, export::Playback},
};

/// The evenly spaced frames that are measured, beside the eventful ones.
const EVEN_SAMPLES: usize = 40;
/// An emitter's first frames are all measured, so that none is too brief to be seen.
const FIRST_SAMPLES: usize = 2;
const PICTURE_SIDE: u32 = 640;
/// The largest half float.
const BRIGHTEST: f32 = 65504.0;

/// As the fields of a [`Run`](super::Run).
#[derive(Default)]
pub struct Inspection {
    pub alive: u64,
    pub bytes: u64,
    pub drawing_bytes: u64,
    pub overdraw: Spread,
    pub emitters: Vec<Layer>,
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
    studio: &mut Studio,
    act: &Act,
    backdrop: Backdrop,
    worst_at: f64,
    tracker: &mut Tracker,
) -> Result<Inspection, Error> {
    studio.start(&act.script)?;
    let (mut profiler, mut seen) = (Profiler::new(&studio.gpu), Inspection::default());
    let cues = studio.playback.player.scene().cues.iter().map(|cue| frame_at(cue.time));
    let eventful: BTreeSet<_> =
        cues.chain([frame_at(worst_at), act.frames]).chain(act.moments.keys().copied()).collect();
    let (mut samples, mut overdraw) = (BTreeMap::<EmitterName, Vec<Sample>>::new(), Vec::new());
    let mut unseen = should_show(studio, act)?;
    let pixels = f64::from(studio.framing.size[0]) * f64::from(studio.framing.size[1]);
    for nth in 1..=act.frames {
        tracker.tell(nth as f64 / act.frames as f64)?;
        let is_new = |name| samples.get(name).map_or(0, Vec::len) < FIRST_SAMPLES;
        let is_due = nth % act.frames.div_ceil(EVEN_SAMPLES).max(4) == 0 || eventful.contains(&nth);
        if !is_due && !studio.playback.effects.busy_emitters().iter().any(is_new) {
            studio.skip_to(nth as f64 * FRAME, |_| Ok(()))?;
            continue;
        }
        let costs = measure(studio, &mut profiler)?;
        let (time, report) = (nth as f64 * FRAME, studio.report(Detail::Counts)?);
        let usage = studio.playback.effects.usage();
        seen.alive = seen.alive.max(report.alive());
        seen.bytes = seen.bytes.max(usage.simulation_bytes);
        seen.drawing_bytes = seen.drawing_bytes.max(usage.drawing_bytes);
        overdraw.push((time, costs.iter().fold(0.0, |sum, cost| sum + cost.pixels) / pixels));
        for cost in costs {
            let name = (cost.effect.clone(), cost.name.clone());
            if unseen.contains(&cost.effect) && shows(studio, &name)? {
                unseen.remove(&cost.effect);
            }
            let counts = report.emitter_of(&cost.effect, &cost.name);
            let (alive, bytes) = counts.map_or((0, 0), |it| (it.alive, it.bytes));
            samples.entry(name).or_default().push(Sample { time, cost, alive, bytes });
        }
        if let Some(label) = act.moments.get(&nth) {
            seen.moments.push(moment(studio, act, backdrop, time, label)?);
        }
    }
    let report = studio.report(Detail::Counts)?;
    for ((effect, name), samples) in &samples {
        let totals = report.emitter_of(effect, name);
        seen.emitters.extend(totals.map(|totals| layer(studio, totals, samples, pixels)));
    }
    seen.emitters.sort_by(|a, b| b.cost_ms().total_cmp(&a.cost_ms()));
    for effect in unseen {
        let own = || seen.emitters.iter().filter(|it| it.effect == effect);
        let cause = match own().map(|it| it.overdraw.worst).reduce(f64::max) {
            None => "no particle is born",
            Some(0.0) => "its particles are out of view, transparent or of no size",
            Some(_) => "its particles change no pixel: look at their `color` and `alpha`",
        };
        let message = format!("`{effect}` draws nothing in `{}`: {cause}", act.name);
        studio.find(Failure::new(FailureKind::Blank, message));
    }
    studio.find_faults();
    Ok(Inspection { overdraw: Spread::of(overdraw), ..seen })
}

/// The scene's effects that this tier leaves something to draw.
fn should_show(studio: &Studio, act: &Act) -> Result<BTreeSet<String>, Error> {
    let (pack, tier, mut effects) = (studio.pack(), studio.tier(), BTreeSet::new());
    for effect in &act.effects {
        let plans = crate::explain(&pack, effect, &tier, None)?;
        let is_drawn = |name: &str| !studio.playback.effects.pipeline_keys(effect, name).is_empty();
        if plans.iter().any(|plan| plan.capacity > 0 && is_drawn(&plan.name)) {
            effects.insert(effect.clone());
        }
    }
    Ok(effects)
}

fn measure(studio: &mut Studio, profiler: &mut Profiler) -> Result<Vec<EmitterCost>, Error> {
    let Playback { effects, player, .. } = &mut studio.playback;
    let (shot, mut advanced) = (studio.framing.shot(player), Ok(()));
    let advance = |effects: &mut _| advanced = player.advance(effects, FRAME);
    let costs = profiler.measure(&studio.gpu, effects, &shot, advance)?;
    Ok(advanced.map(|()| costs)?)
}

/// Whether an emitter changes any pixel. Smoke that only darkens needs something behind it.
fn shows(studio: &mut Studio, name: &EmitterName) -> Result<bool, Error> {
    let size = fit(studio.framing.size, PICTURE_SIDE);
    let mut alone = |backdrop, name| {
        studio.playback.effects.probe().solo = Some(name);
        let light = studio.light(backdrop, size);
        studio.playback.effects.probe().solo = None;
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
    studio: &mut Studio,
    act: &Act,
    backdrop: Backdrop,
    time: f64,
    label: &str,
) -> Result<Moment, Error> {
    let size = fit(studio.framing.size, PICTURE_SIDE);
    let light = studio.light(Backdrop::Black, size)?;
    let color = |pixel: &image::Rgba<f32>| glam::Vec3::from_slice(&pixel.0);
    if !light.pixels().all(|it| color(it).abs().cmplt(glam::Vec3::splat(BRIGHTEST)).all()) {
        let message = format!(
            "at {time:.2} s of `{}`, the light in a pixel adds up to more than a half float holds",
            act.name
        );
        studio.find(Failure::new(FailureKind::NonFinite, message));
    }
    let luminance = |it| f64::from(color(it).dot([0.2126, 0.7152, 0.0722].into()).min(BRIGHTEST));
    Ok(Moment {
        time,
        label: label.into(),
        brightness: light.pixels().map(luminance).sum::<f64>() / light.pixels().len() as f64,
        thumbnail: baseline::thumbnail(&light),
        picture: studio.picture(backdrop, size)?,
        heat: studio.picture(Backdrop::Overdraw, size)?,
    })
}

fn layer(studio: &Studio, totals: &EmitterReport, samples: &[Sample], pixels: f64) -> Layer {
    let on_gpu = |it: &Sample| Some((it.time, it.cost.gpu_sim_ms? + it.cost.gpu_draw_ms?));
    let pipeline_keys = studio.playback.effects.pipeline_keys(&totals.effect, &totals.name);
    Layer {
        effect: totals.effect.clone(),
        name: totals.name.clone(),
        backend: totals.backend,
        cpu_ms: Spread::of(samples.iter().map(|it| (it.time, it.cost.cpu_ms))),
        gpu_ms: samples.iter().map(on_gpu).collect::<Option<Vec<_>>>().map(Spread::of),
        alive: samples.iter().map(|it| it.alive).max().unwrap_or(0),
        dropped: totals.dropped,
        bytes: samples.iter().map(|it| it.bytes).max().unwrap_or(0),
        overdraw: Spread::of(samples.iter().map(|it| (it.time, it.cost.pixels / pixels))),
        advice: advice::on(totals, samples, &pipeline_keys, pixels, studio.tier().compute),
    }
}
