//! Carries out a signed merge: the checks again, the hooks, the commit, the ref, and the user's checkout.

use serde_json::json;

use super::{
    MergeTerms, combining,
    hooks::{Hooks, Verdict},
    require_room, require_unchanged, signs_commits, target_tip,
};
use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    git::{self, Advance, Git},
    ledger,
    projects::Project,
    store::Tx,
    tasks::{
        LogKind, Step, Task, VerifyResult, Work, amend, log,
        runner::{Round, Setback, record},
        take_step,
        work::Signed,
    },
};

const QUOTED_OUTPUT: usize = 1500;

struct Landing<'a> {
    daemon: &'a Daemon,
    task: &'a Task,
    project: Project,
    terms: MergeTerms,
}

/// Each step can be repeated, so a restart simply runs it again. A setback means that the target was not touched.
pub async fn run(daemon: &Daemon, task: &Task) -> Result<(), Setback> {
    let unsigned = || ErrorKind::Conflict.because("The merge has no signature. Sign it again.");
    let Signed { terms, commit } = task.work.signed.clone().ok_or_else(unsigned)?;
    let landing = Landing { daemon, task, project: daemon.project(&task.pack.project).await?, terms };
    if let Some(commit) = commit
        && landing.target_holds(&commit).await?
    {
        return Ok(landing.finish(commit).await?);
    }
    if landing.gave_way_to_the_target().await? {
        return Ok(());
    }
    let Some(message) = landing.check_again().await? else { return Ok(()) };
    let commit = landing.commit(&message).await?;
    let (project, MergeTerms { target, onto, .. }) = (&landing.project, &landing.terms);
    // The checks took a while.
    if landing.gave_way_to_the_target().await? {
        return Ok(());
    }
    require_room(project, target, onto, &commit).await?;
    let (reference, reason) = (format!("refs/heads/{target}"), format!("wilco: merge {}", task.branch));
    let git = Git::in_folder(&project.path).outliving_the_daemon();
    let moved = git.run(["update-ref", "-m", &reason, &reference, &commit, onto]).await;
    if landing.target_holds(&commit).await? {
        return Ok(landing.finish(commit).await?);
    }
    moved?;
    Err(Setback::Failed(format!(
        "{target} does not hold the merge, although git made it. Look at `git reflog {target}`."
    )))
}

