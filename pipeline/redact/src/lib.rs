//! What may never be spoken or pushed: keys, tokens, local paths and customer data.
//!
//! Voices and notifiers accept only [`Redacted`], which nothing outside this crate can make from a string.

mod placeholders;
mod rules;
mod secrets;
mod stream;
#[cfg(test)]
mod tests;
mod text;

use std::{fmt, sync::Arc};

use arc_swap::ArcSwap;
pub use secrets::SECRET_REMOVED;
pub use stream::RedactingStream;
pub use text::{is_han, is_unseen, letters, pattern, root_cause, spoken_length, visible};

/// Text that has passed the redactor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Redacted(String);

impl Redacted {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0
    }

    /// Joins the next piece of the same stream.
    pub fn append(&mut self, next: &Redacted) {
        self.0.push_str(&next.0);
    }

    /// Removes the first `bytes` and returns them without surrounding white space.
    pub fn take_front(&mut self, bytes: usize) -> Redacted {
        let front: String = self.0.drain(..bytes).collect();
        Redacted(front.trim().to_owned())
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Hides secrets by their shape, and the user's configured keys by their value.
#[derive(Clone, Default)]
pub struct Redactor {
    known: Arc<ArcSwap<Vec<String>>>,
}

impl Redactor {
    /// Shorter values, such as `true` or a port, would hide ordinary words.
    const SHORTEST_KNOWN_SECRET: usize = 8;

    pub fn new<'a>(known_secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let redactor = Self::default();
        redactor.add(known_secrets);
        redactor
    }

    /// Takes on what `other` knows, here and in every clone. A replaced key stays hidden.
    pub fn learn_from(&self, other: &Self) {
        self.add(other.known.load().iter().map(String::as_str));
    }

    /// Here and in every clone.
    pub fn add<'a>(&self, secrets: impl IntoIterator<Item = &'a str>) {
        let words = secrets.into_iter().flat_map(str::split_whitespace);
        let mut known: Vec<_> = words.filter(|w| w.len() >= Self::SHORTEST_KNOWN_SECRET).map(str::to_owned).collect();
        known.extend(self.known.load().iter().cloned());
        known.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
        known.dedup();
        self.known.store(known.into());
    }

    pub fn redact(&self, text: &str) -> Redacted {
        let mut stream = self.stream();
        let mut redacted = stream.push(text);
        redacted.append(&stream.finish());
        redacted
    }

    pub fn stream(&self) -> RedactingStream {
        RedactingStream::new(self.known.load_full())
    }

    /// For text that is to be stored rather than spoken. None if it holds nothing that is surely a secret.
    pub fn without_secrets(&self, text: &str) -> Option<String> {
        secrets::removed_from(text, &self.known.load())
    }

    pub fn masked(&self, text: String) -> String {
        self.without_secrets(&text).unwrap_or(text)
    }
}
