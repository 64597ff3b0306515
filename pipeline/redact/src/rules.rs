//! What is hidden inside one word, where a word is a run of text with no white space.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::placeholders::Placeholders;

const SECRET_NAMES: &str = "password|passwd|passphrase|secret|token|api[-_]?key|access[-_]?key|private[-_]?key|[-_]key";

struct Rules {
    url_login: Regex,
    assignment: Regex,
    prefixed_key: Regex,
    digest: Regex,
    path: Regex,
    email: Regex,
    long_run: Regex,
    long_number: Regex,
    label: Regex,
    digit_group: Regex,
    date: Regex,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let rule = crate::pattern;
    Rules {
        url_login: rule(r#"[A-Za-z][A-Za-z0-9+.-]*://[^/@]*(?::.*)?@[^"'<>]*[A-Za-z0-9/]"#),
        assignment: rule(&format!(r#"(?i-u:((?:{SECRET_NAMES})["']?[=:]["']?))[^"'&]*[^"'&,.;)}}]"#)),
        prefixed_key: rule(concat!(
            r"(^|[^A-Za-z0-9])(?:",
            r"(?:sk-|[srp]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|whsec_)[A-Za-z0-9_-]{6,}",
            r"|(?:hf_|npm_|tk_|AIza)[A-Za-z0-9]{12}[A-Za-z0-9_-]*|(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{8,}",
            r"|eyJ[A-Za-z0-9_-]{6,}(?:\.[A-Za-z0-9_-]+)+)"
        )),
        digest: rule(r"(?i-u:(?:sha-?(?:1|256|384|512)|md5):)[A-Za-z0-9+/=]{4,}"),
        path: rule(concat!(
            r#"(^|[^A-Za-z0-9_.:/~-]|:)(?:file:///|~[a-z0-9_-]*/|\$HOME/|[A-Za-z]:[\\/]|\\\\|/[^/"'<>|]+/)"#,
            r#"(?:[^"'<>|]*[^"'<>|.,;:!?)\]])?"#
        )),
        email: rule(r"[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}"),
        long_run: rule(r"[A-Za-z0-9+/_=-]{20,}"),
        long_number: rule(r"(^|[^0-9.])((?:[0-9]-?){10,}[0-9][Xx]?)"),
        label: rule(&format!(r#"(?i-u:(?:{SECRET_NAMES})s?)["']?[=:]?$"#)),
        digit_group: rule(r#"^["'(]?\+?[0-9]+(?:-[0-9]+)*\)?([.,;:!?"']*)$"#),
        date: rule(r"^[0-9]{4}-[01][0-9]-[0-3][0-9](?:-[0-9]{1,4})?[.,;:!?)]*$"),
    }
});

/// Phone, card and identity numbers start at this many digits.
pub const LONG_NUMBER_DIGITS: usize = 11;

pub fn redact_word(word: &str, known: &[String], say: &Placeholders) -> String {
    let rules = &*RULES;
    let after_lead = |placeholder: &str| format!("${{1}}{placeholder}");
    let word = known.iter().fold(word.to_owned(), |word, secret| word.replace(secret, &say.credential));
    let word = rules.url_login.replace_all(&word, &say.credential);
    let word = rules.assignment.replace_all(&word, after_lead(&say.credential));
    let word = rules.prefixed_key.replace_all(&word, after_lead(&say.credential));
    let word = rules.digest.replace_all(&word, &say.digest);
    let word = rules.path.replace_all(&word, after_lead(&say.path));
    let word = rules.email.replace_all(&word, &say.email);
    let word = rules.long_run.replace_all(&word, |run: &Captures<'_>| {
        if looks_random(&run[0]) { say.credential.clone() } else { run[0].to_owned() }
    });
    let word = rules.long_number.replace_all(&word, |found: &Captures<'_>| {
        if rules.date.is_match(&found[2]) { found[0].to_owned() } else { format!("{}{}", &found[1], say.number) }
    });
    word.into_owned()
}

pub fn holds_path(word: &str) -> bool {
    RULES.path.is_match(word)
}

/// Whether the word names a secret that may come next, as `password:` or `Bearer` does.
pub fn is_label(word: &str) -> bool {
    RULES.label.is_match(word) || word.to_ascii_lowercase().ends_with("bearer")
}

/// After a label, tells `hunter2` from `expired`.
pub fn looks_like_a_value(word: &str) -> bool {
    let bare = word.trim_matches(|c: char| c.is_ascii_punctuation());
    let has = |test: fn(char) -> bool| bare.chars().any(test);
    let inner_capital = bare.chars().skip(1).any(|c| c.is_ascii_uppercase()) && has(|c| c.is_ascii_lowercase());
    bare.len() >= 4 && (has(|c| c.is_ascii_digit() || "!@#$%^&*+=".contains(c)) || inner_capital || bare.len() >= 20)
}

/// If the word could be one group of a long number, the punctuation that follows its digits.
pub fn digit_group(word: &str) -> Option<&str> {
    let (_, [after]) = RULES.digit_group.captures(word).filter(|_| !RULES.date.is_match(word))?.extract();
    Some(after)
}

/// Identifiers and relative paths fall into word-sized parts that can be pronounced; keys do not.
pub fn looks_random(run: &str) -> bool {
    let parts = parts(run);
    let letters: Vec<char> = run.chars().filter(char::is_ascii_alphabetic).collect();
    if letters.is_empty() {
        return false;
    }
    let vowels = letters.iter().filter(|c| "aeiouyAEIOUY".contains(**c)).count();
    let changes_within_words = parts.len().saturating_sub(run.split(['-', '_', '/']).filter(|s| !s.is_empty()).count());
    let characters: usize = parts.iter().map(|part| part.len()).sum();
    let choppy = changes_within_words >= 4 && characters * 10 < parts.len() * 33;
    let hexadecimal = run.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let unbroken = parts.iter().any(|part| part.len() > 28);
    let numbered = !run.contains(['-', '_', '/']) && run.chars().filter(char::is_ascii_digit).count() >= 4;
    choppy || hexadecimal || unbroken || numbered || vowels * 5 < letters.len()
}

/// Splits at punctuation, between letters and digits, and before the capitals of camel case.
fn parts(run: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for segment in run.split(|c: char| !c.is_ascii_alphanumeric()).filter(|s| !s.is_empty()) {
        let mut start = 0;
        for (i, pair) in segment.as_bytes().windows(2).enumerate() {
            let camel = pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
            if camel || pair[0].is_ascii_digit() != pair[1].is_ascii_digit() {
                parts.push(&segment[start..=i]);
                start = i + 1;
            }
        }
        parts.push(&segment[start..]);
    }
    parts
}
