//! The passes that draw a frame into one view.

use std::sync::Arc;

use wgpu::BindingResource;

use super::{
    Camera, Lighting, Motion, RenderResources, View,
    check::check_depth_is_readable,
    depth::Level,
    draw_list::{DrawList, Item},
    layers::{TextureRole, begin_render_pass},
    points::Framebuffer,
    uniform::ViewUniform,
};
use crate::{
    error::ViewError,
    frame::FrameData,
    gpu::filled_buffer,
    ir::{Blend, Draw},
};

/// The bytes from one resolution's uniform to the next: a multiple of any device's alignment.
const STRIDE: usize = size_of::<ViewUniform>().next_multiple_of(256);

/// What a view's bind groups are made of. Each view has its own, so that any number of views can be
/// in one submit.
struct ViewBindings {
    /// A [`ViewUniform`] for the full resolution, a half and a quarter.
    uniforms: wgpu::Buffer,
    /// The order of the draws that the CPU has sorted.
    order: Option<wgpu::TextureView>,
}

impl ViewBindings {
    /// `scene` holds the scene's depth in metres, for the draws that read it.
    fn bind(
        &self,
        resources: &RenderResources,
        scene: Option<&wgpu::TextureView>,
    ) -> wgpu::BindGroup {
        let size = wgpu::BufferSize::new(size_of::<ViewUniform>() as u64);
        let uniform = BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.uniforms,
            offset: 0,
            size,
        });
        let [scene, order] = [scene, self.order.as_ref()]
            .map(|it| BindingResource::TextureView(it.unwrap_or(&resources.empty_uint_texture)));
        resources.bind("mizzle view", &resources.view, [uniform, scene, order])
    }
}

/// What every pass of one view is given.
#[derive(Clone, Copy)]
pub(super) struct PassInputs<'a> {
    pub frame: &'a FrameData,
    pub queue: &'a wgpu::Queue,
    /// The group that the host's lighting reads.
    pub host_lighting: Option<&'a wgpu::BindGroup>,
}

impl DrawList {
    /// Draws the items into a view of `size` pixels, which has been checked and culled for.
    pub(super) fn render(
        &mut self,
        inputs: PassInputs,
        encoder: &mut wgpu::CommandEncoder,
        (view, size): (&View, [u32; 2]),
        motion: Option<Motion>,
    ) -> Result<(), ViewError> {
        let mut materials = self.items.iter().map(|item| &item.material);
        let reader = materials.clone().find(|it| it.depth_pyramid.is_some()).cloned();
        let pyramid = reader.as_ref().and_then(|it| it.depth_pyramid.as_ref()).zip(view.depth);
        if pyramid.is_some() || materials.any(|it| it.rasterizer.is_some() && !it.key.splatted) {
            check_depth_is_readable(view)?;
        }
        let uniform = ViewUniform::new(
            view.camera,
            size,
            view.lighting,
            &inputs.frame.lights,
            pyramid.is_some(),
        );
        let bindings = self.view_bindings(inputs, uniform.with_motion(motion));
        let mut framebuffer = std::mem::take(&mut self.framebuffer);
        let resources = &*self.resources;
        let plain = bindings.bind(resources, None);
        self.sorting.sort_on_gpu(resources, encoder, &self.items, &plain);
        let (solid, blended) =
            self.items.split_at(self.items.partition_point(|it| it.material.key.is_solid()));
        self.draw_to_target(inputs, encoder, &mut framebuffer, (view, &plain), solid)?;

        let reduced = |reduction: u8| size.map(|side| side.div_ceil(1 << reduction));
        let mut levels = smallvec::SmallVec::<[Level; 3]>::new();
        if let Some((pyramid, depth)) = pyramid {
            let deepest = blended.iter().map(|item| item.material.key.reduction).max();
            for reduction in 0..pyramid.levels(deepest.unwrap_or(0)) {
                let scene = self.textures.get(resources, TextureRole::Scene, reduced(reduction));
                let group = bindings.bind(resources, Some(&scene));
                levels.push((scene, group));
            }
            pyramid.run(resources, encoder, depth, &plain, &levels);
        }
        let level = |reduction: u8| match levels.get(usize::from(reduction)) {
            Some((scene, group)) => (scene, group),
            None => (&resources.empty_uint_texture, &plain),
        };
        for items in blended.chunk_by(|a, b| a.layer == b.layer) {
            let first = &items[0].material;
            let (reduction, is_translucent) =
                (first.key.reduction, first.key.blend == Blend::Translucent);
            let (scene, group) = level(reduction);
            let Some(composite) = &first.composite else {
                self.draw_to_target(inputs, encoder, &mut framebuffer, (view, group), items)?;
                continue;
            };
            let layer = [0, is_translucent.into()].map(|nth| {
                self.textures.get(resources, TextureRole::Layer(nth), reduced(reduction))
            });
            let layer = &layer.each_ref()[..1 + usize::from(is_translucent)];
            self.draw(
                inputs,
                &mut begin_render_pass(encoder, "mizzle layer", layer, None, true),
                items,
                group,
                false,
            );
            let mut pass =
                begin_render_pass(encoder, "mizzle composite", &[view.color], None, false);
            composite.run(resources, &mut pass, layer, scene, level(0).1);
        }
        if let Some(Motion { vectors, .. }) = motion {
            let mut pass =
                begin_render_pass(encoder, "mizzle motion vectors", &[vectors], view.depth, false);
            self.draw(inputs, &mut pass, &self.items, level(0).1, true);
        }
        self.framebuffer = framebuffer;
        Ok(())
    }

