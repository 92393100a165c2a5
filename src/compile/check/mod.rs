//! Names and types. Checking runs the program on symbolic values, so it also inlines functions,
//! unrolls loops and turns branches into choices.

mod call;
mod data;
mod draw;
mod emitter;
mod expression;
mod globals;
mod names;
mod native;
mod particle;
mod scope;
mod statement;
mod term;
mod unused;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::names::is_attribute;
use self::{data::GridShape, particle::Particle, scope::Scope, term::Term};
use super::{
    MAX_OPERATIONS, Request, lowered,
    modules::{LIBRARY, Module, library},
};
use crate::{
    Diagnostic, Diagnostics,
    asset::{Inputs, ReadFiles},
    diagnostic::{DiagnosticCode as Code, Hint, Span},
    ir::{Graph, List, Param, Value, mix},
    syntax::tree::Name,
};

const MAX_ERRORS: usize = 100;
/// A limit that also counts repeats at the same span, because working out each hint is slow.
const MAX_FAILURES: usize = 500;
/// How deep expressions and calls may be inside one another, after inlining.
const MAX_DEPTH: usize = 200;
/// The limit on checking one emitter, in steps or nodes. Checking needs several of each for every
/// operation that remains afterwards.
const EMITTER_WORK: usize = MAX_OPERATIONS * 16;
const EFFECT_WORK: usize = EMITTER_WORK * 3 / 2;
const LIBRARY_MODULE: usize = usize::MAX;

/// Proof that an error has been reported. Whatever depends on the failed value fails without
/// another message.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Checked<T> = Result<T, Reported>;

/// The part of the file that is being checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Top,
    Setting,
    /// An emitter's `let` or `attr`.
    Declaration,
    Born,
    Update,
    Died,
    Draw,
    Place,
    Shade,
}

impl Part {
    fn has_particle(self) -> bool {
        !matches!(self, Part::Top | Part::Setting)
    }

    fn draws(self) -> bool {
        matches!(self, Part::Draw | Part::Place | Part::Shade)
    }
}

/// A function that is being inlined, or the block or declaration that started it all.
struct Frame<'a> {
    module: usize,
    /// The first of the scope's cells that belong to this frame.
    first_cell: usize,
    /// The function's name where it is called.
    call: Option<&'a Name>,
}

struct Checker<'a> {
    graph: Graph,
    files: &'a dyn ReadFiles,
    modules: &'a [Module],
    request: Request<'a>,
    errors: Vec<Diagnostic>,
    reported_spans: FxHashSet<(usize, Span)>,
    failures: usize,
    /// The value of each `param`, `let` and `grid`, by module and item. `None` while it is being
    /// evaluated, which detects cycles.
    globals: FxHashMap<(usize, usize), Option<Checked<Term>>>,
    params: Vec<Param>,
    lists: Vec<List>,
    grids: Vec<GridShape>,
    /// How many components each grid's deposits have.
    deposit_widths: FxHashMap<usize, usize>,
    emitter_names: FxHashMap<&'a str, usize>,
    emitters: Vec<Option<lowered::Emitter>>,
    scope: Scope<'a>,
    frames: Vec<Frame<'a>>,
    particle: Particle<'a>,
    part: Part,
    /// What must hold for the current statement to run.
    condition: Value,
    /// A hash of the block, the calls and the loop turns that lead to the current statement.
    path: u32,
    /// `path` hashed with the name that is being assigned. Random values are derived from it, so
    /// editing one line does not change those of the others.
    salt: u32,
    /// How many calls have had each salt, to tell equal calls apart.
    ordinals: FxHashMap<u32, u32>,
    depth: usize,
    steps: usize,
    work_limit: usize,
    /// Whether the limit on work has been reached.
    exhausted: bool,
    /// The textures and models that have been read.
    assets: Inputs,
}

pub fn check(
    files: &dyn ReadFiles,
    modules: &[Module],
    mut inputs: Inputs,
    request: Request,
) -> Result<lowered::Effect, Diagnostics> {
    let mut checker = Checker::run(files, modules, request, FxHashMap::default());
    // A grid may be read before the deposit that gives its type has been seen.
    if checker.deposit_widths.values().any(|&width| width != 3) {
        checker = Checker::run(files, modules, request, checker.deposit_widths);
    }
    let Checker { graph, mut errors, params, lists, grids, emitters, assets, .. } = checker;
    if !errors.is_empty() {
        errors.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
        return Err(Diagnostics(errors));
    }
    let grids = grids.into_iter().map(GridShape::into_grid).collect();
    let emitters = emitters.into_iter().flatten().collect();
    inputs.add_all(&assets);
    let path = modules[0].path.clone();
    let warnings = unused::unused_parameters(modules);
    Ok(lowered::Effect { graph, params, lists, grids, emitters, path, inputs, warnings })
}

/// A hash of `text` that is the same on every machine and in every release.
pub fn name_hash(start: u32, text: &str) -> u32 {
    text.bytes().fold(mix(start, text.len() as u32), |hash, byte| mix(hash, byte.into()))
}

