//! Numbers and lengths of time, as people say them.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use super::LANGUAGES;

#[derive(Deserialize)]
pub struct AmountWords {
    ones: Vec<String>,
    tens: Vec<String>,
    fractions: BTreeMap<String, f64>,
    /// The length of each unit.
    minutes: BTreeMap<String, f64>,
    fillers: Vec<String>,
}

#[derive(Clone, Copy)]
enum Token {
    Number(f64),
    Unit(f64),
    Filler,
}

static TOKENS: LazyLock<Vec<(&'static str, Token)>> = LazyLock::new(|| {
    let tokens = |words: &'static AmountWords| {
        let whole = words.ones.iter().zip(1..).chain(words.tens.iter().zip((20..).step_by(10)));
        let whole = whole.flat_map(|(forms, value)| forms.split(' ').map(move |word| (word, f64::from(value))));
        let fractions = words.fractions.iter().map(|(word, value)| (word.as_str(), *value));
        let numbers = whole.chain(fractions).map(|(word, value)| (word, Token::Number(value)));
        let units = words.minutes.iter().map(|(word, value)| (word.as_str(), Token::Unit(*value)));
        numbers.chain(units).chain(words.fillers.iter().map(|word| (word.as_str(), Token::Filler)))
    };
    LANGUAGES.iter().map(|words| &words.amounts).flat_map(tokens).collect()
});

/// None if any word is not one of an amount.
fn tokens(text: &str) -> Option<Vec<Token>> {
    let (text, mut found) = (text.to_lowercase(), Vec::new());
    let mut rest = text.trim();
    while !rest.is_empty() {
        let digits = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
        let (length, token) = match rest[..digits].parse() {
            Ok(value) => (digits, Token::Number(value)),
            Err(_) => TOKENS
                .iter()
                .filter(|(word, _)| rest.starts_with(word))
                .map(|(w, t)| (w.len(), *t))
                .max_by_key(|t| t.0)?,
        };
        found.push(token);
        rest = rest[length..].trim_start_matches([' ', '-', ',', '.']);
    }
    Some(found)
}

/// Matches what [`whole_number`] reads.
pub fn number_pattern() -> String {
    format!(r"{}|an?\b", counting_pattern())
}

/// The same without a lone "a", which is no hour.
pub fn counting_pattern() -> String {
    let is_whole = |token: &Token| matches!(token, Token::Number(value) if *value >= 1.0);
    let mut words: Vec<&str> = TOKENS.iter().filter(|(_, token)| is_whole(token)).map(|(word, _)| *word).collect();
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    format!(r"[0-9]+|(?:{0})(?:[ -]?(?:{0}))?", words.join("|"))
}

/// A lone "a" is one.
pub fn whole_number(text: &str) -> Option<i64> {
    let numbers =
        tokens(text)?.into_iter().filter_map(|token| if let Token::Number(value) = token { Some(value) } else { None });
    Some(numbers.reduce(|a, b| a + b).unwrap_or(1.0) as i64)
}

/// For words that are a number and nothing else.
pub fn number(text: &str) -> Option<i64> {
    whole_number(text).filter(|_| {
        tokens(text).is_some_and(|all| !all.is_empty() && all.iter().all(|it| matches!(it, Token::Number(_))))
    })
}

/// Such as "half an hour", "an hour and a half" or "四十五分钟".
pub fn minutes(text: &str) -> Option<f64> {
    let (mut total, mut number, mut unit) = (0.0, None, None);
    for token in tokens(text)? {
        match token {
            Token::Number(value) => number = Some(number.unwrap_or(0.0) + value),
            Token::Unit(length) => (total, unit) = (total + number.take().unwrap_or(1.0) * length, Some(length)),
            Token::Filler => {}
        }
    }
    // What trails is a part of the last unit, or minutes.
    unit.map(|unit| total + number.map_or(0.0, |rest| if rest < 1.0 { rest * unit } else { rest }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_of_time_are_understood_or_left_unknown() {
        for (text, expected) in [
            ("an hour", Some(60.0)),
            ("the next two hours", Some(120.0)),
            ("half an hour", Some(30.0)),
            ("an hour and a half", Some(90.0)),
            ("Forty-five minutes", Some(45.0)),
            ("1.5 hours", Some(90.0)),
            ("一个半小时", Some(90.0)),
            ("四十五分钟", Some(45.0)),
            ("twenty", None),
            ("the meeting", None),
        ] {
            assert_eq!(minutes(text), expected, "{text}");
        }
    }
}
