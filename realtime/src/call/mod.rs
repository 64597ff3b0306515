//! The call socket. One actor for each call joins the pipeline to the brain.

mod actor;
mod clerk;
mod commentary;
mod floor;
mod socket;
mod unprompted;

use tokio::sync::watch;
use wilco_brain::Brain;
use wilco_daemon::Daemon;
use wilco_pipeline::engines::remote::Notices;

pub use self::{actor::run, floor::Floor};
use crate::voice::VoiceState;

/// What all calls have in common.
#[derive(Clone)]
pub struct Shared {
    pub daemon: Daemon,
    pub brain: Brain,
    pub voice: watch::Receiver<VoiceState>,
    pub engine_notices: Notices,
    pub floor: Floor,
}
