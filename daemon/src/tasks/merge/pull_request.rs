//! A branch that is ready for a pull request, with its description and the command that opens it. Wilco never pushes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_git as git;
use wilco_git::{Git, Repository};
use wilco_model::{
    CHECKS_PASS, ClaimVerdict, Excuse, KeptBranch, MergeTerms, Project, Task, TaskId, VerifyResult, on_one_line,
    required_text,
};
use wilco_redact::{letters, visible};

use super::{Hooks, require_unchanged, signing::LONGEST_MESSAGE};
use crate::{
    Error, ErrorKind, Result,
    audit::Actor,
    projects,
    tasks::{Basis, Review, Tasks, issues::CodeHost, machine::Command, message::TYPE, review::shell_word},
};

const LONGEST_SLUG: usize = 48;
const MOST_TESTS_NAMED: usize = 10;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PullRequest {
    pub branch: String,
    /// Of the commit that keeping would add to it.
    pub message: String,
    pub title: String,
    /// Markdown, made from the evidence.
    pub description: String,
    /// Pushes the branch and opens the pull request. Null until the branch holds the approved work.
    pub command: Option<String>,
}

/// What is left out is as [`PullRequest`] proposes it.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct KeepRequest {
    pub branch: Option<String>,
    pub message: Option<String>,
}

/// "fix: Round prices" gives `fix/round-prices`, or something near it if that is `taken`.
fn branch_for(subject: &str, taken: &[String]) -> String {
    let kind = TYPE.captures(subject).map(|found| found[1].to_owned()).filter(|kind| !taken.contains(kind));
    let rest = TYPE.replace(subject, "").to_lowercase().replace('\'', "");
    let mut slug = String::new();
    for word in rest.split(|c: char| !c.is_alphanumeric()).filter(|word| !["", "a", "an", "the"].contains(word)) {
        if !slug.is_empty() && slug.len() + word.len() >= LONGEST_SLUG {
            break;
        }
        slug += &format!("-{}", &word[..word.floor_char_boundary(LONGEST_SLUG)]);
    }
    let name = format!("{}{}", kind.map(|kind| kind + "/").unwrap_or_default(), slug.get(1..).unwrap_or("change"));
    let is_free = |name: &String| {
        !taken.iter().any(|other| other.eq_ignore_ascii_case(name) || other.starts_with(&format!("{name}/")))
    };
    (1..)
        .map(|number| if number == 1 { name.clone() } else { format!("{name}-{number}") })
        .find(is_free)
        .unwrap_or(name)
}

fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{gap}{}{gap}{fence}", on_one_line(text))
}

fn check_line(check: &VerifyResult) -> String {
    let outcome = match check.excused() {
        None if check.passed => "passed".to_owned(),
        None => "failed".to_owned(),
        Some(excused) if excused.excuse == Excuse::AsBefore => {
            excused.reason().to_string().trim_end_matches('.').to_owned()
        }
        Some(_) if check.fails_on_base() => "**fails, and was waived**; it also fails on the base".to_owned(),
        Some(_) => "**fails, and was waived**".to_owned(),
    };
    let counts =
        check.tests.map(|tests| format!(" ({} of {} tests pass)", tests.passed, tests.ran())).unwrap_or_default();
    let mut failing =
        Vec::from_iter(check.failing.iter().take(MOST_TESTS_NAMED).map(|test| format!("\n  - {}", code(test))));
    failing.extend(
        (check.failing.len() > MOST_TESTS_NAMED)
            .then(|| format!("\n  - and {} more", check.failing.len() - MOST_TESTS_NAMED)),
    );
    format!("{}: {outcome}{counts}{}", code(&check.line()), failing.concat())
}

