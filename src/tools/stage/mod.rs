//! A world to see effects in: the arena, post-processing and off-screen capture.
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
mod error;
pub mod export;
mod film;
mod frame;
mod gpu;
mod grid;
mod kit;
mod palette;
mod profile;
mod shot;
mod timer;

pub use error::{INSTALL_HINT, StageError};
pub use gpu::Gpu;
pub use profile::{EmitterCost, Profiler};
pub use shot::{Fighter, Shot};
pub use timer::{Timer, percentile};

use std::collections::HashMap;

use crate::{Lighting, Target, View};
use arena::Arena;
use film::Film;
use grid::Grid;
use kit::{Image, Kit, PerSize, Recipe, shader};

/// The formats of every view that the stage hands out.
pub const TARGET: Target = Target {
    color: wgpu::TextureFormat::Rgba16Float,
    depth: Some(kit::DEPTH_FORMAT),
    samples: 1,
    reversed_depth: false,
};

const OUTPUT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// What stands behind the effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Backdrop {
    /// A ring on a wet rooftop in a neon city, with bloom and a tone curve.
    #[default]
    Arena,
    /// Nothing. The picture is exactly the clamped linear image, sRGB-encoded.
    Black,
    /// A neutral dark floor, ruled in metres, with bloom and a tone curve.
    Grid,
    /// A heat map of effects that [count their overdraw](crate::Effects::set_overdraw), in the
    /// colours of [`HEAT_SCALE`]. The linear image holds the counts.
    Overdraw,
}

/// The heat map's sRGB colours for 1, 2, 4 and so on up to 64 layers or more.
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
struct Canvas {
    size: [u32; 2],
    linear: Image,
    depth: wgpu::TextureView,
    output: wgpu::TextureView,
}

impl Canvas {
    fn new(kit: &Kit, size: [u32; 2]) -> Self {
        Self {
            size,
            linear: kit.image("stage linear", size),
            depth: kit.texture("stage depth", size, kit::DEPTH_FORMAT),
            output: kit.texture("stage output", size, OUTPUT_FORMAT),
        }
    }
}

/// The pipelines of one backdrop.
enum Set {
    Arena(Box<Arena>, Film),
    /// No scenery: one pass turns the linear image into the picture.
    Bare {
        encode: wgpu::RenderPipeline,
    },
    Grid(Grid, Film),
}

impl Set {
    fn new(kit: &Kit, backdrop: Backdrop) -> Self {
        match backdrop {
            Backdrop::Arena => Self::Arena(Box::new(Arena::new(kit)), Film::new(kit)),
            Backdrop::Grid => Self::Grid(Grid::new(kit), Film::new(kit)),
            Backdrop::Overdraw => {
                let stops = HEAT_SCALE.map(|[r, g, b]| format!("vec3f({r}, {g}, {b})")).join(", ");
                let files = [shader!("screen"), shader!("heat")].concat();
                let source = format!("const SCALE = array({stops});\n{files}");
                let source = wgpu::ShaderSource::Wgsl(source.into());
                let module = wgpu::ShaderModuleDescriptor { label: Some("heat"), source };
                let recipe = Recipe { format: OUTPUT_FORMAT, ..Recipe::FILTER };
                Self::Bare { encode: kit.pipeline(module, recipe) }
            }
            Backdrop::Black => {
                let recipe = Recipe { format: OUTPUT_FORMAT, ..Recipe::FILTER };
                Self::Bare { encode: kit.pipeline(shader!("screen", "../srgb"; "encode"), recipe) }
            }
        }
    }
}

/// Draws a backdrop, lets the caller add effects, and finishes the picture.
pub struct Stage {
    kit: Kit,
    backdrop: Backdrop,
    /// Each backdrop is built when it is first shown, and then kept.
    sets: HashMap<Backdrop, Set>,
    canvas: PerSize<Canvas>,
}

impl Stage {
    /// Builds the pipelines of this backdrop only.
    pub fn new(device: &wgpu::Device, backdrop: Backdrop) -> Self {
        let kit = Kit::new(device);
        let sets = HashMap::from([(backdrop, Set::new(&kit, backdrop))]);
        Self { kit, backdrop, sets, canvas: PerSize::EMPTY }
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
    pub fn render(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        shot: &Shot,
        mut draw: impl FnMut(&mut wgpu::CommandEncoder, &View),
    ) -> Result<(), StageError> {
        let Self { kit, backdrop, sets, canvas } = self;
        let limit = device.limits().max_texture_dimension_2d;
        if shot.size.iter().any(|&side| side > limit) {
            return Err(StageError::TooLarge { size: shot.size, limit });
        }
        if shot.size.contains(&0) {
            *canvas = PerSize::EMPTY;
            return Ok(());
        }
        let canvas = canvas.fit(shot.size, || Canvas::new(kit, shot.size));
        let (color, depth) = (&canvas.linear.view, Some(&canvas.depth));
        let view = View { camera: shot.camera(), color, depth, lighting: &Lighting::default() };
        match sets.entry(*backdrop).or_insert_with(|| Set::new(kit, *backdrop)) {
            Set::Arena(arena, film) => {
                arena.prepare(kit, queue, shot);
                arena.draw(kit, encoder, shot, canvas, &mut draw);
                film.develop(kit, encoder, canvas);
            }
            Set::Grid(grid, film) => {
                grid.draw(queue, encoder, shot, canvas);
                draw(encoder, &view);
                film.develop(kit, encoder, canvas);
            }
            Set::Bare { encode } => {
                kit::begin(encoder, color, depth, Some(wgpu::Color::BLACK));
                draw(encoder, &view);
                kit::filter(encoder, encode, &[&canvas.linear], &canvas.output);
            }
        }
        Ok(())
    }

    /// The last shot, as `Rgba8Unorm` holding gamma-encoded colour, which is what egui shows.
    ///
    /// It is a different texture after the size changes.
    pub fn output(&self) -> Option<&wgpu::TextureView> {
        self.canvas.get().map(|canvas| &canvas.output)
    }
}
