//! A trail's storage: a ring of rows, each of which holds the particle's position at one step.

use super::{
    kernels::Planner,
    storage::{Hidden, Variable},
};
use crate::{
    compile::lowered::AGE,
    ir::{Column, Graph, Input, InstanceInput, Op, Trail, Value},
};

/// A longer trail keeps every second step, or every third, and so on.
const MAX_SEGMENTS: f64 = 24.0;

#[derive(Clone, Copy)]
pub struct History {
    /// Steps from one row to the next.
    stride: f64,
    rows: f64,
}

/// One point of a trail.
pub struct TrailPoint {
    /// In the world.
    pub position: [Value; 3],
    pub shown: Value,
    pub along: Value,
}

impl History {
    /// A history that reaches back at least this many steps.
    pub fn new(steps: f64) -> Self {
        let steps = (steps - 1e-6).ceil().max(1.0);
        let stride = (steps / MAX_SEGMENTS).ceil();
        // Two more rows are needed: the newest, and the one that is being overwritten.
        Self { stride, rows: (steps / stride).ceil() + 2.0 }
    }

    /// How many points are drawn: the particle itself, then each finished row.
    pub fn points(self) -> u32 {
        self.rows as u32
    }

    pub fn add_columns(self, columns: &mut Vec<Column>) -> Trail {
        let trail = Trail { first_column: columns.len() as u16, rows: self.rows as u16 };
        for row in 0..trail.rows {
            columns.extend(["x", "y", "z"].map(|axis| Column {
                name: format!("(trail {row} of {}, every {}).{axis}", self.rows, self.stride),
                origin: 0,
            }));
        }
        trail
    }

    /// The row in which this step keeps its starting position. A row is overwritten on each of
    /// `stride` steps, and is finished by the last of them.
    pub fn written_row(self, graph: &mut Graph) -> Value {
        let row = self.last_row(graph, self.stride - 1.0);
        let rows = graph.number(self.rows);
        let row = graph.wrap(row, rows);
        graph.whole_of(row)
    }

    /// The row that was finished last, `ahead` steps from now, counted without wrapping.
    fn last_row(self, graph: &mut Graph, ahead: f64) -> Value {
        let step = graph.instance_input(InstanceInput::Step);
        let finished = graph.offset(step, ahead - 0.5);
        let row = graph.scale(finished, 1.0 / self.stride);
        graph.floor(row)
    }

    /// The newest finished row that is at least `ago` steps old, counted back from the newest.
    fn rows_back(self, graph: &mut Graph, ago: Value, newest_ago: Value) -> Value {
        let early = graph.subtract(newest_ago, ago);
        let early = graph.scale(early, 1.0 / self.stride);
        let early = graph.offset(early, 1e-4);
        let early = graph.floor(early);
        let back = graph.negate(early);
        graph.clamp(back, 0.0, self.rows - 2.0)
    }
}

