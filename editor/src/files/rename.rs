//! Renaming and deleting an effect. Both must find every reference to it in the pack.

use std::{fs, path::Path};

use mizzle::{
    Pack,
    syntax::{TokenKind, tokens},
};

use super::{
    Project, Splice,
    manage::{NO_FOLDER, refuse_existing, sibling, write},
};

impl Project {
    /// Renames an effect's file and every reference to the effect. Returns the new path.
    ///
    /// # Errors
    ///
    /// If [`check_name`](Self::check_name) refuses the name, or an affected file has a conflict or
    /// cannot be written. The files then stay as they were.
    pub fn rename(&mut self, effect: &str, name: &str) -> Result<String, String> {
        self.check_name(name)?;
        let from = self.pack().effects().get(effect).ok_or("there is no such effect")?.clone();
        let to = sibling(&from, name);
        let renaming = Renaming { pack: self.pack().clone(), effect, name, from: &from, to: &to };
        let mentioning = self.changed_by(&renaming);
        for path in mentioning.iter().chain([&from]) {
            self.refuse_conflict(path)?;
        }
        self.rename_on_disk(&renaming, &mentioning)?;

        for (path, document) in self.documents.iter_mut().filter(|it| mentioning.contains(it.0)) {
            document.text = renaming.apply(path, &document.text).into();
            document.saved = renaming.apply(path, &document.saved).into();
        }
        for step in self.history.undo.iter_mut().chain(&mut self.history.redo) {
            step.text = renaming.apply(&step.path, &step.text).into();
            if step.path == from {
                step.path.clone_from(&to);
            }
        }
        if let Some(document) = self.documents.remove(&from) {
            self.documents.insert(to.clone(), document);
        }
        self.reload();
        Ok(to)
    }

    fn rename_on_disk(&self, renaming: &Renaming, mentioning: &[String]) -> Result<(), String> {
        let Renaming { from, to, .. } = *renaming;
        let (old, new) = self.file(from).zip(self.file(to)).ok_or(NO_FOLDER)?;
        refuse_read_only(from, &old)?;
        refuse_existing(&new)?;
        let mut written = Vec::new();
        let mut rewrite = |path: &String| {
            let (Some(file), Some(document)) = (self.file(path), self.documents.get(path)) else {
                return Ok(());
            };
            write(&file, &document.encoding.encode(&renaming.apply(path, &document.saved)))?;
            written.push((file, document.encoding.encode(&document.saved)));
            Ok(())
        };
        let result = mentioning.iter().try_for_each(&mut rewrite).and_then(|()| {
            fs::rename(old, new).map_err(|error| format!("{from} cannot be renamed: {error}"))
        });
        if result.is_err() {
            for (file, before) in &written {
                write(file, before)?;
            }
        }
        result
    }

    /// Deletes an effect. Its text is first written to a backup, whose path is returned.
    ///
    /// # Errors
    ///
    /// If another file refers to the effect, the effect has unsaved edits, or its file cannot be
    /// removed.
    pub fn delete(&mut self, effect: &str) -> Result<String, String> {
        let path = self.pack().effects().get(effect).ok_or("there is no such effect")?.clone();
        let erasing = Renaming { pack: self.pack().clone(), effect, name: "", from: &path, to: "" };
        if let Some(user) = self.changed_by(&erasing).first() {
            return Err(format!("{user} names {effect}: take it out there first"));
        }
        self.sync_file(&path);
        if self.documents.get(&path).is_none_or(|it| it.is_unsaved()) {
            return Err(format!("{path} has unsaved edits: save or revert them first"));
        }
        let file = self.file(&path).ok_or(NO_FOLDER)?;
        refuse_read_only(&path, &file)?;
        let copy = self.write_backup(&path, "deleted", &self.documents[&path].text)?;
        fs::remove_file(file).map_err(|error| format!("{path} cannot be deleted: {error}"))?;
        self.reload();
        Ok(copy.unwrap_or_default())
    }

    /// The files whose edited or saved text refers to the effect.
    fn changed_by(&self, renaming: &Renaming) -> Vec<String> {
        let changed = self.documents.iter().filter(|(path, document)| {
            [&document.text, &document.saved]
                .iter()
                .any(|text| renaming.apply(path, text) != ***text)
        });
        changed.map(|(path, _)| path.clone()).collect()
    }
}

fn refuse_read_only(path: &str, file: &Path) -> Result<(), String> {
    let is_read_only = fs::metadata(file).is_ok_and(|found| found.permissions().readonly());
    if is_read_only { Err(format!("{path} is read-only")) } else { Ok(()) }
}

struct Renaming<'a> {
    pack: Pack,
    effect: &'a str,
    name: &'a str,
    from: &'a str,
    to: &'a str,
}

impl Renaming<'_> {
    /// The `text` of the file at `path`, with each reference to the effect renamed.
    fn apply(&self, path: &str, text: &str) -> String {
        let is_effect = self.pack.effects().values().any(|it| it == path);
        let is_event = self.pack.events().contains_key(self.effect);
        let mut brackets = Vec::new();
        let mut before = ["", ""];
        let mut splices = Vec::new();
        for (span, _) in tokens(text).into_iter().filter(|it| it.1 != TokenKind::Comment) {
            let token = &text[span.range()];
            let quoted = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            let is_listed = brackets.last() == Some(&"[") || before == ["event", ":"] && !is_event;
            let is_its_file =
                |quoted| self.pack.resolve(path, quoted).is_ok_and(|it| it == self.from);
            match (token, quoted) {
                ("(" | "[" | "{", _) => brackets.push(token),
                (")" | "]" | "}", _) => drop(brackets.pop()),
                (_, Some(quoted)) if is_effect && is_its_file(quoted) => {
                    let start = span.start + 1 + quoted.rfind('/').map_or(0, |slash| slash + 1);
                    let file_name = self.to.rsplit('/').next().unwrap_or(self.to);
                    splices.push(Splice::new(start..span.end - 1, file_name));
                }
                (_, Some(quoted)) if !is_effect && is_listed && quoted == self.effect => {
                    splices.push(Splice::new(span.start + 1..span.end - 1, self.name));
                }
                _ => {}
            }
            before = [before[1], token];
        }
        Splice::all_applied_to(&splices, text)
    }
}
