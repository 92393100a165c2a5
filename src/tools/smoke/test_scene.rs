//! The scenes that a smoke run plays, which are the pack's own or a generated one, and their key
//! moments.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Error;
use crate::{
    Pack,
    pack::{Cue, Scene},
    stage::export::Setup,
    tools::Script,
};

pub const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// The longest that a generated scene waits for one effect, in seconds.
const MAX_EFFECT_SECONDS: f64 = 4.0;
const MAX_MOMENTS: usize = 6;

pub struct TestScene {
    pub name: String,
    pub script: Script,
    pub frames: usize,
    /// The effects that the scene starts.
    pub effects: Vec<String>,
    /// The label of each key moment, by frame. Key moments depend on the pack's files alone, so a
    /// baseline has the same ones.
    pub moments: BTreeMap<usize, String>,
}

/// The first frame that shows `time`. Frame 1 is the scene's first.
pub fn frame_at(time: f64) -> usize {
    ((time / FRAME_SECONDS - 1e-6).ceil() as usize).max(1)
}

impl TestScene {
    /// The named scenes, or all if `names` is empty. The returned pack includes any generated
    /// scene.
    pub fn all(pack: &Pack, names: &[String]) -> Result<(Pack, Vec<Self>), Error> {
        if pack.effects().is_empty() {
            let error = crate::Diagnostic::in_file(pack.name(), "there are no effects in it");
            return Err(Error::Diagnostics(error.into()));
        }
        let pack = match pack.lone() {
            None if pack.scenes().is_empty() => with_generated_scene(pack)?,
            _ => pack.clone(),
        };
        let known = pack.scenes().keys().map(String::as_str);
        if let Some(name) = names.iter().find(|&name| !pack.scenes().contains_key(name)) {
            return Err(Error::Settings(
                crate::error::NameError::unknown(crate::error::NameKind::Scene, name, known)
                    .to_string(),
            ));
        }
        let chosen = pack.scenes().iter().filter(|it| names.is_empty() || names.contains(it.0));
        let scenes =
            chosen.map(|(name, scene)| Self::new(&pack, name, Script::Scene(name.clone()), scene));
        let lone = pack.lone().map(|name| {
            let scene = Scene { duration: watch_seconds(&pack, name), ..Scene::default() };
            Self::new(&pack, name, Script::Effect(name.into()), &scene)
        });
        let test_scenes = scenes.chain(lone).collect();
        Ok((pack, test_scenes))
    }

    fn new(pack: &Pack, name: &str, script: Script, scene: &Scene) -> Self {
        let setup = Setup { script: script.clone(), ..Setup::new(pack) };
        let effects = setup.effects(pack).into_iter().map(String::from).collect();
        Self {
            name: name.into(),
            script,
            frames: frame_at(scene.duration),
            effects,
            moments: moments(scene),
        }
    }
}

/// The seconds for which an effect is worth watching.
fn watch_seconds(pack: &Pack, effect: &str) -> f64 {
    let setup = Setup { script: Script::Effect(effect.into()), ..Setup::new(pack) };
    setup.length(pack).map_or(MAX_EFFECT_SECONDS, |length| length.clamp(0.25, MAX_EFFECT_SECONDS))
}

/// Adds a scene that fires each event in turn, or each effect if the pack has neither events nor
/// ambient effects.
fn with_generated_scene(pack: &Pack) -> Result<Pack, Error> {
    let mut events = pack.events().clone();
    if events.is_empty() && pack.ambient().is_empty() {
        events.extend(pack.effects().keys().map(|name| (name.clone(), vec![name.clone()])));
    }
    let mut scene =
        Scene { duration: if events.is_empty() { 2.0 } else { 0.25 }, ..Scene::default() };
    for (event, effects) in events {
        let position = Vec3::new(0.0, 1.4, 0.0);
        scene.cues.push(Cue { time: scene.duration, event, position, ..Cue::default() });
        scene.duration += effects.iter().map(|it| watch_seconds(pack, it)).fold(0.25, f64::max);
    }
    let text = ron::to_string(&scene).map_err(|error| Error::Settings(error.to_string()))?;
    Ok(pack.with_file("scenes/events.ron", text)?)
}

/// One calm moment, and for each event the end of its longest hit-stop.
fn moments(scene: &Scene) -> BTreeMap<usize, String> {
    let hit_stop = |cue: &Cue| cue.slow.iter().map(|&(_, seconds)| seconds).sum::<f64>();
    let mut cues: Vec<_> = scene.cues.iter().collect();
    cues.sort_by(|a, b| hit_stop(b).total_cmp(&hit_stop(a)));
    let mut chosen = Vec::<(f64, &str)>::new();
    for cue in cues {
        if chosen.len() + 1 < MAX_MOMENTS && chosen.iter().all(|it| it.1 != cue.event) {
            chosen.push((cue.time + hit_stop(cue) + 0.05, &cue.event));
        }
    }
    let calm = match scene.cues.first() {
        Some(cue) if cue.time >= 1.0 => (cue.time - 0.25, "calm"),
        Some(_) => (scene.duration, "the end"),
        None => (scene.duration / 2.0, "halfway"),
    };
    let moments = [calm].into_iter().chain(chosen);
    moments.map(|(time, label)| (frame_at(time.min(scene.duration)), label.into())).collect()
}

/// A note that lists the effects that no scene starts.
pub fn unplayed(pack: &Pack, test_scenes: &[TestScene]) -> Option<String> {
    let has_emitters = |name: &str| {
        crate::tools::explain(pack, name, &pack.tiers()[0], None).is_ok_and(|it| !it.is_empty())
    };
    let idle = pack
        .effects()
        .keys()
        .filter(|name| test_scenes.iter().all(|it| !it.effects.contains(name)));
    let names: Vec<_> = idle.map(String::as_str).filter(|name| has_emitters(name)).collect();
    (!names.is_empty())
        .then(|| format!("compiled, but in no scene that played: `{}`", names.join("`, `")))
}
