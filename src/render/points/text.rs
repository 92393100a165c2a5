//! The rasterizer's WGSL.

use super::super::RenderResources;
use crate::{
    gpu::shaders,
    ir::{Blend, PipelineKey},
};

/// What a device and target offer. The default is what every WebGPU device has.
#[derive(Clone, Copy, Default)]
pub struct Capabilities {
    /// Whether there are 64-bit atomics.
    wide: bool,
    no_depth: bool,
    multisampled: bool,
}

impl Capabilities {
    pub(super) fn of(kit: &RenderResources) -> Self {
        let wide = wgpu::Features::SHADER_INT64 | wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS;
        Self {
            wide: kit.device.features().contains(wide),
            no_depth: kit.target.depth.is_none(),
            multisampled: kit.target.depth.is_some() && kit.target.samples > 1,
        }
    }

    /// The entry points that each go over all of the points.
    pub(super) fn passes(self, key: PipelineKey) -> &'static [&'static str] {
        match key.blend == Blend::Nearest && !self.wide {
            true => &["rasterize", "rasterize_again"],
            false => &["rasterize"],
        }
    }

    /// The bytes of a pixel, over all planes.
    pub(super) fn pixel_bytes(self, key: PipelineKey) -> u64 {
        let channels = 3 + u64::from(key.blurred);
        match (key.blend, self.wide) {
            (Blend::Nearest, true) => 8 * (1 + u64::from(key.glowing)),
            (Blend::Nearest, false) => 4 * 3,
            (_, true) => 8 * (channels + 1),
            (_, false) => 4 * channels,
        }
    }

    fn canvas(self) -> String {
        format!(
            "alias Word = {};\nalias Depth = texture_{}2d<f32>;\nconst HAS_DEPTH = {};\n{}",
            if self.wide { "u64" } else { "u32" },
            if self.multisampled { "multisampled_" } else { "" },
            !self.no_depth,
            shaders!("points/tiles", "points/canvas"),
        )
    }

    pub(super) fn survey(self) -> String {
        self.canvas() + shaders!("draw/view", "points/survey")
    }

    pub(super) fn tally(self) -> String {
        let bindings = shaders!("params", "draw/from_gpu", "draw/view");
        self.canvas() + bindings + shaders!("points/leftovers", "points/tally")
    }

    /// The kernels that run a draw's own `code`.
    pub fn kernels(self, key: PipelineKey, code: &str) -> String {
        let blend = match (key.blend, self.wide) {
            (Blend::Nearest, true) => shaders!("points/nearest", "points/nearest_64"),
            (Blend::Nearest, false) => shaders!("points/nearest", "points/nearest_32"),
            (_, true) => shaders!("points/add", "points/add_64"),
            (_, false) => shaders!("points/add", "points/add_32"),
        };
        let constants = format!(
            "const SOFT = {};\nconst SOLID = {};\nconst GLOWS = {};\n",
            key.reads_scene(),
            key.is_solid(),
            key.glowing
        );
        let passes = shaders!("crowd", "points/hit", "points/rasterize", "points/develop");
        let element = if key.splatted {
            shaders!("points/footprint", "points/leftovers", "points/share", "points/splat")
        } else {
            shaders!("points/dot")
        };
        [code, &constants, &self.canvas(), passes, element, blend].concat()
    }

    pub(super) fn present(self, key: PipelineKey) -> String {
        let fragment = match key.is_solid() && !self.no_depth {
            true => shaders!("points/present_solid"),
            false => shaders!("points/present_light"),
        };
        let shared = shaders!("srgb", "draw/encode", "points/tiles", "points/present");
        format!("const ENCODES = {};\n{}{shared}{fragment}", key.encoded, adds(key))
    }
}

fn adds(key: PipelineKey) -> String {
    format!("const ADDS = {};\n", key.blend == Blend::Add)
}

pub fn spread(key: PipelineKey) -> String {
    adds(key) + shaders!("operations", "points/tiles", "points/disc", "points/spread")
}
