//! What is remembered between runs, beside the sizes of the window and its panes.

use mizzle::stage::Backdrop;
use serde::{Deserialize, Serialize};

/// What shows the selected file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    Inspector,
    Code,
    Both,
}

/// What stands under the viewport.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tab {
    Timeline,
    Costs,
    Tiers,
    Smoke,
}

impl Tab {
    pub const ALL: [Self; 4] = [Self::Timeline, Self::Costs, Self::Tiers, Self::Smoke];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scenery {
    Arena,
    Grid,
    Black,
}

impl Scenery {
    pub const ALL: [Self; 3] = [Self::Arena, Self::Grid, Self::Black];

    pub fn backdrop(self) -> Backdrop {
        match self {
            Self::Arena => Backdrop::Arena,
            Self::Grid => Backdrop::Grid,
            Self::Black => Backdrop::Black,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Until it is chosen, it follows from the window's width.
    pub side: Option<Side>,
    pub tab: Tab,
    pub scenery: Scenery,
    /// The viewport's pixels for each of the screen's.
    pub scale: f32,
    pub shows_generated: bool,
    /// The packs that were opened last, newest first.
    pub recent: Vec<String>,
    #[serde(skip)]
    pub shows_heat: bool,
    #[serde(skip)]
    pub is_viewport_only: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            side: None,
            tab: Tab::Timeline,
            scenery: Scenery::Arena,
            scale: 1.0,
            shows_generated: false,
            recent: Vec::new(),
            shows_heat: false,
            is_viewport_only: false,
        }
    }
}

impl Settings {
    pub fn backdrop(&self) -> Backdrop {
        if self.shows_heat { Backdrop::Overdraw } else { self.scenery.backdrop() }
    }

    pub fn remember(&mut self, pack: &std::path::Path) {
        const MOST: usize = 6;
        let pack = std::path::absolute(pack).unwrap_or(pack.into()).display().to_string();
        self.recent.retain(|known| *known != pack);
        self.recent.insert(0, pack);
        self.recent.truncate(MOST);
    }
}
