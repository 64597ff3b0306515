//! Words in, words and tool calls out. The brain can read and propose; it cannot act, and knows nothing of sockets.

mod architect;
mod conversation;
mod discipline;
mod distiller;
mod drafting;
mod entries;
mod history;
mod interview;
mod model;
mod narrator;
mod reflexes;
mod responder;
mod self_check;
mod shared;
mod words;

use tokio::sync::broadcast;
use wilco_daemon::BrainAccess;

use crate::model::Endpoints;
pub use crate::{
    conversation::Conversation,
    interview::drafter::Drafting,
    narrator::{Briefing, CallText, Narrator},
    reflexes::Layer,
    responder::{Announcement, AttemptControl, BrainEvent, Late, Responder, SlowWork},
    shared::Brain,
};

/// A call that falls this far behind misses an announcement, and still gets the card.
const DRAFT_NEWS: usize = 32;

impl Brain {
    pub fn new(access: BrainAccess) -> Self {
        Self {
            access,
            tools: || &conversation::tools::DEFINITIONS,
            endpoints: Endpoints::default(),
            drafts: broadcast::Sender::new(DRAFT_NEWS),
        }
    }
}
