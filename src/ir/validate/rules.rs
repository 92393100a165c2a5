//! Which inputs and operations each kind of program may have.
//!
//! | Program | Inputs | Reads memory by |
//! |---|---|---|
//! | amounts | `Now` | `Fetch` |
//! | uniforms | `Now`; `AtBirth` outside `born`, if the runtime keeps the birth | `Fetch` |
//! | born | `Index`, `Uniform`; `Generation` if reborn; `Sibling` and `Parent` if emitted | `Fetch` |
//! | update | `Index`, `Uniform`, `Column` | `Fetch` |
//! | is_alive, inspect | `Index`, `Uniform`, `Column` | |
//! | feed (CPU) | `Index`, `Uniform`, `Column`; `TrailPoint` in a trail | `Fetch`; `LoadTrail` in a trail |
//! | vertex, CPU emitter | `Carried`, `View`, `Corner` | `Sample` |
//! | vertex, GPU emitter | as a feed, and `View`, `Corner` | as a feed, and `Sample` |
//! | pixel | `Carried`, `Uv`, `Normal` | `Sample` |
//!
//! All but the first two may read a `Tunable`. The matches on inputs have no default arm, so a new
//! input does not build until it has a rule.

use crate::ir::{
    Backend, Code, Draw, DrawKind, Effect, Emitter, Input, InstanceInput, Node, Op, Program,
    ProgramKind, Type, ViewInput,
};

/// The error completes a sentence whose subject is the node.
type Verdict = Result<(), &'static str>;

/// The entries of a 3x4 matrix.
const MATRIX_ENTRIES: u8 = 12;

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub effect: &'a Effect,
    pub emitter: &'a Emitter,
    /// The type of each column before the trail's.
    pub columns: &'a [Type],
    /// The type of each word that a parent passes on.
    pub payload: &'a [Option<Type>],
}

fn allowed(is_allowed: bool) -> Verdict {
    if is_allowed { Ok(()) } else { Err("is not allowed in this program") }
}

fn in_range(index: impl Into<usize>, count: impl Into<usize>) -> Verdict {
    if index.into() < count.into() { Ok(()) } else { Err("is out of range") }
}

/// Checks a read as `ty` of a word whose type is `held`, or which does not exist.
fn holds(held: Option<Type>, ty: Type) -> Verdict {
    match held {
        None => Err("is out of range"),
        Some(held) if held != ty => Err("reads a value of another type"),
        Some(_) => Ok(()),
    }
}

/// `program` must already have been checked.
fn output_type(program: &Program, output: usize) -> Option<Type> {
    program.outputs.get(output).map(|value| program.types[value.index()])
}

