//! What a program reads from memory: textures, lists and grids.

use std::sync::Arc;

use super::{
    Checked, Checker, Code, Part, Reported,
    call::ArgumentValue,
    term::{Numbers, Term},
};
use crate::{
    asset::{FileError, Inputs, ReadFiles},
    compile::{
        ValueType, file_error,
        lowered::{ActionKind, triple},
    },
    diagnostic::{Span, suggestion},
    ir::{DrawKind, Graph, Grid, Input, InstanceInput, List, Op, Value},
    syntax::tree::{Argument, Binding, Expr, Name},
};

const MAX_TEXTURES: usize = 8;
/// The most lists in an effect, and the most grids.
const MAX_IN_EFFECT: usize = 16;
const MAX_CELLS: f64 = (1 << 21) as f64;

pub struct GridShape {
    name: String,
    cells: [f64; 3],
    low: [Value; 3],
    high: [Value; 3],
}

impl GridShape {
    pub fn into_grid(self) -> Grid {
        Grid { name: self.name, cells: self.cells.iter().product::<f64>() as u32, group: None }
    }

    /// Where `point` is, in cells from the low corner.
    fn coordinates(&self, graph: &mut Graph, point: [Value; 3]) -> [Value; 3] {
        [0, 1, 2].map(|axis| {
            let extent = graph.subtract(self.high[axis], self.low[axis]);
            let cells = graph.number(self.cells[axis]);
            let per_metre = graph.divide(cells, extent);
            let inside = graph.subtract(point[axis], self.low[axis]);
            graph.multiply(inside, per_metre)
        })
    }

    /// The address of the cell nearest to these whole coordinates.
    fn address(&self, graph: &mut Graph, grid: u8, cell: [Value; 3]) -> Value {
        let (mut offset, mut stride) = (graph.number(0.0), f64::from(Grid::CELL_WORDS));
        for (coordinate, cells) in cell.into_iter().zip(self.cells) {
            let clamped = graph.clamp(coordinate, 0.0, cells - 1.0);
            let words = graph.scale(clamped, stride);
            offset = graph.add(offset, words);
            stride *= cells;
        }
        let (mut offset, start) =
            (graph.whole_of(offset), graph.instance_input(InstanceInput::GridAddress(grid)));
        if graph.is_uniform(offset) {
            // The host computes uniform values, and it cannot read a grid on the GPU. Adding a zero
            // that varies by particle keeps the read in the kernel.
            let (index, zero) = (graph.input(Input::Index), graph.whole(0));
            let varying_zero = graph.apply(Op::WholeMultiply, &[index, zero]);
            offset = graph.whole_add(varying_zero, offset);
        }
        graph.whole_add(offset, start)
    }
}

fn fetch(graph: &mut Graph, address: Value, word: u32) -> Value {
    let word = graph.whole(word);
    let address = graph.whole_add(address, word);
    graph.apply(Op::Fetch, &[address])
}

