//! The effects that ship inside the editor.

use std::sync::{Arc, LazyLock};

use include_dir::{Dir, File, include_dir};
use mizzle::{
    Diagnostics, Pack, Tier,
    pack::from_native,
    syntax::{Form, convert},
};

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

/// An effect to start from, which runs in any pack that has the usual tiers.
#[derive(Debug, PartialEq, Eq)]
pub struct Template {
    /// The name of the effect that the template was made from.
    pub name: String,
    /// The effect's source, in the text form.
    pub text: String,
    /// The path and contents of each file that the effect names.
    pub(super) assets: Vec<(String, Arc<[u8]>)>,
}

impl Template {
    /// The effect's opening comment, as one line.
    pub fn summary(&self) -> String {
        let comment = self.text.lines().map_while(|line| line.strip_prefix("//")).map(str::trim);
        comment.collect::<Vec<_>>().join(" ").replace('`', "")
    }

    fn of(pack: &Pack, name: &str, path: &str) -> Option<Self> {
        let source = pack.source(path).ok()?;
        let mut text = match Form::of(path) {
            Form::Ron => convert(&source, Form::Text).ok()?,
            Form::Text => source.text.to_string(),
        };
        if !text.contains("\nemitter ") {
            return None;
        }
        // Another pack may lack these budgets, so each becomes a `tier(...)` with the same amounts.
        for budget in pack.tiers()[0].budget.keys() {
            let amount = |tier: &Tier| Some(format!("{}: {}", tier.name, tier.amount(budget)?));
            let amounts: Vec<_> = pack.tiers().iter().filter_map(amount).collect();
            text =
                text.replace(&format!("budget.{budget}"), &format!("tier({})", amounts.join(", ")));
        }
        let named = pack.files().filter(|(path, _)| text.contains(&format!("\"{path}\"")));
        let assets = named.map(|(path, bytes)| (path.into(), bytes.into())).collect();
        Some(Self { name: name.into(), text, assets })
    }
}

/// The templates of the "New effect" dialog: a plain spray, then the gallery's and the arena's
/// effects.
pub fn templates() -> &'static [Template] {
    static ALL: LazyLock<Vec<Template>> = LazyLock::new(|| {
        let mut all =
            vec![Template { name: "spray".into(), text: BLANK.into(), assets: Vec::new() }];
        for pack in ["gallery", "arena"].into_iter().flat_map(pack) {
            let effects = pack.effects().iter();
            all.extend(effects.filter_map(|(name, path)| Template::of(&pack, name, path)));
        }
        all
    });
    &ALL
}

pub(super) fn pack(name: &str) -> Result<Pack, Diagnostics> {
    fn below(folder: &'static Dir) -> Vec<&'static File<'static>> {
        folder.files().chain(folder.dirs().flat_map(below)).collect()
    }
    let files = EFFECTS.get_dir(name).into_iter().flat_map(below);
    Pack::from_files(
        files.filter_map(|it| {
            Some((from_native(it.path().strip_prefix(name).ok()?), it.contents()))
        }),
    )
}
