//! What a game does to running instances.

use glam::DVec3;

use super::{
    Effects, Error, Group, Handle, Pose, facts::State, flow::Flow, instance::Instance, show::Show,
};
use crate::{Param, Value, asset::Point, ir::List};

fn check_value(param: &Param, value: Value) -> Result<(), Error> {
    let (given, wanted) = (value.components(), param.default.components());
    let is_bool = |value: &Value| matches!(value, Value::Bool(_));
    if is_bool(&value) != is_bool(&param.default) || given.len() != wanted.len() && given.len() != 1
    {
        return Err(Error::Value(format!(
            "`{}` takes a value such as {}, not {value}",
            param.name, param.default
        )));
    }
    if !given.iter().all(|&number| (number as f32).is_finite()) {
        return Err(Error::Value(format!("`{}` must be finite, not {value}", param.name)));
    }
    Ok(())
}

impl State {
    /// A number sets every component of a vector. Says whether that changed anything.
    pub(super) fn set(&mut self, param: &Param, value: Value) -> bool {
        let numbers =
            self.params[param.words.clone()].iter_mut().zip(value.components().iter().cycle());
        numbers.fold(false, |changed, (word, &number)| {
            changed | (word.replace(number) != Some(number))
        })
    }
}

impl Instance {
    /// Notes a change, after which its particles may be where they could not have been before.
    pub(super) fn disturb(&mut self) {
        self.reach.reset(Some(self.clock));
    }
}

/// A rate of time that is safe to multiply by.
fn speed_of(speed: f64) -> f64 {
    if speed.is_finite() { speed.max(0.0) } else { 0.0 }
}

impl Show {
    pub(super) fn param(&self, name: &str) -> Option<&Param> {
        self.built.ir.params.iter().find(|param| param.name == name)
    }
}

impl Effects {
    /// Checks that one of `shows` has this parameter, and that all that do can take the value.
    pub(super) fn check_param(
        &self,
        shows: &[usize],
        name: &str,
        value: Value,
    ) -> Result<(), Error> {
        let shows = shows.iter().map(|&show| &self.shows[show]);
        let mut params = shows.clone().filter_map(|show| show.param(name)).peekable();
        if params.peek().is_none() {
            return Err(Error::unknown(
                "parameter",
                name,
                shows.flat_map(|show| &show.built.ir.params).map(|it| &*it.name),
            ));
        }
        params.try_for_each(|param| check_value(param, value))
    }

    pub(super) fn locate(&self, handle: Handle) -> Option<(usize, usize)> {
        let &(show, serial) = self.handles.get(handle)?;
        Some((show, self.shows[show].find(serial)?))
    }

    fn change(&mut self, handle: Handle, change: impl FnOnce(&mut Instance)) {
        if let Some((show, place)) = self.locate(handle) {
            change(&mut self.shows[show].instances[place]);
        }
    }

    /// Whether the instance has ended, with all of its particles.
    pub fn is_finished(&self, handle: Handle) -> bool {
        !self.handles.contains_key(handle)
    }

    /// Says where an instance is at the end of the next update. Particles are born along the way.
    pub fn move_to(&mut self, handle: Handle, pose: impl Into<Pose>) -> Result<(), Error> {
        let pose = pose.into().checked()?;
        self.change(handle, |instance| {
            if pose != *instance.track.latest() {
                instance.disturb();
            }
            instance.destination = Some(pose);
        });
        Ok(())
    }

    /// Puts an instance somewhere at once. Nothing is born on the way, and its strips break.
    pub fn teleport(&mut self, handle: Handle, pose: impl Into<Pose>) -> Result<(), Error> {
        let pose = pose.into().checked()?;
        self.change(handle, |instance| {
            if instance.flows.iter().all(Flow::is_empty) {
                instance.anchor_at(pose.position);
            }
            instance.stance.state.teleported = instance.target() + 1;
            instance.place(pose);
            instance.shown = None;
            instance.disturb();
        });
        Ok(())
    }

    /// Sets a parameter of a running instance. It is clamped to the parameter's range.
    pub fn set(
        &mut self,
        handle: Handle,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        let (Some((show, place)), value) = (self.locate(handle), value.into()) else {
            return Ok(());
        };
        self.check_param(&[show], name, value)?;
        let Show { built, instances, .. } = &mut self.shows[show];
        for param in built.ir.params.iter().filter(|param| param.name == name) {
            if instances[place].stance.state.set(param, value) {
                instances[place].touched = true;
                instances[place].disturb();
            }
        }
        Ok(())
    }

