//! Culling saves work, and never changes the picture.

use mizzle::glam::{Mat4, Vec3};
use mizzle::{Backend, Camera, Effects, Handle, Options, Pack, Spawn};

use super::screen::*;
use crate::rig::{BOTH, DT, gpu, pack};

/// The same effects with and without culling.
struct Twins {
    screen: Screen,
    both: [Effects; 2],
}

impl Twins {
    fn new(pack: &Pack, backend: Backend) -> Self {
        let gpu = gpu();
        let both =
            [true, false].map(|cull| load(&gpu, pack, FLAT, Options { cull, ..on(backend) }));
        Self { screen: Screen::new(&gpu, FLAT), both }
    }

    fn spawn(&mut self, x: f32) -> [Handle; 2] {
        self.both.each_mut().map(|fx| fx.spawn("test", Spawn::at([x, 0.0, 0.0])).unwrap())
    }

    /// Gives the pixels that are lit and the draws that were culled.
    #[track_caller]
    fn frame(&mut self, seconds: f64, camera: Camera) -> (usize, usize) {
        self.both.iter_mut().for_each(|fx| fx.update(seconds));
        let [culled, whole] = self.both.each_mut().map(|fx| self.screen.shoot(fx, camera));
        assert!(
            culled == whole,
            "{} pixels are lit with culling, and {} without",
            culled.lit(),
            whole.lit()
        );
        assert_eq!(self.both[1].usage().culled, 0);
        (whole.lit(), self.both[0].usage().culled)
    }
}

const FOUNTAIN: &str = "param wind = 0
    emitter drops { rate = 2000
        born { life = rand(0.3, 0.5); velocity = cone((0, 1, 0), 20deg) * rand(2, 4) }
        update { gravity(9); drag(0.5); velocity.x += wind * dt }
        draw sprite { size = 0.2 * (1 - t) } }";

#[test]
fn instances_out_of_view_are_culled_while_their_clocks_run() {
    for backend in BOTH {
        let mut twins = Twins::new(&pack(FOUNTAIN), backend);
        [-60.0, 0.0, 40.0, 80.0].into_iter().for_each(|x| _ = twins.spawn(x));
        let seen = [(); 4].map(|()| twins.frame(0.25, front()));
        assert!(seen[3].0 > 20 && seen[3].1 == 3, "{seen:?} on the {backend}");
        assert_eq!(twins.frame(DT, front_from(0.0, 500.0)).0, 0);
        assert_eq!(twins.frame(DT, front_from(0.0, 500.0)), (0, 4));
        assert!(twins.frame(DT, front_from(40.0, 0.0)).0 > 20);
    }
}

#[test]
fn particles_are_not_lost_to_a_move_a_parameter_or_a_reload() {
    let changes: [fn(&mut Effects, Handle); 4] = [
        |fx, handle| fx.set(handle, "wind", -400.0).unwrap(),
        |fx, _| fx.reload(&pack(&FOUNTAIN.replace("wind = 0", "wind = -400"))).unwrap(),
        |fx, handle| fx.move_to(handle, [-30.0, 0.0, 0.0]).unwrap(),
        |fx, _| fx.shift_origin([-30.0, 0.0, 0.0].into()).unwrap(),
    ];
    for backend in BOTH {
        let mut twins = Twins::new(&pack(FOUNTAIN), backend);
        for change in changes {
            for fx in &mut twins.both {
                fx.clear();
                fx.reload(&pack(FOUNTAIN)).unwrap();
            }
            let handles = twins.spawn(30.0);
            assert_eq!([(); 2].map(|()| twins.frame(0.25, front()))[1], (0, 1));
            twins.both.iter_mut().zip(handles).for_each(|(fx, handle)| change(fx, handle));
            assert!((0..8).map(|_| twins.frame(0.1, front()).0).sum::<usize>() > 0);
        }
    }
}

#[test]
fn no_kind_of_draw_is_cut_off_as_it_crosses_the_edge() {
    let draws = [
        "sprite { size = 10; angle = 45deg; shade { } }",
        "sprite { size = 200 * pixel }",
        "sprite { place { position += (corner.x * 9, corner.y, 0) } }",
        "sprite { size = 9; blend = over; resolution = 0.25 }",
        "streak { stretch = 4 }",
        "ring { size = 16; thickness = 1 }",
        "mesh { size = 3; scale = (6, 1, 1) }",
        "trail { history = 0.5; size = 8 }",
        "points { blur = 16; color *= 100; blend = add }",
    ];
    let emitter = |(nth, draw)| {
        format!(
            "emitter e{nth} {{ rate = 10; born {{ velocity.x = 2; life = 0.5 }}; draw {draw} }}\n"
        )
    };
    for (backend, draw) in
        BOTH.into_iter().flat_map(|it| draws.iter().enumerate().map(move |draw| (it, draw)))
    {
        if backend == Backend::Gpu && draw.1.contains("blur") {
            // A software driver takes long to compile the rasterizer's blur, whose reach is the same.
            continue;
        }
        println!("{} on the {backend}", draw.1);
        let mut twins = Twins::new(&pack(&emitter(draw)), backend);
        twins.spawn(0.0);
        let seen: Vec<_> = (0..12)
            .map(|nth| {
                let view = Mat4::from_translation(Vec3::new(
                    if nth < 2 { 90.0 } else { 24.0 - nth as f32 * 2.0 },
                    0.0,
                    -10.0,
                ));
                twins.frame(0.1, Camera { view, projection: perspective(-1.0, -0.1) })
            })
            .collect();
        assert!(seen.iter().any(|it| it.0 > 0), "{seen:?}");
        let has_bound =
            !draw.1.contains("pixel") && (backend == Backend::Cpu || !draw.1.contains("trail"));
        assert!(!has_bound || seen.iter().any(|it| it.1 > 0), "{seen:?}");
    }
}
