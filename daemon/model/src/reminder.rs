//! When a timed to-do calls. A time of day follows the wall clock, and "in 20 minutes" does not.

use jiff::{
    Timestamp, ToSpan, ZonedDateTime,
    civil::{Date, Time},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Obligation, Patch};

/// A repeat with no day this far ahead has none.
const MOST_DAYS_AHEAD: usize = 4 * 366;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Repeat {
    /// How many units lie between two turns.
    pub every: u8,
    pub unit: RepeatUnit,
    /// For weeks, with Monday as 0. Without any, it is the weekday of `from`.
    #[serde(default)]
    pub weekdays: Vec<u8>,
    /// The day that it counts from, so that moving one turn does not move the rest.
    #[schemars(with = "String")]
    pub from: Date,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RepeatUnit {
    Day,
    Week,
    Month,
}

fn weekday(date: Date) -> u8 {
    date.weekday().to_monday_zero_offset() as u8
}

impl Repeat {
    pub fn falls_on(&self, date: Date) -> bool {
        let (from, days) = (self.from, date.duration_since(self.from).as_hours() / 24);
        let (units, is_its_day) = match self.unit {
            RepeatUnit::Day => (days, true),
            RepeatUnit::Week if self.weekdays.is_empty() => (days / 7, days % 7 == 0),
            RepeatUnit::Week => ((days + i64::from(weekday(from))) / 7, self.weekdays.contains(&weekday(date))),
            RepeatUnit::Month => (
                12 * i64::from(date.year() - from.year()) + i64::from(date.month() - from.month()),
                date.day() == from.day().min(date.days_in_month()),
            ),
        };
        days >= 0 && is_its_day && units.checked_rem(self.every.into()) == Some(0)
    }

    /// Its first day that is not before `date`.
    pub fn first_from(&self, date: Date) -> Option<Date> {
        date.max(self.from).series(1.day()).take(MOST_DAYS_AHEAD).find(|day| self.falls_on(*day))
    }
}

/// One call of a timed to-do.
#[derive(Clone, Debug, PartialEq)]
pub struct Ring {
    pub at: Timestamp,
    /// The same in any time zone, so that travelling does not bring a call twice.
    pub key: String,
}

impl Obligation {
    /// The latest call that is due by `now`, and the first after it. Of several that were slept through, one is made.
    pub fn rings(&self, now: &ZonedDateTime) -> (Option<Ring>, Option<Timestamp>) {
        let Some((due, time)) = self.due.zip(self.time).filter(|_| self.is_open()) else { return (None, None) };
        let on = |date: Date| {
            let wall = date.to_datetime(time);
            Some(Ring { at: now.time_zone().to_timestamp(wall).ok()?, key: wall.to_string() })
        };
        let (exact, has_come) =
            (self.calls_at.map(|at| Ring { at, key: at.to_string() }), |ring: &Ring| ring.at <= now.timestamp());
        match (&self.repeat, exact) {
            (_, Some(exact)) if !has_come(&exact) => (None, Some(exact.at)),
            (None, exact) => match exact.or_else(|| on(due)) {
                Some(ring) if !has_come(&ring) => (None, Some(ring.at)),
                ring => (ring, None),
            },
            (Some(repeat), exact) => {
                let turns = |start: Date, step: i64| {
                    let days = start.series(step.days()).take(MOST_DAYS_AHEAD).take_while(|day| *day >= due);
                    days.filter(|day| *day == due || repeat.falls_on(*day)).filter_map(on)
                };
                let latest = turns(now.date(), -1).find(has_come).into_iter().chain(exact).max_by_key(|ring| ring.at);
                (latest, turns(now.date().max(due), 1).find(|ring| !has_come(ring)).map(|ring| ring.at))
            }
        }
    }

    /// The change that has it call again at `until`. One that repeats keeps its days and its time.
    pub fn snoozed(&self, until: &ZonedDateTime) -> Patch {
        let mut patch = Patch::from_iter([("calls_at".to_owned(), json!(until.timestamp()))]);
        if self.repeat.is_none() {
            patch.extend([("due".to_owned(), json!(until.date())), ("time".to_owned(), json!(to_the_minute(until)))]);
        }
        patch
    }
}

/// What follows a due day in a list, such as " at 15:00, repeating".
pub fn calling(time: Option<Time>, repeat: Option<&Repeat>) -> String {
    let at = time.map(|time| format!(" at {}", time.strftime("%R")));
    at.unwrap_or_default() + if repeat.is_some() { ", repeating" } else { "" }
}

pub fn to_the_minute(at: &ZonedDateTime) -> Time {
    jiff::civil::time(at.hour(), at.minute(), 0, 0)
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    /// New York, whose clocks go forward at 02:00 on 14 March 2027 and back at 02:00 on 7 November.
    fn at(time: &str) -> ZonedDateTime {
        time.parse::<Timestamp>().unwrap().to_zoned_datetime(TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap())
    }

    fn to_do(fields: serde_json::Value) -> Obligation {
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn a_time_of_day_follows_the_wall_clock_and_rings_once_in_an_hour_that_comes_twice() {
        let skipped = to_do(json!({"due": "2027-03-14", "time": "02:30"}));
        assert_eq!(
            skipped.rings(&at("2027-03-14T01:00-05:00")),
            (None, Some(at("2027-03-14T03:30-04:00").timestamp()))
        );
        let doubled = to_do(json!({"due": "2027-11-07", "time": "01:30"}));
        let [first, again] = ["2027-11-07T01:31-04:00", "2027-11-07T01:31-05:00"].map(|now| doubled.rings(&at(now)));
        assert!(first.0.is_some() && first == again);
        let far_west = at("2027-11-08T00:00-05:00").with_time_zone(TimeZone::fixed(jiff::tz::offset(-8)));
        assert_eq!(doubled.rings(&far_west).0.unwrap().key, first.0.unwrap().key);
    }

    #[test]
    fn a_repeat_makes_one_call_for_all_that_were_missed_and_a_snooze_keeps_its_days() {
        let repeat = json!({"every": 1, "unit": "week", "weekdays": [0], "from": "2027-03-01"});
        let mut mondays = to_do(json!({"due": "2027-03-01", "time": "09:00", "repeat": repeat}));
        let (latest, next) = mondays.rings(&at("2027-03-10T12:00-05:00"));
        assert_eq!(latest.unwrap().key, "2027-03-08T09:00:00");
        assert_eq!(next, Some(at("2027-03-15T09:00-04:00").timestamp()));
        let later = at("2027-03-10T12:10-05:00");
        assert_eq!(mondays.snoozed(&later).len(), 1);
        mondays.calls_at = Some(later.timestamp());
        assert_eq!(mondays.rings(&at("2027-03-10T12:00-05:00")), (None, mondays.calls_at));
        assert_eq!(mondays.rings(&later).0.unwrap().at, later.timestamp());
        assert_eq!(mondays.rings(&at("2027-03-15T09:00-04:00")).0.unwrap().key, "2027-03-15T09:00:00");
    }

    #[test]
    fn a_repeat_counts_from_its_first_day() {
        for (every, unit, weekdays, from, expected) in [
            (1, RepeatUnit::Month, vec![], "2027-01-31", ["2027-02-28", "2027-03-31"]),
            (2, RepeatUnit::Week, vec![4], "2027-01-01", ["2027-01-15", "2027-01-29"]),
            (1, RepeatUnit::Week, vec![0, 1, 2, 3, 4], "2027-01-01", ["2027-01-04", "2027-01-05"]),
            (3, RepeatUnit::Day, vec![], "2027-01-01", ["2027-01-04", "2027-01-07"]),
        ] {
            let repeat = Repeat { every, unit, weekdays, from: from.parse().unwrap() };
            let after = |day: &Date| repeat.first_from(day.tomorrow().unwrap());
            let days = std::iter::successors(after(&repeat.from), after).take(2).map(|day| day.to_string());
            assert_eq!(Vec::from_iter(days), expected);
        }
    }
}
