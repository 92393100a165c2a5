//! An off-screen renderer to preview effects in: backdrops, post-processing and capture.
//!
//! ```no_run
//! use mizzle::stage::{Backdrop, Gpu, Shot, Stage};
//!
//! let gpu = Gpu::open()?;
//! let mut stage = Stage::new(&gpu.device, Backdrop::Arena);
//! let mut encoder = gpu.device.create_command_encoder(&Default::default());
//! stage.render(&gpu.device, &gpu.queue, &mut encoder, &Shot::default(), |_encoder, _view| {
//!     // Draw the effects here.
//! })?;
//! gpu.queue.submit([encoder.finish()]);
//! stage.capture(&gpu)?.save("arena.png")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arena;
mod capture;
mod context;
mod error;
pub mod export;
mod gpu;
mod grid;
mod palette;
mod post_process;
mod profile;
mod shot;
mod submit;
mod timer;
mod uniforms;

pub use error::{INSTALL_HINT, StageError};
pub use gpu::Gpu;
pub use profile::{EmitterCost, Profiler};
pub use shot::{Fighter, Shot};
pub use submit::{FrameTimer, GpuTimes, Submission};
pub use timer::{Timer, percentile};

use std::{collections::HashMap, fmt};

use crate::{Lighting, Target, View};
use arena::Arena;
use context::{PerSize, PipelineOptions, SampledTexture, StageContext};
use grid::Grid;
use post_process::PostProcess;

/// The formats of every view that a [`Stage`] draws. Load effects for this target.
pub const TARGET: Target = Target {
    color: wgpu::TextureFormat::Rgba16Float,
    depth: Some(context::DEPTH_FORMAT),
    samples: 1,
    reversed_depth: false,
};

const OUTPUT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// What stands behind the effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backdrop {
    /// A ring on a wet rooftop in a neon city, with bloom and a tone curve.
    #[default]
    Arena,
    /// No scenery or post-processing. The picture is exactly the clamped linear image,
    /// sRGB-encoded.
    Black,
    /// A neutral dark floor, ruled in metres, with bloom and a tone curve.
    Grid,
    /// A heat map of effects that [count their overdraw](crate::Effects::set_overdraw), in the
    /// colours of [`HEAT_SCALE`]. The linear image holds the counts.
    Overdraw,
}

/// The overdraw heat map's sRGB colours, for a pixel shaded 1, 2, 4 and so on up to 64 times.
pub const HEAT_SCALE: [[u8; 3]; 7] = [
    [32, 28, 104],
    [28, 96, 200],
    [24, 184, 176],
    [132, 212, 72],
    [252, 204, 48],
    [244, 76, 44],
    [255, 240, 248],
];

/// The textures that every backdrop draws into.
struct Targets {
    size: [u32; 2],
    linear: SampledTexture,
    depth: wgpu::TextureView,
    output: wgpu::TextureView,
}

impl Targets {
    fn new(context: &StageContext, size: [u32; 2]) -> Self {
        Self {
            size,
            linear: context.sampled_texture("stage linear", size),
            depth: context.texture("stage depth", size, context::DEPTH_FORMAT),
            output: context.texture("stage output", size, OUTPUT_FORMAT),
        }
    }
}

/// The pipelines of one backdrop.
enum BackdropRenderer {
    Arena(Box<Arena>, PostProcess),
    /// No scenery: one pass turns the linear image into the picture.
    Bare {
        encode: wgpu::RenderPipeline,
    },
    Grid(Grid, PostProcess),
}

impl BackdropRenderer {
    fn new(context: &StageContext, backdrop: Backdrop) -> Self {
        match backdrop {
            Backdrop::Arena => {
                Self::Arena(Box::new(Arena::new(context)), PostProcess::new(context))
            }
            Backdrop::Grid => Self::Grid(Grid::new(context), PostProcess::new(context)),
            Backdrop::Overdraw => {
                let stops = HEAT_SCALE.map(|[r, g, b]| format!("vec3f({r}, {g}, {b})")).join(", ");
                let generated = &format!("const HEAT_SCALE = array({stops});");
                let options = PipelineOptions {
                    generated,
                    format: OUTPUT_FORMAT,
                    ..PipelineOptions::FULLSCREEN
                };
                Self::Bare { encode: context.pipeline("heat_map", options) }
            }
            Backdrop::Black => {
                let options =
                    PipelineOptions { format: OUTPUT_FORMAT, ..PipelineOptions::FULLSCREEN };
                Self::Bare { encode: context.pipeline("encode", options) }
            }
        }
    }
}

