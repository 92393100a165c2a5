//! Drawing a frame into one view.

use std::sync::Arc;

use glam::Vec3;
use wgpu::BindingResource;

use super::{
    Camera, Frame, Light, Lighting, Motion, RenderResources, Target, View,
    depth::Level,
    frame::Item,
    layers::{TextureRole, begin_render_pass},
    points::Framebuffer,
    uniform::ViewUniform,
    words,
};
use crate::{
    Error,
    gpu::{dispatch, filled_buffer},
    ir::{Blend, Draw},
};

/// The bytes from one resolution's uniform to the next: a multiple of any device's alignment.
const STRIDE: usize = size_of::<ViewUniform>().next_multiple_of(256);

/// What a view's bind groups are made of.
struct Lens {
    uniforms: wgpu::Buffer,
    order: Option<wgpu::TextureView>,
}

impl Lens {
    fn bind(&self, kit: &RenderResources, scene: Option<&wgpu::TextureView>) -> wgpu::BindGroup {
        let size = wgpu::BufferSize::new(size_of::<ViewUniform>() as u64);
        let uniform = BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.uniforms,
            offset: 0,
            size,
        });
        let [scene, order] = [scene, self.order.as_ref()]
            .map(|it| BindingResource::TextureView(it.unwrap_or(&kit.empty_uint_texture)));
        kit.bind("mizzle view", &kit.view, [uniform, scene, order])
    }
}

fn can_read_depth(view: &View) -> bool {
    view.depth.is_none_or(|it| it.texture().usage().contains(wgpu::TextureUsages::TEXTURE_BINDING))
}

impl Frame {
    pub fn render(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        motion: Option<Motion>,
        lights: &[Light],
    ) -> Result<(), Error> {
        let size = self.check(view)?;
        motion.iter().try_for_each(|motion| self.check_motion(view, motion))?;
        self.cull(view.camera, size);
        if self.items.is_empty() {
            return Ok(());
        }

        let measure = self
            .items
            .iter()
            .find(|item| item.material.depth_pyramid.is_some())
            .map(|item| item.material.clone());
        let measure =
            measure.as_ref().and_then(|material| material.depth_pyramid.as_ref()).zip(view.depth);
        let rasterizes = self
            .items
            .iter()
            .any(|item| item.material.rasterizer.is_some() && !item.material.key.splatted);
        if (measure.is_some() || rasterizes) && !can_read_depth(view) {
            return Err(Error::View("the depth texture needs `TEXTURE_BINDING`, for `points`, `soft`, `translucent` and `resolution`".into()));
        }
        let lens = self.lens(
            queue,
            ViewUniform::new(view.camera, size, view.lighting, lights, measure.is_some())
                .with_motion(motion),
        );
        let mut canvas = std::mem::take(&mut self.canvas);
        let (kit, plain) = (&*self.kit, lens.bind(&self.kit, None));
        self.sort_on_gpu(encoder, &plain);
        let (solid, blended) =
            self.items.split_at(self.items.partition_point(|item| item.material.key.is_solid()));
        self.draw_direct(encoder, &mut canvas, (view, &plain), solid)?;

        let reduced = |reduction: u8| size.map(|side| side.div_ceil(1 << reduction));
        let mut scenes = smallvec::SmallVec::<[Level; 3]>::new();
        if let Some((measure, depth)) = measure {
            let deepest = blended.iter().map(|item| item.material.key.reduction).max();
            for reduction in 0..measure.levels(deepest.unwrap_or(0)) {
                let scene = self.textures.get(kit, TextureRole::Scene, reduced(reduction));
                let group = lens.bind(kit, Some(&scene));
                scenes.push((scene, group));
            }
            measure.run(kit, encoder, depth, &plain, &scenes);
        }
        let scene = |reduction: u8| {
            scenes
                .get(usize::from(reduction))
                .map_or((&kit.empty_uint_texture, &plain), |it| (&it.0, &it.1))
        };
        for items in blended.chunk_by(|a, b| a.layer == b.layer) {
            let key = items[0].material.key;
            let (reduction, translucent) = (key.reduction, key.blend == Blend::Translucent);
            let (depth, group) = scene(reduction);
            let Some(composite) = &items[0].material.composite else {
                self.draw_direct(encoder, &mut canvas, (view, group), items)?;
                continue;
            };
            let layer = [0, translucent.into()]
                .map(|nth| self.textures.get(kit, TextureRole::Layer(nth), reduced(reduction)));
            let layer = &layer.each_ref()[..1 + usize::from(translucent)];
            self.draw(
                &mut begin_render_pass(encoder, "mizzle layer", layer, None, true),
                items,
                group,
                false,
            );
            composite.run(
                kit,
                &mut begin_render_pass(encoder, "mizzle composite", &[view.color], None, false),
                layer,
                depth,
                scene(0).1,
            );
        }
        if let Some(Motion { vectors, .. }) = motion {
            self.draw(
                &mut begin_render_pass(
                    encoder,
                    "mizzle motion vectors",
                    &[vectors],
                    view.depth,
                    false,
                ),
                &self.items,
                scene(0).1,
                true,
            );
        }
        self.canvas = canvas;
        Ok(())
    }

