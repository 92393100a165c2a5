//! The effects that ship inside the editor.

use include_dir::{Dir, File, include_dir};
use mizzle::{Diagnostics, Pack};

static EFFECTS: Dir = include_dir!("$MIZZLE_EFFECTS");

const BLANK: &str = "\
// A small fountain to start from.
param tint = #33ccff

emitter spray {
    rate = 200 * tier(ultra: 1, low: 0.4)

    born {
        life = rand(1, 1.6)
        velocity = cone((0, 1, 0), 15deg) * rand(4, 6)
    }

    update {
        gravity(6)
    }

    draw sprite {
        size = curve(t, 0: 0.05, 0.2: 0.16, 1: 0.04)
        color = curve(t, 0: #ffffff * 3, 0.3: tint * 2, 1: #cc33ff)
        alpha = 1 - t
    }
}
";

/// An effect to start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    /// Its file's stem.
    pub name: &'static str,
    /// Its source.
    pub text: &'static str,
}

impl Template {
    /// What its opening comment says.
    pub fn summary(&self) -> String {
        let comment = self.text.lines().map_while(|line| line.strip_prefix("//")).map(str::trim);
        comment.collect::<Vec<_>>().join(" ").replace('`', "")
    }
}

/// A plain spray, then the shipped effects that would run in any pack.
pub fn templates() -> Vec<Template> {
    let shipped = ["gallery", "arena"].into_iter().flat_map(files).filter_map(|file| {
        let name = file.path().file_name()?.to_str()?.strip_suffix(".fx")?;
        let text = file.contents_utf8()?;
        let names_a_file = |line: &str| {
            let code = line.split("//").next().unwrap_or_default();
            code.split('"').skip(1).step_by(2).any(|quoted| quoted.contains('.'))
        };
        let budgets = text.matches("budget.").count() - text.matches("budget.burst_cap").count();
        let stands_alone = budgets == 0 && !text.lines().any(names_a_file);
        (stands_alone && text.contains("emitter ")).then_some(Template { name, text })
    });
    [Template { name: "spray", text: BLANK }].into_iter().chain(shipped).collect()
}

pub(super) fn pack(name: &str) -> Result<Pack, Diagnostics> {
    Pack::from_files(files(name).into_iter().map(|file| {
        let parts: Vec<_> = file.path().iter().skip(1).map(|part| part.to_string_lossy()).collect();
        (parts.join("/"), file.contents())
    }))
}

fn files(folder: &str) -> Vec<&'static File<'static>> {
    fn below(folder: &'static Dir) -> Vec<&'static File<'static>> {
        folder.files().chain(folder.dirs().flat_map(below)).collect()
    }
    EFFECTS.get_dir(folder).map(below).unwrap_or_default()
}
