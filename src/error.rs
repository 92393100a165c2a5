//! The details of an [`Error`], and of a [`Diagnostic`](crate::Diagnostic).

use std::fmt;

pub use crate::diagnostic::{DiagnosticCode, Fix, Severity, Span};
use crate::{Pose, Target, Value, diagnostic::nearest_name};

/// A call that was refused. Nothing was changed by it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name or handle that leads to nothing.
    #[error(transparent)]
    Name(#[from] NameError),
    /// A value of the wrong type, or one that is not finite.
    #[error(transparent)]
    Value(#[from] ValueError),
    /// More than Mizzle or the device allows.
    #[error(transparent)]
    Limit(#[from] LimitError),
    /// A view that cannot be drawn into.
    #[error(transparent)]
    View(#[from] ViewError),
}

/// A name or handle that leads to nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// The pack has nothing of this kind with this name.
    #[error("there is no {kind} `{name}`{}", advice(name, choices))]
    Unknown {
        /// What was looked for.
        kind: NameKind,
        /// The name that was given.
        name: String,
        /// The names that would have been accepted, in alphabetical order.
        choices: Vec<String>,
    },
    /// The effect of this name has never compiled.
    #[error("the effect `{0}` has errors, so it cannot start")]
    BrokenEffect(String),
    /// A link was asked for an instance that is no longer running.
    #[error("the instance to link has finished")]
    FinishedInstance,
}

/// The kinds of thing that a game names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NameKind {
    /// An effect.
    Effect,
    /// An event of `pack.ron`, or an effect.
    Event,
    /// An emitter of an effect.
    Emitter,
    /// A `param` of an effect.
    Parameter,
    /// A `param` that holds `points(...)`.
    List,
    /// A scene of the pack.
    Scene,
}

impl fmt::Display for NameKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Effect => "effect",
            Self::Event => "event or effect",
            Self::Emitter => "emitter",
            Self::Parameter => "parameter",
            Self::List => "list",
            Self::Scene => "scene",
        })
    }
}

impl NameError {
    pub(crate) fn unknown<'a>(
        kind: NameKind,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let choices = std::collections::BTreeSet::from_iter(known);
        let choices = choices.into_iter().map(String::from).collect();
        Self::Unknown { kind, name: name.into(), choices }
    }
}

fn advice(name: &str, choices: &[String]) -> String {
    const MAX_LISTED: usize = 40;
    let near = nearest_name(name, choices.iter().map(String::as_str));
    let list = match choices.len() {
        0 => "There are none".into(),
        1..=MAX_LISTED => format!("The choices are `{}`", choices.join("`, `")),
        many => format!("There are {many} others"),
    };
    format!("{} {list}", near.map_or(".".into(), |near| format!("; did you mean `{near}`?")))
}

/// A value that cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ValueError {
    /// A parameter was given a value of another type.
    #[error("`{parameter}` takes a value such as {default}, not {given}")]
    WrongType {
        /// The parameter's name.
        parameter: String,
        /// The parameter's default, which has the right type.
        default: Value,
        /// The value that was refused.
        given: Value,
    },
    /// A parameter was given NaN, or a number too large for an `f32`.
    #[error("`{parameter}` must be finite, not {given}")]
    NotFinite {
        /// The parameter's name.
        parameter: String,
        /// The value that was refused.
        given: Value,
    },
    /// A pose is not finite, or its rotation is zero.
    #[error("a pose must be finite, with a rotation that is not zero: {0:?}")]
    Pose(Pose),
    /// A [`Spawn::age`](crate::Spawn::age) is negative or too large.
    #[error("an age is from 0 to {max} seconds, not {given}")]
    Age {
        /// The seconds that were refused.
        given: f64,
        /// The greatest age.
        max: f64,
    },
}

// A refused value is often NaN, which is not equal to itself, so errors compare by their messages.
impl PartialEq for ValueError {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for ValueError {}

/// A limit of Mizzle's or of the device.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LimitError {
    /// This many instances are running already.
    #[error("at most {0} instances can run at once")]
    Instances(usize),
    /// A list was given too many points.
    #[error("a list holds at most {max} points, not {given}")]
    Points {
        /// The points that were given.
        given: usize,
        /// The most points of a list.
        max: usize,
    },
    /// The lists and grids of all instances of one effect are too large.
    #[error("the lists and grids of `{effect}` are over the limit of {} MiB", max_bytes >> 20)]
    Data {
        /// The effect's name.
        effect: String,
        /// The limit: 1 GiB, the memory limit or the device's largest buffer.
        max_bytes: u64,
    },
    /// A buffer is larger than the device can bind.
    #[error("it needs a buffer of {} MiB, and the device binds at most {}", bytes >> 20, max_bytes >> 20)]
    Buffer {
        /// The size that is needed.
        bytes: u64,
        /// The device's largest binding.
        max_bytes: u64,
    },
    /// A link was asked for an emitter that does not run on the GPU.
    #[error("only an emitter on the GPU can be linked, and `{emitter}` is on the CPU: {reason}")]
    NotOnGpu {
        /// The emitter's name.
        emitter: String,
        /// Why the emitter runs on the CPU.
        reason: String,
    },
    /// The device could not allocate something. This holds wgpu's message.
    #[error("{0}")]
    Device(String),
}

/// A view that cannot be drawn into.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ViewError {
    /// The loader was given no [`Target`].
    #[error("the effects were loaded without a target")]
    NoTarget,
    /// The view's formats or sample count are not the target's.
    #[error("the view is {found:?}, and the effects were loaded for {expected:?}")]
    WrongTarget {
        /// What the view's textures are.
        found: Target,
        /// What the pipelines were built for.
        expected: Target,
    },
    /// The depth texture does not match the colour texture.
    #[error("the colour and depth textures differ in size or samples")]
    DepthSize,
    /// A draw needs to read the depth texture, which was made without `TEXTURE_BINDING`.
    #[error(
        "the depth texture needs `TEXTURE_BINDING`, for `points`, `soft`, `translucent` and `resolution`"
    )]
    UnreadableDepth,
    /// A draw needs to read depth from one layer of a texture that also has a stencil.
    #[error("depth cannot be read from a texture that has both a stencil and several layers")]
    LayeredStencil,
    /// The motion vectors' format is not [`Options::motion`](crate::Options::motion).
    #[error("the motion vectors are {found:?}, and `Options::motion` is {expected:?}")]
    MotionFormat {
        /// The texture's format.
        found: wgpu::TextureFormat,
        /// The format in the options.
        expected: Option<wgpu::TextureFormat>,
    },
    /// The motion texture does not match the colour texture.
    #[error("the colour and motion textures differ in size or samples")]
    MotionSize,
    /// The device refused the view, or could not allocate what it needs. This holds the cause.
    #[error("{0}")]
    Device(String),
}
