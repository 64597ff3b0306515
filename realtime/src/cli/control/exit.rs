//! The control plane's exit codes, by which "denied" and "could not ask" never look alike.

use std::{fmt, process::ExitCode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Holds = 0,
    Denied = 1,
    Refused = 3,
    CouldNotAsk = 4,
    Suspended = 5,
    Finding = 6,
    Inconclusive = 7,
    Misuse = 64,
}

#[derive(Debug)]
struct Stopped(Exit, String);

impl fmt::Display for Stopped {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.1)
    }
}

impl std::error::Error for Stopped {}

impl Exit {
    pub fn because(self, message: impl Into<String>) -> anyhow::Error {
        Stopped(self, message.into()).into()
    }

    /// An error that names no code must not read as a denial.
    pub fn of(error: &anyhow::Error) -> Self {
        error.downcast_ref::<Stopped>().map_or(Self::CouldNotAsk, |stopped| stopped.0)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