fn description(Review { task, criteria, verify, test_warnings, decisions, .. }: &Review) -> String {
    let section = |heading: &str, items: Vec<String>| match items.is_empty() {
        true => String::new(),
        false => format!("\n## {heading}\n\n{}", String::from_iter(items.iter().map(|item| format!("- {item}\n")))),
    };
    let criteria = criteria.iter().filter(|criterion| criterion.text != CHECKS_PASS).map(|criterion| {
        let evidence = match (criterion.basis, criterion.claim.as_ref().map(|claim| claim.verdict)) {
            (Basis::Check, _) => "see the checks",
            (_, Some(ClaimVerdict::Met)) => "the agent says that it is met; no check covers it",
            (_, Some(ClaimVerdict::NotMet)) => "the agent says that it is **not met**",
            _ => "no check covers it",
        };
        format!("{} ({evidence})", on_one_line(&criterion.text))
    });
    let decisions = decisions.iter().map(|decision| {
        on_one_line(
            &decision
                .reason
                .as_ref()
                .map_or(decision.text.clone(), |why| format!("{}, because {why}", decision.text.trim_end_matches('.'))),
        )
    });
    let closes = task.pack.issue.as_ref().map(|issue| {
        format!("\nCloses {}\n", if issue.url.is_empty() { format!("#{}", issue.number) } else { issue.url.clone() })
    });
    visible(
        &[
            format!("{}\n", task.pack.goal),
            closes.unwrap_or_default(),
            section("Accepted when", criteria.collect()),
            section("Checks", verify.iter().map(check_line).collect()),
            section("Changes to tests", test_warnings.iter().map(|warning| on_one_line(&warning.in_words())).collect()),
            section("Decisions", decisions.collect()),
        ]
        .concat(),
    )
}

impl Tasks {
    /// The branch that was kept before, unless the user has deleted it.
    async fn kept_branch(&self, task: &Task, project: &Project) -> Result<Option<(KeptBranch, String)>> {
        let Some(kept) = task.work.merge.pull_request.clone() else { return Ok(None) };
        git::read(&project.path, move |r| Ok(git::tip(r, &kept.branch).ok().map(|tip| (kept, tip)))).await
    }

    pub(super) async fn pull_request(&self, task: &Task, project: &Project) -> Result<PullRequest> {
        let (mut message, target) = (self.commit_message(&project.path, task).await?, task.pack.target.clone());
        let title = message.lines().next().unwrap_or_default().to_owned();
        let look = move |r: &Repository| {
            let remote = git::remote_for(r, &target);
            Ok((git::branches(r)?, git::remote_url(r, &remote), remote))
        };
        let (taken, url, remote) = git::read(&project.path, look).await?;
        let mut description = self.settings.masked(description(&self.whole_review(task.id.clone()).await?));
        let Some((KeptBranch { branch, commit, tree, title, round }, tip)) = self.kept_branch(task, project).await?
        else {
            return Ok(PullRequest { branch: branch_for(&title, &taken), message, title, description, command: None });
        };

        if commit != tip {
            description += "\nThe branch has later commits, which these checks did not cover.\n";
        }
        if tree != task.proof()?.tree {
            let commits = [task.proof()?.commit.clone(), tip];
            let look = move |r: &Repository| {
                Ok(commits.map(|it| git::recent_subjects(r, &it, 1).unwrap_or_default().concat()))
            };
            // The agent's for this round, or that of the user's own commit. Remarks made in review stay private.
            let [own, last] = git::read(&project.path, look).await?;
            let line =
                match [&last, &title, &task.pack.goal].iter().any(|known| letters(&own).contains(&letters(known))) {
                    _ if round == task.round => format!("Bring in {}", task.pack.target),
                    true => "Revise after review".to_owned(),
                    false => own,
                };
            message = format!("{}\n\n{}", self.subject_for(&project.path, task, &line).await?, task.trailer());
            return Ok(PullRequest { branch, message, title, description, command: None });
        }
        let file = self.home.cell(&task.id).join("pull-request.md");
        let written = async {
            tokio::fs::create_dir_all(file.with_file_name("")).await.and(tokio::fs::write(&file, &description).await)
        };
        written.await.map_err(|cause| Error::disk(&file, cause))?;
        let [folder, file, remote, head, base, quoted_title] =
            [&project.path.to_string_lossy(), &file.to_string_lossy(), &*remote, &*branch, &*task.pack.target, &*title]
                .map(shell_word);
        let open = match CodeHost::of_remote(url.as_deref()) {
            CodeHost::GitHub => {
                format!("gh pr create --base {base} --head {head} --title {quoted_title} --body-file {file}")
            }
            CodeHost::GitLab => format!(
                r#"glab mr create --target-branch {base} --source-branch {head} --title {quoted_title} --description "$(cat {file})" --yes"#
            ),
        };
        let command = Some(format!("cd {folder} && git push --set-upstream {remote} {head} && {open}"));
        Ok(PullRequest { branch, message, title, description, command })
    }

