//! Errors that are shown to the user: each message gives the cause and the next step.

use std::{fmt::Display, path::Path};

use serde_json::Value;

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

    pub(crate) fn because(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

impl Error {
    pub(crate) fn disk(path: &Path, cause: impl Display) -> Self {
        let path = path.display();
        ErrorKind::Failed.because(format!("Could not use {path}: {cause}. Check its permissions and the free space."))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        ErrorKind::Failed.because(format!("The database failed: {cause}. Check the free space, then try again."))
    }
}

impl From<git2::Error> for Error {
    fn from(cause: git2::Error) -> Self {
        let cause = cause.message();
        ErrorKind::Failed.because(format!("Could not read the repository: {cause}. Check that it is still in place."))
    }
}

/// For all the text in a request that has no limit of its own.
pub(crate) fn require_short(what: &str, request: &impl serde::Serialize, limit: usize) -> Result<()> {
    const MOST_ITEMS: usize = 1000;
    fn fault(value: &Value, key: &str, limit: usize) -> Option<String> {
        match value {
            Value::String(text) => (text.chars().count() > limit).then(|| format!("{key} is over {limit} characters")),
            Value::Array(items) if items.len() > MOST_ITEMS => Some(format!("{key} has over {MOST_ITEMS} items")),
            Value::Array(items) => items.iter().find_map(|item| fault(item, key, limit)),
            Value::Object(members) => members.iter().find_map(|(key, member)| fault(member, key, limit)),
            _ => None,
        }
    }
    let refusal = |fault| Err(ErrorKind::Invalid.because(format!("The {what}'s {fault}. Shorten it.")));
    fault(&serde_json::to_value(request).unwrap_or_default(), "text", limit).map_or(Ok(()), refusal)
}

/// Trims text from a user or a model, and refuses it when it is empty or longer than `limit` characters.
pub(crate) fn required_text(what: &str, text: &str, limit: usize) -> Result<String> {
    match text.trim() {
        "" => Err(ErrorKind::Invalid.because(format!("The {what} is empty. Say it in a few words."))),
        text if text.chars().count() > limit => {
            Err(ErrorKind::Invalid.because(format!("The {what} is over {limit} characters. Shorten or split it.")))
        }
        text => Ok(text.to_owned()),
    }
}
