//! Starting instances: by event, by name, by key, and as a pack's ambient effects.

use smallvec::SmallVec;

use super::{
    Group, Handle, Simulation, Spawn,
    control::{check_pose, set_param},
    instances::{Clock, Details},
    simulation::Location,
};
use crate::{
    Error, Pose,
    error::{LimitError, NameError, NameKind, ValueError},
    ir::{MAX_PREWARM, mix},
};

const MAX_INSTANCES: usize = 1 << 16;
/// The seconds for which a key is remembered, however soon its instances finish.
const KEY_MEMORY: f64 = 10.0;
/// In seconds: over a hundred days.
const MAX_AGE: f64 = 1e7;
/// The step of the last teleport, before there has been one.
const NEVER: i64 = -(1 << 40);

/// What a spawn with a key started, and when.
pub struct KeyedSpawn {
    handles: SmallVec<[Handle; 2]>,
    time: f64,
}

impl Simulation {
    /// Starts the effects that `pack.ron` lists for an event, or else the effect of that name. Each
    /// effect takes those of the spawn's parameters that it has.
    ///
    /// # Errors
    /// As [`spawn`](Self::spawn). Either all of the event's effects start, or none.
    pub fn trigger(&mut self, event: &str, spawn: Spawn) -> Result<(), Error> {
        let effects = self.effects_of_event(event)?;
        self.start(&effects, &spawn).map(drop)
    }

    /// Starts an instance of an effect, and gives a handle to it.
    ///
    /// # Errors
    /// [`Error::Name`] for an unknown effect or parameter, [`Error::Value`] for a pose, age or
    /// parameter that cannot be used, and [`Error::Limit`] if 65,536 instances are running or the
    /// effect's lists and grids are over their memory limit.
    pub fn spawn(&mut self, effect: &str, spawn: Spawn) -> Result<Handle, Error> {
        self.start(&[self.find_effect(effect)?], &spawn)
    }

    pub(super) fn effect_named(&self, name: &str) -> Option<usize> {
        self.effects.binary_search_by(|effect| (*effect.compiled.name).cmp(name)).ok()
    }

    /// The position of an effect among all that are loaded.
    pub(crate) fn find_effect(&self, name: &str) -> Result<usize, NameError> {
        self.effect_named(name).ok_or_else(|| self.unknown(NameKind::Effect, name, []))
    }

    /// The positions of the effects that [`trigger`](Self::trigger) starts for a name.
    pub(crate) fn effects_of_event(&self, event: &str) -> Result<SmallVec<[usize; 4]>, NameError> {
        let events = self.pack().events();
        match (events.get(event), self.effect_named(event)) {
            (Some(names), _) => {
                Ok(names.iter().filter_map(|name| self.effect_named(name)).collect())
            }
            (None, Some(effect)) => Ok([effect][..].into()),
            (None, None) => {
                Err(self.unknown(NameKind::Event, event, events.keys().map(String::as_str)))
            }
        }
    }

