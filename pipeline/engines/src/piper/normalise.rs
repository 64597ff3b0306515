//! Rewrites times, dates, versions, file names and symbols the way they are said in English.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::guess::WORDS;

type Rewrite = fn(&Captures<'_>) -> String;

static RULES: LazyLock<Vec<(Regex, Rewrite)>> = LazyLock::new(|| {
    let rules: [(&str, Rewrite); 13] = [
        (r"https?://(www\.)?", |_| String::new()),
        (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b", date),
        (r"\b(\d{1,2}):([0-5]\d)(?::[0-5]\d)?\s?((?i:[ap]m))?\b", time),
        (r"\b(v)?(\d+(?:\.\d+){2,})|\b(v)(\d+(?:\.\d+)?)\b", version),
        (r"\b(\d+)/(\d+)\b", |c| format!("{} of {}", &c[1], &c[2])),
        (r"\b(\d+)[-–](\d+)\b", |c| format!("{} to {}", &c[1], &c[2])),
        (r"\b(\d+)\s?([A-Za-z]{1,3})\b", unit),
        (r"\b(?:e\.g|i\.e|etc|vs)\.|and/or", |c| WORDS.abbreviations.get(&c[0]).cloned().unwrap_or_default()),
        (r"(^|\s|\w\w|\b[a-z_])\.([a-z][a-z0-9]*)", |c| format!("{} dot {}", &c[1], &c[2])),
        // Once more, for names such as a.test.ts, whose matches overlap.
        (r"(\w\w)\.([a-z][a-z0-9]*)", |c| format!("{} dot {}", &c[1], &c[2])),
        (r"(^|\s)--?([A-Za-z])", |c| format!("{} dash {}", &c[1], &c[2])),
        (r"#(\d)", |c| format!("number {}", &c[1])),
        (r"[^\p{Latin}0-9\s.,;:!?'’$£€—…-]", |c| {
            format!(" {} ", WORDS.symbols.get(&c[0]).map_or("", String::as_str))
        }),
    ];
    rules.into_iter().map(|(pattern, rewrite)| (crate::pattern(pattern), rewrite)).collect()
});

pub fn for_speech(text: &str) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r"\p{Latin}+"));
    let text =
        RULES.iter().fold(text.to_owned(), |text, (rule, rewrite)| rule.replace_all(&text, rewrite).into_owned());
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    // In lower case, so that "WiFi" is looked up whole rather than as "Wi" and "Fi".
    let pronounce = |word: &Captures<'_>| match word[0].to_lowercase() {
        lower if WORDS.pronunciations.contains_key(&lower) => lower,
        _ => word[0].to_owned(),
    };
    WORD.replace_all(&text, pronounce).into_owned()
}

fn date(c: &Captures<'_>) -> String {
    let (month, day): (usize, u8) = (c[2].parse().unwrap_or(1), c[3].parse().unwrap_or(1));
    let ending = match (day / 10, day % 10) {
        (1, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{} {day}{ending}, {}", WORDS.months[month - 1], &c[1])
}

fn time(c: &Captures<'_>) -> String {
    let half = c.get(3).map_or(String::new(), |half| half.as_str().to_uppercase());
    let minutes = match c[2].strip_prefix('0') {
        Some("0") if half.is_empty() => "o'clock".to_owned(),
        Some("0") => String::new(),
        Some(digit) => format!("oh {digit}"),
        None => c[2].to_owned(),
    };
    format!("{} {minutes} {half} ", c[1].parse::<u8>().unwrap_or_default())
}

fn version(c: &Captures<'_>) -> String {
    let prefix = if c[0].starts_with('v') { "version " } else { "" };
    format!("{prefix}{}", c[0].trim_start_matches('v').replace('.', " point "))
}

fn unit(c: &Captures<'_>) -> String {
    match WORDS.units.get(&c[2]) {
        Some(unit) => format!("{} {unit}{}", &c[1], if &c[1] == "1" { "" } else { "s" }),
        None => c[0].to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_forms_become_spoken_ones() {
        for (written, spoken) in [
            ("at 3:45 or 09:05 or 7:00pm", "at 3 45 or 9 oh 5 or 7 PM"),
            ("on 2027-01-22", "on January 22nd, 2027"),
            ("v2.1 and 1.2.3", "version 2 point 1 and 1 point 2 point 3"),
            ("12/12 tests in 40 ms", "12 of 12 tests in 40 milliseconds"),
            ("lib/app.test.go", "lib slash app dot test dot go"),
            ("A & B, e.g. #4", "A and B, for example number 4"),
            ("It costs $3.14. Fine 🎉", "It costs $3.14. Fine"),
            ("[link](/evil/)", "link slash evil slash"),
        ] {
            assert_eq!(for_speech(written), spoken);
        }
    }
}
