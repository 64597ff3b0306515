//! Numbers as English words.

use num2words::Num2Words;

use super::guess::WORDS;

/// Past this, nobody could follow its size, and it is more likely an id.
const MOST_DIGITS: usize = 12;

fn spelt(digits: &str, form: fn(Num2Words) -> Num2Words) -> String {
    let number = digits.replace(',', "").parse::<i64>().ok().filter(|number| number.to_string().len() <= MOST_DIGITS);
    let words = number.and_then(|number| form(Num2Words::new(number)).to_words().ok());
    words.map_or_else(|| one_by_one(digits), |words| words.replace('-', " "))
}

pub fn one_by_one(digits: &str) -> String {
    let each = digits.matches(|c: char| c.is_ascii_digit()).map(cardinal);
    each.collect::<Vec<_>>().join(" ")
}

pub fn cardinal(digits: &str) -> String {
    spelt(digits, Num2Words::cardinal)
}

pub fn ordinal(digits: &str) -> String {
    spelt(digits, Num2Words::ordinal)
}

/// A whole number or a decimal, with every digit that is written. Leading zeros make it a code.
pub fn number(written: &str) -> String {
    match written.split_once('.') {
        Some((whole, part)) => {
            format!("{} point {}", cardinal(if whole.is_empty() { "0" } else { whole }), one_by_one(part))
        }
        None if written.starts_with('0') => one_by_one(written),
        None if written.parse().is_ok_and(|year: u16| (1900..2100).contains(&year)) => spelt(written, Num2Words::year),
        None => cardinal(written),
    }
}

/// `names` are for one and for any other count.
pub fn counted(written: &str, names: &[String]) -> String {
    let amount = if written.contains('.') { number(written) } else { cardinal(written) };
    format!("{amount} {}", names[usize::from(written.trim_start_matches('0') != "1")])
}

/// Whole cents are said as cents, and anything finer as a decimal.
pub fn money(sign: &str, written: &str, scale: Option<&str>) -> String {
    let (large, small) = WORDS.currencies[sign].split_at(2);
    if let Some(scale) = scale {
        return format!("{} {} {}", number(written), WORDS.scales.get(scale).map_or(scale, String::as_str), large[1]);
    }
    let (whole, part) = written.split_once('.').unwrap_or((written, ""));
    match (whole.trim_matches('0'), &*format!("{part:0<2}")) {
        (_, "00") => counted(whole, large),
        (_, cents) if cents.len() > 2 || small.is_empty() => counted(written, large),
        ("", cents) => counted(cents, small),
        (_, cents) => format!("{} and {}", counted(whole, large), counted(cents, small)),
    }
}
