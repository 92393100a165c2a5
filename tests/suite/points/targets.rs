//! Points in a host's targets, and among the other draws.

use mizzle::{
    Backend, Spawn, Target,
    glam::{Vec3, vec3},
    stage::TARGET,
    wgpu::TextureFormat,
};

use super::{
    Path,
    exact::{WALLED, glowing, scattered, sum},
    screen::{LENS, Lens, Screen},
};
use crate::rig::{BOTH, DT, Rig, on_both, pack, shipped};

#[test]
fn every_kind_of_target_gets_the_same_picture() {
    let dots = scattered(3000);
    let stencilled = Some(TextureFormat::Depth24PlusStencil8);
    for (target, lens) in [
        (Target { reversed_depth: true, ..TARGET }, WALLED),
        (Target { samples: 4, depth: stencilled, ..TARGET }, WALLED),
        (Target { samples: 4, depth: None, ..TARGET }, LENS),
    ] {
        println!("into {target:?}");
        let is_gl = Path::Portable.gpu().adapter.get_info().backend == mizzle::wgpu::Backend::Gl;
        if is_gl && target.depth == stencilled {
            // Points are quads there, and such a texture cannot be bound at all.
            continue;
        }
        let picture = |draw| Path::Portable.show_on(target, &dots, dots.len(), draw).picture(lens);
        lens.expect(&picture("density_glow = own"), &dots, glowing);
        lens.expect(&picture("blend = add; blur = own - 1"), &dots, sum);
    }
}

#[test]
fn each_view_of_a_submit_is_as_it_is_alone() {
    let lenses = [LENS, Lens { size: [1, 1], ..LENS }, Lens { size: [500, 260], ..WALLED }, WALLED];
    for path in [Path::Native, Path::Cramped] {
        let mut screen = path.show(&scattered(3000), "density_glow = 1; blur = own * 4");
        for (together, lens) in screen.pictures(lenses).into_iter().zip(lenses) {
            assert!(together.lit() > 0 && together == screen.picture(lens));
        }
    }
}

#[test]
fn a_4k_picture_fits_the_default_limits() {
    let lens = Lens { size: [3840, 2160], ..LENS };
    let corners = [[0.5, 0.5], [3839.5, 2159.5]];
    let dots = corners.map(|place| lens.dot(place, 5.0, Vec3::X));
    let picture = Path::Portable.show(&dots, "density_glow = 1").picture(lens);
    assert_eq!(corners.map(|[x, y]| picture.0.get_pixel(x as u32, y as u32).0[0]), [1.0; 2]);
    assert_eq!(picture.lit(), 2);
}

#[test]
fn more_points_than_one_dimension_of_a_dispatch_holds_are_all_drawn() {
    let limits =
        mizzle::wgpu::Limits { max_compute_workgroups_per_dimension: 16, ..Default::default() };
    let text = "emitter dots {
        count = 40_000
        run = gpu
        draw points { blend = add; position = (nth % 2 + 0.05, 0.05, 0); alpha = 1 / 32 }
    }";
    let gpu = mizzle::stage::Gpu::open_with(limits).unwrap();
    let mut rig = Rig::on(gpu, &pack(text), Default::default());
    rig.start(Spawn::default());
    let picture = rig.picture();
    assert_eq!([picture.at(0.05, 0.05), picture.at(1.05, 0.05)], [Vec3::splat(625.0); 2]);
}

#[test]
fn points_hide_and_are_hidden_by_the_other_draws() {
    let text = "
        emitter dots {
            count = 3
            born { position = (nth - 0.95, 0.05, nth * 2 - 3) }
            draw points { color = (1, 0, 0) }
            draw points { blend = add; color = (0.5, 0, 0) }
        }
        emitter sheets {
            count = 1
            draw sprite { size = 6; color = (0, 1, 0); shade {} }
            draw sprite { blend = opaque; position.z = -2; size = 6; color = (0, 0, 1); shade {} }
        }";
    for backend in BOTH {
        let picture = Rig::started(text, backend).picture();
        let found = [-0.95, 0.05, 1.05].map(|x| picture.at(x, 0.05));
        assert_eq!(found, [vec3(0.0, 1.0, 1.0), vec3(1.5, 1.0, 0.0), vec3(1.5, 0.0, 0.0)]);
    }
}

