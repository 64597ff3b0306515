//! A daily span of the local clock, such as quiet hours.

use std::{fmt, str::FromStr};

use jiff::{SignedDuration, Timestamp, civil::Time, tz::TimeZone};
use serde::{Deserialize, Serialize};

const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Such as `23:00-08:00`. The empty one is never quiet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Window {
    start: Time,
    end: Time,
}

impl Window {
    pub const NIGHT: Self = Self { start: Time::constant(23, 0, 0, 0), end: Time::constant(8, 0, 0, 0) };

    fn contains(self, time: Time) -> bool {
        match self.start <= self.end {
            true => (self.start..self.end).contains(&time),
            false => !(self.end..self.start).contains(&time),
        }
    }

    /// The first moment from `now` on at which the wall clock is outside it.
    pub fn first_free(self, mut now: Timestamp, zone: &TimeZone) -> Timestamp {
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
