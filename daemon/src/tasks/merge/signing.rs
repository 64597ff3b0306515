//! The passkey's signature, and the record of every attempt to merge without one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wilco_model::{MergeTerms, Subject, Task, TaskId, required_text};
use wilco_redact::visible;

use super::{hooks::Hooks, require_room, require_unchanged, target_tip};
use crate::{
    Error, ErrorKind, Result,
    audit::{self, Actor},
    cards::{self, Channel},
    passkeys::{CeremonyPurpose, Challenge, Signature, Unsigned},
    projects,
    store::Tx,
    tasks::{Tasks, events::obey, find, machine::Command},
};

/// The message of the largest pack fits.
pub(super) const LONGEST_MESSAGE: usize = 1_100_000;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct MergeRequest {
    /// The one that the user was shown.
    pub tree: String,
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeRefusal {
    Replayed,
    NotSigned,
    BadSignature,
    ChangedTree,
    Spoken,
    NotLocal,
}

impl From<Unsigned> for MergeRefusal {
    fn from(why: Unsigned) -> Self {
        match why {
            Unsigned::Replayed => Self::Replayed,
            Unsigned::NotSigned => Self::NotSigned,
            Unsigned::BadSignature => Self::BadSignature,
        }
    }
}

impl Tasks {
    /// A task that does not exist is recorded as none, so that no outside text enters the chain.
    pub async fn record_refused_merge(&self, task: Option<TaskId>, why: MergeRefusal, actor: Actor) -> Result<()> {
        let record = move |tx: &Tx<'_>| {
            let task = task.filter(|id| find(tx, id).is_ok());
            audit::append(tx, audit::TASKS, &actor, "merge_refused", json!({"task": task, "why": why}))
        };
        self.store.write(record).await
    }

    async fn refuse<T>(&self, task: &Task, why: MergeRefusal, error: Error, actor: &Actor) -> Result<T> {
        self.record_refused_merge(Some(task.id.clone()), why, actor.clone()).await.and(Err(error))
    }

    async fn require_as_shown(&self, task: &Task, terms: &MergeTerms, actor: &Actor) -> Result<()> {
        let project = projects::named(&self.store, &task.pack.project).await?;
        match async { terms.require_current(task).and(require_unchanged(&project, task).await) }.await {
            Ok(()) => Ok(()),
            Err(error) => self.refuse(task, MergeRefusal::ChangedTree, error, actor).await,
        }
    }

    /// Refuses whatever would stop the merge, so that nobody signs in vain.
    pub async fn challenge_merge(
        &self,
        id: TaskId,
        request: MergeRequest,
        port: u16,
        actor: Actor,
    ) -> Result<Challenge> {
        self.settings.get().require_valid()?;
        let task = self.task(id).await?;
        let project = projects::named(&self.store, &task.pack.project).await?;
        let message = match request.message {
            Some(own) => visible(&self.settings.masked(required_text("commit message", &own, LONGEST_MESSAGE)?)),
            None => self.commit_message(&project.path, &task).await?,
        };
        let terms = MergeTerms { tree: request.tree, ..MergeTerms::of(&task, message)? };
        self.require_as_shown(&task, &terms, &actor).await?;
        let target = &terms.target;
        if target_tip(&project, &task).await? != terms.onto {
            let message = format!("{target} has moved. Combine the task with it first, then sign that tree.");
            return Err(ErrorKind::Conflict.because(message));
        }
        Hooks::of(&project.path).await?.require_sandbox(task.pack.confinement.sandbox)?;
        require_room(&project, target, &terms.onto, &task.proof()?.commit).await?;
        self.passkeys.challenge(CeremonyPurpose::Merge(terms.into()), port).await
    }

    /// Spends the signature. The merge then runs by itself, and goes on after a restart.
    pub async fn merge(&self, id: TaskId, signature: Signature, actor: Actor) -> Result<Task> {
        let (checked, task) = (self.passkeys.check_signature(signature).await?, self.task(id).await?);
        let (terms, passkey) = match checked {
            Ok((CeremonyPurpose::Merge(terms), passkey)) if terms.task == task.id => (*terms, passkey),
            other => {
                let why = other.err().unwrap_or(Unsigned::Replayed);
                return self.refuse(&task, why.into(), why.into(), &actor).await;
            }
        };
        self.require_as_shown(&task, &terms, &actor).await?;
        let sign = move |tx: &Tx<'_>| {
            let card =
                cards::accept_at_once(tx, Subject::Merge { terms: terms.clone().into() }, Channel::Passkey, &actor)?;
            obey(tx, &task.id, Command::Sign { terms, card, passkey }, &actor)
        };
        self.store.write(sign).await
    }
}
