//! Runs the agent on a prompt: has its requests ruled on, passes on the user's words, and watches the limits.

mod rulings;
mod usage_limit;

use std::{
    mem,
    time::{Duration, Instant},
};

use jiff::{Timestamp, tz::TimeZone};
use wilco_agents::{Agent, AgentError, AgentEvent, AgentSession, Ending, Request, confine::Cell, find_program};
use wilco_gate::Gate;
use wilco_model::{CardId, LogKind, Reason, Sandbox, Setback, Slot, Spent, Task, Topic};

use super::{loops::Repeats, workspace::Workspace};
use crate::{
    Result,
    costs::Purpose,
    settings,
    store::Tx,
    tasks::{
        Tasks,
        approvals::GradedRequest,
        confinement::{agent_variables, furnish_for_agent, login_folder},
        gate,
        machine::{AgentNews, Event},
        meter::Meter,
        progress::plan_lines,
        prompt, table,
    },
};

/// An agent that says nothing for this long, while nothing is waiting on the user, has hung.
const SILENCE_LIMIT: Duration = Duration::from_secs(15 * 60);
/// How often the agent is prompted again after something was refused.
const MOST_REMINDERS: usize = 10;
const VERSION_LIMIT: Duration = Duration::from_secs(60);
const KEPT_WORDS: usize = 16 * 1024;
/// Names that leave the choice to the agent.
const ANY_MODEL: [&str; 4] = ["auto", "default", "best", "opusplan"];

pub struct AgentRunner<'a> {
    tasks: &'a Tasks,
    /// As it was when it last changed.
    task: Task,
    pub chosen: settings::AgentSettings,
    is_version_checked: bool,
    has_boundary: bool,
    gate: Gate,
    repeats: Repeats,
    meter: Meter,
    /// Each with its card.
    waiting: Vec<(CardId, Request, GradedRequest)>,
    park_at: Option<Instant>,
    /// Refusals whose reason the protocol could not carry.
    untold: Vec<String>,
    /// The agent has said what this prompt used.
    reported_usage: bool,
    limit_resets: Option<Timestamp>,
    /// What the agent has said since its last action.
    saying: String,
    /// The end of all that it has said.
    said: String,
}

impl<'a> AgentRunner<'a> {
    pub fn new(tasks: &'a Tasks, task: &Task, chosen: settings::AgentSettings) -> Self {
        let (limits, rates) = (task.pack.limits.clone(), tasks.rates(&chosen, &task.pack.limits.currency));
        let meter = Meter::new(limits, rates, task.work.agent.spent_before, task.spent);
        let (is_version_checked, waiting, park_at, untold, reported_usage, saying, said) = Default::default();
        Self {
            tasks,
            task: task.clone(),
            chosen,
            is_version_checked,
            has_boundary: false,
            limit_resets: None,
            gate: gate(task, false),
            repeats: Repeats::default(),
            meter,
            waiting,
            park_at,
            untold,
            reported_usage,
            saying,
            said,
        }
    }

    /// The agent's process is gone when this returns.
    pub async fn work(&mut self, workspace: &mut Workspace, task: &Task) -> Result<(), Setback> {
        workspace.hand_to_the_agent().await?;
        (self.has_boundary, self.repeats) = (workspace.confinement.boundary, Repeats::default());
        self.gate = gate(task, self.has_boundary);
        let outcome = self.run_agent(workspace, task).await;
        // The login may have been renewed meanwhile.
        workspace.note_secrets(&self.chosen);
        self.tell(AgentNews::Said(self.tasks.settings.masked(self.said.trim().to_owned()))).await?;
        outcome.map_err(|setback| match setback {
            Setback::Blocked(Reason::UsageLimit { text }) => {
                let offer = usage_limit::offer(&text, self.limit_resets, self.tasks.store.now(), &TimeZone::system());
                Setback::Offer(Reason::UsageLimit { text }, offer.into())
            }
            other => other,
        })
    }

