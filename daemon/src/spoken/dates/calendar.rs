//! From what a phrase says to a day. It knows no language.

use jiff::{
    Span, ToSpan,
    civil::{Date, DateTime, Weekday},
};

use super::grammar::Slots;

/// Before this hour, "tomorrow" may mean the day that has only just begun.
const END_OF_NIGHT: i8 = 4;
const FRIDAY: i64 = 4;

// The values of the slots `unit`, `part`, `nth` and `direction`, in the order of the word files.
const DAY: i64 = 0;
const WEEK: i64 = 1;
const MONTH: i64 = 2;
const YEAR: i64 = 3;
const FORTNIGHT: i64 = 4;
const START: i64 = 0;
const MIDDLE: i64 = 1;
const END: i64 = 2;
const LAST: i64 = 4;
const BEFORE: i64 = 0;

fn plus(date: Date, count: i64, unit: i64) -> Option<Date> {
    let span = match unit {
        DAY => Span::new().try_days(count),
        WEEK => Span::new().try_weeks(count),
        MONTH => Span::new().try_months(count),
        YEAR => Span::new().try_years(count),
        FORTNIGHT => Span::new().try_weeks(count.checked_mul(2)?),
        _working_days => {
            let days = date.series(count.signum().days()).skip(1).filter(|day| place_in_week(*day) <= FRIDAY);
            return [date].into_iter().chain(days).nth(u8::try_from(count.unsigned_abs()).ok()?.into());
        }
    };
    date.checked_add(span.ok()?).ok()
}

fn place_in_week(date: Date) -> i64 {
    date.weekday().to_monday_zero_offset().into()
}

fn weekday(slots: &Slots<'_>) -> Option<i64> {
    ["weekday", "short_weekday", "faint_weekday"].iter().find_map(|slot| slots.get(slot).copied())
}

fn named(weekday: i64) -> Option<Weekday> {
    Weekday::from_monday_zero_offset(weekday as i8).ok()
}

/// As in "two days before" and "the Monday after".
pub fn shifted(date: Date, slots: &Slots<'_>) -> Option<Date> {
    let sign = if slots.get("direction") == Some(&BEFORE) { -1 } else { 1 };
    match weekday(slots) {
        Some(day) => date.nth_weekday(sign as i32, named(day)?).ok(),
        None => plus(date, slots.get("number").unwrap_or(&1).checked_mul(sign)?, *slots.get("unit")?),
    }
}

/// With whether the words could mean another. None if there is no such day, or the words disagree.
pub fn day(slots: &Slots<'_>, now: DateTime) -> Option<(Date, bool)> {
    let (today, get) = (now.date(), |slot| slots.get(slot).copied());
    if let Some(days) = get("near") {
        return Some((plus(today, days, DAY)?, days > 0 && now.hour() < END_OF_NIGHT));
    }
    let in_week = |weeks: i64, day: i64| plus(plus(today, weeks, WEEK)?, day - place_in_week(today), DAY);
    let (ahead, weekday) = (get("ahead"), weekday(slots));
    match (get("unit"), weekday) {
        (Some(WEEK), Some(day)) => {
            Some((in_week(get("number").or(ahead)?, day)?, false)).filter(|(at, _)| *at >= today)
        }
        (Some(unit), _) if ahead.is_none() && get("part").is_none() => {
            Some((plus(today, get("number").unwrap_or(1), unit)?, false))
        }
        (Some(DAY), _) => Some((today, false)).filter(|_| ahead.unwrap_or(0) == 0),
        (Some(WEEK), None) => {
            let weeks = ahead.unwrap_or(0);
            let day = get("part").unwrap_or(if weeks == 0 { END } else { START }) * FRIDAY / END;
            Some((in_week(weeks, day)?.max(today), true))
        }
        (Some(YEAR), _) => {
            let first = plus(today, ahead.unwrap_or(0), YEAR)?.first_of_year();
            let date = [first, plus(first, 6, MONTH)?, first.last_of_year()][get("part")? as usize];
            Some((date, get("part") != Some(END))).filter(|_| date >= today)
        }
        (None, Some(day)) if !["day", "nth", "either"].iter().any(|slot| slots.contains_key(slot)) => match ahead {
            Some(weeks @ 1..) => Some((in_week(weeks, day)?, true)),
            _ => Some((today.nth_weekday(1, named(day)?).ok()?, day == place_in_week(today))),
        },
        _ => in_a_month(slots, today),
    }
}

fn in_a_month(slots: &Slots<'_>, today: Date) -> Option<(Date, bool)> {
    let get = |slot| slots.get(slot).copied();
    // Of 3/4, nothing shows which is the month.
    let (month, day) = match get("either").zip(get("other")) {
        Some((a, b)) if a == b || a.max(b) > 12 => (Some(a.min(b)), Some(a.max(b))),
        Some(_) => return None,
        None => (get("month").map(|place| place + 1).or(get("month_number")), get("day")),
    };
    let within = |first: Date| match (day, get("nth"), get("part")) {
        (Some(day), ..) => first.with().day(day.try_into().ok()?).build().ok(),
        (_, Some(nth), _) => {
            first.nth_weekday_of_month(if nth == LAST { -1 } else { nth as i8 + 1 }, named(weekday(slots)?)?).ok()
        }
        (.., Some(MIDDLE)) => plus(first, 14, DAY),
        (.., Some(END)) => Some(first.last_of_month()),
        (.., None) if get("ahead") == Some(0) => Some(first.last_of_month()),
        _ => Some(first),
    };
    let in_year = |year: i64| within(Date::new(year.try_into().ok()?, month?.try_into().ok()?, 1).ok()?);
    let months_on = |months| within(plus(today.first_of_month(), months, MONTH)?);
    let date = match (month, get("year"), get("ahead")) {
        (Some(_), Some(year), _) => in_year(year),
        (Some(_), None, _) => {
            (0..=4).filter_map(|years| in_year(i64::from(today.year()) + years)).find(|at| *at >= today)
        }
        (None, _, Some(months @ 1..)) => months_on(months),
        (None, ..) => (0..3).filter_map(months_on).find(|at| *at >= today),
    }?;
    let is_vague = day.is_none() && get("nth").is_none() && get("part") != Some(END);
    let is_far = get("year").is_none() && date > plus(today, 6, MONTH)?;
    let has_only_its_day = day.is_some() && month.is_none() && get("ahead").is_none() && weekday(slots).is_none();
    Some((date, is_vague || is_far || has_only_its_day))
        .filter(|_| weekday(slots).is_none_or(|day| day == place_in_week(date)))
}
