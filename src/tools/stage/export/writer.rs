//! Encoding and writing the frames of an export.

use std::{
    error::Error,
    fs,
    io::Cursor,
    path::{Path, PathBuf},
};

use image::{
    Delay, DynamicImage, Frame, ImageFormat, RgbaImage,
    codecs::gif::{GifEncoder, Repeat},
    imageops,
};

use super::{ExportError, Frames};
use crate::{
    Diagnostic, Diagnostics,
    pack::write_atomically,
    stage::{Gpu, Stage},
};

const MAX_FRAMES: u64 = 100_000;
const MAX_SHEET_SIDE: u64 = 16_384;
/// An animation in one file is held in memory until its last frame.
const MAX_ANIMATED_PIXELS: u64 = 1 << 30;
/// Browsers slow a faster GIF down to 10 frames a second.
const MAX_GIF_RATE: f64 = 50.0;

pub struct FrameWriter {
    path: PathBuf,
    format: ImageFormat,
    frames: Frames,
    frames_added: u64,
    /// The still or the sheet, or each frame of an animation in one file.
    pending: Vec<DynamicImage>,
    written: Vec<PathBuf>,
}

/// The reason why these frames cannot be saved in this format, if there is one.
fn unsupported_reason(
    format: ImageFormat,
    in_one_file: bool,
    frames: Frames,
    size: [u32; 2],
) -> Option<String> {
    let ([width, height], count) = (size.map(u64::from), frames.count());
    let is_too_large = (width * height).saturating_mul(count) > MAX_ANIMATED_PIXELS;
    Some(match frames {
        _ if !(1..=MAX_FRAMES).contains(&count) => {
            format!("that makes {count} frames, and an export has from 1 to {MAX_FRAMES}")
        }
        _ if !(0.0..f64::INFINITY).contains(&frames.interval()) => {
            "the duration and the rate must be above 0".into()
        }
        Frames::Sheet { cells: [columns, rows], .. } => {
            let (width, height) = (width * u64::from(columns), height * u64::from(rows));
            (width.max(height) > MAX_SHEET_SIDE).then(|| {
                format!(
                    "the sheet would be {width}x{height}, and may have {MAX_SHEET_SIDE} pixels \
                     a side; the size is that of one cell"
                )
            })?
        }
        Frames::Animation { rate, .. } if format == ImageFormat::Gif && rate > MAX_GIF_RATE => {
            format!("a GIF shows at most {MAX_GIF_RATE} frames a second")
        }
        Frames::Animation { .. } if in_one_file && format == ImageFormat::OpenExr => {
            "an EXR holds one frame: number the files, as in `frame_####.exr`".into()
        }
        Frames::Animation { .. } if in_one_file && is_too_large => {
            "that is too much for one file: number the files, as in `frame_####.png`".into()
        }
        _ => return None,
    })
}

impl FrameWriter {
    pub fn new(path: &Path, frames: Frames, size: [u32; 2]) -> Result<Self, ExportError> {
        let known = [ImageFormat::Png, ImageFormat::OpenExr, ImageFormat::Gif];
        let Some(format) = ImageFormat::from_path(path).ok().filter(|it| known.contains(it)) else {
            let message = format!("the output `{}` must end in .png, .exr or .gif", path.display());
            return Err(ExportError::Settings(message));
        };
        if let Some(unsupported_reason) =
            unsupported_reason(format, numbered(path, 0).is_none(), frames, size)
        {
            return Err(ExportError::Settings(unsupported_reason));
        }
        Ok(Self {
            path: path.into(),
            format,
            frames,
            frames_added: 0,
            pending: Vec::new(),
            written: Vec::new(),
        })
    }

    /// Creates the output folder. Call this first, so that a long export does not fail at its end.
    pub fn make_folder(&self) -> Result<(), ExportError> {
        fs::create_dir_all(self.path.with_file_name(""))
            .map_err(|cause| write_error(&self.path, &cause))
    }

    /// Captures the stage's last shot as the next frame.
    pub fn add(&mut self, stage: &Stage, gpu: &Gpu) -> Result<(), ExportError> {
        let picture: DynamicImage = match self.format {
            ImageFormat::OpenExr => stage.capture_linear(gpu)?.into(),
            _ => stage.capture(gpu)?.into(),
        };
        match (self.frames, numbered(&self.path, self.frames_added)) {
            (Frames::Animation { .. }, Some(path)) => {
                self.write(path, still(&picture, self.format))?
            }
            (Frames::Sheet { cells, .. }, _) => self.paste(&picture, cells),
            _ => self.pending.push(picture),
        }
        self.frames_added += 1;
        Ok(())
    }

