//! Decoding a PNG and making its mipmaps.

use std::{io::Cursor, sync::LazyLock};

use glam::{Vec3, Vec4};

use super::{DecodeError, Texture};
use crate::value::srgb_to_linear;

/// WebGPU's default limit.
pub(super) const MAX_SIDE: u32 = 8192;
const MAX_PIXELS: u32 = 4096 * 4096;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| srgb_to_linear(code as u8) as f32));

impl Texture {
    /// Reads a PNG of any colour type and depth, and makes its mipmaps.
    ///
    /// Texels are averaged in linear light and weighted by alpha. Transparent ones take the colour
    /// of their neighbours, so that filtering does not darken an edge.
    ///
    /// # Errors
    ///
    /// The bytes are not a PNG, or the image is damaged or too large.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        if !bytes.starts_with(b"\x89PNG") {
            return Err(DecodeError::NotPng);
        }
        let damaged = |error: png::DecodingError| DecodeError::DamagedImage(error.to_string());
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::ALPHA);
        let mut reader = decoder.read_info().map_err(damaged)?;
        let (width, height) = reader.info().size();
        if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
            return Err(DecodeError::ImageTooLarge { width, height });
        }
        let texels = read_rgba8(&mut reader).map_err(damaged)?;
        let full = Level { width: width as usize, height: height as usize, texels };

        let mut levels: Vec<_> = std::iter::successors(Some(full), Level::halved).collect();
        for index in (1..levels.len()).rev() {
            let (finer, coarser) = levels.split_at_mut(index);
            finer[index - 1].color_transparent_texels(&coarser[0]);
        }
        let pixels = levels.into_iter().flat_map(|level| level.texels).collect();
        Ok(Self { width, height, pixels })
    }
}

/// The decoder has added alpha, so a pixel is grey and alpha or RGBA, of 8 or 16 bits a sample.
fn read_rgba8(reader: &mut png::Reader<Cursor<&[u8]>>) -> Result<Vec<[u8; 4]>, png::DecodingError> {
    let size = reader.output_buffer_size().ok_or(png::DecodingError::LimitsExceeded)?;
    let mut samples = vec![0; size];
    let frame = reader.next_frame(&mut samples)?;
    if frame.bit_depth == png::BitDepth::Sixteen {
        let narrow = |&wide| ((u32::from(u16::from_be_bytes(wide)) + 128) / 257) as u8;
        samples = samples.as_chunks().0.iter().map(narrow).collect();
    }
    Ok(match frame.color_type {
        png::ColorType::GrayscaleAlpha => {
            samples.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
        }
        _ => samples.as_chunks().0.to_vec(),
    })
}

struct Level {
    width: usize,
    height: usize,
    texels: Vec<[u8; 4]>,
}

impl Level {
    fn halved(&self) -> Option<Self> {
        if self.texels.len() <= 1 {
            return None;
        }
        let (width, height) = ((self.width / 2).max(1), (self.height / 2).max(1));
        let mut texels = Vec::with_capacity(width * height);
        for y in 0..height {
            for x in 0..width {
                let mut sum = Vec4::ZERO;
                for (row, row_share) in footprint(y, height, self.height) {
                    for (column, share) in footprint(x, width, self.width) {
                        sum += self.premultiplied(column, row) * (share * row_share);
                    }
                }
                let [r, g, b] = straight_color(sum).unwrap_or_default();
                texels.push([r, g, b, sum.w.round() as u8]);
            }
        }
        Some(Self { width, height, texels })
    }

    /// Gives each transparent texel the colour of its visible neighbours. One that has none takes
    /// its colour from the `coarser` level, which trilinear filtering blends it with.
    fn color_transparent_texels(&mut self, coarser: &Self) {
        let around = |at: usize, size: usize| at.saturating_sub(1)..(at + 2).min(size);
        for y in 0..self.height {
            for x in 0..self.width {
                if self.texels[y * self.width + x][3] != 0 {
                    continue;
                }
                let mut sum = Vec4::ZERO;
                for row in around(y, self.height) {
                    for column in around(x, self.width) {
                        sum += self.premultiplied(column, row);
                    }
                }
                let above = y * coarser.height / self.height * coarser.width
                    + x * coarser.width / self.width;
                let [r, g, b, _] = coarser.texels[above];
                let [r, g, b] = straight_color(sum).unwrap_or([r, g, b]);
                self.texels[y * self.width + x] = [r, g, b, 0];
            }
        }
    }

    /// Linear light times alpha, then alpha, which stays in 0..=255.
    fn premultiplied(&self, x: usize, y: usize) -> Vec4 {
        let [r, g, b, alpha] = self.texels[y * self.width + x];
        Vec3::from([r, g, b].map(|code| LINEAR[usize::from(code)])).extend(1.0) * f32::from(alpha)
    }
}

/// The texels of a row of `fine` that texel `at` of a row of `coarse` covers, each with its share.
/// In a row of odd length, some are split between two.
fn footprint(at: usize, coarse: usize, fine: usize) -> impl Iterator<Item = (usize, f32)> {
    let (start, end) = (at * fine, (at + 1) * fine);
    (start / coarse..end.div_ceil(coarse)).map(move |texel| {
        let overlap = end.min((texel + 1) * coarse) - start.max(texel * coarse);
        (texel, overlap as f32 / fine as f32)
    })
}

fn straight_color(premultiplied: Vec4) -> Option<[u8; 3]> {
    (premultiplied.w > 0.0)
        .then(|| (premultiplied.truncate() / premultiplied.w).to_array().map(nearest_code))
}

fn nearest_code(light: f32) -> u8 {
    let above = LINEAR.partition_point(|&level| level < light).clamp(1, 255);
    let below_is_nearer = light - LINEAR[above - 1] < LINEAR[above] - light;
    (above - usize::from(below_is_nearer)) as u8
}
