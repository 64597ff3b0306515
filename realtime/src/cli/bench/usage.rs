//! What a process has used so far.

use std::{fs, time::Instant};

/// Linux reports CPU time in these, whatever the kernel's own tick.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Clone, Copy)]
pub struct Usage {
    at: Instant,
    cpu_seconds: f64,
    pub resident_mb: u64,
    pub peak_mb: u64,
}

impl Usage {
    /// None on systems without `/proc`.
    pub fn of(pid: u32) -> Option<Self> {
        let read = |file| fs::read_to_string(format!("/proc/{pid}/{file}")).ok();
        let (stat, status) = (read("stat")?, read("status")?);
        let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        let ticks: f64 = user_and_system.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<_>>()?;
        let megabytes = |field| {
            Some(status.split_once(field)?.1.split_whitespace().next()?.parse::<u64>().ok()? * 1024 / 1_000_000)
        };
        Some(Self {
            at: Instant::now(),
            cpu_seconds: ticks / TICKS_PER_SECOND,
            resident_mb: megabytes("VmRSS:")?,
            peak_mb: megabytes("VmHWM:")?,
        })
    }

    pub fn cpu_seconds_a_minute_since(self, earlier: Self) -> f64 {
        60.0 * (self.cpu_seconds - earlier.cpu_seconds) / (self.at - earlier.at).as_secs_f64()
    }
}
