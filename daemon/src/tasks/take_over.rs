//! The user goes on with a task by hand, outside the sandbox, and brings it back to review.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_agents::AgentSession;
use wilco_gate::{in_user_home, is_controlling_path, is_secret_path};
use wilco_git as git;
use wilco_git::Worktree;
use wilco_model::{Project, Reason, Task, TaskId};

use super::{
    Tasks,
    confinement::AGENT_STATE,
    locate_worktree,
    machine::{Command, Event},
    progress::touched_files,
    runner::IgnoredFiles,
};
use crate::{Error, ErrorKind, Result, audit::Actor, blocking, projects, settings::AgentSettings};

/// Gemini CLI puts only so much of a conversation's id into the name of its file.
const SHORT_ID: usize = 8;
const MOST_FILES_NAMED: usize = 5;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TakeOver {
    pub worktree: PathBuf,
    /// The settings of an editor, an agent or git that the task changed, ignored ones too. They can run programs as the user.
    pub changed_settings: Vec<String>,
    /// Taking it over stops it.
    pub is_at_work: bool,
    /// Why the agent's conversation cannot be resumed.
    pub cannot_resume: Option<String>,
}

/// To be run in the worktree, with the variables that the agent has in the settings.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ResumeCommand {
    pub agent: Option<String>,
    pub argv: Vec<String>,
    pub env: BTreeMap<String, String>,
}

fn require_worktree(task: &Task) -> Result<&str> {
    let is_ready = task.work.checkout.prepared && !task.cleaned && task.worktree.exists();
    let missing =
        || ErrorKind::Conflict.because("The task has no worktree that is set up. Wait for it to start, or retry it.");
    task.work.checkout.base.as_deref().filter(|_| is_ready).ok_or_else(missing)
}

fn is_at_work(task: &Task) -> bool {
    task.state.is_under_way() || task.has_agent()
}

/// The agent could write all of `from`, so only the plain files of this one conversation leave it.
fn copy_conversation(from: &Path, to: &Path, id: &str) -> io::Result<()> {
    let is_its = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.contains(&id[..SHORT_ID]) && [".json", ".jsonl"].iter().any(|ending| name.ends_with(ending))
    };
    let files = ignore::WalkBuilder::new(from).standard_filters(false).build().flatten();
    for file in files.filter(|it| it.file_type().is_some_and(|kind| kind.is_file()) && is_its(it.path())) {
        let place = to.join(file.path().strip_prefix(from).map_err(io::Error::other)?);
        let changed_at = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        // What the user has said there since is not overwritten.
        if changed_at(&place) < changed_at(file.path()) {
            fs::create_dir_all(place.parent().unwrap_or(to)).and_then(|()| fs::copy(file.path(), &place))?;
        }
    }
    Ok(())
}

impl Tasks {
    /// Changes nothing.
    pub async fn look_before_taking_over(&self, id: TaskId) -> Result<TakeOver> {
        let task = self.task(id).await?;
        let (base, project) = (require_worktree(&task)?, projects::named(&self.store, &task.pack.project).await?);
        let worktree = locate_worktree(&task, &project, base).await?;
        let mut files = touched_files(&task, &project, false).await?;
        files.extend([worktree.changed().await?, worktree.ignored().await?].concat());
        // A shell or an agent loads `.envrc` and `.env` by itself.
        let is_loaded = |file: &str| {
            file.rsplit('/').next().is_some_and(|name| name.starts_with(".env") && is_secret_path(name.as_ref()))
        };
        files.retain(|file| {
            (is_controlling_path(file.as_ref()) || is_loaded(file)) && !is_as_copied(&task, &project, file)
        });
        Ok(TakeOver {
            changed_settings: files.into_iter().collect(),
            is_at_work: is_at_work(&task),
            cannot_resume: self.conversation(&task).err().map(|error| error.message),
            worktree: task.worktree,
        })
    }

    /// Returns once nothing of Wilco's runs in the worktree, or would undo an edit there.
    pub async fn take_over(&self, id: TaskId, actor: Actor) -> Result<TakeOver> {
        let task = self.task(id.clone()).await?;
        let (base, was_shared) = (require_worktree(&task)?, task.work.checkout.is_shared);
        if is_at_work(&task) {
            self.command(id.clone(), Command::TakeOver, actor.clone()).await?;
            let task = self.task_when(&id, |task| task.work.run.is_none() || is_at_work(task)).await?;
            if task.work.checkout.verifying && !is_at_work(&task) {
                let project = projects::named(&self.store, &task.pack.project).await?;
                self.restore_worktree(&task.id, was_shared, &locate_worktree(&task, &project, base).await?).await?;
                let files = IgnoredFiles { worktree: task.worktree, folder: self.home.cell(&id) };
                blocking(move || files.bring_back_the_agents().map_err(|cause| Error::disk(&files.worktree, cause)))
                    .await?;
            }
        }
        self.command(id.clone(), Command::TakeOver, actor).await?;
        self.look_before_taking_over(id).await
    }

