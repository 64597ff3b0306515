//! Turns text into the English words to say. No digit or sign is left for the phonemiser to guess at.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{
    guess::WORDS,
    numbers::{cardinal, counted, money, number, one_by_one, ordinal},
};

type Rewrite = fn(&Captures<'_>) -> String;

/// With or without commas between its thousands, and a decimal part.
const AMOUNT: &str = r"(?:(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?|\B\.\d+)";

/// In order. Each leaves words, so that no later one reads its digits again.
static RULES: LazyLock<Vec<(Regex, Rewrite)>> = LazyLock::new(|| {
    let any_of = |words: Vec<&String>| {
        let mut words = words;
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        words.into_iter().map(|word| regex::escape(word)).collect::<Vec<_>>().join("|")
    };
    let [currency, unit, sign, abbreviation, versioned] = [
        WORDS.currencies.keys().collect(),
        WORDS.units.keys().collect(),
        WORDS.symbols.keys().collect(),
        WORDS.abbreviations.keys().collect(),
        WORDS.versioned.iter().collect(),
    ]
    .map(any_of);
    let (months, scale) = (WORDS.months.join("|"), r"k|K|M|B|m|bn| thousand| million| billion| trillion");
    let rules: [(&str, Rewrite); 26] = [
        (r"https?://(www\.)?", |_| String::new()),
        (&format!(r"\b(?:{abbreviation})"), |c| WORDS.abbreviations[&c[0]].clone()),
        (r"\b(\d{4})[-/](0?[1-9]|1[0-2])[-/]([0-3]?\d)(?:T|\b)", |c| date(&c[2], &c[3], &c[1]) + " "),
        (r"\b(\d{1,2})/(\d{1,2})/(\d{4})\b", slashed_date),
        (&format!(r"\b({months}) ([0-3]?\d)\b($|[^.:\d]|[.:]\D|[.:]$)"), |c| {
            format!("{} {}{}", &c[1], ordinal(&c[2]), &c[3])
        }),
        (&format!(r"(^|[\s(\[=:,~<>]|{currency})[-−](\.?\d|{currency})"), minus),
        (&format!(r"(\d(?:[ap]m|[kKMB%])?) ?[-–] ?((?:{currency})\d|\d+:\d\d)"), |c| {
            format!("{} to {}", &c[1], &c[2])
        }),
        (r"\b(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?((?i:[ap]))(?i:m\b|\.m\.)|Z|\b)", time),
        (&format!(r"({currency})\s?(\d+),(\d\d?)\b|\b(\d+),(\d\d?)\s?({currency})"), |c| {
            let [sign, whole, part] = if c.get(1).is_some() { [1, 2, 3] } else { [6, 4, 5] }.map(|group| &c[group]);
            format!("{sign}{whole}.{part}")
        }),
        (&format!(r"({currency})\s?({AMOUNT})(?:({scale})\b)?"), |c| {
            format!(" {}", money(&c[1], &c[2], c.get(3).map(|scale| scale.as_str().trim())))
        }),
        (&format!(r"({AMOUNT})\s?({currency})"), |c| money(&c[2], &c[1], None)),
        (&format!(r"\b(?:(v)|((?i:{versioned})[ @-]?))(\d+(?:\.\d+)+)|\b(v)(\d+)\b|()(\d+(?:\.\d+){{2,}})"), version),
        (r"(?:\b(\w+) )?\b(\d+)/(\d+)((?:/\d+)*)\b( \w+)?", fraction),
        (r"(\d)[eE]([-+]?)(\d+)\b", |c| {
            format!("{} times ten to the power {}{}", &c[1], if &c[2] == "-" { "minus " } else { "" }, &c[3])
        }),
        (r"(\d) [-−] (\d)", |c| format!("{} minus {}", &c[1], &c[2])),
        (&format!(r"({AMOUNT})((?:[-–]{AMOUNT})+)"), range),
        (r"\b(\d+):(\d+)\b", |c| format!("{} to {}", &c[1], &c[2])),
        (r"\b(\d+)(?:st|nd|rd|th)\b", |c| ordinal(&c[1])),
        (&format!(r"({AMOUNT})\s?({unit})\b"), |c| {
            let name = &WORDS.units[&c[2]];
            counted(&c[1], &[name.clone(), format!("{name}s")])
        }),
        (r"\b(\d+(?:\.\d+)?)(k|K|M|bn|x)\b", |c| format!("{} {}", &c[1], WORDS.scales[&c[2]])),
        (r"#(\d)", |c| format!("number {}", &c[1])),
        (AMOUNT, |c| format!(" {} ", number(&c[0]))),
        (r"(^|\s|\w\w|\b[a-z_])((?:\.[a-z]+)+)", |c| format!("{}{}", &c[1], c[2].replace('.', " dot "))),
        (r"(^|\s)--?([A-Za-z])", |c| format!("{} dash {}", &c[1], &c[2])),
        (r"(^|[\s(])!([A-Za-z(])", |c| format!("{} not {}", &c[1], &c[2])),
        (&format!(r"{sign}|[^\p{{Latin}}\s.,;:!?'’—…-]"), |c| {
            format!(" {} ", WORDS.symbols.get(&c[0]).map_or("", String::as_str))
        }),
    ];
    rules.into_iter().map(|(pattern, rewrite)| (crate::pattern(&pattern.replace(r"\d", "[0-9]")), rewrite)).collect()
});

pub fn for_speech(text: &str) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r"\p{Latin}+"));
    static LOOSE_MARK: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r" ([.,;:!?'’-])|(-) "));
    let text =
        RULES.iter().fold(text.to_owned(), |text, (rule, rewrite)| rule.replace_all(&text, rewrite).into_owned());
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(" - ", ", ");
    // In lower case, so that "WiFi" is looked up whole rather than as "Wi" and "Fi".
    let pronounce = |word: &Captures<'_>| match word[0].to_lowercase() {
        lower if WORDS.pronunciations.contains_key(&lower) => lower,
        _ => word[0].to_owned(),
    };
    WORD.replace_all(&LOOSE_MARK.replace_all(&text, "$1$2"), pronounce).into_owned()
}

