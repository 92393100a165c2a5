//! The game's end of a link: its bind group and its WGSL.

use std::sync::Arc;

use wgpu::ShaderStages;

use crate::gpu::ComputeContext;

/// One emitter of one instance, opened to the game's own shaders by [`Effects::link`](crate::Effects::link).
///
/// The link's bind group stays the same through reloads and changes of tier. While the emitter is
/// not on the GPU, and once the instance has finished, the link shows no particles and what is
/// emitted through it is lost. Dropping a link's last clone ends the work that is done for it.
#[derive(Clone, Debug)]
pub struct Link {
    group: wgpu::BindGroup,
    _in_use: Arc<()>,
}

impl Link {
    /// The simulation works for the link for as long as `in_use` is held.
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Buffer,
        slots: &wgpu::Buffer,
        in_use: Arc<()>,
    ) -> Self {
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("mizzle link"),
            layout: &Self::layout(device),
            entries: &[entry(0, queue.as_entire_binding()), entry(1, slots.as_entire_binding())],
        });
        Self { group, _in_use: in_use }
    }

    /// WGSL for the start of a shader that binds a link as this `group`. All of its names begin
    /// with `mizzle_` or `Mizzle`.
    ///
    #[doc = concat!("```wgsl\n", include_str!("../../shaders/link.wgsl"), "```")]
    pub fn wgsl(group: u32) -> String {
        format!(
            "@group({group}) @binding(0) var<storage, read_write> mizzle_queue: MizzleQueue;\n\
             @group({group}) @binding(1) var<storage> mizzle_slots: MizzleSlots;\n{}",
            include_str!("../../shaders/link.wgsl")
        )
    }

    /// The layout of every link's group. Kernels may emit and read, and other stages only read.
    pub fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("mizzle link"),
            entries: &[
                ComputeContext::storage_entry(0, ShaderStages::COMPUTE, false),
                ComputeContext::storage_entry(
                    1,
                    ShaderStages::COMPUTE | ShaderStages::VERTEX_FRAGMENT,
                    true,
                ),
            ],
        })
    }

    /// The group to bind.
    pub fn group(&self) -> &wgpu::BindGroup {
        &self.group
    }
}