    /// Draws straight into the target. The rasterizer takes all the pages of one draw together.
    fn draw_direct(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &mut Framebuffer,
        (view, group): (&View, &wgpu::BindGroup),
        items: &[Item],
    ) -> Result<(), Error> {
        let reads_depth = can_read_depth(view);
        let has_quads = |item: &Item| {
            let pays = reads_depth && item.elements() >= Draw::MIN_SPLATTED;
            item.material.rasterizer.is_none() || item.material.key.splatted && !pays
        };
        let go_together = |a: &Item, b: &Item| {
            has_quads(a) == has_quads(b) && (has_quads(a) || Arc::ptr_eq(&a.material, &b.material))
        };
        for items in items.chunk_by(go_together) {
            match items[0].material.rasterizer.as_ref().filter(|_| !has_quads(&items[0])) {
                Some(it) => it
                    .draw(&self.kit, canvas, encoder, (view, group), items)
                    .map_err(Error::View)?,
                None => self.draw(
                    &mut begin_render_pass(
                        encoder,
                        "mizzle draw",
                        &[view.color],
                        view.depth,
                        false,
                    ),
                    items,
                    group,
                    false,
                ),
            }
        }
        Ok(())
    }

    /// Draws what needs no pass of its own.
    pub fn render_in(
        &mut self,
        queue: &wgpu::Queue,
        pass: &mut wgpu::RenderPass,
        camera: Camera,
        size: [u32; 2],
        lighting: &Lighting,
        lights: &[Light],
    ) {
        self.cull(camera, size);
        if !self.items.is_empty() {
            let group = self
                .lens(queue, ViewUniform::new(camera, size, lighting, lights, false))
                .bind(&self.kit, None);
            let is_plain = |item: &&Item| !item.material.key.is_layered() && item.sorting.is_none();
            self.draw(pass, self.items.iter().filter(is_plain), &group, false);
        }
    }

    /// Gives the view's size, if it is what the pipelines were built for.
    fn check(&self, view: &View) -> Result<[u32; 2], Error> {
        let (color, depth, expected) =
            (view.color.texture(), view.depth.map(wgpu::TextureView::texture), self.kit.target);
        // A view may read its texture with or without the sRGB curve.
        let same = color.format().remove_srgb_suffix() == expected.color.remove_srgb_suffix();
        let format = if same { expected.color } else { color.format() };
        let found = Target {
            color: format,
            depth: depth.map(wgpu::Texture::format),
            samples: color.sample_count(),
            ..expected
        };
        if found != expected {
            return Err(Error::View(format!(
                "the view is {found:?}, and the effects were loaded for {expected:?}"
            )));
        }
        if depth.is_some_and(|depth| {
            (depth.size(), depth.sample_count()) != (color.size(), color.sample_count())
        }) {
            return Err(Error::View(
                "the colour and depth textures differ in size or samples".into(),
            ));
        }
        Ok([color.width(), color.height()])
    }

