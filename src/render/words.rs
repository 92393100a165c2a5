//! Lists of words in textures, which a vertex shader can read on any device.

use super::{RenderResources, resources::texture};
use crate::frame::TEXTURE_ROW_WORDS as ROW_WORDS;

/// The most words that one texture holds.
pub fn capacity(device: &wgpu::Device) -> usize {
    let limits = device.limits();
    (limits.max_texture_dimension_2d as usize * ROW_WORDS)
        .min((limits.max_buffer_size / 4).min(1 << 28) as usize - ROW_WORDS)
}

/// Writes `words` into `old` if that is large enough, and otherwise into a new texture. The words
/// must have been [padded](crate::frame::pad_to_texture).
pub fn upload(
    resources: &RenderResources,
    queue: &wgpu::Queue,
    label: &str,
    words: &[u32],
    old: Option<wgpu::TextureView>,
) -> wgpu::TextureView {
    let (texels, rows) = (words.len().min(ROW_WORDS) as u32 / 4, words.len().div_ceil(ROW_WORDS));
    let view = old.filter(|old| old.texture().height() as usize >= rows).unwrap_or_else(|| {
        let height = (rows + rows / 2).min(capacity(&resources.device).div_ceil(ROW_WORDS));
        let (size, format) =
            ([ROW_WORDS as u32 / 4, height as u32], wgpu::TextureFormat::Rgba32Uint);
        texture(&resources.device, label, size, format, wgpu::TextureUsages::COPY_DST)
    });
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(texels * 16),
        rows_per_image: None,
    };
    let size = wgpu::Extent3d { width: texels, height: rows as u32, depth_or_array_layers: 1 };
    queue.write_texture(view.texture().as_image_copy(), bytemuck::cast_slice(words), layout, size);
    view
}
