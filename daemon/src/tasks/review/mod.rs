//! The evidence for a task, and the user's answers to it.

mod comments;
mod criteria;
pub(super) mod sections;
pub(super) mod weakened;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_git as git;
use wilco_model::{
    AgentDecision, Comment, FileDiff, Order, Project, ProjectKind, Proof, Round, Step, Task, TaskId, TaskState,
    TestWarning, VerifyResult,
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
    /// Those that are not sent yet. Each is where its line now is, as are those of the rounds.
    pub comments: Vec<Comment>,
    /// Those that were sent back, oldest first.
    pub rounds: Vec<Round>,
    /// For writing only.
    pub sections: Vec<Section>,
    pub merge_command: String,
}

/// Which patches a review comes with.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReviewQuery {
    /// Generated and long patches are left out, for a page that fetches them when they are opened.
    pub lean: bool,
    /// Only what changed after that round was sent back.
    pub since: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct FileQuery {
    pub path: String,
    /// Its name before, or `path` again if it has no other. That spares a search of the whole change.
    pub old_path: Option<String>,
    /// Only what changed after that round was sent back.
    pub since: Option<u32>,
    /// With every line of the file, in one hunk.
    #[serde(default)]
    pub whole: bool,
}

/// The base and the commit of its work, unless there is none to read.
fn span(task: &Task) -> Option<(String, String)> {
    task.work
        .checkout
        .base
        .clone()
        .zip(task.commit.clone())
        .filter(|_| !task.cleaned || task.state == TaskState::TaskDone)
}

/// An earlier round's work as it would be on today's base, so that what the target has brought in is no change. A
/// conflict is in it with its markers, which shows how it was resolved.
async fn work_of_round(task: &Task, project: &Project, round: u32, base: &str) -> Result<String> {
    let sent_back = task.work.remarks.rounds.iter().find(|it| it.round == round);
    let missing = || ErrorKind::NotFound.because(format!("No work was sent back in round {round}. Choose another."));
    let (then, commit) = sent_back.and_then(|it| it.base.clone().zip(it.commit.clone())).ok_or_else(missing)?;
    match then == base {
        true => Ok(commit),
        false => Ok(git::TreeChange::new(&project.path, &then, &commit).onto(base, &task.pack.target).await?.tree),
    }
}

impl Tasks {
    /// Long patches are cut short. [`Self::changed_file`] has each whole.
    pub async fn review(&self, id: TaskId) -> Result<Review> {
        self.review_with(id, ReviewQuery::default()).await
    }

    pub async fn review_with(&self, id: TaskId, ReviewQuery { lean, since }: ReviewQuery) -> Result<Review> {
        let mut review = self.whole_review(id).await?;
        self.find_overlaps(std::slice::from_mut(&mut review.task)).await?;
        if since.is_some() && review.problem.is_none() {
            review.files = self.compare(&review.task, since, git::diff).await?;
        }
        if lean {
            git::fold(&mut review.files)
        } else {
            git::abridge(&mut review.files)
        }
        Ok(review)
    }

    pub async fn changed_file(&self, id: TaskId, query: FileQuery) -> Result<FileDiff> {
        let missing = ErrorKind::NotFound
            .because(format!("The task did not change {:?}. Its review lists the files.", query.path));
        self.compare_file(&self.task(id).await?, query).await?.ok_or(missing)
    }

    async fn compare_file(
        &self,
        task: &Task,
        FileQuery { path, old_path, since, whole }: FileQuery,
    ) -> Result<Option<FileDiff>> {
        let choice = git::FileChoice { path, old_path, whole };
        self.compare(task, since, move |r, from, to| git::diff_of(r, from, to, choice)).await
    }

    /// Runs `compare` on its base, or on the work of the round `since`, and its commit.
    async fn compare<T: Default + Send + 'static>(
        &self,
        task: &Task,
        since: Option<u32>,
        compare: impl FnOnce(&git::Repository, &str, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Some((mut from, commit)) = span(task) else { return Ok(T::default()) };
        let project = projects::named(&self.store, &task.pack.project).await?;
        if project.missing {
            return Err(project.gone());
        }
        if let Some(round) = since {
            from = work_of_round(task, &project, round, &from).await?;
        }
        git::read(&project.path, move |r| compare(r, &from, &commit)).await
    }

    pub(super) async fn whole_review(&self, id: TaskId) -> Result<Review> {
        let task = self.task(id).await?;
        let (project, is_writing) =
            (projects::named(&self.store, &task.pack.project).await?, task.pack.kind == ProjectKind::Writing);
        let mut remarks = task.work.remarks.clone();
        let read = move |r: &git::Repository, base: &str, commit: &str| {
            let files = git::diff(r, base, commit)?;
            let sections = if is_writing { sections::of(r, &files, base, commit) } else { Vec::new() };
            let sent = remarks.rounds.iter_mut().flat_map(|round| &mut round.comments);
            comments::place(r, sent.chain(&mut remarks.comments), &files, [base, commit]);
            Ok((files, sections, Some(remarks)))
        };
        let read = self.compare(&task, None, read).await;
        // Git may have collected the commit of a branch that was cleaned away.
        let problem = read.as_ref().err().filter(|_| !task.cleaned).map(|error| error.message.clone());
        let ((files, mut sections, remarks), work) = (read.unwrap_or_default(), &task.work);
        let remarks = remarks.unwrap_or_else(|| work.remarks.clone());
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
            comments: remarks.comments,
            rounds: remarks.rounds,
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
        let message = format!("{} has moved since it was verified. Have the task verified again.", task.branch);
        return Err(ErrorKind::Conflict.because(message).with_command(format!("wilco task verify {}", task.id)));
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
