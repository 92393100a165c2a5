//! Saving a pack's files, and adding new ones.

use std::path::Path;

use mizzle::{
    Diagnostics,
    pack::{effect_name, write_atomically},
    syntax::Form,
};

use super::{Project, Template, built_in};

pub(super) const NO_FOLDER: &str = "the pack has no folder yet";

impl Project {
    /// Saves one file, in its own encoding.
    ///
    /// # Errors
    ///
    /// If the file has changed on disk since it was edited, the pack has no folder, or writing
    /// fails.
    pub fn save(&mut self, path: &str) -> Result<(), String> {
        self.refuse_conflict(path)?;
        let file = self.file(path).ok_or(NO_FOLDER)?;
        let Some(document) = self.documents.get_mut(path).filter(|it| it.is_unsaved()) else {
            return Ok(());
        };
        write(&file, &document.bytes())?;
        document.saved = document.text.clone();
        document.missing = false;
        self.end_gesture();
        self.reload();
        Ok(())
    }

    /// Reads the file again, and fails if it has changed on disk while it had unsaved edits.
    pub(super) fn refuse_conflict(&mut self, path: &str) -> Result<(), String> {
        self.sync_file(path);
        if self.documents.get(path).is_some_and(|it| it.has_conflict()) {
            return Err(format!("{path} was changed on disk: choose which version to keep"));
        }
        Ok(())
    }

    /// Saves every file with unsaved edits.
    ///
    /// # Errors
    ///
    /// The first error of [`save`](Self::save). The other files are still saved.
    pub fn save_all(&mut self) -> Result<(), String> {
        let paths: Vec<_> = self.unsaved().cloned().collect();
        paths.iter().map(|path| self.save(path)).fold(Ok(()), Result::and)
    }

    /// Copies the pack and its unsaved edits to `folder`, and continues editing there.
    ///
    /// # Errors
    ///
    /// If the pack does not load, `folder` already has one of its files, or writing fails.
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
        self.save_drafts();
        *self = moved;
        Ok(())
    }

    /// Writes the starter pack into `folder`.
    ///
    /// # Errors
    ///
    /// If `folder` already has one of the pack's files, or writing fails.
    pub fn write_starter(folder: &Path) -> Result<(), String> {
        built_in::pack("starter").and_then(|pack| pack.write_to(folder)).map_err(first_error)
    }

    /// Writes a `.fxpack` of the pack as it is shown, unsaved edits included.
    ///
    /// # Errors
    ///
    /// If the pack is a lone effect or is past a limit, or writing fails.
    pub fn export(&self, file: &Path) -> Result<(), String> {
        write(file, &self.pack().to_archive().map_err(first_error)?)
    }

    /// Checks that a new or renamed effect may have this name.
    ///
    /// # Errors
    ///
    /// If the name is taken or is not a portable file name, or the pack is a lone effect.
    pub fn check_name(&self, name: &str) -> Result<(), String> {
        let is_allowed = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
        if self.pack().lone().is_some() {
            Err("This effect is open by itself. Open its folder to add or rename effects.".into())
        } else if name.is_empty() || !name.chars().all(is_allowed) {
            Err("A name is letters, digits, _ and -.".into())
        } else if is_device(name) {
            Err(format!("Windows keeps the name {name} for a device, so no file may have it."))
        } else if self.pack().effects().keys().any(|it| it.to_lowercase() == name.to_lowercase()) {
            Err(format!("There is already an effect named {name}."))
        } else {
            Ok(())
        }
    }

    /// Adds an effect made from `template`, and returns its path. The files that the effect names
    /// are added too, unless the pack already has files at those paths.
    ///
    /// # Errors
    ///
    /// If [`check_name`](Self::check_name) refuses the name, a file of the template would share its
    /// name with an effect, or the file exists or cannot be written.
    pub fn create(&mut self, name: &str, template: &Template) -> Result<String, String> {
        self.check_name(name)?;
        let mut missing = Vec::new();
        for (path, bytes) in &template.assets {
            let Some(file) = self.file(path).filter(|it| refuse_existing(it).is_ok()) else {
                continue;
            };
            // A `use`d file counts as an effect, and two effects of one name would break the pack.
            if let Some(used) = effect_name(path)
                && (used.eq_ignore_ascii_case(name) || self.check_name(used).is_err())
            {
                return Err(format!("It brings {path}, so no other effect may be named {used}."));
            }
            missing.push((file, bytes));
        }
        for (file, bytes) in missing {
            write(&file, bytes)?;
        }
        self.add_file(format!("{name}.fx"), template.text.as_bytes())
    }

    /// Copies an effect with its unsaved edits, and returns the copy's path.
    ///
    /// # Errors
    ///
    /// If [`check_name`](Self::check_name) refuses the name, or the file exists or cannot be
    /// written.
    pub fn duplicate(&mut self, path: &str, name: &str) -> Result<String, String> {
        self.check_name(name)?;
        let bytes = self.documents.get(path).ok_or("there is no such file")?.bytes();
        self.add_file(sibling(path, name), &bytes)
    }

    fn add_file(&mut self, path: String, bytes: &[u8]) -> Result<String, String> {
        let file = self.file(&path).ok_or(NO_FOLDER)?;
        refuse_existing(&file)?;
        write(&file, bytes)?;
        self.reload();
        Ok(path)
    }

    /// Writes `text` to a new `.bak` file beside `path`, and returns that file's path. Returns
    /// `None` if the pack has no folder.
    pub(super) fn write_backup(
        &self,
        path: &str,
        label: &str,
        text: &str,
    ) -> Result<Option<String>, String> {
        for index in 1.. {
            let copy = format!("{path}.{label}-{index}.bak");
            let Some(file) = self.file(&copy) else { break };
            if refuse_existing(&file).is_ok() {
                write(&file, &self.documents[path].encoding.encode(text))?;
                return Ok(Some(copy));
            }
        }
        Ok(None)
    }
}

/// The path of an effect called `name`, in the folder and form of the one at `path`.
pub(super) fn sibling(path: &str, name: &str) -> String {
    let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    format!("{folder}{name}{}", if Form::of(path) == Form::Ron { ".fx.ron" } else { ".fx" })
}

fn is_device(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let port = name.strip_suffix(|last: char| last.is_ascii_digit());
    matches!(&*name, "con" | "prn" | "aux" | "nul") || matches!(port, Some("com" | "lpt"))
}

pub(super) fn refuse_existing(file: &Path) -> Result<(), String> {
    file.symlink_metadata().map_or(Ok(()), |_| Err(format!("{} already exists", file.display())))
}

/// Writes a file in one step, making its folder if need be.
pub(crate) fn write(file: &Path, bytes: &[u8]) -> Result<(), String> {
    write_atomically(file, bytes)
        .map_err(|error| format!("{} cannot be written: {error}", file.display()))
}

/// The first error and its hint as one line, for a dialog.
pub(crate) fn first_error(errors: Diagnostics) -> String {
    let Some(error) = errors.0.first() else { return String::new() };
    let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
    format!("{}: {}{hint}", error.file, error.message)
}
