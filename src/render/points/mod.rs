//! `draw points` on the GPU: atomics on a buffer of pixels take the place of the raster hardware.
//!
//! A draw surveys the scene's depth, rasterizes its points, develops the buffer into light, spreads
//! that if it has blur, and presents it to the target. Each pass has a file in `shaders/points/`.

mod canvas;
mod layouts;
mod text;

use std::sync::Arc;

pub use canvas::Canvas;
pub use layouts::Layouts;
use rayon::prelude::*;
pub use text::Capabilities;
use wgpu::BindingResource::TextureView;

use super::{
    RenderResources, View,
    frame::Item,
    layers::begin,
    resources::{BATCH, Setup},
};
use crate::{
    gpu::{ComputeContext, dispatch},
    ir::{Blend, PipelineKey},
};
use canvas::Sheet;

type Kernel = Arc<wgpu::ComputePipeline>;

/// The side of a tile in pixels, and the points of one thread, as in the shaders.
const TILE: u32 = 32;
const TURNS: u32 = 4;

/// The pipelines of one draw.
pub struct Rasterizer {
    survey: Kernel,
    /// Each pass over the points.
    rasterize: Vec<Kernel>,
    develop: Kernel,
    spread: Option<Kernel>,
    present: Arc<wgpu::RenderPipeline>,
    /// Draws the sprites or streaks that are too large for a kernel.
    large: Option<Large>,
    pixel_bytes: u64,
}

struct Large {
    tally: Kernel,
    draw: Arc<wgpu::RenderPipeline>,
}

/// The words of a page's list of leftovers, as in `shaders/points/leftovers.wgsl`.
pub fn list_words(elements: u32) -> u32 {
    6 + elements.div_ceil(1024) * 33
}

impl Rasterizer {
    /// `code` is the draw's own, and `quads` is how its quads would meet the target. Gives `None`
    /// where the device lacks something that the rasterizer needs.
    pub fn new(
        kit: &RenderResources,
        key: PipelineKey,
        (code, large): (&str, Option<String>),
        quads: &Setup,
    ) -> Option<Result<Self, String>> {
        let (compute, layouts) = kit.compute.as_deref().zip(kit.points.as_ref())?;
        Some(Self::build(kit, compute, layouts, key, (code, large), quads))
    }

    fn build(
        kit: &RenderResources,
        compute: &ComputeContext,
        layouts: &Layouts,
        key: PipelineKey,
        (code, large): (&str, Option<String>),
        quads: &Setup,
    ) -> Result<Self, String> {
        let ability = Capabilities::of(kit);
        let own = ability.kernels(key, code);
        let groups: Vec<_> = quads.groups.iter().chain([&layouts.canvas]).map(Some).collect();
        // Light has met the scene's depth already, but it may share its pass with the large quads.
        let passing = |test| wgpu::DepthStencilState {
            depth_compare: Some(wgpu::CompareFunction::Always),
            ..test
        };
        let depth = match key.is_solid() {
            true => quads.depth.clone(),
            false => quads.depth.clone().filter(|_| key.splatted).map(passing),
        };
        let setup = Setup { groups: vec![layouts.present.clone()], depth, ..quads.clone() };
        let survey = [None, Some(&kit.view), None, Some(&layouts.canvas)];
        let spread = [Some(&layouts.spread)];
        let mut wanted = vec![(ability.survey(), "survey", &survey[..])];
        wanted.extend(ability.passes(key).iter().map(|&entry| (own.clone(), entry, &*groups)));
        wanted.push((own, "develop", &groups));
        wanted.extend(key.blurred.then(|| (text::spread(key), "spread", &spread[..])));
        let kernels =
            wanted.par_iter().map(|(text, entry, groups)| compute.kernel(text, entry, groups));
        let build_large = |text| -> Result<_, String> {
            let groups = [Some(&quads.groups[0]), Some(&kit.view), None, Some(&layouts.canvas)];
            let mut setup = quads.clone();
            setup.groups.push(layouts.large.clone());
            let tally = compute.kernel(&ability.tally(), "tally", &groups)?;
            Ok(Large { tally, draw: kit.pipeline(text, setup)? })
        };
        let (kernels, (present, large)) = rayon::join(
            || kernels.collect::<Result<Vec<_>, _>>(),
            || rayon::join(|| kit.pipeline(ability.present(key), setup), || large.map(build_large)),
        );
        let mut kernels = kernels?;
        Ok(Self {
            survey: kernels.remove(0),
            spread: kernels.pop_if(|_| key.blurred),
            develop: kernels.remove(kernels.len() - 1),
            rasterize: kernels,
            present: present?,
            large: large.transpose()?,
            pixel_bytes: ability.pixel_bytes(key),
        })
    }

