// The swarm in a naive rasterizer: 64-byte records, a step, then an atomic max and an atomic add
// for every point, and a pass over the whole picture. It has no HDR and ignores the scene's depth.

struct Record { position: vec3f, age: f32, velocity: vec3f, life: f32, color: vec4f, more: vec4f }

@group(0) @binding(0) var<storage, read_write> records: array<Record>;
// Each pixel's 16 bits of depth over 16 of colour, and then each pixel's count.
@group(0) @binding(1) var<storage, read_write> pixels: array<atomic<u32>>;
@group(0) @binding(2) var<storage> drawn: array<u32>;

fn random(seed: u32) -> f32 {
    var x = seed * 0x9e3779b1u;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return f32(x >> 8u) / 16777216.0;
}

@compute @workgroup_size(256)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&records) {
        let height = random(id.x * 3u) * 2.0 - 1.0;
        let turn = random(id.x * 3u + 1u) * 6.2831855;
        let around = vec2f(cos(turn), sin(turn)) * sqrt(1.0 - height * height);
        records[id.x].position = vec3f(around, height) * 4.0 * pow(random(id.x * 3u + 2u), 1.0 / 3.0);
        records[id.x].color = vec4f(0.15, 0.4, 1.0, 1.0);
    }
}

@compute @workgroup_size(256)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&records) {
        var it = records[id.x];
        let field = 2.0 * sin(it.position.yzx * vec3f(1.3, 1.7, 1.1) + it.age) - 0.5 * it.position;
        it.velocity = (it.velocity + field / 60.0) * 0.995;
        it.position += it.velocity / 60.0;
        it.age += 1.0 / 60.0;
        records[id.x] = it;
    }
}

@compute @workgroup_size(256)
fn rasterize(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&records) {
        return;
    }
    let clip = TO_CLIP * vec4f(records[id.x].position, 1.0);
    let position = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * vec2f(SIZE);
    if clip.z >= 0.0 && clip.z <= clip.w && all(position >= vec2f()) && all(position < vec2f(SIZE)) {
        let pixel = u32(position.y) * SIZE.x + u32(position.x);
        let color = vec3u(records[id.x].color.rgb * vec3f(31.0, 63.0, 31.0));
        let depth = u32((1.0 - clip.z / clip.w) * 65535.0);
        atomicMax(&pixels[pixel], (depth << 16u) | (color.r << 11u) | (color.g << 5u) | color.b);
        atomicAdd(&pixels[SIZE.x * SIZE.y + pixel], 1u);
    }
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(f32(vertex & 1u) * 4.0 - 1.0, f32(vertex >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn resolve(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = u32(position.y) * SIZE.x + u32(position.x);
    let fields = (vec3u(drawn[pixel]) >> vec3u(11u, 5u, 0u)) & vec3u(31u, 63u, 31u);
    let gain = 1.0 + 0.3 * log2(f32(max(drawn[SIZE.x * SIZE.y + pixel], 1u)));
    return vec4f(vec3f(fields) / vec3f(31.0, 63.0, 31.0) * gain, 1.0);
}
