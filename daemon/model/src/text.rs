//! Limits on text, and plain ways to reshape it.

use serde::Serialize;
use serde_json::Value;

use crate::{ErrorKind, Result};

/// For all the text in a request that has no limit of its own.
pub fn require_short(what: &str, request: &impl serde::Serialize, limit: usize) -> Result<()> {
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
pub fn required_text(what: &str, text: &str, limit: usize) -> Result<String> {
    match text.trim() {
        "" => Err(ErrorKind::Invalid.because(format!("The {what} is empty. Say it in a few words."))),
        text if text.chars().count() > limit => {
            Err(ErrorKind::Invalid.because(format!("The {what} is over {limit} characters. Shorten or split it.")))
        }
        text => Ok(text.to_owned()),
    }
}

/// A name that lists show on one line.
pub fn required_name(what: &str, name: &str, limit: usize) -> Result<String> {
    required_text(what, &name.replace(char::is_control, " "), limit)
}

/// The string that a value serialises as.
pub fn word_for(value: &impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(Value::String(word)) => word,
        other => unreachable!("only values that serialise as a string are passed, not {other:?}"),
    }
}

/// About four letters, or one Chinese character, to a token.
pub fn tokens(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum::<usize>().div_ceil(4)
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Gives each string, with the name of the member that holds it, a chance to be replaced.
pub fn rewrite(value: &mut Value, key: &str, replace: &impl Fn(&str, &str) -> Option<String>) -> bool {
    match value {
        Value::String(text) => replace(key, text).map(|new| *text = new).is_some(),
        Value::Array(items) => {
            items.iter_mut().map(|item| rewrite(item, key, replace)).fold(false, std::ops::BitOr::bitor)
        }
        Value::Object(members) => {
            members.iter_mut().map(|(key, item)| rewrite(item, key, replace)).fold(false, std::ops::BitOr::bitor)
        }
        _ => false,
    }
}