impl Landing<'_> {
    async fn target_holds(&self, commit: &str) -> Result<bool> {
        let (target, commit) = (self.terms.target.clone(), commit.to_owned());
        git::read(&self.project.path, move |repository| git::contains(repository, &target, &commit)).await
    }

    /// If the target has moved since the signature, that is void, and the task is combined for a new one.
    async fn gave_way_to_the_target(&self) -> Result<bool> {
        if target_tip(&self.project, self.task).await? == self.terms.onto {
            return Ok(false);
        }
        combining::require_fit(&self.project, self.task).await?;
        let id = self.task.id.clone();
        let give_way = move |tx: &Tx<'_>| {
            void_signature(tx, &id, "the target moved")?;
            combining::queue(tx, &id, &Actor::daemon())
        };
        self.daemon.store.write(give_way).await.map(|_| true)
    }

    /// Returns the commit message, or none if a hook changed the tree and the task went back for review.
    async fn check_again(&self) -> Result<Option<String>, Setback> {
        let round = Round::prepare(self.daemon, self.task).await?;
        require_unchanged(&self.project, self.task).await?;
        if let Some(failed) = round.verify("Before the merge, ").await?.iter().find(|result| !result.passed) {
            return Err(stopped_by("The check", failed, "Sign again if it is flaky, or ask for changes"));
        }
        record(self.daemon, self.task, |work| work.verifying = true).await?;
        let verdict = Hooks::of(&self.project.path).await?.run(&round, &self.terms).await;
        let did_before = self.task.work.reworked_in == Some(self.task.round);
        if did_before || !matches!(verdict, Ok(Verdict::ChangedTheTree)) {
            round.tidy_after_checks().await?;
        }
        match verdict? {
            Verdict::Passed(message) => Ok(Some(message)),
            Verdict::Refused(hook) => {
                Err(stopped_by("Your hook", &hook, "Ask for changes, or add a tool that it lacks to sandbox.readable"))
            }
            Verdict::ChangedTheTree if did_before => Err(Setback::Blocked(
                "Your hooks changed the files again, so no signature can hold. Merge it by hand.".into(),
            )),
            Verdict::ChangedTheTree => {
                let id = self.task.id.clone();
                Ok(self.daemon.store.write(move |tx| send_back_for_review(tx, &id)).await.map(|()| None)?)
            }
        }
    }

    /// It is on record before the ref moves, so that a restart can tell whether it landed.
    async fn commit(&self, message: &str) -> Result<String> {
        let (MergeTerms { tree, onto, .. }, git) = (&self.terms, Git::committing_in(&self.project.path).await);
        let signing = if signs_commits(&self.project).await? { "--gpg-sign" } else { "--no-gpg-sign" };
        let commit = git.commit_tree(message, &[signing, "-p", onto, tree]).await?;
        let made = Some(commit.clone());
        let remember = move |work: &mut Work| work.signed.iter_mut().for_each(|signed| signed.commit.clone_from(&made));
        // From here on it cannot be voided, but it may just have been.
        let signed = record(self.daemon, self.task, remember).await?.work.signed;
        signed.map(|_| commit).ok_or_else(|| ErrorKind::Conflict.because("The task was voided, so nothing was merged."))
    }

    /// The target has been read back, and holds `commit`.
    async fn finish(&self, commit: String) -> Result<()> {
        let MergeTerms { target, onto, .. } = &self.terms;
        let report = self.update_checkouts(&commit).await.err().map(|cause| {
            format!(
                "Your checkout was not brought up to date. {cause} {target} holds the merge. Before you commit there, \
                 run `git read-tree -m -u {onto} {commit}`."
            )
        });
        let (id, daemon) = (self.task.id.clone(), Actor::daemon());
        let deliver = move |tx: &Tx<'_>| {
            let body = json!({"task": id, "commit": commit, "checkout_updated": report.is_none()});
            audit::append(tx, audit::TASKS, &daemon, "merged", body)?;
            // A delivered task leaves the Today page, and this must not leave with it.
            report.iter().try_for_each(|report| ledger::add_to_do(tx, report))?;
            take_step(tx, &id, Step::Deliver, report, &daemon).map(drop)
        };
        self.daemon.store.write(deliver).await
    }

    async fn update_checkouts(&self, commit: &str) -> Result<()> {
        let target = self.terms.target.clone();
        let look = move |r: &git2::Repository| Ok((git::checkouts_of(r, &target)?, git::tip(r, &target)?));
        let (folders, tip) = git::read(&self.project.path, look).await?;
        for folder in folders {
            let advance = Advance { folder: &folder, from: &self.terms.onto, to: commit };
            match advance.is_done().await? {
                true => {}
                false if tip == commit => advance.run().await?,
                false => {
                    let message = "A later commit was made there first, so check that it did not undo the merge.";
                    return Err(ErrorKind::Conflict.because(message));
                }
            }
        }
        Ok(())
    }
}

fn stopped_by(what: &str, result: &VerifyResult, next_step: &str) -> Setback {
    let (name, output) = (&result.name, result.end_of_output(QUOTED_OUTPUT).trim());
    Setback::Blocked(format!("{what} {name:?} failed, so nothing was merged. {next_step}. Its output ends:\n{output}"))
}

fn void_signature(tx: &Tx<'_>, id: &str, why: &str) -> Result<()> {
    log::append(tx, id, LogKind::State, &format!("The signature is void, because {why}"))?;
    audit::append(tx, audit::TASKS, &Actor::daemon(), "signature_void", json!({"task": id, "why": why}))
}

/// What the hook wrote is kept, or the next signature would meet the same end.
fn send_back_for_review(tx: &Tx<'_>, id: &str) -> Result<()> {
    void_signature(tx, id, "a hook changed the tree")?;
    take_step(tx, id, Step::Rework, None, &Actor::daemon())?;
    let notice = "A hook changed the files, so your signature is void. Review them again.";
    let kept = |Task { work, round, .. }: &mut Task| {
        (work.verifying, work.only_verify, work.notice, work.reworked_in) =
            (false, true, Some(notice.into()), Some(*round));
    };
    amend(tx, id, kept).map(drop)
}
