//! When something is to happen, as people say it: a day, a time of day, a length of time from now, or a repeat.

mod grammar;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, ops::Range};

use jiff::{
    SignedDuration, Timestamp, ToSpan, ZonedDateTime,
    civil::{Date, Time, time},
};
use regex::{Captures, Regex};
use serde_json::json;
use wilco_model::{Patch, Repeat, RepeatUnit, to_the_minute};

pub use self::grammar::TimeWords;
use self::grammar::{GRAMMARS, Grammar, Word, weekdays_in, word};
use super::{amounts, date_alone, due_date};

/// For a repeat that names no time.
pub const USUAL_TIME: Time = time(9, 0, 0, 0);
/// A bare hour below this is in the afternoon.
const FIRST_MORNING_HOUR: i8 = 7;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct When {
    pub due: Option<Date>,
    pub time: Option<Time>,
    /// For a length of time from now.
    pub calls_at: Option<Timestamp>,
    pub repeat: Option<Repeat>,
    /// The words named the day. Otherwise it is the next on which the time comes.
    pub names_a_day: bool,
    /// They could as well mean the time twelve hours off.
    pub either_half: bool,
    /// They could mean another day.
    pub doubtful: bool,
    /// Where they stand in the text.
    pub words: Vec<Range<usize>>,
}

impl When {
    pub fn exactly(at: &ZonedDateTime) -> Self {
        let (due, time, calls_at) = (Some(at.date()), Some(to_the_minute(at)), Some(at.timestamp()));
        Self { due, time, calls_at, names_a_day: true, ..Self::default() }
    }

    /// The fields of a to-do that the words gave.
    pub fn fields(&self) -> Patch {
        let Self { due, time, calls_at, repeat, .. } = self;
        let all =
            [("due", json!(due)), ("time", json!(time)), ("calls_at", json!(calls_at)), ("repeat", json!(repeat))];
        all.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// The same for a to-do that has a day already, which a time alone leaves as it is.
    pub fn changes(&self) -> Patch {
        let mut fields = self.fields();
        fields.retain(|key, _| key != "due" || self.names_a_day);
        fields
    }

    /// None if it names no moment that is still to come. A day alone begins at its midnight.
    pub fn minutes_from(&self, now: &ZonedDateTime) -> Option<f64> {
        let on_the_clock = || now.time_zone().to_timestamp(self.due?.to_datetime(self.time.unwrap_or_default())).ok();
        Some(now.timestamp().duration_until(self.calls_at.or_else(on_the_clock)?).as_secs_f64() / 60.0)
            .filter(|it| *it > 0.0)
    }

    /// `text` without the words.
    pub fn taken_from(&self, text: &str) -> String {
        let kept = text.char_indices().filter(|(at, _)| self.words.iter().all(|words| !words.contains(at)));
        let rest = String::from_iter(kept.map(|(_, character)| character));
        let rest = Vec::from_iter(rest.split_whitespace()).join(" ").replace(" ,", ",");
        rest.trim_matches([' ', ',', ':', '，', '.', '。']).to_owned()
    }
}

pub fn warm() {
    std::sync::LazyLock::force(&GRAMMARS);
}

/// The text as it is read, with blanks for the words that have been taken.
struct Reader {
    rest: String,
    taken: Vec<Range<usize>>,
}

impl Reader {
    /// Reads and takes the first phrase that `read` can make something of, and of equals the longest.
    fn take<T>(
        &mut self,
        rules: fn(&Grammar) -> &Vec<Regex>,
        read: impl Fn(&Grammar, &Captures<'_>, &str) -> Option<T>,
    ) -> Option<T> {
        let (text, read) = (&self.rest, &read);
        let found = GRAMMARS.iter().flat_map(|grammar| {
            rules(grammar).iter().flat_map(|rule| rule.captures_iter(text)).filter_map(move |found| {
                let whole = found.get_match();
                let value = read(grammar, &found, &text[whole.end()..])?;
                let start = found.name("kept").map_or(whole.start(), |day| day.end());
                Some((start..found.name("rest").map_or(whole.end(), |rest| rest.start()), value))
            })
        });
        let (words, value) = found.min_by_key(|(words, _)| (words.start, Reverse(words.end)))?;
        self.rest.replace_range(words.clone(), &" ".repeat(words.len()));
        // A comma where it stood ends whatever came before, such as a day.
        if let Some(at) = self.rest[..words.end].rfind(|it: char| it != ' ').filter(|_| !words.is_empty()) {
            let end = self.rest.ceil_char_boundary(at + 1);
            self.rest
                .replace_range(end..end + 1, if self.rest[..end].ends_with(char::is_alphanumeric) { "," } else { " " });
        }
        self.taken.push(words);
        Some(value)
    }
}

fn group<'a>(found: &Captures<'a>, name: &str) -> Option<&'a str> {
    found.name(name).map(|found| found.as_str())
}

fn count(said: &str) -> Option<i64> {
    match word(said) {
        Some(Word::Half) => Some(30),
        Some(Word::Quarter) => Some(15),
        Some(Word::Other) => Some(2),
        _ => amounts::whole_number(said.trim_start_matches("oh").trim_start_matches([' ', '-', '零'])),
    }
}

