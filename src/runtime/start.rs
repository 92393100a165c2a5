//! Starting instances: by event, by name, by key, and as a pack's ambience.

use smallvec::SmallVec;

use super::{Effects, Error, Group, Handle, Pose, Spawn, flow::Flow};
use crate::ir::{MAX_PREWARM, mix};

const MAX_INSTANCES: usize = 1 << 16;
/// Seconds for which a key is remembered, however soon its instances finish.
const KEY_MEMORY: f64 = 10.0;
/// Seconds: over a hundred days.
const MAX_AGE: f64 = 1e7;
/// The step of the last teleport, before there has been one.
const NEVER: i64 = -(1 << 40);

pub struct Keyed {
    handles: SmallVec<[Handle; 2]>,
    time: f64,
}

impl Effects {
    pub(super) fn show_named(&self, name: &str) -> Option<usize> {
        self.shows.binary_search_by(|show| (*show.built.name).cmp(name)).ok()
    }

    /// Starts the effects of a game event, or the effect of that name, and forgets them. Each
    /// takes those of the parameters that it has.
    pub fn trigger(&mut self, event: &str, spawn: Spawn) -> Result<(), Error> {
        let shows = self.shows_of(event)?;
        self.start(&shows, &spawn).map(drop)
    }

    /// Starts an effect, and gives a handle to it.
    pub fn spawn(&mut self, effect: &str, spawn: Spawn) -> Result<Handle, Error> {
        self.start(&[self.show_of(effect)?], &spawn)
    }

    pub(super) fn show_of(&self, effect: &str) -> Result<usize, Error> {
        self.show_named(effect).ok_or_else(|| self.unknown("effect", effect, []))
    }

    pub(super) fn shows_of(&self, event: &str) -> Result<SmallVec<[usize; 4]>, Error> {
        let events = self.loaded.pack.events();
        match (events.get(event), self.show_named(event)) {
            (Some(effects), _) => {
                Ok(effects.iter().filter_map(|name| self.show_named(name)).collect())
            }
            (None, Some(show)) => Ok([show][..].into()),
            (None, None) => {
                Err(self.unknown("event or effect", event, events.keys().map(String::as_str)))
            }
        }
    }

