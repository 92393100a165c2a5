//! Everything that writes to the pack's folder.

use std::{fs, path::Path};

use mizzle::{
    Diagnostics, Pack,
    pack::write_atomically,
    syntax::{Form, TokenKind, tokens},
};

use super::{Project, Splice, Template, built_in};

impl Project {
    /// Writes one file, in its own encoding. It refuses to write over an outside change.
    pub fn save(&mut self, path: &str) -> Result<(), String> {
        self.follow_file(path);
        let file = self.file(path).ok_or("the pack has no folder yet")?;
        let Some(document) = self.documents.get_mut(path).filter(|it| it.is_unsaved()) else {
            return Ok(());
        };
        if document.has_conflict() {
            return Err(format!("{path} was changed on disk: choose which version to keep"));
        }
        write(&file, &document.bytes())?;
        (document.saved, document.missing) = (document.text.clone(), false);
        self.end_gesture();
        self.reload();
        Ok(())
    }

    /// Writes every file with unsaved edits, and gives the first failure.
    pub fn save_all(&mut self) -> Result<(), String> {
        let paths: Vec<_> = self.unsaved().cloned().collect();
        paths.iter().map(|path| self.save(path)).fold(Ok(()), Result::and)
    }

    /// Copies the pack, with its unsaved edits, to a folder that has none of its files, and
    /// carries on there.
    pub fn move_to(&mut self, folder: &Path) -> Result<(), String> {
        self.base
            .as_ref()
            .ok_or("the pack does not load")?
            .write_to(folder)
            .map_err(first_error)?;
        let mut moved = Self::open(Some(folder), self.setup.clone()).map_err(first_error)?;
        for path in self.unsaved() {
            let file = moved.file(path).ok_or("the folder is not a pack")?;
            write(&file, &self.documents[path].bytes())?;
        }
        moved.reload();
        moved.revision += self.revision;
        moved.history = std::mem::take(&mut self.history);
        self.documents.clear();
        self.keep_drafts();
        *self = moved;
        Ok(())
    }

    /// Writes the starter pack into a folder that has none of its files.
    pub fn write_starter(folder: &Path) -> Result<(), String> {
        built_in::pack("starter").and_then(|pack| pack.write_to(folder)).map_err(first_error)
    }

    /// Writes a `.fxpack` of the pack as it is shown, unsaved edits included.
    pub fn export(&self, file: &Path) -> Result<(), String> {
        write(file, &self.pack().to_archive().map_err(first_error)?)
    }

    /// Why no effect can be given this name, if none can.
    pub fn check_name(&self, name: &str) -> Result<(), String> {
        let is_allowed = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
        if self.pack().lone().is_some() {
            Err("This effect is open by itself. Open its folder to add or rename effects.".into())
        } else if name.is_empty() || !name.chars().all(is_allowed) {
            Err("A name is letters, digits, _ and -.".into())
        } else if self.pack().effects().keys().any(|it| it.to_lowercase() == name.to_lowercase()) {
            Err(format!("There is already an effect named {name}."))
        } else {
            Ok(())
        }
    }

    /// Adds an effect, and gives its path. The files that it names come too, except where the pack
    /// has its own under those names.
    pub fn create(&mut self, name: &str, template: &Template) -> Result<String, String> {
        self.check_name(name)?;
        for (path, bytes) in &template.assets {
            let free = self.file(path).filter(|file| refuse_existing(file).is_ok());
            free.map_or(Ok(()), |file| write(&file, bytes))?;
        }
        self.add_file(format!("{name}.fx"), template.text.as_bytes())
    }

    /// Copies an effect with its unsaved edits, and gives the copy's path.
    pub fn duplicate(&mut self, path: &str, name: &str) -> Result<String, String> {
        self.check_name(name)?;
        let bytes = self.documents.get(path).ok_or("there is no such file")?.bytes();
        self.add_file(sibling(path, name), &bytes)
    }

