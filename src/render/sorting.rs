//! Sorting `over` draws from far to near, for each view.

use glam::Vec3;

use super::{RenderResources, draw_list::Item, words};
use crate::{
    frame::pad_to_texture,
    gpu::{SortBuffers, catch_errors},
    ir::{Blend, Draw},
};

#[derive(Default)]
pub struct Sorting {
    /// One for each draw that the GPU sorts.
    buffers: Vec<SortBuffers>,
    /// The elements of the CPU's sorted draws, each draw's in its order.
    order: Vec<u32>,
    /// One draw's elements, each below its key.
    pairs: Vec<u64>,
}

impl Sorting {
    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(SortBuffers::bytes).sum()
    }

    /// Makes sure that the `nth` draw that the GPU sorts has space for `elements`, and gives the
    /// buffer of its keys and elements.
    pub fn reserve(
        &mut self,
        device: &wgpu::Device,
        nth: usize,
        elements: u32,
    ) -> Result<&wgpu::Buffer, String> {
        if self.buffers.get(nth).is_none_or(|buffers| buffers.capacity() < elements) {
            let larger = catch_errors(device, || {
                SortBuffers::new(device, elements.saturating_add(elements / 4))
            })?;
            if larger.capacity() < elements {
                return Err(format!(
                    "this device can sort at most {} particles",
                    larger.capacity()
                ));
            }
            self.buffers.splice(nth..self.buffers.len().min(nth + 1), [larger]);
        }
        Ok(self.buffers[nth].pairs())
    }

    /// Sorts the draws that the CPU has fed, and gives their orders as a texture if there are any.
    pub(super) fn sort_on_cpu(
        &mut self,
        (resources, queue): (&RenderResources, &wgpu::Queue),
        items: &[Item],
        feed: &[u32],
        (eye, forward): (Vec3, Vec3),
    ) -> Option<wgpu::TextureView> {
        self.order.clear();
        for item in items.iter().filter(|it| it.is_from_cpu && it.material.key.blend == Blend::Over)
        {
            let (lanes, points) = (item.params.lanes as usize, item.material.points as usize);
            let planes = &feed[item.params.scratch as usize..];
            self.pairs.clear();
            self.pairs.extend((0..lanes * points).map(|element| {
                let word = |plane: usize| {
                    planes[(plane * points + element % points) * lanes + element / points]
                };
                let center = Vec3::from([0, 1, 2].map(|axis| f32::from_bits(word(axis))));
                // The bits of a positive float rise with its value.
                let depth = (center - eye).dot(forward).max(1e-9).to_bits();
                let key = if word(Draw::SHOWN) == 0 { 0 } else { !depth };
                u64::from(key) << 32 | element as u64
            }));
            self.pairs.sort_unstable();
            let first = item.params.first_sorted as usize;
            self.order.resize(self.order.len().max(first + self.pairs.len()), 0);
            for (element, &pair) in self.order[first..].iter_mut().zip(&self.pairs) {
                *element = pair as u32;
            }
        }
        pad_to_texture(&mut self.order);
        (!self.order.is_empty())
            .then(|| words::upload(resources, queue, "mizzle sorted order", &self.order, None))
    }

    /// Sorts the draws of the GPU's particles. `view` is the view's bind group.
    pub(super) fn sort_on_gpu(
        &self,
        resources: &RenderResources,
        encoder: &mut wgpu::CommandEncoder,
        items: &[Item],
        view: &wgpu::BindGroup,
    ) {
        for item in items {
            let (Some((nth, group)), Some((keys, sorter)), Some(compute)) =
                (&item.sorting, &item.material.sorting, &resources.compute)
            else {
                continue;
            };
            let descriptor =
                wgpu::ComputePassDescriptor { label: Some("mizzle sort"), timestamp_writes: None };
            let mut pass = encoder.begin_compute_pass(&descriptor);
            pass.push_debug_group(&item.material.label);
            pass.set_pipeline(keys);
            pass.set_bind_group(0, group, &[item.offset]);
            pass.set_bind_group(1, view, &[0]);
            pass.set_bind_group(2, &item.material.textures, &[]);
            compute.dispatch(&mut pass, item.params.elements);
            sorter.sort(&compute.device, &mut pass, &self.buffers[*nth], item.params.elements);
            pass.pop_debug_group();
        }
    }
}
