//! The one table of the language's settings, attributes and built-in values.

use crate::ir::DrawKind::{self, *};

/// What a value is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// A number or vector with this many components.
    Numbers(u8),
    /// True or false.
    Bool,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Something with fields, such as `instance`.
    Group,
}

/// Where a word stands, and so how often it may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinKind {
    /// A setting of an emitter: one value for each instance.
    Setting,
    /// Stored for each particle.
    Attribute,
    /// Read from each particle, and never assigned.
    Identity,
    /// Fixed for a whole draw.
    DrawSetting,
    /// Assigned in a draw, for each particle.
    DrawAttribute,
    /// A value that a program can read; a user's name may shadow it.
    Input,
}

/// A name that the language gives a meaning to.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    /// As it is written.
    pub name: &'static str,
    /// Where it stands.
    pub kind: BuiltinKind,
    /// Its type.
    pub ty: ValueType,
    /// Its value, in every component, until it is assigned.
    pub default: Option<f64>,
    /// One sentence for the manual and for hints.
    #[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "tools show it"))]
    pub meaning: &'static str,
    draw_kinds: &'static [DrawKind],
}

impl Builtin {
    /// The word with this name.
    pub fn find(name: &str) -> Option<&'static Builtin> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    /// The words of one role, in the manual's order.
    pub fn all(kind: BuiltinKind) -> impl Iterator<Item = &'static Builtin> {
        BUILTINS.iter().filter(move |builtin| builtin.kind == kind)
    }

    /// The kinds of draw that have it; none listed means all.
    pub fn draws(&self) -> impl Iterator<Item = &'static str> {
        DRAW_KINDS.iter().filter(|(_, kind, _)| self.draw_kinds.contains(kind)).map(|entry| entry.0)
    }

    /// Whether a draw of the kind with this name has it.
    #[cfg(feature = "tools")]
    pub fn suits(&self, kind: &str) -> bool {
        self.draw_kinds.is_empty() || self.draws().any(|it| it == kind)
    }

    pub(crate) fn belongs_to(&self, kind: DrawKind) -> bool {
        self.draw_kinds.is_empty() || self.draw_kinds.contains(&kind)
    }
}

/// Each kind of draw, with what it looks like.
pub fn draw_kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
    DRAW_KINDS.iter().map(|&(name, _, meaning)| (name, meaning))
}

pub(crate) const DRAW_KINDS: [(&str, DrawKind, &str); 8] = [
    ("sprite", Sprite, "A quad, by default a soft disc that faces the camera."),
    ("streak", Streak, "A quad that trails along the velocity."),
    ("ring", Ring, "An annulus, `size` across."),
    ("trail", Trail, "A strip through each particle's recent positions."),
    ("ribbon", Ribbon, "A strip through the emitter's particles, in the order of their birth."),
    ("mesh", Mesh, "A solid, `size` across."),
    ("points", Points, "One pixel for each particle."),
    ("light", Light, "A point light, `size` across, for the game and for `lit` particles."),
];

const NUMBER: ValueType = ValueType::Numbers(1);
const VEC2: ValueType = ValueType::Numbers(2);
const VEC3: ValueType = ValueType::Numbers(3);
const SHADED: &[DrawKind] = &[Sprite, Streak, Ring, Trail, Ribbon, Mesh];
const SEEN: &[DrawKind] = &[Sprite, Streak, Ring, Trail, Ribbon, Mesh, Points];
const BLENDS: ValueType = ValueType::Choice(&["add", "over", "translucent", "opaque", "nearest"]);
const SOLIDS: ValueType = ValueType::Choice(&["cube", "sphere", "cylinder", "cone"]);

macro_rules! builtins {
    ($($kind:ident { $($name:ident: $ty:expr $(=> $default:expr)?, $(for $draw_kinds:expr,)? $meaning:literal;)* })*) => {
        &[$($(Builtin {
            name: stringify!($name),
            kind: BuiltinKind::$kind,
            ty: $ty,
            default: builtins!(@or None $(, Some($default))?),
            meaning: $meaning,
            draw_kinds: builtins!(@or &[] $(, $draw_kinds)?),
        },)*)*]
    };
    (@or $otherwise:expr) => { $otherwise };
    (@or $otherwise:expr, $given:expr) => { $given };
}

