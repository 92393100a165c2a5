//! The compute rasterizer: atomics on a buffer of pixels replace the raster hardware, for points and
//! for small quads.
//!
//! A draw prepares the tiles, rasterizes its elements, resolves the buffer to a colour texture, blurs
//! that if it has `blur`, and composites it into the target. Each pass is a file in `shaders/points/`.

mod framebuffer;
mod layouts;
mod shaders;

use std::sync::Arc;

pub use framebuffer::Framebuffer;
pub use layouts::Layouts;
use rayon::prelude::*;
pub use shaders::Capabilities;
use wgpu::BindingResource::TextureView;

use super::{
    RenderResources, View,
    draw_list::Item,
    layers::begin_render_pass,
    resources::{BATCH, RenderState},
};
use crate::{
    gpu::ComputeContext,
    ir::{Blend, PipelineKey},
};
use framebuffer::BoundFramebuffer;

type Kernel = Arc<wgpu::ComputePipeline>;

/// The side of a tile in pixels, as in `shaders/points/tiles.wgsl`.
const TILE: u32 = 32;
/// As in `shaders/points/rasterize.wgsl`.
const ELEMENTS_PER_THREAD: u32 = 4;

/// The pipelines of one draw.
pub struct Rasterizer {
    prepare_tiles: Kernel,
    /// The kernels that go over the elements, in order.
    rasterize: Vec<Kernel>,
    resolve: Kernel,
    blur: Option<Kernel>,
    composite: Arc<wgpu::RenderPipeline>,
    /// Draws the sprites or streaks that are too large for a kernel.
    large: Option<LargeQuads>,
    pixel_bytes: u64,
}

struct LargeQuads {
    scan: Kernel,
    draw: Arc<wgpu::RenderPipeline>,
}

/// The words of a page's list of large quads, as in `shaders/points/large_list.wgsl`.
pub fn large_list_words(elements: u32) -> u32 {
    6 + elements.div_ceil(1024) * 33
}

impl Rasterizer {
    /// `code` and `large` are `Shader::points` and `Shader::large`, and `quads` is the state of the
    /// draw's render pipeline. Gives `None` if the device cannot run the rasterizer.
    pub fn new(
        resources: &RenderResources,
        label: &str,
        key: PipelineKey,
        (code, large): (&str, Option<String>),
        quads: &RenderState,
    ) -> Option<Result<Self, String>> {
        let (compute, layouts) = resources.compute.as_deref().zip(resources.points.as_ref())?;
        Some(Self::build(resources, compute, layouts, label, key, (code, large), quads))
    }

    fn build(
        resources: &RenderResources,
        compute: &ComputeContext,
        layouts: &Layouts,
        label: &str,
        key: PipelineKey,
        (code, large): (&str, Option<String>),
        quads: &RenderState,
    ) -> Result<Self, String> {
        let capabilities = Capabilities::of(resources);
        let module = capabilities.kernels(key, code);
        let groups: Vec<_> = quads.groups.iter().chain([&layouts.framebuffer]).map(Some).collect();
        // Blended colour has been depth-tested already. Its pipeline needs a depth state only when it
        // shares a pass with the large quads.
        let passing = |test| wgpu::DepthStencilState {
            depth_compare: Some(wgpu::CompareFunction::Always),
            ..test
        };
        let depth = match key.is_solid() {
            true => quads.depth.clone(),
            false if key.splatted => quads.depth.clone().map(passing),
            false => None,
        };
        let state = RenderState { groups: vec![layouts.composite.clone()], depth, ..quads.clone() };
        let prepare_tiles = [None, Some(&resources.view), None, Some(&layouts.framebuffer)];
        let blur = [Some(&layouts.blur)];
        let mut wanted = vec![(capabilities.prepare_tiles(), "prepare_tiles", &prepare_tiles[..])];
        wanted.extend(
            capabilities.passes(key).iter().map(|&entry| (module.clone(), entry, &*groups)),
        );
        wanted.push((module, "resolve", &groups));
        wanted.extend(key.blurred.then(|| (shaders::blur(key), "blur_tile", &blur[..])));
        let kernels = wanted.par_iter().map(|(text, entry, groups)| {
            compute.kernel(&format!("{label} {entry}"), text, entry, groups)
        });
        let build_large = |text| -> Result<_, String> {
            let groups =
                [Some(&quads.groups[0]), Some(&resources.view), None, Some(&layouts.framebuffer)];
            let mut state = quads.clone();
            state.groups.push(layouts.large_quads.clone());
            let scan = compute.kernel(
                "mizzle large quad scan",
                &capabilities.large_scan(),
                "scan_large_list",
                &groups,
            )?;
            Ok(LargeQuads {
                scan,
                draw: resources.pipeline(&format!("{label} large quads"), text, state)?,
            })
        };
        let (kernels, (composite, large)) = rayon::join(
            || kernels.collect::<Result<Vec<_>, _>>(),
            || {
                rayon::join(
                    || {
                        resources.pipeline(
                            "mizzle point composite",
                            capabilities.composite(key),
                            state,
                        )
                    },
                    || large.map(build_large),
                )
            },
        );
        let mut kernels = kernels?;
        Ok(Self {
            prepare_tiles: kernels.remove(0),
            blur: kernels.pop_if(|_| key.blurred),
            resolve: kernels.remove(kernels.len() - 1),
            rasterize: kernels,
            composite: composite?,
            large: large.transpose()?,
            pixel_bytes: capabilities.pixel_bytes(key),
        })
    }