fn value(digits: &str) -> f64 {
    digits.replace(',', "").parse().unwrap_or_default()
}

fn date(month: &str, day: &str, year: &str) -> String {
    format!("{} {}, {}", WORDS.months[value(month) as usize - 1], ordinal(day), number(year))
}

/// Where the day could be either of the two, it is said as it is written.
fn slashed_date(c: &Captures<'_>) -> String {
    match [&c[1], &c[2]].map(|part| value(part) as u8) {
        [1..=12, 13..=31] => date(&c[1], &c[2], &c[3]),
        [13..=31, 1..=12] => date(&c[2], &c[1], &c[3]),
        _ => format!("{} slash {} slash {}", cardinal(&c[1]), cardinal(&c[2]), number(&c[3])),
    }
}

/// The sign of an amount of money may stand on either side of its currency.
fn minus(c: &Captures<'_>) -> String {
    match WORDS.currencies.contains_key(&c[1]) {
        true => format!(" minus {}{}", &c[1], &c[2]),
        false => format!("{} minus {}", &c[1], &c[2]),
    }
}

fn time(c: &Captures<'_>) -> String {
    let half = c.get(4).map_or(String::new(), |half| format!("{}M", half.as_str().to_uppercase()));
    let minutes = match c[2].strip_prefix('0') {
        Some("0") if half.is_empty() => "o'clock".to_owned(),
        Some("0") => String::new(),
        Some(digit) => format!("oh {}", cardinal(digit)),
        None => cardinal(&c[2]),
    };
    let names = ["second", "seconds"].map(String::from);
    let seconds = c.get(3).map(|seconds| seconds.as_str()).filter(|seconds| value(seconds) > 0.0);
    let seconds = seconds.map_or(String::new(), |seconds| format!("and {}", counted(seconds, &names)));
    format!("{} {minutes} {seconds} {half} ", cardinal(&c[1]))
}

/// Each part is a whole number, so that 3.10 is not 3.1.
fn version(c: &Captures<'_>) -> String {
    let mut groups = c.iter().skip(1).flatten().map(|group| group.as_str());
    let (name, parts) = (groups.next().unwrap_or_default(), groups.next().unwrap_or_default());
    let said = |part: &str| if part.starts_with('0') { one_by_one(part) } else { cardinal(part) };
    let name = if name == "v" { "version" } else { name.trim_end_matches(['@', '-']) };
    format!("{name} {} ", parts.split('.').map(said).collect::<Vec<_>>().join(" point "))
}

/// A tally, a fraction, or else just what is written, since it may be a date or a name.
fn fraction(c: &Captures<'_>) -> String {
    let [before, after] = [1, 5].map(|group| c.get(group).map_or("", |word| word.as_str()));
    let is_among = |words: &[String], word: &str| words.contains(&word.trim().to_lowercase());
    let (top, bottom) = (value(&c[2]), value(&c[3]));
    let is_a_tally = top == bottom || top < bottom && [before, after].iter().any(|word| is_among(&WORDS.tallied, word));
    let said = match WORDS.fractions.get(&c[3]).filter(|_| top < bottom && !is_among(&WORDS.before_a_date, before)) {
        _ if !c[4].is_empty() => format!("{}/{}{}", &c[2], &c[3], &c[4]),
        _ if (top, bottom) == (24.0, 7.0) => "24 7".to_owned(),
        _ if is_a_tally => format!("{} of {}", &c[2], &c[3]),
        Some(names) if value(before) > 0.0 => format!("and {}", counted(&c[2], names)),
        Some(names) => counted(&c[2], names),
        None => format!("{}/{}", &c[2], &c[3]),
    };
    format!("{before} {said}{after}")
}

