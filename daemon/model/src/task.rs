//! A task: a signed pack, and how far the work on it has come.

use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    AgentDecision, CardId, ClaimVerdict, ErrorKind, ExcusedCheck, Language, Pack, Proof, Reason, Result, SignedAgent,
    Step, TaskId, TaskState, TestCounts, TestWarning, TestWarningKind, VerifyResult, Work, claim_on_criterion,
    short_name,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub id: TaskId,
    /// A few words of its goal. No two open tasks get the same.
    #[serde(default)]
    pub name: String,
    /// The card on which its pack was signed.
    pub card: CardId,
    pub state: TaskState,
    /// Why it is waiting, blocked or failed.
    pub reason: Option<String>,
    pub branch: String,
    pub worktree: PathBuf,
    pub round: u32,
    /// With the commands that the user has signed since, if any.
    pub pack: Pack,
    /// Of the pack as it is stored, so that a field which a later version adds does not change it.
    pub pack_digest: String,
    /// The commit that was verified.
    pub commit: Option<String>,
    /// What the agent is waiting to be told. Steering answers it.
    pub question: Option<String>,
    /// The pack's, unless the user has chosen another since.
    #[serde(default)]
    pub agent: Option<SignedAgent>,
    /// The other open tasks that touch the same files.
    #[serde(default)]
    pub overlaps: Vec<Overlap>,
    pub spent: Spent,
    /// Its branch is kept for a pull request.
    pub kept: bool,
    /// It was approved, and is being combined with a target that has moved.
    #[serde(default)]
    pub is_combining: bool,
    /// It is queued, but waits for an agent or for its usage limit. A retry tries at once.
    #[serde(default)]
    pub is_stalled: bool,
    /// A check that fails is all that blocks it.
    #[serde(default)]
    pub may_waive: bool,
    /// It was merged by hand before it was approved.
    #[serde(default)]
    pub unreviewed: bool,
    /// Its worktree and branch have been removed.
    pub cleaned: bool,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Overlap {
    pub task: TaskId,
    pub name: String,
    pub files: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Spent {
    /// The agent's working time, without its waits for the user.
    pub active_seconds: f64,
    /// The agent is at work, and the time since then is still to be added.
    #[schemars(with = "Option<String>")]
    pub working_since: Option<Timestamp>,
    /// Prompts, and actions that the gate ruled on.
    pub turns: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Null when it is not known, as under a subscription.
    pub cost: Option<f64>,
}

fn counted(results: &[VerifyResult]) -> Option<TestCounts> {
    results.iter().filter_map(|result| result.tests).reduce(|a, b| [a, b].into_iter().sum())
}

/// The last line of a commit message, by which a squashed commit is known.
pub fn trailer(task: &TaskId, round: u32) -> String {
    format!("Wilco-Task: {task}, round {round}")
}

pub fn moved_on() -> crate::Error {
    ErrorKind::Conflict.because("The task has new work since you looked. Review it again.")
}

impl Task {
    /// An agent may be at work on it, or waiting for a card.
    pub fn has_agent(&self) -> bool {
        self.state == TaskState::Running || self.work.agent.parked
    }

    /// If no runner has the task, its last run has yet to be marked as ended.
    pub fn has_a_run_to_end(&self) -> bool {
        self.work.run.is_some() || matches!(self.state, TaskState::Running | TaskState::CancelRequested)
    }

    pub fn may_be_running(&self) -> bool {
        self.has_agent() || self.work.run.is_some() || (self.state.is_under_way() && self.state != TaskState::Queued)
    }

    /// Its approved work is on its way into the target, or onto a branch for a pull request.
    pub fn is_landing(&self) -> bool {
        self.state == TaskState::Merging || self.work.merge.keeping.is_some()
    }

    /// Its commit is the whole of the work, although the user has not approved it.
    pub fn awaits_a_verdict(&self) -> bool {
        self.state == TaskState::ReadyForReview
            || self.may_waive
            || matches!(self.work.reason, Some(Reason::ChangedChecks { .. }))
    }

    /// It has stopped short of an approval, and the user has had its worktree.
    pub fn is_with_the_user(&self) -> bool {
        self.work.checkout.is_shared
            && matches!(self.state, TaskState::Blocked | TaskState::Failed | TaskState::ReadyForReview)
    }

    /// The checks that failed and did not stop it.
    pub fn excused(&self) -> Vec<ExcusedCheck> {
        self.work.result.verify.iter().filter_map(VerifyResult::excused).collect()
    }

    pub fn trailer(&self) -> String {
        trailer(&self.id, self.round)
    }

    pub fn proof(&self) -> Result<&Proof> {
        let missing =
            || ErrorKind::Conflict.because("The task has no settle proof. Ask for changes, to verify it again.");
        self.work.result.proof.as_ref().ok_or_else(missing)
    }

    pub fn require_approved(&self) -> Result<&Proof> {
        let next_step = match self.state {
            state if state.is_approved() => return self.proof(),
            TaskState::Merging | TaskState::TaskDone => "There is nothing more to do.",
            _ => "Approve it before merging.",
        };
        Err(ErrorKind::Conflict.because(format!("The task is {}. {next_step}", self.state.in_words())))
    }

    /// From git. None before there is a commit.
    pub fn files_changed(&self) -> Option<usize> {
        self.work.result.files_changed
    }

    /// From the output of the checks. None if it gave no count.
    pub fn tests(&self) -> Option<TestCounts> {
        counted(&self.work.result.verify)
    }

    /// With a target that had moved.
    pub fn was_combined(&self) -> bool {
        self.work.merge.combined
    }

    pub fn decisions(&self) -> &[AgentDecision] {
        &self.work.result.decisions
    }

    /// The criteria on which the agent gave this verdict.
    pub fn criteria_claimed(&self, verdict: ClaimVerdict) -> Vec<&str> {
        let is_so =
            |number| claim_on_criterion(&self.work.result.agent_said, number).is_some_and(|claim| claim.0 == verdict);
        self.pack
            .acceptance
            .iter()
            .zip(1..)
            .filter(|(_, number)| is_so(*number))
            .map(|(text, _)| text.as_str())
            .collect()
    }

    /// The agent's account, unless its decisions have been put in short already.
    pub fn account_to_distil(&self) -> Option<&str> {
        let work = &self.work;
        (work.result.distilled_in != Some(self.round)
            && !self.state.is_under_way()
            && !work.result.agent_said.is_empty())
        .then_some(&work.result.agent_said)
    }

    /// Of a piece of writing.
    pub fn sections_to_accept(&self) -> usize {
        let is_accepted = |id: &&String| self.work.remarks.rulings.get(*id).is_some_and(|ruled| ruled.ruling.accepted);
        self.work.result.sections.iter().filter(|id| !is_accepted(id)).count()
    }

    pub fn test_warnings(&self) -> Vec<TestWarning> {
        // After a combination, the difference may be the target's doing.
        let before = counted(&self.work.result.base_verify).filter(|_| !self.work.merge.combined);
        let count = before.zip(self.tests()).map_or(0, |(before, now)| before.ran().saturating_sub(now.ran())) as usize;
        let fewer = TestWarning { kind: TestWarningKind::FewerTestsRan, path: None, count, examples: Vec::new() };
        self.work.result.test_warnings.iter().cloned().chain((count > 0).then_some(fewer)).collect()
    }

    pub fn worded_in(self, language: Language) -> Self {
        Self { reason: self.work.reason.as_ref().map(|reason| reason.in_words(language)), ..self }
    }

    pub fn require_open_to_remarks(&self) -> Result<()> {
        self.state.require(Step::RequestChanges).map(drop)
    }

    /// Copies into the fields that the API shows what they stand for in `work`.
    pub fn show_work(&mut self) {
        let Self { work, pack, .. } = self;
        if let Some(new) = work.consents.accepted_commands.clone() {
            (pack.setup, pack.verify, pack.copy, pack.verify_network) =
                (new.setup, new.verify, new.copy, new.verify_network);
        }
        // A crash may have left it set.
        self.spent.working_since.take_if(|_| self.state != TaskState::Running);
        self.name = short_name(&pack.goal, work.namesakes);
        self.agent = work.consents.accepted_agent.clone().or(pack.agent.clone());
        (self.unreviewed, self.is_combining) = (work.merge.unreviewed, work.merge.combining);
        self.is_stalled = self.state == TaskState::Queued && work.is_stalled();
        self.may_waive = self.state == TaskState::Blocked
            && matches!(work.reason, Some(Reason::CheckFails { .. } | Reason::CheckFailsOnBase { .. }));
        self.reason = work.reason.as_ref().map(Reason::to_string);
        (self.commit, self.question) = (work.result.commit.clone(), work.agent.question.clone());
        (self.kept, self.cleaned) = (work.merge.kept, work.checkout.cleaned);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LogKind {
    State,
    Setup,
    Verify,
    /// The agent's own words.
    Said,
    Allowed,
    Asked,
    Refused,
    Steered,
    /// The agent's plan as it stands, a line for each step, which starts with `[ ]`, `[>]` or `[x]`.
    Plan,
    /// The end of what a command printed.
    Output,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LogLine {
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub kind: LogKind,
    pub text: String,
}
