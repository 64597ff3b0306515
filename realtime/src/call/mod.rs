//! Calls. One session for each joins the pipeline to the brain.

mod commentary;
mod floor;
mod session;
mod unprompted;
mod worker;

use tokio::sync::watch;
use wilco_brain::Brain;
use wilco_daemon::Daemon;
use wilco_pipeline::engines::remote::Notices;

pub use self::{
    floor::Floor,
    session::{Incoming, Outgoing, Session},
};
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
