//! Everything that a menu, a key or a toolbar button can ask for.

use std::ops::Range;

use egui::{Key, KeyboardShortcut, Modifiers};

use crate::files::{Resolution, Splice};

macro_rules! commands {
    ($($name:ident $label:literal $([$($modifier:ident)* : $key:ident])?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command {
            $($name,)*
        }

        impl Command {
            const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn label(self) -> &'static str {
                match self {
                    $(Self::$name => $label,)*
                }
            }

            pub fn shortcut(self) -> Option<KeyboardShortcut> {
                match self {
                    $(Self::$name => None$(.or(Some(KeyboardShortcut::new(
                        Modifiers::NONE$(.plus(Modifiers::$modifier))*,
                        Key::$key,
                    ))))?,)*
                }
            }
        }
    };
}

commands! {
    NewEffect "New effect…" [COMMAND: N];
    NewPack "New pack…" [COMMAND SHIFT: N];
    Open "Open pack…" [COMMAND: O];
    Save "Save" [COMMAND: S];
    SaveAll "Save all" [COMMAND SHIFT: S];
    Revert "Revert to saved";
    Duplicate "Duplicate…" [COMMAND: D];
    Rename "Rename…" [: F2];
    Delete "Delete";
    ExportPack "Export .fxpack…" [COMMAND: E];
    ExportScreenshot "Export screenshot…" [: F12];
    ExportAnimation "Export animation…";
    ExportFlipbook "Export flipbook…";
    ExportReport "Export smoke report…";
    Quit "Quit" [COMMAND: Q];

    Undo "Undo" [COMMAND: Z];
    Redo "Redo" [COMMAND SHIFT: Z];
    Find "Find and replace" [COMMAND: F];
    Format "Format file" [COMMAND SHIFT: F];

    PlayPause "Play or pause" [: Space];
    Restart "Go to start" [: Home];
    StepBack "Step back" [: ArrowLeft];
    StepForward "Step forward" [: ArrowRight];
    ToggleLoop "Loop" [: L];
    NewSeed "New seed" [: R];
    ToggleAlone "Play the effect alone" [: A];
    ToggleOrbit "Orbit the instance" [: O];
    ToggleStop "Stop the instances here" [: S];

    SmokeRun "Smoke run";
    Tune "Tune this tier";

    ShowInspector "Inspector" [COMMAND: Num1];
    ShowCode "Code" [COMMAND: Num2];
    ShowBoth "Both" [COMMAND: Num3];
    ToggleGenerated "Generated code" [COMMAND: G];
    ToggleHeatMap "Overdraw heat map" [: H];
    ToggleCompare "Compare two tiers" [: T];
    GameCamera "Game camera" [: C];
    ToggleFocus "Viewport only" [: F11];
}

/// The menu bar. Each inner list stands between two separators.
pub const MENUS: [(&str, &[&[Command]]); 4] = {
    use Command::*;
    [
        (
            "File",
            &[
                &[NewEffect, NewPack, Open],
                &[Save, SaveAll, Revert],
                &[Duplicate, Rename, Delete],
                &[ExportPack, ExportScreenshot, ExportAnimation, ExportFlipbook, ExportReport],
                &[Quit],
            ],
        ),
        ("Edit", &[&[Undo, Redo], &[Find, Format]]),
        (
            "Play",
            &[
                &[PlayPause, Restart, StepBack, StepForward],
                &[ToggleLoop, ToggleAlone, ToggleOrbit, ToggleStop, NewSeed],
                &[SmokeRun, Tune],
            ],
        ),
        (
            "View",
            &[
                &[ShowInspector, ShowCode, ShowBoth, ToggleGenerated],
                &[GameCamera, ToggleHeatMap, ToggleCompare],
                &[ToggleFocus],
            ],
        ),
    ]
};

impl Command {
    /// Consumes this frame's shortcuts, and returns their commands. While a text field has the
    /// focus, keys that type or move the caret are left to the field.
    pub fn pressed(context: &egui::Context) -> Vec<Self> {
        let is_typing = context.memory(|memory| memory.focused().is_some());
        let usual_redo = (Self::Redo, KeyboardShortcut::new(Modifiers::COMMAND, Key::Y));
        let bound = Self::ALL.iter().filter_map(|&command| Some((command, command.shortcut()?)));
        let mut bound: Vec<_> = bound.chain([usual_redo]).collect();
        bound.retain(|(_, keys)| {
            !is_typing
                || keys.modifiers.command
                || matches!(keys.logical_key, Key::F2 | Key::F11 | Key::F12)
        });
        // egui matches Ctrl+S on Ctrl+Shift+S too, so the shortcuts with Shift go first.
        bound.sort_by_key(|(_, keys)| !keys.modifiers.shift);
        context.input_mut(|input| {
            let presses = |(command, keys): (Self, KeyboardShortcut)| {
                vec![command; input.count_and_consume_key(keys.modifiers, keys.logical_key)]
            };
            bound.into_iter().flat_map(presses).collect()
        })
    }

    /// The command's label, followed by its shortcut.
    pub fn tooltip(self, context: &egui::Context) -> String {
        match self.shortcut() {
            Some(keys) => format!("{}   {}", self.label(), context.format_shortcut(&keys)),
            None => self.label().into(),
        }
    }
}

/// A change that a pane requests. Panes only read the project, and the editor performs their
/// actions once they have all been laid out.
#[derive(Clone, Debug)]
pub enum Action {
    Run(Command),
    /// A control's change to the file at a path.
    Edit(String, Vec<Splice>),
    /// A change made by typing. Undo takes back a whole run of typing at once.
    Type(String, Splice),
    Select(String),
    /// Shows these bytes of a file in the code pane.
    Reveal(String, Range<usize>),
    Resolve(String, Resolution),
}
