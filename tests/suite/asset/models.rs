//! glTF models.

use base64::{Engine, prelude::BASE64_STANDARD};
use mizzle::{
    Pack,
    asset::{DecodeError, FileError, Model},
    glam::{Vec3, vec3},
};
use serde_json::{Value, json};

use crate::pack::{assert_refused, folder, write};

const CORNERS: [Vec3; 4] = [Vec3::ZERO, Vec3::X, Vec3::Y, vec3(1.0, 1.0, 0.0)];

/// The corners of a unit square, a colour for each, and the indices of its first triangle.
fn buffer() -> Vec<u8> {
    [bytemuck::cast_slice(&CORNERS), &[255, 51, 255, 255].repeat(4)[..], &[0, 1, 2, 0]].concat()
}

/// One triangle that faces +Z, with each change made at its JSON pointer.
fn document(changes: &[(&str, Value)]) -> Value {
    let mut document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 2}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 0.5, 1]}}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5121, "count": 4, "type": "VEC4", "normalized": true},
            {"bufferView": 2, "componentType": 5121, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 48},
            {"buffer": 0, "byteOffset": 48, "byteLength": 16},
            {"buffer": 0, "byteOffset": 64, "byteLength": 3},
        ],
        "buffers": [{"byteLength": 68}],
    });
    for (pointer, value) in changes {
        let (parent, field) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[field] = value.clone();
    }
    document
}

fn glb(changes: &[(&str, Value)]) -> Vec<u8> {
    let mut text = document(changes).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + 68), word(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &word(68), b"BIN\0", &buffer()].concat()
}

fn decode(changes: &[(&str, Value)]) -> Result<Model, DecodeError> {
    Model::decode(&glb(changes), |name| panic!("asked for {name}"))
}

#[track_caller]
fn assert_triangles(model: &Model, corners: &[Vec3], normal: Vec3) {
    assert_eq!(model.indices.len(), corners.len());
    for (&index, &corner) in model.indices.iter().zip(corners) {
        let found = model.vertices[index as usize];
        assert!(found.position.abs_diff_eq(corner, 1e-5), "{found:?} is not at {corner}");
        assert!(found.normal.abs_diff_eq(normal, 1e-5), "{found:?} does not face {normal}");
    }
}

#[test]
fn nodes_place_a_mesh_inside_their_parents() {
    let half = 0.5_f32.sqrt();
    let nodes = json!([
        {"translation": [0, 5, 0], "rotation": [0, half, 0, half], "children": [1]},
        {"scale": [2, 3, 1], "mesh": 0},
    ]);
    let corners = [vec3(0.0, 5.0, 0.0), vec3(0.0, 5.0, -2.0), vec3(0.0, 8.0, 0.0)];
    assert_triangles(&decode(&[("/nodes", nodes)]).unwrap(), &corners, Vec3::X);
}

#[test]
fn a_mirrored_mesh_still_faces_outward() {
    let model = decode(&[("/nodes/0/scale", json!([-1, 1, 1]))]).unwrap();
    assert_triangles(&model, &[Vec3::ZERO, Vec3::Y, Vec3::NEG_X], Vec3::Z);
}

#[test]
fn given_normals_stay_square_to_a_stretched_surface() {
    let normals = ("/meshes/0/primitives/0/attributes/NORMAL", json!(0));
    let model = decode(&[normals, ("/nodes/0/scale", json!([-4, 3, 1]))]).unwrap();
    // (1, 1, 0) divided by the scale.
    assert!(model.vertices[3].normal.abs_diff_eq(vec3(-0.6, 0.8, 0.0), 1e-6));
}

#[test]
fn strips_and_coloured_point_clouds_are_read() {
    let strip = json!([{"attributes": {"POSITION": 0}, "mode": 5}]);
    let model = decode(&[("/meshes/0/primitives", strip)]).unwrap();
    assert_triangles(&model, &[0, 1, 2, 1, 3, 2].map(|corner| CORNERS[corner]), Vec3::Z);

    let cloud = json!([{"attributes": {"POSITION": 0, "COLOR_0": 1}, "mode": 0, "material": 0}]);
    let points = decode(&[("/meshes/0/primitives", cloud)]).unwrap().sample(100);
    assert!(points.iter().map(|point| point.position).eq(CORNERS));
    assert!(points.iter().all(|point| point.color.abs_diff_eq(vec3(1.0, 0.2, 0.5), 1e-6)));
}

