//! The validator, on plans that are broken on purpose. No public call can make such a plan.

use std::sync::Arc;

use super::{Request, compile};
use crate::{
    Source, Tier,
    asset::{Content, FileError, Inputs, Model, ReadFiles, Texture},
    diagnostic::DiagnosticCode,
    ir::{
        Backend, Code, Effect, Emitter, Event, Graph, Input, InstanceInput, Node, Op, Type,
        UniformProgram, ViewInput,
    },
};

const TEXT: &str = "
    emitter parent {
        rate = 10
        born { velocity = (rand(), 1, 0) }
        update { velocity.x += sin(position.y) * dt }
        died { emit(child, 2) }
        draw sprite { shade { alpha = uv.x * t } }
    }
    emitter child { born { size = parent.size } }";

/// Gives `TEXT` under any name.
struct OneFile;

impl ReadFiles for OneFile {
    fn resolve(&self, _: &str, relative: &str) -> Result<String, FileError> {
        Ok(relative.into())
    }

    fn bytes(&self, _: &str) -> Content {
        Ok(TEXT.as_bytes().into())
    }

    fn read_source(&self, path: &str, _: &mut Inputs) -> Result<Source, FileError> {
        Ok(Source::new(path, TEXT))
    }

    fn read_texture(&self, path: &str, _: &mut Inputs) -> Result<Arc<Texture>, FileError> {
        Err(FileError::NotAFile(path.into()))
    }

    fn read_model(&self, path: &str, _: &mut Inputs) -> Result<Arc<Model>, FileError> {
        Err(FileError::NotAFile(path.into()))
    }
}

fn planned(backend: Backend) -> Effect {
    let tiers = Tier::built_in();
    let request = Request {
        tier: &tiers[0],
        tiers: &tiers,
        step: 1.0 / 60.0,
        no_compute: None,
        forced: Some(backend),
        rewrites: true,
        motion: false,
    };
    compile(&OneFile, "a.fx", request).unwrap()
}

/// The validator's message once `damage` has been done to the parent, or nothing if it passes.
fn verdict(backend: Backend, damage: impl FnOnce(&mut Emitter)) -> String {
    let mut effect = planned(backend);
    damage(&mut effect.emitters[0]);
    effect.validate().err().map_or_else(String::new, |error| {
        assert_eq!((error.code, error.line), (DiagnosticCode::Internal, 2), "{error}");
        error.message
    })
}

fn append(code: &mut Code, node: Node, ty: Type) {
    code.program.nodes.push(node);
    code.program.types.push(ty);
}

/// Appends `op`, with the code's first value of the type `operands` as every operand.
fn apply(code: &mut Code, op: Op, operands: Type, result: Type) {
    let mut used = code.program.nodes.iter().flat_map(Node::operands).chain(&code.program.outputs);
    let operand = *used.find(|it| code.program.types[it.index()] == operands).unwrap();
    append(code, Node::Apply(op, [operand; 3]), result);
}

fn uniforms_of(input: Input) -> UniformProgram {
    let mut graph = Graph::default();
    let value = graph.input(input);
    UniformProgram::new(&graph, &[value])
}

fn update(emitter: &mut Emitter) -> &mut crate::ir::Kernel {
    emitter.update.as_mut().unwrap()
}

fn program<'a>(emitter: &'a mut Emitter, name: &str) -> &'a mut Code {
    match name {
        "born" => &mut emitter.born.code,
        "update" => &mut update(emitter).code,
        "is_alive" => &mut emitter.is_alive,
        "inspect" => &mut emitter.inspect,
        "feed" => emitter.draws[0].feed.as_mut().unwrap(),
        "vertex" => &mut emitter.draws[0].vertex,
        _ => &mut emitter.draws[0].pixel,
    }
}

