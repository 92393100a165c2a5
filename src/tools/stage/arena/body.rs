//! A boxer's figure, as limbs over the joints of a pose.

use glam::{Affine3A, Vec3, vec3};

use super::pose::{Chain, Pose};
use super::shapes::{Material, Shapes};

const SKINS: [Vec3; 4] = [
    vec3(0.2, 0.1, 0.06),
    vec3(0.11, 0.055, 0.034),
    vec3(0.23, 0.13, 0.085),
    vec3(0.16, 0.085, 0.05),
];

struct Outfit {
    skin: Material,
    cloth: Material,
    leather: Material,
    dark: Material,
    trim: Material,
}

pub fn build(shapes: &mut Shapes, pose: &Pose, color: Vec3, fighter_index: usize) {
    let color = if color.is_finite() { color.max(Vec3::ZERO) } else { Vec3::ONE };
    let material =
        |base, glow, gloss| Material { color: base, glow, rim: color * 0.8 + 0.05, gloss };
    let outfit = Outfit {
        skin: Material {
            rim: color * 0.45 + 0.04,
            ..material(SKINS[fighter_index % SKINS.len()], 0.0, 0.5)
        },
        cloth: material(color * 0.16, 0.08, 0.4),
        leather: material(color * 0.5, 0.35, 0.9),
        dark: material(Vec3::splat(0.015), 0.0, 0.15),
        trim: material(Vec3::splat(0.36), 0.05, 0.1),
    };
    trunk(shapes, pose, &outfit);
    head(shapes, pose.head, &outfit);
    for side in 0..2 {
        arm(shapes, pose.arms[side], &outfit);
        leg(shapes, pose.legs[side], pose.toes[side], &outfit);
    }
}

/// A limb's end, from a point and a radius in a joint's frame.
fn end(frame: Affine3A, [x, y, z, radius]: [f32; 4]) -> (Vec3, f32) {
    (frame.transform_point3(vec3(x, y, z)), radius)
}

fn trunk(shapes: &mut Shapes, pose: &Pose, outfit: &Outfit) {
    let Pose { pelvis, chest, head, .. } = *pose;
    let forwards = chest.transform_vector3(Vec3::Z);
    let (waist, ribs) = (end(pelvis, [0.0, 0.1, 0.0, 0.138]), end(chest, [0.0, -0.13, 0.0, 0.22]));
    shapes.limb(waist, ribs, outfit.skin).squash(forwards, 0.68);
    for side in [-1.0, 1.0] {
        let pectoral = [[0.06, -0.115, 0.08, 0.088], [0.13, -0.08, 0.055, 0.078]];
        let trapezius = [[0.02, 0.06, -0.03, 0.055], [0.19, 0.0, -0.01, 0.055]];
        for ends in [pectoral, trapezius] {
            let [from, to] = ends.map(|[x, y, z, radius]| end(chest, [x * side, y, z, radius]));
            shapes.limb(from, to, outfit.skin).squash(forwards, 0.8);
        }
    }
    shapes.limb(
        end(chest, [0.0, 0.0, 0.0, 0.07]),
        end(head, [0.0, -0.05, -0.02, 0.058]),
        outfit.skin,
    );

    let hips = [-0.05, 0.05].map(|x| end(pelvis, [x, -0.01, 0.0, 0.132]));
    shapes.limb(hips[0], hips[1], outfit.cloth);
    let belt = [-0.035, 0.035].map(|x| end(pelvis, [x, 0.085, 0.005, 0.13]));
    shapes.limb(belt[0], belt[1], outfit.trim).squash(pelvis.transform_vector3(Vec3::Y), 0.45);
}

fn head(shapes: &mut Shapes, head: Affine3A, outfit: &Outfit) {
    let [left, up] = [Vec3::X, Vec3::Y].map(|axis| head.transform_vector3(axis));
    let mut shape = |from, to, material, (axis, share)| {
        shapes.limb(end(head, from), end(head, to), material).squash(axis, share);
    };
    shape([0.0, 0.02, 0.0, 0.105], [0.0, -0.065, 0.04, 0.066], outfit.skin, (left, 0.88));
    shape([0.0, 0.04, -0.025, 0.104], [0.0, 0.095, 0.045, 0.066], outfit.dark, (left, 0.92));
    shape([0.0, 0.04, -0.012, 0.106], [0.0, 0.045, 0.012, 0.106], outfit.leather, (up, 0.3));
    shape([0.0, 0.01, 0.095, 0.012], [0.0, -0.025, 0.108, 0.017], outfit.skin, (left, 1.0));
}

fn arm(shapes: &mut Shapes, [shoulder, elbow, wrist]: Chain, outfit: &Outfit) {
    let upper = |t, radius| (shoulder.lerp(elbow, t), radius);
    let lower = |t, radius| (elbow.lerp(wrist, t), radius);
    shapes.limb(upper(0.02, 0.09), upper(0.55, 0.074), outfit.skin);
    shapes.limb(upper(0.55, 0.074), upper(1.0, 0.06), outfit.skin);
    shapes.limb(lower(0.0, 0.06), lower(0.85, 0.046), outfit.skin);
    shapes.limb(lower(0.74, 0.054), lower(0.9, 0.058), outfit.trim);
    shapes.limb(lower(1.0, 0.072), lower(1.24, 0.098), outfit.leather);
}

fn leg(shapes: &mut Shapes, [hip, knee, ankle]: Chain, toe: Vec3, outfit: &Outfit) {
    let thigh = |t, radius| (hip.lerp(knee, t), radius);
    let shin = |t, radius| (knee.lerp(ankle, t), radius);
    shapes.limb(thigh(0.0, 0.115), thigh(0.45, 0.116), outfit.cloth);
    shapes.limb(thigh(0.5, 0.098), thigh(1.0, 0.069), outfit.skin);
    shapes.limb(shin(0.0, 0.069), shin(0.3, 0.074), outfit.skin);
    shapes.limb(shin(0.3, 0.074), shin(0.7, 0.052), outfit.skin);
    shapes.limb(shin(0.6, 0.066), shin(0.64, 0.065), outfit.trim);
    shapes.limb(shin(0.68, 0.065), shin(1.0, 0.055), outfit.cloth);
    shapes.limb((ankle, 0.065), (toe, 0.045), outfit.cloth);
}
