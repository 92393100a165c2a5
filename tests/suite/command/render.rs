//! `render`, and the library's export under it.

use std::{io::Cursor, ops::ControlFlow};

use image::{
    AnimationDecoder, DynamicImage, GenericImageView,
    codecs::{gif::GifDecoder, png::PngDecoder},
};
use mizzle::{
    Pack,
    stage::{
        Backdrop, Gpu,
        export::{Export, ExportError, Frames, Framing, Setup},
    },
};

use super::Harness;

/// A flat square, one metre across, that leaves x = -1.5 at a metre a second.
const SQUARE: &str = "emitter a {
    burst = 1
    born { position.x = -1.5; velocity.x = 1; life = 9; size = 1; color = (4, 0.25, 0) }
    draw sprite { shade { } }
}";

/// With this, a metre is 8 pixels.
const VIEW: &str = "--stage black --size 32x16 --eye 0,0,1 --look 0,0,0 --fov 90";

fn picture(harness: &Harness, path: &str) -> DynamicImage {
    image::load_from_memory(&harness.read(path)).unwrap()
}

/// The first and last column that the square covers.
fn columns(picture: &impl GenericImageView<Pixel = image::Rgba<u8>>) -> [u32; 2] {
    let lit: Vec<_> = (0..picture.width()).filter(|&x| picture.get_pixel(x, 8)[0] > 127).collect();
    [lit[0], lit[lit.len() - 1]]
}

#[test]
fn a_still_has_the_light_where_the_camera_sees_it() {
    let harness = Harness::new(&[("a.fx", SQUARE)]);
    harness.ok(&format!("render a.fx --time 2 {VIEW} -o new/a.PNG"));
    let png = picture(&harness, "new/a.PNG");
    assert_eq!((png.dimensions(), columns(&png)), ((32, 16), [16, 23]));
    assert_eq!(
        [png.get_pixel(20, 8).0, png.get_pixel(4, 8).0],
        [[255, 137, 0, 255], [0, 0, 0, 255]]
    );
    harness.ok("render a.fx --time 2 --stage black --size 32x16 --eye -0,0,-5 --look 0,0,0 --ortho 2 -o b.exr");
    assert_eq!(picture(&harness, "b.exr").into_rgb32f()[(12, 8)].0, [4.0, 0.25, 0.0]);
}

#[test]
fn a_sheet_runs_in_reading_order_and_keeps_linear_light() {
    let harness = Harness::new(&[("a.fx", SQUARE)]);
    harness.ok(&format!("render a.fx --duration 4 --sheet 2x2 {VIEW} -o a.exr"));
    let sheet = picture(&harness, "a.exr");
    let cells =
        [(0, 0), (32, 0), (0, 16), (32, 16)].map(|(x, y)| columns(&*sheet.view(x, y, 32, 16)));
    assert_eq!((sheet.dimensions(), cells), ((64, 32), [[0, 7], [8, 15], [16, 23], [24, 31]]));
    assert_eq!(sheet.into_rgb32f()[(60, 24)].0, [4.0, 0.25, 0.0]);
}

#[test]
fn every_kind_of_animation_has_the_same_frames() {
    let harness = Harness::new(&[("a.fx", SQUARE)]);
    for output in ["a.gif", "a.png", "frames/a_##.png"] {
        harness.ok(&format!("render a.fx --time 1 --duration 0.5 --rate 8 {VIEW} -o {output}"));
    }
    let expected = [[8, 15], [9, 16], [10, 17], [11, 18]];
    assert_eq!(
        [0, 1, 2, 3].map(|n| columns(&picture(&harness, &format!("frames/a_0{n}.png")))),
        expected
    );
    assert!(!harness.has("frames/a_04.png"));
    let gif = GifDecoder::new(Cursor::new(harness.read("a.gif"))).unwrap().into_frames();
    let png =
        PngDecoder::new(Cursor::new(harness.read("a.png"))).unwrap().apng().unwrap().into_frames();
    for frames in [gif, png].map(|frames| frames.collect_frames().unwrap()) {
        assert_eq!(frames.iter().map(|it| columns(it.buffer())).collect::<Vec<_>>(), expected);
        let length: std::time::Duration =
            frames.iter().map(|it| std::time::Duration::from(it.delay())).sum();
        assert_eq!(length.as_millis(), 500);
    }
}

#[test]
fn a_scene_gives_the_camera_unless_a_flag_does() {
    let scene = r#"(duration: 3, camera: [(eye: (0, 0, 1), fov: 90)], cues: [(event: "a")])"#;
    let harness = Harness::new(&[("a.fx", SQUARE), ("scenes/s.ron", scene)]);
    for (flags, expected) in [("", [16, 23]), ("--eye 0,0,2", [16, 19])] {
        harness.ok(&format!(
            "render . --scene s --time 2 --stage black --size 32x16 {flags} -o a.png"
        ));
        assert_eq!(columns(&picture(&harness, "a.png")), expected);
    }
}

#[test]
fn a_cancelled_export_leaves_the_old_file() {
    let harness = Harness::new(&[("a.gif", "old")]);
    let pack = Pack::from_files([("a.fx", SQUARE)]).unwrap();
    let export = Export {
        backdrop: Backdrop::Black,
        framing: Framing { size: [8, 8], ..Framing::default() },
        frames: Frames::Animation { duration: 1.0, rate: 10.0 },
        ..Export::new(Setup::new(&pack))
    };
    let mut shares = Vec::new();
    let saved =
        export.save(&Gpu::open().unwrap(), &pack, &harness.folder.path().join("a.gif"), |share| {
            shares.push(share);
            if share < 0.5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
    assert!(matches!(saved, Err(ExportError::Cancelled)) && shares.len() > 5 && shares.is_sorted());
    assert_eq!(harness.read("a.gif"), b"old");
}
