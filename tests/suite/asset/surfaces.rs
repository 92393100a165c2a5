//! The built-in solids, and points spread over a surface.

use std::collections::HashSet;

use mizzle::{
    asset::{Model, Point},
    glam::{Vec3, vec3},
};

/// Triangles of area 1 at z = 0 and area 3 at z = 1, with one of no area between them. A vertex's
/// colour is its position.
fn two_triangles() -> Model {
    let small = [vec3(0.0, 0.0, 0.0), vec3(2.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0)];
    let large = [vec3(0.0, 0.0, 1.0), vec3(2.0, 0.0, 1.0), vec3(0.0, 3.0, 1.0)];
    let vertex = |position| Point { position, normal: Vec3::Z, color: position };
    let vertices = small.into_iter().chain(large).map(vertex).collect();
    Model { vertices, indices: vec![0, 1, 2, 0, 3, 3, 3, 4, 5] }
}

#[test]
fn points_are_spread_by_area_and_so_are_the_first_few() {
    let points = two_triangles().sample(4000);
    for (count, tolerance) in [(4000, 0.005), (100, 0.03)] {
        let share = |is_inside: fn(Vec3) -> bool| {
            points[..count].iter().filter(|point| is_inside(point.position)).count() as f32
                / count as f32
        };
        assert!((share(|at| at.z < 0.5) - 0.25).abs() < tolerance);
        // Past the middle of two sides lies a quarter of a triangle.
        assert!((share(|at| at.x > 1.0) - 0.25).abs() < tolerance);
        assert!((share(|at| at.y > 1.5) - 0.75 * 0.25).abs() < tolerance);
    }
    assert_eq!(points[..100], two_triangles().sample(100));
}

#[test]
fn points_leave_no_stripes_on_a_surface_of_many_triangles() {
    // A square 30 across, of 1,800 triangles, with four points to each sixteenth of a unit square.
    let corner = |nth: u32| vec3((nth % 31) as f32, (nth / 31) as f32, 0.0);
    let vertex = |nth| Point { position: corner(nth), normal: Vec3::Z, color: Vec3::ONE };
    let square = |nth: u32| [0, 1, 32, 0, 32, 31].map(|corner| nth + nth / 30 + corner);
    let indices = (0..900).flat_map(square).collect();
    let model = Model { vertices: (0..31 * 31).map(vertex).collect(), indices };
    let cell = |point: &Point| (point.position * 4.0).as_uvec3();
    let reached: HashSet<_> = model.sample(4 * 120 * 120).iter().map(cell).collect();
    // Random points would miss one cell in e^4, which is 264 of them.
    assert!(reached.len() > 120 * 120 - 264, "{} cells have a point", reached.len());
}

#[test]
fn points_lie_on_the_surface_with_its_colour_and_normal() {
    for Point { position, normal, color } in two_triangles().sample(500) {
        let Vec3 { x, y, z } = position;
        assert!((z - z.round()).abs() < 1e-6);
        assert!(x >= 0.0 && y >= 0.0 && x / 2.0 + y / (1.0 + 2.0 * z) < 1.0 + 1e-6);
        assert!(color.abs_diff_eq(position, 1e-6) && normal.abs_diff_eq(Vec3::Z, 1e-6));
    }
}

#[test]
fn the_solids_are_closed_one_across_and_face_outward() {
    // A dodecagon of radius r has area 3 r^2. The sphere is twice three frustums of those.
    let frustum = |low: f32, high: f32| {
        let [(a, bottom), (b, top)] = [low, high].map(|angle| angle.to_radians().sin_cos());
        (b - a) * (bottom * bottom + bottom * top + top * top) / 8.0
    };
    let sphere = 2.0 * (frustum(0.0, 30.0) + frustum(30.0, 60.0) + frustum(60.0, 90.0));
    let solids = [Model::cube(), Model::cylinder(), Model::cone(), Model::sphere()];
    for (model, expected) in solids.into_iter().zip([1.0, 0.75, 0.25, sphere]) {
        let mut volume = 0.0;
        for triangle in model.indices.as_chunks::<3>().0 {
            let corners = triangle.map(|index| model.vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| corner.position);
            volume += a.dot(b.cross(c)) / 6.0;
            let face = (b - a).cross(c - a).normalize();
            assert!(corners.iter().all(|corner| corner.normal.dot(face) > 0.8));
        }
        assert!((volume - expected).abs() < 1e-5, "{volume} is not {expected}");
        let reach = model.vertices.iter().map(|point| point.position.abs()).reduce(Vec3::max);
        assert!(reach.unwrap().abs_diff_eq(Vec3::splat(0.5), 1e-6));
    }
}
