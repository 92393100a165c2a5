//! The settings that are saved between runs. eframe saves the sizes of the window and its panes.

use mizzle::stage::Backdrop;
use serde::{Deserialize, Serialize};

/// Which panes show the selected file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SideView {
    Inspector,
    Code,
    Both,
}

/// The tabs of the panel under the viewport.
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

/// The backdrops that the user can choose. The overdraw heat map is a separate switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BackdropChoice {
    Arena,
    Grid,
    Black,
}

impl BackdropChoice {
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
    /// `None` until the user chooses, and then the window's width decides.
    pub side: Option<SideView>,
    pub tab: Tab,
    #[serde(rename = "scenery")]
    pub backdrop_choice: BackdropChoice,
    /// The viewport's render resolution, as a fraction of its size on the screen.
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
            backdrop_choice: BackdropChoice::Arena,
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
        if self.shows_heat { Backdrop::Overdraw } else { self.backdrop_choice.backdrop() }
    }

    pub fn add_recent(&mut self, pack: &std::path::Path) {
        const MAX_RECENT: usize = 6;
        let pack = std::path::absolute(pack).unwrap_or(pack.into()).display().to_string();
        self.recent.retain(|known| *known != pack);
        self.recent.insert(0, pack);
        self.recent.truncate(MAX_RECENT);
    }
}
