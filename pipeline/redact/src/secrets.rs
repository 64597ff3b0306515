//! What is surely a secret. Text that is kept loses only these, since a wrong guess there cannot be taken back.

use std::{ops::Range, sync::LazyLock};

use regex::{Captures, Regex};

use crate::{pattern, placeholders::CHINESE, rules::looks_random};

/// Stands in stored text where a secret was.
pub const SECRET_REMOVED: &str = "[secret removed]";

/// A pattern whose group `secret` is one, if the test beside it agrees.
type Rule = (Regex, Test);
type Test = fn(&Captures<'_>) -> bool;

/// Examples and templates are shaped like secrets.
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^[$%<{*\[]|\.\.\.|xxxx|your|example|change.?me|placeholder|redacted|pass(word|wd)?\d*$|^(pwd?|secret)$",
    )
});
/// What follows "password:" in code and in talk about code.
static TERM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(sha|md|base|utf|argon|pbkdf|[bs]crypt|aes|rsa|oauth|u?int|float|varchar|char|bytes|[iuf])-?\d|^\d+-?[a-z]+$",
    )
});

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let passwords = format!("password|passwd|passphrase|{}", CHINESE.labels.join("|"));
    let names = format!("{passwords}|secret|token|(?:api|access|private|secret|auth)[-_ ]?key");
    let rules: [(&str, Test); 8] = [
        (
            concat!(
                r"(?<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+(?:[A-Z][\w-]+: .*\s+)*",
                r"(?:(?:[A-Za-z0-9+/=\s]|\\n)+-----END [A-Z ]*-----|(?:[A-Za-z0-9+/=]{16,}(?:\s|\\n)*)+))"
            ),
            |_| true,
        ),
        (
            concat!(
                r"(?-u:\b)(?<secret>(?:sk-(?:ant|proj|or|svcacct|admin)-|[srp]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-",
                r"|xox[a-z]-|whsec_|ya29\.|pypi-AgE)(?<body>[A-Za-z0-9_-]{8,}))"
            ),
            |found| !found[0].starts_with("pk_") && is_key_like(&found["body"], 20),
        ),
        // Short prefixes also begin ordinary names, such as `sk-learn` and `hf_hub_download`.
        (r"(?-u:\b)(?<secret>(?:sk-|hf_|npm_|tk_|gsk_|xai-|AIza)(?<body>[A-Za-z0-9_-]{10,}))", |found| {
            let mut parts = found["body"].split(['-', '_']);
            parts.any(|part| part.len() >= 10 && has_a_digit(part) && is_key_like(part, 16) || is_random(part))
                || found[0].starts_with("AIza") && found[0].len() == 39
        }),
        (r"(?-u:\b)(?<secret>(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]{4,})(?-u:\b)", |_| true),
        (r#"://(?<user>[^\s/:@]*):(?<secret>[^\s/"'<>]+)@[\w\[]"#, |found| {
            found["secret"] != found["user"] && !STAND_IN.is_match(&found["secret"])
        }),
        (
            &format!(r#"(?i)(?:(?:{names})["']?\s*(?:[=:：是]|is)|bearer )\s*["']?(?<secret>[A-Za-z0-9+/_=-]{{16,}})"#),
            |found| has_a_digit(&found["secret"]) && is_random(&found["secret"]),
        ),
        // After ` = ` with no quote comes a variable, and before a bracket or a dot, a call.
        (
            &format!(
                r#"(?i)(?:{passwords})["']?(?:\s*[=:]\s*["']|=|: | is ["']?|[：是])(?<secret>[A-Za-z0-9!@#$%^&*+_-]{{6,}})(?<code>[(\[<]|\.\w)?"#
            ),
            |found| {
                let value = &found["secret"];
                let is_mixed = has_a_digit(value) && value.contains(char::is_alphabetic);
                is_mixed && found.name("code").is_none() && !STAND_IN.is_match(value) && !TERM.is_match(value)
            },
        ),
        (r#"(?-u:\b)[A-Z_]*PASSWORD=(?<secret>[^\s"'`;,()]{8,})(?:\s|$)"#, |found| {
            let is_a_variable = found["secret"].contains(['.', '_']) || found["secret"].starts_with('/');
            !is_a_variable && !STAND_IN.is_match(&found["secret"])
        }),
    ];
    rules.into_iter().map(|(rule, agrees)| (pattern(rule), agrees)).collect()
});

fn has_a_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

fn is_random(run: &str) -> bool {
    run.len() >= 16 && !run.contains("xxxx") && looks_random(run)
}

/// Digits or both cases, or else long.
fn is_key_like(body: &str, long: usize) -> bool {
    let has_both_cases = body.contains(char::is_uppercase) && body.contains(char::is_lowercase);
    let is_an_example = ["your", "example"].iter().any(|word| body.to_lowercase().contains(word));
    let is_a_blank = body.chars().all(|c| "xX-_".contains(c));
    (has_both_cases || body.len() >= long || has_a_digit(body) && long > 16) && !is_an_example && !is_a_blank
}

/// None if it holds none. `known` are the user's own keys.
pub fn removed_from(text: &str, known: &[String]) -> Option<String> {
    // `.env` also names servers.
    let is_an_address =
        |value: &&String| value.starts_with("http") && value.trim_end_matches('/').matches('/').count() == 2;
    let own = known.iter().filter(|value| !is_an_address(value));
    let own = own.flat_map(|secret| text.match_indices(secret).map(|(at, found)| at..at + found.len()));
    let shaped = RULES.iter().flat_map(|(rule, agrees)| {
        rule.captures_iter(text).filter(agrees).filter_map(|found| Some(found.name("secret")?.range()))
    });
    let mut places: Vec<Range<usize>> = own.chain(shaped).collect();
    places.sort_by_key(|place| place.start);
    let (mut kept, mut from) = (String::new(), 0);
    for place in &places {
        if place.start >= from {
            kept.extend([&text[from..place.start], SECRET_REMOVED]);
        }
        from = from.max(place.end);
    }
    (!places.is_empty()).then(|| kept + &text[from..])
}
