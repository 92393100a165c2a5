//! An effect file that will be written again, in the encoding that it came in.

use std::{fs, path::Path};

use mizzle::{Diagnostic, Source};

use crate::{failure::error_in, output};

pub const EFFECT_ENDINGS: &[&str] = &[".fx", ".fx.ron"];

pub struct TextFile {
    pub source: Source,
    original: Vec<u8>,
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
        Ok(Self { source: Source::decode_whole(name, bytes)?, original: bytes.into() })
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        Source::encode_like(&self.original, text)
    }
}
