//! The evidence for a task, and the user's answers to it.

mod comments;
mod criteria;
pub(super) mod sections;
pub(super) mod weakened;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_git as git;
use wilco_model::{
    AgentDecision, Comment, FileDiff, Order, Project, ProjectKind, Proof, Step, Task, TaskId, TaskState, TestWarning,
    VerifyResult,
};

pub(super) use self::criteria::is_named_in;
pub use self::{
    criteria::{Basis, Criterion},
    sections::Section,
};
use super::{Tasks, machine::Event};
use crate::{ErrorKind, Result, audit::Actor, projects};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    pub task: Task,
    pub proof: Option<Proof>,
    pub criteria: Vec<Criterion>,
    pub files: Vec<FileDiff>,
    /// Why the repository could not be read, so that there are no files.
    pub problem: Option<String>,
    pub verify: Vec<VerifyResult>,
    /// The same checks on the untouched base.
    pub base_verify: Vec<VerifyResult>,
    pub test_warnings: Vec<TestWarning>,
    /// The changed files that control git, an editor, an agent or CI. They take effect on your machines, outside any sandbox.
    pub changed_settings: Vec<String>,
    /// The agent's own account, which nothing has checked.
    pub agent_said: String,
    /// The agent's, latest first.
    pub decisions: Vec<AgentDecision>,
    pub comments: Vec<Comment>,
    /// For writing only.
    pub sections: Vec<Section>,
    pub merge_command: String,
}

impl Tasks {
    /// Long patches are cut short. [`Self::changed_file`] has each whole.
    pub async fn review(&self, id: TaskId) -> Result<Review> {
        let mut review = self.whole_review(id).await?;
        self.find_overlaps(std::slice::from_mut(&mut review.task)).await?;
        git::abridge(&mut review.files);
        Ok(review)
    }

    pub async fn changed_file(&self, id: TaskId, path: &str) -> Result<FileDiff> {
        let Review { files, problem, .. } = self.whole_review(id).await?;
        let missing =
            || problem.unwrap_or_else(|| format!("The task did not change {path:?}. Its review lists the files."));
        files.into_iter().find(|file| file.path == path).ok_or_else(|| ErrorKind::NotFound.because(missing()))
    }

    pub(super) async fn whole_review(&self, id: TaskId) -> Result<Review> {
        let task = self.task(id).await?;
        let (project, is_writing) =
            (projects::named(&self.store, &task.pack.project).await?, task.pack.kind == ProjectKind::Writing);
        let read = match (task.work.checkout.base.clone(), task.commit.clone()) {
            (Some(base), Some(commit)) if !task.cleaned || task.state == TaskState::TaskDone => {
                let read = move |r: &wilco_git::Repository| {
                    let files = git::diff(r, &base, &commit)?;
                    let sections = if is_writing { sections::of(r, &files, &base, &commit) } else { Vec::new() };
                    Ok((files, sections))
                };
                match project.missing {
                    true => Err(project.gone()),
                    false => git::read(&project.path, read).await,
                }
            }
            _ => Ok(Default::default()),
        };
        // Git may have collected the commit of a branch that was cleaned away.
        let problem = read.as_ref().err().filter(|_| !task.cleaned).map(|error| error.message.clone());
        let (files, mut sections) = read.unwrap_or_default();
        let work = &task.work;
        sections.iter_mut().for_each(|s| s.ruling = work.remarks.rulings.get(&s.id).map(|ruled| ruled.ruling.clone()));
        let paths = files.iter().flat_map(|file| file.old_path.iter().chain([&file.path]));
        let changed_settings = paths.filter(|path| wilco_gate::is_controlling_path(path.as_ref())).cloned().collect();
        Ok(Review {
            changed_settings,
            proof: work.result.proof.clone(),
            criteria: criteria::arrange(&task.pack.acceptance, &files, &work.result.verify, &work.result.agent_said),
            files,
            problem,
            verify: work.result.verify.clone(),
            base_verify: work.result.base_verify.clone(),
            test_warnings: task.test_warnings(),
            agent_said: work.result.agent_said.clone(),
            decisions: work.result.decisions.clone(),
            comments: work.remarks.comments.clone(),
            sections,
            merge_command: merge_command(&task, &project),
            task,
        })
    }

    /// The task, if it could be approved as far as git is concerned.
    pub(crate) async fn task_to_approve(&self, id: TaskId) -> Result<Task> {
        let task = self.task(id).await?;
        task.state.require(Step::Approve)?;
        require_branch_in_place(&task, &projects::named(&self.store, &task.pack.project).await?).await.map(|()| task)
    }

    /// `reviewed` is the commit that the user was shown, if the caller knows it.
    pub async fn approve(&self, id: TaskId, reviewed: Option<String>, actor: Actor) -> Result<Task> {
        let task = self.task_to_approve(id).await?;
        self.order(task.id, Order::Approve { commit: reviewed.or(task.commit) }, actor).await
    }

    pub async fn request_changes(&self, id: TaskId, text: String, actor: Actor) -> Result<Task> {
        self.order(id, Order::Changes { text }, actor).await
    }

    /// They replace the round's own decisions, once, so that the screen shows what was spoken.
    pub(crate) async fn keep_distilled(&self, id: TaskId, round: u32, decisions: Vec<AgentDecision>) -> Result<Task> {
        self.tell(&id, Event::Distilled { round, decisions }).await
    }
}

pub(super) async fn require_branch_in_place(task: &Task, project: &Project) -> Result<()> {
    let branch = task.branch.clone();
    if task.commit != Some(git::read(&project.path, move |r| git::tip(r, &branch)).await?) {
        let message = format!("{} has moved since it was verified. Run `wilco task verify {}`.", task.branch, task.id);
        return Err(ErrorKind::Conflict.because(message));
    }
    Ok(())
}

pub(super) fn shell_word(text: &str) -> String {
    // Only a NUL cannot be quoted, and no path or branch holds one.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

fn merge_command(task: &Task, project: &Project) -> String {
    let (folder, target) = (shell_word(&project.path.to_string_lossy()), shell_word(&task.pack.target));
    format!("git -C {folder} switch {target} && git -C {folder} merge {}", task.branch)
}
