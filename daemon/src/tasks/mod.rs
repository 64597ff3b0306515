//! Tasks: from a signed pack, through the agent and verify, to review and delivery.

mod agent_check;
mod approvals;
mod attendant;
pub(crate) mod brief;
mod confinement;
mod control;
mod frozen;
mod holds;
mod life_cycle;
mod limits;
mod log;
mod merge;
mod orders;
mod pack;
mod prepare;
mod pricing;
mod prompt;
mod review;
mod runner;
mod settling;
mod stepping;
mod supervisor;
mod table;
mod test_counts;
#[cfg(test)]
mod tests;
mod verify;
mod versions;
mod work;

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wilco_redact::{Redactor, visible};

pub(crate) use self::{
    approvals::edited,
    settling::hold_after_restore,
    table::{all, create, find, latest, most_pressing_first, unfinished},
    versions::edited_brief,
};
pub use self::{
    brief::{Brief, Draft, Edits, Item, Opinion, Point},
    confinement::Confinement,
    control::{Steered, Steering},
    holds::Hold,
    life_cycle::TaskState,
    limits::{Limits, Spent},
    log::{LogKind, LogLine},
    merge::{MergePlan, MergeRefusal, MergeRequest, MergeTerms},
    orders::Order,
    pack::{NewTask, Owner, Pack, PackStep, SignedAgent},
    review::{
        Basis, Claim, ClaimVerdict, Comment, Criterion, Decision, NewComment, Proof, Review, Section, SectionRuling,
        Side, TestWarning, TestWarningKind,
    },
    test_counts::TestCounts,
    verify::VerifyResult,
    versions::{PackEdit, PackVersion, drop_superseded},
};
use self::{
    life_cycle::Step,
    stepping::take_step,
    table::{amend, record_spent},
    work::{Grant, Work},
};
pub use crate::git::{FileChange, FileDiff};
use crate::{
    Daemon, Result,
    audit::Actor,
    cards::{self, Answer, Card, Channel, Subject},
    gate::Gate,
    git::Worktree,
    projects::Project,
    store::Tx,
};

const LONGEST_SUBJECT: usize = 72;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Task {
    pub id: String,
    /// The card on which its pack was signed.
    pub card: String,
    pub state: TaskState,
    /// Why it is waiting, blocked or failed.
    pub reason: Option<String>,
    pub branch: String,
    pub worktree: PathBuf,
    pub round: u32,
    pub pack: Pack,
    /// Of the pack as it is stored, so that a field which a later version adds does not change it.
    pub pack_digest: String,
    /// The commit that was verified.
    pub commit: Option<String>,
    /// What the agent is waiting to be told. Steering answers it.
    pub question: Option<String>,
    pub spent: Spent,
    /// Its branch is kept for a pull request.
    pub kept: bool,
    /// Its worktree and branch have been removed.
    pub cleaned: bool,
    #[ts(type = "string")]
    pub created_at: Timestamp,
    #[ts(type = "string")]
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub(crate) work: Work,
}

impl Task {
    /// An agent may be at work on it, or waiting for a card.
    fn has_agent(&self) -> bool {
        self.state == TaskState::Running || self.work.parked
    }

    pub(crate) fn may_be_running(&self) -> bool {
        self.has_agent() || (self.state.is_under_way() && self.state != TaskState::Queued)
    }

    fn gate(&self) -> Gate {
        Gate::new(&self.worktree, crate::Home::of_worktree(&self.worktree).root(), self.pack.gate_terms())
    }

    async fn locate_worktree(&self, project: &Project, base: &str) -> Result<Worktree> {
        let mut worktree = Worktree::locate(&project.path, self.worktree.clone(), &self.branch, base).await?;
        worktree.set_aside.clone_from(&self.work.set_aside);
        Ok(worktree)
    }

    fn commit_message(&self, redactor: &Redactor) -> String {
        let shown = |text: &String| visible(&redactor.masked(text.clone()));
        let goal = shown(&self.pack.goal);
        let first_line = goal.lines().next().unwrap_or_default().trim_end_matches(['.', '。']);
        let head: String = first_line.chars().take(LONGEST_SUBJECT).collect();
        let cut = head.rsplit_once(' ').filter(|_| head != first_line);
        let subject = cut.map_or(head.as_str(), |(whole_words, _)| whole_words);
        let is_all = goal.trim_end_matches(['.', '。']) == subject;
        let whole_goal = if is_all { String::new() } else { format!("{goal}\n\n") };
        let criteria: String =
            self.pack.acceptance.iter().map(|criterion| format!("- {}\n", shown(criterion))).collect();
        format!("{subject}\n\n{whole_goal}Accepted when:\n{criteria}\n{}", self.trailer())
    }

    fn trailer(&self) -> String {
        format!("Wilco-Task: {}, round {}", self.id, self.round)
    }
}

/// What an answer to a task's card does to the task.
pub(crate) fn card_answered(tx: &Tx<'_>, card: &Card, accepted: bool, actor: &Actor) -> Result<()> {
    match &card.subject {
        Subject::Approval { task, .. } => approvals::answered(tx, task, card, accepted, actor),
        Subject::Hold { task, hold, .. } if accepted => {
            cards::redeem(tx, &card.id, &card.subject).and_then(|()| holds::accepted(tx, task, hold, actor))
        }
        Subject::Order { task, order, .. } if accepted => {
            cards::redeem(tx, &card.id, &card.subject).and_then(|()| orders::carry_out(tx, task, order, actor))
        }
        _ => Ok(()),
    }
}

impl Daemon {
    /// Newest first.
    pub async fn tasks(&self) -> Result<Vec<Task>> {
        self.store.scan(all).await
    }

    pub async fn task(&self, id: String) -> Result<Task> {
        self.store.read(move |db| find(db, &id)).await
    }

    pub async fn propose_pack(&self, request: NewTask) -> Result<Card> {
        let pack = self.build_pack(request).await?;
        self.store.write(move |tx| versions::raise_pack(tx, pack)).await
    }

    /// Builds a pack and signs it in one go, for a caller who has agreed beforehand.
    pub async fn start_task(&self, request: NewTask, actor: Actor) -> Result<Task> {
        let pack = self.build_pack(request).await?;
        let sign = move |tx: &Tx<'_>| {
            let card = cards::raise(tx, Subject::Pack { pack: pack.without_secrets(&tx.redactor).into() })?;
            cards::answer(tx, &card.id, Answer::Accept, Channel::Request, &actor)?;
            let id: String = tx.query_row("SELECT id FROM tasks WHERE receipt = ?", [card.id], |row| row.get(0))?;
            find(tx, &id)
        };
        self.store.write(sign).await
    }
}