#[test]
fn the_points_of_all_instances_meet_in_one_pixel() {
    let text = "param tint = 1
        emitter dots { count = 2; draw points { color *= tint; density_glow = 1 } }";
    let mut rig = Rig::new(&pack(text), Backend::Gpu);
    for (z, tint) in [(-1.0, 9.0), (2.0, 0.5), (0.0, 7.0), (1.0, 5.0)] {
        rig.start(Spawn::at([0.05, 0.05, z]).with("tint", tint));
    }
    assert_eq!(rig.picture().sum(), Vec3::splat(0.5 * 4.0));
}

#[test]
fn lit_points_take_the_light_that_quads_do() {
    let text = "emitter dots { count = 1; draw points { lit = true; position.z = -3 } }";
    let [rasterized, quads] = [Path::Native, Path::Quads].map(|path| {
        let (gpu, mut fx) = path.load(&pack(text), TARGET);
        fx.spawn("test", Spawn::default()).unwrap();
        Screen { gpu, fx, target: TARGET }.picture(LENS).sum()
    });
    assert!(rasterized.abs_diff_eq(quads, 1e-3) && (0.3..0.9).contains(&quads.x), "{quads}");
}

#[test]
fn a_frame_between_steps_shows_points_part_of_the_way() {
    let text = "emitter dots {
        count = 1
        born { position = (-3, 0.05, 0); velocity.x = 60 + rand() * 0.01 }
        update { velocity.x -= position.y * 0.01 }
        draw points {}
    }";
    on_both(text, |rig| {
        let start = rig.steps(2).particles("dots")[0].position.x as f32;
        let on_a_step = rig.picture();
        rig.fx.update(DT * 0.45);
        assert_eq!(
            [on_a_step.at(start, 0.05), rig.picture().at(start + 0.45, 0.05)],
            [Vec3::ONE; 2]
        );
    });
}

#[test]
fn an_instance_that_leaves_the_view_leaves_nothing_behind() {
    // Each instance fills a page.
    let text = "emitter dots {
        count = 21_824
        space = local
        born { position = in_box((2, 2, 0)) * time }
        draw points { position = clamp(position + in_box((2, 2, 0)), -2, 2) }
    }";
    let [mut both, mut alone] = [(); 2].map(|()| {
        let (gpu, fx) = Path::Cramped.load(&pack(text), TARGET);
        Screen { gpu, fx, target: TARGET }
    });
    let leaver = both.fx.spawn("test", Spawn::at([0.0, 0.0, -3.0]).seed(1)).unwrap();
    for screen in [&mut both, &mut alone] {
        screen.fx.spawn("test", Spawn::at([0.0, 0.0, -2.5]).seed(2)).unwrap();
    }
    assert!(both.picture(LENS).lit() > alone.picture(LENS).lit());
    both.fx.teleport(leaver, [0.0, 0.0, 50.0]).unwrap();
    assert!(both.picture(LENS) == alone.picture(LENS));
}

#[test]
fn the_showpiece_runs_with_fewer_specks_without_compute() {
    let pack = shipped("gallery/specks.fx");
    let gpu = Path::Quads.gpu();
    let tier = mizzle::Tier::detect(&gpu.adapter, &gpu.device);
    let mut fx = mizzle::Effects::new(&gpu.device, &pack, tier, TARGET).unwrap();
    fx.spawn("specks", Spawn::at([0.0, -2.0, -5.0])).unwrap();
    fx.update(DT * 3.0);
    let alive = gpu.report(&mut fx, mizzle::Detail::Counts).unwrap().alive();
    let lit = Screen { gpu, fx, target: TARGET }.picture(LENS).lit();
    assert!((1000..=20_000).contains(&alive) && lit > 1000, "{alive} specks light {lit} pixels");
}
