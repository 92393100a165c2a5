//! Where emitters run, and how many particles a tier allows.

use mizzle::stage::{Gpu, TARGET};
use mizzle::{Backend, Effects, Options, Pack, Spawn, tools::explain, wgpu};

use crate::plumbing::png;
use crate::rig::{Rig, gpu, pack};

#[test]
fn each_emitter_runs_where_the_tier_table_says() {
    let pack = pack(
        "param power = 10 in 0..45
        emitter rain { count = budget.rain }
        emitter stream { rate = 5 }
        emitter small { burst = 8 + power }
        emitter large { burst = 30 * power }
        emitter parent { burst = 10; died { emit(child, 500) } }
        emitter child {}
        emitter lamp { rate = 5; draw light {} }
        emitter chosen { burst = 1; run = gpu }
        emitter absent { burst = tier(ultra: 1, high: 0) }",
    );
    let backends = pack.tiers().iter().map(|tier| {
        let plans = explain(&pack, "test", tier, None).unwrap();
        plans
            .iter()
            .map(|plan| format!("{}:{}", plan.name, plan.backend))
            .collect::<Vec<_>>()
            .join(" ")
    });
    let expected = [
        "rain:gpu stream:gpu small:cpu large:cpu parent:gpu child:gpu lamp:cpu chosen:gpu absent:cpu",
        "rain:gpu stream:gpu small:cpu large:gpu parent:gpu child:gpu lamp:cpu chosen:gpu",
        "rain:cpu stream:cpu small:cpu large:cpu parent:cpu child:cpu lamp:cpu chosen:cpu",
        "stream:cpu small:cpu large:cpu parent:cpu child:cpu lamp:cpu chosen:cpu",
    ];
    assert_eq!(backends.collect::<Vec<_>>(), expected);
}

#[test]
fn only_what_changes_is_stored() {
    let pack = pack(
        "emitter a { count = 9; born { position = in_sphere(4); size = rand(); color = #f36 }; update { attract((0, 0, 0)) }; draw sprite {} }",
    );
    let plan = &explain(&pack, "test", &pack.tiers()[0], None).unwrap()[0];
    assert_eq!(
        plan.columns,
        ["position.x", "position.y", "position.z", "velocity.x", "velocity.y", "velocity.z"]
    );
    assert_eq!(plan.bytes_per_particle, 24);
}

#[test]
fn under_the_cap_low_priority_and_then_old_particles_give_way() {
    let text = "emitter flash { burst = 1; priority = 1 }\nemitter sparks { burst = 400 }\nemitter dust { count = 50; run = cpu }";
    let mut rig = Rig::new(&pack(text), None);
    for x in 0..5 {
        rig.start(Spawn::at([x as f32, 0.0, 0.0]));
        rig.steps(1);
    }
    assert_eq!(
        (rig.counts("flash"), rig.counts("sparks"), rig.counts("dust")),
        ([5, 5, 0], [1495, 2000, 505], [250, 250, 0])
    );
    let sparks = rig.particles("sparks");
    assert_eq!(
        [0.0, 1.0, 2.0, 4.0].map(|x| sparks.iter().filter(|it| it.position.x == x).count()),
        [0, 295, 400, 400]
    );
}

#[test]
fn the_dead_take_no_room_under_the_cap() {
    let mut rig = Rig::started(
        "emitter a { burst = 1000; born { life = if nth < 100 { 5 } else { 0.1 } } }",
        None,
    );
    rig.steps(30).start(Spawn::default());
    assert_eq!(rig.counts("a"), [1100, 2000, 0]);
}

#[test]
fn a_flood_of_triggers_is_bounded_and_counted() {
    let mut rig =
        Rig::new(&pack("emitter a { burst = 1000; run = cpu; born { velocity.x = 1 } }"), None);
    (0..400).for_each(|x| _ = rig.start(Spawn::at([x as f32, 0.0, 0.0])));
    assert_eq!(rig.counts("a"), [1500, 400_000, 398_500]);
    assert_eq!(rig.particles("a")[1499].position.x, 399.0);
    assert!(rig.fx.usage().simulation_bytes < 2 << 20);
}

