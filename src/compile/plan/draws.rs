//! `draw` blocks, cut into what the CPU, a vertex and a pixel each work out.

use super::{
    error,
    history::History,
    kernels::Planner,
    storage::{Hidden, Variable},
};
use crate::{
    Diagnostic,
    compile::{
        bounds::greatest,
        lowered::{self, AGE, ALPHA, ANGLE, COLOR, LIFE, POSITION, SIZE, VELOCITY, triple},
    },
    diagnostic::DiagnosticCode,
    ir::{
        Backend, Code, Draw, DrawKind, Field, Graph, Input, InstanceInput, Node, Op, Value, Varies,
    },
};

/// WebGL2 passes 15 vectors to a pixel, and the geometry needs some of them.
const MAX_CARRIED: usize = 40;
/// The seconds that a trail keeps when its `history` has no bound.
const USUAL_HISTORY: f64 = 2.0;
const MAX_HISTORY: f64 = 60.0;

/// A particle, or a point of its trail, before the draw's statements run.
struct DrawnPoint {
    /// In the world.
    position: [Value; 3],
    shown: Value,
    along: Value,
}

impl Planner<'_> {
    pub fn draws(&mut self, motion: bool) -> Result<Vec<Draw>, Diagnostic> {
        let draws = &self.emitter.draws;
        let histories = draws.iter().filter_map(|draw| draw.attributes.get("history"));
        let longest = histories.map(|history| greatest(self.graph, history[0])).reduce(f64::max);
        let longest =
            longest.map(|seconds| if seconds > MAX_HISTORY { USUAL_HISTORY } else { seconds });
        self.history = longest.map(|seconds| History::new(seconds / self.step));
        draws.iter().map(|draw| self.draw(draw, motion)).collect()
    }

    /// A slot's value at the moment of display, which is extrapolated from the last step.
    fn displayed(&mut self, slot: usize) -> Value {
        let (value, extrapolation) =
            (self.slot(slot, 0), self.graph.instance_input(InstanceInput::Extrapolation));
        match slot {
            ..VELOCITY => {
                let velocity = self.slot(VELOCITY + slot, 0);
                self.graph.multiply_add(velocity, extrapolation, value)
            }
            AGE => {
                let (age, life) = (self.graph.add(value, extrapolation), self.slot(LIFE, 0));
                self.graph.min(age, life)
            }
            _ => value,
        }
    }

    fn in_world(&mut self, point: [Value; 3]) -> [Value; 3] {
        if self.emitter.local { self.graph.in_world(point) } else { point }
    }

    fn drawn_point(&mut self, draw: &lowered::Draw) -> DrawnPoint {
        let position = [0, 1, 2].map(|axis| self.displayed(axis));
        let (position, shown) = (self.in_world(position), self.is_alive());
        let along = self.graph.input(Input::Along);
        let (Some(history), Some(seconds)) = (self.history, draw.attributes.get("history")) else {
            return DrawnPoint { position, shown, along };
        };
        let (mut seconds, extrapolation) =
            (seconds[0], self.graph.instance_input(InstanceInput::Extrapolation));
        self.resolve([&mut seconds], Self::displayed, extrapolation);
        let one = self.graph.number(1.0);
        self.graph.substitute([&mut seconds], |_, input| (input == Input::Along).then_some(one));
        let point = self.trail(history, position, seconds);
        DrawnPoint {
            position: point.position,
            shown: self.graph.and(shown, point.shown),
            along: point.along,
        }
    }

    /// How far along its ribbon a particle is: by its number within a burst, or in a stream by its
    /// age.
    fn along_ribbon(&mut self) -> Value {
        let in_burst = self.storage.hidden(self.graph, Hidden::Along);
        let (age, life) = (self.displayed(AGE), self.slot(LIFE, 0));
        let graph = &mut *self.graph;
        let (left, zero) = (graph.subtract(life, age), graph.number(0.0));
        let (by_age, streams) = (graph.divide(left, life), graph.less(in_burst, zero));
        graph.select(streams, by_age, in_burst)
    }

    fn draw(&mut self, source: &lowered::Draw, motion: bool) -> Result<Draw, Diagnostic> {
        let key = source.key;
        let drawn = self.drawn_point(source);
        let mut fields = self.fields(source, &drawn);
        let mut pixel = source.pixel.clone();
        if key.kind == DrawKind::Light {
            let light =
                triple(&source.slots, COLOR).map(|it| self.graph.multiply(it, source.slots[ALPHA]));
            pixel = self
                .graph
                .componentwise(Op::Add, light, triple(&source.attributes["glow"], 0))
                .into();
        }
        let mut values: Vec<_> =
            fields.iter_mut().flat_map(|(_, values)| values).chain(&mut pixel).collect();
        self.resolve_draw(&mut values, source, &drawn);
        if motion && key.kind != DrawKind::Light {
            fields.push((Field::Travel, travel(self.graph, triple(&fields[3].1, 0)).into()));
        }

        // The centre, visibility and strand are needed before there is a view.
        let graph = &mut *self.graph;
        let needs_view = |graph: &Graph, values: &[Value]| {
            values.iter().any(|&it| graph.varies(it).any(Varies::WHILE_DRAWING))
        };
        if needs_view(graph, &fields[0].1) {
            fields[0].1 = drawn.position.into();
        }
        if needs_view(graph, &drawn.position) || needs_view(graph, &fields[2].1) {
            let message = "`history` and `strand` cannot depend on the camera or on a texture";
            return Err(error(
                DiagnosticCode::Misplaced,
                &source.location,
                message,
                "work them out from the particle",
            ));
        }
        let (visible, [zero, one]) = (fields[1].1[0], [0.0, 1.0].map(|it| graph.number(it)));
        let late = needs_view(graph, &[visible]);
        let early = if late { drawn.shown } else { graph.and(drawn.shown, visible) };
        let early = graph.select(early, one, zero);
        fields[1].1[0] = if late { graph.select(visible, early, zero) } else { early };
        let mut fed = [&fields[0].1[..], &[early], &fields[2].1].concat();

        let mut outputs: Vec<_> = fields.iter().flat_map(|(_, values)| values).copied().collect();
        let late_read =
            graph.needed(&[&outputs[..], &pixel].concat(), |_| false).into_iter().any(|value| {
                matches!(graph.node(value), Node::Apply(Op::Fetch, _))
                    && needs_view(graph, &[value])
            });
        if late_read {
            let message = "a list or grid is read here at a position that depends on the camera, corner or pixel";
            return Err(error(
                DiagnosticCode::Misplaced,
                &source.location,
                message,
                "read it once for the particle, before `place` and `shade`",
            ));
        }
        let (feed, vertex, pixel) = if key.kind == DrawKind::Light {
            fed.extend([outputs[outputs.len() - 1]].into_iter().chain(pixel));
            (Some(Code::new(graph, &fed)), Code::default(), Code::default())
        } else {
            let mut carried = Vec::new();
            let pixel = Code::stage(graph, &pixel, Varies::PIXEL, &mut carried);
            if carried.len() > MAX_CARRIED {
                let message =
                    format!("`shade` reads more than {MAX_CARRIED} of the particle's numbers");
                return Err(error(
                    DiagnosticCode::Limit,
                    &source.location,
                    message,
                    "combine some of them before `shade`",
                ));
            }
            outputs.extend(carried);
            match self.backend {
                Backend::Gpu => (None, Code::new(graph, &outputs), pixel),
                Backend::Cpu => {
                    let vertex = Code::stage(graph, &outputs, Varies::WHILE_DRAWING, &mut fed);
                    (Some(Code::new(graph, &fed)), vertex, pixel)
                }
            }
        };
        Ok(Draw {
            key,
            order: source.order,
            soft: source.soft as f32,
            points: match self.history {
                Some(history) if key.kind == DrawKind::Trail => history.points(),
                _ => 1,
            },
            feed,
            vertex,
            fields: fields.into_iter().map(|(field, _)| field).collect(),
            pixel,
            textures: source.textures.clone(),
            model: source.model.clone(),
        })
    }

    /// Rewrites a draw's values in terms of what is stored.
    fn resolve_draw(
        &mut self,
        values: &mut [&mut Value],
        source: &lowered::Draw,
        drawn: &DrawnPoint,
    ) {
        let (kind, extrapolation) =
            (source.key.kind, self.graph.instance_input(InstanceInput::Extrapolation));
        let point =
            if self.emitter.local { self.graph.in_local(drawn.position) } else { drawn.position };
        let slot = |planner: &mut Self, slot| match slot {
            ..VELOCITY if kind == DrawKind::Trail => point[slot],
            _ => planner.displayed(slot),
        };
        self.resolve(values.iter_mut().map(|value| &mut **value), slot, extrapolation);
        let roots: Vec<_> = values.iter().map(|value| **value).collect();
        if !kind.is_strip()
            || !self.graph.reads(&roots).any(|it| matches!(it, Input::Along | Input::Corner(0)))
        {
            return;
        }
        let along = if kind == DrawKind::Ribbon { self.along_ribbon() } else { drawn.along };
        let doubled = self.graph.scale(along, 2.0);
        let corner = self.graph.offset(doubled, -1.0);
        self.graph.substitute(
            values.iter_mut().map(|value| &mut **value),
            |_, input| match input {
                Input::Along => Some(along),
                Input::Corner(0) => Some(corner),
                _ => None,
            },
        );
    }

    /// The centre, visibility, strand and position, in that order, then the fields that this kind
    /// of draw reads.
    fn fields(&mut self, draw: &lowered::Draw, drawn: &DrawnPoint) -> Vec<(Field, Vec<Value>)> {
        let lowered::Draw { key, slots, attributes, .. } = draw;
        let written = triple(slots, POSITION);
        let untouched = written == self.graph.inputs(|axis| Input::Attribute(axis.into()));
        let centre = if untouched { drawn.position } else { self.in_world(written) };
        let corner = if key.placed { self.in_world(draw.corner) } else { centre };
        let strand = match key.kind {
            DrawKind::Trail => self.graph.input(Input::Index),
            DrawKind::Ribbon => {
                let batch = self.storage.read(self.graph, Variable::Hidden(Hidden::RibbonId));
                let strand = self.graph.apply(Op::Bits, &attributes["strand"]);
                self.graph.mix(batch, strand)
            }
            _ => self.graph.whole(0),
        };
        let (graph, local) = (&mut *self.graph, self.emitter.local);
        let scale = graph.instance_input(InstanceInput::Scale);
        let direction = |graph: &mut Graph, vector| {
            if local { graph.transform_vector(InstanceInput::Frame, vector) } else { vector }
        };
        let mut fields = vec![
            (Field::Center, centre.into()),
            (Field::Shown, attributes["visible"].clone()),
            (Field::Strand, vec![strand]),
            (Field::Position, corner.into()),
        ];
        if !matches!(key.kind, DrawKind::Mesh | DrawKind::Points) {
            fields.push((Field::Size, vec![graph.multiply(slots[SIZE], scale)]));
        }
        if key.faced {
            fields.push((Field::Axis, direction(graph, triple(&attributes["face"], 0)).into()));
        }
        match key.kind {
            DrawKind::Sprite => fields.push((Field::Angle, vec![slots[ANGLE]])),
            DrawKind::Ring => {
                fields.push((Field::Angle, vec![slots[ANGLE]]));
                fields.push((
                    Field::Thickness,
                    vec![graph.multiply(attributes["thickness"][0], scale)],
                ));
            }
            DrawKind::Streak => {
                let travel = graph.componentwise(
                    Op::Multiply,
                    triple(slots, VELOCITY),
                    [attributes["stretch"][0]; 3],
                );
                fields.push((Field::Axis, direction(graph, travel).into()));
            }
            DrawKind::Trail | DrawKind::Ribbon if key.shaded => {
                fields.push((Field::Along, vec![graph.input(Input::Along)]));
            }
            DrawKind::Mesh => {
                let size = if local { slots[SIZE] } else { graph.multiply(slots[SIZE], scale) };
                let axes = rotated_axes(graph, triple(&attributes["rotation"], 0));
                for (index, field) in
                    [Field::Axis, Field::AxisY, Field::AxisZ].into_iter().enumerate()
                {
                    let length = graph.multiply(size, attributes["scale"][index]);
                    let axis = graph.componentwise(Op::Multiply, axes[index], [length; 3]);
                    fields.push((field, direction(graph, axis).into()));
                }
            }
            DrawKind::Points => {
                fields.push((Field::Blur, attributes["blur"].clone()));
                fields.push((Field::DensityGlow, attributes["density_glow"].clone()));
            }
            DrawKind::Trail | DrawKind::Ribbon | DrawKind::Light => {}
        }
        fields
    }
}

