//! Sits with the agent through a turn, and answers each of its requests from the gate or from the user.

use std::{collections::HashMap, time::Duration};

use serde_json::json;
use tokio::time::Instant;
use wilco_agents::{Action, Agent, AgentEvent, Request};

use super::{Task, TaskState, find, prompt, runner::Setback};
use crate::{
    Daemon, Result,
    audit::{self, Actor},
    callbacks,
    cards::{self, CardOutcome, Subject},
    gate::{self, Gate, Grade, Ruling},
    store::Tx,
};

/// An agent that says nothing for this long, while nothing is waiting on the user, has hung.
const SILENCE_LIMIT: Duration = Duration::from_secs(15 * 60);
/// How often the agent is prompted again after something was refused.
const MOST_REMINDERS: usize = 3;
const MOST_OPEN_REQUESTS: usize = 20;
const KEPT_WORDS: usize = 16 * 1024;

pub struct Attendant<'a> {
    daemon: &'a Daemon,
    task: &'a Task,
    gate: Gate,
    /// By card.
    waiting: HashMap<String, Waiting>,
    refusals: Vec<String>,
    /// The end of what the agent has said.
    pub said: String,
}

struct Waiting {
    request: Request,
    action: Action,
    ruling: Ruling,
    subject: Subject,
}

impl<'a> Attendant<'a> {
    pub fn new(daemon: &'a Daemon, task: &'a Task) -> Self {
        let gate =
            Gate::new(&task.worktree, daemon.home.root(), task.pack.verify.iter().map(|c| c.argv.clone()).collect());
        Self { daemon, task, gate, waiting: HashMap::new(), refusals: Vec::new(), said: String::new() }
    }

    /// Returns when the agent has finished with this prompt.
    pub async fn see_through(&mut self, agent: &mut Agent, text: &str) -> Result<(), Setback> {
        agent.prompt(text)?;
        let mut gave_up = self.turn(agent).await?;
        // Some agents end their turn at a refusal, as if they had finished.
        for _ in 0..MOST_REMINDERS {
            if self.refusals.is_empty() {
                break;
            }
            agent.prompt(&prompt::after_refusals(&std::mem::take(&mut self.refusals)))?;
            gave_up = self.turn(agent).await?;
        }
        match gave_up {
            Some(reason) => {
                Err(Setback::Blocked(format!("The agent stopped before finishing ({reason}). Retry to go on.")))
            }
            None => Ok(()),
        }
    }

    async fn turn(&mut self, agent: &mut Agent) -> Result<Option<String>, Setback> {
        let mut changes = self.daemon.changes();
        let mut hung_at = Instant::now() + SILENCE_LIMIT;
        loop {
            tokio::select! {
                event = agent.next() => match event? {
                    AgentEvent::Asks(request, action) => self.rule(agent, request, action).await?,
                    AgentEvent::Said(text) => {
                        self.said.push_str(&text);
                        self.said.drain(..self.said.ceil_char_boundary(self.said.len().saturating_sub(KEPT_WORDS)));
                    }
                    AgentEvent::ActedUnasked(action) => return Err(self.tripped(&action).await?),
                    AgentEvent::TurnEnded { gave_up } => {
                        self.said.push_str("\n\n");
                        self.withdraw_requests().await?;
                        return Ok(gave_up);
                    }
                },
                _ = changes.changed(), if !self.waiting.is_empty() => self.pass_on_answers(agent).await?,
                () = tokio::time::sleep_until(hung_at), if self.waiting.is_empty() => {
                    return Err(Setback::Failed("The agent was silent for 15 minutes. Retry to start it again.".into()));
                }
            }
            hung_at = Instant::now() + SILENCE_LIMIT;
        }
    }

