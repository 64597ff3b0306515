//! The operations of a signed merge: the hooks, the commit, the target's ref, and the user's checkouts. A branch that
//! is kept for a pull request gets the same hooks and the same kind of commit.
//!
//! Any hook may call code that the task wrote, so all of them run in the task's sandbox, against a throwaway repository in
//! which the merge is staged. Hooks that follow a commit do not run, since one could push.

use std::{fs, path::Path};
use wilco_agents::confine::Network;

use wilco_agents::confine::{Cell, Link, Reach, remove_tree};
use wilco_git as git;
use wilco_git::{Advance, Git, Repository};
use wilco_model::{LogKind, MergeTerms, Project, Reason, Setback, Signed, Task, VerifyCommand, VerifyResult};

use super::workspace::Workspace;
use crate::{
    Error, ErrorKind, Result,
    projects::parse_command,
    tasks::{
        machine::{HookOutcome, Target},
        merge::{Hooks, require_fit_to_combine, require_room, signs_commits, target_tip},
        verify,
    },
};

const LONGEST_MESSAGE: u64 = 100_000;

fn signature(task: &Task) -> Result<&Signed> {
    task.work
        .merge
        .signed
        .as_ref()
        .ok_or_else(|| ErrorKind::Conflict.because("The merge has no signature. Sign it again."))
}

fn terms(task: &Task) -> Result<&MergeTerms> {
    task.work.merge.keeping.as_ref().map_or_else(|| signature(task).map(|signed| &signed.terms), Ok)
}

async fn holds_the_merge(project: &Project, Signed { terms, commit }: &Signed) -> Result<bool> {
    let Some((target, commit)) = Some(terms.target.clone()).zip(commit.clone()) else { return Ok(false) };
    git::read(&project.path, move |repository| git::contains(repository, &target, &commit)).await
}

pub async fn look_at_target(project: &Project, task: &Task) -> Result<Target> {
    let signed = signature(task)?;
    if holds_the_merge(project, signed).await? {
        return Ok(Target::HoldsTheMerge);
    }
    match target_tip(project, task).await? == signed.terms.onto {
        true => Ok(Target::Unmoved),
        false => require_fit_to_combine(project, task).await.map(|()| Target::Moved),
    }
}

/// Unless they are to be kept, the hooks' changes to the worktree are thrown away.
pub async fn run_hooks(workspace: &Workspace, task: &Task, keeps_changes: bool) -> Result<HookOutcome> {
    let outcome = try_hooks(workspace, task).await.unwrap_or_else(|error| HookOutcome::Stopped(error.into()));
    if !(keeps_changes && matches!(outcome, HookOutcome::ChangedTheTree)) {
        workspace.restore(task).await?;
    }
    Ok(outcome)
}

async fn try_hooks(workspace: &Workspace, task: &Task) -> Result<HookOutcome> {
    let (mut hooks, terms) = (Hooks::of(&workspace.repository).await?, terms(task)?);
    let is_a_merge = task.work.merge.keeping.is_none();
    hooks.present.retain(|name| is_a_merge || *name != "pre-merge-commit");
    hooks.require_sandbox(workspace.cell.sandbox)?;
    if hooks.present.is_empty() {
        return Ok(HookOutcome::Passed(terms.message.clone()));
    }
    let stage = workspace.cell.folder.join("hooks.git");
    let (folder, worktree, index, signed) =
        (stage.clone(), workspace.worktree.path.clone(), workspace.worktree.index(), terms.clone());
    let message_file =
        git::read(&workspace.repository, move |real| git::stage_for_hooks(real, &folder, &worktree, &index, &signed))
            .await?;
    let (cell, mut refusal) = (cell_for(&hooks, workspace, &stage).await, None);
    for name in &hooks.present {
        let file = message_file.display().to_string();
        let arguments = match *name {
            "prepare-commit-msg" => vec![file, "message".into()],
            "commit-msg" => vec![file],
            _ => Vec::new(),
        };
        // Through a shell, as git runs a hook that has no #! line.
        let start = ["sh", "-c", r#""$0" "$@""#, &hooks.folder.join(name).to_string_lossy()].map(str::to_owned);
        let command = VerifyCommand { name: (*name).to_owned(), argv: start.into_iter().chain(arguments).collect() };
        let result = VerifyResult {
            argv: vec![(*name).to_owned()],
            ..verify::run(command, &cell, workspace.network(task, None)).await.result
        };
        workspace.log(task, LogKind::Verify, "Your hook ", &result).await?;
        if !result.passed {
            refusal = Some(result);
            break;
        }
    }
    let staged = verify::run(parse_command("tree", "git write-tree"), &cell, Network::Closed).await.result;
    let is_plain = message_file.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= LONGEST_MESSAGE);
    let message = is_plain.then(|| fs::read(&message_file).ok()).flatten().unwrap_or_default();
    let message = String::from_utf8_lossy(&message).replace('\0', "").trim().to_owned();
    let _ = remove_tree(&stage);
    let restaged = staged.passed && staged.output.lines().last() != Some(&terms.tree);
    match refusal.or((!staged.passed).then_some(staged)) {
        _ if restaged || workspace.worktree.has_edits().await? => Ok(HookOutcome::ChangedTheTree),
        Some(hook) => {
            let (output, name) = (workspace.tasks.settings.masked(hook.quoted_output()), hook.name);
            let reason = if is_a_merge {
                Reason::HookStoppedMerge { name, output }
            } else {
                Reason::HookStoppedBranch { name, output }
            };
            Ok(HookOutcome::Stopped(Setback::Blocked(reason)))
        }
        None if message.is_empty() => {
            Err(ErrorKind::Conflict.because("A hook left no commit message. Mend the hook, then sign again."))
        }
        None => Ok(HookOutcome::Passed(workspace.tasks.settings.masked(message))),
    }
}

