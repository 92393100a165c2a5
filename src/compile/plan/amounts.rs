//! The programs that tell the runtime how many particles to expect, and how long they can live.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Code, error, refuse_if_any};
use crate::{
    Diagnostics,
    compile::{
        Builtin,
        bounds::{Bounds, between, over_particles, union},
        lowered::{AGE, ActionKind, Emitter, LIFE, ParentRead},
    },
    ir::{
        Amounts, Births, Demand, ENDLESS, EmitSite, FOREVER, Graph, Input, MAX_PARTICLES,
        MAX_PREWARM, Node, Op, Phase, UniformProgram, Value, horizon,
    },
};

pub const PHASES: [Phase; 3] = [Phase::Born, Phase::Update, Phase::Died];

/// What an emitter asks of the runtime.
pub struct AmountPlan {
    /// The outputs of the emitter's `amounts` program, in the order of `Demand::read`.
    pub values: Vec<Value>,
    pub sites: Vec<EmitSite>,
    /// The demand of an instance that has no parameter set and moves at one metre a second.
    pub at_rest: Demand,
}

/// How an emitter gets its particles, before its columns and payload are known.
pub fn births(graph: &Graph, emitter: &Emitter) -> Births {
    if !emitter.settings.contains_key("count") {
        let has_amount = emitter.has_amount();
        return if has_amount { Births::Scheduled } else { Births::Emitted { payload: 0 } };
    }
    let endless = graph.known(emitter.born.slots[LIFE]).is_some_and(|life| life >= ENDLESS);
    let mortal =
        !endless || can_die_early(graph, emitter) || graph.known(emitter.born.dies) != Some(0.0);
    Births::Standing { generation: mortal.then_some(0) }
}

/// The age that `born` gives a reborn particle. An age that `if index == nth` gives only to the
/// first generation is left out.
fn age_when_reborn(graph: &mut Graph, emitter: &Emitter) -> Value {
    let (age, [index, nth]) =
        (emitter.born.slots[AGE], [Input::BirthNumber, Input::Nth].map(|it| graph.input(it)));
    let is_first = [[index, nth], [nth, index]].map(|both| graph.apply(Op::Equal, &both));
    match graph.node(age) {
        Node::Apply(Op::Select, [condition, _, later])
            if emitter.settings.contains_key("count") && is_first.contains(&condition) =>
        {
            later
        }
        _ => age,
    }
}

/// Whether `update` leaves a slot as it finds it.
pub fn is_kept(graph: &Graph, emitter: &Emitter, slot: usize) -> bool {
    graph.node(emitter.update.slots[slot]) == Node::Input(Input::Attribute(slot as u16))
}

/// Whether `update` has a say in when a particle dies.
pub fn can_die_early(graph: &Graph, emitter: &Emitter) -> bool {
    graph.known(emitter.update.dies) != Some(0.0) || !is_kept(graph, emitter, LIFE)
}

/// Whether `consequence` is certain wherever `condition` holds, going by their logic alone.
fn implies(graph: &mut Graph, condition: Value, consequence: Value) -> bool {
    let is_joined_by =
        |ops: &[Op], value| matches!(graph.node(value), Node::Apply(op, _) if ops.contains(&op));
    let mut certain: FxHashSet<_> =
        graph.needed(&[condition], |it| !is_joined_by(&[Op::And], it)).into_iter().collect();
    for value in
        graph.needed(&[consequence], |it| !is_joined_by(&[Op::And, Op::Or, Op::Select], it))
    {
        let holds = match graph.node(value) {
            Node::Apply(Op::And, [a, b, _]) => certain.contains(&a) && certain.contains(&b),
            Node::Apply(Op::Or, [a, b, _]) => certain.contains(&a) || certain.contains(&b),
            Node::Apply(Op::Select, [test, yes, no]) => {
                let sides = [[test, yes], [graph.not(test), no], [yes, no]];
                sides.iter().any(|both| both.iter().all(|it| certain.contains(it)))
            }
            _ => graph.known(value) == Some(1.0),
        };
        if holds {
            certain.insert(value);
        }
    }
    certain.contains(&consequence)
}

