//! Edits reach running instances, and never blank them.

use mizzle::pack::Watcher;
use mizzle::{Backend, Pack, Spawn};

use crate::plumbing::png;
use crate::rig::{BOTH, Rig, assert_at, assert_near, on_both, pack};

#[test]
fn an_edited_number_reaches_every_instance_and_builds_no_shader() {
    let text = |speed, red| {
        format!(
            "emitter a {{ rate = 60; born {{ life = 5 }}; update {{ velocity.x = {speed} }}; draw sprite {{ color = ({red}, 1, 1) }} }}"
        )
    };
    for backend in BOTH {
        let mut rig = Rig::new(&pack(&text(1.0, 1.0)), backend);
        (0..3).for_each(|y| _ = rig.start(Spawn::at([0.0, y as f32, 0.0])));
        let (built, before) = (rig.steps(61).fx.usage().pipelines_built, rig.picture().sum());
        rig.reload(&text(0.0, 3.0));
        assert_near(rig.picture().sum().x / before.x, 3.0, 0.02);
        let particles = rig.steps(60).particles("a");
        assert_eq!((particles.len(), rig.fx.usage().pipelines_built), (3 * 121, built));
        particles
            .iter()
            .filter(|it| it.index == 0)
            .for_each(|it| assert_near(it.position.x, 1.0, 1e-4));
    }
}

#[test]
fn live_particles_carry_on_through_changes_of_storage() {
    let text = |settings: &str, update: &str| {
        format!("emitter a {{ rate = 60; {settings}; born {{ life = 99; velocity.x = 1; emit(b) }}; update {{ {update} }} }}
            emitter b {{ {settings}; born {{ life = 99; velocity.y = 1 }}; update {{ {update} }} }}")
    };
    on_both(&text("priority = 0", ""), |rig| {
        rig.steps(30);
        let edits = [
            ("capacity = 700", ""),
            ("attr heat = 7", "heat += 1"),
            ("priority = 0", "velocity.z = 0; if size > 9 { die() }"),
            ("priority = 0", ""),
        ];
        for ((settings, update), steps) in edits.into_iter().zip((30..).step_by(10)) {
            rig.reload(&text(settings, update));
            for (name, axis) in [("a", 0), ("b", 1)] {
                let particles = rig.particles(name);
                assert!(
                    particles.iter().map(|it| it.index).eq(0..steps),
                    "{name} after `{update}`"
                );
                for particle in &particles {
                    assert_near(
                        particle.position[axis],
                        f64::from(steps - 1 - particle.index) / 60.0,
                        1e-4,
                    );
                    assert_near(particle.age, particle.position[axis], 1e-4);
                    particle
                        .custom
                        .iter()
                        .for_each(|(_, heat)| assert_eq!(heat.components(), [7.0]));
                }
            }
            rig.steps(10);
        }
    });
}

#[test]
fn an_edit_to_born_reaches_a_standing_population_and_leaves_the_rest() {
    let text = |count, speed| {
        format!("emitter a {{ count = {count}; born {{ position.x = index; velocity.y = {speed} }}; update {{ velocity.y *= 1 }} }}
            emitter other {{ count = 5; update {{ position += on_sphere() }} }}")
    };
    on_both(&text(10, 1), |rig| {
        let other = rig.steps(60).particles("other");
        rig.reload(&text(20, 3));
        assert_eq!(rig.particles("other"), other);
        let particles = rig.particles("a");
        assert_eq!(particles.len(), 20);
        assert_at(particles[4].position, [4.0, 1.0, 0.0], 1e-4);
        assert!(particles.iter().all(|it| it.velocity.y == 3.0));
    });
}

#[test]
fn a_new_emitter_stands_where_it_would_have_been() {
    let old = "param speed = 1\nemitter a { burst = 1; born { life = 9 } }";
    for backend in BOTH {
        let mut rig = Rig::new(&pack(old), backend);
        rig.start(Spawn::default().with("speed", 4));
        rig.steps(30).reload(&format!(
            "param first = (1, 2)\n{old}\nemitter b {{ burst = 1; born {{ velocity.x = speed }} }}"
        ));
        assert_at(rig.particles("b")[0].position, [2.0, 0.0, 0.0], 1e-4);
    }
}

#[test]
fn a_bad_or_half_written_file_keeps_the_last_good_effect_on_every_tier() {
    let good = "param p = 1\nemitter a { count = tier(ultra: 9, low: 3); born { velocity.x = 1 } }";
    let mut rig = Rig::started(good, None);
    for broken in ["", &good[..12], &good[..40], &good.replace("velocity", "velocty")] {
        assert!(rig.steps(1).fx.reload(&pack(broken)).is_err(), "{broken}");
        assert_eq!(rig.counts("a")[0], 9);
    }
    assert!(rig.fx.set_tier(rig.fx.pack().tiers()[3].clone()).is_err());
    assert_eq!(rig.counts("a")[0], 3);
    rig.reload(&good.replace('3', "4"));
    assert_eq!(rig.counts("a")[0], 4);
}

#[test]
fn saving_an_effect_a_used_file_or_a_texture_changes_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join("saving.tmp"), bytes).unwrap();
        std::fs::rename(folder.path().join("saving.tmp"), folder.path().join(name)).unwrap();
    };
    let png = |color| png(image::RgbaImage::from_pixel(2, 2, image::Rgba::<u8>(color)));
    let effect = |size| {
        format!(
            "use \"tone.fx\"\nemitter a {{ count = 1; draw sprite {{ size = {size}; shade {{ color = sample(\"a.png\", uv) * tone }} }} }}"
        )
    };
    save("test.fx", effect(1).as_bytes());
    save("tone.fx", b"let tone = 1");
    save("a.png", &png([255, 0, 0, 255]));
    let (wake, woken) = std::sync::mpsc::channel();
    let mut rig = Rig::new(&Pack::load(folder.path()).unwrap(), Backend::Gpu);
    let watcher = Watcher::new(folder.path(), move || _ = wake.send(())).unwrap();
    rig.start(Spawn::default());
    for (name, bytes, light) in [
        ("test.fx", effect(2).into_bytes(), [400.0, 0.0, 0.0]),
        ("tone.fx", "let tone = 2".into(), [800.0, 0.0, 0.0]),
        ("a.png", png([0, 0, 255, 255]), [0.0, 0.0, 800.0]),
    ] {
        save(name, &bytes);
        while rig.picture().sum().to_array() != light {
            woken.recv_timeout(std::time::Duration::from_secs(30)).expect(name);
            watcher.poll().into_iter().for_each(|pack| rig.fx.reload(&pack.unwrap()).unwrap());
        }
    }
}

#[test]
fn an_edit_into_or_out_of_a_closed_form_leaves_particles_where_they_belong() {
    let text = |more| {
        format!(
            "emitter a {{ rate = 60; born {{ velocity.y = 3 }}; update {{ gravity(); {more} }} }}"
        )
    };
    on_both(&text(""), |rig| {
        let before = rig.steps(90).particles("a");
        for more in ["collide(ground(-50))", ""] {
            rig.reload(&text(more));
            let after = rig.particles("a");
            assert_eq!(after.len(), 60);
            before
                .iter()
                .zip(&after)
                .for_each(|(a, b)| assert_at(b.position, a.position.into(), 1e-4));
        }
    });
}
