//! Several cameras, the game's own pass, and the game's own lighting.

use mizzle::glam::{Mat4, Vec3};
use mizzle::wgpu::{self, util::DeviceExt};
use mizzle::{Camera, Detail, HostLighting, Options};

use super::{screen::*, targets::squares};
use crate::rig::{BOTH, DT, gpu};

const CLOUD: &str = "
    emitter puffs { count = 200
        born { position = in_box(2); color = (rand(), rand(), rand()); size = 1 }
        update { velocity = curl(position) }
        draw sprite { blend = over }
        draw sprite { blend = translucent; resolution = 0.5; alpha = 0.1 } }";

#[test]
fn views_in_one_submit_equal_their_solo_pictures_and_leave_the_particles_alone() {
    let cameras = [0.0, 1.5, 3.0, 4.5].map(|turn| Camera {
        view: front().view * Mat4::from_rotation_y(turn),
        projection: perspective(-1.0, -0.1),
    });
    for backend in BOTH {
        let gpu = gpu();
        let (mut fx, screens) =
            (started(&gpu, CLOUD, HDR, on(backend)), [(); 4].map(|()| Screen::new(&gpu, HDR)));
        let mut states = Vec::new();
        for views in [0, 1, 4] {
            fx.restart(0, false);
            fx.spawn("test", mizzle::Spawn::default()).unwrap();
            for _ in 0..3 {
                fx.update(DT);
                screens[0].frame(&mut fx, |fx, encoder| {
                    (0..views).for_each(|i| screens[i].draw(fx, encoder, cameras[i]));
                });
            }
            let mut report = gpu.report(&mut fx, Detail::Particles).unwrap();
            states.push(
                report
                    .emitters
                    .remove(0)
                    .particles
                    .iter()
                    .map(|it| it.position)
                    .collect::<Vec<_>>(),
            );
        }
        assert!(states[0].len() == 200 && states[0] == states[1] && states[1] == states[2]);
        let together = screens.each_ref().map(Screen::read);
        assert!(together[0] != together[2]);
        for (picture, camera) in together.iter().zip(cameras) {
            assert!(picture.lit() > 500 && *picture == screens[0].shoot(&mut fx, camera));
        }
    }
}

#[test]
fn plain_draws_can_go_inside_the_games_own_pass() {
    for backend in BOTH {
        let (gpu, target) = (gpu(), mizzle::Target { samples: 4, ..HDR });
        let (mut fx, screen) =
            (started(&gpu, &squares(), target, on(backend)), Screen::new(&gpu, target));
        screen.frame(&mut fx, |fx, encoder| {
            let pass = &mut screen.begin(encoder, front());
            fx.render_in(&gpu.queue, pass, front(), [SIZE; 2], &screen.lighting);
        });
        let pixels = screen.read();
        for x in [-2.4, 0.0] {
            pixels.assert_at([x, 1.0], &[0.5, 0.2, 0.05], 0.002);
            pixels.assert_at([x, -1.0], &[0.0; 3], 0.0);
        }
    }
}

#[test]
fn the_games_lighting_and_shadows_reach_lit_particles() {
    let gpu = gpu();
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entry = wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    };
    let layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[entry],
    });
    let lamp = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&[0.5f32, 0.25, 0.0, 0.0]),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: lamp.as_entire_binding() }];
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries,
    });
    let lighting = |body: &str| {
        let wgsl = format!(
            "@group(3) @binding(0) var<uniform> host_lamp: vec4f;
            fn host_light(position: vec3f, normal: vec3f, built_in: vec3f) -> vec3f {{ return {body}; }}"
        );
        HostLighting { wgsl, layout: Some(layout.clone()) }
    };
    let text = "emitter a { count = 1; born { size = 4 }; draw sprite { lit = true; shade { } } }";
    for backend in BOTH {
        let host_lighting = Some(lighting("built_in + host_lamp.rgb * step(0.0, position.x)"));
        let mut fx = started(&gpu, text, HDR, Options { host_lighting, ..on(backend) });
        let mut screen = Screen::new(&gpu, HDR);
        assert_eq!(screen.shoot(&mut fx, front()).lit(), 0);
        fx.set_host_lighting(group.clone());
        fx.set_target(FLAT).unwrap();
        screen = Screen::new(&gpu, FLAT);
        (screen.lighting.sun_color, screen.lighting.ambient) = (Vec3::ZERO, Vec3::splat(0.125));
        let pixels = screen.shoot(&mut fx, front());
        pixels.assert_at([-1.0, 0.0], &[0.125; 3], 0.002);
        pixels.assert_at([1.0, 0.0], &[0.625, 0.375, 0.125], 0.002);
    }

    let options = Options { host_lighting: Some(lighting("host_lump.rgb")), ..Options::default() };
    let (loader, pack) =
        (mizzle::Loader::new(Some(&gpu.device), Some(HDR), options), crate::rig::pack(text));
    let fx = mizzle::Effects::from_loaded(loader.load(&pack, &pack.tiers()[0]));
    assert!(fx.faults().next().unwrap().message.contains("host_lump"));
    gpu.check().unwrap();
}
