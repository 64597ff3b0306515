//! Sits with the agent through a prompt: rules on its requests, passes on the user's words, and watches the limits.

use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::json;
use wilco_agents::{Action, Agent, AgentEvent, Ending, Request};

use super::{
    LogKind, Task, Work,
    approvals::{self, Case, Verdict},
    limits::Meter,
    log, prompt, record_spent,
    runner::{Setback, record},
};
use crate::{
    Daemon, Result,
    audit::{self, Actor},
    cards,
    control::Policy,
    costs::Purpose,
    gate::Gate,
    settings::{self, Slot},
    store::Tx,
};

/// An agent that says nothing for this long, while nothing is waiting on the user, has hung.
const SILENCE_LIMIT: Duration = Duration::from_secs(15 * 60);
/// How often the agent is prompted again after something was refused.
const MOST_REMINDERS: usize = 10;
const MOST_OPEN_REQUESTS: usize = 20;
const KEPT_WORDS: usize = 16 * 1024;
/// Names that leave the choice to the agent.
const ANY_MODEL: [&str; 4] = ["auto", "default", "best", "opusplan"];

pub struct Attendant<'a> {
    daemon: &'a Daemon,
    task: &'a Task,
    agent: &'a settings::Agent,
    gate: Gate,
    pub meter: Meter,
    /// Each with its card.
    waiting: Vec<(String, Request, Case)>,
    park_at: Option<Instant>,
    /// Refusals whose reason the protocol could not carry.
    untold: Vec<String>,
    /// The agent has said what this prompt used.
    reported_usage: bool,
    /// What the agent has said since its last action.
    saying: String,
    /// The end of all that it has said.
    pub said: String,
}

impl<'a> Attendant<'a> {
    pub fn new(daemon: &'a Daemon, task: &'a Task, agent: &'a settings::Agent) -> Self {
        let meter = Meter::new(
            task.pack.limits.clone(),
            daemon.rates(agent, &task.pack.limits.currency),
            task.work.spent_before,
            task.spent,
        );
        let (waiting, park_at, untold, reported_usage, saying, said) = Default::default();
        Self { daemon, task, agent, gate: task.gate(), meter, waiting, park_at, untold, reported_usage, saying, said }
    }

    /// Returns when the agent has finished with this prompt.
    pub async fn see_through(&mut self, agent: &mut Agent, text: &str) -> Result<(), Setback> {
        let outcome = async {
            let mut ending = self.turn(agent, text).await?;
            // Some agents end their turn at a refusal, as if they had finished.
            for _ in 0..MOST_REMINDERS {
                if !self.untold.is_empty() {
                    let reminder = prompt::after_refusals(&mem::take(&mut self.untold));
                    ending = self.turn(agent, &reminder).await?;
                }
            }
            match (ending, prompt::question_in(&self.daemon.masked(self.saying.clone()))) {
                (Ending::GaveUp(reason), _) => Err(stopped_short(&reason)),
                _ if !self.untold.is_empty() => Err(stopped_short("it kept asking for what was refused")),
                (Ending::Finished, question) => question.map_or(Ok(()), |question| Err(Setback::Question(question))),
            }
        };
        let outcome = outcome.await;
        self.meter.set_running(false, Instant::now());
        self.write(|_| Ok(())).await?;
        if !mem::take(&mut self.reported_usage) {
            self.daemon.charge_for_agent(self.agent, self.purpose(), None).await?;
        }
        outcome
    }