    async fn run_agent(&mut self, workspace: &Workspace, task: &Task) -> Result<(), Setback> {
        let (worktree, repository) = (workspace.worktree.path.clone(), workspace.repository.clone());
        let session =
            AgentSession { worktree, repository, resume: None, confined: workspace.cell.sandbox != Sandbox::None };
        let mut cell = Cell { network: workspace.network(task, Some(&self.chosen)), ..workspace.cell.clone() };
        furnish_for_agent(&mut cell, &self.chosen, &session);
        if let Some(folder) = login_folder(&self.chosen) {
            let nests = !workspace.confinement.exposes_login;
            cell.keep_from_commands(
                &agent_variables(&self.chosen),
                folder.as_ref(),
                find_program("bwrap").filter(|_| nests),
            );
        }
        // By its whole path, so that no program of the task's can stand in for it.
        let mut command = self.chosen.command.clone();
        cell.find_program(&command[0]).into_iter().for_each(|found| command[0] = found.to_string_lossy().into_owned());
        self.check_version(&cell, &command).await?;
        let (chosen, preset) = (&self.chosen, self.chosen.preset());
        let budget = chosen.is_given_a_key().then(|| self.meter.dollars_left());
        let argv = [command, preset.arguments(&cell, chosen.model.as_deref(), budget)].concat();
        let start = |resume| Agent::start(&cell, preset.protocol, &argv, AgentSession { resume, ..session.clone() });
        let resume =
            task.work.agent.session.clone().filter(|(agent, _)| *agent == chosen.conversation_key()).map(|(_, id)| id);
        let put_back = preset.remember_rewritten(&cell.worktree);
        let mut agent = match start(resume.clone()).await {
            Err(error) if resume.is_some() => {
                tracing::debug!(%error, "the agent's conversation could not be resumed");
                start(None).await
            }
            started => started,
        }
        .map_err(setback)?;
        put_back();
        let prompt = prompt::for_round(task, &workspace.background, self.has_boundary);
        let outcome = self.prompt_until_finished(&mut agent, workspace, &prompt).await;
        agent.stop().await;
        outcome
    }

    async fn check_version(&mut self, cell: &Cell, command: &[String]) -> Result<(), Setback> {
        let is_due = !mem::replace(&mut self.is_version_checked, true);
        let Some(pinned) = self.chosen.version.clone().filter(|_| is_due) else { return Ok(()) };
        let argv = [command, &["--version".to_owned()]].concat();
        let said = wilco_agents::run_to_end(cell, &argv, VERSION_LIMIT).await.map_err(setback)?.output;
        // It may stand in a sentence, or in brackets.
        let bare =
            |word: &str| word.trim_matches(|c: char| c.is_ascii_punctuation()).trim_start_matches('v').to_owned();
        if said.split_whitespace().any(|word| bare(word) == bare(&pinned)) {
            return Ok(());
        }
        let line = said.lines().rfind(|line| line.contains(|c: char| c.is_ascii_digit())).or(said.lines().last());
        Err(Setback::Blocked(Reason::OtherVersion { pinned, text: line.unwrap_or_default().to_owned() }))
    }

    async fn tell(&self, news: AgentNews) -> Result<()> {
        self.tasks.tell(&self.task.id, Event::Agent(news)).await.map(drop)
    }

    async fn prompt_until_finished(
        &mut self,
        agent: &mut Agent,
        workspace: &Workspace,
        text: &str,
    ) -> Result<(), Setback> {
        let outcome = async {
            let mut ending = self.turn(agent, workspace, text).await?;
            // Some agents end their turn at a refusal, as if they had finished.
            for _ in 0..MOST_REMINDERS {
                if !self.untold.is_empty() {
                    let reminder = prompt::after_refusals(&mem::take(&mut self.untold));
                    ending = self.turn(agent, workspace, &reminder).await?;
                }
            }
            match (ending, prompt::question_in(&self.tasks.settings.masked(self.saying.clone()))) {
                (Ending::GaveUp(text), _) => Err(Setback::Blocked(Reason::AgentGaveUp { text })),
                _ if !self.untold.is_empty() => Err(Setback::Blocked(Reason::AgentKeptAsking)),
                (Ending::Finished, question) => question.map_or(Ok(()), |question| Err(Setback::Question(question))),
            }
        };
        let outcome = outcome.await;
        self.set_working(false).await?;
        if !mem::take(&mut self.reported_usage) {
            self.tasks.charge_for_agent(&self.chosen, self.purpose(), None).await?;
        }
        outcome
    }

