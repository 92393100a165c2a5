//! Textures, buffers and image files, for tests that make their own.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};
use mizzle::wgpu::{self, BufferUsages, Device, TextureFormat, TextureUsages};

/// A texture that can be drawn to, and used as `usage` says besides.
pub fn attachment(
    device: &Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

pub fn buffer(device: &Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    device.create_buffer(&descriptor)
}

/// A buffer to copy into and then read.
pub fn readback(device: &Device, size: u64) -> wgpu::Buffer {
    buffer(device, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
}

pub fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}
