//! What the user's commands do to a task.

use serde_json::json;
use wilco_model::{
    Allowance, Answer, ApprovedAction, CardId, Commands, Comment, Extent, Hold, LogKind, MergeTerms, Owner, PasskeyId,
    Reason, Round, Ruled, SignedAgent, Step, Task, TaskState, Work, digest, moved_on,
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
    /// For the runs that follow.
    UseAgent(SignedAgent),
    /// Instead of a retry, when the project has other commands by now.
    OfferCommands(Commands),
    Waive {
        check: String,
        log_lines: u32,
    },
    /// Stops the task. One that has stopped keeps whatever is in its worktree from now on.
    TakeOver,
    /// `base` is a newer commit of the target that the user has brought in.
    TakeBack {
        base: Option<String>,
    },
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
    RewordComment {
        id: String,
        text: String,
    },
    RemoveComment(String),
    RuleOnSection(String, Ruled),
    /// The comments and the refused sections go with the text. Without any of those, it must be given.
    RequestChanges(Option<String>),
    Approve {
        commit: Option<String>,
    },
    /// With the terms of the commit to make, unless its branch has it already.
    KeepBranch(Option<MergeTerms>),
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
            Command::Retry => self.retry()?,
            Command::UseAgent(agent) => {
                let entry = json!({"pack_digest": task.pack_digest, "agent": agent});
                task.work.consents.accepted_agent = Some(agent);
                self.audit("agent_chosen", entry);
            }
            Command::OfferCommands(commands) => {
                task.state.require(Step::Retry)?;
                self.hold(Hold::NewCommands { commands })?;
            }
            Command::Waive { check, log_lines } => self.waive(&check, log_lines)?,
            Command::TakeOver => self.take_over()?,
            Command::TakeBack { base } => self.take_back(base)?,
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
                // A request that is sent twice adds one.
                if task
                    .work
                    .remarks
                    .comments
                    .iter()
                    .all(|kept| (&kept.said, &kept.commit) != (&comment.said, &comment.commit))
                {
                    task.work.remarks.comments.push(comment);
                }
            }
            Command::RewordComment { id, text } => {
                let gone = || ErrorKind::NotFound.because("That comment was sent or removed. Add a new one.");
                task.work.remarks.comments.iter_mut().find(|kept| kept.id == id).ok_or_else(gone)?.said.text = text;
            }
            Command::RemoveComment(id) => task.work.remarks.comments.retain(|kept| kept.id != id),
            Command::RuleOnSection(section, ruled) => self.rule_on_section(section, ruled)?,
            Command::RequestChanges(text) => self.request_changes(text)?,
            Command::Approve { commit } => self.approve(commit)?,
            Command::KeepBranch(terms) => self.keep(terms)?,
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

    fn retry(&mut self) -> Result<()> {
        let Task { state, work, .. } = &mut self.task;
        match *state {
            TaskState::Queued if work.is_stalled() => (work.agent.wait, work.reason) = (None, None),
            // Between steps, a retry goes on to the next. Steering goes back to the last.
            TaskState::PausedStepBoundary => self.take(Step::Retry, None).map(|()| self.finish_step())?,
            _ => self.take(Step::Retry, None)?,
        }
        Ok(())
    }

    /// If the last step was the user's, only the checks are left, unless the agent may not have heard of some changes yet.
    fn finish_step(&mut self) {
        let (agent, steps) = (&mut self.task.work.agent, self.task.pack.work_steps());
        agent.only_verify = agent.feedback.is_empty()
            && steps.get(agent.step..).is_some_and(|rest| matches!(rest, [last] if last.owner == Owner::User));
        agent.step += 1;
    }

    fn take_over(&mut self) -> Result<()> {
        let Task { state, work, .. } = &mut self.task;
        if work.merge.combining || work.merge.keeping.is_some() || *state == TaskState::Merging {
            return Err(ErrorKind::Conflict
                .because("Wilco is combining or merging it just now. Try again when that has ended."));
        }
        work.checkout.is_shared = true;
        if state.is_under_way() || work.agent.parked {
            return self.take(Step::TakeOver, Some(Reason::TakenOver));
        }
        (work.checkout.verifying, work.merge.overtaken) = (false, false);
        Ok(())
    }

    fn take_back(&mut self, base: Option<String>) -> Result<()> {
        self.take(Step::TakeBack, None)?;
        let Task { round, pack, work: Work { checkout, agent, result, merge, .. }, .. } = &mut self.task;
        *round += u32::from(result.proof.is_some());
        checkout.is_shared = true;
        // The user has finished every step, and whatever is in the worktree is meant.
        (agent.step, agent.by_hand, agent.only_verify) = (pack.work_steps().len(), true, true);
        (agent.instructions_given, checkout.verifying, merge.approved) = (agent.instructions.len(), false, None);
        if base.is_some() {
            (checkout.base, result.base_verify, merge.combined) = (base, Vec::new(), true);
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
        let Work { agent, consents, result, .. } = &mut self.task.work;
        match hold {
            Hold::ChangedChecks { commit, .. } => (consents.accepted_checks, agent.only_verify) = (Some(commit), true),
            Hold::WeakerConfinement { gaps } => consents.accepted_gaps = gaps,
            Hold::OtherAgent { now, .. } => consents.accepted_agent = Some(now),
            Hold::NextStep { .. } | Hold::YourStep { .. } => self.finish_step(),
            Hold::UsageLimit { wait, .. } => {
                return self.take(Step::Proceed, None).map(|()| self.task.work.agent.wait = Some(wait));
            }
            Hold::NewCommands { commands } => {
                let entry = json!({"pack_digest": self.task.pack_digest, "digest": digest(&commands)});
                (consents.accepted_commands, result.base_verify, agent.setback) = (Some(commands), Vec::new(), None);
                agent.spent_before = self.task.spent;
                self.audit("commands_replaced", entry);
            }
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
        let Task { round, work: Work { checkout, agent, remarks, result, merge, .. }, .. } = &mut self.task;
        let comments = std::mem::take(&mut remarks.comments);
        let refused = remarks.rulings.extract_if(.., |_, ruled| !ruled.ruling.accepted);
        let requests =
            Vec::from_iter(refused.map(|(_, ruled)| format!("In {}: {}", ruled.place, ruled.ruling.note)).chain(text));
        let asked = Vec::from_iter(comments.iter().map(|it| it.for_the_agent(&result.commit)).chain(requests.clone()));
        if asked.is_empty() {
            return Err(ErrorKind::Invalid.because("The request is empty. Say it in a few words."));
        }
        if result.proof.is_some() && remarks.reviewed.as_ref().is_none_or(|(tree, _)| *tree != result.tree) {
            remarks.reviewed = Some((result.tree.clone(), *round));
        }
        let (commit, base) = (result.commit.clone(), checkout.base.clone());
        remarks.rounds.push(Round { round: *round, commit, base, request: requests.join("\n"), comments });
        (*round, merge.approved) = (*round + 1, None);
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
