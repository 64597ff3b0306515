//! The evidence for a task, and the user's answers to it.

pub(super) mod claims;
mod comments;
mod criteria;
pub(super) mod proof;
pub(super) mod sections;
pub(super) mod weakened;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::{
    claims::{Claim, ClaimVerdict, Decision},
    comments::{Comment, NewComment, Side},
    criteria::{Basis, Criterion},
    proof::Proof,
    sections::{Section, SectionRuling},
    weakened::{TestWarning, TestWarningKind},
};
use super::{FileDiff, Step, Task, TaskState, TestCounts, VerifyResult, amend, find, pack::LONGEST_TEXT, take_step};
use crate::{
    Daemon, ErrorKind, Result,
    audit::Actor,
    error::required_text,
    git,
    projects::{Project, ProjectKind},
    store::Tx,
};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Review {
    pub task: Task,
    pub proof: Option<Proof>,
    pub criteria: Vec<Criterion>,
    pub files: Vec<FileDiff>,
    /// Why the repository could not be read, so that there are no files.
    pub problem: Option<String>,
    pub verify: Vec<VerifyResult>,
    /// The same checks before the agent began. They block nothing.
    pub base_verify: Vec<VerifyResult>,
    pub test_warnings: Vec<TestWarning>,
    /// The agent's own account, which nothing has checked.
    pub agent_said: String,
    /// The agent's, latest first.
    pub decisions: Vec<Decision>,
    pub comments: Vec<Comment>,
    /// For writing only.
    pub sections: Vec<Section>,
    pub merge_command: String,
}

pub(super) fn moved_on() -> crate::Error {
    ErrorKind::Conflict.because("The task has new work since you looked. Review it again.")
}

fn counted(results: &[VerifyResult]) -> Option<TestCounts> {
    results.iter().filter_map(|result| result.tests).reduce(|a, b| [a, b].into_iter().sum())
}

impl Task {
    /// From git. None before there is a commit.
    pub fn files_changed(&self) -> Option<usize> {
        self.work.files_changed
    }

    /// From the output of the checks. None if it gave no count.
    pub fn tests(&self) -> Option<TestCounts> {
        counted(&self.work.verify)
    }

    /// With a target that had moved.
    pub fn was_combined(&self) -> bool {
        self.work.combined
    }

    pub fn decisions(&self) -> &[Decision] {
        &self.work.decisions
    }

    /// The criteria on which the agent gave this verdict.
    pub fn criteria_claimed(&self, verdict: ClaimVerdict) -> Vec<&str> {
        let is_so =
            |number| claims::on_criterion(&self.work.agent_said, number).is_some_and(|claim| claim.0 == verdict);
        self.pack
            .acceptance
            .iter()
            .zip(1..)
            .filter(|(_, number)| is_so(*number))
            .map(|(text, _)| text.as_str())
            .collect()
    }

    /// The agent's account, unless its decisions have been put in short already.
    pub fn account_to_distil(&self) -> Option<&str> {
        let work = &self.work;
        (work.distilled_in != Some(self.round) && !self.state.is_under_way() && !work.agent_said.is_empty())
            .then_some(&work.agent_said)
    }

    /// Of a piece of writing.
    pub fn sections_to_accept(&self) -> usize {
        let is_accepted = |id: &&String| self.work.rulings.get(*id).is_some_and(|ruled| ruled.ruling.accepted);
        self.work.sections.iter().filter(|id| !is_accepted(id)).count()
    }

    pub fn test_warnings(&self) -> Vec<TestWarning> {
        // After a combination, the difference may be the target's doing.
        let before = counted(&self.work.base_verify).filter(|_| !self.work.combined);
        let count = before.zip(self.tests()).map_or(0, |(before, now)| before.ran().saturating_sub(now.ran())) as usize;
        let fewer = TestWarning { kind: TestWarningKind::FewerTestsRan, path: None, count, examples: Vec::new() };
        self.work.test_warnings.iter().cloned().chain((count > 0).then_some(fewer)).collect()
    }

    fn require_open_to_remarks(&self) -> Result<()> {
        self.state.require(Step::RequestChanges).map(drop)
    }

    pub(super) async fn require_branch_in_place(&self, project: &Project) -> Result<()> {
        let branch = self.branch.clone();
        if self.commit != Some(git::read(&project.path, move |r| git::tip(r, &branch)).await?) {
            let message =
                format!("{} has moved since it was verified. Ask for changes, to verify it again.", self.branch);
            return Err(ErrorKind::Conflict.because(message));
        }
        Ok(())
    }
}

