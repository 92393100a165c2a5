// Upright boxes: buildings, machinery and sign boards.

// #import stage/air
// #import stage/facade
// #import stage/pattern
// #import stage/uniforms

// The numbers of `Surface` in `shapes.rs`.
const LOUVRES = 1.0;
const EMISSIVE = 2.0;
const FLATS = 3.0;
const OFFICES = 4.0;
// Converts the depth-of-field blur to storeys. One approximate value serves every wall.
const STOREYS_PER_METRE = 1.7;

struct Block {
    @location(0) base_yaw: vec4f,
    @location(1) size_surface: vec4f,
    @location(2) color_storey: vec4f,
    @location(3) lamp_radius: vec4f,
    @location(4) lamp_color_seed: vec4f,
}

struct Side {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    // From the top left corner, in storeys.
    @location(1) wall_position: vec2f,
    @location(2) @interpolate(flat, either) normal_surface: vec4f,
    @location(3) @interpolate(flat, either) color_seed: vec4f,
    @location(4) @interpolate(flat, either) lamp_radius: vec4f,
    @location(5) @interpolate(flat, either) lamp_color: vec3f,
    @location(6) light: vec3f,
}

// The arena's lights change slowly enough over a side to be worked out at its corners.
fn corner_light(world: vec3f, normal: vec3f) -> vec3f {
    let on_roof = mix(0.1, 0.4, falloff(world * vec3f(1.0, 0.0, 1.0), 30.0));
    let sun = on_roof * saturate(dot(normal, uniforms.sun_direction));
    var light = uniforms.ambient + uniforms.sun_color * sun;
    for (var index = 0u; index < uniforms.light_count; index++) {
        let lamp = uniforms.lights[index];
        let offset = lamp.position - world;
        let facing = saturate(dot(normal, offset) / (length(offset) + 1e-4));
        light += lamp.color * (0.6 * facing * falloff(offset, lamp.radius));
    }
    return light;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, block: Block) -> Side {
    let face = box_face(index);
    let size = block.size_surface.xyz;
    let yaw = vec2f(cos(block.base_yaw.w), sin(block.base_yaw.w));
    let turn = mat3x3f(yaw.x, 0.0, -yaw.y, 0.0, 1.0, 0.0, yaw.y, 0.0, yaw.x);
    let corner = quad_corner(index % 6u);
    let local = (face * vec3f(corner, 1.0) + vec3f(0.0, 1.0, 0.0)) * size * 0.5;
    var world = block.base_yaw.xyz + turn * local;
    // The reflection's camera is under the floor, so scenery under the floor would block its view.
    world.y = max(world.y, uniforms.clip_below_y);
    let top = block.base_yaw.y + size.y;
    if top < uniforms.clip_below_y {
        world = vec3f(0.0);
    }

    // A wall holds a whole number of windows, and a roof none.
    let storey = block.color_storey.w;
    let columns = max(round(abs(dot(face[0], size)) / storey), 1.0);
    let wall_position = vec2f((corner.x + 1.0) * 0.5 * columns, (top - world.y) / storey);
    let surface = select(block.size_surface.w, 0.0, face[2].y != 0.0);
    let normal = turn * face[2];
    return Side(
        project(world),
        world,
        wall_position,
        vec4f(normal, surface),
        vec4f(block.color_storey.rgb, block.lamp_color_seed.w + f32(index / 6u)),
        block.lamp_radius,
        block.lamp_color_seed.rgb,
        corner_light(world, normal),
    );
}

@fragment
fn fragment(in: Side) -> @location(0) vec4f {
    let footprint = max(fwidth(in.wall_position), vec2f(defocus(in.world) * STOREYS_PER_METRE));
    let surface = in.normal_surface.w;
    let offset = in.lamp_radius.xyz - in.world;
    let towards = offset / (length(offset) + 1e-4);
    let facing = saturate(0.25 + 0.75 * dot(in.normal_surface.xyz, towards));
    let reached = falloff(offset, in.lamp_radius.w);
    let light = in.light + in.lamp_color * (facing * reached * reached);

    // Rain has run down every wall and left it streaked.
    let runs = noise(vec2f((in.world.x + in.world.z) * 2.6, in.world.y * 0.45)).x;
    var color = in.color_seed.rgb * light * (1.0 + 0.9 * runs * (1.0 - abs(in.normal_surface.y)));
    if surface >= FLATS {
        let wall = facade(in.wall_position, footprint, i32(in.color_seed.w), surface == OFFICES);
        color = color * wall.shade + wall.glow;
    } else if surface == EMISSIVE {
        color = in.color_seed.rgb;
    } else if surface == LOUVRES {
        let inset = band(in.wall_position.x - 0.5, 0.42, footprint.x);
        color *= 1.0 - 0.8 * inset * stripes(in.wall_position.y * 8.0, 0.5, footprint.y * 8.0);
    }
    let air = haze(in.world);
    return vec4f(mix(color, air.rgb, air.a), 1.0);
}