/// Draws a backdrop, lets the caller add effects, and finishes the picture.
pub struct Stage {
    context: StageContext,
    backdrop: Backdrop,
    /// Each backdrop is built when it is first shown, and then kept.
    renderers: HashMap<Backdrop, BackdropRenderer>,
    targets: PerSize<Targets>,
}

impl fmt::Debug for Stage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Stage").field("backdrop", &self.backdrop).finish_non_exhaustive()
    }
}

impl Stage {
    /// Creates a stage. Another backdrop's pipelines are built only when that backdrop is shown.
    pub fn new(device: &wgpu::Device, backdrop: Backdrop) -> Self {
        let context = StageContext::new(device);
        let renderers = HashMap::from([(backdrop, BackdropRenderer::new(&context, backdrop))]);
        Self { context, backdrop, renderers, targets: PerSize::EMPTY }
    }

    /// The backdrop of the next shot.
    pub fn backdrop(&self) -> Backdrop {
        self.backdrop
    }

    /// Changes the backdrop from the next shot on.
    pub fn set_backdrop(&mut self, backdrop: Backdrop) {
        self.backdrop = backdrop;
    }

    /// Records one shot. Submit the encoder before recording another, since shots share buffers.
    ///
    /// `draw` is called once for each view, over the scenery, and last for the main one. The arena
    /// first asks for the floor's reflection: a smaller view from an ordinary right-handed camera
    /// under the floor. A shot with no pixels draws nothing and leaves no picture.
    ///
    /// # Errors
    ///
    /// [`StageError::TooLarge`] if the shot does not fit in one of the device's textures.
    pub fn render(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        shot: &Shot,
        mut draw: impl FnMut(&mut wgpu::CommandEncoder, &View),
    ) -> Result<(), StageError> {
        let Self { context, backdrop, renderers, targets } = self;
        let limit = device.limits().max_texture_dimension_2d;
        if shot.size.iter().any(|&side| side > limit) {
            return Err(StageError::TooLarge { size: shot.size, limit });
        }
        if shot.size.contains(&0) {
            *targets = PerSize::EMPTY;
            return Ok(());
        }
        let targets = targets.get_or_create(shot.size, || Targets::new(context, shot.size));
        let (color, depth) = (&targets.linear.view, Some(&targets.depth));
        let view = View { camera: shot.camera(), color, depth, lighting: &Lighting::default() };
        match renderers
            .entry(*backdrop)
            .or_insert_with(|| BackdropRenderer::new(context, *backdrop))
        {
            BackdropRenderer::Arena(arena, post_process) => {
                arena.prepare(context, queue, shot);
                arena.draw(context, encoder, shot, targets, &mut draw);
                post_process.apply(context, encoder, targets);
            }
            BackdropRenderer::Grid(grid, post_process) => {
                grid.draw(queue, encoder, shot, targets);
                draw(encoder, &view);
                post_process.apply(context, encoder, targets);
            }
            BackdropRenderer::Bare { encode } => {
                context::begin_pass(encoder, color, depth, Some(wgpu::Color::BLACK));
                draw(encoder, &view);
                context::fullscreen_pass(encoder, encode, &[&targets.linear], &targets.output);
            }
        }
        Ok(())
    }

    /// The last shot, as an `Rgba8Unorm` texture of sRGB codes, which is what egui expects.
    ///
    /// The texture is replaced whenever the size changes.
    pub fn output(&self) -> Option<&wgpu::TextureView> {
        self.targets.get().map(|targets| &targets.output)
    }
}