    async fn turn(&mut self, agent: &mut Agent, text: &str) -> Result<Ending, Setback> {
        let (mut changes, mut heard_at) = (self.daemon.changes(), Instant::now());
        changes.mark_changed();
        self.meter.count_turn();
        self.write(|_| Ok(())).await?;
        agent.prompt(text);
        loop {
            let (now, working) = (Instant::now(), self.waiting.is_empty());
            self.meter.set_running(working, now);
            self.check_limits()?;
            heard_at = if working { heard_at } else { now };
            let time_is_up = (now + self.meter.time_left(now)).min(heard_at + SILENCE_LIMIT);
            tokio::select! {
                event = agent.next() => match event? {
                    AgentEvent::TurnEnded(ending) => return self.withdraw_requests().await.map(|()| ending),
                    event => {
                        self.take(agent, event).await?;
                        heard_at = Instant::now();
                    }
                },
                _ = changes.changed() => {
                    self.pass_on_news(agent).await?;
                    heard_at = if working { heard_at } else { Instant::now() };
                }
                () = tokio::time::sleep_until(self.park_at.unwrap_or(now).into()), if self.park_at.is_some() => {
                    let task = self.task.id.clone();
                    self.park_at = None;
                    self.daemon.store.write(move |tx| approvals::park(tx, &task)).await?;
                }
                () = tokio::time::sleep_until(time_is_up.into()), if working => if heard_at.elapsed() >= SILENCE_LIMIT {
                    return Err(Setback::Failed("The agent was silent for 15 minutes. Retry to start it again.".into()));
                },
            }
        }
    }

    fn check_limits(&self) -> Result<(), Setback> {
        let stop = |limit| Err(Setback::Blocked(format!("The task reached {limit}. Retry to give it as much again.")));
        self.meter.tripped(Instant::now()).map_or(Ok(()), stop)?;
        self.daemon.may_spend_on_agent(self.agent).map_err(|error| Setback::Blocked(format!("{error} Then retry.")))
    }

    async fn take(&mut self, agent: &mut Agent, event: AgentEvent) -> Result<(), Setback> {
        match event {
            AgentEvent::Asks(request, action) => self.rule(agent, request, action).await?,
            AgentEvent::ActedUnasked(action) => return Err(self.tripped(&action).await?),
            AgentEvent::Said(text) => {
                for words in [&mut self.saying, &mut self.said] {
                    words.push_str(&text);
                    words.drain(..words.ceil_char_boundary(words.len().saturating_sub(KEPT_WORDS)));
                }
            }
            AgentEvent::Session(id) => {
                let session = Some((self.agent.name.clone(), id));
                record(self.daemon, self.task, move |work| work.session = session).await?;
            }
            AgentEvent::Served(model) => self.check_model(&model)?,
            AgentEvent::Used(usage) => {
                self.meter.count_usage(usage);
                self.reported_usage = true;
                self.daemon.charge_for_agent(self.agent, self.purpose(), Some(usage)).await?;
            }
            AgentEvent::TurnEnded(_) => {}
        }
        Ok(())
    }

    fn purpose(&self) -> Purpose {
        let (project, task) = (Some(self.task.pack.project.clone()), Some(self.task.id.clone()));
        Purpose { slot: Slot::Dev, project, task, job: None }
    }

    /// An alias such as "opus" is part of the name that is served.
    fn check_model(&self, served: &str) -> Result<(), Setback> {
        let wanted =
            self.agent.model.as_deref().unwrap_or_default().split('[').next().unwrap_or_default().to_lowercase();
        if served.to_lowercase().contains(&wanted) || ANY_MODEL.contains(&wanted.as_str()) {
            return Ok(());
        }
        Err(Setback::Blocked(format!(
            "The agent was served another model. It got {served} instead of {wanted}. Check models.dev.model, then retry."
        )))
    }

    async fn rule(&mut self, agent: &mut Agent, request: Request, action: Action) -> Result<(), Setback> {
        self.meter.count_turn();
        self.check_limits()?;
        let (ruling, shown) = (self.gate.rule(&action), self.gate.describe(&action));
        let (policy, account) = (self.policy().await?, self.daemon.account().await);
        let case = Case { task: self.task.id.clone(), action, shown, ruling, policy, account };
        let may_ask = self.waiting.len() < MOST_OPEN_REQUESTS;
        let (verdict, case) = self.write(move |tx| Ok((case.decide(tx, may_ask)?, case))).await?;
        self.act_on(verdict, agent, request, case);
        Ok(())
    }

