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
mod reader;
mod responder;
mod self_check;
mod shared;
mod understanding;
mod words;

use tokio::sync::broadcast;
use wilco_daemon::BrainAccess;

use crate::model::Endpoints;
pub use crate::{
    conversation::Conversation,
    interview::drafter::Drafting,
    narrator::{Briefing, CallText, CatchUp, Narrator},
    reader::Reader,
    responder::{Announcement, AttemptControl, BrainEvent, Late, Responder, SlowWork, TaskRecord},
    shared::Brain,
    understanding::{Example, Layer, Mark, Reading, examples},
};

/// A call that falls this far behind misses an announcement, and still gets the card.
const DRAFT_NEWS: usize = 32;

impl Brain {
    pub fn new(access: BrainAccess) -> Self {
        Self {
            access,
            tools: || &conversation::tools::DEFINITIONS,
            endpoints: Endpoints::default(),
            meanings: Default::default(),
            drafts: broadcast::Sender::new(DRAFT_NEWS),
        }
    }
}