impl Daemon {
    /// They replace the round's own, once, so that the screen shows what was spoken.
    pub(crate) async fn keep_distilled(&self, id: String, round: u32, decisions: Vec<Decision>) -> Result<Task> {
        let keep = move |tx: &Tx<'_>| {
            let mut work = find(tx, &id)?.work;
            if work.distilled_in.replace(round) != Some(round) && !decisions.is_empty() {
                work.decisions.retain(|old| old.round != round);
                work.decisions.splice(..0, decisions);
            }
            // Not through `amend`: reading a summary must not put off the task's ageing.
            tx.execute("UPDATE tasks SET work = ? WHERE id = ?", rusqlite::params![crate::store::Json(work), id])?;
            find(tx, &id)
        };
        self.store.write(keep).await
    }
}

pub(super) fn approve(tx: &Tx<'_>, id: &str, reviewed: Option<&str>, actor: &Actor) -> Result<Task> {
    let approved = take_step(tx, id, Step::Approve, None, actor)?;
    match approved.sections_to_accept() {
        _ if approved.commit.as_deref() != reviewed => Err(moved_on()),
        0 => Ok(approved),
        left => {
            Err(ErrorKind::Conflict
                .because(format!("Not every section is accepted: {left} to go. Rule on each first.")))
        }
    }
}

/// The comments and the refused sections go with the text, which may then be empty.
pub(super) fn request_changes(tx: &Tx<'_>, id: &str, text: &str, actor: &Actor) -> Result<Task> {
    let task = find(tx, id)?;
    let refused = task.work.rulings.values().filter(|ruled| !ruled.ruling.accepted);
    let mut asked: Vec<String> = task.work.comments.iter().map(Comment::for_the_agent).collect();
    asked.extend(refused.map(|ruled| format!("In {}: {}", ruled.place, ruled.ruling.note)));
    if asked.is_empty() || !text.trim().is_empty() {
        asked.push(tx.redactor.masked(required_text("request", text, LONGEST_TEXT)?));
    }
    amend(tx, id, |Task { round, work, .. }| {
        if work.proof.is_some() && work.reviewed.as_ref().is_none_or(|(tree, _)| *tree != work.tree) {
            work.reviewed = Some((work.tree.clone(), *round));
        }
        *round += 1;
        work.feedback.extend(asked);
        work.comments.clear();
        work.rulings.retain(|_, ruled| ruled.ruling.accepted);
    })?;
    take_step(tx, id, Step::RequestChanges, None, actor)
}

impl Daemon {
    /// Long patches are cut short. [`Self::changed_file`] has each whole.
    pub async fn review(&self, id: String) -> Result<Review> {
        let mut review = self.whole_review(id).await?;
        git::abridge(&mut review.files);
        Ok(review)
    }

    pub async fn changed_file(&self, id: String, path: &str) -> Result<FileDiff> {
        let Review { files, problem, .. } = self.whole_review(id).await?;
        let missing =
            || problem.unwrap_or_else(|| format!("The task did not change {path:?}. Its review lists the files."));
        files.into_iter().find(|file| file.path == path).ok_or_else(|| ErrorKind::NotFound.because(missing()))
    }

    async fn whole_review(&self, id: String) -> Result<Review> {
        let task = self.task(id).await?;
        let (project, is_writing) = (self.project(&task.pack.project).await?, task.pack.kind == ProjectKind::Writing);
        let read = match (task.work.base.clone(), task.commit.clone()) {
            (Some(base), Some(commit)) if !task.cleaned || task.state == TaskState::TaskDone => {
                let read = move |r: &git2::Repository| {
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
        sections.iter_mut().for_each(|s| s.ruling = work.rulings.get(&s.id).map(|ruled| ruled.ruling.clone()));
        Ok(Review {
            proof: work.proof.clone(),
            criteria: criteria::arrange(&task.pack.acceptance, &files, &work.verify, &work.agent_said),
            files,
            problem,
            verify: work.verify.clone(),
            base_verify: work.base_verify.clone(),
            test_warnings: task.test_warnings(),
            agent_said: work.agent_said.clone(),
            decisions: work.decisions.clone(),
            comments: work.comments.clone(),
            sections,
            merge_command: task.merge_command(&project),
            task,
        })
    }

    /// The task, if it could be approved as far as git is concerned.
    pub(crate) async fn task_to_approve(&self, id: String) -> Result<Task> {
        let task = self.task(id).await?;
        task.state.require(Step::Approve)?;
        task.require_branch_in_place(&self.project(&task.pack.project).await?).await.map(|()| task)
    }

    /// `reviewed` is the commit that the user was shown, if the caller knows it.
    pub async fn approve(&self, id: String, reviewed: Option<String>, actor: Actor) -> Result<Task> {
        let task = self.task_to_approve(id).await?;
        self.store.write(move |tx| approve(tx, &task.id, reviewed.or(task.commit).as_deref(), &actor)).await
    }

    pub async fn request_changes(&self, id: String, text: String, actor: Actor) -> Result<Task> {
        self.store.write(move |tx| request_changes(tx, &id, &text, &actor)).await
    }
}
