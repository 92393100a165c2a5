//! The running instances of one effect, stored by column.
//!
//! A frame visits every instance several times, but reads little of each. Each pass therefore
//! touches only the columns that it needs, and what few instances have is boxed.

use glam::{DVec3, Vec3};

use super::{
    Group, Handle,
    column::{Column, Row},
    data::DataRange,
    pose_history::{PoseHistory, Transform},
    schedule::{SLACK, later, min},
};
use crate::Pose;

/// Anchors lie on a grid this many metres wide, so that an `f32` holds one exactly.
const ANCHOR_GRID: f64 = 64.0;

/// The part of an instance that every pass reads.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    /// Seconds since the instance started.
    pub time: f64,
    /// The last step that `time` has reached.
    pub step: i64,
    pub speed: f64,
    /// The time at which the instance was stopped; infinite until then.
    pub stop: f64,
    /// Changes whenever the instance's steady uniforms may have.
    pub version: u32,
    pub group: Group,
    pub is_hidden: bool,
    /// Whether the instance's [`Movement`] is in use.
    pub is_moving: bool,
    /// Whether a parameter has changed since the amounts were evaluated.
    pub has_new_params: bool,
}

impl Clock {
    pub fn set_time(&mut self, time: f64, dt: f64) {
        (self.time, self.step) = later(time, 0.0, dt);
    }

    /// Makes the instance's cached uniforms and bounds out of date.
    pub fn invalidate(&mut self) {
        self.version = self.version.wrapping_add(1);
    }

    /// The seconds from the last step to `extra` seconds past `time`.
    #[inline]
    pub fn extrapolation(&self, extra: f64, dt: f64) -> f64 {
        let seconds = self.time + extra - self.step as f64 * dt;
        // A rounding error becomes exactly 0, which lets a draw skip reading velocities.
        if seconds < dt * SLACK { 0.0 } else { min(seconds, dt) }
    }
}

/// What the game has told an instance, apart from its pose and its clock.
#[derive(Default)]
pub struct InstanceState {
    pub seed: u32,
    /// The words of the effect's parameters; NaN where the game has set none.
    pub params: Vec<f64>,
    /// The step of the last teleport.
    pub teleported: i64,
    /// The point that world-space particles are stored relative to.
    pub anchor: DVec3,
    /// Where each of the effect's lists is, then each of its grids.
    pub data: Vec<DataRange>,
}

impl InstanceState {
    /// As `clone`, into memory that `self` already has.
    pub fn copy_from(&mut self, other: &Self) {
        self.seed = other.seed;
        self.params.clone_from(&other.params);
        self.teleported = other.teleported;
        self.anchor = other.anchor;
        self.data.clone_from(&other.data);
    }
}

/// The part of an instance that few passes read.
#[derive(Clone, Copy, Default)]
pub struct Details {
    pub handle: Handle,
    /// Its position in the order of all spawns.
    pub serial: u64,
    /// The game's clock when the instance's own was 0.
    pub started: f64,
    /// Earlier steps only catch up, and send no signals.
    pub first_live_step: i64,
    /// Its clock when the game last moved it or set a parameter; minus infinity before that.
    pub changed: f64,
}

/// The path of an instance that is moving.
#[derive(Default)]
pub struct Movement {
    pub history: PoseHistory,
    /// Where the instance will be at the end of the next update.
    pub destination: Option<Pose>,
    pub transform: Transform,
    /// The step that `transform` is for, unless it is for display.
    pub step: Option<i64>,
}

/// How the frame that is being made shows an instance.
#[derive(Clone, Copy, Default)]
pub struct Display {
    /// The seconds from the instance's last step to the moment shown.
    pub extrapolation: f64,
    /// Whether a recent view missed the instance's position, so that bounds are worth finding.
    pub may_be_culled: bool,
}

/// An instance as one frame showed it, for motion vectors.
#[derive(Clone, Copy, Default)]
pub struct Shown {
    pub time: f64,
    pub frame: [f64; 12],
}

#[derive(Clone, Copy, Default)]
pub struct ShownHistory {
    /// In the latest frame, unless the instance has been spawned or teleported since.
    pub latest: Option<Shown>,
    pub previous: Shown,
}

#[derive(Default)]
pub struct Instances {
    /// The rows in use, in the order of spawning.
    pub running: Vec<Row>,
    free: Vec<Row>,
    /// The seconds of a step.
    pub dt: f64,
    pub clocks: Column<Clock>,
    /// For each group of emitters, the last step that it has completed.
    pub steps: Vec<Column<i64>>,
    /// The latest pose that an update has reached.
    pub poses: Column<Pose>,
    /// The position of each pose. Culling reads it in every frame, and it is a fifth of the size.
    pub positions: Column<Vec3>,
    pub movements: Column<Option<Box<Movement>>>,
    pub states: Column<InstanceState>,
    pub details: Column<Details>,
    pub displays: Column<Display>,
    /// Empty unless the host wants motion vectors.
    pub shown: Column<ShownHistory>,
}

impl Instances {
    /// The length of every column.
    pub fn rows(&self) -> usize {
        self.clocks.len()
    }

    /// Sets the length of a step, and the number of groups of emitters.
    pub fn configure(&mut self, dt: f64, groups: usize) {
        self.dt = dt;
        self.steps.resize_with(groups, Column::default);
        self.grow(self.rows());
    }