    /// Each view has buffers of its own, so that any number can be in one submit.
    fn lens(&mut self, queue: &wgpu::Queue, uniform: ViewUniform) -> Lens {
        let mut bytes = [0; STRIDE * 3];
        for (place, reduction) in bytes.chunks_mut(STRIDE).zip(0..) {
            place[..size_of::<ViewUniform>()]
                .copy_from_slice(bytemuck::bytes_of(&uniform.reduced(reduction)));
        }
        self.sort_on_cpu(uniform.eye, uniform.forward);
        let order = (!self.order.is_empty())
            .then(|| words::upload(&self.kit, queue, &mut self.order, None));
        Lens {
            uniforms: filled_buffer(
                &self.kit.device,
                "mizzle view uniforms",
                &bytes,
                wgpu::BufferUsages::UNIFORM,
            ),
            order,
        }
    }

    fn sort_on_cpu(&mut self, eye: Vec3, forward: Vec3) {
        self.order.clear();
        for item in self
            .items
            .iter()
            .filter(|item| item.buffers.is_none() && item.material.key.blend == Blend::Over)
        {
            let (lanes, points) = (item.params.lanes as usize, item.material.points as usize);
            let planes = &self.feed[item.params.scratch as usize..];
            self.keyed.clear();
            self.keyed.extend((0..lanes * points).map(|element| {
                let word = |plane: usize| {
                    planes[(plane * points + element % points) * lanes + element / points]
                };
                let place = Vec3::from([0, 1, 2].map(|axis| f32::from_bits(word(axis))));
                let key = if word(Draw::SHOWN) == 0 {
                    0
                } else {
                    !(place - eye).dot(forward).max(1e-9).to_bits()
                };
                u64::from(key) << 32 | element as u64
            }));
            self.keyed.sort_unstable();
            let first = item.first_sorted() as usize;
            let range = first..first + self.keyed.len();
            self.order.resize(self.order.len().max(range.end), 0);
            self.order[range]
                .iter_mut()
                .zip(&self.keyed)
                .for_each(|(place, &pair)| *place = pair as u32);
        }
    }

    fn sort_on_gpu(&self, encoder: &mut wgpu::CommandEncoder, view: &wgpu::BindGroup) {
        for item in &self.items {
            let (Some((space, group)), Some((keys, sorter)), Some(compute)) =
                (&item.sorting, &item.material.sorting, &self.kit.compute)
            else {
                continue;
            };
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(keys);
            pass.set_bind_group(0, group, &[item.offset]);
            pass.set_bind_group(1, view, &[0]);
            pass.set_bind_group(2, &item.material.textures, &[]);
            dispatch(compute, &mut pass, item.elements());
            sorter.sort(&compute.device, &mut pass, &self.spaces[*space], item.elements());
        }
    }

    fn draw<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        items: impl IntoIterator<Item = &'a Item>,
        view: &wgpu::BindGroup,
        motion: bool,
    ) {
        let host = self.host_group.as_ref();
        for item in
            items.into_iter().filter(|item| !item.material.binds_host_lighting || host.is_some())
        {
            let reduction = if motion { 0 } else { u32::from(item.material.key.reduction) };
            pass.set_bind_group(0, item.group.as_ref(), &[item.offset]);
            pass.set_bind_group(1, view, &[reduction * STRIDE as u32]);
            if item.material.binds_host_lighting {
                pass.set_bind_group(3, host, &[]);
            }
            item.material.draw(&self.kit, pass, self.culling.runs(item), motion);
        }
    }
}
