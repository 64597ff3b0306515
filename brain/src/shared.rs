//! What all conversations share.

use serde_json::Value;
use tokio::sync::broadcast;
use wilco_daemon::{
    BrainAccess,
    callbacks::{Callback, Wording},
    costs::Purpose,
    settings::Supply,
};
use wilco_model::{JobId, Language, Project, Slot};

use crate::{
    Drafting, Narrator,
    model::{Endpoints, Model, ModelError},
    reader::{Meanings, Reader},
};

/// What all conversations share. It looks at the settings afresh for each thing that it does.
#[derive(Clone)]
pub struct Brain {
    pub(crate) access: BrainAccess,
    pub(crate) tools: fn() -> &'static [Value],
    pub(crate) endpoints: Endpoints,
    pub(crate) meanings: Meanings,
    pub(crate) drafts: broadcast::Sender<Drafting>,
}

impl Brain {
    pub fn drafts(&self) -> broadcast::Receiver<Drafting> {
        self.drafts.subscribe()
    }

    /// From now on turns are understood by their meaning.
    pub fn understand_with(&self, reader: Box<dyn Reader>) {
        self.meanings.take(reader);
        let this = self.clone();
        tokio::spawn(async move { this.meanings.follow(&this.access).await });
    }

    /// For words outside a conversation, such as a push.
    pub fn narrator(&self) -> Narrator {
        self.narrator_after(false, true)
    }

    /// A voice speaks only the language that is set, but written replies can follow the user.
    pub(crate) fn narrator_after(&self, user_spoke_chinese: bool, voiced: bool) -> Narrator {
        let language = self.access.settings().voice.language();
        let chinese = language == Language::Zh || (user_spoke_chinese && (language == Language::Auto || !voiced));
        self.narrator_in(if chinese { Language::Zh } else { Language::En })
    }

    pub fn narrator_in(&self, language: Language) -> Narrator {
        Narrator::new(language, self.access.settings().redactor.clone(), self.access.now())
    }

    /// The slot's own, or the one that stands in for it.
    pub(crate) fn model(&self, slot: Slot, project: Option<&Project>, job: Option<&JobId>) -> Option<Model> {
        let (_, supply) = self.access.supply_for(slot, project)?;
        let (project, job) = (project.map(|project| project.id.clone()), job.cloned());
        Some(self.model_on(supply, Purpose { slot, project, job, task: None }))
    }

    pub(crate) fn model_on(&self, supply: Supply, purpose: Purpose) -> Model {
        Model { access: self.access.clone(), endpoints: self.endpoints.clone(), supply, purpose, tools: self.tools }
    }

    /// A server may quote the key that it refused.
    pub(crate) fn explain(&self, error: &ModelError) -> String {
        self.access.settings().redactor.redact(&error.to_string()).into_string()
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
