//! A task's life, as a pure state machine: a task and an event go in, and the next task and its effects come out.
//!
//! Work that takes time is ordered by setting the operation in `work.run`. That is stored with the task, so an order is
//! never lost to a crash. The runner performs it and answers with [`Event::Done`].

mod checks;
mod merging;
mod running;
mod settling;
#[cfg(test)]
mod simulation;
mod user;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use wilco_model::{
    AgentDecision, CardId, Hold, LogKind, Operation, Reason, Setback, SignedAgent, Step, Task, TaskState, VerifyResult,
};

pub use self::{
    running::{HookOutcome, Report, Snapshot, Target, WorktreeState},
    user::Command,
};
use crate::Result;

pub enum Event {
    User(Command),
    /// Time has passed. A task that waits for the user for longer than `patience` lapses.
    Tick {
        patience: Option<SignedDuration>,
    },
    /// Why a queued task cannot start yet.
    Wait(Reason),
    /// The task that it was to follow will not be delivered.
    PredecessorVoid,
    /// Whether it has yet to be combined with another task that was delivered to its target.
    Overtaken(bool),
    /// The checks have run on the commit `base`, beside the task's own run.
    BaseChecked {
        base: String,
        results: Vec<VerifyResult>,
    },
    /// Starts the run of a queued task, a signed merge or a branch to keep. Only work for an agent takes one.
    Start(Option<SignedAgent>),
    /// The answer to the run's operation. One that comes after the run was stopped is ignored.
    Done(Result<Report, Setback>),
    Agent(AgentNews),
    /// The run's processes are gone: after its last operation, or because of a shutdown or a crash.
    RunEnded {
        log_lines: u32,
        is_shutdown: bool,
    },
    /// The task came from a backup, so it may have gone further since.
    Restored,
    /// The target has taken in that commit of the task's, by the user's hand or by a pull request.
    FoundMerged {
        commit: Option<String>,
    },
    /// As `FoundMerged`, for a commit that the user made in the worktree.
    FoundOwnMerged {
        commit: String,
    },
    /// Something for the user to know by the next review.
    Notice(Reason),
    /// A model has put the decisions of that round in short.
    Distilled {
        round: u32,
        decisions: Vec<AgentDecision>,
    },
}

/// What happens while an agent is at work.
pub enum AgentNews {
    /// Which agent it is, and its id for the conversation.
    Session(String, String),
    /// It has been passed so many more instructions.
    Told(usize),
    /// Its account of its work.
    Said(String),
    RefusedUnasked,
    AskedForTheForbidden,
    UsedApproval(CardId),
    /// The user has not answered its requests in time.
    Unanswered,
    RequestsWithdrawn,
}

/// What the machine needs to know of the world.
#[derive(Clone, Copy)]
pub struct Situation {
    pub now: Timestamp,
    /// An approval card of the task's is open.
    pub is_asking: bool,
}

/// What has to be written in the same transaction as the task.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Log(LogKind, String),
    /// The kind and the body of an entry.
    Audit(&'static str, Value),
    RaiseHold(Hold),
    WithdrawCards,
    WithdrawRequests,
    EndCalls,
    Call,
    /// As [`Self::Call`], but what was pushed for the open card is not pushed again.
    CallForParked,
    BringBackToToday,
    ResolveObligations,
    /// To the other open tasks that have the same target.
    AnnounceDelivery,
    AddToDo(Reason),
}

pub struct Transition {
    pub task: Task,
    pub effects: Vec<Effect>,
    /// In answer to a tick: when the next one would change the task.
    pub deadline: Option<Timestamp>,
}

/// An event that is not possible in the task's state is an error, and changes nothing.
pub fn next(task: Task, event: Event, situation: Situation) -> Result<Transition> {
    let before = (task.state, task.work.clone());
    // Reading a summary, or the delivery of another task, must not put off the task's lapse.
    let counts_as_activity = !matches!(event, Event::Distilled { .. } | Event::Overtaken(_));
    let mut machine = Machine { task, situation, effects: Vec::new(), deadline: None };
    machine.handle(event)?;
    let Machine { mut task, effects, deadline, .. } = machine;
    if counts_as_activity && (task.state, &task.work) != (before.0, &before.1) {
        task.updated_at = situation.now;
    }
    task.show_work();
    Ok(Transition { task, effects, deadline })
}

struct Machine {
    task: Task,
    situation: Situation,
    effects: Vec<Effect>,
    deadline: Option<Timestamp>,
}

impl Machine {
    fn handle(&mut self, event: Event) -> Result<()> {
        let Task { state, work, .. } = &mut self.task;
        match event {
            Event::User(command) => self.obey(command)?,
            Event::Tick { patience } => self.tick(patience)?,
            Event::Wait(reason) if *state == TaskState::Queued => work.reason = Some(reason),
            Event::PredecessorVoid if *state == TaskState::Queued => {
                let task = self.task.pack.after.as_deref().unwrap_or_default().to_owned();
                self.take(Step::Block, Some(Reason::PredecessorVoid { task }))?
            }
            Event::BaseChecked { base, results } if work.checkout.base.as_ref() == Some(&base) => {
                work.result.base_verify = results
            }
            Event::Wait(_) | Event::PredecessorVoid | Event::BaseChecked { .. } => {}
            Event::Overtaken(is_overtaken) => work.merge.overtaken = is_overtaken,
            Event::Start(agent) => self.start(agent)?,
            Event::Done(outcome) => self.go_on(outcome)?,
            Event::Agent(news) => self.follow_agent(news)?,
            Event::RunEnded { log_lines, is_shutdown } => self.end_run(log_lines, is_shutdown)?,
            Event::Restored => self.hold_after_restore()?,
            Event::FoundMerged { commit } => self.deliver_as_found(commit)?,
            Event::FoundOwnMerged { commit } => self.deliver_own(commit)?,
            Event::Notice(notice) => {
                self.effects.push(Effect::Log(LogKind::State, notice.to_string()));
                work.notice = Some(notice);
            }
            Event::Distilled { round, decisions } => {
                if work.result.distilled_in.replace(round) != Some(round) && !decisions.is_empty() {
                    work.result.decisions.retain(|old| old.round != round);
                    work.result.decisions.splice(..0, decisions);
                }
            }
        }
        Ok(())
    }

