//! Reading a file so that writing it back gives the same bytes.

use std::sync::Arc;

use encoding_rs::WINDOWS_1252;
use mizzle::Source;

#[derive(Clone, Debug)]
pub(super) struct Encoding {
    /// The file's bytes, converted to UTF-8 if they were not Unicode. Saving copies their
    /// byte-order mark and line endings.
    original: Arc<[u8]>,
    /// A file that is not Unicode is taken for Windows-1252, which has a character for every byte.
    is_windows_1252: bool,
}

impl Encoding {
    pub fn decode(bytes: &[u8]) -> (Self, Arc<str>) {
        if let Ok(source) = Source::decode_whole("", bytes) {
            return (Self { original: bytes.into(), is_windows_1252: false }, source.text);
        }
        let (unicode, text) =
            Self::decode(WINDOWS_1252.decode_without_bom_handling(bytes).0.as_bytes());
        (Self { is_windows_1252: true, ..unicode }, text)
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        let unicode = Source::encode_like(&self.original, text);
        if self.is_windows_1252
            && let Ok(text) = str::from_utf8(&unicode)
            && let (bytes, _, false) = WINDOWS_1252.encode(text)
        {
            return bytes.into();
        }
        // A Windows-1252 file also becomes UTF-8 once it holds a character that the code page
        // lacks.
        unicode
    }
}
