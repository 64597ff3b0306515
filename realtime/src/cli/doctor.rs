//! `doctor`: what this machine has, and how each slot stands. It works with or without a running daemon.

use std::{collections::BTreeMap, process::ExitCode, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::json;
use wilco_brain::Brain;
use wilco_daemon::{
    Daemon,
    audit::Actor,
    self_checks::{CheckRunState, ModelsView, SelfChecks},
    settings::Settings,
    supply::{
        CheckOutcome, CliModels, FoundCli, FoundEndpoint, Inventory, InventoryRequest, SelfCheck, SlotState, SlotStatus,
    },
    trial::Trial,
};
use wilco_model::{TaskState, word_for};
use wilco_pipeline::engines::{Kernel, meaning};

use super::{Context, client::Client, remark, section};
use crate::{
    voice::{Loader, how_to_take},
    wire::SpeechModels,
};

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Args)]
pub struct Doctor {
    /// Also look for Ollama and llama.cpp on this machine
    #[arg(long)]
    local: bool,
    /// Ask each endpoint that has its key, and each CLI that is logged in, for its models
    #[arg(long)]
    models: bool,
    /// Make one real call for each slot that is set. An API bills for it
    #[arg(long)]
    check: bool,
    /// Run one tiny real task with your coding agent, in a scratch repository. Its vendor bills for it
    #[arg(long)]
    task: bool,
}

enum Patient {
    Running(Client),
    Stopped(Box<Daemon>, Box<SelfChecks>),
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Listed {
    Models(Vec<String>),
    Error(String),
}

impl Patient {
    async fn inventory(&self, request: InventoryRequest) -> Result<Inventory> {
        match self {
            Self::Running(client) => client.post(&["models", "inventory"], &request).await,
            Self::Stopped(daemon, _) => Ok(daemon.inventory(request).await?),
        }
    }

    async fn models(&self, cli: &str) -> Listed {
        let listed: Result<CliModels> = match self {
            Self::Running(client) => client.post(&["models", "clis", cli], &()).await,
            Self::Stopped(daemon, _) => daemon.supplies.cli_models(cli).await.map_err(Into::into),
        };
        listed.map_or_else(|error| Listed::Error(error.to_string()), |listed| Listed::Models(listed.models))
    }

    async fn view(&self) -> Result<ModelsView> {
        match self {
            Self::Running(client) => client.get(&["models"]).await,
            Self::Stopped(_, checks) => Ok(checks.view(None).await?),
        }
    }

    async fn try_a_task(&self) -> Result<Trial> {
        remark("Running one tiny task with your coding agent. It takes about a minute.\n");
        let daemon = match self {
            Self::Running(client) => return client.post(&["agents", "trial"], &()).await,
            Self::Stopped(daemon, _) => daemon,
        };
        let would_run = |state| matches!(state, TaskState::Queued | TaskState::Running | TaskState::Merging);
        let is_idle = !daemon.tasks.tasks().await?.iter().any(|task| would_run(task.state));
        ensure!(is_idle, "other tasks are waiting to go on. Start Wilco with `wilco up`, then run this again");
        let (ended, has_ended) = tokio::sync::oneshot::channel::<()>();
        let trial = async {
            let _ended = ended;
            daemon.try_a_task(Actor::user("cli")).await
        };
        Ok(tokio::join!(trial, daemon.tasks.run_tasks(async { drop(has_ended.await) })).0?)
    }

