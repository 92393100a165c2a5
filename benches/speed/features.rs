//! Each feature at three sizes, on both back ends. Cost should grow no faster than the count.

use mizzle::Backend;

use crate::measure::{GPU, cost, sizes, start};

const LIVE: &str = "param live = 1 in 0..100_000_000\n";

fn rows(name: &str, text: &str, warm_up: f64, draw: bool) {
    for backend in [Backend::Cpu, Backend::Gpu] {
        for count in sizes([100, 10_000, 1_000_000]) {
            // The CPU feeds every point of every trail, which no game would ask of it at this size.
            if (name, backend, count) != ("trail", Backend::Cpu, 1_000_000) {
                let mut fx = start(&format!("{LIVE}{text}"), Some(&GPU), backend, count);
                cost(&mut fx, warm_up, draw).print(&format!("{name}, {backend}"));
            }
        }
    }
}

fn emitter(update: &str, draw: &str) -> String {
    format!("emitter a {{ count = live; born {{ size = 0.02; position = in_sphere(4) + (0, 2, 0); velocity = on_sphere(1) }}
        update {{ {update} }}; {draw} }}")
}

pub fn kinds() {
    for (name, draw) in [
        ("sprite", "sprite {}"),
        ("sprite, sorted", "sprite { blend = over }"),
        ("sprite, translucent", "sprite { blend = translucent }"),
        ("sprite, lit and soft", "sprite { lit = true; soft = 0.5 }"),
        ("streak", "streak {}"),
        ("ring", "ring {}"),
        ("trail", "trail { history = 0.1 }"),
        (
            "ribbon",
            "ribbon { position = (cos(index * 0.01), index / live, sin(index * 0.01)) * 3 }",
        ),
        ("mesh", "mesh { lit = true; rotation = velocity * age }"),
        ("points", "points {}"),
    ] {
        rows(name, &emitter("attract((0, 2, 0))", &format!("draw {draw}")), 0.2, true);
    }
}

/// `live` children a second, from a tenth as many parents.
pub fn emit() {
    let child =
        "emitter b { born { velocity = parent.velocity + on_sphere() }; update { gravity() } }";
    let dying =
        "emitter a { rate = live / 10; born { velocity = on_sphere() }; died { emit(b, 10) } }";
    let trailing = "emitter a { count = live / 10; born { velocity = on_sphere() }; update { emit(b, 10 * dt) } }";
    rows("emit at death", &format!("{dying}\n{child}"), 2.2, false);
    rows("emit in flight", &format!("{trailing}\n{child}"), 1.2, false);
}

pub fn library() {
    rows("curl", &emitter("velocity = curl(position + time)", ""), 0.0, false);
    let flock = emitter("deposit(flow, velocity); accelerate(flow.mean(position) - velocity)", "");
    let grid = "grid flow { cells = (32, 32, 32); low = (-8, -6, -8); high = (8, 10, 8) }";
    rows("grid", &format!("{grid}\n{flock}"), 0.0, false);
    rows(
        "collide",
        &emitter("gravity(); collide(min(ground(), sphere((0, 0, 0), 1), box((2, 0, 0), 1)))", ""),
        0.0,
        false,
    );
}
