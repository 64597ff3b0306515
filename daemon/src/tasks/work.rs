//! What a task remembers between rounds, restarts and cards.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Comment, Decision, MergeTerms, Proof, SignedAgent, Spent, TestWarning, VerifyResult, review::sections::Ruled,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Work {
    pub base: Option<String>,
    /// The worktree has been checked out and set up.
    pub prepared: bool,
    /// See [`crate::git::Worktree::set_aside`].
    pub set_aside: Vec<String>,
    /// Ignored files that define a check, and that were there before the agent.
    pub ignored_checks: Vec<String>,
    pub base_verify: Vec<VerifyResult>,

    /// The agent's preset, and its id for the conversation.
    pub session: Option<(String, String)>,
    /// The ids of those that were in a prompt.
    pub memories: BTreeSet<String>,
    /// Among the agent's steps.
    pub step: usize,
    /// Changes that the user asked for in review, oldest first.
    pub feedback: Vec<String>,
    /// Steering and answers, oldest first, and how many of them the agent has been given.
    pub instructions: Vec<String>,
    pub instructions_given: usize,
    /// Why the last attempt stopped short.
    pub setback: Option<String>,
    /// The limits count from here.
    pub spent_before: Spent,

    /// It is blocked only until its approval cards are answered.
    pub parked: bool,
    /// Accepted approval cards whose action has not run yet.
    pub grants: Vec<Grant>,
    pub declined: Vec<String>,
    /// Direct-to-review mode has refused an action without asking.
    pub refused_unasked: bool,
    pub accepted_gaps: Vec<String>,
    /// In the place of the pack's.
    pub accepted_agent: Option<SignedAgent>,
    /// A commit whose changes to the checks the user has signed.
    pub accepted_checks: Option<String>,
    /// The agent has finished, and only the checks are left.
    pub only_verify: bool,
    /// What is not committed is what a check wrote.
    pub verifying: bool,

    pub question: Option<String>,
    pub commit: Option<String>,
    pub tree: String,
    /// The tree about which changes were last asked for, and the first round that had it.
    pub reviewed: Option<(String, u32)>,
    pub files_changed: Option<usize>,
    pub verify: Vec<VerifyResult>,
    pub test_warnings: Vec<TestWarning>,
    pub agent_said: String,
    pub decisions: Vec<Decision>,
    /// The round whose decisions the cheap model has put in short.
    pub distilled_in: Option<u32>,
    pub proof: Option<Proof>,
    /// What to tell the user when it is next ready for review.
    pub notice: Option<String>,

    pub comments: Vec<Comment>,
    /// The ids of a piece of writing's sections, and the rulings by id.
    pub sections: Vec<String>,
    pub rulings: BTreeMap<String, Ruled>,

    /// This run needs no agent: it combines approved work with a target that has moved.
    pub combining: bool,
    /// A combined tree that is in the worktree, and has yet to be committed and set up.
    pub combination: Option<String>,
    pub conflicts: Vec<String>,
    /// The base is no longer the one that the task began on.
    pub combined: bool,
    /// Set only while it is being merged.
    pub signed: Option<Signed>,
    /// The round in which a hook has already changed the signed tree.
    pub reworked_in: Option<u32>,
    pub kept: bool,

    pub cleaned: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grant {
    pub card: String,
    pub action: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Signed {
    pub terms: MergeTerms,
    /// Made for the target, which may or may not hold it yet.
    pub commit: Option<String>,
}

impl Work {
    pub fn new_instructions(&self) -> &[String] {
        self.instructions.get(self.instructions_given..).unwrap_or_default()
    }
}