#[derive(Clone, Copy)]
struct Clock {
    hour: i8,
    /// Less than nothing for "quarter to".
    minutes: i64,
    part: Option<Word>,
    /// As in "08:30", which no afternoon is.
    has_a_leading_zero: bool,
}

fn clock(found: &Captures<'_>) -> Option<Clock> {
    let part = group(found, "half_day").or(group(found, "part")).and_then(word);
    let said = group(found, "hour");
    let hour = said.map_or(Some(12), amounts::whole_number).filter(|hour| (0..24).contains(hour))? as i8;
    let minutes = match (group(found, "minute").or(group(found, "past")), group(found, "to")) {
        (Some(past), _) => count(past).filter(|minutes| (0..60).contains(minutes))?,
        (None, Some(to)) => -count(to)?,
        (None, None) => 0,
    };
    Some(Clock { hour, minutes, part, has_a_leading_zero: said.is_some_and(|hour| hour.starts_with('0')) })
}

impl Clock {
    /// What it could be, the likeliest first.
    fn times(self, part: Option<Word>) -> Vec<Time> {
        let (early, late) = (self.hour % 12, self.hour % 12 + 12);
        let hours = match self.part.or(part) {
            _ if self.hour > 12 || self.hour == 0 => vec![self.hour],
            Some(Word::Morning | Word::Midnight) => vec![early],
            Some(Word::Night) if early < 5 => vec![early],
            Some(Word::Noon) if early > 10 => vec![early],
            Some(_) => vec![late],
            None if self.has_a_leading_zero => vec![early],
            None if early < FIRST_MORNING_HOUR => vec![late],
            None => vec![early, late],
        };
        hours.into_iter().map(|hour| time(hour, 0, 0, 0).wrapping_add(self.minutes.minutes())).collect()
    }
}

fn usual_time(part: Word) -> Time {
    let hour = match part {
        Word::Noon => 12,
        Word::Afternoon => 14,
        Word::Evening => 18,
        Word::Night => 20,
        _ => USUAL_TIME.hour(),
    };
    time(hour, 0, 0, 0)
}

/// It counts from `today`, or from the next day of the month that it names. With any part of the day.
fn repeat(found: &Captures<'_>, today: Date) -> Option<(Repeat, Option<Word>)> {
    let (days, count) = (group(found, "days"), group(found, "count").map_or(Some(1), count)?);
    let (unit, times, weekdays) = match group(found, "unit").or(days).and_then(word) {
        Some(Word::WorkingDays) => (RepeatUnit::Week, 1, vec![0, 1, 2, 3, 4]),
        _ if days.is_some() => (RepeatUnit::Week, 1, weekdays_in(days?)),
        Some(Word::Week) => (RepeatUnit::Week, 1, Vec::new()),
        Some(Word::Fortnight) => (RepeatUnit::Week, 2, Vec::new()),
        Some(Word::Month) => (RepeatUnit::Month, 1, Vec::new()),
        Some(Word::Quarter) => (RepeatUnit::Month, 3, Vec::new()),
        Some(Word::Year) => (RepeatUnit::Month, 12, Vec::new()),
        _ => (RepeatUnit::Day, 1, Vec::new()),
    };
    let from = match group(found, "day").map(amounts::whole_number) {
        Some(day) => today.series(1.day()).take(62).find(|date| Some(date.day().into()) == day)?,
        None => today,
    };
    let every = u8::try_from(count.checked_mul(times)?).ok().filter(|every| *every > 0)?;
    Some((Repeat { every, unit, weekdays, from }, group(found, "part").and_then(word)))
}

fn length(found: &Captures<'_>) -> Option<SignedDuration> {
    let minutes = amounts::minutes(group(found, "length")?)?;
    SignedDuration::try_from_secs_f64(60.0 * minutes).ok().filter(SignedDuration::is_positive)
}

/// How freely words are taken for a time.
#[derive(Clone, Copy, PartialEq)]
pub enum Expecting {
    /// They stand among words about something else.
    Anything,
    /// A time was asked for or is being changed, so "Thursday", "four" and "for ten minutes" are ones.
    ATime,
}

