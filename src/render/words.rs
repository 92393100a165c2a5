//! Lists of words in textures, which a vertex shader can read on any device.

use super::{RenderResources, resources::texture};

/// Texels, as in `shaders/draw/source/cpu.wgsl`.
const WIDTH: usize = 2048;
const ROW_WORDS: usize = WIDTH * 4;

/// The most words that one texture holds.
pub fn capacity(device: &wgpu::Device) -> usize {
    let limits = device.limits();
    (limits.max_texture_dimension_2d as usize * ROW_WORDS)
        .min((limits.max_buffer_size / 4).min(1 << 28) as usize - ROW_WORDS)
}

/// Writes `words` into `kept` if it is large enough, and else into a new texture.
pub fn upload(
    kit: &RenderResources,
    queue: &wgpu::Queue,
    words: &mut Vec<u32>,
    kept: Option<wgpu::TextureView>,
) -> wgpu::TextureView {
    let (width, rows) =
        (words.len().div_ceil(4).clamp(1, WIDTH), words.len().div_ceil(ROW_WORDS).max(1));
    words.resize(width * rows * 4, 0);
    let view = kept.filter(|kept| kept.texture().height() as usize >= rows).unwrap_or_else(|| {
        let height = (rows + rows / 2).min(capacity(&kit.device).div_ceil(ROW_WORDS));
        texture(
            &kit.device,
            "mizzle CPU words",
            [WIDTH as u32, height as u32],
            wgpu::TextureFormat::Rgba32Uint,
            wgpu::TextureUsages::COPY_DST,
        )
    });
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(width as u32 * 16),
        rows_per_image: None,
    };
    let size =
        wgpu::Extent3d { width: width as u32, height: rows as u32, depth_or_array_layers: 1 };
    queue.write_texture(view.texture().as_image_copy(), bytemuck::cast_slice(words), layout, size);
    view
}
