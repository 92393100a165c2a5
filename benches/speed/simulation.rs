//! The GPU's step, against the device's own copy rate and a plain kernel over 64-byte records.

use mizzle::stage::Gpu;
use mizzle::{Backend, Options, Spawn, wgpu};

use crate::measure::{GPU, compare, cost, gpu_spans, load, sizes, start_with};

const FOUNTAIN: &str = include_str!("../effects/fountain.fx");
const WORKLOADS: [(&str, &str); 3] = [
    ("fountain", FOUNTAIN),
    ("rain", include_str!("../effects/rain.fx")),
    ("swarm", include_str!("../effects/swarm.fx")),
];

const PLAIN_SWARM: &str = "
    struct Record { position: vec3f, age: f32, velocity: vec3f, life: f32, color: vec4f, more: vec4f }
    @group(0) @binding(0) var<storage, read_write> records: array<Record>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x >= arrayLength(&records) { return; }
        var it = records[id.x];
        let field = 2.0 * sin(it.position.yzx * vec3f(1.3, 1.7, 1.1) + it.age) - 0.5 * it.position;
        it.velocity = (it.velocity + field / 60.0) * 0.995;
        it.position += it.velocity / 60.0;
        it.age += 1.0 / 60.0;
        records[id.x] = it;
    }";

/// Reads and writes every byte once, and does nothing else.
const COPY: &str = "
    @group(0) @binding(0) var<storage, read_write> words: array<vec4u>;
    @compute @workgroup_size(256) fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
        let at = group.x * 512u + thread;
        if at + 256u >= arrayLength(&words) { return; }
        let first = words[at];
        words[at] = words[at + 256u];
        words[at + 256u] = first;
    }";

/// Times a kernel that has a thread for each `stride` bytes of one buffer.
fn in_place(wgsl: &str, bytes: u64, stride: u64) -> f64 {
    let Gpu { device, .. } = &*GPU;
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let usage = wgpu::BufferUsages::STORAGE;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes,
        usage,
        mapped_at_creation: false,
    });
    let entries = [wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    let spans = gpu_spans(|encoder, timer| {
        timer.mark(encoder);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups((bytes / stride).div_ceil(256) as u32, 1, 1);
        drop(pass);
        timer.mark(encoder);
    });
    spans[0]
}

pub fn run() {
    for count in sizes([10_000, 1_000_000, 16_000_000]) {
        for (name, text) in WORKLOADS {
            let work = format!("{name}, {count}");
            let [step, _] = [("plain", false), ("rewritten", true)].map(|(how, rewrites)| {
                let mut fx =
                    start_with(text, Some(&GPU), Options { rewrites, ..Options::default() }, count);
                let step = cost(&mut fx, 3.0, false).print(&format!("{work}, {how}")).simulation;
                if count == 1_000_000 {
                    cost(&mut fx, 0.0, true).print(&format!("{work}, {how}, drawn"));
                }
                step
            });
            if name == "swarm" {
                let is_large = count > 1_000_000;
                compare(
                    &work,
                    "ms",
                    step,
                    ("64-byte records", in_place(PLAIN_SWARM, u64::from(count) * 64, 64)),
                    is_large.then_some(4.0),
                );
                compare(
                    &work,
                    "ms",
                    step,
                    ("copying its columns", in_place(COPY, u64::from(count) * 24, 32)),
                    is_large.then_some(0.9),
                );
            }
        }
    }
}

/// Many small fountains, against one that holds all of their particles.
pub fn instances() {
    for (backend, copies, live) in [(Backend::Gpu, 4000, 128), (Backend::Cpu, 10_000, 4)] {
        let costs = [(copies, live), (1, copies * live)].map(|(copies, live)| {
            let mut fx = load(FOUNTAIN, Some(&GPU), backend);
            for nth in 0..copies {
                let position = [(nth % 100) as f32 * 0.08 - 4.0, 0.0, (nth / 100) as f32 * -0.08];
                fx.trigger("effect", Spawn::at(position).with("live", live)).unwrap();
            }
            let work = format!("{copies} of {live} on the {backend}");
            let stepped = cost(&mut fx, 3.0, false).print(&work);
            [stepped, cost(&mut fx, 0.0, true).print(&format!("{work}, drawn"))]
        });
        for (nth, what) in ["host, stepped", "host, drawn"].into_iter().enumerate() {
            compare(what, "ms", costs[0][nth].cpu, ("one instance", costs[1][nth].cpu), None);
        }
        let [many, one] = costs.map(|[stepped, _]| stepped.bytes as f64 / 1e6);
        compare("memory", "MB", many, ("one instance", one), Some(0.25));
    }
}