impl Rules<'_> {
    /// Checks a node of the uniform program of `owner`, or of the amounts if there is no owner.
    pub fn in_uniforms(self, owner: Option<ProgramKind>, node: Node) -> Verdict {
        match node {
            Node::Constant(..) | Node::Literal(..) | Node::Apply(Op::Fetch, _) => Ok(()),
            Node::Apply(Op::Bind(_) | Op::Position(_), _) => allowed(false),
            Node::Apply(op, _) => allowed(!op.reads_memory()),
            Node::Input(Input::Now(input)) => self.instance_input(input),
            Node::Input(Input::AtBirth(input)) => {
                let is_kept = self.emitter.single_birth || self.emitter.is_replayed();
                allowed(is_kept && !matches!(owner, None | Some(ProgramKind::Born)))?;
                self.instance_input(input)
            }
            Node::Input(_) => allowed(false),
        }
    }

    fn instance_input(self, input: InstanceInput) -> Verdict {
        use InstanceInput::*;
        match input {
            Seed | EmitterSeed | WrappedStep | Step | Time | Extrapolation | SinceShown
            | SinceStop | Emitting | Scale | Teleported | BatchStart | BatchSize | BatchRest
            | BatchSpacing => Ok(()),
            Param(word) | ParamIsSet(word) => in_range(word, self.effect.param_words()),
            Anchor(axis) | Velocity(axis) => in_range(axis, 3u8),
            ShownFrame(entry) | Frame(entry) | FrameSlope(entry) | FrameBend(entry)
            | Inverse(entry) => in_range(entry, MATRIX_ENTRIES),
            ListAddress(list) | ListLength(list) => in_range(list, self.effect.lists.len()),
            GridAddress(grid) => in_range(grid, self.effect.grids.len()),
        }
    }

    /// Checks a node of `code`, which is the emitter's program of this `kind`.
    pub fn in_code(self, kind: ProgramKind, code: &Code, node: Node) -> Verdict {
        match node {
            Node::Constant(..) | Node::Literal(..) => Ok(()),
            Node::Input(input) => self.input(kind, code, input),
            Node::Apply(Op::Fetch, _) => allowed(
                self.sees_particle(kind)
                    && !matches!(kind, ProgramKind::IsAlive | ProgramKind::Inspect),
            ),
            Node::Apply(Op::LoadTrail(axis), _) => {
                allowed(self.sees_trail(kind))?;
                in_range(axis, 3u8)
            }
            Node::Apply(Op::Sample { texture, channel }, _) => {
                allowed(matches!(kind, ProgramKind::Vertex(_) | ProgramKind::Pixel(_)))?;
                in_range(texture, self.draw(kind).map_or(0, |draw| draw.textures.len()))?;
                in_range(channel, 4u8)
            }
            // These only mark values for derivatives, and planning removes them.
            Node::Apply(Op::Bind(_) | Op::Position(_), _) => allowed(false),
            Node::Apply(..) => Ok(()),
        }
    }

    fn input(self, kind: ProgramKind, code: &Code, input: Input) -> Verdict {
        let is_born = kind == ProgramKind::Born;
        let is_child_birth = is_born && self.emitter.payload().is_some();
        let is_vertex = matches!(kind, ProgramKind::Vertex(_));
        let is_pixel = matches!(kind, ProgramKind::Pixel(_));
        match input {
            // The first two belong in uniform programs, and planning replaces the rest.
            Input::Now(_)
            | Input::AtBirth(_)
            | Input::Attribute(_)
            | Input::Key
            | Input::BirthNumber
            | Input::Nth
            | Input::Along => allowed(false),
            Input::Index => allowed(self.sees_particle(kind)),
            Input::Generation => allowed(is_born && self.emitter.generation_column().is_some()),
            Input::Sibling => allowed(is_child_birth),
            Input::Parent(word, ty) => {
                allowed(is_child_birth)?;
                holds(self.payload.get(usize::from(word)).copied().flatten(), ty)
            }
            Input::Column(column, ty) => {
                allowed(self.sees_particle(kind) && !is_born)?;
                holds(self.columns.get(usize::from(column)).copied(), ty)
            }
            Input::TrailPoint => allowed(self.sees_trail(kind)),
            Input::Tunable(index, _) => in_range(index, code.tunables.len()),
            Input::Uniform(index, ty) => {
                allowed(self.sees_particle(kind))?;
                holds(output_type(code.uniforms.program(), index.into()), ty)
            }
            Input::Carried(index, ty) => {
                let index = usize::from(index);
                match self.draw(kind) {
                    Some(draw) if is_pixel => {
                        holds(output_type(&draw.vertex.program, draw.field_words() + index), ty)
                    }
                    Some(Draw { feed: Some(feed), .. }) if is_vertex => {
                        holds(output_type(&feed.program, index), ty)
                    }
                    _ => allowed(false),
                }
            }
            Input::View(ViewInput::Eye(axis) | ViewInput::Forward(axis)) => {
                allowed(is_vertex).and(in_range(axis, 3u8))
            }
            Input::View(ViewInput::PixelBase | ViewInput::PixelSlope) => allowed(is_vertex),
            Input::Corner(axis) => allowed(is_vertex).and(in_range(axis, 2u8)),
            Input::Uv(axis) => allowed(is_pixel).and(in_range(axis, 2u8)),
            Input::Normal(axis) => allowed(is_pixel).and(in_range(axis, 3u8)),
        }
    }

    fn draw(&self, kind: ProgramKind) -> Option<&Draw> {
        match kind {
            ProgramKind::Feed(draw) | ProgramKind::Vertex(draw) | ProgramKind::Pixel(draw) => {
                self.emitter.draws.get(draw)
            }
            _ => None,
        }
    }

    /// Whether the program runs where the particle and its instance's uniforms are stored.
    fn sees_particle(self, kind: ProgramKind) -> bool {
        match kind {
            ProgramKind::Pixel(_) => false,
            ProgramKind::Vertex(_) => self.emitter.backend == Backend::Gpu,
            _ => true,
        }
    }

    fn sees_trail(self, kind: ProgramKind) -> bool {
        self.sees_particle(kind) && self.draw(kind).is_some_and(|it| it.key.kind == DrawKind::Trail)
    }
}
