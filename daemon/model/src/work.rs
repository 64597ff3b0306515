//! What a task remembers between runs, restarts and cards. It is stored as one flat JSON object.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    AgentDecision, Allowance, AllowanceKind, CardId, Commands, Comment, MergeTerms, Proof, Reason, RecordId, Round,
    Ruled, Run, SignedAgent, Spent, TestWarning, VerifyResult, Wait,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// Set while the runner has the task in hand.
    pub run: Option<Run>,
    pub reason: Option<Reason>,
    /// What to tell the user when the task is next ready for review.
    pub notice: Option<Reason>,
    /// Sets its short name apart from those of the tasks that were open when it was signed.
    pub namesakes: u32,
    #[serde(flatten)]
    pub checkout: CheckoutWork,
    #[serde(flatten)]
    pub agent: AgentWork,
    #[serde(flatten)]
    pub consents: Consents,
    #[serde(flatten)]
    pub result: WorkResult,
    #[serde(flatten)]
    pub remarks: Remarks,
    #[serde(flatten)]
    pub merge: MergeWork,
}

/// The state of the task's worktree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckoutWork {
    /// The commit of the target that the work sits on.
    pub base: Option<String>,
    /// The worktree has been checked out and set up.
    pub prepared: bool,
    /// Copied files and what setup made. They are neither committed nor cleaned away.
    pub set_aside: Vec<String>,
    /// Ignored files that define a check, and that were there before the agent.
    pub ignored_checks: Vec<String>,
    /// Whatever is not committed was written by a check, and may be thrown away.
    pub verifying: bool,
    /// The user has had the worktree, and may still save to it or commit in it.
    pub is_shared: bool,
    /// The worktree and the branch have been removed.
    pub cleaned: bool,
}

/// What the agent is to be told, and where it stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentWork {
    /// Which agent it was, and its id for the conversation.
    pub session: Option<(String, String)>,
    /// The memories that were in a prompt.
    pub memories: BTreeSet<RecordId>,
    /// The index of the pack's step that the agent is on.
    pub step: usize,
    /// Changes that the user asked for in review, oldest first.
    pub feedback: Vec<String>,
    /// Steering and answers, oldest first.
    pub instructions: Vec<String>,
    pub instructions_given: usize,
    /// Why the last attempt stopped short, for the next prompt.
    pub setback: Option<String>,
    pub question: Option<String>,
    /// The limits count from here.
    pub spent_before: Spent,
    /// The task is blocked only until its approval cards are answered.
    pub parked: bool,
    /// The agent has finished, and only the checks are left.
    pub only_verify: bool,
    /// How many S3 actions it has asked for since the user last moved the task on.
    pub forbidden_requests: u32,
    /// The next run needs no agent: it verifies what the user left in the worktree.
    pub by_hand: bool,
    /// For a usage limit to lift.
    pub wait: Option<Wait>,
    /// It no longer waits for the task that its pack says it follows.
    pub starts_alone: bool,
}

/// What the user has allowed or refused since they signed the pack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Consents {
    /// Approved actions that have not run yet.
    pub grants: Vec<ApprovedAction>,
    pub declined: Vec<String>,
    /// What the user has added to the pack, each on a card.
    pub amendments: Vec<Allowance>,
    /// Direct-to-review mode has refused an action without asking.
    pub refused_unasked: bool,
    pub accepted_gaps: Vec<String>,
    /// An agent that takes the place of the pack's.
    pub accepted_agent: Option<SignedAgent>,
    /// A commit whose changes to the checks the user has signed.
    pub accepted_checks: Option<String>,
    /// They take the place of the pack's.
    pub accepted_commands: Option<Commands>,
    pub waivers: Vec<Waiver>,
}

/// A check that may fail, as long as it fails as it did when the user waived it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiver {
    pub argv: Vec<String>,
    pub failing: Vec<String>,
    pub missing: Vec<String>,
    pub failed_on_base: bool,
    /// The work has changed since, and the output names no tests by which to tell whether it fails as it did.
    pub is_outdated: bool,
}

/// The latest commit, and the evidence for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkResult {
    pub commit: Option<String>,
    pub tree: String,
    pub files_changed: Option<usize>,
    pub base_verify: Vec<VerifyResult>,
    pub verify: Vec<VerifyResult>,
    pub test_warnings: Vec<TestWarning>,
    /// The ids of a piece of writing's sections.
    pub sections: Vec<String>,
    pub agent_said: String,
    pub decisions: Vec<AgentDecision>,
    /// The round whose decisions the cheap model has put in short.
    pub distilled_in: Option<u32>,
    pub proof: Option<Proof>,
}

/// What the user has said in review.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remarks {
    /// The tree about which changes were last asked for, and the first round that had it.
    pub reviewed: Option<(String, u32)>,
    /// Those that are not sent yet.
    pub comments: Vec<Comment>,
    /// Oldest first.
    pub rounds: Vec<Round>,
    /// By the id of the section.
    pub rulings: BTreeMap<String, Ruled>,
}

/// The way from an approval to the target branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MergeWork {
    /// The next run needs no agent: it combines approved work with a target that has moved.
    pub combining: bool,
    /// A combined tree that is in the worktree, and has yet to be committed and set up.
    pub combination: Option<String>,
    pub conflicts: Vec<String>,
    /// The base is no longer the one that the task began on.
    pub combined: bool,
    /// Set only while the task is being merged.
    pub signed: Option<Signed>,
    /// The round in which a hook has already changed the signed tree.
    pub reworked_in: Option<u32>,
    /// The branch is kept for a pull request.
    pub kept: bool,
    /// Set while the branch for a pull request is being made. Their target is that branch.
    pub keeping: Option<MergeTerms>,
    pub pull_request: Option<KeptBranch>,
    /// Another task has been delivered to its target since its base.
    pub overtaken: bool,
    /// What the user had approved when combining began, which they may still merge by hand.
    pub approved: Option<Proof>,
    pub unreviewed: bool,
}

/// The branch for a pull request, as Wilco last left it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptBranch {
    pub branch: String,
    pub commit: String,
    pub tree: String,
    pub round: u32,
    /// The subject of its first commit.
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApprovedAction {
    pub card: CardId,
    pub action: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signed {
    pub terms: MergeTerms,
    /// The commit that was made for the target, which may or may not hold it yet.
    pub commit: Option<String>,
}

impl Consents {
    pub fn amended(&self, kind: AllowanceKind) -> impl Iterator<Item = &String> {
        self.amendments.iter().filter(move |amendment| amendment.kind == kind).map(|amendment| &amendment.text)
    }
}

impl AgentWork {
    pub fn new_instructions(&self) -> &[String] {
        self.instructions.get(self.instructions_given..).unwrap_or_default()
    }
}

impl Work {
    /// Whether a queued task waits for an agent, or for its usage limit to lift.
    pub fn is_stalled(&self) -> bool {
        self.agent.wait.is_some() || matches!(self.reason, Some(Reason::NoAgent | Reason::AgentGone { .. }))
    }
}
