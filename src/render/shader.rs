//! A draw's WGSL: the code of `shaders/draw/generated.wgsli`, linked to its variants.

use crate::{
    gpu::{
        link,
        wgsl::{Body, component, from_word, line, storage_constants},
    },
    ir::{Backend, Blend, Draw, DrawKind, Emitter, Field, Input, Node, PipelineKey, Type},
};

/// What the generated functions use, beside the particle source.
const IMPORTS: &str =
    "// #import draw/particle\n// #import draw/view\n// #import operations\n// #import params\n";

/// The members of `Varyings` that every draw has.
const FIXED_VARYINGS: &str = "    @builtin(position) clip: vec4f,
    @location(0) at: vec4f,
    @location(1) world: vec3f,
    @location(2) normal: vec3f,
    @location(3) tint: vec3f,";

/// A draw's shader modules. Writing them needs no device.
pub struct Shader {
    pub render: String,
    /// The kernel that writes sort keys, for a sorted draw of GPU particles.
    pub keys: Option<String>,
    /// The module that writes motion vectors, if the host wants them.
    pub motion: Option<String>,
    /// The draw's generated code for the compute rasterizer, if that can draw it. It is not linked.
    pub points: Option<String>,
    /// The module that draws the quads that are too large for the compute rasterizer.
    pub large: Option<String>,
}

impl Shader {
    pub fn new(
        emitter: &Emitter,
        draw: &Draw,
        host_lighting: Option<&str>,
    ) -> Result<Self, String> {
        let key = draw.key;
        let on_gpu = emitter.backend == Backend::Gpu;
        let mut functions = functions(draw)?;
        if on_gpu {
            functions += &storage_constants(emitter);
        }
        let generated = |key| [IMPORTS, &constants(draw, key), &functions].concat();
        let code = generated(key);
        let source = if on_gpu { "draw/source/gpu" } else { "draw/source/cpu" };
        let host_lighting = if key.lit { host_lighting } else { None };
        let module = |output, quads: Option<&'static str>| {
            let mut files = vec![output, geometry(key.kind), source];
            files.extend(quads);
            if host_lighting.is_none() {
                files.push("draw/no_host_light");
            }
            // The host's text is added after linking, so nothing in it is read as an import.
            link(&code, &files) + host_lighting.unwrap_or_default()
        };
        let all_quads = key.kind.can_splat().then_some("draw/all_quads");
        // A host's lighting is written for fragment shaders, so it may not compile in a kernel.
        let rasterizes = (key.kind == DrawKind::Points || key.splatted)
            && on_gpu
            && !key.counted
            && host_lighting.is_none();
        let has_motion = draw.fields.contains(&Field::Travel);
        Ok(Self {
            render: module(output(key), all_quads),
            keys: (key.blend == Blend::Over && on_gpu).then(|| link(&code, &["draw/sort_keys"])),
            motion: has_motion.then(|| module("draw/output/motion", all_quads)),
            // The rasterizer does its own soft fading, from the host's depth buffer.
            points: rasterizes.then(|| generated(PipelineKey { soft: false, ..key })),
            large: (rasterizes && key.splatted)
                .then(|| module(output(key), Some("points/large_quads"))),
        })
    }
}

/// The variant of `shaders/draw/geometry.wgsli` for a kind of draw.
pub fn geometry(kind: DrawKind) -> &'static str {
    match kind {
        DrawKind::Sprite => "draw/geometry/sprite",
        DrawKind::Ring => "draw/geometry/ring",
        DrawKind::Streak => "draw/geometry/streak",
        DrawKind::Trail | DrawKind::Ribbon => "draw/geometry/strip",
        DrawKind::Points | DrawKind::Light => "draw/geometry/point",
        DrawKind::Mesh => "draw/geometry/mesh",
    }
}

/// The file with the draw's fragment shader.
fn output(key: PipelineKey) -> &'static str {
    match key.blend {
        _ if key.counted => "draw/output/overdraw",
        Blend::Add | Blend::Over => "draw/output/blended",
        Blend::Translucent => "draw/output/translucent",
        Blend::Opaque => "draw/output/opaque",
        Blend::Nearest => "draw/output/nearest",
    }
}

fn varies_by_pixel(node: &Node) -> bool {
    matches!(node, Node::Input(Input::Uv(_) | Input::Normal(_)))
}

