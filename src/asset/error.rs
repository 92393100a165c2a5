//! Why a file cannot be read or decoded.

use super::{accessor::MAX_ELEMENTS, model::MAX_VALUES, texture::MAX_SIDE};
use crate::diagnostic::{Diagnostic, DiagnosticCode};

/// Why a pack cannot give a file. The message is worded for the line that names the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The name is an absolute path, a drive or a URL.
    #[error(
        "`{0}` is outside the pack; copy the file into the pack and name it relative to this one, \
         without a `:`"
    )]
    Absolute(String),
    /// The name leaves the pack through `..`.
    #[error("`{0}` is outside the pack; copy the file into the pack")]
    Outside(String),
    /// A symbolic link takes the path out of the pack.
    #[error("a link takes `{0}` outside the pack; copy the file into the pack")]
    LinkOutside(String),
    /// The name is empty, or names the pack's root.
    #[error("`{0}` does not name a file")]
    NotAFile(String),
    /// The pack has no such file.
    #[error(
        "there is no file `{path}` in the pack{}",
        hint.as_ref().map_or(String::new(), |hint| format!("; {hint}"))
    )]
    #[non_exhaustive]
    Missing {
        /// The path that was asked for.
        path: String,
        /// The path of the file that was probably meant.
        nearest: Option<String>,
        /// Advice in words.
        hint: Option<String>,
    },
    /// The operating system could not read the file.
    #[error("`{path}` cannot be read: {cause}")]
    Unreadable {
        /// The file's path in the pack.
        path: String,
        /// The operating system's message.
        cause: String,
    },
    /// The file is too large to be read as text.
    #[error("`{path}` holds {bytes} bytes, over the limit of 1 MiB")]
    TextTooLarge {
        /// The file's path in the pack.
        path: String,
        /// The file's size.
        bytes: usize,
    },
    /// The pack already holds as many decoded textures and models as it may.
    #[error(
        "`{0}` cannot be used: the pack's textures and models are past the limit of 1 GiB, once \
         decoded"
    )]
    AssetsTooLarge(String),
    /// The file is not a usable texture or model.
    #[error("`{path}` cannot be used: {cause}")]
    Undecodable {
        /// The file's path in the pack.
        path: String,
        /// What is wrong with its contents.
        cause: DecodeError,
    },
}

impl FileError {
    pub(crate) fn code(&self) -> DiagnosticCode {
        match self {
            Self::TextTooLarge { .. } | Self::AssetsTooLarge(_) => DiagnosticCode::Limit,
            Self::Undecodable { .. } => DiagnosticCode::Asset,
            _ => DiagnosticCode::File,
        }
    }

    /// The error as a diagnostic about the whole of `file`.
    pub(crate) fn in_file(&self, file: &str) -> Diagnostic {
        Diagnostic::in_file(file, self.to_string()).code(self.code())
    }
}

/// Why some bytes are not a usable texture or model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes do not start as a PNG does.
    #[error("it is not a PNG image; export it as one")]
    NotPng,
    /// The PNG decoder failed, with this message.
    #[error("the image is damaged: {0}")]
    DamagedImage(String),
    /// The image has too many pixels.
    #[error(
        "the image is {width}x{height}; the limit is {MAX_SIDE} pixels a side, and as many in all \
         as 4096x4096"
    )]
    ImageTooLarge {
        /// The image's width in pixels.
        width: u32,
        /// The image's height in pixels.
        height: u32,
    },
    /// The glTF parser failed, with this message.
    #[error("it is damaged, or is not a glTF model: {0}")]
    NotGltf(String),
    /// The glTF file contradicts itself in this way.
    #[error("the model is damaged: {0}")]
    DamagedModel(String),
    /// The model needs this compression extension.
    #[error("the model uses `{0}`; export it without compression")]
    Compressed(String),
    /// The model has too many vertices or triangles.
    #[error("the model is too large; the limit is {MAX_ELEMENTS} vertices and as many triangles")]
    ModelTooLarge,
    /// The model's JSON has too many values.
    #[error("the model's description is past the limit of {MAX_VALUES} values")]
    DescriptionTooLarge,
    /// The glTF file has no scene.
    #[error("the model has no scene")]
    NoScene,
    /// The model's scene has nothing to draw or to sample.
    #[error("the model has no triangles or points")]
    Empty,
    /// A buffer file that the model names cannot be read.
    #[error("{0}")]
    Buffer(Box<FileError>),
}
