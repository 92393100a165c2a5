//! Reading the stage's pictures back.

use super::{Gpu, Stage, StageError};

impl Stage {
    /// Waits for the last shot, whose encoder must have been submitted, and returns its sRGB
    /// pixels. They are opaque.
    ///
    /// # Errors
    ///
    /// Fails if there is no picture yet, or if the device has reported an error or is lost.
    pub fn capture(&self, gpu: &Gpu) -> Result<image::RgbaImage, StageError> {
        let texture = self.output().ok_or(StageError::NoPicture)?.texture();
        let bytes = read_texture(gpu, texture, 4)?;
        image::RgbaImage::from_raw(texture.width(), texture.height(), bytes)
            .ok_or(StageError::NoPicture)
    }

    /// Waits for the last shot, and returns its linear light, before bloom and tone mapping.
    ///
    /// The backdrop's alpha is 1, and effects change it as their blending does.
    ///
    /// # Errors
    ///
    /// Fails if there is no picture yet, or if the device has reported an error or is lost.
    pub fn capture_linear(&self, gpu: &Gpu) -> Result<image::Rgba32FImage, StageError> {
        let texture = self.targets.get().ok_or(StageError::NoPicture)?.linear.view.texture();
        let channels = read_texture(gpu, texture, 8)?
            .chunks_exact(2)
            .map(|bytes| half::f16::from_le_bytes([bytes[0], bytes[1]]).to_f32())
            .collect();
        image::Rgba32FImage::from_raw(texture.width(), texture.height(), channels)
            .ok_or(StageError::NoPicture)
    }
}

/// Reads a texture's rows, without padding. They are copied in bands, since a picture that fits in
/// a texture need not fit in a buffer.
pub(super) fn read_texture(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    pixel_bytes: u32,
) -> Result<Vec<u8>, StageError> {
    const BAND_BYTES: u32 = 64 << 20;
    let row_bytes = texture.width() * pixel_bytes;
    let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let band_rows = BAND_BYTES / stride;
    let mut pixels = Vec::with_capacity(row_bytes as usize * texture.height() as usize);
    for y in (0..texture.height()).step_by(band_rows as usize) {
        let height = band_rows.min(texture.height() - y);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("capture"),
            size: u64::from(stride * height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y, z: 0 },
                ..texture.as_image_copy()
            },
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout: wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(stride),
                    ..Default::default()
                },
            },
            wgpu::Extent3d { height, ..texture.size() },
        );
        gpu.queue.submit([encoder.finish()]);
        for row in gpu.read_buffer(&buffer)?.chunks_exact(stride as usize) {
            pixels.extend_from_slice(&row[..row_bytes as usize]);
        }
    }
    Ok(pixels)
}
