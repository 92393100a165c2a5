//! The one table of the language's settings, attributes and built-in values.

use crate::ir::DrawKind::{self, *};

/// The type of a [`Builtin`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// A number or vector with this many components.
    Numbers(u8),
    /// True or false.
    Bool,
    /// One of these bare words, as in `blend = over`.
    Choice(&'static [&'static str]),
    /// Something with fields, such as `instance`.
    Group,
}

/// Where a [`Builtin`] may stand, and so how often its value may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinKind {
    /// A setting of an emitter: one value for each instance.
    Setting,
    /// An attribute of every particle, which blocks may assign.
    Attribute,
    /// An attribute of every particle that is read-only.
    Identity,
    /// A setting of a draw, which is constant.
    DrawSetting,
    /// An attribute that only a draw has, which may differ for each particle.
    DrawAttribute,
    /// A read-only value such as `time`. A user's name may shadow it.
    Input,
}

/// A setting, attribute or input that the language defines.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    /// The name as effects write it.
    pub name: &'static str,
    /// Where the name may stand.
    pub kind: BuiltinKind,
    /// The type of the name's value.
    pub ty: ValueType,
    /// The value of every component until it is assigned, if there is a default.
    pub default: Option<f64>,
    /// One sentence for the manual and for hints.
    #[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "tools show it"))]
    pub meaning: &'static str,
    draw_kinds: &'static [DrawKind],
}

impl Builtin {
    /// The built-in with this name.
    pub fn find(name: &str) -> Option<&'static Builtin> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    /// The built-ins of one kind, in the manual's order.
    pub fn all(kind: BuiltinKind) -> impl Iterator<Item = &'static Builtin> {
        BUILTINS.iter().filter(move |builtin| builtin.kind == kind)
    }

    /// The names of the kinds of draw that have this built-in. Empty if every kind has it.
    pub fn draws(&self) -> impl Iterator<Item = &'static str> {
        DRAW_KINDS.iter().filter(|(_, kind, _)| self.draw_kinds.contains(kind)).map(|entry| entry.0)
    }

    /// Whether the kind of draw with this name, such as `sprite`, has this built-in.
    #[cfg(feature = "tools")]
    pub fn suits(&self, kind: &str) -> bool {
        self.draw_kinds.is_empty() || self.draws().any(|it| it == kind)
    }

    pub(crate) fn belongs_to(&self, kind: DrawKind) -> bool {
        self.draw_kinds.is_empty() || self.draw_kinds.contains(&kind)
    }
}

/// The name of each kind of draw, with a sentence that describes it.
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
const VISIBLE: &[DrawKind] = &[Sprite, Streak, Ring, Trail, Ribbon, Mesh, Points];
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
        duration: NUMBER, "Seconds for which the emitter makes particles; without this, until the instance is stopped.";
        prewarm: NUMBER => 0.0, "Seconds that the emitter has already run when it appears.";
        linger: NUMBER => 0.0, "Seconds by which immortal particles outlast a stop.";
        capacity: NUMBER, "Slots for each instance: when they are full, a new particle replaces the one that was born this many births earlier.";
        priority: NUMBER => 0.0, "Over the burst cap, particles of the lowest priority are dropped first.";
        space: ValueType::Choice(&["world", "local"]), "Whether particles stay where they are born (`world`, the default) or move with the instance (`local`).";
        run: ValueType::Choice(&["auto", "cpu", "gpu"]), "Where the emitter is simulated, on a tier with compute.";
    }
    Attribute {
        position: VEC3 => 0.0, "Where the particle is, in metres.";
        velocity: VEC3 => 0.0, "The particle's velocity, in metres a second.";
        life: NUMBER => 1.0, "The age at which the particle dies.";
        size: NUMBER => 0.1, "The particle's full width, in metres.";
        color: VEC3 => 1.0, "Linear light, which may exceed 1.";
        alpha: NUMBER => 1.0, "The particle's opacity.";
        angle: NUMBER => 0.0, "How far a sprite is turned anticlockwise.";
        age: NUMBER => 0.0, "Seconds since the particle's birth; `born` may set it, to start part-way.";
    }
    Identity {
        t: NUMBER, "`age / life`; 0 for an immortal.";
        index: NUMBER, "The particle's birth number in this emitter and instance, from 0.";
        nth: NUMBER, "The particle's number within one burst or `emit`, or its slot in a standing population.";
    }
    DrawSetting {
        blend: BLENDS, for VISIBLE, "How the draw is blended with what is behind it.";
        order: NUMBER => 0.0, "Draws with a lower order come first; then, as declared.";
        soft: NUMBER => 0.0, for VISIBLE, "The distance in metres over which a particle fades as it nears the scene's surfaces.";
        lit: ValueType::Bool => 0.0, for VISIBLE, "Whether the host's lights and `light` draws shine on the particles.";
        resolution: NUMBER => 1.0, for SHADED, "1, 0.5 or 0.25: large, soft sprites cost far less at a fraction.";
        shape: SOLIDS, for &[Mesh], "A built-in solid, which stands along Y, or a glTF file in quotes.";
    }
    DrawAttribute {
        visible: ValueType::Bool => 1.0, "Whether the particle is drawn.";
        glow: VEC3 => 0.0, "Light that is added whatever the `alpha`.";
        face: VEC3, for &[Sprite, Ring, Trail, Ribbon], "The direction that the shape faces; without this, it faces the camera.";
        stretch: NUMBER => 0.03, for &[Streak], "The streak's length, in seconds of travel.";
        thickness: NUMBER => 0.02, for &[Ring], "The width of the band, in metres.";
        history: NUMBER => 0.25, for &[Trail], "How many seconds of the particle's path the trail shows.";
        strand: NUMBER => 0.0, for &[Ribbon], "The strip breaks where this changes.";
        rotation: VEC3 => 0.0, for &[Mesh], "An axis times an angle.";
        scale: VEC3 => 1.0, for &[Mesh], "Multiplies `size` along each of the solid's own axes.";
        blur: NUMBER => 0.0, for &[Points], "The radius in pixels that a point's light is spread over, up to 16.";
        density_glow: NUMBER => 0.0, for &[Points], "Under `nearest`, how much a pixel brightens each time the number of points in it doubles: 0.5 adds half.";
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
