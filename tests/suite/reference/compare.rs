//! Comparing pictures with their references, within a tolerance.

use std::{env, fmt, fs, path::Path};

use image::{Rgb, RgbImage, Rgba32FImage};

const UPDATE_VARIABLE: &str = "MIZZLE_UPDATE_PICTURES";

/// Pictures are compared by the means of square blocks with this many pixels to a side, since
/// drivers differ in which pixel an edge falls in.
const BLOCK_SIDE: u32 = 4;

/// The limit of [`Difference::overall`], which catches a slight change to a large area.
const MAX_OVERALL: f64 = 0.02;

/// The limit of [`Difference::worst_block`], which catches a strong change to a small area.
const MAX_WORST_BLOCK: f64 = 8.0;

/// Halves a picture's size. `encode` maps each channel of the result to the range from 0 to 1.
pub fn downsample(picture: &Rgba32FImage, encode: impl Fn(f32) -> f32) -> RgbImage {
    RgbImage::from_fn(picture.width() / 2, picture.height() / 2, |x, y| {
        let pixels =
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| picture[(x * 2 + dx, y * 2 + dy)]);
        Rgb([0, 1, 2].map(|channel| {
            let mean = pixels.iter().map(|pixel| pixel[channel]).sum::<f32>() / 4.0;
            assert!(mean.is_finite(), "the pixel at {x}, {y} is {mean}");
            (encode(mean.max(0.0)) * 255.0).round() as u8
        }))
    })
}

/// The mean of each channel of each block.
fn block_means(picture: &RgbImage) -> Vec<f64> {
    let columns = picture.width().div_ceil(BLOCK_SIDE);
    let rows = picture.height().div_ceil(BLOCK_SIDE);
    let mut means = vec![0.0; (columns * rows * 3) as usize];
    for (x, y, pixel) in picture.enumerate_pixels() {
        let block = (y / BLOCK_SIDE * columns + x / BLOCK_SIDE) as usize;
        for channel in 0..3 {
            means[block * 3 + channel] += f64::from(pixel[channel]) / f64::from(BLOCK_SIDE.pow(2));
        }
    }
    means
}

/// How far a picture is from its reference.
pub struct Difference {
    /// The sum of all blocks' differences, as a share of the reference's own sum. The black
    /// around an effect therefore does not dilute it.
    overall: f64,
    /// The largest difference in one channel of one block, out of 255.
    worst_block: f64,
}

impl Difference {
    pub fn between(expected: &RgbImage, found: &RgbImage) -> Self {
        assert_eq!(expected.dimensions(), found.dimensions());
        let expected = block_means(expected);
        let differences: Vec<_> =
            expected.iter().zip(block_means(found)).map(|(a, b)| (a - b).abs()).collect();
        Self {
            overall: differences.iter().sum::<f64>() / expected.iter().sum::<f64>().max(1.0),
            worst_block: differences.into_iter().fold(0.0, f64::max),
        }
    }

    pub fn is_tolerable(&self) -> bool {
        self.overall <= MAX_OVERALL && self.worst_block <= MAX_WORST_BLOCK
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { overall, worst_block } = self;
        write!(f, "{:.2}% overall, {worst_block:.1} in the worst block", overall * 100.0)
    }
}

/// Collects mismatches, so that one run names every picture that has changed.
#[derive(Default)]
pub struct References {
    mismatches: Vec<String>,
}

impl References {
    /// Compares `found` with `pictures/<name>.png`, and saves it under `target/` if they differ.
    pub fn compare(&mut self, name: &str, found: &RgbImage) {
        let file = format!("{name}.png");
        let references =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/reference/pictures");
        let mismatch = match image::open(references.join(&file)) {
            Ok(expected) => {
                let difference = Difference::between(&expected.into_rgb8(), found);
                println!("{name}: {difference}");
                if difference.is_tolerable() {
                    return;
                }
                format!("differs by {difference}")
            }
            Err(error) => format!("has no reference: {error}"),
        };
        let save = |folder: &Path| {
            fs::create_dir_all(folder).unwrap();
            found.save(folder.join(&file)).unwrap();
        };
        if env::var_os(UPDATE_VARIABLE).is_some() {
            save(&references);
        } else {
            let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reference");
            save(&folder);
            self.mismatches.push(format!("{} {mismatch}", folder.join(&file).display()));
        }
    }

    pub fn assert_all_match(self) {
        assert!(
            self.mismatches.is_empty(),
            "{}\nIf the change is meant, run the test again with {UPDATE_VARIABLE}=1.",
            self.mismatches.join("\n")
        );
    }
}