fn constants(draw: &Draw, key: PipelineKey) -> String {
    let mut text =
        format!("const POINTS = {}u;\nconst PIXEL_SCALE = {}f;\n", draw.points, 1 << key.reduction);
    for (name, holds) in [
        ("SORTED", key.blend == Blend::Over),
        ("ADDS", key.blend == Blend::Add),
        ("OPAQUE", key.blend == Blend::Opaque),
        ("READS_SCENE", key.reads_scene()),
        ("ENCODES", key.encoded && !key.is_layered()),
        ("LIT", key.lit),
        ("TINTED", key.kind == DrawKind::Mesh),
        ("SHADED", key.shaded),
        ("FLAT_COLOR", key.shaded && !draw.pixel.program.nodes.iter().any(varies_by_pixel)),
        ("PLACED", key.placed),
        ("FACED", key.faced),
        ("BLURRED", key.blurred),
    ] {
        line!(text, "const {name} = {holds};");
    }
    for slot in 0..draw.textures.len() {
        line!(text, "@group(2) @binding({}) var image{slot}: texture_2d<f32>;", slot * 2);
        line!(text, "@group(2) @binding({}) var sampler{slot}: sampler;", slot * 2 + 1);
    }
    text
}

/// `Varyings`, `particle` and `shade`.
fn functions(draw: &Draw) -> Result<String, String> {
    // Only a strip's values differ between the ends of a quad, so only those are interpolated.
    let mut counts = [0; 2];
    let carried = draw.vertex.program.output_types().skip(draw.field_words()).map(|ty| {
        let blends = ty == Type::Number && draw.key.kind.is_strip();
        let (vector, part) = component(counts[usize::from(blends)]);
        counts[usize::from(blends)] += 1;
        (format!("{}{vector}.{part}", if blends { "blended" } else { "same" }), blends)
    });
    let carried: Vec<_> = carried.collect();
    let mut text = format!("\nstruct Varyings {{\n{FIXED_VARYINGS}\n");
    let same =
        (0..counts[0].div_ceil(4)).map(|it| format!("@interpolate(flat, either) same{it}: vec4u"));
    let blended = (0..counts[1].div_ceil(4)).map(|it| format!("blended{it}: vec4f"));
    let travel = draw.fields.contains(&Field::Travel).then(|| "travel: vec3f".into());
    for (member, location) in same.chain(blended).chain(travel).zip(4..) {
        line!(text, "    @location({location}) {member},");
    }

    line!(text, "}}\n\nfn particle(slot: Slot, corner: vec2f) -> Particle {{");
    let fed = |plane, ty| Some(from_word(ty, &format!("read_feed(slot, {plane}u)")));
    let skips_columns = draw.key.kind == DrawKind::Points;
    let vertex = Body { carried: &fed, skips_columns, ..Body::new(&draw.vertex) };
    vertex.write(&mut text, false)?;
    line!(text, "    var it = Particle();");
    let mut output = 0;
    for field in &draw.fields {
        line!(text, "    it.{} = {};", member(*field), vertex.numbers(output, field.width()));
        output += field.width();
    }
    for ((member, blends), output) in carried.iter().zip(output..) {
        let value = if *blends { vertex.numbers(output, 1) } else { vertex.word(output) };
        line!(text, "    it.out.{member} = {value};");
    }

    line!(
        text,
        "    return it;\n}}\n\nfn shade(in: Varyings, uv: vec2f, normal: vec3f) -> Surface {{"
    );
    let received = |index: usize, ty| match carried.get(index)? {
        (member, true) => Some(format!("in.{member}")),
        (member, false) => Some(from_word(ty, &format!("in.{member}"))),
    };
    let pixel =
        Body { carried: &received, per_pixel: true, ..Body::new(&draw.pixel).after(&draw.vertex) };
    pixel.write(&mut text, false)?;
    line!(
        text,
        "    return Surface({}, {}, {});\n}}\n",
        pixel.numbers(0, 3),
        pixel.numbers(3, 1),
        pixel.numbers(4, 3)
    );
    Ok(text)
}

fn member(field: Field) -> &'static str {
    match field {
        Field::Center => "center",
        Field::Shown => "shown",
        Field::Strand => "strand",
        Field::Position => "position",
        Field::Size => "size",
        Field::Angle => "angle",
        Field::Axis => "axis",
        Field::AxisY => "axis_y",
        Field::AxisZ => "axis_z",
        Field::Thickness => "thickness",
        Field::Along => "along",
        Field::Blur => "blur",
        Field::DensityGlow => "density_glow",
        Field::Travel => "out.travel",
    }
}
