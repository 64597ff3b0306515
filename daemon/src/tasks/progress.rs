//! What a task has come to so far: the agent's plan, the files as they are, and the other tasks that touch them.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_agents::Progress;
use wilco_git as git;
use wilco_git::Repository;
use wilco_model::{FileDiff, Overlap, Project, Task, TaskId, on_one_line};

use super::{Tasks, locate_worktree, table};
use crate::{Result, projects};

const MARKS: [(&str, StepProgress); 3] =
    [("[ ] ", StepProgress::Pending), ("[>] ", StepProgress::Begun), ("[x] ", StepProgress::Finished)];

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TaskProgress {
    /// The agent's own, which nothing has checked. Empty if it has told of none.
    pub plan: Vec<PlanStep>,
    /// With what is not committed yet. Secrets are masked as in the log.
    pub files: Vec<FileDiff>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PlanStep {
    pub progress: StepProgress,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepProgress {
    Pending,
    Begun,
    Finished,
}

/// For the log.
pub(super) fn plan_lines(steps: &[(Progress, String)]) -> String {
    steps.iter().map(|(progress, text)| format!("{}{}\n", MARKS[*progress as usize].0, on_one_line(text))).collect()
}

fn plan_step(line: &str) -> Option<PlanStep> {
    MARKS
        .iter()
        .find_map(|(mark, progress)| Some(PlanStep { progress: *progress, text: line.strip_prefix(mark)?.to_owned() }))
}

/// The files that it has changed. With `on_disk`, also those that are not committed, unless a check may have written them.
pub(super) async fn touched_files(task: &Task, project: &Project, on_disk: bool) -> Result<BTreeSet<String>> {
    let checkout = &task.work.checkout;
    let Some(base) = checkout.base.clone().filter(|_| checkout.prepared && !checkout.cleaned) else {
        return Ok(BTreeSet::new());
    };
    let mut files = BTreeSet::new();
    if on_disk && !checkout.verifying && task.worktree.exists() {
        files.extend(locate_worktree(task, project, &base).await?.changed().await?);
    }
    // While a combination has yet to be committed, the branch is still on the old base.
    let (branch, is_on_its_base) = (task.branch.clone(), task.work.merge.combination.is_none());
    if is_on_its_base {
        files.extend(git::read(&project.path, move |r| git::changed_paths(r, &base, &git::tip(r, &branch)?)).await?);
    }
    Ok(files)
}

impl Tasks {
    pub async fn progress(&self, id: TaskId) -> Result<TaskProgress> {
        let task = self.task(id.clone()).await?;
        let plan = self.store.read(move |db| table::latest_plan(db, &id)).await?.unwrap_or_default();
        let (project, mut files) = (projects::named(&self.store, &task.pack.project).await?, Vec::new());
        if let Some(base) = task.work.checkout.base.clone().filter(|_| task.worktree.exists()) {
            let (paths, settings) = (touched_files(&task, &project, true).await?, self.settings.get());
            let compare = move |r: &Repository| {
                let mut files = git::diff_on_disk(r, &base, &task.worktree, paths.into_iter().collect())?;
                files
                    .iter_mut()
                    .for_each(|file| file.patch = settings.redactor.masked(std::mem::take(&mut file.patch)));
                git::abridge(&mut files);
                Ok(files)
            };
            files = git::read(&project.path, compare).await?;
        }
        Ok(TaskProgress { plan: plan.lines().filter_map(plan_step).collect(), files })
    }

    pub async fn task_with_overlaps(&self, id: TaskId) -> Result<Task> {
        let mut tasks = [self.task(id).await?];
        self.find_overlaps(&mut tasks).await.map(|()| tasks).map(|[task]| task)
    }

    /// Newest first.
    pub async fn tasks_with_overlaps(&self) -> Result<Vec<Task>> {
        let mut tasks = self.tasks().await?;
        self.find_overlaps(&mut tasks).await.map(|()| tasks)
    }

    pub(super) async fn find_overlaps(&self, wanted: &mut [Task]) -> Result<()> {
        let open = self.store.read(table::unfinished).await?;
        let are_beside = |a: &Task, b: &Task| a.id != b.id && a.pack.project == b.pack.project && !a.state.is_closed();
        let mut touched = Vec::new();
        for task in &open {
            let is_wanted = |it: &Task| it.pack.project == task.pack.project && !it.state.is_closed();
            if wanted.iter().any(is_wanted) && open.iter().any(|other| are_beside(other, task)) {
                let project = projects::named(&self.store, &task.pack.project).await?;
                // A repository that cannot be read is reported when the user next asks something of the task.
                touched.push((
                    task,
                    touched_files(task, &project, task.work.result.proof.is_none()).await.unwrap_or_default(),
                ));
            }
        }
        for task in wanted {
            let Some((_, own)) = touched.iter().find(|(it, _)| it.id == task.id) else { continue };
            let overlap = |(other, theirs): &(&Task, BTreeSet<String>)| {
                let files = Vec::from_iter(own.intersection(theirs).cloned());
                (are_beside(other, task) && !files.is_empty()).then(|| Overlap {
                    task: other.id.clone(),
                    name: other.name.clone(),
                    files,
                })
            };
            task.overlaps = touched.iter().filter_map(overlap).collect();
        }
        Ok(())
    }
}
