//! A project's own words, which a recogniser would otherwise miss: its packages and what they depend on.

use serde_json::Value;

use super::documents::Excerpt;
use crate::cards::closed_answer;

const MOST_TERMS: usize = 8;
const OWN_NAMES: [&str; 3] = ["/name", "/package/name", "/project/name"];
const DEPENDENCIES: [&str; 4] =
    ["/dependencies", "/workspace/dependencies", "/project/dependencies", "/tool/poetry/dependencies"];

fn names_in(Excerpt { path, text, .. }: &Excerpt) -> Vec<String> {
    let before_its_version =
        |line: &str| line.trim().split(|c: char| " <>=~![;".contains(c)).next().unwrap_or_default().to_owned();
    if path.ends_with("requirements.txt") || path.ends_with("go.mod") {
        let is_a_name = |line: &&str| path.ends_with(".txt") || line.contains('/') && !line.contains("// indirect");
        return text
            .lines()
            .filter(is_a_name)
            .map(|line| before_its_version(line.trim_start_matches("module ").trim_start_matches("require ")))
            .collect();
    }
    let manifest: Value = serde_json::from_str(text).ok().or_else(|| toml::from_str(text).ok()).unwrap_or_default();
    let found = OWN_NAMES.iter().chain(&DEPENDENCIES).filter_map(|pointer| manifest.pointer(pointer));
    let names = |value: &Value| match value {
        Value::Object(table) => table.keys().cloned().collect(),
        Value::Array(list) => list.iter().filter_map(Value::as_str).map(before_its_version).collect(),
        other => Vec::from_iter(other.as_str().map(str::to_owned)),
    };
    found.flat_map(names).collect()
}

/// The top package's own name first, and then those that its files mention most.
pub fn of(excerpts: &[Excerpt]) -> Vec<String> {
    let names = excerpts.iter().flat_map(names_in);
    let words = names.map(|name| {
        name.rsplit('/').next().unwrap_or_default().split(['-', '_', '.']).next().unwrap_or_default().to_lowercase()
    });
    // Favouring "yes" would make the recogniser hear consent in noise.
    let can_be_said = |word: &String| {
        (4..=16).contains(&word.len()) && word.chars().all(|c| c.is_ascii_alphabetic()) && closed_answer(word).is_none()
    };
    let mut terms: Vec<String> = Vec::new();
    for word in words.filter(can_be_said) {
        terms.extend((!terms.contains(&word)).then_some(word));
    }
    let all = excerpts.iter().map(|excerpt| excerpt.text.to_lowercase()).collect::<String>();
    terms
        .get_mut(1..)
        .unwrap_or_default()
        .sort_by_cached_key(|term| std::cmp::Reverse(all.matches(term.as_str()).count()));
    terms.truncate(MOST_TERMS);
    terms
}