impl Planner<'_> {
    /// The point that is being drawn, of a trail that runs back `seconds` from `head`. Times are
    /// in steps before the last one, so they stay exact however old the instance is.
    pub fn trail(&mut self, history: History, head: [Value; 3], seconds: Value) -> TrailPoint {
        let stride = self.graph.number(history.stride);
        let (newest, step) =
            (history.last_row(self.graph, 0.0), self.graph.instance_input(InstanceInput::Step));
        let newest_step = self.graph.multiply(newest, stride);
        let newest_ago = self.graph.subtract(step, newest_step);
        let extrapolation = self.graph.instance_input(InstanceInput::Extrapolation);
        let head_ago = self.graph.scale(extrapolation, -1.0 / self.step);
        let start_ago = self.unbroken_since(history, newest_ago, head_ago);

        let graph = &mut *self.graph;
        let reach = graph.scale(seconds, 1.0 / self.step);
        let reach = graph.add(reach, head_ago);
        let end_ago = graph.min(reach, start_ago);
        let end_ago = graph.max(end_ago, head_ago);
        let zero = graph.number(0.0);
        // Point 0 is the head, and point n the nth row back.
        let time_of = |graph: &mut Graph, point: Value| {
            let row = graph.offset(point, -1.0);
            let (is_row, ago) =
                (graph.less(zero, point), graph.multiply_add(row, stride, newest_ago));
            graph.select(is_row, ago, head_ago)
        };
        let point = graph.input(Input::TrailPoint);
        let before = graph.offset(point, -1.0);
        let [own_ago, before_ago] = [point, before].map(|point| time_of(graph, point));
        let ago = graph.min(own_ago, end_ago);

        let back = history.rows_back(graph, ago, newest_ago);
        let older_point = graph.offset(back, 1.0);
        let [older_ago, newer_ago] = [older_point, back].map(|point| time_of(graph, point));
        // A row from before the birth holds the position of birth.
        let older_ago = graph.min(older_ago, start_ago);
        let (past, span) = (graph.subtract(ago, newer_ago), graph.subtract(older_ago, newer_ago));
        let share = graph.divide(past, span);
        let rows = graph.number(history.rows);
        let newest = graph.wrap(newest, rows);
        let [older, newer] = [0.0, 1.0].map(|later| {
            let row = graph.subtract(newest, back);
            let row = graph.offset(row, later);
            let row = graph.wrap(row, rows);
            let row = graph.whole_of(row);
            let (stored, anchor) =
                ([0, 1, 2].map(|axis| graph.apply(Op::LoadTrail(axis), &[row])), graph.anchor());
            graph.componentwise(Op::Add, stored, anchor)
        });
        let newer_is_row = graph.less(zero, back);
        let position = [0, 1, 2].map(|axis| {
            let newer = graph.select(newer_is_row, newer[axis], head[axis]);
            graph.lerp(newer, older[axis], share)
        });
        let (left, length) = (graph.subtract(end_ago, ago), graph.subtract(end_ago, head_ago));
        let before_ago = graph.offset(before_ago, 1e-3);
        TrailPoint {
            position,
            shown: graph.less(before_ago, end_ago),
            along: graph.divide(left, length),
        }
    }

    /// How many steps back the trail is unbroken: to the birth, or to the first row after a jump.
    fn unbroken_since(&mut self, history: History, newest_ago: Value, head_ago: Value) -> Value {
        let born_ago = self.steps(0);
        let age = self.storage.read(self.graph, Variable::Slot(AGE));
        let cut = self.storage.changing.contains(&Variable::Hidden(Hidden::TrailCutStep));
        let cut = cut.then(|| self.storage.hidden(self.graph, Hidden::TrailCutStep));
        let graph = &mut *self.graph;
        let early = graph.scale(age, 1.0 / self.step);
        let early = graph.clamp(early, 0.0, 1.0);
        let start_ago = graph.add(born_ago, early);
        let cut = cut.map(|cut| {
            let now = graph.instance_input(InstanceInput::WrappedStep);
            let steps = graph.whole_subtract(now, cut);
            graph.number_of(steps)
        });
        let teleport = self.emitter.local.then(|| {
            let (now, then) = (
                graph.instance_input(InstanceInput::Step),
                graph.instance_input(InstanceInput::Teleported),
            );
            graph.subtract(now, then)
        });
        let Some(jump_ago) = cut.into_iter().chain(teleport).reduce(|a, b| graph.min(a, b)) else {
            return start_ago;
        };
        let (since, stride) = (graph.subtract(jump_ago, newest_ago), graph.number(history.stride));
        let rows = graph.divide(since, stride);
        let rows = graph.floor(rows);
        let row_ago = graph.multiply_add(rows, stride, newest_ago);
        let rowless = graph.less(jump_ago, newest_ago);
        let resumed_ago = graph.select(rowless, head_ago, row_ago);
        let jumped = graph.less(jump_ago, born_ago);
        graph.select(jumped, resumed_ago, start_ago)
    }
}
