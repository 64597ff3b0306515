//! Words in, words and tool calls out. The brain can read and propose; it cannot act, and knows nothing of sockets.

mod architect;
mod conversation;
mod discipline;
mod distiller;
mod entries;
mod history;
mod interview;
mod model;
mod narrator;
mod reflexes;
mod self_check;
mod stage;
mod tools;
mod words;

use tokio::sync::broadcast;
use wilco_daemon::{
    Desk,
    callbacks::{Callback, Wording},
    costs::Purpose,
    projects::Project,
    settings::{Language, Slot, Supply},
};

pub use crate::{
    conversation::Conversation,
    interview::drafter::Drafting,
    narrator::{Announcement, Briefing, CallText, Layer, Narrator},
    stage::{Cue, Late, Permit, Stage, Work},
};
use crate::{
    model::{Endpoints, Model, ModelError},
    words::{CHINESE, ENGLISH},
};

/// A call that falls this far behind misses an announcement, and still gets the card.
const DRAFT_NEWS: usize = 32;

/// What all conversations share. It looks at the settings afresh for each thing that it does.
#[derive(Clone)]
pub struct Brain {
    desk: Desk,
    endpoints: Endpoints,
    drafts: broadcast::Sender<Drafting>,
}

impl Brain {
    pub fn new(desk: Desk) -> Self {
        // Compiling the patterns takes a moment that neither the start nor the first turn should wait for.
        std::thread::spawn(|| {
            [
                reflexes::warm,
                conversation::warm,
                interview::warm,
                discipline::warm,
                entries::warm,
                wilco_daemon::spoken::warm,
            ]
            .map(|warm| warm())
        });
        Self { desk, endpoints: Endpoints::default(), drafts: broadcast::Sender::new(DRAFT_NEWS) }
    }

    pub fn drafts(&self) -> broadcast::Receiver<Drafting> {
        self.drafts.subscribe()
    }

    /// For words outside a conversation, such as a push.
    pub fn narrator(&self) -> Narrator {
        self.narrator_after(false, true)
    }

    /// A voice speaks only the language that is set, but written replies can follow the user.
    fn narrator_after(&self, user_spoke_chinese: bool, voiced: bool) -> Narrator {
        let settings = self.desk.settings();
        let language = settings.voice.language;
        let chinese = language == Language::Zh || (user_spoke_chinese && (language == Language::Auto || !voiced));
        Narrator::new(if chinese { &CHINESE } else { &ENGLISH }, settings.redactor.clone())
    }

    /// The slot's own, or the one that stands in for it.
    fn model(&self, slot: Slot, project: Option<&Project>, job: Option<&str>) -> Option<Model> {
        let (_, supply) = self.desk.supply_for(slot, project)?;
        let (project, job) = (project.map(|project| project.id.clone()), job.map(str::to_owned));
        Some(self.model_on(supply, Purpose { slot, project, job, task: None }))
    }

    fn model_on(&self, supply: Supply, purpose: Purpose) -> Model {
        Model { desk: self.desk.clone(), endpoints: self.endpoints.clone(), supply, purpose }
    }

    /// A server may quote the key that it refused.
    fn explain(&self, error: &ModelError) -> String {
        self.desk.settings().redactor.redact(&error.to_string()).into_string()
    }
}

impl Wording for Brain {
    fn briefing(&self, callbacks: &[Callback], in_quiet_hours: bool) -> [String; 2] {
        Wording::briefing(&self.narrator(), callbacks, in_quiet_hours)
    }

    fn test(&self) -> [String; 2] {
        self.narrator().test()
    }
}
