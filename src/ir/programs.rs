//! The list of an emitter's per-particle programs, for code that treats them all alike.

use std::fmt;

use super::{Code, DrawKind, Emitter};

/// Which of an emitter's programs a [`Code`] is. The numbers index [`Emitter::draws`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    Born,
    Update,
    IsAlive,
    Inspect,
    Feed(usize),
    Vertex(usize),
    Pixel(usize),
}

impl fmt::Display for ProgramKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Born => f.write_str("born"),
            Self::Update => f.write_str("update"),
            Self::IsAlive => f.write_str("is_alive"),
            Self::Inspect => f.write_str("inspect"),
            Self::Feed(draw) => write!(f, "feed {}", draw + 1),
            Self::Vertex(draw) => write!(f, "vertex {}", draw + 1),
            Self::Pixel(draw) => write!(f, "pixel {}", draw + 1),
        }
    }
}

impl Emitter {
    /// Every program that a back end runs for a particle, a vertex or a pixel.
    pub fn programs(&self) -> Vec<(ProgramKind, &Code)> {
        let mut programs = vec![(ProgramKind::Born, &self.born.code)];
        if let Some(update) = &self.update {
            programs.push((ProgramKind::Update, &update.code));
        }
        programs.push((ProgramKind::IsAlive, &self.is_alive));
        programs.push((ProgramKind::Inspect, &self.inspect));
        for (index, draw) in self.draws.iter().enumerate() {
            if let Some(feed) = &draw.feed {
                programs.push((ProgramKind::Feed(index), feed));
            }
            // A light is handed to the host, and has no shaders.
            if draw.key.kind != DrawKind::Light {
                programs.push((ProgramKind::Vertex(index), &draw.vertex));
                programs.push((ProgramKind::Pixel(index), &draw.pixel));
            }
        }
        programs
    }
}