static BUILTINS: &[Builtin] = builtins! {
    Setting {
        burst: NUMBER, "This many particles at the start.";
        every: NUMBER, "Repeats the burst at this interval, in seconds.";
        rate: NUMBER, "This many particles a second, each born at its own moment.";
        per_meter: NUMBER, "This many particles for each metre that the instance moves.";
        count: NUMBER, "A standing population: immortal unless `life` is set or `die()` called, and then reborn.";
        inlet: NUMBER, "The most particles that the game's own kernels may emit into it between two steps.";
        delay: NUMBER => 0.0, "Seconds before the emitter starts.";
        duration: NUMBER, "Seconds for which it emits; without this, until the instance is stopped.";
        prewarm: NUMBER => 0.0, "Seconds that it has already run when it appears.";
        linger: NUMBER => 0.0, "Seconds by which immortal particles outlast a stop.";
        capacity: NUMBER, "Slots for each instance: a new particle takes the place of the one this many births before it.";
        priority: NUMBER => 0.0, "Under the burst cap, the lowest priority gives way first.";
        space: ValueType::Choice(&["world", "local"]), "Whether particles stay behind, as they do unless this is set, or move with the instance.";
        run: ValueType::Choice(&["auto", "cpu", "gpu"]), "Where the emitter is simulated, on a tier with compute.";
    }
    Attribute {
        position: VEC3 => 0.0, "Where the particle is, in metres.";
        velocity: VEC3 => 0.0, "Metres a second.";
        life: NUMBER => 1.0, "The age at which it dies.";
        size: NUMBER => 0.1, "Its full width, in metres.";
        color: VEC3 => 1.0, "Linear light, which may exceed 1.";
        alpha: NUMBER => 1.0, "Its opacity.";
        angle: NUMBER => 0.0, "How far a sprite is turned anticlockwise.";
        age: NUMBER => 0.0, "Seconds since its birth; `born` may set it, to start part-way.";
    }
    Identity {
        t: NUMBER, "`age / life`; 0 for an immortal.";
        index: NUMBER, "Its birth number in this emitter and instance, from 0.";
        nth: NUMBER, "Its number within one burst or `emit`, or its slot in a standing population.";
    }
    DrawSetting {
        blend: BLENDS, for SEEN, "How it meets what is behind it.";
        order: NUMBER => 0.0, "Draws with a lower order come first; then, as declared.";
        soft: NUMBER => 0.0, for SEEN, "The metres over which it fades as it nears the scene.";
        lit: ValueType::Bool => 0.0, for SEEN, "Whether the host's lights and `light` draws shine on it.";
        resolution: NUMBER => 1.0, for SHADED, "1, 0.5 or 0.25: large, soft sprites cost far less at a fraction.";
        shape: SOLIDS, for &[Mesh], "A built-in solid, which stands along Y, or a glTF file in quotes.";
    }
    DrawAttribute {
        visible: ValueType::Bool => 1.0, "Whether the particle is drawn.";
        glow: VEC3 => 0.0, "Light that is added whatever the `alpha`.";
        face: VEC3, for &[Sprite, Ring, Trail, Ribbon], "The direction that it faces; without this, the camera.";
        stretch: NUMBER => 0.03, for &[Streak], "Its length, in seconds of travel.";
        thickness: NUMBER => 0.02, for &[Ring], "The width of the band, in metres.";
        history: NUMBER => 0.25, for &[Trail], "The seconds that it reaches back.";
        strand: NUMBER => 0.0, for &[Ribbon], "The strip breaks where this changes.";
        rotation: VEC3 => 0.0, for &[Mesh], "An axis times an angle.";
        scale: VEC3 => 1.0, for &[Mesh], "Multiplies `size` along each of the solid's own axes.";
        blur: NUMBER => 0.0, for &[Points], "The radius in pixels that its light is spread over, up to 16.";
        density_glow: NUMBER => 0.0, for &[Points], "Under `nearest`, the share of its light that a pixel gains each time the points in it double.";
    }
    Input {
        time: NUMBER, "Seconds since the instance started.";
        dt: NUMBER, "The length of a step, in seconds.";
        since_stop: NUMBER, "Seconds since the game stopped the instance, else 0.";
        instance: ValueType::Group, "`instance.position` and `instance.velocity`, in the world.";
        budget: ValueType::Group, "`budget.name` is a number from the current tier; `budget.burst_cap` is its cap.";
        parent: ValueType::Group, "In the `born` of an emitter that `emit` feeds: the emitting particle's attributes.";
        camera: ValueType::Group, "In a draw: `camera.position` and `camera.forward`.";
        pixel: NUMBER, "In a draw: the metres that one pixel covers at the particle.";
        along: NUMBER, "In a trail or ribbon: from 0 at the oldest end to 1 at the newest.";
        corner: VEC2, "In `place`: which corner, from (-1, -1) to (1, 1).";
        uv: VEC2, "In `shade`: where on the shape, from (-1, -1) to (1, 1).";
        normal: VEC3, "In `shade`: the way the surface faces; a sprite counts as a ball.";
    }
};
