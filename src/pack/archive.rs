//! The `.fxpack`: a zip of a pack's files, with the format version and a checksum of the paths in
//! its comment.

use std::{
    fmt::Display,
    io::{Cursor, Read, Seek, Write},
    path::Path,
};

use zip::{
    CompressionMethod, DateTime, System, ZipArchive, ZipWriter, result::ZipResult,
    write::SimpleFileOptions,
};

use super::{
    files::{Files, SizeLimit},
    manifest::{FORMAT, check_format},
    path::MANIFEST,
};
use crate::Diagnostic;

const COMMENT_START: &str = "mizzle pack format ";

/// The archive's comment. A zip's own checksums cover only contents, so without a checksum of the
/// paths, damage could rename or drop a file unnoticed.
fn comment<'a>(format: u32, paths: impl Iterator<Item = &'a str>) -> String {
    let checksum = crc32fast::hash(paths.collect::<Vec<_>>().join("\n").as_bytes());
    format!("{COMMENT_START}{format}, paths {checksum:08x}")
}

/// Zips the files reproducibly: the date, the operating system and the order on disk leave no
/// trace.
pub(super) fn write<'a>(
    files: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
) -> ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix)
        .unix_permissions(0o644);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.set_comment(comment(FORMAT, files.clone().map(|(path, _)| path)))?;
    for (path, bytes) in files {
        zip.start_file(path, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

pub(super) fn read(reader: impl Read + Seek, label: &Path) -> Result<Files, Diagnostic> {
    let mut files = Files { label: label.into(), ..Files::default() };
    for (name, bytes) in unpack(reader).map_err(|message| files.error(message))? {
        files.insert(&name, bytes.into())?;
    }
    Ok(files)
}

fn unpack(reader: impl Read + Seek) -> Result<Vec<(String, Vec<u8>)>, String> {
    let mut zip = ZipArchive::new(reader).map_err(damaged)?;
    let stated = String::from_utf8_lossy(zip.comment()).into_owned();
    // A folder that was zipped by another tool has no such comment.
    let format = stated.strip_prefix(COMMENT_START).and_then(|rest| rest.split(',').next());
    let format = format.map(str::parse).transpose().map_err(damaged)?;
    format.map(check_format).transpose()?;
    let mut limit = SizeLimit::default();
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).map_err(damaged)?;
        limit.take(&entry.name().map_err(damaged)?, entry.size())?;
    }
    let mut unpacked = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(damaged)?;
        if !entry.is_file() {
            continue;
        }
        let (name, size) = (entry.name().map_err(damaged)?.into_owned(), entry.size());
        let mut bytes = Vec::new();
        // Asking for one byte more than the stated size exposes a false size, and makes the reader
        // reach the end and verify the checksum.
        entry.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 != size {
            return Err(damaged(format!("`{name}` is not the size that it states")));
        }
        unpacked.push((name, bytes));
    }
    let paths = unpacked.iter().map(|(name, _)| name.as_str());
    if format.is_some_and(|format| stated != comment(format, paths)) {
        return Err(damaged("its list of files has changed"));
    }
    Ok(if format.is_some() { unpacked } else { strip_top_folder(unpacked) })
}

/// Strips the top folder from the paths, which a file manager adds when it zips a folder.
fn strip_top_folder(files: Vec<(String, Vec<u8>)>) -> Vec<(String, Vec<u8>)> {
    let manifests = files.iter().filter_map(|(name, _)| {
        let (folder, file) = name.split_at(name.find('/').map_or(0, |slash| slash + 1));
        file.eq_ignore_ascii_case(MANIFEST).then_some(folder)
    });
    let folder = manifests.min_by_key(|folder| folder.len()).unwrap_or_default().to_string();
    let inside = |(name, bytes): (String, _)| Some((name.strip_prefix(&folder)?.into(), bytes));
    files.into_iter().filter_map(inside).collect()
}

fn damaged(reason: impl Display) -> String {
    format!("the archive is damaged, or is not a pack ({reason}); make it again with `mizzle pack`")
}
