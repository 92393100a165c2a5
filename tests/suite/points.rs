//! `draw points`, against a plain rasterizer on the CPU.

mod blur;
mod exact;
mod lists;
mod screen;
mod targets;

use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_STANDARD};
use mizzle::{
    Backend, Effects, Options, Pack, Spawn, Target,
    asset::Point,
    glam::Vec3,
    stage::{Gpu, TARGET},
    wgpu::Limits,
};
use serde_json::json;

use crate::rig::{self, DT};

/// Each way that a point can reach the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Path {
    /// All that the adapter has, 64-bit atomics among it.
    Native,
    /// WebGPU's default limits, and no features.
    Portable,
    /// Bindings so small that particles take several pages, and the picture several bands.
    Cramped,
    /// WebGL2's limits: quads, fed by the CPU.
    Quads,
}

const RASTERIZED: [Path; 3] = [Path::Native, Path::Portable, Path::Cramped];
const ALL: [Path; 4] = [Path::Native, Path::Portable, Path::Cramped, Path::Quads];

impl Path {
    fn gpu(self) -> Gpu {
        static WEAKER: LazyLock<[Gpu; 3]> = LazyLock::new(|| {
            let cramped = Limits { max_storage_buffer_binding_size: 1 << 18, ..Limits::default() };
            [Limits::default(), cramped, Limits::downlevel_webgl2_defaults()]
                .map(|limits| Gpu::open_with(limits).unwrap())
        });
        let gpu = (self as usize).checked_sub(1).map_or_else(rig::gpu, |nth| WEAKER[nth].clone());
        println!("on the {self:?} path, with {}", gpu.device.features());
        gpu
    }

    /// Loads the pack's effect `test`.
    fn load(self, pack: &Pack, target: Target) -> (Gpu, Effects) {
        let gpu = self.gpu();
        let backend = (self != Self::Quads).then_some(Backend::Gpu);
        let fx = rig::load(&gpu, pack, target, Options { backend, ..Options::default() });
        (gpu, fx)
    }

    /// Shows `count` points, which go round and round `dots`. `draw` is the text of their block.
    fn show_on(self, target: Target, dots: &[Dot], count: usize, draw: &str) -> screen::Screen {
        let text = format!(
            "param dots = points(\"dots.gltf\")
            emitter specks {{
                count = {count}
                attr own = 0
                update {{
                    position = dots[index].position
                    color = dots[index].color
                    own = dots[index].normal.x
                }}
                draw points {{ {draw} }}
            }}"
        );
        let pack = Pack::from_files([("test.fx", text), ("dots.gltf", cloud(&[Vec3::ZERO]))]);
        let (gpu, mut fx) = self.load(&pack.unwrap(), target);
        let handle = fx.spawn("test", Spawn::default()).unwrap();
        let point = |dot: &Dot| Point {
            position: dot.position,
            normal: Vec3::X * dot.own,
            color: dot.color,
        };
        fx.set_points(handle, "dots", &dots.iter().map(point).collect::<Vec<_>>()).unwrap();
        fx.update(DT * 2.0);
        screen::Screen { gpu, fx, target }
    }

    fn show(self, dots: &[Dot], draw: &str) -> screen::Screen {
        self.show_on(TARGET, dots, dots.len(), draw)
    }
}

#[derive(Clone, Copy, Debug)]
struct Dot {
    position: Vec3,
    color: Vec3,
    /// A number that the draw may read as `own`.
    own: f32,
}

/// A glTF point cloud.
fn cloud(positions: &[Vec3]) -> String {
    let bytes = bytemuck::cast_slice::<_, u8>(positions);
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes));
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 0}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": positions.len(), "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"byteLength": bytes.len(), "uri": uri}],
    });
    document.to_string()
}