/// Only two numbers that rise are a range.
fn range(c: &Captures<'_>) -> String {
    let rest = c[2].trim_start_matches(['-', '–']);
    let is_padded = rest.starts_with('0') && !rest.starts_with("0.");
    match value(&c[1]) < value(rest) && !is_padded {
        true => format!("{} to {rest}", &c[1]),
        false => c[0].replace(['-', '–'], " dash "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_spoken(pairs: &[(&str, &str)]) {
        let wrong = pairs.iter().map(|(written, spoken)| (for_speech(written), spoken)).filter(|(a, b)| a != *b);
        assert_eq!(wrong.collect::<Vec<_>>(), []);
    }

    #[test]
    fn signs_and_sizes_are_kept() {
        assert_spoken(&[
            ("It is -5 degrees", "It is minus five degrees"),
            ("-3 hours, (−0.25) or +2", "minus three hours, minus zero point two five or plus two"),
            ("5 - 3, 3-5 days, won 3-1", "five minus three, three to five days, won three dash one"),
            (
                "1,250 in 1999, code 007",
                "one thousand two hundred and fifty in nineteen ninety nine, code zero zero seven",
            ),
            (
                "0.5 s, 1 ms, .75 GB, 87%",
                "zero point five seconds, one millisecond, zero point seven five gigabytes, eighty seven percent",
            ),
            (
                "1e-5, 2^10, 10x, 5k",
                "one times ten to the power minus five, two to the power ten, ten times, five thousand",
            ),
            ("the 22nd, utf-8, #4", "the twenty second, utf-eight, number four"),
        ]);
    }

    #[test]
    fn money_keeps_its_value() {
        assert_spoken(&[
            ("$0.005", "zero point zero zero five dollars"),
            ("$7.5", "seven dollars and fifty cents"),
            ("It costs $3.14. Fine 🎉", "It costs three dollars and fourteen cents. Fine"),
            ("$0.05, $1, $1.01, $20.00", "five cents, one dollar, one dollar and one cent, twenty dollars"),
            ("-$5 or $-5", "minus five dollars or minus five dollars"),
            (
                "$1.5M, £2 billion, $5-$10",
                "one point five million dollars, two billion pounds, five dollars to ten dollars",
            ),
            ("7,50 € or €1,200 or £0.01", "seven euros and fifty cents or one thousand two hundred euros or one penny"),
        ]);
    }

    #[test]
    fn versions_fractions_dates_and_times_are_told_apart() {
        assert_spoken(&[
            ("Python 3.10, Python 3.1", "Python three point ten, Python three point one"),
            ("Zed 3.10 and pi 3.14", "Zed three point one zero and pi three point one four"),
            ("v2.1, v3 and 1.20.3", "version two point one, version three and one point twenty point three"),
            ("24/7", "twenty four seven"),
            ("1/2 cup, 2 3/4 cups, ½", "one half cup, two and three quarters cups, one half"),
            ("12/12, and 3/4 tests in 40 ms", "twelve of twelve, and three of four tests in forty milliseconds"),
            ("on 1/2 or 12/25", "on one slash two or twelve slash twenty five"),
            ("12/25/2027", "December twenty fifth, twenty twenty seven"),
            ("25/12/2027", "December twenty fifth, twenty twenty seven"),
            ("3/4/2027", "three slash four slash twenty twenty seven"),
            ("on 2027-01-22, or January 4.", "on January twenty second, twenty twenty seven, or January fourth."),
            ("1:30:45", "one thirty and forty five seconds"),
            (
                "at 3:45 or 09:05 or 7:00pm, 9:00-17:30",
                "at three forty five or nine oh five or seven PM, nine o'clock to seventeen thirty",
            ),
            ("16:9", "sixteen to nine"),
        ]);
    }

    #[test]
    fn operators_and_names_are_said() {
        assert_spoken(&[
            ("status != done", "status is not equal to done"),
            ("count ≠ total", "count is not equal to total"),
            ("a <= b, c ≥ d, e === f", "a less than or equal to b, c greater than or equal to d, e equals f"),
            ("!ready && a || b -> c", "not ready and a or b to c"),
            ("3 * 4 ± 1 in C# and C++", "three times four plus or minus one in C sharp and C plus plus"),
            ("lib/app.test.go", "lib slash app dot test dot go"),
            ("A & B, e.g. --force", "A and B, for example dash force"),
            ("[link](/evil/)", "link slash evil slash"),
        ]);
    }

    #[test]
    fn fuzzed_text_leaves_no_digit() {
        let samples = ["-$1,250.5k 3/4 on 12/25/2027 1:30:45 v1.2.3 99999999999999999999 ٣ 1e-5 2027-01-22T10:00Z"];
        wilco_fuzz::check(
            300,
            |with| with.text(&samples),
            |text| assert!(!for_speech(text).contains(char::is_numeric)),
        );
    }
}