    /// Draws `pages`, which are all the items of one draw.
    pub(super) fn draw(
        &self,
        resources: &RenderResources,
        framebuffer: &mut Framebuffer,
        encoder: &mut wgpu::CommandEncoder,
        (view, view_group): (&View, &wgpu::BindGroup),
        pages: &[Item],
    ) -> Result<(), String> {
        let Some((compute, layouts)) = resources.compute.as_deref().zip(resources.points.as_ref())
        else {
            return Ok(());
        };
        let bound = framebuffer.bind(resources, compute, layouts, view, self.pixel_bytes, pages)?;
        let [columns, rows] = bound.tiles;

        let label = &*pages[0].material.label;
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(label),
            timestamp_writes: None,
        });
        pass.set_bind_group(1, view_group, &[0]);
        pass.set_bind_group(3, &bound.group, &[0]);
        pass.set_pipeline(&self.prepare_tiles);
        pass.dispatch_workgroups(columns, rows, 1);
        self.rasterize_bands(compute, &mut pass, &bound, pages);
        if let Some(large) = &self.large {
            pass.set_pipeline(&large.scan);
            for page in pages {
                pass.set_bind_group(0, page.group.as_ref(), &[page.offset]);
                pass.dispatch_workgroups(1, 1, 1);
            }
        }
        let mut light = bound.light.clone();
        if let Some(blur) = &self.blur {
            light = framebuffer.blurred(resources, view);
            let bindings =
                bound.resolved_bindings(&bound.light).into_iter().chain([TextureView(&light)]);
            pass.set_pipeline(blur);
            pass.set_bind_group(
                0,
                &resources.bind("mizzle point blur", &layouts.blur, bindings),
                &[],
            );
            pass.dispatch_workgroups(columns, rows, 1);
        }
        drop(pass);

        let tests_depth = self.large.is_some() || pages[0].material.key.is_solid();
        let depth = if tests_depth { view.depth } else { None };
        let mut pass = begin_render_pass(encoder, label, &[view.color], depth, false);
        pass.set_pipeline(&self.composite);
        pass.set_bind_group(
            0,
            &resources.bind(
                "mizzle point composite",
                &layouts.composite,
                bound.resolved_bindings(&light),
            ),
            &[],
        );
        pass.set_index_buffer(resources.quad_indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed(0..BATCH * 6, 0, 0..(columns * rows).div_ceil(BATCH));
        if let Some(large) = &self.large {
            pass.set_pipeline(&large.draw);
            pass.set_bind_group(1, view_group, &[0]);
            pass.set_bind_group(2, &pages[0].material.textures, &[]);
            pass.set_bind_group(
                3,
                &resources.bind(
                    "mizzle large quads",
                    &layouts.large_quads,
                    [bound.depths_and_lists.as_entire_binding()],
                ),
                &[],
            );
            for page in pages {
                let list = u64::from(columns * rows + page.params.scratch) * 4;
                pass.set_bind_group(0, page.group.as_ref(), &[page.offset]);
                pass.draw_indexed_indirect(&bound.depths_and_lists, list);
            }
        }
        Ok(())
    }

    /// Rasterizes and resolves one band after another.
    fn rasterize_bands(
        &self,
        compute: &ComputeContext,
        pass: &mut wgpu::ComputePass,
        bound: &BoundFramebuffer,
        pages: &[Item],
    ) {
        let material = &pages[0].material;
        pass.set_bind_group(2, &material.textures, &[]);
        // Under `nearest`, resolving reads the winning particle, so each page resolves the pixels that
        // it won. Sums need no particles, so one dispatch resolves them.
        let resolvers = if material.key.blend == Blend::Nearest { pages } else { &pages[..1] };
        for (offset, tile_rows) in bound.bands() {
            pass.set_bind_group(3, &bound.group, &[offset]);
            for kernel in &self.rasterize {
                pass.set_pipeline(kernel);
                for page in pages {
                    pass.set_bind_group(0, page.group.as_ref(), &[page.offset]);
                    compute.dispatch(pass, page.params.elements.div_ceil(ELEMENTS_PER_THREAD));
                }
            }
            pass.set_pipeline(&self.resolve);
            for page in resolvers {
                pass.set_bind_group(0, page.group.as_ref(), &[page.offset]);
                pass.dispatch_workgroups(bound.tiles[0], tile_rows, 1);
            }
        }
    }
}
