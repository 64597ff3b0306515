//! When the user is not to be disturbed: a daily window on the local clock, or a hold that they asked for.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::{Card, Subject, Window};

use super::{Callbacks, table};
use crate::{ErrorKind, Result, cards, store::Tx};

const LONGEST_HOLD: SignedDuration = SignedDuration::from_hours(24 * 30);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Quiet {
    #[schemars(with = "String")]
    pub until: Timestamp,
    pub why: QuietReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QuietReason {
    Held,
    Window,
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
        let wish = table::wish(db)?;
        Ok(Self { now, zone: TimeZone::system(), window, wish: wish.filter(|(_, until)| *until > now) })
    }

    /// For a reminder, whose time the user chose themselves, the daily window does not count.
    pub fn held(&self) -> Option<Quiet> {
        self.wish.filter(|(quiet, _)| *quiet).map(|(_, until)| Quiet { until, why: QuietReason::Held })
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

pub(crate) fn hold(tx: &Tx<'_>, minutes: f64) -> Result<()> {
    let length = SignedDuration::try_from_secs_f64(60.0 * minutes).ok();
    let length = length.filter(|length| length.is_positive() && *length <= LONGEST_HOLD);
    let too_long = || ErrorKind::Invalid.because("Calls can be held for up to 30 days. Give a time within that.");
    table::set_wish(tx, true, tx.now + length.ok_or_else(too_long)?)
}

impl Callbacks {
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
        let window = self.settings.get().calls.window;
        let hold = move |tx: &Tx<'_>| {
            hold(tx, minutes)?;
            Ok(Hours::read(tx, window, tx.now)?.quiet(Window::default()).map_or(tx.now, |quiet| quiet.until))
        };
        self.store.write(hold).await
    }

    /// Ends a hold, and lifts the daily window for as long as it still has to run.
    pub async fn resume_calls(&self) -> Result<()> {
        let window = self.settings.get().calls.window;
        self.store.write(move |tx| table::set_wish(tx, false, window.first_free(tx.now, &TimeZone::system()))).await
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