    /// An unreadable file may hide a rule, so nothing is allowed meanwhile.
    async fn policy(&self) -> Result<Arc<Policy>, Setback> {
        self.daemon.policy().await.map_err(|problem| Setback::Blocked(format!("{problem} Then retry.")))
    }

    fn act_on(&mut self, verdict: Verdict, agent: &mut Agent, request: Request, case: Case) {
        match verdict {
            Verdict::Allow => agent.allow(request),
            Verdict::Refuse(why) => {
                let refusal = format!("`{}` was refused: {why}", case.shown);
                self.untold.extend((!agent.refuse(request, &refusal)).then_some(refusal));
            }
            Verdict::Ask(card) => {
                let wait = Duration::from_secs_f64(self.daemon.settings().params.approval_wait_seconds);
                self.park_at.get_or_insert(Instant::now() + wait);
                self.waiting.push((card, request, case));
                self.daemon.store.announce_change();
            }
        }
    }

    async fn pass_on_news(&mut self, agent: &mut Agent) -> Result<(), Setback> {
        let news = self.daemon.task(self.task.id.clone()).await?.work.new_instructions().to_vec();
        if !news.is_empty() {
            self.withdraw_cards().await?;
            // Before the refusals, which would let the agent take its next step without it.
            agent.steer(&prompt::steering(&news));
            record(self.daemon, self.task, move |work: &mut Work| work.instructions_given += news.len()).await?;
        }
        for (card, request, mut case) in mem::take(&mut self.waiting) {
            // A file that is caught half saved must not end a task that is only waiting.
            case.policy = self.policy().await.unwrap_or(case.policy);
            let answered = move |tx: &Tx<'_>| Ok((case.after_answer(tx, &card)?, card, case));
            match self.daemon.store.write_quietly(answered).await? {
                (Some(verdict), _, case) => self.act_on(verdict, agent, request, case),
                (None, card, case) => self.waiting.push((card, request, case)),
            }
        }
        self.park_at = self.park_at.filter(|_| !self.waiting.is_empty());
        Ok(())
    }

    /// A request dies with its turn. Answered later, its id could belong to another request.
    async fn withdraw_requests(&mut self) -> Result<(), Setback> {
        self.withdraw_cards().await?;
        (self.waiting, self.park_at) = Default::default();
        self.said.push_str("\n\n");
        Ok(())
    }

    async fn withdraw_cards(&self) -> Result<()> {
        let task = self.task.id.clone();
        let withdraw = move |tx: &Tx<'_>| {
            cards::withdraw(tx, |subject| subject.is_approval_for(&task))?;
            approvals::unpark_if_answered(tx, &task, &Actor::daemon())
        };
        if self.waiting.is_empty() { Ok(()) } else { self.daemon.store.write(withdraw).await }
    }

    async fn tripped(&mut self, action: &Action) -> Result<Setback> {
        let (task, shown) = (self.task.id.clone(), self.gate.describe(action));
        let body = json!({"task": task, "arguments_digest": audit::digest(&shown)});
        self.write(move |tx| audit::append(tx, audit::TASKS, &Actor::agent(&task), "unruled_action", body)).await?;
        Ok(Setback::Blocked(format!(
            "The agent acted without asking, so it was stopped. Set it to ask about every command and edit, then retry. \
             What it did: {shown}"
        )))
    }

    /// What has been said and spent goes into the same transaction.
    async fn write<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Tx<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (task, saying, spent) =
            (self.task.id.clone(), mem::take(&mut self.saying), self.meter.spent(Instant::now()));
        let all = move |tx: &Tx<'_>| {
            if !saying.trim().is_empty() {
                log::append(tx, &task, LogKind::Said, saying.trim())?;
            }
            record_spent(tx, &task, spent).and_then(|()| work(tx))
        };
        self.daemon.store.write_quietly(all).await
    }
}

fn stopped_short(reason: &str) -> Setback {
    Setback::Blocked(format!("The agent stopped before finishing ({reason}). Retry to go on."))
}
