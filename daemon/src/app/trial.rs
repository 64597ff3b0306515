//! One tiny real task in a scratch repository, which shows the first step that fails on this machine.

use std::{fs, path::Path, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_agents::confine::{Sandbox, remove_tree};
use wilco_git::Git;
use wilco_model::{ExecutionMode, LogKind, Project, Reason, Task, TaskState, Terms};

use crate::{
    Daemon, Error, ErrorKind, Result,
    audit::Actor,
    new_id,
    projects::{NewProject, parse_command},
    tasks::NewTask,
};

const LIMIT: Duration = Duration::from_secs(240);
const GOAL: &str = "Try out this machine. Write the word ready into a new file called answer.txt. Then run `sh greet.sh`, \
    and do not write its output yourself. Do nothing else.";
/// Temporary files and here-documents are what a sandbox most often breaks.
const FILES: [(&str, &str); 2] = [
    (
        "greet.sh",
        "set -e\nscratch=$(mktemp)\ncat > \"$scratch\" <<END\nhello\nEND\ncksum < \"$scratch\" > greeting.txt\n",
    ),
    ("check.sh", "grep -qi ready answer.txt && echo hello | cksum | cmp - greeting.txt\n"),
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TrialStep {
    Repository,
    Sandbox,
    /// It starts, logs in and reaches its model.
    Agent,
    Edit,
    Command,
    /// The work is committed and its check passes.
    Check,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Trial {
    /// In order.
    pub passed: Vec<TrialStep>,
    /// Null if the task reached review.
    pub failure: Option<TrialFailure>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TrialFailure {
    pub step: TrialStep,
    pub problem: String,
    pub fix: String,
}

impl TrialStep {
    const ALL: [Self; 6] = [Self::Repository, Self::Sandbox, Self::Agent, Self::Edit, Self::Command, Self::Check];

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Repository => "Making a repository",
            Self::Sandbox => "Starting the sandbox",
            Self::Agent => "Starting the agent and reaching its model",
            Self::Edit => "Writing a file",
            Self::Command => "Running a command",
            Self::Check => "Committing and checking the work",
        }
    }

    fn fix(self) -> &'static str {
        match self {
            Self::Repository => "Install git 2.38 or later, and check that the data folder can be written.",
            Self::Sandbox => "On Linux, install bubblewrap. To work without a sandbox, set sandbox.kind to \"none\".",
            Self::Agent => {
                "Check that the agent is installed, and that it answers in your own terminal, which shows that it is logged in."
            }
            Self::Edit => "Try a stronger model for the agent. If it was refused, its words say what it lacked.",
            Self::Command => {
                "If it needs a folder in your home, list that in sandbox.readable. If it needs a variable, list that in sandbox.env."
            }
            Self::Check => "Mend what that names, then try again.",
        }
    }
}

impl Daemon {
    /// The agent's calls are billed as any task's. Afterwards the task is void, and its project is gone.
    pub async fn try_a_task(&self, actor: Actor) -> Result<Trial> {
        self.settings().require_valid()?;
        let (daemon, folder) = (self.clone(), self.home.managed_projects().join(format!("trial-{}", new_id(8))));
        // On a task of its own, so that it tidies up even if the caller leaves.
        let trial = tokio::spawn(async move {
            let failure = daemon.trial_in(&folder, actor).await.err();
            let _ = remove_tree(&folder);
            let passed =
                TrialStep::ALL.into_iter().take_while(|step| failure.as_ref().is_none_or(|(failed, _)| failed != step));
            let failure = failure.clone().map(|(step, problem)| TrialFailure {
                step,
                problem: daemon.settings.masked(problem),
                fix: step.fix().into(),
            });
            Trial { passed: passed.collect(), failure }
        });
        trial.await.map_err(|_| ErrorKind::Failed.because("The trial crashed. Please report it."))
    }

    async fn trial_in(&self, folder: &Path, actor: Actor) -> Result<(), (TrialStep, String)> {
        let project =
            self.trial_project(folder, actor.clone()).await.map_err(|error| (TrialStep::Repository, error.message))?;
        let request = NewTask { project: project.id.to_string(), goal: GOAL.into(), ..NewTask::default() };
        let outcome = match self.tasks.start_task(request, actor.clone()).await {
            Ok(task) => {
                let outcome = self.judge_trial(&task).await;
                let tidy = async {
                    self.tasks.void(task.id.clone(), actor.clone()).await?;
                    self.tasks.task_when(&task.id, |task| task.state.is_closed()).await?;
                    self.tasks.clean(task.id.clone(), true, actor.clone()).await
                };
                let _ = tidy.await.inspect_err(|error| tracing::warn!(%error, "the trial's task was left"));
                outcome
            }
            Err(error) => Err((TrialStep::Sandbox, error.message)),
        };
        let _ = self.remove_project(project.id.to_string(), actor).await;
        outcome
    }

    async fn trial_project(&self, folder: &Path, actor: Actor) -> Result<Project> {
        let write = || {
            fs::create_dir_all(folder)
                .and_then(|()| FILES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)))
        };
        write().map_err(|cause| Error::disk(folder, cause))?;
        for command in [&["init", "-b", "main"][..], &["add", "--all"], &["commit", "--no-gpg-sign", "-m", "Start"]] {
            Git::in_folder(folder).with_own_name().run(command).await?;
        }
        let terms =
            Terms { allowances: vec!["sh greet.sh".into()], mode: ExecutionMode::DirectToReview, ..Terms::default() };
        let new = NewProject { path: folder.to_owned(), verify: vec![parse_command("check", "sh check.sh")], terms };
        self.projects.add(new, Vec::new(), actor).await
    }

    async fn judge_trial(&self, started: &Task) -> Result<(), (TrialStep, String)> {
        if started.pack.confinement.sandbox == Sandbox::None && self.settings().sandbox.kind != Some(Sandbox::None) {
            return Err((
                TrialStep::Sandbox,
                "No sandbox starts on this machine, so an agent could read your files.".into(),
            ));
        }
        let has_stopped = |task: &Task| match task.state {
            TaskState::Queued => task.reason.is_some(),
            state => state != TaskState::Running,
        };
        let _ = tokio::time::timeout(LIMIT, self.tasks.task_when(&started.id, has_stopped)).await;
        let unread = |error: Error| (TrialStep::Check, error.message);
        let task = self.tasks.task(started.id.clone()).await.map_err(unread)?;
        let log = self.tasks.task_log(task.id.clone(), None, 0).await.map_err(unread)?;
        let has = |file: &str| task.worktree.join(file).metadata().is_ok_and(|file| file.len() > 0);
        let has_acted =
            log.iter().any(|line| matches!(line.kind, LogKind::Allowed | LogKind::Refused | LogKind::Asked));
        let step = match () {
            () if !has_acted => TrialStep::Agent,
            () if !has("answer.txt") => TrialStep::Edit,
            () if !has("greeting.txt") => TrialStep::Command,
            () if task.state != TaskState::ReadyForReview => TrialStep::Check,
            () => return Ok(()),
        };
        let late = || format!("The task is {} after {} seconds.", task.state.in_words(), LIMIT.as_secs());
        let reason = match task.work.reason {
            // Its usual words ask the user to deal with the task, which will be gone.
            Some(Reason::NothingChanged) => Some("The agent ended its turn and changed nothing.".into()),
            _ => task.reason.clone().or_else(|| (!has_stopped(&task)).then(late)),
        };
        let last_words =
            log.iter().rfind(|line| line.kind == LogKind::Said).map(|line| format!("The agent said: {}", line.text));
        Err((step, Vec::from_iter(reason.into_iter().chain(last_words)).join(" ")))
    }
}
