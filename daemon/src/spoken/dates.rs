//! Due dates, as people say them.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use jiff::{
    Span,
    civil::{Date, DateTime},
};
use regex::{Captures, Regex};
use serde::Deserialize;

use super::{LANGUAGES, amounts, words_pattern};

/// Before this hour, "tomorrow" may mean the day that has only just begun.
const END_OF_NIGHT: i8 = 4;

#[derive(Deserialize)]
pub struct DateWords {
    /// From Monday, and from January. Each is a pattern.
    weekdays: Vec<String>,
    months: Vec<String>,
    past: String,
    shifted: String,
    qualified: String,
    rules: BTreeMap<Rule, String>,
}

/// Of two that match at the same place, the longer wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rule {
    Today,
    Tomorrow,
    DayAfter,
    Weekday,
    /// "Next Friday", which people mean in two ways.
    NextWeekday,
    WeekdayNextWeek,
    NextWeek,
    NextMonth,
    EndOfWeek,
    EndOfMonth,
    InDays,
    InWeeks,
    InMonths,
    DaysFromNow,
    WeeksFromNow,
    MonthAndDay,
    DayAndMonth,
    DayOfMonth,
    Written,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Due {
    pub date: Date,
    /// The words could mean another day, or no due date at all, so it should be read back.
    pub doubtful: bool,
    /// Where they stand in the text.
    pub words: Range<usize>,
}

struct Language {
    weekdays: Vec<Regex>,
    months: Vec<Regex>,
    past: Regex,
    shifted: Regex,
    qualified: Regex,
    rules: Vec<(Rule, Regex)>,
}

static PATTERNS: LazyLock<[Language; 2]> = LazyLock::new(|| {
    LANGUAGES.each_ref().map(|super::Words { dates, .. }| {
        let each = |names: &[String]| names.iter().map(|name| words_pattern(&format!("^(?:{name})$"))).collect();
        let filled = |rule: &String| {
            let rule = rule.replace("{weekday}", &format!("(?<weekday>{})", dates.weekdays.join("|")));
            let rule = rule.replace("{month}", &format!("(?<month>{})", dates.months.join("|")));
            words_pattern(&rule.replace("{number}", &format!("(?<number>{})", amounts::number_pattern())))
        };
        let rules = dates.rules.iter().map(|(rule, text)| (*rule, filled(text))).collect();
        let [past, shifted, qualified] =
            [&dates.past, &dates.shifted, &dates.qualified].map(|text| words_pattern(text));
        Language { past, shifted, qualified, weekdays: each(&dates.weekdays), months: each(&dates.months), rules }
    })
});

pub fn warm() {
    LazyLock::force(&PATTERNS);
}

impl Language {
    fn read(&self, rule: Rule, found: &Captures<'_>, now: DateTime) -> Option<(Date, bool)> {
        let today = now.date();
        let place = |names: &[Regex], group| {
            names.iter().position(|name| found.name(group).is_some_and(|said| name.is_match(said.as_str())))
        };
        let number = || amounts::whole_number(found.name("number")?.as_str());
        let days = |count: i64| today.checked_add(Span::new().try_days(count).ok()?).ok();
        let months = |count: i64| today.checked_add(Span::new().try_months(count).ok()?).ok();
        let since_monday = i64::from(today.weekday().to_monday_zero_offset());
        let in_this_week = || Some(place(&self.weekdays, "weekday")? as i64 - since_monday);
        Some(match rule {
            Rule::Today => (today, false),
            Rule::Tomorrow => (days(1)?, now.hour() < END_OF_NIGHT),
            Rule::DayAfter => (days(2)?, now.hour() < END_OF_NIGHT),
            Rule::Weekday => (days((in_this_week()? - 1).rem_euclid(7) + 1)?, in_this_week()? == 0),
            Rule::NextWeekday => (days(in_this_week()? + 7)?, true),
            Rule::WeekdayNextWeek => (days(in_this_week()? + 7)?, false),
            Rule::NextWeek => (days(7 - since_monday)?, true),
            Rule::NextMonth => (months(1)?.first_of_month(), true),
            Rule::EndOfWeek => (days((4 - since_monday).max(0))?, true),
            Rule::EndOfMonth => (today.last_of_month(), false),
            Rule::InDays | Rule::DaysFromNow => (days(number()?)?, false),
            Rule::InWeeks | Rule::WeeksFromNow => (days(number()?.checked_mul(7)?)?, false),
            Rule::InMonths => (months(number()?)?, false),
            Rule::MonthAndDay | Rule::DayAndMonth => {
                let (month, day) = (place(&self.months, "month")? as i8 + 1, i8::try_from(number()?).ok()?);
                let year: Option<i16> = found.name("year").and_then(|year| year.as_str().parse().ok());
                let mut years = year.map_or(today.year()..=today.year() + 4, |year| year..=year);
                let date = years
                    .find_map(|y| Date::new(y, month, day).ok().filter(|date| year.is_some() || *date >= today))?;
                (date, year.is_none() && date > months(6)?)
            }
            Rule::DayOfMonth => {
                let day = i8::try_from(number()?).ok()?;
                (
                    (0..3)
                        .find_map(|ahead| months(ahead)?.with().day(day).build().ok().filter(|date| *date >= today))?,
                    true,
                )
            }
            Rule::Written => (found[0].parse().ok()?, false),
        })
    }
}

