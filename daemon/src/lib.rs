//! The owner of all durable state. It knows nothing of audio or the web server.
//!
//! The modules stand in layers, the lowest first. A module imports only from its own layer and those before it, and
//! never in a circle; `make lint` checks that.

// Base.
pub mod audit;
mod clock;
mod home;
mod network;
pub mod settings;
pub mod spoken;
mod store;

// Consent.
pub mod cards;

// Subjects.
pub mod agents;
pub mod backups;
pub mod callbacks;
pub mod control;
pub mod costs;
pub mod devices;
pub mod evidence;
pub mod grounding;
pub mod ledger;
pub mod memory;
pub mod passkeys;
pub mod projects;
pub mod records;
pub mod supply;
pub mod terminals;
pub mod transcripts;

// Tasks.
pub mod tasks;

// Work across subjects and tasks.
pub mod activity;
pub mod briefing;
pub mod editing;
pub mod export;
pub mod forgetting;
pub mod restore;
pub mod self_checks;
pub mod today;

// The handle that callers hold.
mod app;
#[cfg(test)]
mod testing;

pub use wilco_agents::confine::serve_as_helper;
use wilco_model::{Error, ErrorKind, Result};

pub use crate::{
    app::{BrainAccess, Daemon, DeskRequest, IdKind, trial},
    clock::{Clock, local, zoned},
    home::Home,
    store::{Changes, new_id},
};

/// Runs work that waits for the disk away from the async threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let crashed = |_| Err(ErrorKind::Failed.because("Reading the disk crashed. Please report it."));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(crashed)
}
