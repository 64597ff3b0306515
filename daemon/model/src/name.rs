//! A task's short name, which is easier to say than its id.

use std::sync::LazyLock;

use serde::Deserialize;
use wilco_redact::is_han;

const MOST_WORDS: usize = 3;
const MOST_HAN: usize = 8;
const LONGEST_WORD: usize = 20;

#[derive(Deserialize)]
struct Words {
    openings: String,
    small: String,
    places: String,
    breaks: String,
    han_openings: Vec<String>,
}

static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../words/names.toml")).expect("the built-in word file is valid"));

fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// `namesakes` is how many open tasks had the same name before it. The name is made anew each time, so that it holds no
/// word that has been forgotten.
pub fn short_name(goal: &str, namesakes: u32) -> String {
    let clause = goal.split(['\n', ',', ';', '，', '。', '；']).next().unwrap_or_default();
    let clause = clause.split(". ").next().unwrap_or_default();
    let name = if clause.chars().take(MOST_HAN).any(is_han) { from_han(clause) } else { from_words(clause) };
    let name = if name.is_empty() { "task".to_owned() } else { name };
    if namesakes == 0 { name } else { format!("{name} {}", namesakes + 1) }
}

fn from_han(mut clause: &str) -> String {
    while let Some(rest) = WORDS.han_openings.iter().find_map(|opening| clause.strip_prefix(opening.as_str())) {
        clause = rest;
    }
    let (mut count, letters) = (0, clause.chars().filter(|c| c.is_alphanumeric()).take(2 * LONGEST_WORD));
    let fits = |c: &char| {
        count += usize::from(is_han(*c));
        count <= MOST_HAN
    };
    letters.take_while(fits).collect()
}

fn from_words(clause: &str) -> String {
    // Of a path or a file, only the stem is said.
    let stems = clause.split_whitespace().filter_map(|word| {
        let last = word.trim_end_matches('/').rsplit('/').next()?.trim_matches(|c: char| !c.is_alphanumeric());
        let stem = last.rsplit_once('.').filter(|(_, ending)| ending.chars().all(char::is_alphabetic));
        Some(stem.map_or(last, |(stem, _)| stem))
    });
    let words = stems.flat_map(|stem| stem.split(|c: char| !c.is_alphanumeric() && !"'.".contains(c)));
    let all = Vec::from_iter(words.filter(|word| (1..=LONGEST_WORD).contains(&word.chars().count())).take(40));
    let start = all.iter().position(|word| !among(&WORDS.openings, word) && !among(&WORDS.small, word)).unwrap_or(0);
    let said = Vec::from_iter(all[start..].iter().copied().take_while(|word| !among(&WORDS.breaks, word)));
    let mut parts = said
        .split(|word| among(&WORDS.places, word))
        .map(|part| Vec::from_iter(part.iter().copied().filter(|word| !among(&WORDS.small, word))));
    let (what, mut place) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    place.truncate(MOST_WORDS.saturating_sub(what.len()));
    place.into_iter().chain(what).take(MOST_WORDS).collect::<Vec<_>>().join(" ")
}

/// A task's branch is `wilco/ID`, or `wilco-ID` in a repository that has a branch called `wilco`.
pub fn is_a_tasks_branch(name: &str) -> bool {
    let is_an_id = |rest: &str| rest.len() == 8 && rest.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.starts_with("wilco/") || name.strip_prefix("wilco-").is_some_and(is_an_id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_what_sets_the_goal_apart() {
        for (goal, name) in [
            ("Fix the typo in the README", "README typo"),
            ("Please add a CSV export, with a header row", "CSV export"),
            ("Show the total on the checkout page.", "checkout page total"),
            ("fix the crash in `src/cart/total_price.py` when it's empty", "total price crash"),
            ("Resolve issue #354", "issue 354"),
            ("Upgrade to Python 3.13 and drop 3.9", "Python 3.13 Upgrade"),
            ("请修复登录页面的错别字和标点", "登录页面的错别字"),
            ("Add up the cart totals", "cart totals"),
            ("Put the address in the footer", "footer address"),
            ("Export invoices as CSV", "Export invoices"),
            ("Fix it", "Fix"),
            ("!!!", "task"),
        ] {
            assert_eq!(short_name(goal, 0), name);
        }
        assert_eq!(short_name("Add a logo", 1), "logo 2");
    }
}