/// The last day that the text names, on the wall clock `now`.
pub fn due_date(text: &str, now: DateTime) -> Option<Due> {
    let mut all: Vec<Due> = Vec::new();
    for language in PATTERNS.iter() {
        for (rule, found) in
            language.rules.iter().flat_map(|(rule, regex)| regex.captures_iter(text).map(|found| (*rule, found)))
        {
            let (words, after) = found.get(0).map(|whole| (whole.range(), &text[whole.end()..]))?;
            // "The Friday report" names a thing, and "Friday's report" does too.
            let may_be_a_name = found.name("bare").is_some() && after.contains(char::is_alphanumeric);
            let before = &text[..words.start];
            let is_altered = language.shifted.is_match(before) || language.qualified.is_match(after);
            let read = language
                .read(rule, &found, now)
                .filter(|_| !after.starts_with(['\'', '’']) && !language.past.is_match(before));
            all.extend(read.map(|(date, doubtful)| Due {
                date,
                doubtful: doubtful || may_be_a_name || is_altered,
                words,
            }));
        }
    }
    all.sort_by_key(|due| (due.words.start, std::cmp::Reverse(due.words.end)));
    all.dedup_by(|later, earlier| later.words.start < earlier.words.end);
    let last = all.pop()?;
    Some(Due { doubtful: last.doubtful || all.iter().any(|other| other.date != last.date), ..last })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spoken_dates_become_days_and_the_doubtful_ones_say_so() {
        // A Wednesday.
        let now = "2027-01-27T15:00".parse().unwrap();
        for (text, expected) in [
            ("Call the dentist on Friday", "2027-01-29"),
            ("Pay it Monday.", "2027-02-01"),
            ("by Wednesday", "2027-02-03?"),
            ("next Friday", "2027-02-05?"),
            ("Friday next week", "2027-02-05"),
            ("Fix the Friday report", "2027-01-29?"),
            ("tonight", "2027-01-27"),
            ("the day after tomorrow", "2027-01-29"),
            ("in two weeks", "2027-02-10"),
            ("within twenty-one days", "2027-02-17"),
            ("in a month", "2027-02-27"),
            ("next week", "2027-02-01?"),
            ("by the end of the month", "2027-01-31"),
            ("on March 3rd", "2027-03-03"),
            ("the twenty-first of February", "2027-02-21"),
            ("Jan 5", "2028-01-05?"),
            ("5 May 2029", "2029-05-05"),
            ("by the 5th", "2027-02-05?"),
            ("2027-12-01", "2027-12-01"),
            ("Move it from Thursday to Friday", "2027-01-29?"),
            ("明天给牙医打电话", "2027-01-28"),
            ("后天", "2027-01-29"),
            ("周五交报告", "2027-01-29"),
            ("下周一", "2027-02-01"),
            ("两周后", "2027-02-10"),
            ("十二月二十五号", "2027-12-25?"),
            ("3月8日", "2027-03-08"),
            ("a week from today", "2027-02-03"),
            ("two weeks from now", "2027-02-10"),
            ("a week from tomorrow", "2027-01-28?"),
            ("on Monday the 18th", "2027-02-01?"),
            ("下下周一", "2027-02-01?"),
            ("Ask about last Monday", ""),
            ("上周三的会", ""),
            ("Read today's news", ""),
            ("It may be the second door", ""),
            ("February 30", ""),
            ("in 99999999999999999999 days", ""),
            ("看一下周报", ""),
        ] {
            let found = due_date(text, now).map(|due| format!("{}{}", due.date, if due.doubtful { "?" } else { "" }));
            assert_eq!(found.unwrap_or_default(), expected, "{text}");
        }
        assert!(due_date("tomorrow", "2027-01-27T01:00".parse().unwrap()).unwrap().doubtful);
    }
}
