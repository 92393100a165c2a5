//! What a program can read, and how often each thing changes.

use std::ops::BitOr;

use super::Type;

/// What a value varies with, as a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Varies(u8);

impl Varies {
    pub const NEVER: Self = Self(0);
    /// Fixed once the instance exists, or once its only birth has happened.
    pub const INSTANCE: Self = Self(1);
    /// The clock, parameters, pose and shared data.
    pub const STEP: Self = Self(2);
    pub const PARTICLE: Self = Self(4);
    /// Known only on the GPU, while a view is drawn.
    pub const VIEW: Self = Self(8);
    pub const CORNER: Self = Self(16);
    pub const PIXEL: Self = Self(32);
    /// Everything that the host's CPU cannot work out once for a whole instance.
    pub const WITHIN_INSTANCE: Self = Self(4 | 8 | 16 | 32);
    /// Everything that only a draw's shaders know.
    pub const WHILE_DRAWING: Self = Self(8 | 16 | 32);

    pub fn any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }
}

impl BitOr for Varies {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Something that the runtime knows about an instance at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InstanceInput {
    /// The instance's seed.
    Seed,
    /// The seed, mixed with the emitter's name.
    EmitterSeed,
    /// The step count as a wrapping integer, offset by 2^31 so that it is not 0, which marks the dead.
    WrappedStep,
    /// Steps since the instance started; negative while it warms up.
    Step,
    /// Seconds since the instance started.
    Time,
    /// Seconds that the display is ahead of the last step.
    Extrapolation,
    /// Seconds of the instance's own time since the frame before was displayed.
    SinceShown,
    /// An entry of [`InstanceInput::Frame`] as it was then.
    ShownFrame(u8),
    /// Seconds since the game stopped the instance; 0 until then.
    SinceStop,
    /// Whether the emitter still makes particles.
    Emitting,
    /// A word of the parameters.
    Param(u16),
    /// Whether the game has set that word.
    ParamIsSet(u16),
    /// The point that world-space particles are stored relative to, which keeps them precise far
    /// from the origin.
    Anchor(u8),
    /// An entry of the 3x4 matrix, by columns, from the instance's frame to the anchor's.
    Frame(u8),
    /// What that entry gains in proportion to the fraction of a step that one looks back.
    FrameSlope(u8),
    /// What it gains in proportion to the square of that fraction.
    FrameBend(u8),
    /// An entry of the inverse of [`InstanceInput::Frame`].
    Inverse(u8),
    Velocity(u8),
    /// The instance's mean scale.
    Scale,
    /// The step of the last teleport.
    Teleported,
    /// The index that `nth` counts from in this batch of births.
    BatchStart,
    BatchSize,
    /// Seconds from the batch's first birth to the end of the step.
    BatchRest,
    /// Seconds between its births.
    BatchSpacing,
    ListAddress(u8),
    ListLength(u8),
    GridAddress(u8),
}

/// Something about the view that is being drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewInput {
    Eye(u8),
    Forward(u8),
    /// The metres that a pixel covers at the eye; 0 in perspective.
    PixelBase,
    /// What that gains with each metre of depth.
    PixelSlope,
}

/// A leaf of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// An instance's input at the current step. Only uniform programs read this and `AtBirth`.
    Now(InstanceInput),
    /// An instance's input as it was when the particles were born.
    AtBirth(InstanceInput),

    /// An attribute's component at the start of a block. Planning replaces this variant, and those
    /// down to `Along`.
    Attribute(u16),
    /// The hash that a particle's random values start from.
    Key,
    BirthNumber,
    Nth,
    /// How far along its strip a point is, from 0 at the oldest end to 1.
    Along,

    /// A particle's number in the order of births; in a standing population, its slot.
    Index,
    /// How many particles have had this slot of a standing population before.
    Generation,
    /// A child's number within its `emit`.
    Sibling,
    /// A word that the parent's `emit` passed on.
    Parent(u16, Type),
    Column(u16, Type),
    /// Which point of a trail is being drawn, from 0 at the particle.
    TrailPoint,
    /// A number from the source text, passed as data so that editing it needs no new code.
    Tunable(u16, Type),
    /// An output of the code's uniform program.
    Uniform(u16, Type),
    /// A value from the stage of drawing before this one.
    Carried(u16, Type),
    View(ViewInput),
    Corner(u8),
    Uv(u8),
    Normal(u8),
}

impl InstanceInput {
    /// Whether the input changes from step to step, even if the game leaves the instance alone.
    pub fn ticks(self) -> bool {
        use InstanceInput::*;
        let of_pose = matches!(
            self,
            Anchor(_)
                | Frame(_)
                | FrameSlope(_)
                | FrameBend(_)
                | Inverse(_)
                | Velocity(_)
                | Scale
                | Teleported
        );
        let of_state = matches!(
            self,
            Seed | EmitterSeed
                | Param(_)
                | ParamIsSet(_)
                | ListAddress(_)
                | ListLength(_)
                | GridAddress(_)
        );
        !of_pose && !of_state
    }

    /// Whether it describes a batch of births, and not the instance.
    pub fn is_of_batch(self) -> bool {
        matches!(self, Self::BatchStart | Self::BatchSize | Self::BatchRest | Self::BatchSpacing)
    }

    fn ty(self) -> Type {
        use InstanceInput::*;
        match self {
            Seed | EmitterSeed | WrappedStep | BatchStart | ListAddress(_) | GridAddress(_) => {
                Type::Whole
            }
            Emitting | ParamIsSet(_) => Type::Bool,
            _ => Type::Number,
        }
    }
}

impl Input {
    pub fn ty(self) -> Type {
        use Input::*;
        match self {
            Now(input) | AtBirth(input) => input.ty(),
            Key | Index | Generation | Sibling => Type::Whole,
            Parent(_, ty) | Column(_, ty) | Tunable(_, ty) | Uniform(_, ty) | Carried(_, ty) => ty,
            _ => Type::Number,
        }
    }

    pub fn varies(self) -> Varies {
        use Input::*;
        match self {
            Now(InstanceInput::Seed | InstanceInput::EmitterSeed) | AtBirth(_) => Varies::INSTANCE,
            Now(_) => Varies::STEP,
            View(_) => Varies::VIEW,
            Corner(_) => Varies::CORNER,
            Uv(_) | Normal(_) => Varies::PIXEL,
            _ => Varies::PARTICLE,
        }
    }
}