    async fn turn(&mut self, agent: &mut Agent, workspace: &Workspace, text: &str) -> Result<Ending, Setback> {
        let mut changes = self.tasks.store.changes(&[Topic::Tasks, Topic::Cards, Topic::Settings]);
        self.meter.count_turn();
        self.write(|_| Ok(())).await?;
        agent.prompt(text);
        self.take_up_changes(agent).await?;
        let (mut heard_at, mut held) = (Instant::now(), workspace.connections.waiting.subscribe());
        let mut was_working = true;
        loop {
            let (now, working) = (Instant::now(), self.waiting.is_empty() && *held.borrow_and_update() == 0);
            if mem::replace(&mut was_working, working) != working {
                (heard_at, self.park_at) = (now, self.park_at.or(Some(now + self.patience())).filter(|_| !working));
            }
            if working != self.meter.is_running() {
                self.set_working(working).await?;
            }
            self.check_limits()?;
            heard_at = if working { heard_at } else { now };
            let time_is_up = (now + self.meter.time_left(now)).min(heard_at + SILENCE_LIMIT);
            tokio::select! {
                event = agent.next() => match event.map_err(setback)? {
                    AgentEvent::TurnEnded(ending) => return self.withdraw_requests().await.map(|()| ending),
                    event => {
                        self.take(agent, workspace, event).await?;
                        heard_at = Instant::now();
                    }
                },
                _ = changes.next() => {
                    self.take_up_changes(agent).await?;
                    heard_at = if working { heard_at } else { Instant::now() };
                }
                _ = held.changed() => {}
                () = tokio::time::sleep_until(self.park_at.unwrap_or(now).into()), if self.park_at.is_some() => {
                    self.park_at = None;
                    self.tell(AgentNews::Unanswered).await?;
                }
                () = tokio::time::sleep_until(time_is_up.into()), if working => if heard_at.elapsed() >= SILENCE_LIMIT {
                    return Err(Setback::Failed(Reason::AgentSilent));
                },
            }
        }
    }

    /// Pages are told, so that their clocks run and stop with it.
    async fn set_working(&mut self, is_working: bool) -> Result<()> {
        self.meter.set_running(is_working, Instant::now());
        self.write(|_| Ok(())).await.map(|()| self.tasks.store.announce(Topic::Tasks))
    }

    fn patience(&self) -> Duration {
        Duration::from_secs_f64(self.tasks.settings.get().params.approval_wait_seconds)
    }

    fn check_limits(&self) -> Result<(), Setback> {
        self.meter.tripped(Instant::now()).map_or(Ok(()), |limit| Err(Setback::Blocked(limit)))?;
        self.tasks
            .may_spend_on_agent(&self.chosen)
            .map_err(|error| Setback::Blocked(Reason::OverBudget { message: error.message }))
    }

    async fn take(&mut self, agent: &mut Agent, workspace: &Workspace, event: AgentEvent) -> Result<(), Setback> {
        match event {
            AgentEvent::Asks(request, action) => self.rule(agent, workspace, request, action).await?,
            AgentEvent::ActedUnasked(action) => return Err(self.report_unasked(&action).await?),
            AgentEvent::Said(text) => {
                for words in [&mut self.saying, &mut self.said] {
                    words.push_str(&text);
                    words.drain(..words.ceil_char_boundary(words.len().saturating_sub(KEPT_WORDS)));
                }
            }
            AgentEvent::Session(id) => self.tell(AgentNews::Session(self.chosen.conversation_key(), id)).await?,
            AgentEvent::Served(model) => self.check_model(&model)?,
            AgentEvent::Used(usage) => {
                self.meter.count_usage(usage);
                self.reported_usage = true;
                self.tasks.charge_for_agent(&self.chosen, self.purpose(), Some(usage)).await?;
            }
            AgentEvent::Planned(steps) => self.log(LogKind::Plan, plan_lines(&steps)).await?,
            AgentEvent::Printed(output) => {
                let plain = output.split_inclusive('\n').flat_map(anstream::adapter::strip_str);
                self.log(LogKind::Output, plain.collect()).await?;
            }
            AgentEvent::LimitResets(second) => self.limit_resets = Timestamp::from_second(second).ok(),
            AgentEvent::TurnEnded(_) => {}
        }
        Ok(())
    }