impl<'a> Checker<'a> {
    /// Reads the file that a text argument names, relative to the module in which the text is
    /// written.
    pub(super) fn open<T>(
        &mut self,
        (term, span): &ArgumentValue,
        read: impl FnOnce(&'a dyn ReadFiles, &str, &mut Inputs) -> Result<T, FileError>,
    ) -> Checked<T> {
        let Term::Text(module, relative) = term else {
            let message = format!("expected a file's name in quotes, not {}", term.describe());
            return Err(self.fail(Code::Type, *span, message));
        };
        let from = &self.module(*module).path;
        let path = self.files.resolve(from, relative);
        path.and_then(|path| read(self.files, &path, &mut self.assets)).map_err(|error| {
            let code = error.code();
            let (message, hint) = file_error::describe(error, from, relative);
            self.report(code, *span, message, hint)
        })
    }

    pub(super) fn sample(
        &mut self,
        name: &Name,
        image: &ArgumentValue,
        at: &ArgumentValue,
        tile: &ArgumentValue,
    ) -> Checked<Term> {
        let texture = self.open(image, ReadFiles::read_texture)?;
        if !self.part.draws() || self.particle.draw == Some(DrawKind::Light) {
            let hint = "read it in a `draw` other than `light`, most often in `shade { }`";
            return Err(self.fail_with(
                Code::Misplaced,
                name.span,
                "a texture cannot be read here",
                hint,
            ));
        }
        let at = self.expect(at.0.clone(), ValueType::Numbers(2), at.1)?;
        let tiles = self.expect(tile.0.clone(), ValueType::Bool, tile.1)?[0];
        let tiles = self.constant(tiles, "`tile`", tile.1)? != 0.0;
        let textures = &mut self.particle.textures;
        let known = textures.iter().position(|it| Arc::ptr_eq(&it.0, &texture) && it.1 == tiles);
        let slot = known.unwrap_or_else(|| {
            textures.push((texture, tiles));
            textures.len() - 1
        });
        if slot >= MAX_TEXTURES {
            return Err(self.fail(
                Code::Limit,
                image.1,
                format!("a draw may read at most {MAX_TEXTURES} textures"),
            ));
        }
        let graph = &mut self.graph;
        let coordinates = [(at[0], 0.5), (at[1], -0.5)].map(|(along, factor)| {
            let scaled = graph.scale(along, factor);
            graph.offset(scaled, 0.5)
        });
        let read = |channel| graph.apply(Op::Sample { texture: slot as u8, channel }, &coordinates);
        Ok(Term::Numbers(if name.text == "sample" { 0..3 } else { 3..4 }.map(read).collect()))
    }

    pub(super) fn points(
        &mut self,
        name: &Name,
        model: &ArgumentValue,
        count: &ArgumentValue,
    ) -> Checked<Term> {
        let model = self.open(model, ReadFiles::read_model)?;
        if self.part != Part::Top || self.lists.len() == MAX_IN_EFFECT {
            let message =
                format!("lists are declared at the top of a file, at most {MAX_IN_EFFECT}");
            return Err(self.fail_with(
                Code::Misplaced,
                name.span,
                message,
                "write `param body = points(\"a.glb\")`",
            ));
        }
        let amount = self.number(count.0.clone(), count.1)?;
        let amount = self.constant(amount, "a list's `count`", count.1)?.round();
        // A point cloud keeps all of its points, whatever the count.
        let amount = if model.indices.is_empty() { model.vertices.len() as f64 } else { amount };
        if !(1.0..=List::MAX_POINTS as f64).contains(&amount) {
            let message = format!("a list holds from 1 to {} points", List::MAX_POINTS);
            return Err(self.fail(Code::Limit, count.1, message));
        }
        self.lists.push(List { name: String::new(), points: model.sample(amount as usize).into() });
        Ok(Term::List(self.lists.len() as u8 - 1))
    }

    /// `list[index]`.
    pub(super) fn entry(&mut self, list: &'a Expr, index: &'a Expr) -> Checked<Term> {
        let (term, index) = (self.evaluate(list), self.evaluate_as(index, ValueType::Numbers(1)));
        let Term::List(list) = term? else {
            let hint = "a vector's components are `v.x`, `v.y` and `v.z`";
            return Err(self.fail_with(
                Code::Type,
                list.span,
                "only a `points(...)` list has entries",
                hint,
            ));
        };
        let graph = &mut self.graph;
        let (whole, length) =
            (graph.floor(index?[0]), graph.instance_input(InstanceInput::ListLength(list)));
        let (wrapped, last) = (graph.wrap(whole, length), graph.offset(length, -1.0));
        let clamped = graph.min(wrapped, last);
        let clamped = graph.clamp(clamped, 0.0, List::MAX_POINTS as f64);
        let (entry, words) = (graph.whole_of(clamped), graph.whole(List::POINT_WORDS));
        let offset = graph.apply(Op::WholeMultiply, &[entry, words]);
        let start = graph.instance_input(InstanceInput::ListAddress(list));
        Ok(Term::Entry(graph.whole_add(offset, start)))
    }

    pub(super) fn list_field(&mut self, whole: Term, field: &Name) -> Checked<Term> {
        const FIELDS: [&str; 3] = ["position", "normal", "color"];
        let known: &[&str] = match (&whole, FIELDS.iter().position(|&it| it == field.text)) {
            (&Term::List(list), _) if field.text == "count" => {
                return Ok(self.graph.instance_input(InstanceInput::ListLength(list)).into());
            }
            (&Term::Entry(address), Some(index)) => {
                let read = |axis| fetch(&mut self.graph, address, index as u32 * 3 + axis);
                return Ok([0, 1, 2].map(read).into());
            }
            (Term::List(_), _) => &["count"],
            (Term::Entry(_), _) => &FIELDS,
            (Term::Grid(_), _) => &["mean(p)", "density(p)"],
            _ => &[],
        };
        let message = format!("{} has no `{}`", whole.describe(), field.text);
        Err(self.report(
            Code::UnknownName,
            field.span,
            message,
            suggestion(&field.text, known.iter().copied()),
        ))
    }

    pub(super) fn declare_grid(&mut self, name: &Name, settings: &'a [Binding]) -> Checked<Term> {
        const SETTINGS: [&str; 3] = ["cells", "low", "high"];
        const EXAMPLE: &str = "write `cells = (32, 16, 32); low = (-8, 0, -8); high = (8, 8, 8)`";
        if let Some(Binding { name, .. }) =
            settings.iter().find(|it| !SETTINGS.contains(&&*it.name.text))
        {
            let message = format!("a grid has no setting `{}`", name.text);
            return Err(self.report(
                Code::UnknownName,
                name.span,
                message,
                suggestion(&name.text, SETTINGS),
            ));
        }
        let [cells, low, high] = SETTINGS.map(|wanted| -> Checked<([Value; 3], Span)> {
            let mut given = settings.iter().filter(|setting| setting.name.text == wanted);
            let (Some(Binding { value, .. }), None) = (given.next(), given.next()) else {
                let message = format!("a grid needs `{wanted}`, once");
                return Err(self.fail_with(Code::InvalidValue, name.span, message, EXAMPLE));
            };
            Ok((triple(&self.evaluate_as(value, ValueType::Numbers(3))?, 0), value.span))
        });
        let ((cells, span), (low, _), (high, high_span)) = (cells?, low?, high?);
        let [x, y, z] = cells.map(|cells| self.constant(cells, "`cells`", span).map(f64::round));
        let cells = [x?, y?, z?];
        if cells.iter().any(|&side| side < 1.0) || cells.iter().product::<f64>() > MAX_CELLS {
            let message =
                "a grid has at least 1 cell along each axis, and at most 2,097,152 in all";
            return Err(self.fail(Code::InvalidValue, span, message));
        }
        let known = |value| self.graph.known(value);
        if low
            .iter()
            .zip(high)
            .any(|(&low, high)| known(low).zip(known(high)).is_some_and(|(a, b)| a >= b))
        {
            return Err(self.fail(
                Code::InvalidValue,
                high_span,
                "`high` must be above `low` along each axis",
            ));
        }
        if self.grids.len() == MAX_IN_EFFECT {
            return Err(self.fail(
                Code::Limit,
                name.span,
                format!("an effect may have at most {MAX_IN_EFFECT} grids"),
            ));
        }
        self.grids.push(GridShape { name: name.text.clone(), cells, low, high });
        Ok(Term::Grid(self.grids.len() as u8 - 1))
    }

    pub(super) fn deposit(
        &mut self,
        name: &Name,
        grid: &ArgumentValue,
        amount: &ArgumentValue,
    ) -> Checked<Term> {
        let &(Term::Grid(grid), _) = grid else {
            return Err(self.fail(
                Code::Type,
                grid.1,
                format!("expected a grid, not {}", grid.0.describe()),
            ));
        };
        self.needs_simulation(name)?;
        let numbers = self.numbers(amount.0.clone(), amount.1)?;
        let width = *self.deposit_widths.entry(grid.into()).or_insert(numbers.len());
        self.expect(amount.0.clone(), ValueType::Numbers(width as u8), amount.1)?;
        let position = triple(&self.attribute("position")?, 0);
        let (graph, shape) = (&mut self.graph, &self.grids[usize::from(grid)]);
        let coordinates = shape.coordinates(graph, position);
        let cell = coordinates.map(|coordinate| graph.floor(coordinate));
        let mut arguments = [
            shape.address(graph, grid, cell),
            graph.number(0.0),
            graph.number(0.0),
            graph.number(0.0),
        ];
        for (word, &number) in arguments[1..].iter_mut().zip(&numbers) {
            *word = graph.clamp(number, -Grid::LARGEST, Grid::LARGEST);
        }
        self.add_action(ActionKind::Deposit(grid.into()), &arguments)
    }

    /// `grid.mean(p)` and `grid.density(p)`, blended between the eight nearest cells.
    pub(super) fn read_grid(
        &mut self,
        grid: &'a Expr,
        name: &Name,
        arguments: &'a [Argument],
    ) -> Checked<Term> {
        let Term::Grid(grid) = self.evaluate(grid)? else {
            let hint = format!("pass the value as an argument: `{}(value)`", name.text);
            return Err(self.fail_with(
                Code::Type,
                name.span,
                "only a grid has functions of its own",
                hint,
            ));
        };
        let ("mean" | "density", [point]) = (&*name.text, arguments) else {
            let hint = "a grid is read with `.mean(position)` or `.density(position)`";
            return Err(self.fail_with(
                Code::Arguments,
                name.span,
                "a grid cannot be read this way",
                hint,
            ));
        };
        self.needs_particle(&name.text, name.span)?;
        let point = triple(&self.evaluate_as(&point.value, ValueType::Numbers(3))?, 0);
        let (graph, shape) = (&mut self.graph, self.grids.get(usize::from(grid)).ok_or(Reported)?);
        let centred = shape.coordinates(graph, point).map(|at| graph.offset(at, -0.5));
        let low = centred.map(|at| graph.floor(at));
        let shares = graph.componentwise(Op::Subtract, centred, low);
        let corners = (0..8).map(|corner| {
            let cell = [0, 1, 2].map(|axis| graph.offset(low[axis], f64::from(corner >> axis & 1)));
            shape.address(graph, grid, cell)
        });
        let corners: Vec<_> = corners.collect();
        let blended = |graph: &mut Graph, word| {
            let values: Vec<_> = corners.iter().map(|&cell| fetch(graph, cell, word)).collect();
            let halve = |values: Vec<Value>, &share| {
                values.chunks(2).map(|pair| graph.lerp(pair[0], pair[1], share)).collect()
            };
            shares.iter().fold(values, halve)[0]
        };
        let density = blended(graph, Grid::CELL_WORDS - 1);
        if name.text == "density" {
            return Ok(density.into());
        }
        let width = self.deposit_widths.get(&grid.into()).map_or(3, |&width| width as u32);
        let mean = (0..width).map(|word| {
            let sum = blended(graph, word);
            graph.divide(sum, density)
        });
        Ok(Term::Numbers(mean.collect::<Numbers>()))
    }
}
