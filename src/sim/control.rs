//! What a game does to running instances.

use glam::DVec3;

use super::{
    Group, Handle, Simulation, effect::EffectState, instances::Clock,
    schedule::finite_non_negative, simulation::Location,
};
use crate::{
    Error, Param, Pose, Value,
    asset::Point,
    error::{LimitError, NameError, NameKind, ValueError},
    ir::List,
};

fn check_value(param: &Param, given: Value) -> Result<(), ValueError> {
    let (numbers, wanted) = (given.components(), param.default.components());
    let is_bool = |value: &Value| matches!(value, Value::Bool(_));
    if is_bool(&given) != is_bool(&param.default)
        || numbers.len() != wanted.len() && numbers.len() != 1
    {
        let parameter = param.name.clone();
        return Err(ValueError::WrongType { parameter, default: param.default, given });
    }
    if !numbers.iter().all(|&number| (number as f32).is_finite()) {
        return Err(ValueError::NotFinite { parameter: param.name.clone(), given });
    }
    Ok(())
}

pub(super) fn check_pose(pose: Pose) -> Result<Pose, ValueError> {
    pose.normalized().ok_or(ValueError::Pose(pose))
}

/// Writes a parameter's words, and says whether any changed. A number sets every component of a
/// vector.
pub(super) fn set_param(words: &mut [f64], param: &Param, value: Value) -> bool {
    let mut has_changed = false;
    for (word, &number) in
        words[param.words.clone()].iter_mut().zip(value.components().iter().cycle())
    {
        has_changed |= *word != number;
        *word = number;
    }
    has_changed
}

impl Simulation {
    /// Checks that one of `effects` has this parameter, and that all that do can take the value.
    pub(crate) fn check_param(
        &self,
        effects: &[usize],
        name: &str,
        value: Value,
    ) -> Result<(), Error> {
        let effects = effects.iter().map(|&effect| &self.effects[effect]);
        let mut params = effects.clone().filter_map(|effect| effect.param(name)).peekable();
        if params.peek().is_none() {
            let known = effects.flat_map(|effect| &effect.compiled.ir.params).map(|it| &*it.name);
            return Err(NameError::unknown(NameKind::Parameter, name, known).into());
        }
        Ok(params.try_for_each(|param| check_value(param, value))?)
    }

    pub(super) fn locate(&self, handle: Handle) -> Option<Location> {
        if handle.simulation == self.id { self.handles.get(handle.key).copied() } else { None }
    }

    fn clock_of(&mut self, handle: Handle) -> Option<&mut Clock> {
        let Location { effect, row } = self.locate(handle)?;
        Some(&mut self.effects[effect].instances.clocks[row])
    }

    /// Whether an instance has ended, with all of its particles.
    pub fn is_finished(&self, handle: Handle) -> bool {
        self.locate(handle).is_none()
    }

    /// Sets where an instance is at the end of the next update. Particles are born along the way.
    ///
    /// # Errors
    /// [`Error::Value`] if the pose is not finite, or its rotation is zero.
    pub fn move_to(&mut self, handle: Handle, pose: impl Into<Pose>) -> Result<(), Error> {
        let pose = check_pose(pose.into())?;
        if let Some(Location { effect, row }) = self.locate(handle) {
            self.effects[effect].instances.move_to(row, pose);
        }
        Ok(())
    }

    /// Puts an instance somewhere at once. Nothing is born on the way, and its strips break.
    ///
    /// # Errors
    /// [`Error::Value`] if the pose is not finite, or its rotation is zero.
    pub fn teleport(&mut self, handle: Handle, pose: impl Into<Pose>) -> Result<(), Error> {
        let pose = check_pose(pose.into())?;
        let Some(Location { effect, row }) = self.locate(handle) else { return Ok(()) };
        let EffectState { instances, pools, .. } = &mut self.effects[effect];
        if pools.iter().all(|pool| pool.instances[row].is_empty()) {
            instances.anchor_at(row, pose.position);
        }
        instances.states[row].teleported = instances.clocks[row].step + 1;
        instances.jump_to(row, pose);
        instances.mark_changed(row);
        Ok(())
    }

    /// Sets a parameter of a running instance. The value is clamped to the parameter's range.
    ///
    /// # Errors
    /// [`Error::Name`] if the effect has no such parameter, and [`Error::Value`] if the value is of
    /// another type or is not finite.
    pub fn set(
        &mut self,
        handle: Handle,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        let Some(Location { effect, row }) = self.locate(handle) else { return Ok(()) };
        let value = value.into();
        self.check_param(&[effect], name, value)?;
        let EffectState { compiled, instances, .. } = &mut self.effects[effect];
        for param in compiled.ir.params.iter().filter(|param| param.name == name) {
            if set_param(&mut instances.states[row].params, param, value) {
                instances.clocks[row].has_new_params = true;
                instances.mark_changed(row);
            }
        }
        Ok(())
    }

