//! The effects that ship: compiling them, and what they cost in play.

use mizzle::stage::{Shot, TARGET};
use mizzle::{Backend, Detail, Effects, Loader, Options, Pack, Spawn};

use crate::measure::{DT, GPU, advance, compare, cost, drawing, once, repeated, shot};

/// Built in, so that the binary runs anywhere.
const ARENA: [(&str, &str); 8] = {
    macro_rules! files {
        ($($path:literal),*) => { [$(($path, include_str!(concat!("../../effects/arena/", $path)))),*] };
    }
    files!(
        "pack.ron",
        "tiers.ron",
        "scenes/brawl.ron",
        "rain.fx",
        "fog.fx",
        "hit_sparks.fx",
        "block_sparks.fx",
        "ko_blowout.fx"
    )
};

pub fn arena() -> Pack {
    Pack::from_files(ARENA).unwrap()
}

fn running(pack: &Pack, options: Options) -> Effects {
    let loader = Loader::new(Some(&GPU.device), Some(TARGET), options);
    Effects::from_loaded(loader.load(pack, &pack.tiers()[0]).strict().unwrap())
}

pub fn compiling() {
    let thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (path, text) in ARENA.into_iter().filter(|(path, _)| path.ends_with(".fx")) {
        let pack = Pack::from_files([(path, text)]).unwrap();
        let load = || {
            once(|| {
                drop(
                    Loader::new(None, None, Options::default())
                        .load(&pack, &pack.tiers()[0])
                        .strict()
                        .unwrap(),
                )
            })
        };
        println!(
            "{path:<34}{:>10.3} ms to parse, compile and make recipes",
            thread.install(|| repeated(load))
        );
    }
    for count in [50, 500] {
        let effect = |nth: usize| (format!("effect{nth}.fx"), ARENA[3 + nth % 5].1);
        let pack = Pack::from_files((0..count).map(effect)).unwrap();
        let checking = thread.install(|| once(|| mizzle::check(&pack).unwrap()));
        let packing = thread.install(|| once(|| drop(pack.to_archive().unwrap())));
        println!(
            "{count} effects, on one thread: checking on four tiers {checking:.0} ms, archiving {packing:.0} ms"
        );
    }
}

pub fn playing() {
    // The game's own camera.
    let shot = Shot {
        eye: [0.0, 8.7, 14.0].into(),
        look: [0.0, 1.1, 0.0].into(),
        fov_degrees: 50.0,
        ..shot()
    };
    let mut fx = running(&arena(), Options::default());
    cost(&mut fx, 2.0, false).print("rain and fog");
    fx.trigger("ko", Spawn::at([0.0, 1.2, 0.0])).unwrap();
    let moments = (0..8).map(|_| {
        advance(&mut fx, 4.0 * DT);
        drawing(&mut fx, &shot)
    });
    println!("drawing all, at a KO's height      {:>9.3} ms", moments.fold(0.0, f64::max));

    let fog = |text: &str| {
        let mut fx = running(&Pack::from_files([("fog.fx", text)]).unwrap(), Options::default());
        fx.spawn("fog", Spawn::default()).unwrap();
        drawing(&mut fx, &shot)
    };
    let whole = ARENA[4].1.replace("resolution = 0.25", "resolution = 1");
    compare(
        "drawing the fog",
        "ms",
        fog(ARENA[4].1),
        ("at full resolution", fog(&whole)),
        Some(8.0),
    );

    let knockout = Pack::from_files([ARENA[7]]).unwrap();
    let mut fx = running(&knockout, Options { backend: Some(Backend::Cpu), ..Options::default() });
    let each = repeated(|| {
        fx.clear();
        fx.trigger("ko_blowout", Spawn::at([0.0, 1.2, 0.0])).unwrap();
        let alive = GPU.report(&mut fx, Detail::Counts).unwrap().alive();
        let update = once(|| fx.update(DT));
        let frame = update + GPU.submit_steps(&mut fx, None).prepare_time.as_secs_f64() * 1e3;
        frame * 1e6 / alive as f64
    });
    println!("a KO's step and uploads, on the CPU {each:>8.3} ns a particle");
}
