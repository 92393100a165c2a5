//! Why a subcommand did not succeed, and the exit status for it.

use std::{fmt::Display, path::Path, process::ExitCode};

use mizzle::{
    Diagnostic, Diagnostics,
    stage::{StageError, export::ExportError},
};

use crate::output;

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// Errors in files.
    Diagnostics(Diagnostics),
    /// Any other cause.
    Failed(String),
    /// Arguments that do not make sense.
    Usage(String),
    /// The output has already said why.
    Reported,
}

impl Failure {
    pub fn report(self) -> ExitCode {
        match &self {
            Self::Diagnostics(errors) => output::note(errors),
            Self::Failed(cause) | Self::Usage(cause) => output::note(format!("error: {cause}")),
            Self::Reported => {}
        }
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

pub fn error_in(file: &Path, message: impl Display) -> Diagnostic {
    Diagnostic::in_file(&file.display().to_string(), message.to_string())
}

/// Fails if there are any errors.
pub fn fail_if_any(errors: Vec<Diagnostic>) -> Outcome {
    if errors.is_empty() { Ok(()) } else { Err(Diagnostics(errors).into()) }
}

impl From<Diagnostics> for Failure {
    fn from(errors: Diagnostics) -> Self {
        Self::Diagnostics(errors)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Diagnostics(error.into())
    }
}

impl From<mizzle::pack::UnknownTier> for Failure {
    fn from(error: mizzle::pack::UnknownTier) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<StageError> for Failure {
    fn from(error: StageError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<ExportError> for Failure {
    fn from(error: ExportError) -> Self {
        match error {
            ExportError::Diagnostics(errors) => Self::Diagnostics(errors),
            ExportError::Settings(cause) => Self::Usage(cause),
            other => Self::Failed(other.to_string()),
        }
    }
}
