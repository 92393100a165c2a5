//! An emitter's compute pipelines.

use std::sync::Arc;

use rayon::prelude::*;

use super::{ComputeContext, Sources, link, wgsl::grid_constants};
use crate::ir::{Emitter, Event, Kernel};

type Pipeline = Arc<wgpu::ComputePipeline>;

/// How a kernel's `emit`s share the scratch buffer. A plane is one word for each lane.
#[derive(Clone, Default)]
pub struct Planes {
    /// Each `emit`'s index in the emitter, and its first plane.
    pub sites: Vec<(usize, u32)>,
    /// The planes of all of them together.
    pub count: u32,
}

impl Planes {
    pub(super) fn of<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> Self {
        let mut planes = Self::default();
        for event in kernels.into_iter().flat_map(|kernel| &kernel.events) {
            if let Event::Emit { site, outputs } = event {
                planes.sites.push((*site, planes.count));
                planes.count += outputs.len() as u32 + 1;
            }
        }
        planes
    }
}

/// A generated kernel, as a pipeline or as WGSL, with the data that its dispatches need.
pub struct Pass<P = Pipeline> {
    pub pipeline: P,
    pub tunables: Vec<u32>,
    pub planes: Planes,
}

/// The kernels of `shaders/sim/scan.wgsl`, which allocate slots in an emitter that `emit` fills.
pub struct ChildKernels {
    pub scan_blocks: Pipeline,
    pub place_children: Pipeline,
    pub rewind: Pipeline,
}

/// Every kernel that one emitter dispatches.
pub struct Kernels {
    pub born: Pass,
    /// `None` if the particles take no steps.
    pub update: Option<Pass>,
    /// Counts live particles and copies out their attributes: `shaders/sim/readback.wgsl`.
    pub survey: Pass,
    /// These two move particles between rings: `shaders/sim/copy.wgsl`.
    pub gather: Pipeline,
    pub scatter: Pipeline,
    pub children: Option<ChildKernels>,
    /// `shaders/sim/resolve_grids.wgsl`.
    pub settle_grids: Option<Pipeline>,
}

impl Kernels {
    /// Builds the pipelines in parallel. `label` names the emitter, as in "rain/drops".
    pub fn new(
        compute: &ComputeContext,
        label: &str,
        emitter: &Emitter,
        has_grids: bool,
    ) -> Result<Self, String> {
        let Sources { born, update, readback } = Sources::new(emitter)?;
        let generated = |name: &str, Pass { pipeline, tunables, planes }: Pass<String>| {
            let pipeline = compute.pipeline(&format!("{label} {name}"), &pipeline, "main", &[])?;
            Ok::<_, String>(Pass { pipeline, tunables, planes })
        };
        let copy = || build_entries(compute, &link("", &["sim/copy"]), ["gather", "scatter"]);
        let children = || {
            let entries = ["scan_blocks", "allocate_children", "rewind"];
            let [scan_blocks, place_children, rewind] =
                build_entries(compute, &link("", &["sim/scan"]), entries);
            Ok::<_, String>(ChildKernels {
                scan_blocks: scan_blocks?,
                place_children: place_children?,
                rewind: rewind?,
            })
        };
        let grids = || {
            let text = link(&grid_constants(), &["sim/resolve_grids"]);
            compute.pipeline("mizzle resolve_grids", &text, "resolve_grids", &[])
        };
        let ((born, update), (readback, ([gather, scatter], (children, grids)))) = rayon::join(
            || rayon::join(|| generated("born", born), || update.map(|it| generated("update", it))),
            || {
                let optional = || {
                    let is_child = emitter.payload().is_some();
                    rayon::join(|| is_child.then(children), || has_grids.then(grids))
                };
                rayon::join(|| generated("readback", readback), || rayon::join(copy, optional))
            },
        );
        Ok(Self {
            born: born?,
            update: update.transpose()?,
            survey: readback?,
            gather: gather?,
            scatter: scatter?,
            children: children.transpose()?,
            settle_grids: grids.transpose()?,
        })
    }

    /// The most scratch words that any of the kernels needs for each lane.
    pub fn scratch_words(&self) -> usize {
        let update = self.update.as_ref().map_or(0, |pass| pass.planes.count);
        self.born.planes.count.max(update) as usize
    }
}

/// Builds entry points of a module that all emitters share, in parallel.
fn build_entries<const N: usize>(
    compute: &ComputeContext,
    text: &str,
    entries: [&'static str; N],
) -> [Result<Pipeline, String>; N] {
    let mut built = entries.map(|_| Err(String::new()));
    built.par_iter_mut().zip(entries).for_each(|(pipeline, entry)| {
        *pipeline = compute.pipeline(&format!("mizzle {entry}"), text, entry, &[]);
    });
    built
}
