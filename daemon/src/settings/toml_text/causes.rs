//! Puts what the TOML library and serde say about a line into a user's words.

use std::sync::LazyLock;

use regex::Regex;
use wilco_redact::pattern;

static EXPECTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)^(?:invalid (?:type|value|length)|unknown variant).*, expected (.+)$"));
static MISSING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^missing field `(.+)`$"));
/// A key or a table's name that is a model's, such as gpt-4.1 or qwen/qwen3:8b, with no quotes.
static UNQUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*\[?[\w.-]*(?:\.\d|[/:])[\w./:-]*\s*[=\]]"));

fn kind_of_value(expected: &str) -> &str {
    match expected {
        "u8" => "a whole number from 0 to 255",
        "a nonzero u8" => "a whole number from 1 to 255",
        "u16" => "a whole number from 0 to 65535",
        "a nonzero u16" => "a whole number from 1 to 65535",
        "u32" | "u64" | "usize" => "a whole number from 0 up",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a string" | "path string" => "text in quotes",
        "a sequence" => "a list in [ ]",
        "a map" | "string or table" => "a table or a name in quotes",
        _ if expected.starts_with("struct Price") => "two prices, for input and output, as in [1.25, 10]",
        _ if expected.starts_with("struct ") => "a table",
        listed => listed,
    }
}

/// The value itself is left out, since it may be a key.
pub fn in_words(message: &str, line: &str) -> String {
    let is_syntax = !EXPECTED.is_match(message) && !MISSING.is_match(message);
    let outside_quotes = String::from_iter(line.split(['"', '\'']).step_by(2));
    let has =
        |is_it: fn(char) -> bool| is_syntax && outside_quotes.split('#').next().is_some_and(|it| it.contains(is_it));
    if has(|c| (c.is_whitespace() && !c.is_ascii()) || c == '\u{200b}') {
        "it has a no-break or other special space, which only looks like a space. Type the line's spaces again".into()
    } else if has(|c| "“”‘’".contains(c)) {
        "it has curly quotes, as a word processor makes. Use straight ones".into()
    } else if UNQUOTED.is_match(line) {
        "a name with a dot, a slash or a colon needs quotes, as in \"gpt-4.1\"".into()
    } else if let Some(found) = EXPECTED.captures(message) {
        format!("the value must be {}", kind_of_value(&found[1]).replace('`', "\""))
    } else {
        MISSING.replace(message, "$1 is missing").into()
    }
}
