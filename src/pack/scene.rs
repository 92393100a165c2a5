//! Scenes: timed scripts of events, moving anchors and a camera.

use std::collections::BTreeMap;

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::track::KeyWindow;
use crate::Value;

/// A script for previews, renders and smoke runs, from `scenes/NAME.ron`. Times are in seconds,
/// and a loaded scene's keys and cues are in order of time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scene {
    /// How long the scene lasts.
    pub duration: f64,
    /// Where the camera goes. Two keys at one time are a cut.
    #[serde(default)]
    pub camera: Vec<CameraKey>,
    /// The things that move, by name.
    #[serde(default)]
    pub anchors: BTreeMap<String, Anchor>,
    /// The events that the scene fires.
    #[serde(default)]
    pub cues: Vec<Cue>,
}

/// The camera at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraKey {
    /// The key's time, in seconds.
    #[serde(default)]
    pub time: f64,
    /// The camera's position.
    pub eye: Vec3,
    /// The point that the camera looks at; the origin unless given.
    #[serde(default)]
    pub look: Vec3,
    /// The vertical field of view in degrees; 50 unless given.
    #[serde(default = "default_fov")]
    pub fov: f32,
}

fn default_fov() -> f32 {
    50.0
}

/// Something that moves, which effects and cues can follow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Anchor {
    /// The colour, in linear light, of a stand-in fighter to draw here.
    #[serde(deserialize_with = "color")]
    pub fighter: Option<Vec3>,
    /// The effects that are attached to the anchor from the start.
    pub effects: Vec<String>,
    /// The keys of the anchor's motion.
    pub keys: Vec<AnchorKey>,
}

fn color<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec3>, D::Error> {
    match Option::deserialize(deserializer)? {
        None => Ok(None),
        Some(Value::Vec3(color)) => Ok(Some(DVec3::from(color).as_vec3())),
        Some(_) => Err(de::Error::invalid_value(
            de::Unexpected::Other("this value"),
            &"a colour such as \"#ff3366\"",
        )),
    }
}

/// An anchor at one moment. The amounts are those of [`Stance`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AnchorKey {
    /// The key's time, in seconds.
    pub time: f64,
    /// The anchor's position. A key without one does not affect the path.
    pub position: Option<Vec3>,
    /// The direction that the anchor faces. A key without one does not affect the rotation.
    pub facing: Option<Vec3>,
    /// See [`Stance::punch`].
    pub punch: f32,
    /// See [`Stance::guard`].
    pub guard: f32,
    /// See [`Stance::recoil`].
    pub recoil: f32,
    /// See [`Stance::fallen`].
    pub fallen: f32,
}

/// The pose of a stand-in fighter. Each amount is from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stance {
    /// How far the fighter's arm is thrown.
    pub punch: f32,
    /// How high the fighter's guard is.
    pub guard: f32,
    /// How far the fighter reels back.
    pub recoil: f32,
    /// How far the fighter has fallen.
    pub fallen: f32,
}

/// An event that a scene fires at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    /// When the cue fires, in seconds.
    #[serde(default)]
    pub time: f64,
    /// One of the pack's events, or an effect's name.
    pub event: String,
    /// Where the event happens: in the anchor's frame if there is an anchor, else in the world.
    #[serde(default)]
    pub position: Vec3,
    /// The name of the anchor that the event happens at.
    #[serde(default)]
    pub anchor: Option<String>,
    /// Values for the effects' parameters, by name.
    #[serde(default)]
    pub set: BTreeMap<String, Value>,
    /// Hit-stop and slow motion, one after another: each a time scale and the seconds it lasts.
    #[serde(default)]
    pub slow: Vec<(f64, f64)>,
}

impl Scene {
    /// The time scale at `time`: that of the latest cue whose slow motion is still running, or else
    /// 1.
    pub fn speed(&self, time: f64) -> f64 {
        self.speed_after(self.cues.partition_point(|cue| cue.time <= time), time)
    }

    pub(crate) fn speed_after(&self, cues: usize, time: f64) -> f64 {
        let slowed = self.cues[..cues].iter().rev().find_map(|cue| {
            let mut end = cue.time;
            cue.slow.iter().find(|(_, seconds)| {
                end += seconds;
                time < end
            })
        });
        slowed.map_or(1.0, |&(speed, _)| speed)
    }

    /// The camera at `time`, if the scene has one.
    pub fn camera(&self, time: f64) -> Option<CameraKey> {
        let numbers = |&CameraKey { eye, look, fov, .. }: &CameraKey| {
            Some([eye.x, eye.y, eye.z, look.x, look.y, look.z, fov])
        };
        let [x, y, z, look @ .., fov] =
            KeyWindow::at(&self.camera, time, |key| key.time, numbers)?.value();
        Some(CameraKey { time, eye: Vec3::new(x, y, z), look: look.into(), fov })
    }
}

impl Anchor {
    /// The anchor's position at `time`, and the rotation that turns -Z to the way that it faces,
    /// without roll.
    pub fn pose(&self, time: f64) -> (Vec3, Quat) {
        let position = self.window(time, |key| Some(key.position?.to_array()));
        let angles = self.window(time, |key| {
            let Vec3 { x, y, z } = key.facing?;
            // Subtracting from 0 keeps a vertical facing's yaw at 0, where -0 would make it pi.
            Some([(0.0 - x).atan2(0.0 - z), y.atan2(x.hypot(z))])
        });
        let [yaw, pitch] = angles.map_or([0.0; 2], |angles| angles.unwrap_angle(0).value());
        let position = position.map_or(Vec3::ZERO, |position| position.value().into());
        (position, Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch))
    }

    /// The pose of the anchor's fighter at `time`.
    pub fn stance(&self, time: f64) -> Stance {
        let amounts = self.window(time, |key| Some([key.punch, key.guard, key.recoil, key.fallen]));
        let [punch, guard, recoil, fallen] = amounts.map_or([0.0; 4], |amounts| amounts.value());
        Stance { punch, guard, recoil, fallen }
    }

    fn window<const N: usize>(
        &self,
        time: f64,
        value: impl Fn(&AnchorKey) -> Option<[f32; N]>,
    ) -> Option<KeyWindow<N>> {
        KeyWindow::at(&self.keys, time, |key| key.time, value)
    }
}
