//! A pack on screen. `Gpu` and `Stage` stand in for a game's own device and renderer.

use mizzle::stage::{Backdrop, Gpu, Shot, Stage, TARGET};
use mizzle::{Effects, Pack, Spawn, Tier};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu @ Gpu { adapter, device, queue, .. } = &Gpu::open()?;
    let pack = Pack::load("effects/arena")?;
    let mut fx = Effects::new(device, &pack, Tier::detect(adapter, device), TARGET)?;
    fx.trigger("hit", Spawn::at([0.0, 1.4, 0.0]).with("power", 30.0))?;

    fx.update(0.1);
    let mut encoder = device.create_command_encoder(&Default::default());
    fx.prepare(queue, &mut encoder);
    let mut stage = Stage::new(device, Backdrop::Arena);
    stage.render(device, queue, &mut encoder, &Shot::default(), |encoder, view| {
        fx.render(queue, encoder, view).expect("the stage's views fit `TARGET`");
    })?;
    queue.submit([encoder.finish()]);
    Ok(stage.capture(gpu)?.save("hit.png")?)
}