async fn cell_for(hooks: &Hooks, workspace: &Workspace, stage: &Path) -> Cell {
    let mut cell = workspace.cell.clone();
    cell.readable.extend(hooks.sources().into_iter().chain([workspace.git_dir.clone()]));
    cell.links.push(Link { name: ".wilco-hooks".into(), target: stage.to_owned(), reach: Reach::Write });
    let places = [("GIT_DIR", stage.to_owned()), ("GIT_INDEX_FILE", stage.join("index")), ("GIT_EDITOR", ":".into())];
    cell.env.extend(places.map(|(name, value)| (name.to_owned(), value.display().to_string())));
    // The settings that name the user may be in a file that the sandbox hides.
    if let Ok(identity) = Git::in_folder(&workspace.repository).run(["var", "GIT_COMMITTER_IDENT"]).await
        && let [name, email, ..] = identity.split(['<', '>']).collect::<Vec<_>>()[..]
    {
        for role in ["AUTHOR", "COMMITTER"] {
            cell.env.insert(format!("GIT_{role}_NAME"), name.trim().to_owned());
            cell.env.insert(format!("GIT_{role}_EMAIL"), email.to_owned());
        }
    }
    cell
}

pub async fn commit(project: &Project, task: &Task, message: &str) -> Result<String> {
    let (MergeTerms { tree, onto, .. }, base) = (terms(task)?, &task.proof()?.base);
    let signing = if signs_commits(project).await? { "--gpg-sign" } else { "--no-gpg-sign" };
    let mut arguments = vec![signing, tree, "-p", onto];
    // A kept branch that was made on an older base takes in the newer one, so that it shows only the task's work.
    if onto != base && Git::in_folder(&project.path).run(["merge-base", "--is-ancestor", base, onto]).await.is_err() {
        arguments.extend(["-p", base]);
    }
    Git::committing_in(&project.path).await.commit_tree(message, &arguments).await
}

/// Returns the commit. A branch that a crash left already made is taken as it is.
pub async fn make_branch(project: &Project, task: &Task, message: &str) -> Result<String> {
    let MergeTerms { target, tree, onto, .. } = terms(task)?;
    let branch = target.clone();
    let look = move |r: &Repository| git::tip(r, &branch).ok().map(|tip| Ok((git::tree_of(r, &tip)?, tip))).transpose();
    let expected = match git::read(&project.path, look).await? {
        Some((own, tip)) if own == *tree => return Ok(tip),
        Some(_) => onto.as_str(),
        None => "",
    };
    let (commit, reference) = (commit(project, task, message).await?, format!("refs/heads/{target}"));
    let reason = format!("wilco: keep {}", task.branch);
    Git::in_folder(&project.path)
        .run(["update-ref", "-m", &reason, &reference, &commit, expected])
        .await
        .map(|_| commit)
}

pub async fn move_target(project: &Project, task: &Task) -> Result<Target> {
    // The checks took a while.
    if let other @ (Target::Moved | Target::HoldsTheMerge) = look_at_target(project, task).await? {
        return Ok(other);
    }
    let signed @ Signed { terms: MergeTerms { target, onto, .. }, commit } = signature(task)?;
    let commit = commit.as_deref().unwrap_or_default();
    require_room(project, target, onto, commit).await?;
    let (reference, reason) = (format!("refs/heads/{target}"), format!("wilco: merge {}", task.branch));
    let git = Git::in_folder(&project.path).outliving_the_daemon();
    let moved = git.run(["update-ref", "-m", &reason, &reference, commit, onto]).await;
    if holds_the_merge(project, signed).await? { Ok(Target::HoldsTheMerge) } else { moved.map(|_| Target::Unmoved) }
}

/// Returns why a checkout of the target could not follow it.
pub async fn update_checkouts(project: &Project, task: &Task) -> Result<Option<Reason>> {
    let Signed { terms: MergeTerms { target, onto, .. }, commit } = signature(task)?.clone();
    let (commit, branch) = (commit.unwrap_or_default(), target.clone());
    let update = async {
        let look = move |r: &Repository| Ok((git::checkouts_of(r, &branch)?, git::tip(r, &branch)?));
        let (folders, tip) = git::read(&project.path, look).await?;
        for folder in folders {
            let advance = Advance { folder: &folder, from: &onto, to: &commit };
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
    };
    let problem = update.await.err();
    Ok(problem.map(|Error { message, .. }| Reason::CheckoutBehind { message, target, onto, commit }))
}