    /// Replaces the points of a `points(...)` parameter of a running instance.
    ///
    /// # Errors
    /// [`Error::Name`] if the effect has no such list, and [`Error::Limit`] for more than 2^20 points
    /// or if the effect's lists are over their memory limit.
    pub fn set_points(
        &mut self,
        handle: Handle,
        name: &str,
        points: &[Point],
    ) -> Result<(), Error> {
        let Some(Location { effect, row }) = self.locate(handle) else { return Ok(()) };
        let EffectState { compiled, instances, data, .. } = &mut self.effects[effect];
        let names = compiled.ir.lists.iter().map(|list| &*list.name);
        let Some(list) = names.clone().position(|known| known == name && !name.is_empty()) else {
            let named = names.filter(|name| !name.is_empty());
            return Err(NameError::unknown(NameKind::List, name, named).into());
        };
        if points.len() > List::MAX_POINTS {
            return Err(LimitError::Points { given: points.len(), max: List::MAX_POINTS }.into());
        }
        if let Some(range) = instances.states[row].data.get_mut(list) {
            data.set_list(range, points)?;
            instances.clocks[row].invalidate();
        }
        Ok(())
    }

    /// Ends an instance's births. The instance finishes when its last particle has died.
    pub fn stop(&mut self, handle: Handle) {
        if let Some(clock) = self.clock_of(handle) {
            clock.stop = clock.stop.min(clock.time);
        }
    }

    /// Undoes a [`stop`](Self::stop), if the instance has not yet finished.
    pub fn resume(&mut self, handle: Handle) {
        let Some(Location { effect, row }) = self.locate(handle) else { return };
        let EffectState { compiled, instances, pools, .. } = &mut self.effects[effect];
        let clock = &mut instances.clocks[row];
        if std::mem::replace(&mut clock.stop, f64::INFINITY) >= clock.time {
            return;
        }
        // A standing population whose slots have begun to empty starts anew.
        for (pool, emitter) in pools.iter_mut().zip(&compiled.ir.emitters) {
            if emitter.generation_column().is_some() {
                pool.instances[row].clear(emitter);
            }
        }
    }

    /// Removes an instance and its particles at once.
    pub fn kill(&mut self, handle: Handle) {
        if let Some(Location { effect, row }) = self.locate(handle) {
            self.handles.remove(handle.key);
            self.effects[effect].remove(row);
        }
    }

    /// Kills every instance but those of the pack's ambient effects.
    pub fn clear(&mut self) {
        let is_ambient = |handle| self.ambient.iter().flatten().any(|it| it.1 == handle);
        for effect in &mut self.effects {
            effect.remove_where(
                |effect, row| !is_ambient(effect.instances.details[row].handle),
                |handle| _ = self.handles.remove(handle.key),
            );
        }
        self.keys.clear();
        self.context.signals.clear();
    }

    /// Goes back to the start, with no instances, no counts and a new `seed`. With `ambient`, the
    /// pack's ambient effects then start.
    pub fn restart(&mut self, seed: u32, ambient: bool) {
        self.ambient = ambient.then(Vec::new);
        self.clear();
        for effect in &mut self.effects {
            effect.restart(&self.compiled.host);
        }
        self.seed = seed;
        self.spawns = 0;
        self.refused = 0;
        self.clock = 0.0;
        self.display_offset = 0.0;
        self.speeds = [1.0; 256];
        self.reporting.cancel();
        self.discard_gpu_work();
        self.start_ambient();
    }

    /// Multiplies the rate at which one instance's time passes; 0 freezes the instance.
    pub fn set_speed(&mut self, handle: Handle, speed: f64) {
        if let Some(clock) = self.clock_of(handle) {
            clock.speed = finite_non_negative(speed);
        }
    }

    /// Multiplies the rate at which time passes for a group's instances, including later ones; 0
    /// freezes them.
    pub fn set_group_speed(&mut self, group: Group, speed: f64) {
        self.speeds[usize::from(group.0)] = finite_non_negative(speed);
    }

    /// Shows or hides an instance. A hidden instance is still simulated.
    pub fn set_visible(&mut self, handle: Handle, visible: bool) {
        if let Some(clock) = self.clock_of(handle) {
            clock.is_hidden = !visible;
        }
    }

    /// Adds `offset` to every instance and particle, for when the game moves its world's origin.
    ///
    /// # Errors
    /// [`Error::Value`] if the offset is not finite.
    pub fn shift_origin(&mut self, offset: DVec3) -> Result<(), Error> {
        check_pose(offset.into())?;
        for &Location { effect, row } in self.handles.values() {
            let effect = &mut self.effects[effect];
            effect.instances.shift(row, offset);
            for snapshot in effect.pools.iter_mut().flat_map(|pool| pool.snapshots.of_mut(row)) {
                snapshot.state.anchor += offset;
            }
        }
        Ok(())
    }

    /// The number of effects that are loaded.
    #[cfg(feature = "tools")]
    pub(crate) fn effect_count(&self) -> usize {
        self.effects.len()
    }

    /// The handle of every running instance.
    #[cfg(feature = "tools")]
    pub(crate) fn running_handles(&self) -> Vec<Handle> {
        self.handles.keys().map(|key| Handle { simulation: self.id, key }).collect()
    }
}
