//! An emitter's compute pipelines.

use std::sync::Arc;

use rayon::prelude::*;

use super::{ComputeContext, Sources, link, wgsl::grid_constants};
use crate::{frame::KernelKind, ir::Emitter};

type Pipeline = Arc<wgpu::ComputePipeline>;

/// The kernels of `shaders/sim/scan.wgsl`, which allocate slots in an emitter that `emit` fills.
struct ChildKernels {
    scan_blocks: Pipeline,
    allocate_children: Pipeline,
    rewind: Pipeline,
}

/// Every kernel that one emitter dispatches.
pub struct Kernels {
    born: Pipeline,
    /// `None` if the particles take no steps.
    update: Option<Pipeline>,
    /// Counts live particles and copies out their attributes: `shaders/sim/readback.wgsl`.
    readback: Pipeline,
    /// These two move particles between rings: `shaders/sim/copy.wgsl`.
    gather: Pipeline,
    scatter: Pipeline,
    children: Option<ChildKernels>,
    /// `shaders/sim/resolve_grids.wgsl`.
    resolve_grids: Option<Pipeline>,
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
        let generated = |name: &str, text: String| {
            compute.pipeline(&format!("{label} {name}"), &text, "main", &[])
        };
        let copy = || build_entries(compute, &link("", &["sim/copy"]), ["gather", "scatter"]);
        let children = || {
            let entries = ["scan_blocks", "allocate_children", "rewind"];
            let [scan_blocks, allocate_children, rewind] =
                build_entries(compute, &link("", &["sim/scan"]), entries);
            Ok::<_, String>(ChildKernels {
                scan_blocks: scan_blocks?,
                allocate_children: allocate_children?,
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
            readback: readback?,
            gather: gather?,
            scatter: scatter?,
            children: children.transpose()?,
            resolve_grids: grids.transpose()?,
        })
    }

    /// The pipeline that a command names, if the emitter has it.
    pub fn get(&self, kind: KernelKind) -> Option<&Pipeline> {
        let children = self.children.as_ref();
        match kind {
            KernelKind::Born => Some(&self.born),
            KernelKind::Update => self.update.as_ref(),
            KernelKind::Readback => Some(&self.readback),
            KernelKind::Gather => Some(&self.gather),
            KernelKind::Scatter => Some(&self.scatter),
            KernelKind::ScanBlocks => children.map(|it| &it.scan_blocks),
            KernelKind::AllocateChildren => children.map(|it| &it.allocate_children),
            KernelKind::Rewind => children.map(|it| &it.rewind),
            KernelKind::ResolveGrids => self.resolve_grids.as_ref(),
        }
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
