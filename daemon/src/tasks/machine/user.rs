//! What the user's commands do to a task.

use serde_json::json;
use wilco_model::{
    Allowance, Answer, ApprovedAction, CardId, Comment, Extent, Hold, LogKind, MergeTerms, PasskeyId, Ruled, Step,
    Task, TaskState, Work, digest, moved_on,
};

use super::{Effect, Machine};
use crate::{ErrorKind, Result};

const MOST_COMMENTS: usize = 200;

/// Any text in a command has been trimmed and masked.
#[derive(Debug)]
pub enum Command {
    /// Also how a question is answered.
    Steer(String),
    Void,
    Retry,
    /// The user has answered a request of the agent's.
    Answer {
        card: CardId,
        action: String,
        answer: Answer,
    },
    /// The card holds the receipt for it.
    Amend {
        card: CardId,
        allowance: Allowance,
        extent: Extent,
    },
    AcceptHold(Hold),
    /// `commit` and `round` are those that the user was shown.
    Comment {
        comment: Comment,
        commit: Option<String>,
        round: u32,
    },
    RemoveComment(String),
    RuleOnSection(String, Ruled),
    /// The comments and the refused sections go with the text. Without any of those, it must be given.
    RequestChanges(Option<String>),
    Approve {
        commit: Option<String>,
    },
    KeepBranch,
    Combine,
    /// `card` holds the receipt for the terms.
    Sign {
        terms: MergeTerms,
        card: CardId,
        passkey: PasskeyId,
    },
    /// The worktree and the branch, which was on `tip`, have been removed.
    Cleaned {
        tip: Option<String>,
        discard: bool,
    },
}

impl Machine {
    pub(super) fn obey(&mut self, command: Command) -> Result<()> {
        let task = &mut self.task;
        match command {
            Command::Steer(text) => self.steer(text)?,
            Command::Void => self.void()?,
            Command::Retry => {
                // Between steps, a retry goes on to the next. Steering goes back to the last.
                task.work.agent.step += usize::from(task.state == TaskState::PausedStepBoundary);
                self.take(Step::Retry, None)?;
            }
            Command::Answer { card, action, answer } => {
                match answer {
                    Answer::Accept => task.work.consents.grants.push(ApprovedAction { card, action }),
                    Answer::Reject => task.work.consents.declined.push(action),
                }
                self.unpark_if_answered()?;
            }
            Command::Amend { card, allowance, extent } => {
                let entry =
                    json!({"card": card, "pack_digest": task.pack_digest, "digest": digest(&allowance), "for": extent});
                task.work.consents.amendments.push(allowance);
                self.audit("pack_amended", entry);
            }
            Command::AcceptHold(hold) => self.accept(hold)?,
            Command::Comment { comment, commit, round } => {
                if (&commit, round) != (&task.work.result.commit, task.round) {
                    return Err(moved_on());
                }
                if task.work.remarks.comments.len() >= MOST_COMMENTS {
                    return Err(ErrorKind::Invalid
                        .because(format!("A round takes {MOST_COMMENTS} comments. Send these first.")));
                }
                task.work.remarks.comments.push(comment);
            }
            Command::RemoveComment(id) => task.work.remarks.comments.retain(|kept| kept.id != id),
            Command::RuleOnSection(section, ruled) => self.rule_on_section(section, ruled)?,
            Command::RequestChanges(text) => self.request_changes(text)?,
            Command::Approve { commit } => self.approve(commit)?,
            Command::KeepBranch => {
                task.require_approved()?;
                self.take(Step::Keep, None)?;
                self.task.work.merge.kept = true;
            }
            Command::Combine => {
                task.require_approved()?;
                self.queue_combining()?;
            }
            Command::Sign { terms, card, passkey } => self.sign(terms, card, passkey)?,
            Command::Cleaned { tip, discard } => {
                task.work.checkout.cleaned = true;
                self.effects.push(Effect::WithdrawCards);
                self.audit("task_cleaned", json!({"tip": tip, "discard": discard}));
            }
        }
        Ok(())
    }

    /// A task that had stopped is queued again.
    fn steer(&mut self, text: String) -> Result<()> {
        self.effects.push(Effect::Log(LogKind::Steered, text.clone()));
        self.audit("task_steered", json!({"digest": digest(&text)}));
        let Work { agent, consents, .. } = &mut self.task.work;
        let asked = agent.question.as_ref().map(|question| format!("You asked: {question} The answer: "));
        agent.instructions.push(asked.unwrap_or_default() + &text);
        consents.declined.clear();
        match self.task.state {
            _ if self.task.has_agent() => self.withdraw_requests(),
            TaskState::Queued => Ok(()),
            _ => self.take(Step::Retry, None),
        }
    }

    /// The worktree and the branch are kept.
    fn void(&mut self) -> Result<()> {
        if self.task.work.merge.signed.as_ref().is_some_and(|signed| signed.commit.is_some()) {
            return Err(ErrorKind::Conflict.because("The merge is already landing. Revert it afterwards if you must."));
        }
        // A parked task's agent may still be there, and has to be stopped like any other.
        if self.task.work.agent.parked {
            self.take(Step::Unpark, None)?;
        }
        self.take(Step::Void, None)
    }

    fn accept(&mut self, hold: Hold) -> Result<()> {
        let Work { agent, consents, .. } = &mut self.task.work;
        match hold {
            Hold::ChangedChecks { commit, .. } => (consents.accepted_checks, agent.only_verify) = (Some(commit), true),
            Hold::WeakerConfinement { gaps } => consents.accepted_gaps = gaps,
            Hold::OtherAgent { now, .. } => consents.accepted_agent = Some(now),
            Hold::NextStep { .. } => agent.step += 1,
            Hold::Lapsed => return self.take(Step::Revive, None),
        }
        self.take(Step::Proceed, None)
    }

    fn rule_on_section(&mut self, section: String, ruled: Ruled) -> Result<()> {
        if self.task.state.is_approved() {
            return Err(ErrorKind::Conflict.because("The task is already approved. Ask for changes instead."));
        }
        self.task.require_open_to_remarks()?;
        self.audit("section_ruled", json!({"section": section, "accepted": ruled.ruling.accepted}));
        self.task.work.remarks.rulings.insert(section, ruled);
        Ok(())
    }

    fn request_changes(&mut self, text: Option<String>) -> Result<()> {
        let Task { round, work: Work { agent, remarks, result, .. }, .. } = &mut self.task;
        let mut asked = Vec::from_iter(remarks.comments.drain(..).map(|comment| comment.for_the_agent()));
        let refused = remarks.rulings.extract_if(.., |_, ruled| !ruled.ruling.accepted);
        asked.extend(refused.map(|(_, ruled)| format!("In {}: {}", ruled.place, ruled.ruling.note)).chain(text));
        if asked.is_empty() {
            return Err(ErrorKind::Invalid.because("The request is empty. Say it in a few words."));
        }
        if result.proof.is_some() && remarks.reviewed.as_ref().is_none_or(|(tree, _)| *tree != result.tree) {
            remarks.reviewed = Some((result.tree.clone(), *round));
        }
        *round += 1;
        agent.feedback.extend(asked);
        self.take(Step::RequestChanges, None)
    }

    fn approve(&mut self, reviewed: Option<String>) -> Result<()> {
        self.take(Step::Approve, None)?;
        match self.task.sections_to_accept() {
            _ if self.task.work.result.commit != reviewed => Err(moved_on()),
            0 => Ok(()),
            left => Err(ErrorKind::Conflict
                .because(format!("Not every section is accepted: {left} to go. Rule on each first."))),
        }
    }
}