    /// Undoes what a check wrote. Where that cannot be told from what the user saved meanwhile, a copy is kept.
    pub(super) async fn restore_worktree(&self, id: &TaskId, is_shared: bool, worktree: &Worktree) -> Result<()> {
        if is_shared && let Some((mut commit, files)) = worktree.put_aside().await? {
            commit.truncate(12);
            let more = if files.len() > MOST_FILES_NAMED { ", …" } else { "" };
            let files = files[..files.len().min(MOST_FILES_NAMED)].join(", ") + more;
            self.tell(id, Event::Notice(Reason::PutAside { files, commit })).await?;
        }
        worktree.restore().await
    }

    fn conversation(&self, task: &Task) -> Result<(AgentSettings, String)> {
        let refusal = |cause: String| ErrorKind::Conflict.because(format!("{cause} Open the worktree instead."));
        let agent = self.agent_of(task).map_err(|reason| refusal(reason.to_string()))?;
        // The agent chose it, and it goes on a command line.
        let is_plain = |id: &str| {
            id.len() >= SHORT_ID
                && !id.starts_with('-')
                && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        match task.work.agent.session.clone().filter(|(key, id)| *key == agent.conversation_key() && is_plain(id)) {
            _ if agent.preset().resume.is_none() => Err(refusal(format!(
                "Wilco knows no way to resume {} without the repository's settings.",
                agent.title()
            ))),
            Some((_, id)) => Ok((agent, id)),
            None => Err(refusal("The agent has not begun a conversation.".into())),
        }
    }

    /// Copies the agent's conversation to where the user's own program looks for it.
    pub async fn prepare_to_resume(&self, id: TaskId) -> Result<ResumeCommand> {
        let task = self.task(id).await?;
        if is_at_work(&task) {
            return Err(ErrorKind::Conflict.because("The agent is still at work. Take the task over first."));
        }
        let ((agent, id), project) =
            (self.conversation(&task)?, projects::named(&self.store, &task.pack.project).await?);
        let folders = Vec::from_iter(agent.preset().state_folders(&self.home.cell(&task.id).join(AGENT_STATE)));
        let session = AgentSession {
            worktree: task.worktree,
            repository: project.path,
            resume: Some(id.clone()),
            confined: false,
        };
        let copy = move || {
            folders.iter().try_for_each(|link| {
                let theirs = in_user_home(&link.name);
                copy_conversation(&link.target, &theirs, &id).map_err(|cause| Error::disk(&theirs, cause))
            })
        };
        blocking(copy).await?;
        let resumption = agent.preset().resume.as_ref();
        let arguments = resumption.map(|it| it.arguments(&session)).unwrap_or_default();
        let env = resumption.map(|it| it.env.clone()).unwrap_or_default();
        let model = agent.preset().model_option(agent.model.as_deref());
        Ok(ResumeCommand { agent: agent.own_name, argv: [agent.command, model, arguments].concat(), env })
    }

    /// Commits and verifies the worktree as the user left it, with no agent.
    pub async fn verify_by_hand(&self, id: TaskId, actor: Actor) -> Result<Task> {
        let task = self.task(id).await?;
        let (base, project) =
            (require_worktree(&task)?.to_owned(), projects::named(&self.store, &task.pack.project).await?);
        locate_worktree(&task, &project, &base).await?.require_settled().await?;
        let (branch, target) = (task.branch.clone(), task.pack.target.clone());
        let base = git::read(&project.path, move |r| git::fork_point(r, &branch, &target, &base)).await?;
        self.command(task.id, Command::TakeBack { base }, actor).await
    }
}

fn is_as_copied(task: &Task, project: &Project, file: &str) -> bool {
    let read = |top: &Path| {
        top.join(file).symlink_metadata().ok().filter(|it| it.is_file()).and_then(|_| fs::read(top.join(file)).ok())
    };
    task.pack.copy.iter().any(|copied| copied == file) && read(&task.worktree) == read(&project.path)
}