    fn paste(&mut self, picture: &DynamicImage, [columns, rows]: [u32; 2]) {
        let (width, height, cell) = (picture.width(), picture.height(), self.frames_added as u32);
        if self.pending.is_empty() {
            self.pending.push(DynamicImage::new(width * columns, height * rows, picture.color()));
        }
        let [x, y] = [cell % columns * width, cell / columns * height].map(i64::from);
        // Pasting one `DynamicImage` into another would pass through eight bits.
        match (&mut self.pending[0], picture) {
            (DynamicImage::ImageRgba32F(sheet), DynamicImage::ImageRgba32F(picture)) => {
                imageops::replace(sheet, picture, x, y);
            }
            (sheet, _) => imageops::replace(sheet, picture, x, y),
        }
    }

    pub fn finish(mut self) -> Result<Vec<PathBuf>, ExportError> {
        let pending = std::mem::take(&mut self.pending);
        let encoded = match (self.frames, self.format, &pending[..]) {
            (_, _, []) => return Ok(self.written),
            (Frames::Animation { rate, .. }, ImageFormat::Gif, _) => gif(pending, rate),
            (Frames::Animation { rate, .. }, _, [first, ..]) => animated_png(first, &pending, rate),
            (_, format, [picture, ..]) => still(picture, format),
        };
        self.write(self.path.clone(), encoded)?;
        Ok(self.written)
    }

    fn write(&mut self, path: PathBuf, encoded: Encoded) -> Result<(), ExportError> {
        let written = encoded.and_then(|bytes| Ok(write_atomically(&path, bytes)?));
        written.map_err(|cause| write_error(&path, &*cause))?;
        self.written.push(path);
        Ok(())
    }
}

fn write_error(path: &Path, cause: &dyn Error) -> ExportError {
    let message = format!("it cannot be written: {cause}");
    Diagnostics::from(Diagnostic::in_file(&path.display().to_string(), message)).into()
}

/// `path` with the number in place of the run of `#` in its name, if it has one.
fn numbered(path: &Path, number: u64) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let (before, rest) = name.split_at(name.find('#')?);
    let after = rest.trim_start_matches('#');
    Some(path.with_file_name(format!(
        "{before}{number:0width$}{after}",
        width = rest.len() - after.len()
    )))
}

type Encoded = Result<Vec<u8>, Box<dyn Error>>;

fn still(picture: &DynamicImage, format: ImageFormat) -> Encoded {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format)?;
    Ok(bytes.into_inner())
}

fn gif(pictures: Vec<DynamicImage>, rate: f64) -> Encoded {
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, 10);
    encoder.set_repeat(Repeat::Infinite)?;
    // Delays are in whole hundredths of a second. Rounding each frame's start time, and not its
    // delay, keeps the total length right.
    let start_ms = |frame: u32| (f64::from(frame) * 100.0 / rate).round() as u32 * 10;
    for (picture, frame) in pictures.into_iter().map(dithered).zip(0..) {
        let delay = Delay::from_numer_denom_ms(start_ms(frame + 1) - start_ms(frame), 1);
        encoder.encode_frame(Frame::from_parts(picture, 0, 0, delay))?;
    }
    drop(encoder);
    Ok(bytes)
}

/// Ordered dithering, which hides the banding of a 256-colour palette and does not flicker from
/// frame to frame. Black and white stay pure.
fn dithered(picture: DynamicImage) -> RgbaImage {
    const BAYER: [[i16; 4]; 4] = [[-8, 0, -6, 2], [4, -4, 6, -2], [-5, 3, -7, 1], [7, -1, 5, -3]];
    let mut picture = picture.into_rgba8();
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        for channel in &mut pixel.0[..3] {
            let headroom = i16::from(u8::min(*channel, 255 - *channel)).min(32);
            let offset = BAYER[y as usize % 4][x as usize % 4] * headroom / 24;
            *channel = channel.saturating_add_signed(offset as i8);
        }
    }
    picture
}

fn animated_png(first: &DynamicImage, pictures: &[DynamicImage], rate: f64) -> Encoded {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, first.width(), first.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(pictures.len() as u32, 0)?;
    let scale = (f64::from(u16::MAX) / rate.max(1.0)).floor();
    encoder.set_frame_delay(scale as u16, (scale * rate).round() as u16)?;
    let mut writer = encoder.write_header()?;
    for picture in pictures {
        writer.write_image_data(picture.as_bytes())?;
    }
    writer.finish()?;
    Ok(bytes)
}
