//! Errors that are shown to the user: each message gives the cause and the next step.

use std::{fmt::Display, path::Path};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Invalid,
    NotFound,
    /// It takes a proof that was not given.
    Forbidden,
    /// The request is sound, but not in the present state.
    Conflict,
    /// It would lose something, so the user has to agree first.
    Unconfirmed,
    Settings,
    /// The disk, the database or git failed.
    Failed,
}

impl ErrorKind {
    pub fn code(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::NotFound => "not_found",
            Self::Forbidden => "forbidden",
            Self::Conflict => "conflict",
            Self::Unconfirmed => "unconfirmed",
            Self::Settings => "settings",
            Self::Failed => "failed",
        }
    }

    pub fn because(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into(), field: None, command: None }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}{}", command_hint(command.as_deref()))]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// Of a form, if one alone is at fault.
    pub field: Option<String>,
    /// The next step in a terminal. A page has a control for it, and leaves it out.
    pub command: Option<String>,
}

/// What follows a message in a terminal.
pub fn command_hint(command: Option<&str>) -> String {
    command.map(|command| format!(" Try `{command}`.")).unwrap_or_default()
}

impl Error {
    pub fn in_field(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    pub fn with_command(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }

    pub fn disk(path: &Path, cause: impl Display) -> Self {
        let path = path.display();
        ErrorKind::Failed.because(format!("Could not use {path}: {cause}. Check its permissions and the free space."))
    }
}

#[cfg(feature = "rusqlite")]
impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        ErrorKind::Failed.because(format!("The database failed: {cause}. Check the free space, then try again."))
    }
}

#[cfg(feature = "git2")]
impl From<git2::Error> for Error {
    fn from(cause: git2::Error) -> Self {
        let cause = cause.message();
        ErrorKind::Failed.because(format!("The git library failed: {cause}. Check the free space, then try again."))
    }
}
