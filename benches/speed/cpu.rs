//! The CPU's recipes, against the loops that a programmer would write instead.

use std::hint::black_box;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use mizzle::glam::Vec3;
use mizzle::{Backend, Detail, Effects};

use crate::measure::{DT, compare, once, repeated, start};

const CHIPS: &str = include_str!("../effects/chips.fx");
const SWARM: &str = include_str!("../effects/swarm.fx");
const STEP: f32 = DT as f32;
const FREQUENCIES: [f32; 3] = [1.3, 1.7, 1.1];

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Record {
    position: Vec3,
    age: f32,
    velocity: Vec3,
    life: f32,
    color: [f32; 4],
    size: f32,
}

/// A copy of the effect's particles, as records.
fn records(fx: &mut Effects) -> Vec<Record> {
    fx.request_report(Detail::Particles);
    let particles = fx.report().unwrap().emitters.remove(0).particles;
    let record = |it: mizzle::Particle| Record {
        position: it.position.as_vec3(),
        age: it.age,
        velocity: it.velocity,
        life: it.life.unwrap_or(f32::MAX),
        color: [1.0; 4],
        size: it.size,
    };
    particles.into_iter().map(record).collect()
}

fn step_chips(chips: &mut [Record]) {
    let drag = (-1.5 * STEP).exp();
    for chip in chips.iter_mut().filter(|chip| chip.age < chip.life) {
        let before = chip.velocity.y;
        chip.velocity.y -= 7.0 * STEP;
        chip.velocity *= drag;
        let floor = chip.size * 0.5;
        if chip.position.y + chip.velocity.y * STEP < floor {
            let arriving = chip.velocity.y.max(before);
            chip.position.y = floor;
            chip.velocity.y = if arriving < -0.2 { arriving * -0.35 } else { 0.0 };
        }
        chip.position += chip.velocity * STEP;
        chip.age += STEP;
    }
}

fn step_swarm(motes: &mut [Record], time: f32) {
    let drag = (-0.3 * STEP).exp();
    for mote in motes {
        let Vec3 { x, y, z } = mote.position;
        let field = (Vec3::new(y, z, x) * Vec3::from(FREQUENCIES) + time).map(f32::sin) * 2.0
            - mote.position * 0.5;
        mote.velocity = (mote.velocity + field * STEP) * drag;
        mote.position += mote.velocity * STEP;
        mote.age += STEP;
    }
}

/// Positions, then velocities, of sixteen motes.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tile([[f32; 16]; 6]);

#[inline(always)]
fn step_tiles<S: Simd>(simd: S, tiles: &mut [Tile], time: f32) {
    use std::f32::consts::{FRAC_1_PI, PI};
    let drag = (-0.3 * STEP).exp();
    for Tile(tile) in tiles {
        let old = [
            f32x16::load_array(simd, tile[0]),
            f32x16::load_array(simd, tile[1]),
            f32x16::load_array(simd, tile[2]),
        ];
        for axis in 0..3 {
            let phase = old[(axis + 1) % 3].mul_add(FREQUENCIES[axis], time);
            let turns = phase.mul_add(FRAC_1_PI, 12_582_912.0);
            let near = (turns - 12_582_912.0).mul_add(-PI, phase);
            let square = near * near;
            let tail = square
                .mul_add(2.600_055e-6, -1.980_661_5e-4)
                .mul_add(square, 0.008_333_017)
                .mul_add(square, -0.166_666_57);
            let sine = f32x16::from_bits(
                (tail * square).mul_add(near, near).to_bits() ^ (turns.to_bits() << 31),
            );
            let field = sine.mul_add(2.0, old[axis] * -0.5);
            let velocity = field.mul_add(STEP, f32x16::load_array(simd, tile[3 + axis])) * drag;
            tile[axis] = velocity.mul_add(STEP, old[axis]).to_array();
            tile[3 + axis] = velocity.to_array();
        }
    }
}

/// Nanoseconds for each particle and step, over the first `steps` from a fresh start.
fn per_particle<T>(
    count: u32,
    steps: u32,
    mut fresh: impl FnMut() -> T,
    mut step: impl FnMut(&mut T, f32),
) -> f64 {
    let milliseconds = repeated(|| {
        let mut state = fresh();
        once(|| {
            for nth in 0..steps {
                step(black_box(&mut state), nth as f32 * STEP);
            }
        })
    });
    milliseconds * 1e6 / f64::from(count) / f64::from(steps)
}

fn ours(text: &str, count: u32, steps: u32) -> f64 {
    let fresh = || {
        let mut fx = start(text, None, Backend::Cpu, count);
        fx.update(0.0);
        fx
    };
    per_particle(count, steps, fresh, |fx, _| fx.update(DT))
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

pub fn run() {
    let plain = "a loop over 64-byte records";
    let level = Level::new();
    println!("with {level:?}");
    on_threads(1, || {
        let chips = records(&mut start(CHIPS, None, Backend::Cpu, 1500));
        let theirs = per_particle(1500, 120, || chips.clone(), |chips, _| step_chips(chips));
        compare("1,500 bouncing chips", "ns", ours(CHIPS, 1500, 120), (plain, theirs), Some(3.0));

        let (motes, swarm) =
            (records(&mut start(SWARM, None, Backend::Cpu, 100_000)), ours(SWARM, 100_000, 20));
        let theirs =
            per_particle(100_000, 20, || motes.clone(), |motes, time| step_swarm(motes, time));
        compare("a swarm of 100,000", "ns", swarm, (plain, theirs), Some(5.0));
        let column = |motes: &[Record], axis| {
            std::array::from_fn(|lane| if axis < 3 { motes[lane].position[axis] } else { 0.0 })
        };
        let tiles: Vec<_> = motes
            .chunks(16)
            .map(|motes| Tile(std::array::from_fn(|axis| column(motes, axis))))
            .collect();
        let theirs = per_particle(
            100_000,
            20,
            || tiles.clone(),
            |tiles, time| dispatch!(level, simd => step_tiles(simd, tiles, time)),
        );
        compare("a swarm of 100,000", "ns", swarm, ("vectorised by hand", theirs), Some(0.5));
    });
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
    let [one, many] =
        [1, threads].map(|threads| on_threads(threads, || ours(SWARM, 1_000_000, 20)));
    compare(
        &format!("a swarm of 1 M, on {threads} threads"),
        "ns",
        many,
        ("on one", one),
        (threads == 8).then_some(5.0),
    );
}
