//! A draw's WGSL: generated `particle` and `shade` functions, joined to hand-written geometry.

use crate::{
    gpu::{
        shaders,
        wgsl::{Body, component, from_word, line, storage_constants},
    },
    ir::{Backend, Blend, Draw, DrawKind, Emitter, Field, Input, Node, PipelineKey, Type},
};

/// The locations of `Varyings` that the geometry uses.
const FIXED_VARYINGS: &str = "    @builtin(position) clip: vec4f,
    // `uv`, what to dim by, and a number for `coverage`.
    @location(0) at: vec4f,
    @location(1) world: vec3f,
    @location(2) normal: vec3f,
    @location(3) tint: vec3f,";

const LARGE: &str = shaders!("points/tiles", "points/leftovers", "points/large");

/// A draw's shaders. They need no device, and do not depend on the target.
pub struct Shader {
    pub render: String,
    /// The kernel that gives keys to sort by, for a sorted draw on the GPU.
    pub keys: Option<String>,
    /// What writes motion vectors, for a draw that knows how far it has moved.
    pub motion: Option<String>,
    /// For points that the compute rasterizer can draw, the code that its kernels are joined to.
    pub points: Option<String>,
    /// What draws the quads that the rasterizer leaves out as too large.
    pub large: Option<String>,
}

impl Shader {
    pub fn new(emitter: &Emitter, draw: &Draw, host_lighting: Option<&str>) -> Self {
        let key = draw.key;
        let common = shaders!("params", "operations", "draw/view", "draw/particle");
        let mut shared = generated(draw) + common;
        let source = match emitter.backend {
            Backend::Cpu => shaders!("draw/from_cpu"),
            Backend::Gpu => {
                shared += &storage_constants(emitter);
                shared += shaders!("jobs", "particles", "draw/elements");
                shaders!("draw/from_gpu")
            }
        };
        let geometry = match key.kind {
            DrawKind::Sprite => shaders!("draw/quads", "draw/facing", "draw/sprite"),
            DrawKind::Ring => shaders!("draw/quads", "draw/facing", "draw/ring"),
            DrawKind::Streak => shaders!("draw/quads", "draw/streak"),
            DrawKind::Trail | DrawKind::Ribbon => shaders!("draw/quads", "draw/strip"),
            DrawKind::Points | DrawKind::Light => {
                shaders!("draw/quads", "points/pixel", "points/disc", "draw/point")
            }
            DrawKind::Mesh => shaders!("draw/mesh"),
        };
        let output = match key.blend {
            _ if key.counted => shaders!("draw/counted"),
            Blend::Add | Blend::Over => shaders!("draw/blended"),
            Blend::Translucent => shaders!("draw/translucent"),
            Blend::Opaque => shaders!("draw/opaque"),
            Blend::Nearest => shaders!("draw/nearest"),
        };
        let host = host_lighting.filter(|_| key.lit).unwrap_or(shaders!("draw/no_host"));
        let stages = shaders!("draw/vertex", "draw/light", "draw/pixel", "srgb", "draw/encode");
        let sorts = key.blend == Blend::Over && emitter.backend == Backend::Gpu;
        // A host's lighting is written for pixel shaders.
        let rasterizes = (key.kind == DrawKind::Points || key.splatted)
            && emitter.backend == Backend::Gpu
            && !key.counted
            && !(key.lit && host_lighting.is_some());
        let points = rasterizes.then(|| {
            // The rasterizer reads the scene's depth in its own way.
            let constants = constants(draw, PipelineKey { soft: false, ..key });
            let point = shaders!("points/pixel", "points/disc");
            let every = shaders!("draw/every");
            let quad = if key.splatted { [geometry, every].concat() } else { String::new() };
            [&constants, &shared, source, point, &quad, stages, host].concat()
        });
        let shared = constants(draw, key) + &shared;
        let with =
            |choice, output| [&shared, source, geometry, choice, stages, output, host].concat();
        let ending_in =
            |output| with(if key.kind.can_splat() { shaders!("draw/every") } else { "" }, output);
        Self {
            large: (rasterizes && key.splatted).then(|| with(LARGE, output)),
            points,
            keys: sorts.then(|| [&shared, shaders!("sim/bindings", "draw/keys")].concat()),
            render: ending_in(output),
            motion: draw
                .fields
                .contains(&Field::Travel)
                .then(|| ending_in(shaders!("draw/motion"))),
        }
    }
}

fn is_of_pixel(node: &Node) -> bool {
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
        ("EVEN", key.shaded && !draw.pixel.program.nodes.iter().any(is_of_pixel)),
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

fn generated(draw: &Draw) -> String {
    // Only the numbers of a strip differ from one end of a quad to the other.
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
    same.chain(blended)
        .chain(travel)
        .zip(4..)
        .for_each(|(member, location)| line!(text, "    @location({location}) {member},"));

    line!(text, "}}\n\nfn particle(spot: Spot, corner: vec2f) -> Particle {{");
    let fed = |place, ty| from_word(ty, &format!("fed(spot, {place}u)"));
    let skips_columns = draw.key.kind == DrawKind::Points;
    let vertex = Body { carried: &fed, skips_columns, ..Body::new(&draw.vertex) };
    vertex.write(&mut text, false);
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
    let received = |place: usize, ty| match &carried[place] {
        (member, true) => format!("in.{member}"),
        (member, false) => from_word(ty, &format!("in.{member}")),
    };
    let pixel =
        Body { carried: &received, per_pixel: true, ..Body::new(&draw.pixel).after(&draw.vertex) };
    pixel.write(&mut text, false);
    line!(
        text,
        "    return Surface({}, {}, {});\n}}\n",
        pixel.numbers(0, 3),
        pixel.numbers(3, 1),
        pixel.numbers(4, 3)
    );
    text
}

fn member(field: Field) -> &'static str {
    match field {
        Field::Center => "place",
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