#[test]
fn a_tier_change_keeps_ambient_emitters_running_builds_nothing_and_frees_memory() {
    let rain =
        "emitter drops { count = budget.rain * 10; born { velocity.x = 1 }; draw streak {} }";
    let pack =
        Pack::from_files([("pack.ron", "(ambient: [\"rain\"])"), ("rain.fx", rain)]).unwrap();
    let mut rig = Rig::new(&pack, None);
    rig.fx = Effects::new(&gpu().device, &pack, &pack.tiers()[0], TARGET).unwrap();
    let (built, mut bytes) =
        (rig.steps(60).fx.usage().pipelines_built, rig.fx.usage().simulation_bytes);
    for (tier, count, backend) in [(1, 50_000, Backend::Gpu), (2, 20_000, Backend::Cpu)] {
        rig.fx.set_tier(&pack.tiers()[tier]).unwrap();
        let drops = rig.emitter("drops");
        assert_eq!((drops.alive, drops.backend), (count, backend));
        assert!(drops.particles.iter().all(|it| (it.position.x - 1.0).abs() < 1e-4));
        assert!(drops.bytes < bytes);
        bytes = drops.bytes;
    }
    rig.fx.set_tier(&pack.tiers()[3]).unwrap();
    assert_eq!((rig.steps(5).report().alive(), rig.fx.usage().simulation_bytes), (0, 0));
    rig.fx.set_tier(&pack.tiers()[0]).unwrap();
    assert_eq!((rig.counts("drops")[0], rig.fx.usage().pipelines_built), (80_000, built));
}

#[test]
fn an_emitter_that_fails_on_the_device_is_switched_off_alone() {
    let png = png(image::RgbaImage::new(4096, 1));
    let text = "emitter good { count = 1; draw sprite { size = 1; shade {} } }
        emitter bad { burst = 1; draw sprite { shade { alpha = sample_alpha(\"wide.png\", uv) } } }";
    let pack = Pack::from_files([("test.fx", text.into()), ("wide.png", png)]).unwrap();
    let gpu = Gpu::open_with(wgpu::Limits { max_texture_dimension_2d: 2048, ..Default::default() })
        .unwrap();
    let mut rig = Rig::on(gpu, &pack, Options::default());
    rig.start(Spawn::default());
    assert_eq!(rig.steps(2).picture().lit(), 100);
    let faults: Vec<_> = rig.fx.faults().map(|fault| (fault.line, &*fault.message)).collect();
    assert_eq!(
        faults,
        [(2, "`bad` is switched off: a texture is 4096x1, and the device allows 2048 a side")]
    );
}

#[test]
fn a_population_larger_than_one_binding_is_split() {
    let text = "emitter a { rate = 6000; born { position.y = index; velocity.x = 1 }; died { emit(b, if index % 1000 == 0 { 1 } else { 0 }) } }
        emitter b { capacity = 50; born { life = 9 } }
        emitter c { count = 20000; born { position = (index % 50, floor(index / 50) % 40, 0) * 0.1 - 1.95 }; update { position.z += 0.001 }; draw sprite { size = pixel * 2; alpha = 0.25; shade {} } }";
    let gpu = Gpu::open_with(wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 16,
        ..Default::default()
    })
    .unwrap();
    let mut rig = Rig::on(gpu, &pack(text), Options::default());
    rig.start(Spawn::default());
    let stream = rig.steps(150).particles("a");
    assert!(stream.iter().map(|it| it.index).eq(9000..15_000));
    assert!(stream.iter().all(|it| it.position.y == f64::from(it.index)
        && (it.position.x - f64::from(it.age)).abs() < 1e-4));
    assert!(
        rig.particles("b")
            .iter()
            .map(|it| it.position.y)
            .eq((0..9).map(|nth| f64::from(nth) * 1000.0))
    );
    assert_eq!(rig.picture().sum().x, 20_000.0);
}
