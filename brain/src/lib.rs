//! Words in, words and tool calls out. The brain can read and propose; it cannot act, and knows nothing of sockets.

mod architect;
mod conversation;
mod entries;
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
    grounding::Architect,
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
    model::Model,
    words::{CHINESE, ENGLISH},
};

/// What all conversations share.
#[derive(Clone)]
pub struct Brain {
    desk: Desk,
    model: Option<Arc<Model>>,
    thinking: Option<Arc<Model>>,
    language: Language,
    redactor: Redactor,
}

impl Brain {
    pub fn new(desk: Desk, settings: &Settings) -> Result<Self, ModelError> {
        // Compiling the patterns takes a moment that neither the start nor the first turn should wait for.
        std::thread::spawn(|| {
            [reflexes::warm, conversation::warm, entries::warm, wilco_daemon::spoken::warm].map(|warm| warm())
        });
        let [model, thinking] =
            [&settings.dialog, &settings.thinking].map(|slot| slot.as_ref().map(Model::new).transpose());
        let (model, thinking) = (model?.map(Arc::new), thinking?.map(Arc::new));
        Ok(Self { desk, model, thinking, language: settings.voice.language, redactor: settings.redactor.clone() })
    }

    /// Only if the thinking slot is set, since it is sent parts of the project's files.
    pub fn architect(&self) -> Option<Arc<dyn Architect>> {
        self.thinking.clone().map(|model| model as _)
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
