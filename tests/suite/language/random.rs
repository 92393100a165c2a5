//! Random values: their spread, and what they depend on.

use mizzle::glam::DVec3;
use mizzle::{Backend, Particle, Spawn};

use crate::rig::{BOTH, Rig, assert_at, assert_near, pack};

#[test]
fn random_places_are_uniform_and_agree_on_both_back_ends() {
    type Test = fn(DVec3) -> bool;
    // Each place, what holds for all of its points, and what holds for half of them.
    let cases: [(&str, Test, Test); 12] = [
        (
            "rand((1, 2, 3), (2, 4, 6))",
            |p| p.cmpge([1.0, 2.0, 3.0].into()).all() && p.z < 6.0,
            |p| (p.x < 1.5) == (p.y < 3.0),
        ),
        ("in_box((1, 2, 3))", |p| p.abs().cmple([1.0, 2.0, 3.0].into()).all(), |p| p.z.abs() < 1.5),
        ("on_sphere(2)", |p| (p.length() - 2.0).abs() < 1e-4, |p| p.x.abs() < 1.0),
        ("in_sphere(2)", |p| p.length() < 2.0001, |p| p.length().powi(3) < 4.0),
        ("on_ring(2)", |p| p.y == 0.0 && (p.length() - 2.0).abs() < 1e-4, |p| p.x > p.z),
        ("in_disc(2)", |p| p.y == 0.0 && p.length() < 2.0001, |p| p.length_squared() < 2.0),
        (
            "cone((3, 0, 0), 60deg)",
            |p| p.x > 0.4999 && (p.length() - 1.0).abs() < 1e-4,
            |p| p.x > 0.75,
        ),
        ("in_box_xy((1, 2))", |p| p.z == 0.0 && p.y.abs() <= 2.0, |p| p.y.abs() < 1.0),
        (
            "on_ring_xy(2) + in_disc_xy(0.1)",
            |p| p.z == 0.0 && (p.length() - 2.0).abs() < 0.1001,
            |p| p.x > p.y,
        ),
        ("cone_xy((0, 1, 0), 60deg)", |p| p.z == 0.0 && p.y > 0.4999, |p| p.x.abs() < 0.5),
        (
            "(pick(1, 2, 3, 4), if chance(0.5) { 1 } else { 0 }, 0)",
            |p| [1.0, 2.0, 3.0, 4.0].contains(&p.x),
            |p| (p.x < 3.0) == (p.y == 1.0),
        ),
        (
            "(hash(index), hash(index, 1), hash(index, 0, 1))",
            |p| p.max_element() < 1.0,
            |p| p.y < p.z,
        ),
    ];
    let emitters = cases.iter().zip(0..).map(|((place, ..), nth)| {
        format!("emitter e{nth} {{ burst = 2500; born {{ position = {place} }} }}\n")
    });
    let text: String = emitters.collect();
    let [cpu, gpu] = BOTH.map(|backend| Rig::started(&text, backend).report().emitters);
    assert_eq!([cpu.len(), gpu.len()], [cases.len(); 2]);
    for (((place, always, half), cpu), gpu) in cases.iter().zip(cpu).zip(gpu) {
        println!("{place}");
        assert_eq!([cpu.particles.len(), gpu.particles.len()], [2500; 2]);
        assert!(cpu.particles.iter().all(|it| always(it.position)));
        assert_near(
            cpu.particles.iter().filter(|it| half(it.position)).count() as f64,
            1250.0,
            90.0,
        );
        cpu.particles
            .iter()
            .zip(&gpu.particles)
            .for_each(|(a, b)| assert_at(a.position, b.position.into(), 1e-3));
    }
}

#[test]
fn an_edit_does_not_reshuffle_the_other_values() {
    let before = "emitter a { burst = 9; born { size = rand(); velocity = on_sphere() } }";
    let after = "// More.\nemitter first { burst = 3 }\nemitter a {\n burst = 9\n born {\n alpha = rand()\n velocity = on_sphere()\n size = rand() } }";
    let [before, after] =
        [before, after].map(|text| Rig::started(text, Backend::Cpu).particles("a"));
    assert_eq!([before.len(), after.len()], [9; 2]);
    assert!(
        before
            .iter()
            .zip(&after)
            .all(|(a, b)| (a.size, a.velocity) == (b.size, b.velocity) && b.alpha != b.size)
    );
}

#[test]
fn a_value_changes_as_often_as_the_place_that_it_is_written_in() {
    let text = "let shared = rand()
        emitter a { burst = 2; let own = rand()
            update { size = shared; alpha = own; angle = rand(); for i in 0..2 { color = (color.y, rand(), 0) } } }";
    for backend in BOTH {
        let mut rig = Rig::new(&pack(text), backend);
        [1, 2, 1].into_iter().for_each(|seed| _ = rig.start(Spawn::default().seed(seed)));
        let [first, second] = [(); 2].map(|()| rig.steps(1).particles("a"));
        let values = |it: &Particle| [it.size, it.alpha, it.angle];
        let same = |a, b| [0, 1, 2].map(|i| values(a)[i] == values(b)[i]);
        assert_eq!(same(&first[0], &second[0]), [true, true, false]);
        assert_eq!(same(&first[0], &first[1]), [true, false, false]);
        assert_eq!(same(&first[0], &first[2]), [false; 3]);
        assert_eq!(same(&first[0], &first[4]), [true; 3]);
        assert_ne!(first[0].color.x, first[0].color.y);
    }
}