/// The motion vector of a displayed point: its position now, less the position that the same code
/// gives for the previous frame.
fn travel(graph: &mut Graph, now: [Value; 3]) -> [Value; 3] {
    let mut before = now;
    graph.substitute(&mut before, |graph, input| match input {
        Input::Now(InstanceInput::Extrapolation) => {
            let (extrapolation, since) = (
                graph.instance_input(InstanceInput::Extrapolation),
                graph.instance_input(InstanceInput::SinceShown),
            );
            Some(graph.subtract(extrapolation, since))
        }
        Input::Now(InstanceInput::Frame(entry)) => {
            Some(graph.instance_input(InstanceInput::ShownFrame(entry)))
        }
        _ => None,
    });
    graph.componentwise(Op::Subtract, now, before)
}

/// The X, Y and Z axes after a `rotation`, by Rodrigues' formula.
fn rotated_axes(graph: &mut Graph, rotation: [Value; 3]) -> [[Value; 3]; 3] {
    let squared = graph.dot(&rotation, &rotation);
    let (angle, one) = (graph.apply(Op::Sqrt, &[squared]), graph.number(1.0));
    let inverse = graph.divide(one, angle);
    let axis = graph.componentwise(Op::Multiply, rotation, [inverse; 3]);
    let [sine, cosine] = [Op::Sin, Op::Cos].map(|op| graph.apply(op, &[angle]));
    let versine = graph.subtract(one, cosine);
    [0, 1, 2].map(|column| {
        let weight = graph.multiply(axis[column], versine);
        [0, 1, 2].map(|row| {
            let rest = match (row + 3 - column) % 3 {
                0 => cosine,
                1 => graph.multiply(axis[(column + 2) % 3], sine),
                _ => {
                    let turn = graph.multiply(axis[(column + 1) % 3], sine);
                    graph.negate(turn)
                }
            };
            graph.multiply_add(axis[row], weight, rest)
        })
    })
}
