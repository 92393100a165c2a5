//! Replay: a large stream stores nothing, and each draw recomputes every particle's birth.
//!
//! The runtime keeps a snapshot of the instance for each step's births, which takes far less memory
//! than the particles would.

use super::amounts::can_die_early;
use crate::{
    compile::lowered::Emitter,
    ir::{Backend, DrawKind, Graph, Node, Op},
};

/// Each step of a life costs the CPU a record in every frame.
const MAX_STEPS: f64 = 400.0;
/// Past this, working a birth out again takes longer than loading it.
const MAX_OPERATIONS: usize = 400;

/// Why a large stream in closed form cannot be replayed, or `None` if it can.
pub fn stored_because(
    graph: &Graph,
    emitter: &Emitter,
    backend: Backend,
    life_steps: f64,
    capacity: f64,
) -> Option<&'static str> {
    let birth = graph.needed(&emitter.born.slots, |value| graph.known(value).is_some());
    let operations = birth.iter().filter(|&&value| !graph.is_uniform(value)).count();
    let fetches = birth.iter().any(|&value| matches!(graph.node(value), Node::Apply(Op::Fetch, _)));
    let has_corners = emitter.draws.iter().any(|draw| {
        let hardware = draw.key.hardware_because(!draw.textures.is_empty(), backend, capacity);
        draw.key.kind != DrawKind::Points && (!draw.key.kind.can_splat() || hardware.is_some())
    });
    let acts = emitter.blocks().iter().any(|stage| !stage.actions.is_empty());
    let causes = [
        (backend == Backend::Cpu, "it runs on the CPU"),
        (emitter.settings.contains_key("every"), "it repeats a burst"),
        (acts || can_die_early(graph, emitter), "it can emit, signal, deposit or `die()`"),
        (life_steps > MAX_STEPS, "it can live for over 400 steps"),
        (fetches, "`born` reads a list or grid"),
        (operations > MAX_OPERATIONS, "`born` has over 400 operations"),
        (has_corners, "a draw uses the raster hardware, which would repeat `born` for each corner"),
    ];
    causes.into_iter().find_map(|(holds, cause)| holds.then_some(cause))
}
