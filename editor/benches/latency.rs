//! From a changed text, or a scrub, to the finished frame that shows it: the arena's brawl at
//! 1920x1080 on ultra, alone and in a pack of 500 effects. `cargo bench -p mizzle-editor`; a width
//! after `--` makes it smaller.

use std::{error::Error, fs, path::Path, sync::Arc, time::Instant};

use mizzle::stage::{Backdrop, Gpu};
use mizzle_editor::{
    files::{Project, Setup, Splice},
    preview::Preview,
};

const EFFECT: &str = "rain.fx";
const ROUNDS: u32 = 21;

struct Bench {
    gpu: Gpu,
    project: Project,
    preview: Preview,
    size: [u32; 2],
}

impl Bench {
    fn frame(&mut self) -> Result<(), Box<dyn Error>> {
        self.preview.frame(self.project.pack(), self.project.revision(), 1.0 / 60.0, self.size);
        if let Some(error) = self.preview.main_view().errors().next() {
            return Err(error.clone().into());
        }
        Ok(self.gpu.wait()?)
    }

    /// Prints how long it takes from each round's `change` to a frame of the new text.
    fn time(
        &mut self,
        title: &str,
        target_ms: f64,
        mut change: impl FnMut(&mut Self, u32),
    ) -> Result<(), Box<dyn Error>> {
        let (mut times, mut blank_frames) = (Vec::new(), 0);
        for round in 0..ROUNDS {
            while self.preview.main_view().is_compiling() {
                self.frame()?;
            }
            let started = Instant::now();
            change(self, round);
            loop {
                self.frame()?;
                blank_frames += u32::from(self.preview.main_view().report.alive() == 0);
                if self.preview.main_view().is_up_to_date() {
                    break;
                }
            }
            times.push(started.elapsed().as_secs_f64() * 1e3);
        }
        times.sort_by(f64::total_cmp);
        let median = times[times.len() / 2];
        let worst = times[times.len() - 1];
        println!(
            "{title:<22} median {median:8.2} ms   worst {worst:8.2} ms   target {target_ms:2} ms   {blank_frames} empty frames"
        );
        Ok(())
    }

    /// Adds a statement to the start of the first `update` of the effect as it is saved.
    fn edit(&mut self, statement: String) {
        const BLOCK: &str = "update {";
        self.project.revert(EFFECT);
        let at =
            self.project.documents()[EFFECT].text().find(BLOCK).map_or(0, |at| at + BLOCK.len());
        self.project.edit(EFFECT, &[Splice::new(at..at, format!(" {statement};"))], None);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let width = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1920);
    let (gpu, folder) = (Gpu::open()?, tempfile::tempdir()?);
    let arena = Project::open(None, Setup::default())?.pack().clone();
    arena.write_to(folder.path())?;
    run(gpu.clone(), folder.path(), width)?;
    let paths = arena.effects().values();
    for (index, path) in (paths.len()..500).zip(paths.cycle()) {
        fs::write(folder.path().join(format!("copy{index}.fx")), arena.bytes(path)?)?;
    }
    run(gpu, folder.path(), width)
}

fn run(gpu: Gpu, folder: &Path, width: u32) -> Result<(), Box<dyn Error>> {
    let started = Instant::now();
    let project = Project::open(Some(folder), Setup::default())?;
    let preview = Preview::new(gpu.clone(), project.pack(), Backdrop::Arena, Arc::new(|| ()));
    let mut bench = Bench { gpu, project, preview, size: [width, width * 9 / 16] };
    println!("{} at {:?}", bench.gpu.adapter.get_info().name, bench.size);
    let number = |bench: &mut Bench, round| bench.edit(format!("drag(0.0{}1)", round + 1));
    number(&mut bench, ROUNDS);
    while !bench.preview.main_view().is_up_to_date()
        || bench.preview.main_view().report.alive() == 0
    {
        bench.frame()?;
    }

    let effects = bench.project.pack().effects().len();
    println!("{effects} effects open in {:.0} ms", started.elapsed().as_secs_f64() * 1e3);

    bench.time("a frame, no change", 16.0, |_, _| {})?;
    bench.time("a number", 5.0, number)?;
    // Each round's kernel is new to the driver too.
    bench.time("a change of structure", 50.0, |bench, round| {
        let [open, close] = ["sin(", ")"].map(|part| part.repeat(round as usize + 1));
        bench.edit(format!("velocity.y += {open}position.x{close} * dt"));
    })?;
    bench.project.revert(EFFECT);
    bench.frame()?;
    bench.preview.is_playing = false;
    // Backwards, so that each one plays from the beginning.
    bench.preview.seek(f64::MAX);
    bench.frame()?;
    bench.time("a scrub", 50.0, |bench, round| {
        bench
            .preview
            .seek(bench.preview.length() * (1.0 - f64::from(round + 1) / f64::from(ROUNDS + 1)));
    })
}
