//! The rasterizer's WGSL, and the choice of its variants.

use super::super::{RenderResources, shader::geometry};
use crate::{
    gpu::link,
    ir::{Blend, PipelineKey},
};

/// What a device and target offer. The default is what every WebGPU device has.
#[derive(Clone, Copy, Default)]
pub struct Capabilities {
    has_64_bit_atomics: bool,
    no_depth: bool,
    multisampled: bool,
}

impl Capabilities {
    pub(super) fn of(resources: &RenderResources) -> Self {
        let features = wgpu::Features::SHADER_INT64 | wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS;
        Self {
            has_64_bit_atomics: resources.device.features().contains(features),
            no_depth: resources.target.depth.is_none(),
            multisampled: resources.target.depth.is_some() && resources.target.samples > 1,
        }
    }

    /// The entry points to dispatch over the elements, in order.
    pub(super) fn passes(self, key: PipelineKey) -> &'static [&'static str] {
        match key.blend == Blend::Nearest && !self.has_64_bit_atomics {
            true => &["rasterize", "rasterize_again"],
            false => &["rasterize"],
        }
    }

    /// The framebuffer's bytes for each pixel, over all planes.
    pub(super) fn pixel_bytes(self, key: PipelineKey) -> u64 {
        let channels = 3 + u64::from(key.blurred);
        match (key.blend, self.has_64_bit_atomics) {
            (Blend::Nearest, true) => 8 * (1 + u64::from(key.glowing)),
            (Blend::Nearest, false) => 4 * 3,
            (_, true) => 8 * (channels + 1),
            (_, false) => 4 * channels,
        }
    }

    /// What `shaders/points/framebuffer.wgsl` expects.
    fn declarations(self) -> String {
        format!(
            "alias Word = {};\nalias Depth = texture_{}2d<f32>;\nconst HAS_DEPTH = {};\n",
            if self.has_64_bit_atomics { "u64" } else { "u32" },
            if self.multisampled { "multisampled_" } else { "" },
            !self.no_depth,
        )
    }

    pub(super) fn prepare_tiles(self) -> String {
        link(&self.declarations(), &["points/prepare_tiles"])
    }

    pub(super) fn large_scan(self) -> String {
        link(&self.declarations(), &["points/large_scan"])
    }

    /// The module that rasterizes and resolves a draw, given the draw's generated `code`.
    pub fn kernels(self, key: PipelineKey, code: &str) -> String {
        let generated = format!(
            "{code}{}const SOFT = {};\nconst SOLID = {};\nconst GLOWS = {};\n",
            self.declarations(),
            key.reads_scene(),
            key.is_solid(),
            key.glowing
        );
        let blend = match (key.blend, self.has_64_bit_atomics) {
            (Blend::Nearest, true) => "points/blend/nearest_64",
            (Blend::Nearest, false) => "points/blend/nearest_32",
            (_, true) => "points/blend/add_64",
            (_, false) => "points/blend/add_32",
        };
        let mut files = vec!["points/rasterize", blend, "draw/source/gpu", "draw/no_host_light"];
        if key.splatted {
            files.extend(["points/primitive/quad", geometry(key.kind)]);
        } else {
            files.push("points/primitive/point");
        }
        link(&generated, &files)
    }

    pub(super) fn composite(self, key: PipelineKey) -> String {
        let entry = match key.is_solid() && !self.no_depth {
            true => "points/composite_solid",
            false => "points/composite_blended",
        };
        link(&format!("const ENCODES = {};\n{}", key.encoded, adds(key)), &[entry])
    }
}

fn adds(key: PipelineKey) -> String {
    format!("const ADDS = {};\n", key.blend == Blend::Add)
}

pub fn blur(key: PipelineKey) -> String {
    link(&adds(key), &["points/blur"])
}
