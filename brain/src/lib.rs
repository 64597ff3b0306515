//! Words in, words and tool calls out. The brain can read and propose; it cannot act, and knows nothing of sockets.

mod amounts;
mod conversation;
mod history;
mod interview;
mod model;
mod narrator;
mod reflexes;
mod stage;
mod tools;
mod words;

use std::sync::Arc;

use wilco_daemon::{
    Desk,
    settings::{Language, Settings},
};
use wilco_redact::Redactor;

pub use crate::{
    conversation::Conversation,
    model::ModelError,
    narrator::{Announcement, Briefing, CallText, Layer, Narrator},
    stage::{Cue, Permit, Stage},
};
use crate::{
    model::DialogModel,
    words::{CHINESE, ENGLISH},
};

/// What all conversations share.
#[derive(Clone)]
pub struct Brain {
    desk: Desk,
    model: Option<Arc<DialogModel>>,
    language: Language,
    redactor: Redactor,
}

impl Brain {
    pub fn new(desk: Desk, settings: &Settings) -> Result<Self, ModelError> {
        reflexes::warm();
        let model = settings.dialog.as_ref().map(DialogModel::new).transpose()?.map(Arc::new);
        Ok(Self { desk, model, language: settings.voice.language, redactor: settings.redactor.clone() })
    }

    /// For words outside a conversation, such as a push.
    pub fn narrator(&self) -> Narrator {
        self.narrator_after(false)
    }

    fn narrator_after(&self, user_spoke_chinese: bool) -> Narrator {
        let chinese = self.language == Language::Zh || (self.language == Language::Auto && user_spoke_chinese);
        Narrator::new(if chinese { &CHINESE } else { &ENGLISH }, self.redactor.clone())
    }
}
