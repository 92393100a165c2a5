//! An effect file that will be written again, in the encoding that it came in.

use std::{fs, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use mizzle::{Diagnostic, Source};

use crate::{failure::error_in, output};

pub const EFFECT_ENDINGS: &[&str] = &[".fx", ".fx.ron"];

pub struct TextFile {
    pub source: Source,
    /// What its byte-order mark says, if it has one.
    marked: Option<&'static Encoding>,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        if !output::ends_with(path, EFFECT_ENDINGS) && path.exists() {
            let hint = "name a `.fx` or `.fx.ron` file";
            return Err(error_in(path, "this is not an effect file").hint(hint));
        }
        let bytes =
            fs::read(path).map_err(|why| error_in(path, format!("it cannot be read: {why}")))?;
        Self::decode(&path.display().to_string(), &bytes)
    }

    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (text, _, is_malformed) = UTF_8.decode(bytes);
        let source = Source::decode(name, bytes);
        if let Some(start) = text.find('\u{fffd}').filter(|_| is_malformed) {
            let span = mizzle::Span { start, end: start + '\u{fffd}'.len_utf8() };
            let error = source.error(span, "this character is not UTF-8, and would be lost");
            return Err(error.hint("save the file as UTF-8"));
        }
        Ok(Self { source, marked: Encoding::for_bom(bytes).map(|(encoding, _)| encoding) })
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        let Some(encoding) = self.marked else { return text.into() };
        let text = format!("\u{feff}{text}");
        match encoding {
            _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    }
}
