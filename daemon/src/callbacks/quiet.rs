//! When the user is not to be disturbed: a daily window on the local clock, or a hold that they asked for.

use std::{fmt, str::FromStr};

use jiff::{SignedDuration, Timestamp, civil::Time, tz::TimeZone};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Daemon, ErrorKind, Result,
    cards::{self, Card, Subject},
    store::{Text, Tx},
};

const DAY: SignedDuration = SignedDuration::from_hours(24);
const LONGEST_HOLD: SignedDuration = SignedDuration::from_hours(24 * 30);

/// Such as `23:00-08:00`. The empty one is never quiet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Window {
    start: Time,
    end: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Quiet {
    #[ts(type = "string")]
    pub until: Timestamp,
    pub why: QuietReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum QuietReason {
    Held,
    Window,
}

impl Window {
    pub(crate) const NIGHT: Self = Self { start: Time::constant(23, 0, 0, 0), end: Time::constant(8, 0, 0, 0) };

    fn contains(self, time: Time) -> bool {
        match self.start <= self.end {
            true => (self.start..self.end).contains(&time),
            false => !(self.end..self.start).contains(&time),
        }
    }

    /// The first moment from `now` on at which the wall clock is outside it.
    fn first_free(self, mut now: Timestamp, zone: &TimeZone) -> Timestamp {
        while let time = zone.to_datetime(now).time()
            && self.contains(time)
        {
            let left = time.duration_until(self.end);
            let end = now + if left.is_negative() { left + DAY } else { left };
            // A clock change can jump out of the window, or further into it.
            now = zone.following(now).next().map_or(end, |change| change.timestamp().min(end));
        }
        now
    }
}

impl FromStr for Window {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = |text: &str| Time::strptime("%H:%M", text.trim().replace("24:00", "00:00")).ok();
        let window = text.split_once(['-', '–', '~']).and_then(|(start, end)| time(start).zip(time(end)));
        match window {
            _ if text.trim().is_empty() => Ok(Self::default()),
            Some((start, end)) if start != end => Ok(Self { start, end }),
            _ => Err("the window must be two different times, as in \"23:00-08:00\", or \"\" for none".into()),
        }
    }
}

impl TryFrom<String> for Window {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [start, end] = [self.start, self.end].map(|time| time.strftime("%H:%M"));
        if self.start == self.end { Ok(()) } else { write!(f, "{start}-{end}") }
    }
}

impl From<Window> for String {
    fn from(window: Window) -> Self {
        window.to_string()
    }
}

/// Everything that decides whether it is quiet now.
pub(super) struct Hours {
    now: Timestamp,
    zone: TimeZone,
    window: Window,
    /// The user asked for quiet, or for calls, until then.
    wish: Option<(bool, Timestamp)>,
}

impl Hours {
    pub fn read(db: &Connection, window: Window, now: Timestamp) -> Result<Self> {
        let read = |row: &rusqlite::Row<'_>| Ok((row.get("quiet")?, row.get::<_, Text<_>>("until")?.0));
        let wish = db.prepare_cached("SELECT * FROM call_hold")?.query_row([], read).optional()?;
        Ok(Self { now, zone: TimeZone::system(), window, wish: wish.filter(|(_, until)| *until > now) })
    }

    /// A project's own window adds to the user's.
    pub fn quiet(&self, project: Window) -> Option<Quiet> {
        let (from, why) = match self.wish {
            Some((false, _)) => return None,
            Some((true, until)) => (until, QuietReason::Held),
            None => (self.now, QuietReason::Window),
        };
        let windows = [self.window, project, self.window].into_iter();
        let until = windows.fold(from, |at, window| window.first_free(at, &self.zone));
        (until > self.now).then_some(Quiet { until, why })
    }
}

fn wish(tx: &Tx<'_>, quiet: bool, until: Timestamp) -> Result<()> {
    tx.execute("INSERT OR REPLACE INTO call_hold VALUES (1, ?, ?)", params![quiet, Text(until)])?;
    Ok(())
}

pub(crate) fn hold(tx: &Tx<'_>, minutes: f64) -> Result<()> {
    let length = SignedDuration::try_from_secs_f64(60.0 * minutes).ok();
    let length = length.filter(|length| length.is_positive() && *length <= LONGEST_HOLD);
    let too_long = || ErrorKind::Invalid.because("Calls can be held for up to 30 days. Give a time within that.");
    wish(tx, true, tx.now + length.ok_or_else(too_long)?)
}