pub fn needs(
    graph: &mut Graph,
    emitters: &[Emitter],
    groups: &[usize],
    step: f64,
) -> Result<Vec<AmountPlan>, Diagnostics> {
    let mut ranges = Ranges { graph, emitters, found: FxHashMap::default() };
    let needs: Vec<_> = (0..emitters.len()).map(|index| ranges.need(index)).collect();
    let demands: Vec<_> = needs.iter().map(|need| need.at_rest.clone()).collect();
    let capacities = Demand::capacities(&demands, step);
    let mut errors = Vec::new();
    for (index, emitter) in emitters.iter().enumerate() {
        let Emitter { name, location, .. } = emitter;
        let feeds = |parent: usize| needs[parent].sites.iter().any(|site| site.child == index);
        let inherited =
            (0..index).any(|parent| capacities[parent] > MAX_PARTICLES.into() && feeds(parent));
        let group = (0..emitters.len()).filter(|&other| groups[other] == groups[index]);
        let prewarm = demands[index].amounts.prewarm;
        if capacities[index].is_infinite() && !inherited {
            let (cause, other_way) = match demands[index].amounts.longest_life {
                f64::INFINITY => ("its particles' `life` has no upper bound", ""),
                _ => (
                    "nothing bounds how often it is emitted",
                    ", or have each `emit` on the way to it run once: in `born`, in `died`, or beside `die()`",
                ),
            };
            let hint = format!("give `{name}` a `capacity`, such as `capacity = 1000`{other_way}");
            errors.push(error(
                Code::Unbounded,
                location,
                format!("`{name}` could grow without end: {cause}"),
                hint,
            ));
        } else if capacities[index] > MAX_PARTICLES.into() && !inherited {
            let message = format!(
                "`{name}` needs {:.0} particles, over the limit of 2^30",
                capacities[index]
            );
            errors.push(error(
                Code::Limit,
                location,
                message,
                "lower its amount or life, or set a `capacity`",
            ));
        } else if prewarm > MAX_PREWARM && horizon(&demands, group) > MAX_PREWARM {
            let message =
                format!("a `prewarm` of {prewarm} s is over the limit of {MAX_PREWARM} s");
            errors.push(error(Code::Limit,
                location,
                message,
                "start the first ones part-way: `age = if index == nth { rand(0, life) } else { 0 }`",
            ));
        }
    }
    refuse_if_any(errors).map(|()| needs)
}

/// Bounds on values over all of an instance's particles.
struct Ranges<'a> {
    graph: &'a mut Graph,
    emitters: &'a [Emitter],
    /// The bounds found so far, by emitter and slot. They hold at any age.
    found: FxHashMap<(usize, usize), Bounds>,
}