    fn unknown<'a>(
        &'a self,
        kind: NameKind,
        name: &str,
        more: impl IntoIterator<Item = &'a str>,
    ) -> NameError {
        if self.pack().effects().contains_key(name) {
            return NameError::BrokenEffect(name.into());
        }
        NameError::unknown(kind, name, self.effects().map(|(name, _)| name).chain(more))
    }

    /// Starts an instance of each effect, and gives the handle of the first.
    fn start(&mut self, effects: &[usize], spawn: &Spawn) -> Result<Handle, Error> {
        let pose = check_pose(spawn.pose)?;
        if !effects.is_empty() {
            spawn
                .params
                .iter()
                .try_for_each(|&(name, value)| self.check_param(effects, name, value))?;
        }
        if !(0.0..=MAX_AGE).contains(&spawn.age) {
            return Err(ValueError::Age { given: spawn.age, max: MAX_AGE }.into());
        }
        if let Some(known) = spawn.key.and_then(|key| self.keys.get(&key)) {
            return Ok(known.handles.first().copied().unwrap_or_default());
        }
        if self.handles.len() + effects.len() > MAX_INSTANCES {
            self.refused += 1;
            return Err(LimitError::Instances(MAX_INSTANCES).into());
        }
        let keyed_seed = spawn.key.map(|key| mix(mix(self.seed, key as u32), (key >> 32) as u32));
        let seed = spawn.seed.or(keyed_seed).unwrap_or_else(|| mix(self.seed, self.spawns as u32));
        let mut handles = SmallVec::<[Handle; 2]>::new();
        for (&effect, nth) in effects.iter().zip(0..) {
            match self.start_one(effect, spawn, pose, if nth == 0 { seed } else { mix(seed, nth) })
            {
                Ok(handle) => handles.push(handle),
                Err(cause) => {
                    handles.into_iter().for_each(|handle| self.kill(handle));
                    self.refused += 1;
                    return Err(cause.into());
                }
            }
        }
        let first = handles.first().copied().unwrap_or_default();
        if let Some(key) = spawn.key {
            self.keys.insert(key, KeyedSpawn { handles, time: self.clock });
        }
        Ok(first)
    }

    fn start_one(
        &mut self,
        index: usize,
        spawn: &Spawn,
        pose: Pose,
        seed: u32,
    ) -> Result<Handle, LimitError> {
        let (effect, max_bytes) = (&mut self.effects[index], self.compiled.host.memory_limit);
        if effect.data.bytes() > max_bytes {
            return Err(LimitError::Data { effect: effect.compiled.name.clone(), max_bytes });
        }
        let (ir, instances) = (&effect.compiled.ir, &mut effect.instances);
        let row = instances.allocate();
        let state = &mut instances.states[row];
        if let Err(cause) = effect.data.allocate_for(ir, state) {
            instances.free(row);
            return Err(cause);
        }
        state.seed = seed;
        state.teleported = NEVER;
        state.params.clear();
        state.params.reserve_exact(ir.param_words());
        state.params.resize(ir.param_words(), f64::NAN);
        for &(name, value) in &spawn.params {
            if let Some(param) = ir.params.iter().find(|param| param.name == name) {
                set_param(&mut state.params, param, value);
            }
        }

        self.spawns += 1;
        let key = self.handles.insert(Location { effect: index, row });
        let handle = Handle { simulation: self.id, key };
        let clock = &mut instances.clocks[row];
        let (version, group) = (clock.version, spawn.group);
        *clock = Clock { speed: 1.0, stop: f64::INFINITY, version, group, ..Clock::default() };
        clock.set_time(spawn.age, instances.dt);
        instances.details[row] = Details {
            handle,
            serial: self.spawns,
            started: self.clock - spawn.age,
            first_live_step: clock.step,
            changed: f64::NEG_INFINITY,
        };
        instances.anchor_at(row, pose.position);
        instances.jump_to(row, pose);
        instances.running.push(row);

        effect.has_run = true;
        effect.open_pools(&self.context);
        for pool in &mut effect.pools {
            pool.instances[row].reset();
        }
        let mut effect = effect.with(&mut self.context);
        effect.start_at(row, 0);
        for group in 0..effect.effect.groups.len() {
            effect.rewind(group, row, MAX_PREWARM);
        }
        self.is_behind = true;
        Ok(handle)
    }

    /// Starts the ambient effects that are not running, and ends those that are no longer listed.
    pub(super) fn start_ambient(&mut self) {
        let Some(mut running) = self.ambient.take() else { return };
        let pack = self.pack().clone();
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

    /// The handle of one of the pack's ambient effects, if it has been started.
    pub fn ambient(&self, effect: &str) -> Option<Handle> {
        self.ambient.iter().flatten().find(|(name, _)| name == effect).map(|&(_, handle)| handle)
    }

    /// Kills the instances that a spawn with this [key](Spawn::key) started, and frees the key.
    pub fn retract(&mut self, key: u64) {
        if let Some(keyed) = self.keys.remove(&key) {
            keyed.handles.into_iter().for_each(|handle| self.kill(handle));
        }
    }

    pub(super) fn forget_old_keys(&mut self) {
        let is_running = |handle: &Handle| self.handles.contains_key(handle.key);
        self.keys.retain(|_, keyed| {
            self.clock < keyed.time + KEY_MEMORY || keyed.handles.iter().any(is_running)
        });
    }
}