    fn grow(&mut self, rows: usize) {
        self.clocks.grow(rows);
        self.poses.grow(rows);
        self.positions.grow(rows);
        self.movements.grow(rows);
        self.states.grow(rows);
        self.details.grow(rows);
        self.displays.grow(rows);
        for steps in &mut self.steps {
            steps.grow(rows);
        }
    }

    /// Gives an unused row. It holds what its last instance left, so a spawn need not allocate.
    pub fn allocate(&mut self) -> Row {
        self.free.pop().unwrap_or_else(|| {
            self.grow(self.rows() + 1);
            Row(self.rows() as u32 - 1)
        })
    }

    /// Takes back a row that is not in `running`.
    pub fn free(&mut self, row: Row) {
        self.free.push(row);
    }

    #[inline]
    pub fn movement(&self, row: Row) -> Option<&Movement> {
        if self.clocks[row].is_moving { self.movements[row].as_deref() } else { None }
    }

    pub fn transform(&self, row: Row) -> Transform {
        match self.movement(row) {
            Some(movement) => movement.transform,
            None => Transform::still(&self.poses[row], self.states[row].anchor),
        }
    }

    /// Notes a change by the game, after which particles may go where they could not before.
    pub fn mark_changed(&mut self, row: Row) {
        self.clocks[row].invalidate();
        self.details[row].changed = self.clocks[row].time;
    }

    /// Puts an instance somewhere, with no path that leads there.
    pub fn jump_to(&mut self, row: Row, pose: Pose) {
        self.poses[row] = pose;
        self.positions[row] = pose.position.as_vec3();
        self.clocks[row].is_moving = false;
        self.clocks[row].invalidate();
        if (row.0 as usize) < self.shown.len() {
            self.shown[row].latest = None;
        }
    }

    /// Moves the anchor near a position. The instance must have no particles.
    pub fn anchor_at(&mut self, row: Row, position: DVec3) {
        self.states[row].anchor = (position / ANCHOR_GRID).round() * ANCHOR_GRID;
    }

    /// Sets where an instance will be at the end of the next update.
    pub fn move_to(&mut self, row: Row, pose: Pose) {
        if pose != self.poses[row] {
            self.mark_changed(row);
        } else if !self.clocks[row].is_moving {
            return;
        }
        let (clock, from) = (&mut self.clocks[row], self.poses[row]);
        let movement = self.movements[row].get_or_insert_default();
        if !clock.is_moving {
            clock.is_moving = true;
            movement.history.restart(clock.time, from);
            movement.transform = Transform::still(&from, self.states[row].anchor);
            movement.step = None;
        }
        movement.destination = Some(pose);
    }

    /// Advances every clock by the seconds that `elapsed` gives for it. With `keeps_paths`, poses
    /// are remembered as far back as any group of emitters has yet to step.
    pub fn advance(&mut self, keeps_paths: bool, elapsed: impl Fn(&Clock) -> f64) {
        let (clocks, dt) = (self.clocks.as_mut_slice(), self.dt);
        for &row in &self.running {
            let clock = &mut clocks[row];
            let mut oldest_step = clock.step;
            (clock.time, clock.step) = later(clock.time, elapsed(clock), dt);
            if clock.is_moving
                && let Some(movement) = &mut self.movements[row]
            {
                if keeps_paths {
                    oldest_step = self.steps.iter().map(|it| it[row]).fold(oldest_step, i64::min);
                }
                let pose = movement.destination.take().unwrap_or(self.poses[row]);
                movement.history.extend(clock.time, pose, (oldest_step - 1) as f64 * self.dt);
                self.poses[row] = pose;
                self.positions[row] = pose.position.as_vec3();
                clock.is_moving = !movement.history.is_still();
                clock.invalidate();
            }
        }
    }

    /// Gives a moving instance its transform over a step.
    pub fn follow_path(&mut self, row: Row, step: i64) {
        if let Some(movement) = &mut self.movements[row]
            && !movement.history.is_still()
            && movement.step.replace(step) != Some(step)
        {
            let (time, anchor) = (step as f64 * self.dt, self.states[row].anchor);
            movement.transform = movement.history.transform(time, self.dt, anchor);
            self.clocks[row].invalidate();
        }
    }

    /// Gives a moving instance the transform of its latest pose, which is where it is drawn.
    pub fn show_latest_pose(&mut self, row: Row) {
        if let Some(movement) = &mut self.movements[row] {
            let still = Transform::still(&self.poses[row], self.states[row].anchor);
            movement.transform = Transform { velocity: movement.transform.velocity, ..still };
            movement.step = None;
            self.clocks[row].invalidate();
        }
    }

    /// Remembers how an instance is displayed, for the next frame's motion vectors.
    pub fn remember_shown(&mut self, row: Row) {
        let time = self.clocks[row].step as f64 * self.dt + self.displays[row].extrapolation;
        let now = Shown { time, frame: self.transform(row).frame };
        self.shown.grow(self.rows());
        let history = &mut self.shown[row];
        history.previous = history.latest.replace(now).unwrap_or(now);
    }

    /// Adds `offset` to an instance's poses and its anchor.
    pub fn shift(&mut self, row: Row, offset: DVec3) {
        self.poses[row].position += offset;
        self.positions[row] = self.poses[row].position.as_vec3();
        self.states[row].anchor += offset;
        if let Some(movement) = &mut self.movements[row] {
            movement.history.shift(offset);
            if let Some(destination) = &mut movement.destination {
                destination.position += offset;
            }
        }
        self.mark_changed(row);
    }
}