pub fn when(text: &str, now: &ZonedDateTime, expecting: Expecting) -> When {
    let (mut reader, today) = (Reader { rest: text.to_owned(), taken: Vec::new() }, now.date());
    let is_expected = expecting == Expecting::ATime;
    if is_expected {
        // "Tuesday's better" gives a day, where "Tuesday's meeting" would not.
        reader.rest = reader.rest.replace("'s ", ",  ");
    }
    let lengths: fn(&Grammar) -> &Vec<Regex> = if is_expected { |it| &it.length } else { |it| &it.from_now };
    let later = |found: &Captures<'_>| now.checked_add(length(found)?).ok();
    if let Some(at) = reader.take(lengths, |_, found, _| later(found)) {
        return When { words: reader.taken, ..When::exactly(&at) };
    }
    let mut take_a_repeat = || {
        reader
            .take(|it| &it.repeat, |it, found, after| repeat(found, today).filter(|_| !it.not_a_repeat.is_match(after)))
    };
    // "Weekly" may be followed by the day.
    let (repeat, repeated_part) = match take_a_repeat() {
        Some((weekly, part)) if weekly.unit == RepeatUnit::Week && weekly.weekdays.is_empty() => {
            let weekdays = take_a_repeat().map(|(days, _)| days.weekdays).unwrap_or_default();
            Some((Repeat { weekdays, ..weekly }, part))
        }
        other => other,
    }
    .unzip();
    let followed =
        |it: &Grammar, found: &Captures<'_>, after: &str| clock(found).filter(|_| it.follows.is_match(after));
    let said = reader.take(|it| &it.clock, |_, found, _| clock(found));
    let said = said.or_else(|| reader.take(|it| &it.faint_clock, followed));
    let part = reader.take(|it| &it.part_of_day, |_, found, _| word(group(found, "part")?)).or(repeated_part.flatten());
    let day = due_date(&reader.rest, now.datetime()).map(|due| (due.date, due.doubtful, due.words));
    let day = day.or_else(|| {
        Some((date_alone(&reader.rest, now.datetime())?, false, 0..text.len()))
            .filter(|_| is_expected && said.is_some())
    });
    // Just before the digits of a time, "sat" and "sun" are days.
    let day = day.or_else(|| {
        let clock =
            reader.taken.first().filter(|it| said.is_some() && text[it.start..].starts_with(char::is_numeric))?;
        let word = text[..clock.start].strip_suffix(' ')?.rsplit(' ').next().filter(|word| word.len() == 3)?;
        Some((date_alone(word, now.datetime())?, false, clock.start - 4..clock.start - 1))
    });
    let said = said.or_else(|| (is_expected && day.is_none()).then(|| reader.take(|it| &it.bare_clock, followed))?);
    let times = match (said, part) {
        (Some(clock), part) => clock.times(part),
        (None, Some(part)) => vec![usual_time(part)],
        (None, None) => Vec::from_iter(repeat.as_ref().map(|_| USUAL_TIME)),
    };
    let (named, doubtful) =
        (day.as_ref().map(|(date, ..)| *date), day.as_ref().is_some_and(|(_, doubtful, _)| *doubtful));
    reader.taken.extend(day.map(|(.., words)| words));
    let is_ahead = |date: Date, time: Time| date.to_datetime(time) > now.datetime();
    let still_today = times.iter().copied().find(|time| is_ahead(today, *time));
    // The midnight of a day is the one that ends it.
    let is_after_midnight = |time: Time| {
        time.hour() < 5 && matches!(said.and_then(|it| it.part).or(part), Some(Word::Night | Word::Midnight))
    };
    let (due, time, repeat) = match (repeat, named, times.first().copied()) {
        (Some(repeat), named, Some(time)) => {
            let (due, repeat) =
                first_turn(Repeat { from: named.unwrap_or(repeat.from), ..repeat }, |day| is_ahead(day, time));
            (due, Some(time), Some(repeat))
        }
        (_, Some(date), Some(time)) if is_after_midnight(time) => (date.tomorrow().ok(), Some(time), None),
        (_, Some(date), time) if date != today => (Some(date), time.filter(|_| date > today), None),
        (_, Some(date), _) => (Some(date), still_today, None),
        (_, None, Some(time)) if still_today.is_none() => (today.tomorrow().ok(), Some(time), None),
        (_, None, _) => (still_today.map(|_| today), still_today, None),
    };
    let names_a_day = named.is_some() || repeat.is_some();
    When { due, time, calls_at: None, repeat, names_a_day, either_half: times.len() > 1, doubtful, words: reader.taken }
}

/// "Every other Friday" begins on the coming one.
fn first_turn(repeat: Repeat, is_ahead: impl Fn(Date) -> bool) -> (Option<Date>, Repeat) {
    let each = Repeat { every: 1, ..repeat.clone() };
    let first = each.first_from(repeat.from);
    let first = first.filter(|day| is_ahead(*day)).or_else(|| each.first_from(first?.tomorrow().ok()?));
    let from = first.filter(|_| repeat.unit != RepeatUnit::Month).unwrap_or(repeat.from);
    let repeat = Repeat { from, ..repeat };
    (first.and_then(|first| repeat.first_from(first)), repeat)
}

/// For words that can only be a day or a time, such as a field's. All of them must be.
pub fn when_alone(text: &str, now: &ZonedDateTime) -> Option<When> {
    let timed =
        Some(when(text, now, Expecting::ATime)).filter(|it| it.time.is_some() && it.taken_from(text).is_empty());
    let (due, is_a_bare_number) = (date_alone(text, now.datetime()), text.trim().parse::<u8>().is_ok());
    let whole = |due| When {
        due: Some(due),
        names_a_day: true,
        words: vec![Range { start: 0, end: text.len() }],
        ..When::default()
    };
    timed.filter(|_| !is_a_bare_number).or(due.map(whole))
}
