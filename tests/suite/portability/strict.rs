//! What naga writes out without complaint, and the compiler after it refuses.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Expression, Function, Module, ScalarKind, TypeInner};

use super::translate::Outcome;

/// The functions that naga may call and that came after GLSL ES 3.00. Mesa has them all the same.
const NOT_IN_WEBGL2: &str =
    "bitCount bitfieldExtract bitfieldInsert bitfieldReverse findLSB findMSB
    fma frexp ldexp packSnorm4x8 packUnorm4x8 unpackSnorm4x8 unpackUnorm4x8 textureGather
    textureGatherOffset textureQueryLevels textureSamples";

fn functions<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
) -> impl Iterator<Item = (&'a str, &'a Function, &'a FunctionInfo)> {
    let plain = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    (plain.chain(entries.map(|(nth, entry)| (&entry.function, info.get_entry_point(nth)))))
        .map(|(function, types)| (function.name.as_deref().unwrap_or_default(), function, types))
}

pub fn webgl2(module: &Module, info: &ModuleInfo, glsl: &str) -> Outcome {
    if let Some(name) = NOT_IN_WEBGL2.split_whitespace().find(|it| glsl.contains(&format!("{it}(")))
    {
        return Err(format!("WebGL2 has no `{name}`").into());
    }
    // A `select` by a vector becomes a `mix`, which takes only floats.
    for (name, function, types) in functions(module, info) {
        let type_of = |it: naga::Handle<Expression>| types[it].ty.inner_with(&module.types);
        for (_, expression) in function.expressions.iter() {
            if let Expression::Select { condition, accept, .. } = *expression
                && matches!(type_of(condition), TypeInner::Vector { .. })
                && type_of(accept).scalar_kind() != Some(ScalarKind::Float)
            {
                return Err(format!("in `{name}`: WebGL2 selects only floats by a vector").into());
            }
        }
    }
    Ok(())
}

/// A browser holds a kernel to the default limit when it builds the pipeline.
pub fn workgroup_memory(module: &Module, info: &ModuleInfo) -> Outcome {
    let limit = mizzle::wgpu::Limits::default().max_compute_workgroup_storage_size;
    for (name, _, uses) in functions(module, info) {
        let shared = module.global_variables.iter().filter(|&(handle, variable)| {
            variable.space == AddressSpace::WorkGroup && !uses[handle].is_empty()
        });
        let size = |ty| module.types[ty].inner.size(module.to_ctx()).next_multiple_of(16);
        let bytes: u32 = shared.map(|(_, variable)| size(variable.ty)).sum();
        if bytes > limit {
            return Err(format!("`{name}` takes {bytes} bytes of workgroup memory").into());
        }
    }
    Ok(())
}

/// FXC, which wgpu uses on Windows unless a game ships DXC, cannot store to `vector[variable]`.
pub fn fxc(module: &Module, info: &ModuleInfo) -> Outcome {
    for (name, function, types) in functions(module, info) {
        let mut pointers = Vec::new();
        stores(&function.body, &mut pointers);
        for pointer in pointers {
            let Expression::Access { base, .. } = function.expressions[pointer] else { continue };
            let whole = types[base].ty.inner_with(&module.types);
            let pointee = whole.pointer_base_type();
            let pointee = pointee.as_ref().map(|it| it.inner_with(&module.types));
            if matches!(pointee, Some(TypeInner::Vector { .. }))
                && !matches!(whole.pointer_space(), Some(AddressSpace::Storage { .. }))
            {
                return Err(format!("`{name}` stores to a vector by a variable index").into());
            }
        }
    }
    Ok(())
}

fn stores(block: &naga::Block, pointers: &mut Vec<naga::Handle<Expression>>) {
    use naga::Statement::{Block, If, Loop, Store, Switch};
    for statement in block {
        match statement {
            Store { pointer, .. } => pointers.push(*pointer),
            Block(inner) => stores(inner, pointers),
            If { accept: first, reject: second, .. }
            | Loop { body: first, continuing: second, .. } => {
                [first, second].into_iter().for_each(|inner| stores(inner, pointers));
            }
            Switch { cases, .. } => cases.iter().for_each(|case| stores(&case.body, pointers)),
            _ => {}
        }
    }
}