    /// Draws straight into the target. The compute rasterizer takes all pages of one draw together.
    fn draw_to_target(
        &self,
        inputs: PassInputs,
        encoder: &mut wgpu::CommandEncoder,
        framebuffer: &mut Framebuffer,
        (view, group): (&View, &wgpu::BindGroup),
        items: &[Item],
    ) -> Result<(), ViewError> {
        let can_read_depth = check_depth_is_readable(view).is_ok();
        let uses_hardware = |item: &Item| {
            let compute_pays = can_read_depth && item.params.elements >= Draw::MIN_SPLATTED;
            item.material.rasterizer.is_none() || item.material.key.splatted && !compute_pays
        };
        let go_together = |a: &Item, b: &Item| {
            uses_hardware(a) == uses_hardware(b)
                && (uses_hardware(a) || Arc::ptr_eq(&a.material, &b.material))
        };
        for items in items.chunk_by(go_together) {
            let material = &items[0].material;
            if !uses_hardware(&items[0])
                && let Some(rasterizer) = &material.rasterizer
            {
                // Its passes carry the draw's label. A debug group around them would span several of
                // Vulkan's command buffers, which crashes Mesa 22.
                rasterizer
                    .draw(&self.resources, framebuffer, encoder, (view, group), items)
                    .map_err(ViewError::Device)?;
            } else {
                let mut pass =
                    begin_render_pass(encoder, "mizzle draw", &[view.color], view.depth, false);
                self.draw(inputs, &mut pass, items, group, false);
            }
        }
        Ok(())
    }

    /// Draws the items that need no pass of their own.
    pub(super) fn render_in(
        &mut self,
        inputs: PassInputs,
        pass: &mut wgpu::RenderPass,
        (camera, size): (Camera, [u32; 2]),
        lighting: &Lighting,
    ) {
        let uniform = ViewUniform::new(camera, size, lighting, &inputs.frame.lights, false);
        let group = self.view_bindings(inputs, uniform).bind(&self.resources, None);
        let is_plain = |item: &&Item| !item.material.key.is_layered() && item.sorting.is_none();
        self.draw(inputs, pass, self.items.iter().filter(is_plain), &group, false);
    }

    fn view_bindings(&mut self, inputs: PassInputs, uniform: ViewUniform) -> ViewBindings {
        let mut bytes = [0; STRIDE * 3];
        for (bytes, reduction) in bytes.chunks_mut(STRIDE).zip(0..) {
            bytes[..size_of::<ViewUniform>()]
                .copy_from_slice(bytemuck::bytes_of(&uniform.reduced(reduction)));
        }
        let (resources, eye) = (&*self.resources, (uniform.eye, uniform.forward));
        ViewBindings {
            uniforms: filled_buffer(
                &resources.device,
                "mizzle view uniforms",
                &bytes,
                wgpu::BufferUsages::UNIFORM,
            ),
            order: self.sorting.sort_on_cpu(
                (resources, inputs.queue),
                &self.items,
                &inputs.frame.feed,
                eye,
            ),
        }
    }

    /// Draws items with the raster hardware, or with `motion` their motion vectors.
    fn draw<'a>(
        &self,
        inputs: PassInputs,
        pass: &mut wgpu::RenderPass,
        items: impl IntoIterator<Item = &'a Item>,
        view: &wgpu::BindGroup,
        motion: bool,
    ) {
        for item @ Item { material, .. } in items {
            if material.binds_host_lighting {
                let Some(group) = inputs.host_lighting else { continue };
                pass.set_bind_group(3, group, &[]);
            }
            let reduction = if motion { 0 } else { u32::from(material.key.reduction) };
            pass.push_debug_group(&material.label);
            pass.set_bind_group(0, item.group.as_ref(), &[item.offset]);
            pass.set_bind_group(1, view, &[reduction * STRIDE as u32]);
            material.draw(&self.resources, pass, self.culling.runs(item), motion);
            pass.pop_debug_group();
        }
    }
}
