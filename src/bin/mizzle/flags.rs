//! The flags that several subcommands share, and how their values are spelled.

use std::path::PathBuf;

use clap::ValueEnum;
use mizzle::{
    Backend, Options, Pack, Value,
    glam::{DVec3, Vec3},
    stage::{
        Backdrop, Gpu,
        export::{Framing, Setup},
    },
    tools::Script,
};

use crate::{
    failure::{Failure, Outcome},
    output,
};

/// Over a hundred days.
const MAX_SECONDS: f64 = 1e7;

#[derive(Clone, Copy, ValueEnum)]
pub enum BackendName {
    Cpu,
    Gpu,
}

impl From<BackendName> for Backend {
    fn from(name: BackendName) -> Self {
        match name {
            BackendName::Cpu => Self::Cpu,
            BackendName::Gpu => Self::Gpu,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "What plays")]
pub struct Play {
    /// An effect file, a pack's folder or a `.fxpack`
    #[arg(help_heading = "Arguments")]
    path: PathBuf,
    /// One of the pack's scenes; without this, a pack plays its ambient effects
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// One of the pack's effects, started once at the origin
    #[arg(long, value_name = "NAME", conflicts_with = "scene")]
    effect: Option<String>,
    /// The quality tier [default: the pack's first]
    #[arg(long, value_name = "NAME")]
    tier: Option<String>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = seed, allow_negative_numbers = true)]
    seed: u32,
    /// A parameter, such as power=18, tint=#ff3366 or direction=1,0,0; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, Value)>,
    /// The frames simulated for each second; this does not change the result
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = between(0.1, 1e5))]
    fps: f64,
    /// Force this back end on every emitter that can use it, and lift the burst cap
    #[arg(long)]
    backend: Option<BackendName>,
    /// The most memory that particles may take
    #[arg(long, value_name = "MIB", default_value_t = (Options::default().memory_limit >> 20) as u32)]
    memory_limit: u32,
}

impl Play {
    pub fn load(self) -> Outcome<(Pack, Setup)> {
        let pack = Pack::load(&self.path)?;
        let mut setup = Setup { params: self.set, fps: self.fps, ..Setup::new(&pack) };
        if let Some(name) = &self.tier {
            setup.tier = pack.tier(name)?.clone();
        }
        if self.scene.is_some() && pack.lone().is_some() {
            return Err(Failure::Usage("`--scene` needs a pack: name the effect's folder".into()));
        }
        let chosen = self.scene.map(Script::Scene).or(self.effect.map(Script::Effect));
        setup.script = chosen.unwrap_or(setup.script);
        setup.options.seed = self.seed;
        setup.options.backend = self.backend.map(Backend::from);
        setup.options.memory_limit = u64::from(self.memory_limit) << 20;
        if setup.script == Script::Ambient && pack.ambient().is_empty() {
            output::note(
                "note: the pack has no ambient effects; choose a `--scene` or an `--effect`",
            );
        }
        Ok((pack, setup))
    }
}

/// Opens a device, unless the CPU can do all of the simulating.
pub fn device_if_needed(pack: &Pack, setup: &Setup) -> Outcome<Option<Gpu>> {
    let advise =
        |error| Failure::Failed(format!("{error}\nWith `--backend cpu`, this needs no adapter."));
    setup.needs_device(pack).then(Gpu::open).transpose().map_err(advise)
}

#[derive(Clone, Copy, ValueEnum)]
pub enum StageName {
    /// A wet rooftop in a neon city, with bloom and a tone curve
    Arena,
    /// No geometry, bloom or tone curve
    Black,
    /// A dark floor ruled in metres, with bloom and a tone curve
    Grid,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The picture")]
pub struct Picture {
    /// The picture's width and height in pixels
    #[arg(long, value_name = "WxH", value_parser = dimensions)]
    size: Option<[u32; 2]>,
    /// What stands behind the effects
    #[arg(long)]
    stage: Option<StageName>,
    /// Where the camera is [default: the scene's, or 0,4.4,12.6]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// The point that the camera looks at [default: the scene's, or 0,2,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    look: Option<Vec3>,
    /// The vertical field of view [default: the scene's, or 50]
    #[arg(long, value_name = "DEGREES", value_parser = degrees)]
    fov: Option<f64>,
    /// Use an orthographic camera, showing this much from top to bottom
    #[arg(long, value_name = "METRES", value_parser = between(1e-3, 1e6), conflicts_with = "fov")]
    ortho: Option<f64>,
}

impl Picture {
    pub fn framing(&self, default_size: [u32; 2]) -> Outcome<Framing> {
        if self.eye.is_some() && self.eye == self.look {
            return Err(Failure::Usage("`--eye` and `--look` must be different points".into()));
        }
        Ok(Framing {
            size: self.size.unwrap_or(default_size),
            eye: self.eye,
            look: self.look,
            fov_degrees: self.fov.map(|degrees| degrees as f32),
            orthographic_height: self.ortho.map(|metres| metres as f32),
        })
    }

    pub fn backdrop(&self, default: Backdrop) -> Backdrop {
        self.stage.map_or(default, Backdrop::from)
    }
}

impl From<StageName> for Backdrop {
    fn from(name: StageName) -> Self {
        match name {
            StageName::Arena => Self::Arena,
            StageName::Black => Self::Black,
            StageName::Grid => Self::Grid,
        }
    }
}

pub fn between(low: f64, high: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| format!("write a number from {low} to {high}"))
    }
}

/// `1.5`, `1.5s` or `1500ms`.
pub fn seconds(text: &str) -> Result<f64, String> {
    let bare = text.strip_suffix('s').filter(|rest| !rest.ends_with('m')).unwrap_or(text);
    match bare.parse() {
        Ok(Value::Number(time)) if (0.0..=MAX_SECONDS).contains(&time) => Ok(time),
        _ => Err(format!("write seconds from 0 to {MAX_SECONDS}, such as 1.5 or 250ms")),
    }
}

fn degrees(text: &str) -> Result<f64, String> {
    between(0.01, 179.0)(text.trim_end_matches("deg"))
}

/// Seeds often come from other programs, as any 64-bit integer.
pub fn seed(text: &str) -> Result<u32, String> {
    let wide = text.parse::<u64>().or_else(|_| text.parse().map(i64::cast_unsigned));
    wide.map(|wide| wide as u32 ^ ((wide >> 32) as u32).wrapping_mul(0x9e37_79b9))
        .map_err(|_| "write a whole number".into())
}

pub fn dimensions(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(a, b)| Some([side(a)?, side(b)?]));
    sides
        .ok_or_else(|| "write two whole numbers above 0 with an x between them, such as 8x4".into())
}

fn point(text: &str) -> Result<Vec3, String> {
    match text.parse() {
        Ok(Value::Vec3(point)) => Ok(DVec3::from(point).as_vec3()),
        _ => Err("write three numbers with commas between them, such as 0,2,-5".into()),
    }
}

fn assignment(text: &str) -> Result<(String, Value), String> {
    let (name, value) = text.split_once('=').ok_or("write it as in power=18")?;
    Ok((name.trim().into(), value.parse()?))
}