#[test]
fn each_input_is_accepted_only_where_a_back_end_supplies_it() {
    let cpu = ["born", "update", "is_alive", "inspect", "feed", "vertex", "pixel"];
    let gpu = ["born", "update", "is_alive", "inspect", "vertex", "pixel"];
    for (input, on_cpu, on_gpu) in [
        (Input::Index, "born update is_alive inspect feed", "born update is_alive inspect vertex"),
        (
            Input::Column(0, Type::Number),
            "update is_alive inspect feed",
            "update is_alive inspect vertex",
        ),
        (Input::Carried(0, Type::Number), "vertex pixel", "pixel"),
        (Input::View(ViewInput::Eye(0)), "vertex", "vertex"),
        (Input::Corner(1), "vertex", "vertex"),
        (Input::Uv(0), "pixel", "pixel"),
        (Input::Normal(2), "pixel", "pixel"),
        // The parent is neither emitted nor reborn, and has no trail.
        (Input::Sibling, "", ""),
        (Input::Parent(0, Type::Number), "", ""),
        (Input::Generation, "", ""),
        (Input::TrailPoint, "", ""),
        (Input::Now(InstanceInput::Time), "", ""),
        (Input::Attribute(0), "", ""),
        (Input::Key, "", ""),
        (Input::Along, "", ""),
    ] {
        for (backend, names, expected) in
            [(Backend::Cpu, &cpu[..], on_cpu), (Backend::Gpu, &gpu, on_gpu)]
        {
            let accepts = |name: &&str| {
                let add =
                    |it: &mut Emitter| append(program(it, name), Node::Input(input), input.ty());
                verdict(backend, add).is_empty()
            };
            let accepting: Vec<_> = names.iter().copied().filter(accepts).collect();
            assert_eq!(accepting.join(" "), expected, "{input:?} on the {backend}");
        }
    }
}

#[test]
fn a_broken_plan_is_a_diagnostic_that_names_the_program_and_the_fault() {
    use Type::{Number, Whole};
    const SAMPLE: Op = Op::Sample { texture: 0, channel: 0 };
    fn read(code: &mut Code, input: Input) {
        append(code, Node::Input(input), input.ty());
    }
    type Damage = fn(&mut Emitter);
    let cases: [(Damage, &str, &str); 22] = [
        (|it| it.born.code.program.nodes.reverse(), "in born", "does not come before"),
        (|it| it.is_alive.program.types.clear(), "in is_alive", "have 0 types"),
        (
            |it| apply(&mut it.inspect, Op::Add, Whole, Number),
            "in inspect",
            "operand of the wrong type",
        ),
        (
            |it| apply(&mut it.inspect, Op::Select, Number, Number),
            "in inspect",
            "operand of the wrong type",
        ),
        (
            |it| apply(&mut it.inspect, Op::Less, Number, Number),
            "in inspect",
            "with the wrong type",
        ),
        (|it| apply(&mut it.born.code, SAMPLE, Number, Number), "in born", "not allowed"),
        (|it| apply(&mut it.born.code, Op::Bind(0), Number, Number), "in born", "not allowed"),
        (|it| apply(&mut it.inspect, Op::LoadTrail(0), Whole, Number), "in inspect", "not allowed"),
        (|it| apply(&mut it.draws[0].pixel, SAMPLE, Number, Number), "in pixel 1", "out of range"),
        (|it| read(&mut it.inspect, Input::Column(99, Number)), "column(99)", "out of range"),
        (|it| read(&mut it.inspect, Input::Column(0, Whole)), "column(0)", "another type"),
        (|it| read(&mut it.born.code, Input::Tunable(99, Number)), "tunable(99)", "out of range"),
        (|it| read(&mut it.born.code, Input::Uniform(999, Number)), "uniform(999)", "out of range"),
        (
            |it| it.is_alive.uniforms = uniforms_of(Input::Index),
            "uniforms of is_alive",
            "not allowed",
        ),
        (
            |it| it.is_alive.uniforms = uniforms_of(Input::AtBirth(InstanceInput::Time)),
            "at_birth.time",
            "not allowed",
        ),
        (
            |it| it.amounts = uniforms_of(Input::Now(InstanceInput::Param(0))),
            "in amounts",
            "out of range",
        ),
        (
            |it| it.amounts = uniforms_of(Input::Now(InstanceInput::Time)),
            "in amounts",
            "has the types",
        ),
        (|it| it.draws[0].pixel.program.outputs.truncate(6), "in pixel 1", "has the types"),
        (|it| it.born.stores.clear(), "born", "column 0 no value"),
        (|it| update(it).stores.push((0, 999)), "in update", "outputs 999..1000"),
        (
            |it| update(it).events.push(Event::Emit { site: 0, outputs: 0..1 }),
            "in update",
            "an emit has",
        ),
        (|it| it.sites[0].child = 7, "emit 0", "does not lead"),
    ];
    for backend in [Backend::Cpu, Backend::Gpu] {
        assert_eq!(verdict(backend, |_| {}), "");
        for (damage, location, fault) in cases {
            let message = verdict(backend, damage);
            assert!(message.contains(location) && message.contains(fault), "{fault}: {message}");
        }
    }
}