impl Daemon {
    pub(crate) async fn propose_hold(&self, minutes: f64) -> Result<Card> {
        let propose = move |tx: &Tx<'_>| {
            tx.rehearse(|| hold(tx, minutes))?;
            cards::withdraw(tx, |open| matches!(open, Subject::Quiet { .. }))?;
            cards::raise(tx, Subject::Quiet { minutes })
        };
        self.store.write(propose).await
    }

    /// Returns when calls begin again.
    pub async fn hold_calls(&self, minutes: f64) -> Result<Timestamp> {
        let window = self.settings().calls.window;
        let hold = move |tx: &Tx<'_>| {
            hold(tx, minutes)?;
            Ok(Hours::read(tx, window, tx.now)?.quiet(Window::default()).map_or(tx.now, |quiet| quiet.until))
        };
        self.store.write(hold).await
    }

    /// Ends a hold, and lifts the daily window for as long as it still has to run.
    pub async fn resume_calls(&self) -> Result<()> {
        let window = self.settings().calls.window;
        self.store.write(move |tx| wish(tx, false, window.first_free(tx.now, &TimeZone::system()))).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// New York, whose clocks change at 02:00 on 14 March and 7 November 2027.
    fn hours(window: &str, now: &str, wish: Option<(bool, &str)>) -> Hours {
        Hours {
            now: now.parse().unwrap(),
            zone: TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap(),
            window: window.parse().unwrap(),
            wish: wish.map(|(quiet, until)| (quiet, until.parse().unwrap())),
        }
    }

    #[test]
    fn the_window_follows_the_wall_clock_across_midnight_and_clock_changes() {
        for (window, now, end) in [
            ("23:00-08:00", "2027-01-05T22:59-05:00", None),
            ("23:00-08:00", "2027-01-05T23:00-05:00", Some("2027-01-06T08:00-05:00")),
            ("23:00-08:00", "2027-01-06T07:59-05:00", Some("2027-01-06T08:00-05:00")),
            ("23:00-08:00", "2027-01-06T08:00-05:00", None),
            (" 9:00 – 12:30 ", "2027-01-06T10:00-05:00", Some("2027-01-06T12:30-05:00")),
            ("22:00-24:00", "2027-01-06T23:00-05:00", Some("2027-01-07T00:00-05:00")),
            ("", "2027-01-06T00:00-05:00", None),
            ("23:00-08:00", "2027-03-13T23:30-05:00", Some("2027-03-14T08:00-04:00")),
            ("23:00-08:00", "2027-11-06T23:30-04:00", Some("2027-11-07T08:00-05:00")),
            ("23:00-02:30", "2027-03-14T01:00-05:00", Some("2027-03-14T03:00-04:00")),
            ("23:00-01:30", "2027-11-07T01:10-04:00", Some("2027-11-07T01:30-04:00")),
            ("23:00-01:30", "2027-11-07T01:10-05:00", Some("2027-11-07T01:30-05:00")),
        ] {
            let until = hours(window, now, None).quiet(Window::default()).map(|quiet| quiet.until);
            assert_eq!(until, end.map(|end| end.parse().unwrap()), "{window} at {now}");
        }
        for unfit in ["23:00", "25:00-08:00", "08:00-08:00", "night"] {
            assert!(unfit.parse::<Window>().unwrap_err().contains("23:00-08:00"));
        }
    }

    #[test]
    fn a_hold_or_a_projects_window_runs_on_into_the_night_and_a_resume_lifts_them() {
        let (evening, morning) = ("2027-01-05T22:30-05:00", "2027-01-06T08:00-05:00");
        let quiet = |wish, project: &str| hours("23:00-08:00", evening, wish).quiet(project.parse().unwrap());
        let until = morning.parse().unwrap();
        assert_eq!(quiet(Some((true, "2027-01-05T23:30-05:00")), ""), Some(Quiet { until, why: QuietReason::Held }));
        assert_eq!(quiet(None, "18:00-23:30"), Some(Quiet { until, why: QuietReason::Window }));
        assert_eq!(quiet(Some((false, morning)), "18:00-23:30"), None);
    }
}
