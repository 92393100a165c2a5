//! The positions of a fighter's joints, from its punch, guard, recoil and fall.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec3, vec3};

use crate::stage::Fighter;

const ARM_BONE: f32 = 0.31;
const LEG_BONE: f32 = 0.44;
/// Bounces a second while standing.
const BOB_RATE: f64 = 1.5;

/// Shoulder, elbow and wrist; or hip, knee and ankle.
pub type Chain = [Vec3; 3];

/// A fighter in the world. In each frame +Z is forwards and +X is the fighter's left.
pub struct Pose {
    pub pelvis: Affine3A,
    /// The chest's origin is between the shoulders.
    pub chest: Affine3A,
    pub head: Affine3A,
    pub arms: [Chain; 2],
    pub legs: [Chain; 2],
    pub toes: [Vec3; 2],
}

impl Pose {
    /// Returns `None` if the position is not finite. `fighter_index` offsets the phase of the idle
    /// bob.
    pub fn new(fighter: &Fighter, time: f64, fighter_index: usize) -> Option<Self> {
        let &Fighter { position, facing, punch, guard, recoil, fallen, .. } = fighter;
        let amount = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        let fallen = amount(fallen);
        let standing = 1.0 - fallen;
        let [punch, guard, recoil] = [punch, guard, recoil].map(|value| amount(value) * standing);
        let phase = (time * BOB_RATE + fighter_index as f64 * 0.37).rem_euclid(1.0) as f32;
        let bob = (phase * 2.0 * PI).sin() * 0.016 * standing;

        // An orthodox stance: the left side leads, and the right hand throws a cross.
        let crouch = (0.06 + 0.07 * guard + 0.04 * punch) * standing;
        let hips = vec3(0.0, 0.96 - crouch + bob, 0.15 * punch - 0.15 * recoil);
        let twist = -0.45 * standing + 1.05 * punch + 0.25 * guard;
        let lean = 0.14 * standing + 0.2 * punch + 0.2 * guard - 0.6 * recoil;
        let pelvis = joint(hips, 0.0, twist * 0.6);
        let spine = joint(hips, lean, twist);
        let chest = spine * Affine3A::from_translation(Vec3::Y * 0.5);
        let nod = lean * 0.5 + 0.25 * guard - 0.45 * recoil;
        let head = joint(chest.transform_point3(vec3(0.0, 0.21, 0.03)), nod, 0.6 * fallen);
        let face = Vec3::from(head.translation);

        let arms = [1.0, -1.0].map(|side: f32| {
            let shoulder = chest.transform_point3(vec3(0.225 * side, -0.01, 0.0));
            let leads = side > 0.0;
            let ready = if leads { vec3(0.15, -0.2, 0.36) } else { vec3(-0.13, -0.22, 0.19) };
            let thrown = if leads { vec3(0.17, -0.2, 0.08) } else { vec3(-0.03, -0.13, 0.8) };
            let wrist = (face + ready + Vec3::Y * bob)
                .lerp(face + vec3(0.085 * side, -0.14, 0.2), guard)
                .lerp(face + thrown, punch)
                .lerp(shoulder + vec3(0.25 * side, -0.12 + 0.12 * side, 0.4), recoil)
                .lerp(shoulder + vec3(0.48 * side, 0.1 + 0.25 * side, -0.03), fallen);
            two_bone_ik(shoulder, wrist, ARM_BONE, vec3(0.35 * side, -1.0, -0.1 * standing))
        });
        let legs = [1.0, -1.0].map(|side: f32| {
            let hip = pelvis.transform_point3(vec3(0.095 * side, -0.03, 0.0));
            let heel = if side > 0.0 { 0.0 } else { 0.03 + 0.06 * punch };
            let ankle = vec3(0.19 * side, 0.085 + heel, 0.26 * side)
                .lerp(vec3(0.22 * side, 0.12 + 0.07 * side, -0.06), fallen);
            two_bone_ik(hip, ankle, LEG_BONE, vec3(0.25 * side, 0.0, 1.0))
        });
        let toes = legs.map(|[.., ankle]| {
            let toe = ankle + vec3(ankle.x.signum() * 0.04, 0.0, 0.15);
            toe.with_y(0.045 + (ankle.y - 0.045) * fallen)
        });

        // The fall pivots at the heels, and ends with the back on the floor.
        let yaw = if facing.is_finite() { facing.x.atan2(facing.z) } else { 0.0 };
        let world = joint(position + Vec3::Y * 0.13 * fallen, 0.0, yaw)
            * Affine3A::from_rotation_x(-FRAC_PI_2 * fallen);
        let to_world = |point| world.transform_point3(point);
        (position.is_finite() && phase.is_finite()).then(|| Self {
            pelvis: world * pelvis,
            chest: world * chest,
            head: world * head,
            arms: arms.map(|chain| chain.map(to_world)),
            legs: legs.map(|chain| chain.map(to_world)),
            toes: toes.map(to_world),
        })
    }

    /// A line on the floor from each foot to the shadow of the head.
    pub fn shadows(&self, towards_light: Vec3) -> [[Vec3; 2]; 2] {
        let cast = |point: Vec3| point - towards_light * (point.y / towards_light.y);
        self.legs.map(|[.., ankle]| [ankle, cast(self.head.translation.into())])
    }
}

/// A frame that turns about the vertical and then leans forwards.
fn joint(origin: Vec3, lean: f32, turn: f32) -> Affine3A {
    let rotation = Quat::from_rotation_x(lean) * Quat::from_rotation_y(turn);
    Affine3A::from_rotation_translation(rotation, origin)
}

/// Two-bone inverse kinematics: equal bones from `root` towards `target`, bent towards `bend`.
fn two_bone_ik(root: Vec3, target: Vec3, bone: f32, bend: Vec3) -> Chain {
    let span = (target - root).clamp_length_max(bone * 1.99);
    let outwards = bend.reject_from(span).normalize_or_zero();
    let bulge = (bone * bone - span.length_squared() / 4.0).sqrt();
    [root, root + span / 2.0 + outwards * bulge, root + span]
}