impl<'a> Checker<'a> {
    fn run(
        files: &'a dyn ReadFiles,
        modules: &'a [Module],
        request: Request<'a>,
        deposit_widths: FxHashMap<usize, usize>,
    ) -> Self {
        let mut graph = Graph::default();
        let mut checker = Self {
            condition: graph.bool(true),
            graph,
            files,
            modules,
            request,
            errors: Vec::new(),
            reported_spans: FxHashSet::default(),
            failures: 0,
            globals: FxHashMap::default(),
            params: Vec::new(),
            lists: Vec::new(),
            grids: Vec::new(),
            deposit_widths,
            emitter_names: FxHashMap::default(),
            emitters: Vec::new(),
            scope: Scope::default(),
            frames: vec![Frame { module: 0, first_cell: 0, call: None }],
            particle: Particle::default(),
            part: Part::Top,
            path: 0,
            salt: 0,
            ordinals: FxHashMap::default(),
            depth: 0,
            steps: 0,
            work_limit: EMITTER_WORK,
            exhausted: false,
            assets: Inputs::default(),
        };
        checker.check_globals();
        checker.check_emitters();
        checker
    }

    fn module(&self, index: usize) -> &'a Module {
        self.modules.get(index).unwrap_or(&LIBRARY)
    }

    fn frame(&self) -> &Frame<'a> {
        &self.frames[self.frames.len() - 1]
    }

    fn in_library(&self) -> bool {
        self.frame().module == LIBRARY_MODULE
    }

    /// While a library function is being inlined: the module and the name of the user's call that
    /// led there.
    fn call_into_library(&self) -> Option<(usize, &'a Name)> {
        let entry = self.frames.iter().position(|frame| frame.module == LIBRARY_MODULE)?;
        Some((self.frames[entry - 1].module, self.frames[entry].call?))
    }

    /// The position of `span`, as a template for an error that planning may find.
    fn location(&self, span: Span) -> Diagnostic {
        let (module, span) = self
            .call_into_library()
            .map_or((self.frame().module, span), |(at, call)| (at, call.span));
        self.module(module).source.error(span, "")
    }

    fn fail(&mut self, code: Code, span: Span, message: impl Into<String>) -> Reported {
        self.report(code, span, message.into(), None)
    }

    fn fail_with(
        &mut self,
        code: Code,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<Hint>,
    ) -> Reported {
        self.report(code, span, message.into(), Some(hint.into()))
    }

    /// Records an error. One inside the library is moved to the user's call of the library.
    fn report(
        &mut self,
        code: Code,
        mut span: Span,
        mut message: String,
        mut hint: Option<Hint>,
    ) -> Reported {
        self.failures += 1;
        let mut module = self.frame().module;
        if let Some((caller, call)) = self.call_into_library() {
            module = caller;
            span = call.span;
            message = format!("in `{}`: {message}", call.text);
            // An edit would be to the library's text, which the user cannot change.
            hint = hint.map(|hint| hint.text.into());
            // A hint about where the call may stand helps the user. For most other errors, the
            // function's own documentation helps more.
            if !self.exhausted && code != Code::Misplaced {
                hint = library_hint(&call.text).or(hint);
            }
        }
        if self.errors.len() < MAX_ERRORS && self.reported_spans.insert((module, span)) {
            self.errors.push(self.module(module).source.report(code, span, message, hint));
        }
        Reported
    }

    fn has_given_up(&self) -> bool {
        self.exhausted || self.errors.len() == MAX_ERRORS || self.failures >= MAX_FAILURES
    }

    fn work(&self) -> usize {
        self.steps.max(self.graph.len())
    }

    /// Runs `check` one level deeper, within the limits of work and depth.
    fn within_limits<T>(
        &mut self,
        span: Span,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.steps += 1;
        if self.has_given_up() {
            return Err(Reported);
        }
        if self.work() > self.work_limit {
            self.exhausted = true;
            let message = if self.work_limit == EFFECT_WORK {
                "the effect's emitters together are over the limit of operations, after inlining"
            } else {
                "this is over the limit of 65,536 operations in an emitter, after inlining"
            };
            return Err(self.fail_with(
                Code::Limit,
                span,
                message,
                "use fewer loop turns or noise octaves",
            ));
        }
        if self.depth == MAX_DEPTH {
            let message = format!("calls and values nest more than {MAX_DEPTH} deep here");
            return Err(self.fail_with(
                Code::Limit,
                span,
                message,
                "flatten the chain of functions",
            ));
        }
        self.depth += 1;
        let result = check(self);
        self.depth -= 1;
        result
    }

    /// Enters a block or declaration. `label` tells its random values apart from those of other
    /// blocks.
    fn begin(&mut self, part: Part, label: &str) {
        self.part = part;
        self.path = name_hash(part as u32, label);
        self.salt = self.path;
    }
}

fn library_hint(name: &str) -> Option<Hint> {
    let entry = library().find(|entry| entry.name == name)?;
    Some(format!("`{}`: {}", entry.signature, entry.meaning).into())
}
