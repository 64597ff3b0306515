//! The passkey's signature, and the record of every attempt to merge without one.

use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;
use wilco_redact::visible;

use super::{hooks::Hooks, require_room, require_unchanged, target_tip};
use crate::{
    Daemon, Error, ErrorKind, Result,
    audit::{self, Actor},
    cards,
    error::required_text,
    passkeys::{Challenge, Purpose, Signature, Unsigned},
    store::Tx,
    tasks::{Step, Task, amend, find, review::moved_on, take_step, work::Signed},
};

/// The message of the largest pack fits.
const LONGEST_MESSAGE: usize = 1_100_000;

/// Exactly what one signature permits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MergeTerms {
    pub task: String,
    pub round: u32,
    pub pack_digest: String,
    pub tree: String,
    pub target: String,
    /// Where the target must still stand.
    pub onto: String,
    pub message: String,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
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

impl MergeTerms {
    fn of(task: &Task, message: String) -> Result<Self> {
        let proof = task.require_approved()?.clone();
        Ok(Self {
            task: task.id.clone(),
            round: task.round,
            pack_digest: task.pack_digest.clone(),
            tree: proof.tree,
            target: task.pack.target.clone(),
            onto: proof.base,
            message,
        })
    }

    fn require_current(&self, task: &Task) -> Result<()> {
        if Self::of(task, self.message.clone())? == *self { Ok(()) } else { Err(moved_on()) }
    }
}

impl Daemon {
    /// A task that does not exist is recorded as none, so that no outside text enters the chain.
    pub async fn record_refused_merge(&self, task: Option<String>, why: MergeRefusal, actor: Actor) -> Result<()> {
        let record = move |tx: &Tx<'_>| {
            let task = task.filter(|id| find(tx, id).is_ok());
            audit::append(tx, audit::TASKS, &actor, "merge_refused", json!({"task": task, "why": why}))
        };
        self.store.write_quietly(record).await
    }

    async fn refuse<T>(&self, task: &Task, why: MergeRefusal, error: Error, actor: &Actor) -> Result<T> {
        self.record_refused_merge(Some(task.id.clone()), why, actor.clone()).await.and(Err(error))
    }

    async fn require_as_shown(&self, task: &Task, terms: &MergeTerms, actor: &Actor) -> Result<()> {
        let project = self.project(&task.pack.project).await?;
        match async { terms.require_current(task).and(require_unchanged(&project, task).await) }.await {
            Ok(()) => Ok(()),
            Err(error) => self.refuse(task, MergeRefusal::ChangedTree, error, actor).await,
        }
    }

    /// Refuses whatever would stop the merge, so that nobody signs in vain.
    pub async fn challenge_merge(
        &self,
        id: String,
        request: MergeRequest,
        port: u16,
        actor: Actor,
    ) -> Result<Challenge> {
        self.settings().require_valid()?;
        let task = self.task(id).await?;
        let message = match request.message {
            Some(own) => visible(&self.masked(required_text("commit message", &own, LONGEST_MESSAGE)?)),
            None => task.commit_message(&self.settings().redactor),
        };
        let terms = MergeTerms { tree: request.tree, ..MergeTerms::of(&task, message)? };
        self.require_as_shown(&task, &terms, &actor).await?;
        let (project, target) = (self.project(&task.pack.project).await?, &terms.target);
        if target_tip(&project, &task).await? != terms.onto {
            let message = format!("{target} has moved. Combine the task with it first, then sign that tree.");
            return Err(ErrorKind::Conflict.because(message));
        }
        Hooks::of(&project.path).await?.require_sandbox(task.pack.confinement.sandbox)?;
        require_room(&project, target, &terms.onto, &task.proof()?.commit).await?;
        self.challenge(Purpose::Merge(terms.into()), port).await
    }

    /// Spends the signature. The merge then runs by itself, and goes on after a restart.
    pub async fn merge(&self, id: String, signature: Signature, actor: Actor) -> Result<Task> {
        let (checked, task) = (self.check_signature(signature).await?, self.task(id).await?);
        let (terms, passkey) = match checked {
            Ok((Purpose::Merge(terms), passkey)) if terms.task == task.id => (*terms, passkey),
            other => {
                let why = other.err().unwrap_or(Unsigned::Replayed);
                return self.refuse(&task, why.into(), why.into(), &actor).await;
            }
        };
        self.require_as_shown(&task, &terms, &actor).await?;
        let sign = move |tx: &Tx<'_>| {
            terms.require_current(&find(tx, &task.id)?)?;
            let receipt = cards::sign_merge(tx, terms.clone(), &actor)?;
            let MergeTerms { round, pack_digest, tree, onto, .. } = &terms;
            let body = json!({
                "task": task.id, "round": round, "pack_digest": pack_digest, "tree": tree, "onto": onto,
                "card": receipt, "passkey": passkey,
            });
            audit::append(tx, audit::TASKS, &actor, "merge_signed", body)?;
            take_step(tx, &task.id, Step::Sign, None, &actor)?;
            amend(tx, &task.id, |task| task.work.signed = Some(Signed { terms, commit: None }))
        };
        self.store.write(sign).await
    }
}
