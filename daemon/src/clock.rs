//! The time, which is always passed in so that tests can set it.

use std::{sync::Arc, time::Duration};

use jiff::{Timestamp, ZonedDateTime, civil::DateTime, tz::TimeZone};

pub type Clock = Arc<dyn Fn() -> Timestamp + Send + Sync>;

/// The user's wall clock.
pub fn local(at: Timestamp) -> DateTime {
    TimeZone::system().to_datetime(at)
}

/// The same, with its time zone.
pub fn zoned(at: Timestamp) -> ZonedDateTime {
    at.to_zoned_datetime(TimeZone::system())
}

/// How long to sleep so as to wake just after `deadline`, but at most `longest`.
pub fn wait_until(deadline: Option<Timestamp>, now: Timestamp, longest: Duration) -> Duration {
    let left = |at| Duration::try_from(now.duration_until(at)).unwrap_or_default() + Duration::from_millis(1);
    deadline.map_or(longest, left).min(longest)
}
