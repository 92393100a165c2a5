//! The effects that ship: compiling them, editing them, and what they cost in play.

use mizzle::stage::{Backdrop, Gpu, Shot, Stage, TARGET};
use mizzle::{Backend, Detail, Effects, Loader, Options, Pack, Player, Script, Spawn};

use crate::measure::{DT, GPU, compare, cost, gpu_spans, once, repeated, shot};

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
        println!("checking {count} effects on four tiers: {checking:.0} ms on one thread");
    }
}

/// Records a frame, and waits until the device has drawn it.
fn show(fx: &mut Effects, stage: &mut Stage) {
    let Gpu { device, queue, .. } = &*GPU;
    let (mut encoder, shot) =
        (device.create_command_encoder(&Default::default()), Shot { size: [320, 180], ..shot() });
    fx.prepare(queue, &mut encoder);
    stage
        .render(device, queue, &mut encoder, &shot, |encoder, view| {
            fx.render(queue, encoder, view).unwrap()
        })
        .unwrap();
    queue.submit([encoder.finish()]);
    GPU.wait().unwrap();
}

/// From new text to the finished frame that shows it. The frame is small, to leave out filling it.
pub fn editing() {
    let (pack, rain) = (arena(), ARENA[3].1);
    let (mut fx, mut stage) =
        (running(&pack, Options::default()), Stage::new(&GPU.device, &GPU.queue, Backdrop::Black));
    let mut edits = 0;
    for (work, structural) in [("an edited number", false), ("a change of structure", true)] {
        let milliseconds = repeated(|| {
            edits += 1;
            // No cache of the driver's has seen this shader, even in an earlier run.
            let novelty = std::process::id() * 1000 + edits;
            let line = match structural {
                true => format!("let n{novelty} = rand(); velocity.x += n{novelty} * dt"),
                false => format!("velocity.x += {edits} * 0.001"),
            };
            let text = rain.replacen("update {", &format!("update {{ {line}\n"), 1);
            once(|| {
                fx.reload(&pack.with_file("rain.fx", text).unwrap()).unwrap();
                fx.update(DT);
                show(&mut fx, &mut stage);
            })
        });
        println!("{work:<34}{milliseconds:>10.3} ms");
    }
    let mut player = Player::new(&mut fx, Script::Scene("brawl".into()), 0, Vec::new()).unwrap();
    let end = player.scene().duration;
    let scrub = repeated(|| {
        player.seek(&mut fx, 0.0).unwrap();
        once(|| {
            player.seek(&mut fx, end).unwrap();
            show(&mut fx, &mut stage);
        })
    });
    println!("scrubbing to the brawl's end       {scrub:>9.3} ms");
}

/// Drawing alone, with time standing still.
fn drawing(fx: &mut Effects, shot: &Shot) -> f64 {
    let Gpu { device, queue, .. } = &*GPU;
    let mut stage = Stage::new(device, queue, Backdrop::Black);
    let spans = gpu_spans(|encoder, timer| {
        fx.prepare(queue, encoder);
        let draw = |encoder: &mut mizzle::wgpu::CommandEncoder, view: &mizzle::View| {
            timer.mark(encoder);
            fx.render(queue, encoder, view).unwrap();
            timer.mark(encoder);
        };
        stage.render(device, queue, encoder, shot, draw).unwrap();
    });
    spans[0]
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
        (0..4).for_each(|_| fx.update(DT));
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
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        let frame = once(|| {
            fx.update(DT);
            fx.prepare(&GPU.queue, &mut encoder);
        });
        GPU.queue.submit([encoder.finish()]);
        frame * 1e6 / alive as f64
    });
    println!("a KO's step and uploads, on the CPU {each:>8.3} ns a particle");
}