    fn tick(&mut self, patience: Option<SignedDuration>) -> Result<()> {
        let Task { state, work, updated_at, .. } = &mut self.task;
        work.agent.wait.take_if(|wait| self.situation.now >= wait.until);
        if let Some(wait) = &work.agent.wait {
            self.deadline = Some(wait.until);
            return Ok(());
        }
        let may_lapse = !work.merge.kept && work.merge.keeping.is_none() && state.after(Step::Lapse).is_some();
        self.deadline = patience.filter(|_| may_lapse).and_then(|patience| updated_at.checked_add(patience).ok());
        match self.deadline.take_if(|deadline| self.situation.now > *deadline) {
            Some(_) => self.hold(Hold::Lapsed),
            None => Ok(()),
        }
    }

    /// The only way in which the state changes.
    fn take(&mut self, step: Step, reason: Option<Reason>) -> Result<()> {
        let state = self.task.state.require(step)?;
        self.task.state = state;
        let Task { id, round, spent, work, .. } = &mut self.task;
        work.agent.starts_alone |=
            matches!(work.reason, Some(Reason::PredecessorVoid { .. })) && state == TaskState::Queued;
        work.reason = reason.filter(|_| state.calls_back(step) || matches!(step, Step::Lapse | Step::TakeOver));
        (work.agent.wait, work.merge.keeping) = (None, None);
        work.agent.by_hand &= matches!(step, Step::Dispatch | Step::Stopped);
        (work.agent.parked, work.merge.kept, work.merge.signed) = (step == Step::Park, false, None);
        work.merge.combining &= matches!(step, Step::Dispatch | Step::Stopped);
        work.agent.question.take_if(|_| state != TaskState::Blocked || step == Step::TakeOver);
        if matches!(step, Step::Retry | Step::RequestChanges | Step::Revive) {
            (work.agent.spent_before, work.agent.only_verify, work.consents.declined) = (*spent, false, Vec::new());
            work.agent.forbidden_requests = 0;
        }
        if !matches!(step, Step::Dispatch | Step::Park | Step::Unpark | Step::Stopped) {
            work.consents.grants.clear();
        }
        if !matches!(step, Step::Park | Step::Unpark) {
            // A run that is still going belongs to the state that the task has left.
            work.run.iter_mut().for_each(|run| run.operation = Operation::Stop(None));
            self.effects.push(Effect::WithdrawCards);
            self.situation.is_asking = false;
        }
        let reason = work.reason.as_ref().map(|reason| format!("\n{reason}")).unwrap_or_default();
        let call = if step == Step::Park { Effect::CallForParked } else { Effect::Call };
        let entry = json!({"task": id, "round": round, "step": step, "state": state, "commit": work.result.commit});
        let effects = [
            Some(Effect::Log(LogKind::State, format!("{}{reason}", state.in_words()))),
            (!state.is_under_way()).then_some(Effect::BringBackToToday),
            (state == TaskState::TaskDone).then_some(Effect::ResolveObligations),
            (state == TaskState::TaskDone).then_some(Effect::AnnounceDelivery),
            Some(Effect::EndCalls),
            state.calls_back(step).then_some(call),
            Some(Effect::Audit("task_step", entry)),
        ];
        self.effects.extend(effects.into_iter().flatten());
        Ok(())
    }

    /// The task goes on only if the user signs again.
    fn hold(&mut self, hold: Hold) -> Result<()> {
        let step = match hold {
            Hold::NextStep { .. } | Hold::YourStep { .. } => Step::Pause,
            Hold::Lapsed => Step::Lapse,
            _ => Step::Block,
        };
        self.take(step, Some(hold.reason())).map(|()| self.effects.push(Effect::RaiseHold(hold)))
    }

    /// Blocks a running task and calls the user, if the agent's requests are still unanswered. Returns whether it did.
    fn park(&mut self) -> Result<bool> {
        let parks = self.situation.is_asking && self.task.state.after(Step::Park).is_some();
        if parks {
            self.take(Step::Park, Some(Reason::WaitingForApproval))?;
        }
        Ok(parks)
    }

    fn unpark_if_answered(&mut self) -> Result<()> {
        if self.task.work.agent.parked && !self.situation.is_asking { self.take(Step::Unpark, None) } else { Ok(()) }
    }

    fn withdraw_requests(&mut self) -> Result<()> {
        if std::mem::take(&mut self.situation.is_asking) {
            self.effects.push(Effect::WithdrawRequests);
        }
        self.unpark_if_answered()
    }

    /// Adds the task's id to the entry.
    fn audit(&mut self, kind: &'static str, mut body: Value) {
        body["task"] = json!(self.task.id);
        self.effects.push(Effect::Audit(kind, body));
    }
}