    /// Commits the approved tree to a branch of its own, with the user's hooks and signature. The task then waits for as
    /// long as the pull request takes.
    pub async fn keep_branch(&self, id: TaskId, request: KeepRequest, actor: Actor) -> Result<Task> {
        self.settings.get().require_valid()?;
        let task = self.task(id.clone()).await?;
        let (base, project) =
            (task.require_approved()?.base.clone(), projects::named(&self.store, &task.pack.project).await?);
        let (proposed, kept) = (self.pull_request(&task, &project).await?, self.kept_branch(&task, &project).await?);
        let branch = request.branch.map_or(proposed.branch.clone(), |branch| branch.trim().to_owned());
        if branch == proposed.branch && proposed.command.is_some() {
            if request.message.is_some_and(|own| own != proposed.message) {
                let message = format!("{branch} holds the work already. Give another name, or amend its commit.");
                return Err(ErrorKind::Conflict.because(message));
            }
            return self.command(id, Command::KeepBranch(None), actor).await;
        }
        let earlier = kept.filter(|(kept, _)| kept.branch == branch);
        require_fit_branch(&project, &branch, earlier.as_ref()).await?;
        require_unchanged(&project, &task).await?;
        Hooks::of(&project.path).await?.require_sandbox(task.pack.confinement.sandbox)?;
        let message = match request.message {
            Some(own) => visible(&self.settings.masked(required_text("commit message", &own, LONGEST_MESSAGE)?)),
            None if earlier.is_some() => proposed.message,
            None => self.commit_message(&project.path, &task).await?,
        };
        let onto = earlier.map_or(base, |(kept, _)| kept.commit);
        let terms = MergeTerms { target: branch, onto, ..MergeTerms::of(&task, message)? };
        self.command(id.clone(), Command::KeepBranch(Some(terms)), actor).await?;
        match self.task_when(&id, |task| task.work.merge.keeping.is_none()).await? {
            task if task.kept => Ok(task),
            Task { reason: Some(reason), state, .. } if state.is_approved() => Err(ErrorKind::Conflict.because(reason)),
            task if task.work.merge.reworked_in == Some(task.round) => Err(ErrorKind::Conflict
                .because("A hook changed the files, so no branch was made. Review them again, then keep it.")),
            _ => Err(wilco_model::moved_on()),
        }
    }
}

/// `earlier` is what Wilco left on it, and where it stands now.
async fn require_fit_branch(project: &Project, branch: &str, earlier: Option<&(KeptBranch, String)>) -> Result<()> {
    let is_valid = !branch.starts_with('-')
        && branch != "HEAD"
        && branch.len() <= 200
        && Git::in_folder(&project.path).run(["check-ref-format", &format!("refs/heads/{branch}")]).await.is_ok();
    let name = branch.to_owned();
    let look = move |r: &Repository| Ok((git::tip(r, &name).is_ok(), git::checkouts_of(r, &name)?));
    let problem = match (earlier, is_valid.then_some(git::read(&project.path, look))) {
        (_, None) => "is no name for a branch. Give another, such as fix-prices",
        (earlier, Some(look)) => match (earlier, look.await?) {
            (None, (true, _)) => "exists already. Give another name",
            (Some((kept, tip)), _) if kept.commit != *tip => {
                "has commits of yours, which keeping would undo. Give another name"
            }
            (Some(_), (_, checkouts)) if !checkouts.is_empty() => "is checked out. Switch to another branch first",
            _ => return Ok(()),
        },
    };
    Err(ErrorKind::Conflict.because(format!("{branch:?} {problem}.")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_is_named_after_its_subject_and_never_clashes() {
        for (subject, taken, expected) in [
            ("Fix the typo in the README", &[][..], "fix-typo-in-readme"),
            ("fix(cart): don't round `total()`", &[], "fix/dont-round-total"),
            ("fix: round prices", &["fix", "round-prices"], "round-prices-2"),
            ("Main", &["main"], "main-2"),
            ("修复登录页面", &[], "修复登录页面"),
            ("...", &["change/one"], "change-2"),
        ] {
            assert_eq!(branch_for(subject, &Vec::from_iter(taken.iter().map(|name| name.to_string()))), expected);
        }
    }
}
