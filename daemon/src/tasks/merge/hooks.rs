//! The user's commit hooks, as their own checkout has them.
//!
//! Any hook may call code that the task wrote, so all of them run in the task's sandbox, against a throwaway
//! repository in which the merge is staged. Hooks that follow a commit do not run, since one could push.

use std::{
    fs, io,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use wilco_agents::confine::{Cell, Link, Reach, Sandbox, remove_tree};

use super::MergeTerms;
use crate::{
    Error, ErrorKind, Result,
    git::{self, Git},
    projects::VerifyCommand,
    tasks::{LogKind, VerifyResult, runner::Round, verify},
};

const IN_ORDER: [&str; 4] = ["pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg"];
/// Where hook managers keep what their hooks run.
const MANAGERS: [&str; 4] = [".husky", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml"];
const MESSAGE: &str = "COMMIT_EDITMSG";
const LONGEST_MESSAGE: u64 = 100_000;

pub struct Hooks {
    checkout: PathBuf,
    folder: PathBuf,
    present: Vec<&'static str>,
}

pub enum Verdict {
    /// With the message as the hooks left it.
    Passed(String),
    Refused(VerifyResult),
    ChangedTheTree,
}

impl Hooks {
    pub async fn of(checkout: &Path) -> Result<Self> {
        let folder = checkout.join(Git::hooks_folder(checkout).await?);
        let runs = |name: &&str| {
            folder.join(name).metadata().is_ok_and(|f| f.is_file() && f.permissions().mode() & 0o111 != 0)
        };
        Ok(Self { checkout: checkout.to_owned(), present: IN_ORDER.into_iter().filter(runs).collect(), folder })
    }

    pub fn names(&self) -> Vec<String> {
        self.present.iter().map(|&name| name.to_owned()).collect()
    }

    /// Their folder, what links in it lead to, and their manager's files.
    fn sources(&self) -> Vec<PathBuf> {
        let linked = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let linked = linked.filter(|hook| hook.is_symlink()).filter_map(|hook| hook.canonicalize().ok());
        linked.chain([self.folder.clone()]).chain(MANAGERS.map(|name| self.checkout.join(name))).collect()
    }

    pub fn are_defined_by(&self, file: &Path) -> bool {
        self.sources().iter().any(|source| file.starts_with(source))
    }

    /// In a worktree `.git` is a file, so a hook that looks for something in it finds nothing, and may pass.
    pub fn blind_spots(&self) -> impl Iterator<Item = String> {
        let looks_there = |name: &&&str| {
            fs::read_to_string(self.folder.join(name)).is_ok_and(|script| {
                script.lines().any(|line| line.contains(".git/") && !line.trim_start().starts_with('#'))
            })
        };
        self.present.iter().filter(looks_there).map(|name| {
            format!("Your {name} hook names a path in .git/, which it will not find here. Merge by hand if that part matters.")
        })
    }

    pub fn require_sandbox(&self, sandbox: Sandbox) -> Result<()> {
        let message = "With no sandbox, your hooks could run the task's code unconfined. Merge it by hand.";
        if sandbox == Sandbox::None && !self.present.is_empty() {
            Err(ErrorKind::Conflict.because(message))
        } else {
            Ok(())
        }
    }

    pub async fn run(&self, round: &Round<'_>, terms: &MergeTerms) -> Result<Verdict> {
        self.require_sandbox(round.cell.sandbox)?;
        if self.present.is_empty() {
            return Ok(Verdict::Passed(terms.message.clone()));
        }
        let (cell, stage) = self.set_stage(round, terms).await?;
        let message_file = stage.join(MESSAGE);
        let mut refusal = None;
        for name in &self.present {
            let file = message_file.display().to_string();
            let arguments = match *name {
                "prepare-commit-msg" => vec![file, "message".into()],
                "commit-msg" => vec![file],
                _ => Vec::new(),
            };
            // Through a shell, as git runs a hook that has no #! line.
            let start = ["sh", "-c", r#""$0" "$@""#, &self.folder.join(name).to_string_lossy()].map(str::to_owned);
            let command =
                VerifyCommand { name: (*name).to_owned(), argv: start.into_iter().chain(arguments).collect() };
            let result = VerifyResult { argv: vec![(*name).to_owned()], ..verify::run(command, &cell, true).await };
            round.log(LogKind::Verify, "Your hook ", &result).await?;
            if !result.passed {
                refusal = Some(result);
                break;
            }
        }
        let staged = verify::run(VerifyCommand::of_line("tree", "git write-tree"), &cell, false).await;
        let is_plain =
            message_file.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= LONGEST_MESSAGE);
        let message = is_plain.then(|| fs::read(&message_file).ok()).flatten().unwrap_or_default();
        let message = String::from_utf8_lossy(&message).replace('\0', "").trim().to_owned();
        let _ = remove_tree(&stage);
        let restaged = staged.passed && staged.output.lines().last() != Some(&terms.tree);
        match refusal.or((!staged.passed).then_some(staged)) {
            _ if restaged || round.worktree.has_edits().await? => Ok(Verdict::ChangedTheTree),
            Some(refusal) => Ok(Verdict::Refused(refusal)),
            None if message.is_empty() => {
                Err(ErrorKind::Conflict.because("A hook left no commit message. Mend the hook, then sign again."))
            }
            None => Ok(Verdict::Passed(message)),
        }
    }

    /// A repository that borrows the real one's objects and settings. It is on the target, with the signed tree staged.
    async fn set_stage(&self, round: &Round<'_>, terms: &MergeTerms) -> Result<(Cell, PathBuf)> {
        let (mut cell, stage) = (round.cell.clone(), round.cell.folder.join("hooks.git"));
        let (folder, terms, worktree, index) =
            (stage.clone(), terms.clone(), cell.worktree.clone(), round.worktree.index());
        let build = move |real: &git2::Repository| {
            let failed = |cause: io::Error| Error::disk(&folder, cause);
            remove_tree(&folder).map_err(failed)?;
            let mut config = git2::Repository::init_bare(&folder)?.config()?;
            config.set_str("core.worktree", &worktree.to_string_lossy())?;
            config.set_bool("core.bare", false)?;
            config.set_str("include.path", &real.commondir().join("config").to_string_lossy())?;
            let files = [
                ("objects/info/alternates", real.commondir().join("objects").display().to_string()),
                ("HEAD", format!("ref: refs/heads/{}", terms.target)),
                ("packed-refs", format!("{} refs/heads/{}", terms.onto, terms.target)),
                (MESSAGE, terms.message),
            ];
            files
                .iter()
                .try_for_each(|(name, text)| fs::write(folder.join(name), format!("{text}\n")))
                .map_err(failed)?;
            // A hook may look for more hooks beside the repository.
            for shared in ["hooks", "info"] {
                remove_tree(&folder.join(shared))
                    .and_then(|()| symlink(real.commondir().join(shared), folder.join(shared)))
                    .map_err(failed)?;
            }
            fs::copy(index, folder.join("index")).map(drop).map_err(failed)
        };
        git::read(&self.checkout, build).await?;
        cell.readable.extend(self.sources());
        cell.links.push(Link { name: ".wilco-hooks".into(), target: stage.clone(), reach: Reach::Write });
        let places = [("GIT_DIR", stage.clone()), ("GIT_INDEX_FILE", stage.join("index")), ("GIT_EDITOR", ":".into())];
        cell.env.extend(places.map(|(name, value)| (name.to_owned(), value.display().to_string())));
        // The settings that name the user may be in a file that the sandbox hides.
        if let Ok(identity) = Git::in_folder(&self.checkout).run(["var", "GIT_COMMITTER_IDENT"]).await
            && let [name, email, ..] = identity.split(['<', '>']).collect::<Vec<_>>()[..]
        {
            for role in ["AUTHOR", "COMMITTER"] {
                cell.env.insert(format!("GIT_{role}_NAME"), name.trim().to_owned());
                cell.env.insert(format!("GIT_{role}_EMAIL"), email.to_owned());
            }
        }
        Ok((cell, stage))
    }
}
