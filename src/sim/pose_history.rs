//! An instance's path. The game gives a pose for each frame, and steps fall between frames.

use std::collections::VecDeque;

use glam::{DMat3, DVec3};

use crate::Pose;

type Matrix = [f64; 12];

/// An instance's frame over one step, relative to its anchor. Matrices are by columns.
#[derive(Clone, Copy, Default)]
pub struct Transform {
    pub frame: Matrix,
    /// At a fraction `b` of a step before its end, the frame was `frame + slope * b + bend * b²`.
    pub slope: Matrix,
    pub bend: Matrix,
    pub inverse: Matrix,
    pub velocity: DVec3,
    pub scale: f64,
    /// The metres covered in the step.
    pub distance: f64,
}

fn linear(pose: &Pose) -> DMat3 {
    DMat3::from_quat(pose.rotation.as_dquat()) * DMat3::from_diagonal(pose.scale.as_dvec3())
}

fn matrix(linear: DMat3, origin: DVec3) -> Matrix {
    bytemuck::cast([linear.x_axis, linear.y_axis, linear.z_axis, origin])
}

impl Transform {
    pub fn still(pose: &Pose, anchor: DVec3) -> Self {
        let (origin, scale) = (pose.position - anchor, pose.scale.as_dvec3());
        let shrink = scale.map(|side| if side == 0.0 { 0.0 } else { side.recip() });
        let inverse =
            DMat3::from_diagonal(shrink) * DMat3::from_quat(pose.rotation.as_dquat()).transpose();
        Self {
            frame: matrix(linear(pose), origin),
            inverse: matrix(inverse, -(inverse * origin)),
            scale: scale.abs().element_sum() / 3.0,
            ..Self::default()
        }
    }
}

/// Poses by the instance's own clock, oldest first. There is at least one after a `restart`.
#[derive(Default)]
pub struct PoseHistory(VecDeque<(f64, Pose)>);

impl PoseHistory {
    pub fn restart(&mut self, time: f64, pose: Pose) {
        self.0.clear();
        self.0.push_back((time, pose));
    }

    pub fn is_still(&self) -> bool {
        self.0.len() == 1
    }

    /// Notes where the instance is at `time`, and forgets the poses that no time from `needed` on
    /// depends on.
    pub fn extend(&mut self, time: f64, pose: Pose, needed: f64) {
        let last = self.0.len() - 1;
        if time <= self.0[last].0 || last == 0 && pose == self.0[0].1 {
            self.0[last] = (time, pose);
        } else {
            self.0.push_back((time, pose));
        }
        while self.0.get(2).is_some_and(|sample| sample.0 <= needed) {
            self.0.pop_front();
        }
        if !self.is_still() && self.0.iter().all(|sample| sample.1 == pose) {
            self.restart(time, pose);
        }
    }

    pub fn shift(&mut self, offset: DVec3) {
        self.0.iter_mut().for_each(|sample| sample.1.position += offset);
    }

    fn at(&self, time: f64) -> Pose {
        let next = self.0.partition_point(|sample| sample.0 < time);
        let (Some(&(start, from)), Some(&(end, to))) =
            (self.0.get(next.wrapping_sub(1)), self.0.get(next))
        else {
            return self.0[next.saturating_sub(1)].1;
        };
        let (fraction, chord) = ((time - start) / (end - start), to.position - from.position);
        let mut position = from.position + chord * fraction;
        if let Some(&(earlier, before)) = self.0.get(next.wrapping_sub(2)) {
            // A parabola through three poses rounds an arc. Only its sideways part is kept, so a
            // sudden start or stop does not overshoot, and a sharp corner bulges only a little.
            let change =
                chord / (end - start) - (from.position - before.position) / (start - earlier);
            let bulge = change * ((time - start) * (time - end) / (end - earlier));
            let sideways = bulge.reject_from_normalized(chord.normalize_or_zero());
            position += sideways.clamp_length_max(chord.length() * fraction * (1.0 - fraction));
        }
        Pose {
            position,
            rotation: from.rotation.slerp(to.rotation, fraction as f32),
            scale: from.scale.lerp(to.scale, fraction as f32),
        }
    }

    /// The transform over the `step` seconds up to `time`.
    pub fn transform(&self, time: f64, step: f64, anchor: DVec3) -> Transform {
        let poses = [0.0, 0.5, 1.0].map(|back| self.at(time - back * step));
        let [end, middle, start] = poses.map(|pose| matrix(linear(&pose), pose.position - anchor));
        let [last, half, first] = poses.map(|pose| pose.position);
        let (halves, chord) = (last.distance(half) + half.distance(first), last.distance(first));
        Transform {
            slope: std::array::from_fn(|i| 4.0 * middle[i] - 3.0 * end[i] - start[i]),
            bend: std::array::from_fn(|i| 2.0 * (end[i] + start[i]) - 4.0 * middle[i]),
            velocity: (last - first) / step,
            // Huygens's estimate of an arc from its chords.
            distance: halves + (halves - chord) / 3.0,
            ..Transform::still(&poses[0], anchor)
        }
    }
}
