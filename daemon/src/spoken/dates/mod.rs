//! Due dates, as people say them. A phrase is read whole or not at all, and a plain word is never taken for one.

mod calendar;
mod grammar;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, ops::Range};

use jiff::civil::{Date, DateTime};

pub use self::grammar::DateWords;
use self::grammar::{GRAMMARS, Grammar, Tier};

/// What stands around a phrase is judged within so many bytes of it.
const REACH: usize = 120;
const MOST_SHIFTS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Due {
    pub date: Date,
    /// The words could mean another day, so it should be read back.
    pub doubtful: bool,
    /// Where they stand in the text, with the "on" or "by" before them.
    pub words: Range<usize>,
}

struct Phrase {
    grammar: &'static Grammar,
    tier: Tier,
    words: Range<usize>,
    /// None for a day that does not exist. With whether it is doubtful.
    day: Option<(Date, bool)>,
}

pub fn warm() {
    std::sync::LazyLock::force(&GRAMMARS);
}

fn before(text: &str, at: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at]
}

fn after(text: &str, at: usize) -> &str {
    &text[at..text.floor_char_boundary(at + REACH)]
}

/// Each at its full length, in order. One that is a part of another is left out.
fn phrases(text: &str, now: DateTime, least: Tier) -> Vec<Phrase> {
    let mut all = Vec::new();
    for grammar in GRAMMARS.iter() {
        for (tier, rule) in grammar.rules.iter().filter(|(tier, _)| *tier <= least) {
            for found in rule.captures_iter(text) {
                let (words, day) = (found.get_match().range(), calendar::day(&grammar.slots(&found), now));
                all.push(Phrase { grammar, tier: *tier, words, day }.shifted(text));
            }
        }
    }
    all.sort_by_key(|phrase| (phrase.words.start, Reverse(phrase.words.end), phrase.tier));
    all.dedup_by(|later, earlier| later.words.end <= earlier.words.end);
    all
}

impl Phrase {
    /// Takes in "a week from" and "the day before".
    fn shifted(mut self, text: &str) -> Self {
        let Grammar { shift_before, shift_after, .. } = self.grammar;
        for _ in 0..MOST_SHIFTS {
            let found = if let Some(found) = shift_before.captures(before(text, self.words.start)) {
                self.words.start -= found[0].len();
                self.tier = self.tier.min(Tier::Likely);
                found
            } else if let Some(found) = shift_after.captures(after(text, self.words.end)) {
                self.words.end += found[0].len();
                found
            } else {
                break;
            };
            let slots = self.grammar.slots(&found);
            self.day = self.day.and_then(|(date, doubtful)| Some((calendar::shifted(date, &slots)?, doubtful)));
        }
        self
    }

    /// None if it is not a day to act on. Otherwise with whether it is put as a deadline.
    fn in_a_sentence(&self, text: &str) -> Option<(bool, Due)> {
        let Grammar { deadline, lead, unfit_before, unfit_after, ends, follower, .. } = self.grammar;
        let (before, after) = (before(text, self.words.start), after(text, self.words.end));
        let (led_by, is_a_deadline) = (lead.find(before), deadline.is_match(before));
        let is_led = is_a_deadline || led_by.is_some_and(|word| word.as_str().eq_ignore_ascii_case("on "));
        let (is_at_an_end, start) = (ends.is_match(after), self.words.start - led_by.map_or(0, |word| word.len()));
        let is_followed = is_at_an_end || follower.is_match(after);
        let is_a_name = text[self.words.clone()].starts_with(char::is_uppercase) && before.ends_with(' ') && !is_led;
        let counts = match self.tier {
            Tier::Sure => is_followed || !is_a_name,
            Tier::Likely => is_led || is_followed,
            Tier::Plain => is_led || is_at_an_end,
            Tier::Faint => is_led && is_followed,
            Tier::Alone => false,
        };
        let (date, doubtful) =
            self.day.filter(|_| counts && !unfit_before.is_match(before) && !unfit_after.is_match(after))?;
        Some((is_a_deadline, Due { date, doubtful, words: start..self.words.end }))
    }
}

/// The day on which what the text says is due, on the wall clock `now`. Of several it is the first deadline, or else
/// the first.
pub fn due_date(text: &str, now: DateTime) -> Option<Due> {
    let all: Vec<_> = phrases(text, now, Tier::Faint).iter().filter_map(|phrase| phrase.in_a_sentence(text)).collect();
    let (_, first) = all.iter().min_by_key(|(is_a_deadline, _)| !is_a_deadline)?;
    Some(Due { doubtful: first.doubtful || all.iter().any(|(_, other)| other.date != first.date), ..first.clone() })
}

/// For words that can only be a date, such as a field's. All of them must be.
pub fn date_alone(text: &str, now: DateTime) -> Option<Date> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_all = |Phrase { grammar, words, .. }: &Phrase| {
        let led = grammar.lead.find(&text[..words.start]).map_or(words.start, |word| word.start());
        led == 0 && grammar.only_a_time.is_match(&text[words.end..])
    };
    phrases(&text, now, Tier::Alone).into_iter().find(is_all)?.day.map(|(date, _)| date)
}

/// The title without the day that it names, if by `now` those words would say another day than `due`.
pub fn without_outdated_day(title: &str, due: Date, now: DateTime) -> Option<String> {
    let Range { start, end } = due_date(title, now).filter(|said| said.date != due)?.words;
    let rest = format!("{}{}", title[..start].trim_end_matches([' ', ',']), &title[end..]);
    Some(rest.trim_matches([' ', ',', ':', '，', '.', '。']).to_owned())
}
