// Upright boxes: buildings, machinery and sign boards.

// The numbers of `Finish` in `pieces.rs`.
const LOUVRES = 1.0;
const LIT = 2.0;
const FLATS = 3.0;
const OFFICES = 4.0;
// Near enough for every wall, in a blur.
const STOREYS_PER_METRE = 1.7;

struct Block {
    @location(0) base_yaw: vec4f,
    @location(1) size_finish: vec4f,
    @location(2) color_storey: vec4f,
    @location(3) lamp_radius: vec4f,
    @location(4) lamp_color_seed: vec4f,
}

struct Side {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    // From the top left corner, in storeys.
    @location(1) place: vec2f,
    @location(2) @interpolate(flat, either) normal_finish: vec4f,
    @location(3) @interpolate(flat, either) color_seed: vec4f,
    @location(4) @interpolate(flat, either) lamp_radius: vec4f,
    @location(5) @interpolate(flat, either) lamp_color: vec3f,
    @location(6) light: vec3f,
}

// The arena's lights change slowly enough over a side to be worked out at its corners.
fn corner_light(world: vec3f, normal: vec3f) -> vec3f {
    let on_roof = mix(0.1, 0.4, falloff(world * vec3f(1.0, 0.0, 1.0), 30.0));
    let keyed = on_roof * saturate(dot(normal, frame.key_direction));
    var light = frame.ambient + frame.key_color * keyed;
    for (var index = 0u; index < frame.light_count; index++) {
        let lamp = frame.lights[index];
        let offset = lamp.position - world;
        let facing = saturate(dot(normal, offset) / (length(offset) + 1e-4));
        light += lamp.color * (0.6 * facing * falloff(offset, lamp.radius));
    }
    return light;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, block: Block) -> Side {
    let face = box_face(index);
    let size = block.size_finish.xyz;
    let yaw = vec2f(cos(block.base_yaw.w), sin(block.base_yaw.w));
    let turn = mat3x3f(yaw.x, 0.0, -yaw.y, 0.0, 1.0, 0.0, yaw.y, 0.0, yaw.x);
    let corner = quad_corner(index % 6u);
    let local = (face * vec3f(corner, 1.0) + vec3f(0.0, 1.0, 0.0)) * size * 0.5;
    var world = block.base_yaw.xyz + turn * local;
    // The reflection's camera is under the floor, and must not see what is down there with it.
    world.y = max(world.y, frame.lowest);
    let top = block.base_yaw.y + size.y;
    if top < frame.lowest {
        world = vec3f(0.0);
    }

    // A wall holds a whole number of windows, and a roof none.
    let storey = block.color_storey.w;
    let columns = max(round(abs(dot(face[0], size)) / storey), 1.0);
    let place = vec2f((corner.x + 1.0) * 0.5 * columns, (top - world.y) / storey);
    let finish = select(block.size_finish.w, 0.0, face[2].y != 0.0);
    let normal = turn * face[2];
    return Side(
        project(world),
        world,
        place,
        vec4f(normal, finish),
        vec4f(block.color_storey.rgb, block.lamp_color_seed.w + f32(index / 6u)),
        block.lamp_radius,
        block.lamp_color_seed.rgb,
        corner_light(world, normal),
    );
}

@fragment
fn fragment(in: Side) -> @location(0) vec4f {
    let footprint = max(fwidth(in.place), vec2f(defocus(in.world) * STOREYS_PER_METRE));
    let finish = in.normal_finish.w;
    let offset = in.lamp_radius.xyz - in.world;
    let towards = offset / (length(offset) + 1e-4);
    let facing = saturate(0.25 + 0.75 * dot(in.normal_finish.xyz, towards));
    let reached = falloff(offset, in.lamp_radius.w);
    let light = in.light + in.lamp_color * (facing * reached * reached);

    // Rain has run down every wall and left it streaked.
    let runs = noise(vec2f((in.world.x + in.world.z) * 2.6, in.world.y * 0.45)).x;
    var color = in.color_seed.rgb * light * (1.0 + 0.9 * runs * (1.0 - abs(in.normal_finish.y)));
    if finish >= FLATS {
        let wall = facade(in.place, footprint, i32(in.color_seed.w), finish == OFFICES);
        color = color * wall.shade + wall.glow;
    } else if finish == LIT {
        color = in.color_seed.rgb;
    } else if finish == LOUVRES {
        let inset = band(in.place.x - 0.5, 0.42, footprint.x);
        color *= 1.0 - 0.8 * inset * stripes(in.place.y * 8.0, 0.5, footprint.y * 8.0);
    }
    let air = haze(in.world);
    return vec4f(mix(color, air.rgb, air.a), 1.0);
}
