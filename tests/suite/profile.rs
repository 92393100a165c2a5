//! Overdraw, and the cost of each emitter.

use std::{sync::mpsc, thread, time::Duration};

use mizzle::{
    Backend,
    stage::{Backdrop, Gpu, HEAT_SCALE, Profiler, Stage, Timer},
    wgpu,
};

use crate::rig::{Rig, assert_near, front_view, on_both};

/// In the front view, squares of 20 by 20 pixels, side by side. `place` keeps each a whole quad.
const SQUARES: &str = "
fn square(corner) { position += (corner, 0) }
emitter clear {
    count = 4
    born { position.x = -1.6 }
    update { velocity.z += sin(position.z) * dt }
    draw sprite { blend = translucent; alpha = 0.01; place { square(corner) } }
}
emitter coarse {
    count = 8
    born { position.x = 1.6 }
    draw sprite { resolution = 0.5; place { square(corner) } }
}";

#[test]
fn overdraw_counts_shaded_pixels_and_can_be_switched_off() {
    on_both(SQUARES, |rig| {
        let plain = rig.picture();
        rig.fx.set_overdraw(true);
        let counts = rig.picture();
        assert_eq!([-1.6, 0.0, 1.6].map(|x| counts.at(x, 0.0).x), [4.0, 0.0, 2.0]);
        rig.fx.set_overdraw(false);
        assert_eq!(rig.picture(), plain);
    });
}

#[test]
fn the_heat_map_has_the_colours_of_its_scale() {
    let Rig { gpu, mut fx, .. } = Rig::started(SQUARES, Backend::Cpu);
    let mut stage = Stage::new(&gpu.device, Backdrop::Overdraw);
    fx.set_overdraw(true);
    stage.submit_frame(&gpu, &mut fx, &front_view(), None).unwrap();
    let picture = stage.capture(&gpu).unwrap();
    let row = [16, 32, 48].map(|x| picture.get_pixel(x, 32).0[..3].to_vec());
    assert_eq!(row, [HEAT_SCALE[2], [0; 3], HEAT_SCALE[1]]);
}

#[test]
fn each_emitter_is_measured_alone() {
    on_both(SQUARES, |rig| {
        rig.fx.set_shown("test", "coarse", false);
        let mut profiler = Profiler::new(&rig.gpu);
        let costs =
            profiler.measure(&rig.gpu, &mut rig.fx, &front_view(), |fx| fx.update(1.0 / 60.0));
        let [clear, coarse] = &costs.unwrap()[..] else { panic!("there are two emitters") };
        assert_eq!([&clear.name, &coarse.name], ["clear", "coarse"]);
        assert_near(clear.pixels, 4.0 * 400.0, 4.0);
        assert_near(coarse.pixels, 8.0 * 100.0, 4.0);
        assert!(clear.cpu_ms > 0.0 && clear.gpu_draw_ms.is_none_or(|ms| ms > 0.0));
        let has_kernels = rig.emitter("clear").backend == Backend::Gpu;
        assert!(clear.gpu_sim_ms.is_none_or(|ms| (ms > 0.0) == has_kernels));
        assert_eq!(rig.picture().at(1.6, 0.0).x, 0.0, "what was hidden stays hidden");
    });
}

#[test]
fn a_timer_waits_for_a_result_that_another_thread_is_delivering() {
    let gpu = Gpu::open().unwrap();
    let mut timer = Timer::new(&gpu.device, &gpu.queue).unwrap();
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.clear_buffer(&buffer, 0, None);
    // This callback comes before the timer's, and holds up the thread that runs them both.
    let (entered, has_entered) = mpsc::channel();
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| {
        entered.send(()).unwrap();
        thread::sleep(Duration::from_millis(100));
    });
    (0..2).for_each(|_| timer.mark(&mut encoder));
    timer.resolve(&mut encoder);
    thread::scope(|scope| {
        scope.spawn(|| {
            gpu.queue.submit([encoder.finish()]);
            gpu.wait().unwrap();
        });
        has_entered.recv().unwrap();
        assert_eq!(timer.wait(&gpu).unwrap().len(), 1);
    });
}
