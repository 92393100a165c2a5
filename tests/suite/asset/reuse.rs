//! An effect is compiled again only when a file that it reads has changed.

use mizzle::{Loader, Options, Pack};

use crate::rig::shipped;

/// One triangle, whose nine coordinates are in `triangle.bin`.
const TRIANGLE: &str = r#"{
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"uri": "triangle.bin", "byteLength": 36}]
}"#;

fn corners(size: f32) -> Vec<u8> {
    [0.0, 0.0, 0.0, size, 0.0, 0.0, 0.0, size, 0.0].into_iter().flat_map(f32::to_le_bytes).collect()
}

fn png(grey: u8) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::GrayImage::from_pixel(1, 1, [grey].into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn an_effect_with_an_asset_is_reused_until_the_asset_changes() {
    let textured =
        "emitter a { burst = 1; draw sprite { shade { color = sample(\"a.png\", uv) } } }";
    let mesh = "emitter a { burst = 1; draw mesh { shape = \"triangle.gltf\" } }";
    let points = "param body = points(\"triangle.gltf\", 8)
        emitter a { burst = 1; born { position = body[index].position } }";
    for (text, read, unread) in [
        (textured, ("a.png", png(9)), ("triangle.bin", corners(2.0))),
        (mesh, ("triangle.bin", corners(2.0)), ("a.png", png(9))),
        (points, ("triangle.bin", corners(2.0)), ("a.png", png(9))),
    ] {
        let read_afresh = || {
            let files = [
                ("a.fx", text.into()),
                ("a.png", png(0)),
                ("triangle.gltf", TRIANGLE.into()),
                ("triangle.bin", corners(1.0)),
            ];
            Pack::from_files(files).unwrap()
        };
        let loader = Loader::new(None, None, Options::default());
        let load = |pack: &Pack| loader.load(pack, &pack.tiers()[0]).strict().unwrap();
        let pack = read_afresh();
        let first = load(&pack);
        let is_reused = |pack: Pack| load(&pack).has_effects_of(&first);
        assert!(is_reused(pack.clone()) && is_reused(read_afresh()), "{text}");
        assert!(is_reused(pack.with_file(unread.0, unread.1).unwrap()), "{text}");
        assert!(!is_reused(pack.with_file(read.0, read.1).unwrap()), "{text}");
    }
}

#[test]
fn loading_the_gallery_again_compiles_nothing() {
    let loader = Loader::new(None, None, Options::default());
    let [first, second] = [(); 2].map(|()| {
        let pack = shipped("gallery");
        loader.load(&pack, &pack.tiers()[0]).strict().unwrap()
    });
    assert!(second.has_effects_of(&first));
}
