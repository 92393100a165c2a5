//! Many instances are stored and stepped together, and each must come out as it would alone.

use mizzle::{Detail, Handle, Particle, Spawn};

use crate::rig::{BOTH, DT, Rig, pack};

/// Streams, children, a standing population and a trail, of a size that a parameter sets.
const MIXED: &str = "param amount = 1
    emitter stream { rate = amount * (8 + 4 * sin(time * 5))
        born { life = rand(0.3, 0.6); velocity = on_sphere(2) }
        update { gravity(3); turbulence() }
        died { emit(children, 2) }
        draw trail { history = 0.2; size = 0.05 } }
    emitter children { born { life = 0.25; velocity = parent.velocity + on_sphere() }; draw sprite { } }
    emitter standing { count = amount * 3; born { life = rand(0.1, 0.4); position = in_sphere() }
        update { turbulence() }; draw streak { } }";

/// From a few particles to several blocks of them.
const AMOUNTS: [f64; 8] = [1.0, 0.4, 2.0, 5.0, 1.0, 90.0, 9.0, 3.0];

fn start(rig: &mut Rig, nth: usize) -> Handle {
    let spawn = Spawn::at([nth as f32 * 0.5 - 2.0, 0.0, 0.0]).seed(nth as u32);
    let handle = rig.start(spawn.with("amount", AMOUNTS[nth]));
    rig.fx.set_speed(handle, [1.0, 0.3, 1.7][nth % 3]);
    handle
}

/// Moves every other instance, and makes each one larger half-way.
fn play(rig: &mut Rig, handles: &[(usize, Handle)]) {
    for step in 0..60 {
        for &(nth, handle) in handles {
            if nth % 2 == 1 {
                rig.fx.move_to(handle, [nth as f32 * 0.5 - 2.0, step as f32 * 0.02, 0.0]).unwrap();
            }
            if step == 30 {
                rig.fx.set(handle, "amount", AMOUNTS[nth] * 4.0).unwrap();
            }
        }
        rig.fx.update(DT);
    }
}

/// An instance's particles of every emitter, without its handle.
fn particles_of(rig: &mut Rig, handle: Handle) -> Vec<Particle> {
    let all = rig.report().emitters.into_iter().flat_map(|emitter| emitter.particles);
    let mut own = Vec::from_iter(all.filter(|particle| particle.instance == handle));
    own.iter_mut().for_each(|particle| particle.instance = Handle::default());
    own
}

#[test]
fn each_of_many_instances_is_stepped_and_drawn_as_it_is_alone() {
    for backend in BOTH {
        let mut rig = Rig::new(&pack(MIXED), backend);
        // Rows are reused in another order than that of spawning.
        let earlier = [0, 5, 2].map(|nth| start(&mut rig, nth));
        rig.steps(20);
        earlier.into_iter().for_each(|handle| rig.fx.kill(handle));
        let handles = Vec::from_iter((0..AMOUNTS.len()).map(|nth| (nth, start(&mut rig, nth))));
        play(&mut rig, &handles);
        let together = Vec::from_iter(handles.iter().map(|it| particles_of(&mut rig, it.1)));
        let (light, mut sum) = (rig.picture().sum().x, 0.0);
        for (nth, together) in together.iter().enumerate() {
            rig.fx.restart(0, false);
            let handle = start(&mut rig, nth);
            play(&mut rig, &[(nth, handle)]);
            assert!(!together.is_empty());
            assert_eq!(
                *together,
                particles_of(&mut rig, handle),
                "instance {nth} on the {backend}"
            );
            sum += rig.picture().sum().x;
        }
        crate::rig::assert_near(light / sum, 1.0, 0.01);
    }
}

#[test]
fn small_instances_take_memory_in_proportion_to_their_particles() {
    let text = "emitter a { rate = 2; born { life = 2; velocity = on_sphere() }; update { turbulence() } }";
    for backend in BOTH {
        let mut rig = Rig::undrawn(&pack(text), Some(backend));
        (0..1000).for_each(|_| _ = rig.start(Spawn::default()));
        (0..9).for_each(|_| rig.fx.update(0.25));
        let emitter = rig.gpu.report(&mut rig.fx, Detail::Counts).unwrap().emitters.remove(0);
        // A position and a velocity are 24 bytes, and a few words more are kept beside them.
        assert!(emitter.alive == 4000 && emitter.bytes < 4000 * 120, "{emitter:?}");
    }
}

#[test]
fn particles_die_on_time_however_the_rate_changes() {
    let text = "param r = 0\nemitter a { rate = r; born { life = 0.5 } }";
    for backend in BOTH {
        let mut rig = Rig::undrawn(&pack(text), Some(backend));
        rig.start(Spawn::default());
        // Each rate is a whole number of births a step, and holds for ten steps.
        let rates = [1_u32, 1, 0, 3, 0, 0, 0, 0, 7, 2, 2, 0, 1, 0, 0, 0];
        for (nth, rate) in rates.into_iter().enumerate() {
            rig.set("r", f64::from(rate * 60));
            let alive: u32 = rates[nth.saturating_sub(2)..=nth].iter().sum::<u32>() * 10;
            assert_eq!(
                rig.steps(10).counts("a")[0],
                u64::from(alive),
                "after {nth} on the {backend}"
            );
        }
        rig.stop();
        assert!(rig.steps(2).is_finished());
    }
}
