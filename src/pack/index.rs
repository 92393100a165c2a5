//! Working out from a pack's files what it holds, with every error that can be found.

use std::collections::BTreeMap;

use super::{
    Scene,
    data_file::DataFile,
    files::Files,
    manifest::{self, Manifest},
    path, scene_check, tuning,
};
use crate::{Diagnostic, Diagnostics, Tier, asset::Content, diagnostic::DiagnosticCode};

#[derive(Clone)]
pub(super) struct Index {
    pub name: String,
    pub manifest: Manifest,
    pub tiers: Vec<Tier>,
    pub effects: BTreeMap<String, String>,
    pub scenes: BTreeMap<String, Scene>,
}

impl Index {
    /// Whether this index of `old` is also right for `new`, as it is after an edit to an effect.
    /// Reusing it matters because scenes take longer to read than an effect takes to compile.
    pub fn holds_for(&self, old: &Files, new: &Files) -> bool {
        fn others(files: &Files) -> impl Iterator<Item = (&String, &Content)> {
            files.contents.iter().filter(|(path, _)| path::effect_name(path).is_none())
        }
        let mut errors = Vec::new();
        (&old.label, &old.root, &old.lone) == (&new.label, &new.root, &new.lone)
            && others(old).eq(others(new))
            && effects(new, &mut errors) == self.effects
            && errors.is_empty()
    }

    pub fn of(files: &Files) -> Result<Self, Diagnostics> {
        let mut errors = Vec::new();
        // Nothing else can be judged in a pack of a newer format.
        if let Some(path) = files.find(path::MANIFEST) {
            DataFile::read(files, path, &mut errors, Manifest::check_header);
        }
        if !errors.is_empty() {
            return Err(Diagnostics(errors));
        }

        let effects = effects(files, &mut errors);
        let effect_names: Vec<_> = effects.keys().map(String::as_str).collect();
        let mut tier_errors = Vec::new();
        let tiers = match files.find(path::TIERS) {
            Some(path) => DataFile::read(files, path, &mut tier_errors, manifest::read_tiers),
            None => Some(Tier::built_in()),
        };
        let manifest = read_manifest(files, &effect_names, tiers.as_deref(), &mut errors);
        errors.append(&mut tier_errors);
        let scenes = scenes(files, &effect_names, manifest.as_ref(), &mut errors);
        match (manifest, tiers) {
            (Some(manifest), Some(tiers)) if errors.is_empty() => {
                let name = manifest.name.clone().unwrap_or_else(|| default_name(files));
                Ok(Self { name, manifest, tiers, effects, scenes })
            }
            _ => Err(Diagnostics(errors)),
        }
    }
}

fn effects(files: &Files, errors: &mut Vec<Diagnostic>) -> BTreeMap<String, String> {
    let paths: Vec<_> = match &files.lone {
        Some(lone) => vec![&lone.path],
        None => files.contents.keys().filter(|path| !path::is_ignored(path)).collect(),
    };
    let mut effects = BTreeMap::<String, String>::new();
    for path in paths {
        let Some(name) = path::effect_name(path) else { continue };
        if let Err(error) = files.bytes(path) {
            errors.push(error.in_file(&files.shown(path)));
        }
        if let Some(other) = effects.insert(path::composed(name), path.clone()) {
            let message = format!("`{other}` and `{path}` are both the effect `{name}`");
            let hint = "an effect is named after its file, in whatever folder: rename one";
            errors.push(files.error_in(path, message).code(DiagnosticCode::Duplicate).hint(hint));
        }
    }
    effects
}

fn read_manifest(
    files: &Files,
    effects: &[&str],
    tiers: Option<&[Tier]>,
    errors: &mut Vec<Diagnostic>,
) -> Option<Manifest> {
    let Some(path) = files.find(path::MANIFEST) else { return Some(Manifest::default()) };
    DataFile::read(files, path, errors, |file| {
        let mut manifest = Manifest::read(file)?;
        if files.lone.is_some() {
            manifest.ambient.clear();
            manifest.events.clear();
        }
        manifest.check_names(file, effects);
        tuning::check(&manifest.tuning, tiers, file);
        Some(manifest)
    })
}

fn scenes(
    files: &Files,
    effects: &[&str],
    manifest: Option<&Manifest>,
    errors: &mut Vec<Diagnostic>,
) -> BTreeMap<String, Scene> {
    if files.lone.is_some() {
        return BTreeMap::new();
    }
    let events: Option<Vec<_>> = manifest.map(|manifest| {
        manifest.events.keys().map(String::as_str).chain(effects.iter().copied()).collect()
    });
    (files.contents.keys())
        .filter(|path| !path::is_ignored(path))
        .filter_map(|path| {
            let name = path::scene_name(path)?;
            let read = |file: &mut DataFile| scene_check::read(file, effects, events.as_deref());
            Some((path::composed(name), DataFile::read(files, path, errors, read)?))
        })
        .collect()
}

fn default_name(files: &Files) -> String {
    let name = match (&files.lone, &files.root) {
        (Some(lone), _) => path::effect_name(&lone.path),
        (None, Some(root)) => root.file_name().and_then(|name| name.to_str()),
        (None, None) => files.label.file_stem().and_then(|name| name.to_str()),
    };
    name.unwrap_or("pack").into()
}