    fn unknown<'a>(
        &'a self,
        what: &str,
        name: &str,
        more: impl IntoIterator<Item = &'a str>,
    ) -> Error {
        if self.loaded.pack.effects().contains_key(name) {
            return Error::Name(format!("the effect `{name}` has errors, so it cannot start"));
        }
        Error::unknown(what, name, self.effects().map(|(name, _)| name).chain(more))
    }

    /// Gives the handle of the first instance.
    fn start(&mut self, shows: &[usize], spawn: &Spawn) -> Result<Handle, Error> {
        let pose = spawn.pose.checked()?;
        spawn
            .params
            .iter()
            .filter(|_| !shows.is_empty())
            .try_for_each(|&(name, value)| self.check_param(shows, name, value))?;
        if !(0.0..=MAX_AGE).contains(&spawn.age) {
            return Err(Error::Value(format!(
                "an age is from 0 to {MAX_AGE} seconds, not {}",
                spawn.age
            )));
        }
        if let Some(known) = spawn.key.and_then(|key| self.keys.get(&key)) {
            return Ok(known.handles.first().copied().unwrap_or_default());
        }
        if self.handles.len() + shows.len() > MAX_INSTANCES {
            self.refused += 1;
            return Err(Error::Limit(format!("at most {MAX_INSTANCES} instances can run at once")));
        }
        let keyed_seed = spawn.key.map(|key| mix(mix(self.seed, key as u32), (key >> 32) as u32));
        let seed = spawn.seed.or(keyed_seed).unwrap_or_else(|| mix(self.seed, self.spawns as u32));
        let mut handles = SmallVec::<[Handle; 2]>::new();
        for (&show, nth) in shows.iter().zip(0..) {
            match self.start_one(show, spawn, pose, if nth == 0 { seed } else { mix(seed, nth) }) {
                Ok(handle) => handles.push(handle),
                Err(cause) => {
                    handles.into_iter().for_each(|handle| self.kill(handle));
                    self.refused += 1;
                    return Err(Error::Limit(format!(
                        "`{}` cannot start: {cause}",
                        self.shows[show].built.name
                    )));
                }
            }
        }
        let first = handles.first().copied().unwrap_or_default();
        self.keys.extend(spawn.key.map(|key| (key, Keyed { handles, time: self.clock })));
        Ok(first)
    }

    fn start_one(
        &mut self,
        place: usize,
        spawn: &Spawn,
        pose: Pose,
        seed: u32,
    ) -> Result<Handle, String> {
        let (show, shop) = (&mut self.shows[place], &mut self.shop);
        if show.data.bytes() > self.loaded.loader.0.options.memory_limit {
            return Err("its lists and grids are over the memory limit".into());
        }
        show.open_heaps(shop);
        let mut instance = show.spare.pop().unwrap_or_default();
        let state = &mut *instance.stance.state;
        show.data.equip(&show.built.ir, state, shop.recorder.as_mut())?;
        (state.seed, state.stop, state.teleported) = (seed, f64::INFINITY, NEVER);
        state.params.clear();
        state.params.resize(show.built.ir.param_words(), None);
        for &(name, value) in &spawn.params {
            show.param(name).into_iter().for_each(|param| _ = state.set(param, value));
        }
        self.spawns += 1;
        instance.handle = self.handles.insert((place, self.spawns));
        (instance.serial, instance.started, instance.clock) =
            (self.spawns, self.clock - spawn.age, spawn.age);
        (instance.group, instance.speed, instance.hidden, instance.stance.dt) =
            (spawn.group, 1.0, false, show.built.dt);
        (instance.first_live_step, instance.shown) = (instance.target(), None);
        instance.reach.reset(None);
        instance.anchor_at(pose.position);
        instance.place(pose);
        instance.flows.resize_with(show.layers.len(), Flow::default);
        instance.flows.iter_mut().for_each(Flow::reset);
        instance.measure_afresh(&show.built, 0, &show.data.words, &mut shop.numbers);
        (0..show.built.groups.len())
            .for_each(|group| instance.rewind(&show.built, group, MAX_PREWARM));
        let handle = instance.handle;
        show.instances.push(instance);
        show.started += 1;
        self.unsettled = true;
        Ok(handle)
    }

    /// Starts the ambient effects that are not running, and ends those that are no longer listed.
    pub(super) fn start_ambient(&mut self) {
        let Some(mut running) = self.ambient.take() else { return };
        let pack = self.loaded.pack.clone();
        for (_, handle) in running.extract_if(.., |(name, _)| !pack.ambient().contains(name)) {
            self.kill(handle);
        }
        for (name, nth) in pack.ambient().iter().zip(0..) {
            if running.iter().all(|(known, _)| known != name) {
                let seed = if nth == 0 { self.seed } else { mix(self.seed, !nth) };
                let started = self.spawn(name, Spawn::default().group(Group::AMBIENT).seed(seed));
                running.extend(started.ok().map(|handle| (name.clone(), handle)));
            }
        }
        self.ambient = Some(running);
    }

    /// The handle of one of the pack's ambient effects.
    pub fn ambient(&self, effect: &str) -> Option<Handle> {
        self.ambient.iter().flatten().find(|(name, _)| name == effect).map(|&(_, handle)| handle)
    }

    /// Kills what a [keyed](Spawn::key) spawn started, and frees the key.
    pub fn retract(&mut self, key: u64) {
        self.keys
            .remove(&key)
            .into_iter()
            .flat_map(|keyed| keyed.handles)
            .for_each(|handle| self.kill(handle));
    }

    pub(super) fn forget_keys(&mut self) {
        let is_running = |handle: &Handle| self.handles.contains_key(*handle);
        self.keys.retain(|_, keyed| {
            self.clock < keyed.time + KEY_MEMORY || keyed.handles.iter().any(is_running)
        });
    }
}