    async fn log(&mut self, kind: LogKind, text: String) -> Result<()> {
        let task = self.task.id.clone();
        if text.trim().is_empty() {
            Ok(())
        } else {
            self.write(move |tx| table::log(tx, &task, kind, text.trim_end())).await
        }
    }

    fn purpose(&self) -> Purpose {
        let (project, task) = (Some(self.task.pack.project.clone()), Some(self.task.id.clone()));
        Purpose { slot: Slot::Dev, project, task, job: None }
    }

    /// An alias such as "opus" is part of the name that is served.
    fn check_model(&self, served: &str) -> Result<(), Setback> {
        let wanted =
            self.chosen.model.as_deref().unwrap_or_default().split('[').next().unwrap_or_default().to_lowercase();
        if served.to_lowercase().contains(&wanted) || ANY_MODEL.contains(&wanted.as_str()) {
            return Ok(());
        }
        Err(Setback::Blocked(Reason::OtherModel { served: served.to_owned(), wanted }))
    }

    async fn take_up_changes(&mut self, agent: &mut Agent) -> Result<(), Setback> {
        let task = self.tasks.task(self.task.id.clone()).await?;
        if task.work.consents.amendments != self.task.work.consents.amendments {
            self.gate = gate(&task, self.has_boundary);
        }
        let news = task.work.agent.new_instructions().to_vec();
        self.task = task;
        if !news.is_empty() {
            self.tell(AgentNews::RequestsWithdrawn).await?;
            // Before the refusals, which would let the agent take its next step without it.
            agent.steer(&prompt::steering(&news));
            self.tell(AgentNews::Told(news.len())).await?;
        }
        for (card, request, mut graded) in mem::take(&mut self.waiting) {
            // A file that is caught half saved must not end a task that is only waiting.
            graded.policy = self.policy().await.unwrap_or(graded.policy);
            let answered = move |tx: &Tx<'_>| Ok((graded.after_answer(tx, &card)?, card, graded));
            match self.tasks.store.write(answered).await? {
                (Some(reply), _, graded) => self.act_on(reply, agent, request, graded),
                (None, card, graded) => self.waiting.push((card, request, graded)),
            }
        }
        Ok(())
    }

    /// A request dies with its turn. Answered later, its id could belong to another request.
    async fn withdraw_requests(&mut self) -> Result<(), Setback> {
        self.tell(AgentNews::RequestsWithdrawn).await?;
        (self.waiting, self.park_at) = Default::default();
        self.said.push_str("\n\n");
        Ok(())
    }

    /// What has been said and spent goes into the same transaction.
    async fn write<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Tx<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (task, saying, spent) =
            (self.task.id.clone(), mem::take(&mut self.saying), self.meter.spent(Instant::now()));
        let is_working = self.meter.is_running();
        let all = move |tx: &Tx<'_>| {
            let spent = Spent { working_since: is_working.then_some(tx.now), ..spent };
            if !saying.trim().is_empty() {
                table::log(tx, &task, LogKind::Said, saying.trim())?;
            }
            table::record_spent(tx, &task, spent).and_then(|()| work(tx))
        };
        self.tasks.store.write(all).await
    }
}

fn setback(error: AgentError) -> Setback {
    match error {
        AgentError::Limited(text) => Setback::Blocked(Reason::UsageLimit { text }),
        error => Setback::Failed(Reason::AgentFailed { text: error.to_string() }),
    }
}
