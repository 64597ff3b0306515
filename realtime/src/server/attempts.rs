//! Counts each source's failed attempts, and makes one that keeps failing wait. A plain state machine.

use std::{
    collections::HashMap,
    net::IpAddr,
    time::{Duration, Instant},
};

const WINDOW: Duration = Duration::from_secs(60);
const MOST_FAILURES: u32 = 5;
/// Past this many, every new source waits, so that changing addresses gains nothing.
const MOST_SOURCES: usize = 64;

#[derive(Default)]
pub struct Attempts(HashMap<IpAddr, (Instant, u32)>);

impl Attempts {
    /// How long it has to wait, if it does.
    pub fn wait(&mut self, source: IpAddr, now: Instant) -> Option<Duration> {
        self.0.retain(|_, (since, _)| now < *since + WINDOW);
        match self.0.get(&source) {
            Some((since, failures)) => (*failures >= MOST_FAILURES).then(|| *since + WINDOW - now),
            None => (self.0.len() >= MOST_SOURCES).then_some(WINDOW),
        }
    }

    pub fn failed(&mut self, source: IpAddr, now: Instant) {
        if self.wait(source, now).is_none() {
            self.0.entry(source).or_insert((now, 0)).1 += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_that_keeps_failing_waits_out_the_minute_and_so_do_many_sources() {
        let (mut attempts, start, source) =
            (Attempts::default(), Instant::now(), |last: u8| IpAddr::from([10, 0, 0, last]));
        let at = |seconds| start + Duration::from_secs(seconds);
        (0..4).for_each(|second| attempts.failed(source(1), at(second)));
        assert_eq!(attempts.wait(source(1), at(9)), None);
        attempts.failed(source(1), at(9));
        assert_eq!([1, 2].map(|last| attempts.wait(source(last), at(10))), [Some(Duration::from_secs(50)), None]);
        assert_eq!(attempts.wait(source(1), at(60)), None);
        (0..200).for_each(|last| attempts.failed(source(last), at(61)));
        assert!(attempts.wait(source(255), at(62)).is_some() && attempts.0.len() == MOST_SOURCES);
    }
}
