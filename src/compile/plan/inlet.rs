//! `inlet`: particles that the game's own kernels emit.
//!
//! The game's queue is copied into a grid, which each step empties. A hidden standing population
//! has one particle for each entry of the queue, and each of them emits the particle that it finds
//! in its entry.

use super::{
    Code, error,
    links::{emit_to, hidden_parent},
};
use crate::{
    Diagnostics,
    compile::lowered::{AGE, Emitter, LIFE},
    ir::{FOREVER, Graph, Grid, Input, InstanceInput, Op},
};

const MAX_ENTRIES: f64 = (1 << 20) as f64;

/// Gives each emitter that has an `inlet` its grid and its parent.
pub fn open(
    graph: &mut Graph,
    emitters: &mut Vec<Emitter>,
    grids: &mut Vec<Grid>,
) -> Result<(), Diagnostics> {
    for index in 0..emitters.len() {
        let child = &emitters[index];
        let Some(&size) = child.settings.get("inlet") else { continue };
        let entries = graph.known(size).map(f64::round).filter(|&entries| entries <= MAX_ENTRIES);
        let (Some(entries), Ok(grid)) = (entries, u8::try_from(grids.len())) else {
            let message = "an `inlet` is a fixed number up to 2^20, and one of at most 256";
            return Err(error(
                Code::InvalidValue,
                &child.location,
                message,
                "write it as `inlet = 256`",
            )
            .into());
        };
        let words = 1 + entries as u32 * Grid::INLET_WORDS;
        let (name, cells) = (Grid::inlet_name(&child.name), words.div_ceil(Grid::CELL_WORDS));
        grids.push(Grid { name, cells, group: None });
        emitters.push(Emitter { declared: emitters.len(), ..parent(graph, child, grid, size) });
    }
    Ok(())
}

fn parent(graph: &mut Graph, child: &Emitter, grid: u8, size: crate::ir::Value) -> Emitter {
    let (index, stride) = (graph.input(Input::Index), graph.whole(Grid::INLET_WORDS));
    let (start, offset) = (
        graph.instance_input(InstanceInput::GridAddress(grid)),
        graph.apply(Op::WholeMultiply, &[index, stride]),
    );
    let record = graph.whole_add(offset, start);
    // The queue's first word is its length.
    let words = (1..=Grid::INLET_WORDS).map(|word| {
        let word = graph.whole(word);
        let address = graph.whole_add(record, word);
        graph.apply(Op::Fetch, &[address])
    });
    let words: Vec<_> = words.collect();
    let (filled, given) = (words[0], &words[1..]);

    let [zero, one, no_sibling] = [0.0, 1.0, -1.0].map(|number| graph.number(number));
    let is_filled = graph.less(zero, filled);
    let (key, step) = (graph.input(Input::Key), graph.instance_input(InstanceInput::WrappedStep));
    let arguments = [
        graph.divide(given[AGE], given[LIFE]),
        graph.input(Input::BirthNumber),
        no_sibling,
        graph.select(is_filled, one, zero),
        graph.mix(key, step),
    ];
    let settings = [("count", size)].into_iter().collect();
    let mut parent = Emitter { local: false, settings, ..hidden_parent(graph, child) };
    parent.update.actions.push(emit_to(graph, child, [given, &arguments].concat()));
    parent.born.slots.fill(zero);
    parent.born.slots[LIFE] = graph.number(FOREVER);
    parent
}
