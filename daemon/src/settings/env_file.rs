//! `.env` files. Values are literal: the dotenv crates expand `$`, which would corrupt a key.

use std::collections::BTreeMap;

/// Returns every value that could be read, and the first problem.
pub fn parse(text: &str) -> (BTreeMap<String, String>, Option<String>) {
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let malformed = lines.clone().find(|(line, _)| assignment(line).is_none());
    (
        lines.filter_map(|(line, _)| assignment(line)).collect(),
        malformed.map(|(_, number)| format!("line {number}: expected NAME=value, with at most one pair of quotes")),
    )
}

/// The line that was meant to set `name` but cannot be read, with what follows the name there.
fn broken_line<'a>(text: &'a str, name: &str) -> Option<(&'a str, &'a str)> {
    let with_rest = |line: &'a str| Some((line, line.trim().trim_start_matches("export ").strip_prefix(name)?));
    // Otherwise the line is that of a longer name.
    let is_its = |(line, rest): &(&str, &str)| {
        let goes_on = rest.starts_with('_')
            || rest.split_once([' ', '=']).is_some_and(|(more, _)| !more.trim_matches(':').is_empty());
        assignment(line).is_none() && !goes_on
    };
    text.lines().filter_map(with_rest).find(is_its).filter(|_| !parse(text).0.contains_key(name))
}

pub fn has_broken_line(text: &str, name: &str) -> bool {
    broken_line(text, name).is_some()
}

/// With the `=` put back on each line of these variables that has lost it.
pub fn with_equals_signs(text: &str, names: &[String]) -> String {
    let mended = |name: &String| {
        let (line, rest) = broken_line(text, name)?;
        let value = rest.trim_start_matches([':', ' ', '\t']);
        (!value.is_empty() && !value.contains(['=', ' '])).then(|| (line, format!("{name}={value}")))
    };
    let mended = BTreeMap::from_iter(names.iter().filter_map(mended));
    text.lines().map(|line| format!("{}\n", mended.get(line).map_or(line, String::as_str))).collect()
}

/// The file with that one value set, or removed if it is empty. The value must hold no quote.
pub fn with_value(text: &str, name: &str, value: &str) -> String {
    let broken = broken_line(text, name).map(|(line, _)| line);
    let sets_it = |line: &str| broken == Some(line) || assignment(line).is_some_and(|(set, _)| set == name);
    let others = text.lines().filter(|line| line.trim_start().starts_with('#') || !sets_it(line));
    let new = (!value.is_empty()).then(|| format!("{name}='{value}'"));
    others.map(str::to_owned).chain(new).map(|line| line + "\n").collect()
}

/// With the lines that cannot be read, and those that set `name`, as comments.
pub fn commented_out(text: &str, name: Option<&str>) -> String {
    let is_wrong = |line: &str| parse(line).1.is_some() || name.is_some_and(|name| parse(line).0.contains_key(name));
    text.lines().map(|line| format!("{}{line}\n", if is_wrong(line) { "# " } else { "" })).collect()
}

fn assignment(line: &str) -> Option<(String, String)> {
    let (name, value) = line.split_once('=')?;
    let name = match name.split_whitespace().collect::<Vec<_>>()[..] {
        [name] | ["export", name] => name,
        _ => return None,
    };
    let value = match value.trim_start().chars().next() {
        Some(quote @ ('"' | '\'' | '“' | '‘')) => {
            // A word processor curls them.
            let closing =
                [('“', '”'), ('‘', '’')].into_iter().find(|pair| pair.0 == quote).map_or(quote, |pair| pair.1);
            let (value, rest) = value.trim_start()[quote.len_utf8()..].split_once(closing)?;
            rest.trim_start().chars().next().is_none_or(|next| next == '#').then_some(value)?
        }
        _ => value.split(" #").next()?.split("\t#").next()?.trim(),
    };
    Some((name.to_owned(), value.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_broken_line_of_a_longer_name_is_left_alone() {
        for text in ["KEY_WORK sk-b\n", "KEY2 sk-b\n", "KEY2='sk-b\n", "KEY=a\nKEYsk-b\n"] {
            assert_eq!(with_equals_signs(text, &["KEY".into()]), text);
            assert!(with_value(text, "KEY", "new").contains("sk-b"), "{text}");
        }
    }

    #[test]
    fn every_way_of_writing_a_value_gives_the_same_value() {
        for line in
            ["K=a$b#c=", " export  K = a$b#c= # note\r\n", "K=\"a$b#c=\" # note", "# note\n\nK='a$b#c='", "K=“a$b#c=”"]
        {
            assert_eq!(parse(line).0["K"], "a$b#c=", "{line}");
        }
        assert!([r#"K="open"#, r#"K="a\"b""#, r#"K=""a"""#].iter().all(|line| parse(line).1.is_some()));
    }
}
