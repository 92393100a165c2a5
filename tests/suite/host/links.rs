//! The game's own kernels.

use mizzle::glam::{Quat, Vec3};
use mizzle::stage::Gpu;
use mizzle::wgpu::{self, BufferUsages};
use mizzle::{Error, Link, Options, Spawn};

use crate::plumbing::{buffer, readback};
use crate::rig::{DT, Rig, assert_at, assert_near, pack};

const CRUMBS: &str = "emitter crumbs { inlet = 8; attr heat = 0
    born { velocity = parent.velocity; color = parent.color; heat = parent.angle; life = 0.5 }
    draw sprite { } }";
const EMIT: &str = "
    var it = mizzle_particle_at(vec3f(f32(id), 2.0, 300.0));
    it.velocity.y = 6.0;
    it.color = vec3f(0.25, 0.5, 1.0);
    it.angle = 7.0;
    found[id].x = f32(mizzle_emit(it));";
const READ: &str = "
    if mizzle_is_alive(id) {
        found[mizzle_index(id)] = vec4f(mizzle_drawn_at(id), mizzle_attribute(id, 0u));
    }";

fn rig(text: &str) -> Rig {
    Rig::on(Gpu::open_with(wgpu::Limits::default()).unwrap(), &pack(text), Options::default())
}

/// Runs `body` on this many threads, and gives what it leaves in `found`.
fn run(rig: &Rig, link: &Link, threads: u32, body: &str) -> Vec<[f32; 4]> {
    let Gpu { device, queue, .. } = &rig.gpu;
    let source = format!(
        "{}@group(0) @binding(0) var<storage, read_write> found: array<vec4f>;
        @compute @workgroup_size(1)
        fn main(@builtin(global_invocation_id) place: vec3u) {{ let id = place.x; {body} }}",
        Link::wgsl(1)
    );
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entries = &[wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    }];
    let own =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let bind_group_layouts = &[Some(&own), Some(&Link::layout(device))];
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let size = u64::from(threads) * 16;
    let found = buffer(device, size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let readback = readback(device, size);
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: found.as_entire_binding() }];
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &own, entries });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.set_bind_group(1, link.group(), &[]);
    pass.dispatch_workgroups(threads, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&found, 0, &readback, 0, found.size());
    queue.submit([encoder.finish()]);
    bytemuck::pod_collect_to_vec(&rig.gpu.read_buffer(&readback).unwrap())
}

fn accepted(found: &[[f32; 4]]) -> usize {
    found.iter().filter(|it| it[0] == 1.0).count()
}

#[test]
fn a_kernel_emits_each_particle_once_into_its_own_instance() {
    let mut rig = rig(CRUMBS);
    rig.start(Spawn::default());
    let handle = rig.start(Spawn::at((Vec3::Z * 290.0, Quat::from_rotation_x(1.0))));
    let link = rig.fx.link(handle, "crumbs", 0).unwrap();
    assert_eq!(accepted(&run(&rig, &link, 5, EMIT)), 5);
    let mut particles = rig.steps(11).particles("crumbs");
    particles.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
    assert_eq!(particles.len(), 5);
    for (particle, x) in particles.iter().zip(0..) {
        assert_at(particle.position, [x.into(), 3.0, 300.0], 1e-4);
        assert_eq!((particle.instance, particle.color), (handle, Vec3::new(0.25, 0.5, 1.0)));
        assert_eq!(particle.custom[0].1, 7.0.into());
    }

    assert_eq!(accepted(&run(&rig, &link, 20, EMIT)), 8);
    rig.fx.update(DT / 4.0);
    assert_eq!(rig.counts("crumbs"), [5, 5, 0], "the queue waits for a step");
    assert_eq!(rig.steps(1).counts("crumbs"), [13, 13, 0]);
    assert!(!rig.steps(60).is_finished());
    rig.stop();
    assert!(rig.steps(40).is_finished());
}

#[test]
fn a_kernel_reads_live_particles_in_the_world() {
    for space in ["world", "local"] {
        let mut rig = rig(&format!(
            "emitter a {{ burst = 10; run = gpu; space = {space}; attr heat = 0
                born {{ position.x = nth; velocity.y = 1; heat = nth + 1; life = if nth < 4 {{ 0.1 }} else {{ 9 }} }} }}"
        ));
        let turned = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
        let handle = rig.start(Spawn::at((Vec3::X * 500.0, turned)));
        let link = rig.fx.link(handle, "a", 10).unwrap();
        rig.fx.update(0.21);
        rig.report();
        for (found, nth) in run(&rig, &link, 64, READ).into_iter().zip(0..) {
            let expected = if (4..10).contains(&nth) {
                [500.0, 0.21, -nth as f64, nth as f64 + 1.0]
            } else {
                [0.0; 4]
            };
            (0..4).for_each(|i| assert_near(found[i], expected[i], 1e-4));
        }
        rig.fx.kill(handle);
        rig.report();
        assert_eq!(run(&rig, &link, 64, READ), [[0.0; 4]; 64]);
        assert_eq!(accepted(&run(&rig, &link, 1, EMIT)), 0, "it has no inlet");
    }
}

#[test]
fn a_link_lasts_through_reloads_and_tiers() {
    let mut rig = rig(CRUMBS);
    let handle = rig.start(Spawn::default());
    let link = rig.fx.link(handle, "crumbs", 100).unwrap();
    let heats = |rig: &mut Rig| {
        run(rig, &link, 3, EMIT);
        rig.steps(2).report();
        run(rig, &link, 64, READ)
            .iter()
            .map(|it| it[3])
            .filter(|&heat| heat > 0.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(heats(&mut rig), [7.0; 3]);
    rig.reload(
        &CRUMBS
            .replace("parent.angle", "parent.angle * 2")
            .replace("life = 0.5", "life = 0.5; size = rand()"),
    );
    assert_eq!(heats(&mut rig), [7.0, 7.0, 7.0, 14.0, 14.0, 14.0]);

    let tiers = mizzle::Tier::built_in();
    rig.fx.set_tier(&tiers[2]).unwrap();
    assert_eq!(heats(&mut rig), [0.0; 0]);
    assert!(
        matches!(rig.fx.link(handle, "crumbs", 0), Err(Error::Limit(it)) if it.to_string().contains("has no compute"))
    );
    assert!(
        matches!(rig.fx.link(handle, "crums", 0), Err(Error::Name(it)) if it.to_string().contains("`crumbs`"))
    );
    rig.fx.set_tier(&tiers[0]).unwrap();
    assert_eq!(heats(&mut rig), [14.0; 3]);
}

#[test]
fn an_inlet_must_be_a_fixed_number() {
    let pack = pack("param n = 4\nemitter a { inlet = n }");
    let loaded = mizzle::Loader::new(None, None, Options::default()).load(&pack, &pack.tiers()[0]);
    assert!(loaded.errors().to_string().contains("an `inlet` is a fixed number"));
}
