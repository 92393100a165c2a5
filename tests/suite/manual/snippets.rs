//! The manual's Rust, word for word, with the game that it assumes around it. It is only compiled.

use mizzle::glam::{Vec2, Vec3};
use mizzle::pack::Watcher;
use mizzle::wgpu::{
    Adapter, CommandEncoder, ComputePass, Device, Queue, TextureFormat, TextureView,
    TextureFormat::Depth32Float,
};
use mizzle::{
    Camera, Effects, Handle, Lighting, Link, Loaded, Loader, Motion, Options, Pack, Renderer, Simulation,
    Spawn, Target, Tier, View,
};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

struct Game<'a> {
    adapter: Adapter,
    device: Device,
    queue: Queue,
    encoder: CommandEncoder,
    target: Target,
    view: View<'a>,
    point: Vec3,
    frame_seconds: f64,
}

const _: fn(Game) -> Outcome = |game| {
    let Game { adapter, device, queue, mut encoder, target, view, point, frame_seconds } = game;
    let mut fx = Effects::new(&device, &Pack::load("arena.fxpack")?, Tier::detect(&adapter, &device), target)?;
    fx.trigger("hit", Spawn::at(point).with("power", 18.0))?;

    fx.update(frame_seconds);
    fx.prepare(&queue, &mut encoder);
    fx.render(&queue, &mut encoder, &view)?;
    Ok(())
};

const _: fn(Game, TextureFormat, [TextureView; 2], Lighting) -> Outcome =
|game, format, [color, depth], lighting| {
    let Game { adapter, device, queue, mut encoder, point, frame_seconds, .. } = game;
    let camera = game.view.camera;
    let pack = Pack::load("arena.fxpack")?;     // or a folder, or Pack::from_bytes
    let target = Target { color: format, depth: Some(Depth32Float), samples: 1, reversed_depth: false };
    let mut fx = Effects::new(&device, &pack, Tier::detect(&adapter, &device), target)?;

    fx.trigger("hit", Spawn::at(point).with("power", 18.0))?;

    // Once a frame, after your opaque scene:
    fx.update(frame_seconds);
    fx.prepare(&queue, &mut encoder);
    fx.render(&queue, &mut encoder, &View { camera, color: &color, depth: Some(&depth), lighting: &lighting })?;
    Ok(())
};

const _: fn(Game, Pack, Tier) -> Outcome<Option<Effects>> = |Game { device, target, .. }, pack, tier| {
    let draw_bar = |share: f32| println!("{share}");
    let mut fx = None;
    let mut loading = Loader::new(Some(&device), Some(target), Options::default()).start(&pack, &tier);

    // Once a frame:
    match loading.poll() {
        Some(loaded) => fx = Some(Effects::from_loaded(loaded.strict()?)),
        None => draw_bar(loading.progress()),
    }
    Ok(fx)
};

const _: fn(Game, Loaded) -> Outcome = |Game { queue, mut encoder, view, frame_seconds, .. }, loaded| {
    let (mut simulation, mut renderer) = (Simulation::new(&loaded), Renderer::new(&loaded));

    // On the game's thread:
    simulation.update(frame_seconds);
    let frame = simulation.frame();

    // On the render thread:
    renderer.prepare(frame, &queue, &mut encoder);
    renderer.render(&queue, &mut encoder, &view)?;
    Ok(())
};

const _: fn(Game, Effects, TextureView, [Camera; 2]) -> Outcome =
|Game { queue, mut encoder, view, .. }, mut fx, vectors, [camera, previous]| {
    let (offset_in_pixels, size) = (Vec2::splat(0.25), [1920, 1080]);
    let view = View { camera: camera.jittered(offset_in_pixels, size), ..view };
    fx.render_with_motion(&queue, &mut encoder, &view, Motion { vectors: &vectors, camera, previous })?;
    Ok(())
};

const _: fn(Effects, Handle, ComputePass) -> Outcome<String> = |mut fx, handle, mut pass| {
    let link = fx.link(handle, "crumbs", 4096)?;            // read up to 4,096 slots; 0 only emits
    let source = Link::wgsl(1) + include_str!("bites.wgsl"); // group 1, with the layout Link::layout(&device)
    pass.set_bind_group(1, link.group(), &[]);
    Ok(source)
};

const _: fn(Vec<u8>) -> Outcome = |downloaded| {
    let pack = Pack::load("effects/duel")?;             // a folder, a .fxpack or one effect file
    std::fs::write("duel.fxpack", pack.to_archive()?)?;
    let pack = Pack::from_bytes(&downloaded)?;
    Ok(mizzle::check(&pack)?)
};

trait Window: Send + Sync {
    fn request_redraw(&self);
}

const _: fn(&str, &'static dyn Window) -> Outcome<Pack> = |path, window| {
    let watcher = Watcher::new(path, || window.request_redraw())?;   // before loading, so that no save is missed
    let mut pack = Pack::load(path)?;

    // In each frame:
    match watcher.poll() {
        Some(Ok(newer)) => pack = newer,
        Some(Err(errors)) => eprintln!("{errors}"),
        None => {}
    }
    Ok(pack)
};