    /// Renames an effect, in its file's name and wherever the pack names it. Gives the new path.
    pub fn rename(&mut self, effect: &str, name: &str) -> Result<String, String> {
        self.check_name(name)?;
        let from = self.pack().effects().get(effect).ok_or("there is no such effect")?.clone();
        let to = sibling(&from, name);
        let renaming = Renaming { pack: self.pack().clone(), effect, name, from: &from, to: &to };
        let mentioning = self.changed_by(&renaming);
        for path in mentioning.iter().chain([&from]) {
            self.follow_file(path);
            if self.documents.get(path).is_some_and(|it| it.has_conflict()) {
                return Err(format!("{path} was changed on disk: choose which version to keep"));
            }
        }

        let (old, new) =
            self.file(&from).zip(self.file(&to)).ok_or("the pack has no folder yet")?;
        refuse_existing(&new)?;
        fs::rename(old, new).map_err(|error| format!("{from} cannot be renamed: {error}"))?;
        for path in &mentioning {
            let file = self.file(path);
            let Some(document) = self.documents.get_mut(path) else { continue };
            document.text = renaming.apply(path, &document.text).into();
            document.saved = renaming.apply(path, &document.saved).into();
            let bytes = document.encoding.encode(&document.saved);
            file.map_or(Ok(()), |file| write(&file, &bytes))?;
        }
        for step in self.history.undo.iter_mut().chain(&mut self.history.redo) {
            step.text = renaming.apply(&step.path, &step.text).into();
            if step.path == from {
                step.path.clone_from(&to);
            }
        }
        self.documents.remove(&from).map(|document| self.documents.insert(to.clone(), document));
        self.reload();
        Ok(to)
    }

    /// Takes an effect that nothing names out of the pack. Its text is first written beside it,
    /// and the result is the name of that copy.
    pub fn delete(&mut self, effect: &str) -> Result<String, String> {
        let path = self.pack().effects().get(effect).ok_or("there is no such effect")?.clone();
        let erasing = Renaming { pack: self.pack().clone(), effect, name: "", from: &path, to: "" };
        if let Some(user) = self.changed_by(&erasing).first() {
            return Err(format!("{user} names {effect}: take it out there first"));
        }
        self.follow_file(&path);
        if self.documents.get(&path).is_none_or(|it| it.is_unsaved() || it.has_conflict()) {
            return Err(format!("{path} has unsaved edits: save or revert them first"));
        }
        let file = self.file(&path).ok_or("the pack has no folder yet")?;
        if fs::metadata(&file).is_ok_and(|found| found.permissions().readonly()) {
            return Err(format!("{path} is read-only"));
        }
        let copy = self.set_aside(&path, "deleted", &self.documents[&path].text)?;
        fs::remove_file(file).map_err(|error| format!("{path} cannot be deleted: {error}"))?;
        self.reload();
        Ok(copy.unwrap_or_default())
    }

    /// The files that name the effect, as they are shown or as they are saved.
    fn changed_by(&self, renaming: &Renaming) -> Vec<String> {
        let changed = self.documents.iter().filter(|(path, document)| {
            [&document.text, &document.saved]
                .iter()
                .any(|text| renaming.apply(path, text) != ***text)
        });
        changed.map(|(path, _)| path.clone()).collect()
    }

    fn add_file(&mut self, path: String, bytes: &[u8]) -> Result<String, String> {
        let file = self.file(&path).ok_or("the pack has no folder yet")?;
        refuse_existing(&file)?;
        write(&file, bytes)?;
        self.reload();
        Ok(path)
    }

    /// Writes `text` beside a file, under a name that is free and that no pack reads.
    pub(super) fn set_aside(
        &self,
        path: &str,
        label: &str,
        text: &str,
    ) -> Result<Option<String>, String> {
        for nth in 1.. {
            let copy = format!("{path}.{label}-{nth}.bak");
            let Some(file) = self.file(&copy) else { break };
            if refuse_existing(&file).is_ok() {
                write(&file, &self.documents[path].encoding.encode(text))?;
                return Ok(Some(copy));
            }
        }
        Ok(None)
    }
}

struct Renaming<'a> {
    pack: Pack,
    effect: &'a str,
    name: &'a str,
    from: &'a str,
    to: &'a str,
}

impl Renaming<'_> {
    /// The file at `path`, naming the effect by its new name.
    fn apply(&self, path: &str, text: &str) -> String {
        let is_effect = self.pack.effects().values().any(|it| it == path);
        let is_event = self.pack.events().contains_key(self.effect);
        let (mut brackets, mut before, mut splices) = (Vec::new(), ["", ""], Vec::new());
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

/// The path of an effect called `name`, in the folder and form of the one at `path`.
fn sibling(path: &str, name: &str) -> String {
    let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    format!("{folder}{name}{}", if Form::of(path) == Form::Ron { ".fx.ron" } else { ".fx" })
}

fn refuse_existing(file: &Path) -> Result<(), String> {
    file.symlink_metadata().map_or(Ok(()), |_| Err(format!("{} already exists", file.display())))
}

/// Writes a file in one step, making its folder if need be.
pub(crate) fn write(file: &Path, bytes: &[u8]) -> Result<(), String> {
    write_atomically(file, bytes)
        .map_err(|error| format!("{} cannot be written: {error}", file.display()))
}

/// One line for a dialog.
pub(crate) fn first_error(errors: Diagnostics) -> String {
    let Some(error) = errors.0.first() else { return String::new() };
    let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
    format!("{}: {}{hint}", error.file, error.message)
}