#[test]
fn a_sparse_array_replaces_some_elements() {
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": 2, "byteOffset": 2, "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 36},
    });
    let model = decode(&[("/accessors/0/sparse", sparse)]).unwrap();
    assert_triangles(&model, &[0, 1, 3].map(|corner| CORNERS[corner]), Vec3::Z);
}

#[test]
fn a_buffer_may_be_embedded_or_a_file_of_the_pack() {
    let gltf = |uri: &str| document(&[("/buffers/0/uri", json!(uri))]).to_string();
    let embedded = format!("data:;base64,{}", BASE64_STANDARD.encode(buffer()));
    let root = folder(&[
        ("aura.fx", r#"param body = points("art/linked.gltf")"#),
        ("art/linked.gltf", &gltf("my%20data.bin")),
        ("art/embedded.gltf", &gltf(&embedded)),
        ("art/leaving.gltf", &gltf("../../data.bin")),
    ]);
    write(root.path(), "art/my data.bin", buffer());
    let pack = Pack::load(root.path()).unwrap();
    for path in ["art/linked.gltf", "art/embedded.gltf"] {
        assert_triangles(&pack.model(path).unwrap(), &CORNERS[..3], Vec3::Z);
    }
    assert_refused(pack.model("art/leaving.gltf"), "outside the pack");
    let emptied = pack.with_file("art/my data.bin", "").unwrap();
    assert_refused(emptied.model("art/linked.gltf"), "past the end of its buffer");

    let lone = Pack::load(root.path().join("aura.fx")).unwrap();
    assert!(lone.files().any(|(path, _)| path == "art/my data.bin"));
}

#[test]
fn faulty_models_are_refused() {
    for (pointer, value, words) in [
        ("/nodes/0/children", json!([0]), "do not form a tree"),
        ("/nodes/0/mesh", json!(7), "a part that it does not have"),
        ("/nodes/0/scale", json!([1e39, 1, 1]), "not finite"),
        ("/accessors/0/count", json!(2), "a vertex that it does not have"),
        ("/accessors/0/count", json!(5), "past the end"),
        ("/accessors/0/count", json!(1_u64 << 40), "too large"),
        ("/accessors/0/type", json!("VEC2"), "wrong type"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end"),
        ("/meshes/0/primitives/0/mode", json!(1), "no triangles or points"),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "without compression"),
    ] {
        assert_refused(decode(&[(pointer, value)]), words);
    }
}

#[test]
fn a_small_file_cannot_ask_for_endless_work() {
    let changes = [
        ("/accessors/0/bufferView", Value::Null),
        ("/accessors/0/count", json!(100_000)),
        ("/nodes", json!(vec![json!({"mesh": 0}); 10_000])),
        ("/scenes/0/nodes", (0..10_000).collect()),
    ];
    assert_refused(decode(&changes), "too large");
    let nodes = format!(r#"{{"nodes": [{}{{}}]}}"#, "{},".repeat(1_100_000));
    assert_refused(
        Model::decode(nodes.as_bytes(), |_| Err(FileError::NotAFile(String::new()))),
        "1048576 values",
    );
}

#[test]
fn no_cut_or_changed_byte_panics() {
    let whole = glb(&[]);
    let decode = |bytes: &[u8]| Model::decode(bytes, |_| Err(FileError::NotAFile(String::new())));
    for at in 0..whole.len() {
        assert!(decode(&whole[..at]).is_err(), "cut at {at}");
        for byte in [0, b'9', 0xff] {
            let mut damaged = whole.clone();
            damaged[at] = byte;
            let points = decode(&damaged).unwrap_or_default().sample(3);
            assert!(points.iter().all(|point| point.position.is_finite()));
        }
    }
}
