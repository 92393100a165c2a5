//! Choosing a tier for a device.

use crate::Tier;

impl Tier {
    /// The built-in tier that suits a device: ultra for a graphics card, high for an integrated
    /// one, medium without compute shaders, and low for a software renderer.
    pub fn detect(adapter: &wgpu::Adapter, device: &wgpu::Device) -> Tier {
        use wgpu::{DeviceType, DownlevelFlags};
        let flags = adapter.get_downlevel_capabilities().flags;
        let compute = flags
            .contains(DownlevelFlags::COMPUTE_SHADERS | DownlevelFlags::FRAGMENT_STORAGE)
            && crate::gpu::ComputeContext::missing_capability(device).is_none();
        let rank = match adapter.get_info().device_type {
            DeviceType::Cpu => 3,
            _ if !compute => 2,
            DeviceType::DiscreteGpu => 0,
            _ => 1,
        };
        Self::built_in().swap_remove(rank)
    }
}