    async fn rule(&mut self, agent: &mut Agent, request: Request, action: Action) -> Result<(), Setback> {
        let ruling = self.gate.rule(&action);
        let (task, shown) = (self.task.id.clone(), gate::describe(&action));
        if ruling.grade != Grade::S2 || self.waiting.len() == MOST_OPEN_REQUESTS {
            let allow = ruling.grade < Grade::S2;
            if !allow {
                self.refusals.push(format!("{shown}: {}", ruling.reason));
            }
            let outcome = if allow { ("allow", "policy_allows") } else { ("deny", "policy_denies") };
            self.daemon.store.write_quietly(move |tx| record(tx, &task, &action, &ruling, outcome)).await?;
            return Ok(agent.answer(request, allow)?);
        }
        let (project_name, reason) = (self.task.pack.project_name.clone(), ruling.reason.clone());
        let subject = Subject::Approval { task: task.clone(), project_name, action: shown, reason };
        let waiting = Waiting { request, action: action.clone(), ruling: ruling.clone(), subject: subject.clone() };
        let ask = move |tx: &Tx<'_>| {
            record(tx, &task, &action, &ruling, ("suspend", "policy_requires_review"))?;
            let card = cards::raise(tx, subject)?;
            callbacks::enqueue(tx, &task, Some(&card.id)).map(|()| card.id)
        };
        self.waiting.insert(self.daemon.store.write(ask).await?, waiting);
        Ok(())
    }

    async fn pass_on_answers(&mut self, agent: &mut Agent) -> Result<(), Setback> {
        for card in self.waiting.keys().cloned().collect::<Vec<_>>() {
            let Some(outcome) = self.daemon.card_outcome(card.clone()).await? else { continue };
            let Some(Waiting { request, action, ruling, subject }) = self.waiting.remove(&card) else { continue };
            let (task, shown) = (self.task.id.clone(), gate::describe(&action));
            let settle = move |tx: &Tx<'_>| {
                let wanted = outcome == CardOutcome::Accepted && find(tx, &task)?.state == TaskState::Running;
                let allow = wanted && cards::redeem(tx, &card, &subject).is_ok();
                let outcome = if allow { ("allow", "approval_granted") } else { ("deny", "approval_rejected") };
                record(tx, &task, &action, &ruling, outcome).map(|()| allow)
            };
            let allow = self.daemon.store.write_quietly(settle).await?;
            if !allow {
                self.refusals.push(format!("{shown}: the user said no"));
            }
            agent.answer(request, allow)?;
        }
        Ok(())
    }

    /// A request dies with its turn. Answered later, its id could belong to another request.
    async fn withdraw_requests(&mut self) -> Result<()> {
        let subjects: Vec<Subject> = self.waiting.drain().map(|(_, waiting)| waiting.subject).collect();
        if subjects.is_empty() {
            return Ok(());
        }
        self.daemon.store.write(move |tx| cards::withdraw(tx, |subject| subjects.contains(subject))).await
    }

    async fn tripped(&self, action: &Action) -> Result<Setback> {
        let (task, shown) = (self.task.id.clone(), gate::describe(action));
        let body = json!({"task": task, "arguments_digest": audit::digest(&shown)});
        let note = move |tx: &Tx<'_>| audit::append(tx, audit::TASKS, &Actor::agent(&task), "unruled_action", body);
        self.daemon.store.write_quietly(note).await?;
        Ok(Setback::Blocked(format!(
            "The agent acted without asking, so it was stopped. Set it to ask about every command and edit, then retry. \
             What it did: {shown}"
        )))
    }
}

/// The entry is durable before the agent hears the answer.
fn record(tx: &Tx<'_>, task: &str, action: &Action, ruling: &Ruling, (outcome, reason): (&str, &str)) -> Result<()> {
    let capability = match action {
        Action::Read(_) => "agent.read",
        Action::Write(_) => "agent.write",
        Action::Run { .. } | Action::Other(_) => "agent.exec",
    };
    let body = json!({
        "task": task,
        "capability": capability,
        "arguments_digest": audit::digest(&gate::describe(action)),
        "grade": ruling.grade,
        "outcome": outcome,
        "reason": reason,
    });
    audit::append(tx, audit::TASKS, &Actor::agent(task), "ruling", body)
}
