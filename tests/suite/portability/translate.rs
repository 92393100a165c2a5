//! WGSL to the other shading languages, as wgpu does it.

use std::error::Error;

use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, Scalar, ShaderStage, TypeInner};

use super::strict;

pub type Outcome = Result<(), Box<dyn Error>>;

/// Gives each translation to `keep`, with the extension for its file.
pub fn all(text: &str, for_webgl: bool, keep: impl Fn(&str, &[u8])) -> Outcome {
    let module = naga::front::wgsl::parse_str(text).map_err(|it| it.emit_to_string(text))?;
    // Only a device that has 64-bit atomics gets such a shader, which rules out Metal and FXC.
    let is_wide = module.types.iter().any(|(_, ty)| ty.inner == TypeInner::Atomic(Scalar::U64));
    let mut allowed = Capabilities::default();
    allowed.set(Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_ALL_OPS, is_wide);
    let info = Validator::new(ValidationFlags::all(), allowed).validate(&module);
    let info = info.map_err(|it| it.emit_to_string(text))?;

    strict::workgroup_memory(&module, &info)?;
    keep("spv", bytemuck::cast_slice(&spv::write_vec(&module, &info, &Default::default(), None)?));
    let shader_model = if is_wide { hlsl::ShaderModel::V6_6 } else { hlsl::ShaderModel::V5_1 };
    keep("hlsl", to_hlsl(&module, &info, shader_model)?.as_bytes());
    if !is_wide {
        strict::fxc(&module, &info)?;
        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (metal, entries) = msl::write_string(&module, &info, &options, &Default::default())?;
        entries.entry_point_names.into_iter().try_for_each(|entry| entry.map(drop))?;
        keep("metal", metal.as_bytes());
    }
    for entry in module.entry_points.iter().filter(|_| for_webgl) {
        let extension = if entry.stage == ShaderStage::Vertex { "vert" } else { "frag" };
        let glsl = to_glsl(&module, &info, entry)?;
        keep(&format!("{}.{extension}", entry.name), glsl.as_bytes());
        strict::webgl2(&module, &info, &glsl)?;
    }
    Ok(())
}

fn to_hlsl(
    module: &Module,
    info: &ModuleInfo,
    shader_model: hlsl::ShaderModel,
) -> Result<String, Box<dyn Error>> {
    // As the library asks of wgpu. FXC takes minutes over clearing a large array.
    let options = hlsl::Options {
        shader_model,
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    let (mut text, every_entry) = (String::new(), Default::default());
    let entries = hlsl::Writer::new(&mut text, &options, &every_entry).write(module, info, None)?;
    entries.entry_point_names.into_iter().try_for_each(|entry| entry.map(drop))?;
    Ok(text)
}

fn to_glsl(
    module: &Module,
    info: &ModuleInfo,
    entry: &naga::EntryPoint,
) -> Result<String, glsl::Error> {
    let version = glsl::Version::Embedded { version: 300, is_webgl: true };
    let options = glsl::Options { version, ..Default::default() };
    let (shader_stage, entry_point) = (entry.stage, entry.name.clone());
    let pipeline = glsl::PipelineOptions { shader_stage, entry_point, multiview: None };
    let mut text = String::new();
    glsl::Writer::new(&mut text, module, info, &options, &pipeline, Default::default())?.write()?;
    Ok(text)
}