impl Ranges<'_> {
    fn need(&mut self, index: usize) -> AmountPlan {
        let emitter = &self.emitters[index];
        let setting = |name: &&str| {
            let unlimited = matches!(*name, "duration" | "capacity").then_some(FOREVER);
            let default = Builtin::find(name).and_then(|word| word.default).or(unlimited);
            emitter
                .settings
                .get(name)
                .copied()
                .unwrap_or_else(|| self.graph.number(default.unwrap_or(0.0)))
        };
        let mut values: Vec<_> = Amounts::SETTINGS.iter().map(setting).collect();
        let (life, age) = (self.slot(index, LIFE), self.value(index, emitter.born.slots[AGE]));
        let reborn_age = age_when_reborn(self.graph, emitter);
        let reborn_age = self.value(index, reborn_age);
        let graph = &mut *self.graph;
        let dies = [emitter.born.dies, emitter.update.dies].map(|dies| graph.known(dies));
        let shortest = if dies == [Some(0.0); 2] {
            graph.subtract(life[0], reborn_age[1])
        } else {
            graph.number(0.0)
        };
        // An age with no lower bound comes from the parent's, which is not negative in practice.
        let (bottom, zero) = (graph.number(-ENDLESS), graph.number(0.0));
        let bounded = graph.less(bottom, age[0]);
        let youngest = graph.select(bounded, age[0], zero);
        values.extend([shortest, graph.subtract(life[1], youngest)]);
        let mut sites = Vec::new();
        for (block, phase) in emitter.blocks().into_iter().zip(PHASES) {
            for action in &block.actions {
                if let ActionKind::Emit(emit) = &action.kind {
                    let conditional = self.graph.known(action.condition).is_none();
                    let is_last =
                        phase == Phase::Update && implies(self.graph, action.condition, block.dies);
                    let phase = if is_last { Phase::Died } else { phase };
                    sites.push(EmitSite { child: emit.child, phase, conditional });
                    values.push(self.value(index, action.arguments::<2>()[0])[1]);
                }
            }
        }
        let at_rest = Demand::at_rest(
            births(self.graph, emitter),
            &sites,
            &UniformProgram::new(self.graph, &values),
        );
        AmountPlan { values, sites, at_rest }
    }

    fn value(&mut self, index: usize, value: Value) -> Bounds {
        let inputs: Vec<_> = self.graph.reads(&[value]).collect();
        let mut known = FxHashMap::default();
        for input in inputs {
            match input {
                Input::Attribute(slot) => known.insert(input, self.slot(index, slot.into())),
                Input::Parent(read, _) => {
                    let read = &self.emitters[index].parent_reads[usize::from(read)];
                    known.insert(input, self.inherited(index, read))
                }
                _ => None,
            };
        }
        over_particles(self.graph, value, &|input| known.get(&input).copied())
    }

    fn inherited(&mut self, child: usize, read: &ParentRead) -> Bounds {
        let mut all = None;
        for (index, parent) in self.emitters.iter().enumerate() {
            for action in parent
                .actions()
                .filter(|it| matches!(&it.kind, ActionKind::Emit(emit) if emit.child == child))
            {
                let bounds = match (&*read.name, parent.attribute(&read.name)) {
                    ("t", _) => between(self.graph, 0.0, 1.0),
                    ("position" | "velocity", _) | (_, None) => {
                        between(self.graph, -FOREVER, FOREVER)
                    }
                    (_, Some(found)) => {
                        self.value(index, action.values[found.slots.start + read.component])
                    }
                };
                all = Some(all.map_or(bounds, |all| union(self.graph, all, bounds)));
            }
        }
        all.unwrap_or_else(|| between(self.graph, -FOREVER, FOREVER))
    }

    fn slot(&mut self, index: usize, slot: usize) -> Bounds {
        if let Some(&bounds) = self.found.get(&(index, slot)) {
            return bounds;
        }
        let emitter = &self.emitters[index];
        let unbounded = between(self.graph, -FOREVER, FOREVER);
        // A slot that depends on itself finds this entry, and so gets no bound.
        self.found.insert((index, slot), unbounded);
        let bounds = match slot {
            ..LIFE => unbounded,
            AGE => [self.value(index, emitter.born.slots[AGE])[0], self.slot(index, LIFE)[1]],
            _ if is_kept(self.graph, emitter, slot) => self.value(index, emitter.born.slots[slot]),
            _ => {
                // If a second step reaches no further than the first, no later one does.
                let born = self.value(index, emitter.born.slots[slot]);
                let [once, twice] = [(); 2].map(|()| {
                    let before = *self
                        .found
                        .get(&(index, slot))
                        .filter(|&&it| it != unbounded)
                        .unwrap_or(&born);
                    self.found.insert((index, slot), before);
                    let after = self.value(index, emitter.update.slots[slot]);
                    let both = union(self.graph, before, after);
                    self.found.insert((index, slot), both);
                    both
                });
                let spreads =
                    [self.graph.less(twice[0], once[0]), self.graph.less(once[1], twice[1])];
                [0, 1].map(|end| self.graph.select(spreads[end], unbounded[end], once[end]))
            }
        };
        self.found.insert((index, slot), bounds);
        bounds
    }
}