    /// Draws `pages`, which are all the items of one draw. `lens` is the view's group.
    pub(super) fn draw(
        &self,
        kit: &RenderResources,
        canvas: &mut Canvas,
        encoder: &mut wgpu::CommandEncoder,
        (view, lens): (&View, &wgpu::BindGroup),
        pages: &[Item],
    ) -> Result<(), String> {
        let Some((compute, layouts)) = kit.compute.as_deref().zip(kit.points.as_ref()) else {
            return Ok(());
        };
        let sheet = canvas.sheet(kit, compute, layouts, view, self.pixel_bytes, pages)?;
        let [columns, rows] = sheet.tiles;

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(1, lens, &[0]);
        pass.set_bind_group(3, &sheet.group, &[0]);
        pass.set_pipeline(&self.survey);
        pass.dispatch_workgroups(columns, rows, 1);
        self.expose(compute, &mut pass, &sheet, pages);
        if let Some(large) = &self.large {
            pass.set_pipeline(&large.tally);
            for page in pages {
                pass.set_bind_group(0, page.group.as_ref(), &[page.offset]);
                pass.dispatch_workgroups(1, 1, 1);
            }
        }
        let mut light = sheet.light.clone();
        if let Some(spread) = &self.spread {
            light = canvas.blurred(kit, view);
            let resources = sheet.developed(&sheet.light).into_iter().chain([TextureView(&light)]);
            pass.set_pipeline(spread);
            pass.set_bind_group(0, &kit.bind(&layouts.spread, resources), &[]);
            pass.dispatch_workgroups(columns, rows, 1);
        }
        drop(pass);

        let tests_depth = self.large.is_some() || pages[0].material.key.is_solid();
        let depth = view.depth.filter(|_| tests_depth);
        let mut pass = begin(encoder, &[view.color], depth, false);
        pass.set_pipeline(&self.present);
        pass.set_bind_group(0, &kit.bind(&layouts.present, sheet.developed(&light)), &[]);
        pass.set_index_buffer(kit.quad_indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed(0..BATCH * 6, 0, 0..(columns * rows).div_ceil(BATCH));
        if let Some(large) = &self.large {
            pass.set_pipeline(&large.draw);
            pass.set_bind_group(1, lens, &[0]);
            pass.set_bind_group(2, &pages[0].material.textures, &[]);
            pass.set_bind_group(
                3,
                &kit.bind(&layouts.large, [sheet.notes.as_entire_binding()]),
                &[],
            );
            for page in pages {
                let list = u64::from(columns * rows + page.params.scratch) * 4;
                pass.set_bind_group(0, page.group.as_ref(), &[page.offset]);
                pass.draw_indexed_indirect(&sheet.notes, list);
            }
        }
        Ok(())
    }

    /// Rasterizes and develops one band after another.
    fn expose(
        &self,
        compute: &ComputeContext,
        pass: &mut wgpu::ComputePass,
        sheet: &Sheet,
        pages: &[Item],
    ) {
        let material = &pages[0].material;
        pass.set_bind_group(2, &material.textures, &[]);
        // Only a winner's colour has to be asked of its own page.
        let developers = if material.key.blend == Blend::Nearest { pages } else { &pages[..1] };
        for (offset, tile_rows) in sheet.bands() {
            pass.set_bind_group(3, &sheet.group, &[offset]);
            for kernel in &self.rasterize {
                pass.set_pipeline(kernel);
                for page in pages {
                    pass.set_bind_group(0, page.group.as_ref(), &[page.offset]);
                    dispatch(compute, pass, page.elements().div_ceil(TURNS));
                }
            }
            pass.set_pipeline(&self.develop);
            for page in developers {
                pass.set_bind_group(0, page.group.as_ref(), &[page.offset]);
                pass.dispatch_workgroups(sheet.tiles[0], tile_rows, 1);
            }
        }
    }
}
