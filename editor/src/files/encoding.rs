//! Reading a file so that writing it back gives the same bytes.

use std::sync::Arc;

use encoding_rs::WINDOWS_1252;
use mizzle::Source;

#[derive(Clone, Debug)]
pub(super) struct Encoding {
    /// The file in Unicode, whose byte-order mark and line endings are to be kept.
    original: Arc<[u8]>,
    /// A file that is not Unicode is taken for Windows-1252, which has a character for every byte.
    is_western: bool,
}

impl Encoding {
    pub fn decode(bytes: &[u8]) -> (Self, Arc<str>) {
        if let Ok(source) = Source::decode_whole("", bytes) {
            return (Self { original: bytes.into(), is_western: false }, source.text);
        }
        let (unicode, text) =
            Self::decode(WINDOWS_1252.decode_without_bom_handling(bytes).0.as_bytes());
        (Self { is_western: true, ..unicode }, text)
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        let unicode = Source::encode_like(&self.original, text);
        let western = str::from_utf8(&unicode).ok().filter(|_| self.is_western);
        match western.map(|text| WINDOWS_1252.encode(text)) {
            Some((bytes, _, false)) => bytes.into(),
            // This includes a western file in which a character that it lacks has been typed.
            _ => unicode,
        }
    }
}