    /// Replaces a `points(...)` parameter of a running instance, with at most 2^20 points.
    pub fn set_points(
        &mut self,
        handle: Handle,
        name: &str,
        points: &[Point],
    ) -> Result<(), Error> {
        let Some((show, place)) = self.locate(handle) else { return Ok(()) };
        let Show { built, instances, data, .. } = &mut self.shows[show];
        let names = built.ir.lists.iter().map(|list| &*list.name);
        let list = names.clone().position(|known| known == name && !name.is_empty());
        let list = list
            .ok_or_else(|| Error::unknown("list", name, names.filter(|name| !name.is_empty())))?;
        if points.len() > List::MAX_POINTS {
            return Err(Error::Limit(format!(
                "a list holds at most {} points, not {}",
                List::MAX_POINTS,
                points.len()
            )));
        }
        data.set_list(
            &mut instances[place].stance.state.lists[list],
            points,
            self.shop.recorder.as_mut(),
        )
        .map_err(Error::Limit)
    }

    /// Ends an instance's births. It finishes when its particles have.
    pub fn stop(&mut self, handle: Handle) {
        self.change(handle, |it| it.stance.state.stop = it.stance.state.stop.min(it.clock));
    }

    /// Undoes a [`stop`](Self::stop), if the instance has not yet finished.
    pub fn resume(&mut self, handle: Handle) {
        let Some((show, place)) = self.locate(handle) else { return };
        let Show { built, instances, .. } = &mut self.shows[show];
        let instance = &mut instances[place];
        let stop = std::mem::replace(&mut instance.stance.state.stop, f64::INFINITY);
        // A population whose slots have begun to empty starts anew.
        let flows = instance
            .flows
            .iter_mut()
            .zip(&built.ir.emitters)
            .filter(|(_, it)| it.generation_column().is_some());
        flows.filter(|_| stop < instance.clock).for_each(|(flow, emitter)| flow.clear(emitter));
    }

    /// Removes an instance and its particles at once.
    pub fn kill(&mut self, handle: Handle) {
        if let Some((show, serial)) = self.handles.remove(handle) {
            self.shows[show].remove(|instance, _| instance.serial == serial, |_| {});
        }
    }

    /// Kills every instance but the ambient ones.
    pub fn clear(&mut self) {
        let is_ambient = |handle| self.ambient.iter().flatten().any(|it| it.1 == handle);
        for show in &mut self.shows {
            show.remove(
                |instance, _| !is_ambient(instance.handle),
                |it| _ = self.handles.remove(it.handle),
            );
        }
        self.keys.clear();
        self.shop.signals.clear();
    }

    /// Goes back to the start: no instances but the `ambient` ones, no counts, and this seed.
    pub fn restart(&mut self, seed: u32, ambient: bool) {
        self.ambient = ambient.then(Vec::new);
        self.clear();
        self.shows.iter_mut().for_each(Show::restart);
        (self.seed, self.spawns, self.refused, self.clock, self.preview) = (seed, 0, 0, 0.0, 0.0);
        (self.speeds, self.survey) = ([1.0; 256], None);
        self.start_ambient();
    }

    /// Multiplies the time of one instance; 0 freezes it.
    pub fn set_speed(&mut self, handle: Handle, speed: f64) {
        self.change(handle, |instance| instance.speed = speed_of(speed));
    }

    /// Multiplies the time of a group of instances, now and to come; 0 freezes them.
    pub fn set_group_speed(&mut self, group: Group, speed: f64) {
        self.speeds[usize::from(group.0)] = speed_of(speed);
    }

    /// Shows or hides an instance. Its clock runs on.
    pub fn set_visible(&mut self, handle: Handle, visible: bool) {
        self.change(handle, |instance| instance.hidden = !visible);
    }

    /// Adds `offset` to every instance and particle, when the game moves its origin.
    pub fn shift_origin(&mut self, offset: DVec3) -> Result<(), Error> {
        Pose::from(offset).checked()?;
        for instance in self.shows.iter_mut().flat_map(|show| &mut show.instances) {
            instance.track.shift(offset);
            instance.disturb();
            instance.destination.iter_mut().for_each(|pose| pose.position += offset);
            let births = instance
                .flows
                .iter_mut()
                .flat_map(|flow| &mut flow.births)
                .map(|birth| &mut birth.state);
            births.chain([&mut *instance.stance.state]).for_each(|state| state.anchor += offset);
        }
        Ok(())
    }
}
