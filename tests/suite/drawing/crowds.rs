//! Small quads through the compute rasterizer, against the same quads from the raster hardware.

use mizzle::glam::Vec3;
use mizzle::stage::{Gpu, Shot};
use mizzle::{Options, Spawn, tools::explain, wgpu};

use crate::generator::{crowd, programs};
use crate::rig::{Picture, Rig, assert_near, gpu, pack};

#[test]
fn the_rasterizer_gives_the_picture_that_hardware_quads_do() {
    // Some are too large for the kernel, some cross the near plane, and a wall hides others.
    let text = "emitter wall { burst = 1; draw mesh { size = 1; scale = (2, 9, 0.1); color = 0 } }
        emitter a { count = 66000; born { position = in_box((6, 4, 7)); velocity = on_sphere(9); size = 0.02 + pow(rand(), 12) * 2 }
            draw sprite { visible = index % 128 == 0; angle = rand(0, tau); color = (1, 0, 0) }
            draw streak { visible = index % 256 == 1; size *= 0.3; stretch = 0.1; shade { color = (0, uv.x + 1, 1 - abs(uv.y)) * 0.5 } } }";
    let pack = pack(text);
    let notes = explain(&pack, "test", &pack.tiers()[0], None).unwrap().remove(1).rewrites;
    assert_eq!(
        notes.iter().filter(|note| note.contains("through the compute rasterizer")).count(),
        2
    );
    let shot = Shot {
        size: [150, 90],
        eye: Vec3::new(1.0, 1.0, 6.0),
        look: Vec3::ZERO,
        ..Shot::default()
    };
    let picture = |gpu, rewrites| {
        let mut rig = Rig::on(gpu, &pack, Options { rewrites, ..Options::default() });
        rig.start(Spawn::default());
        (rig.shoot(&shot), rig.fx.usage().drawing_bytes)
    };
    let (hardware, plain_bytes) = picture(gpu(), false);
    for gpu in [gpu(), Gpu::open_with(wgpu::Limits::default()).unwrap()] {
        let (rasterized, bytes) = picture(gpu, true);
        assert!(hardware.lit() > 2000 && bytes > plain_bytes);
        (0..3).for_each(|channel| {
            assert_near(rasterized.sum()[channel] / hardware.sum()[channel], 1.0, 0.005)
        });
        assert!(pixels_apart(&hardware, &rasterized) < 40);
    }
}

#[test]
fn generated_crowds_look_the_same_through_the_rasterizer() {
    let shot =
        Shot { size: [96, 96], eye: Vec3::new(1.0, 1.0, 7.0), look: Vec3::ZERO, ..Shot::default() };
    let mut lit = 0;
    for text in (0..programs(200) as u64 / 64).map(crowd) {
        let [rasterized, hardware] = [true, false].map(|rewrites| {
            let mut rig = Rig::on(gpu(), &pack(&text), Options { rewrites, ..Options::default() });
            rig.start(Spawn::default());
            rig.shoot(&shot)
        });
        let apart = pixels_apart(&hardware, &rasterized);
        assert!(apart <= 10 + hardware.lit() / 50, "{apart} of {}\n{text}", hardware.lit());
        lit += hardware.lit();
    }
    assert!(lit > 500);
}

/// How many channels of pixels differ by more than rounding does.
fn pixels_apart(hardware: &Picture, rasterized: &Picture) -> usize {
    let pairs = hardware.0.iter().zip(rasterized.0.iter());
    pairs.filter(|(a, b)| (*a - *b).abs() > 0.01 + *a * 0.01).count()
}