    /// Reports each slot on standard error as it ends.
    async fn check(&self) -> Result<ModelsView> {
        let mut view: ModelsView = match self {
            Self::Running(client) => client.post(&["models", "check"], &()).await?,
            Self::Stopped(_, checks) => checks.begin(None, Actor::user("cli")).await?,
        };
        let mut told = Vec::new();
        while let Some(run) = &view.run {
            for slot in &run.slots {
                let line = format!(
                    "{}, {}: {}",
                    word_for(&slot.slot),
                    slot.title,
                    slot.check.as_ref().map_or("checking".into(), outcome)
                );
                if !told.contains(&line) {
                    remark(format!("{line}\n"));
                    told.push(line);
                }
            }
            if run.state != CheckRunState::Running {
                break;
            }
            tokio::time::sleep(LOOK_EVERY).await;
            view = self.view().await?;
        }
        Ok(view)
    }
}

fn outcome(check: &SelfCheck) -> String {
    match (check.outcome, check.problem.as_deref().unwrap_or_default()) {
        (CheckOutcome::Passed, remark) => {
            format!("passed in {:.1} s. {remark}", f64::from(check.ms) / 1000.0).trim_end_matches(['.', ' ']).into()
        }
        (CheckOutcome::Limited, problem) => format!("at a limit. {problem}"),
        (CheckOutcome::Failed, problem) => format!("failed. {problem}"),
    }
}

fn steps(trial: &Trial) -> Vec<String> {
    let failed = trial.failure.iter().map(|it| format!("{}: failed. {}\n  {}", it.step.in_words(), it.problem, it.fix));
    trial.passed.iter().map(|step| format!("{}: works", step.in_words())).chain(failed).collect()
}

fn speech(Kernel { name, is_fast }: &Kernel) -> String {
    match (is_fast, cfg!(debug_assertions)) {
        (true, false) => format!("The fast path is compiled in, and in use ({name})."),
        (true, true) => format!("The fast path is compiled in ({name}), but this is a debug build. Use `make build`."),
        (false, _) => format!("This processor has no AVX2, so speech is slow ({name}). Use a remote engine, or type."),
    }
}

fn slot(status: &SlotStatus) -> String {
    let why = status.reason.map(|reason| reason.in_words()).unwrap_or_default();
    let parts = [
        status.title.clone(),
        match status.state {
            SlotState::Active => status.slow.then(|| "slow mode".into()),
            SlotState::Unset if status.title.is_none() => Some("not set".into()),
            SlotState::Unset => Some(format!("not in use: {why}")),
            SlotState::FallbackDialog => Some(format!("the dialog model stands in: {why}")),
            SlotState::Unarmed => Some(format!("unarmed: {why}")),
        },
        status.subscription.then(|| "within a subscription".into()),
        status.check.as_ref().map(|check| format!("self-check {}", outcome(check))),
    ];
    format!("{:10} {}", word_for(&status.slot), parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
}

fn cli(found: &FoundCli) -> String {
    let state = match found.login.as_ref().map(word_for).as_deref() {
        None => "not installed",
        Some("subscription") => "logged in with a subscription",
        Some("key") => "logged in with an API key, which is billed",
        Some("logged_out") => "not logged in",
        Some(_) => "installed; a self-check shows whether it is logged in",
    };
    let untried = if found.tested_with.is_none() { " (untried)" } else { "" };
    format!(
        "{}{untried}: {state}{}",
        found.title,
        found.fix.as_ref().map(|fix| format!(". Run: {fix}")).unwrap_or_default()
    )
}

fn uncaged(title: &String) -> String {
    format!("{title}: installed, but it cannot be a model, since its tools cannot be proven to be off")
}

fn models((cli, listed): (&&String, &Listed)) -> String {
    match listed {
        Listed::Models(models) if models.is_empty() => format!("{cli}: it names none"),
        Listed::Models(models) => format!("{cli}: {}", models.join(", ")),
        Listed::Error(error) => format!("{cli}: {error}"),
    }
}

fn endpoint(found: &FoundEndpoint) -> String {
    let state = match &found.endpoint.key {
        Some(key) => format!("{key} is {}", if found.ready { "set" } else { "not set" }),
        None if found.models.is_empty() => format!("at {}, with no key", found.endpoint.base_url),
        None => format!("running at {}, with {}", found.endpoint.base_url, found.models.join(", ")),
    };
    let suggested =
        Vec::from_iter(found.suggested.iter().map(|(slot, model)| format!("{model} for {}", word_for(slot))));
    match &found.problem {
        Some(problem) => format!("{}: {state}. {problem}", found.title),
        None if found.endpoint.key.is_none() || suggested.is_empty() => format!("{}: {state}", found.title),
        None => format!("{}: {state}. Of its {} models, try {}", found.title, found.models.len(), suggested.join(", ")),
    }
}

impl Doctor {
    /// Exits 1 if the settings are invalid, or a check that was asked for did not pass.
    pub async fn run(self, context: &Context) -> Result<ExitCode> {
        let patient = match Client::connect(&context.home).await {
            Ok(client) => Patient::Running(client),
            Err(_) => {
                let daemon = context.open_daemon()?;
                Patient::Stopped(
                    daemon.clone().into(),
                    daemon.self_checks(Arc::new(Brain::new(daemon.brain_access()))).into(),
                )
            }
        };
        let settings = Settings::load(&context.home);
        let loader = Loader::new(&settings)?;
        let SpeechModels { recogniser, voice, offer, recognisers, voices, .. } = loader.models(&settings).await;
        let mut in_use = Vec::new();
        for (job, name) in [("Recognition", &*recogniser), ("Voice", &voice), ("Understanding", meaning::NAME)] {
            let missing = if loader.factory.has(name).await {
                ""
            } else {
                ", which is not downloaded yet. Run `wilco models pull`"
            };
            let is_slow = recognisers.iter().chain(&voices).any(|model| model.name == name && !model.is_fast_enough);
            let slow = if is_slow {
                ". This machine cannot keep up with it, so expect pauses, or use a remote engine"
            } else {
                ""
            };
            in_use.push(format!("{job}: {name}{missing}{slow}"));
        }
        let Settings { problem, warnings, .. } = settings;
        let (problem, inventory) = (
            problem.map(|problem| problem.message),
            patient.inventory(InventoryRequest { local: self.local, offline: !self.models }).await?,
        );
        let kernel = Kernel::in_use();
        let view = if self.check && problem.is_none() { patient.check().await? } else { patient.view().await? };
        let trial = if self.task && problem.is_none() { Some(patient.try_a_task().await?) } else { None };
        let mut listed = BTreeMap::new();
        for found in inventory.clis.iter().filter(|found| self.models && found.may_work()) {
            listed.insert(&found.name, patient.models(&found.name).await);
        }
        let found_locally = inventory
            .endpoints
            .iter()
            .any(|found| found.endpoint.server.is_some() && found.endpoint.key.is_none() && !found.models.is_empty());
        let hints = [
            (
                view.choice.models.dialog.is_none(),
                "Choose models on the console's Models page. Notes and tasks work without one.",
            ),
            (!self.local, "`wilco doctor --local` looks for Ollama and llama.cpp."),
            (self.local && !found_locally, "Neither Ollama nor llama.cpp is running here with a model."),
            (!self.models, "`wilco doctor --models` asks each endpoint and CLI for its models."),
            (!self.check, "`wilco doctor --check` makes one real call for each slot."),
            (!self.task, "`wilco doctor --task` runs one tiny task with your coding agent."),
        ];
        let text = [
            section("Settings", problem.iter().chain(&warnings)),
            section("Speech", [speech(&kernel)].into_iter().chain(in_use).chain(offer.as_ref().map(how_to_take))),
            section("Slots", view.slots.iter().map(slot)),
            section("Command-line tools", inventory.clis.iter().map(cli).chain(inventory.uncaged.iter().map(uncaged))),
            section("Their models", listed.iter().map(models)),
            section("Endpoints", inventory.endpoints.iter().map(endpoint)),
            section("A tiny task", trial.iter().flat_map(steps)),
            section("Next", hints.iter().filter(|(applies, _)| *applies).map(|(_, hint)| hint)),
        ];
        let failed = problem.is_some()
            || trial.as_ref().is_some_and(|trial| trial.failure.is_some())
            || (self.check && view.run.as_ref().is_some_and(|run| run.state == CheckRunState::Failed));
        context.print(
            &json!({
                "settings_error": problem,
                "settings_warnings": warnings,
                "speech": {"fast_path": kernel.is_fast, "kernel": kernel.name, "recogniser": recogniser, "voice": voice, "offer": offer},
                "slots": view.slots,
                "clis": inventory.clis,
                "uncaged": inventory.uncaged,
                "cli_models": listed,
                "endpoints": inventory.endpoints,
                "task": trial,
            }),
            text.concat(),
        )?;
        Ok(ExitCode::from(u8::from(failed)))
    }
}
