//! Dense points, stepped and drawn, against a naive compute rasterizer.

use mizzle::stage::{Backdrop, Gpu, Shot, Stage, TARGET};
use mizzle::{Backend, Effects, Spawn, wgpu};

use crate::measure::{Cost, DT, GPU, compare, cost, gpu_spans, load, shot, sizes, start};

const SWARM: &str = include_str!("../effects/swarm.fx");
const SPECKS: &str = include_str!("../../effects/gallery/specks.fx");
const PLAIN: &str = include_str!("plain_points.wgsl");
/// The seconds that the swarm is stirred for before it is measured.
const STIRRED: f64 = 10.0;

const CLOUD: &str = "
    grid flow { cells = (64, 36, 28); low = (-4, -2, -4); high = (4, 6, 4) }
    param spread = 4
    param live = 0
    emitter cloud {
        count = live
        born { position = (0.01, 2.01, 0.01) + in_sphere(spread) }
        WORK
    }";

fn swarm(count: u32, draw: &str) -> Effects {
    let (motion, _) = SWARM.split_once("draw sprite").unwrap();
    let text = format!("{motion} draw points {{ color = (0.3, 0.8, 2); {draw} }} }}");
    start(&text, Some(&GPU), Backend::Gpu, count)
}

fn total(cost: Cost) -> f64 {
    cost.simulation + cost.drawing
}

fn limit(work: &str, found: f64, most: f64, unit: &str) {
    let verdict = if found <= most { "met" } else { "MISSED" };
    println!("{work:<34}{found:>10.4} {unit}   target {most} at most: {verdict}");
}

pub fn run() {
    for count in sizes([10_000, 1_000_000, 16_000_000, 100_000_000]) {
        let (work, mut fx) = (format!("swarm, {count}"), swarm(count, "density_glow = 0.3"));
        let ours = total(cost(&mut fx, STIRRED, true).print(&work));
        let usage = fx.usage();
        // A frame between two steps also reads each velocity.
        fx.update(DT / 2.0);
        let between = total(cost(&mut fx, 0.0, true).print("  between steps"));
        drop(fx);
        if count == 100_000_000 {
            limit(&work, ours, 4.0, "ms");
            limit("  between steps", between, 4.0, "ms");
            limit(&work, (usage.simulation_bytes + usage.drawing_bytes) as f64 / 1e9, 2.8, "GB");
            continue;
        }
        let is_large = count == 16_000_000;
        compare(&work, "ms", ours, ("a naive rasterizer", plain(count)), is_large.then_some(4.0));
        if is_large {
            limit(&work, ours, 0.6, "ms");
        }
        for draw in ["", "blend = add; alpha = 0.01", "density_glow = 0.3; blur = rand(0, 8)"] {
            cost(&mut swarm(count, draw), STIRRED, true).print(&format!("  {{ {draw:.28} }}"));
        }
    }
    for count in sizes([10_000, 420_000, 10_000_000]) {
        let text = SPECKS.replace("budget.specks", &count.to_string());
        let mut fx = load(&text, Some(&GPU), Backend::Gpu);
        // Eight metres from the camera, it fills the picture's height.
        for (work, position) in [("specks", [0.0; 3]), ("specks close up", [0.0, 0.86, 6.0])] {
            let (work, handle) =
                (format!("{work}, {count}"), fx.spawn("effect", Spawn::at(position)).unwrap());
            let ours = total(cost(&mut fx, 3.0, true).print(&work));
            limit(&work, ours, if count > 420_000 { 5.0 } else { 0.3 }, "ms");
            fx.kill(handle);
        }
    }
    for count in sizes([10_000, 1_000_000]) {
        contention(count);
    }
}

/// Compares particles that all write one pixel or cell with the same particles spread out.
fn contention(count: u32) {
    for (name, work) in [
        ("one pixel, nearest", "draw points { density_glow = 0.3 }"),
        ("one pixel, add", "draw points { blend = add; alpha = 0.01 }"),
        ("one cell", "update { deposit(flow, position - 1) }"),
    ] {
        let [crowded, spread] = ["0", "4"].map(|spread| {
            let text =
                CLOUD.replace("WORK", work).replace("spread = 4", &format!("spread = {spread}"));
            let mut fx = start(&text, Some(&GPU), Backend::Gpu, count);
            total(cost(&mut fx, 0.1, work.starts_with("draw")))
        });
        println!("{:<34}{crowded:>10.4} ms   spread out {spread:.4}", format!("{count} in {name}"));
        limit(&format!("{count} in {name}"), crowded / spread, 3.0, "x ");
    }
}

/// The milliseconds of a frame of `plain_points.wgsl`: step, clear, rasterize and resolve.
fn plain(count: u32) -> f64 {
    let Gpu { device, queue, .. } = &*GPU;
    let shot @ Shot { size: [width, height], .. } = shot();
    let camera = shot.camera();
    let to_clip = (camera.projection * camera.view).to_cols_array();
    let text =
        format!("const TO_CLIP = mat4x4f({});\n", to_clip.map(|it| format!("{it:?}")).join(", "))
            + &format!("const SIZE = vec2u({width}, {height});\n{PLAIN}");
    let source = wgpu::ShaderSource::Wgsl(text.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let [records, pixels] = [u64::from(count) * 64, u64::from(width * height) * 8].map(|size| {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    });
    let bind = |layout, buffers: &[(u32, &wgpu::Buffer)]| {
        let entries = buffers.iter().map(|&(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        });
        let entries = &entries.collect::<Vec<_>>();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries,
        })
    };
    let both = [(0, &records), (1, &pixels)];
    let [scatter, step, rasterize] =
        [("scatter", 1), ("advance", 1), ("rasterize", 2)].map(|(entry, bound)| {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            });
            let group = bind(pipeline.get_bind_group_layout(0), &both[..bound]);
            move |encoder: &mut wgpu::CommandEncoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch_workgroups(count.div_ceil(256), 1, 1);
            }
        });
    let resolve = resolver(module);
    let resolved = bind(resolve.get_bind_group_layout(0), &[(2, &pixels)]);

    let mut encoder = device.create_command_encoder(&Default::default());
    scatter(&mut encoder);
    for _ in 0..(STIRRED * 60.0) as u32 {
        step(&mut encoder);
    }
    queue.submit([encoder.finish()]);
    let mut stage = Stage::new(device, Backdrop::Black);
    let spans = gpu_spans(|encoder, timer| {
        let draw = |encoder: &mut wgpu::CommandEncoder, view: &mizzle::View| {
            timer.mark(encoder);
            step(encoder);
            timer.mark(encoder);
            encoder.clear_buffer(&pixels, 0, None);
            rasterize(encoder);
            let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
            let color = wgpu::RenderPassColorAttachment {
                view: view.color,
                depth_slice: None,
                resolve_target: None,
                ops,
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color)],
                ..Default::default()
            });
            pass.set_pipeline(&resolve);
            pass.set_bind_group(0, &resolved, &[]);
            pass.draw(0..3, 0..1);
            drop(pass);
            timer.mark(encoder);
        };
        stage.render(device, queue, encoder, &shot, draw).unwrap();
    });
    println!("{:<34}GPU step {:7.4}  draw {:8.3} ms", "a naive rasterizer", spans[0], spans[1]);
    spans.iter().sum()
}

fn resolver(module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
    GPU.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(TARGET.color.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
