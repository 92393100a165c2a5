//! Reading a file so that writing it back gives the same bytes.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding {
    characters: Characters,
    /// Whether lines end in CR alone. The text then has LF in its place.
    has_bare_returns: bool,
}

impl Encoding {
    pub fn decode(bytes: &[u8]) -> (Self, String) {
        let (characters, text) = Characters::decode(bytes);
        let has_bare_returns = text.contains('\r') && !text.contains('\n');
        (
            Self { characters, has_bare_returns },
            if has_bare_returns { text.replace('\r', "\n") } else { text },
        )
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self.has_bare_returns {
            true => self.characters.encode(&text.replace('\n', "\r")),
            false => self.characters.encode(text),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Characters {
    Utf8,
    Utf8WithMark,
    Utf16Little,
    Utf16Big,
    /// For anything else, since it has a character for every byte.
    Western,
}

impl Characters {
    fn decode(bytes: &[u8]) -> (Self, String) {
        let (encoding, decoder, body) = match bytes {
            [0xef, 0xbb, 0xbf, body @ ..] => (Self::Utf8WithMark, encoding_rs::UTF_8, body),
            [0xff, 0xfe, body @ ..] => (Self::Utf16Little, UTF_16LE, body),
            [0xfe, 0xff, body @ ..] => (Self::Utf16Big, UTF_16BE, body),
            body => (Self::Utf8, encoding_rs::UTF_8, body),
        };
        match decoder.decode_without_bom_handling_and_without_replacement(body) {
            Some(text) => (encoding, text.into()),
            None => (Self::Western, WINDOWS_1252.decode_without_bom_handling(bytes).0.into()),
        }
    }

    fn encode(self, text: &str) -> Vec<u8> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithMark => format!("\u{feff}{text}").into(),
            Self::Utf16Little => units().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Big => units().flat_map(u16::to_be_bytes).collect(),
            Self::Western => match WINDOWS_1252.encode(text) {
                (bytes, _, false) => bytes.into(),
                // A character that it lacks has been typed.
                _ => text.into(),
            },
        }
    }
}
