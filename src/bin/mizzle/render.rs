//! `mizzle render`.

use std::path::PathBuf;

use mizzle::stage::{
    Backdrop, Gpu,
    export::{Export, Frames, Framing},
};

use crate::{
    failure::{Failure, Outcome},
    flags::{self, Picture, Play},
    output,
    progress::Progress,
};

const CELL_SIZE: [u32; 2] = [480, 270];
/// The seconds rendered of an endless effect, counted from `--stop` if that is given.
const DEFAULT_DURATION: f64 = 2.0;

/// Save a picture, an animation or a flipbook
///
/// The picture is 1280x720, or 480x270 for each cell of a sheet, on the arena stage.
#[derive(clap::Args)]
pub struct Arguments {
    /// A `.png`, a linear `.exr` or a `.gif`; in an animation, `###` in the name numbers the frames
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The moment of the first frame, in seconds [default: 0 for several frames, else 1]
    #[arg(long, value_name = "S", value_parser = flags::seconds)]
    time: Option<f64>,
    /// Animate this many seconds [default for a GIF or sheet: the rest of the scene or effect, else 2]
    #[arg(long, value_name = "S", value_parser = flags::seconds)]
    duration: Option<f64>,
    /// Stop what is running at this moment, as a game would, to see how it ends
    #[arg(long, value_name = "S", value_parser = flags::seconds)]
    stop: Option<f64>,
    /// Lay the frames out in one picture, in columns and rows that are each `--size` large
    #[arg(long, value_name = "CxR", value_parser = flags::dimensions)]
    sheet: Option<[u32; 2]>,
    /// An animation's frames a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = flags::between(0.1, 1e3), conflicts_with = "sheet")]
    rate: f64,
    #[command(flatten)]
    play: Play,
    #[command(flatten)]
    picture: Picture,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { output, time, duration, stop, sheet, rate, play, picture } = arguments;
    if duration == Some(0.0) {
        return Err(Failure::Usage("`--duration` must be above 0".into()));
    }
    let framing = picture.framing(sheet.map_or(Framing::default().size, |_| CELL_SIZE))?;
    let (pack, mut setup) = play.load()?;
    setup.stop = stop;
    let is_still = duration.is_none() && sheet.is_none() && !output::ends_with(&output, &[".gif"]);
    let time = time.unwrap_or(if is_still { 1.0 } else { 0.0 });
    let rest = || setup.length(&pack).map(|length| length - time).filter(|&rest| rest > 0.0);
    let until_stop = stop.map_or(0.0, |stop| (stop - time).max(0.0));
    let duration = || duration.or_else(rest).unwrap_or(until_stop + DEFAULT_DURATION);
    let frames = match sheet {
        _ if is_still => Frames::Still,
        Some(cells) => Frames::Sheet { duration: duration(), cells },
        None => Frames::Animation { duration: duration(), rate },
    };
    let export =
        Export { setup, backdrop: picture.backdrop(Backdrop::Arena), framing, time, frames };
    export.check(&output)?;
    let (gpu, progress) = (Gpu::open()?, Progress::new("rendering"));
    let written = export.save(&gpu, &pack, &output, move |share| progress.show(share))?;
    output::note(match &written[..] {
        [first, .., last] => format!("wrote {} to {}", first.display(), last.display()),
        _ => format!("wrote {}", written.first().unwrap_or(&output).display()),
    });
    Ok(())
}
