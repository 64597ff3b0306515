//! Reads an issue through the user's own `gh` or `glab`, which hold their login.

use std::{path::Path, process::Stdio, sync::LazyLock, time::Duration};

use regex::Regex;
use serde::Deserialize;
use wilco_git as git;
use wilco_model::{Issue, on_one_line};
use wilco_redact::pattern;

use crate::{ErrorKind, Result};

const TIME_LIMIT: Duration = Duration::from_secs(30);
/// All that GitHub takes.
const LONGEST_TEXT: usize = 65_536;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^#?([0-9]{1,12})$"));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(https?://)?([[:alnum:]][^\s?#]+?(/-)?/(?:issues|work_items)/[0-9]{1,12})(?:[/?#]\S*)?$")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CodeHost {
    GitHub,
    GitLab,
}

impl CodeHost {
    /// A host of the user's own goes by the tool that they have.
    pub fn of_remote(url: Option<&str>) -> Self {
        match url.unwrap_or_default().to_lowercase() {
            url if url.contains("github") => Self::GitHub,
            url if url.contains("gitlab") => Self::GitLab,
            _ if !wilco_agents::is_installed("gh") && wilco_agents::is_installed("glab") => Self::GitLab,
            _ => Self::GitHub,
        }
    }

    pub fn program(self) -> &'static str {
        if self == Self::GitHub { "gh" } else { "glab" }
    }
}

#[derive(Deserialize)]
struct Printed {
    #[serde(alias = "iid")]
    number: u64,
    #[serde(default, alias = "web_url")]
    url: String,
    title: String,
    #[serde(default, alias = "description")]
    body: Option<String>,
}

/// What to ask for, and whom, if the reference says.
fn parse(typed: &str) -> Option<(String, Option<CodeHost>)> {
    let typed = typed.trim().trim_start_matches('<').trim_end_matches(['>', '.', ',']);
    if let Some(found) = NUMBER.captures(typed) {
        return Some((found[1].to_owned(), None));
    }
    let found = ADDRESS.captures(typed)?;
    let host = if found.get(3).is_some() { CodeHost::GitLab } else { CodeHost::GitHub };
    Some((format!("{}{}", found.get(1).map_or("https://", |scheme| scheme.as_str()), &found[2]), Some(host)))
}

pub async fn read(repository: &Path, typed: &str) -> Result<Issue> {
    let unclear = || ErrorKind::Invalid.because("That names no issue. Give its number, as in 354, or its URL.");
    let (reference, host) = parse(typed).ok_or_else(unclear)?;
    let remote =
        |r: &git::Repository| Ok(git::remote_url(r, &git::remote_for(r, &git::current_branch(r).unwrap_or_default())));
    let host = host.unwrap_or(CodeHost::of_remote(git::read(repository, remote).await?.as_deref()));
    let (program, format) = match host {
        CodeHost::GitHub => (host.program(), ["--json", "number,url,title,body"]),
        CodeHost::GitLab => (host.program(), ["--output", "json"]),
    };
    let failed = |cause: String| ErrorKind::Conflict.because(format!("{program} could not read the issue: {cause}"));
    let mut command = tokio::process::Command::new(program);
    command
        .args(["issue", "view", &reference])
        .args(format)
        .current_dir(repository)
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let output = match tokio::time::timeout(
        TIME_LIMIT,
        command.env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE").output(),
    )
    .await
    {
        Ok(Ok(output)) if output.status.success() => output.stdout,
        Ok(Ok(output)) => {
            let said = String::from_iter(on_one_line(&String::from_utf8_lossy(&output.stderr)).chars().take(400));
            return Err(failed(format!(
                "{}. Check the issue, and `{program} auth status`.",
                said.trim_end_matches('.')
            )));
        }
        Ok(Err(cause)) => {
            return Err(failed(format!("{cause}. Install {program} where Wilco's PATH finds it, and log in.")));
        }
        Err(_) => return Err(failed("it did not answer in time. Check the network, and try again.".into())),
    };
    let Printed { number, url, title, body } =
        serde_json::from_slice(&output).map_err(|cause| failed(format!("{cause}. Update {program}.")))?;
    let text = body.unwrap_or_default().replace("\r\n", "\n");
    if text.chars().count() > LONGEST_TEXT {
        return Err(failed(format!("it is over {LONGEST_TEXT} characters. Put what matters into the goal instead.")));
    }
    Ok(Issue { number, url: on_one_line(&url), title: on_one_line(&title), text })
}

#[cfg(test)]
mod tests {
    use super::{CodeHost::*, *};

    #[test]
    fn an_issue_is_named_as_people_paste_it_and_nothing_else_reaches_a_command_line() {
        for (typed, expected) in [
            (" #354\n", Some(("354", None))),
            ("https://github.com/a/b/issues/7#issuecomment-1", Some(("https://github.com/a/b/issues/7", Some(GitHub)))),
            ("github.com/a/b/issues/7/", Some(("https://github.com/a/b/issues/7", Some(GitHub)))),
            (
                "<https://git.example.org/a/b/c/-/issues/9>",
                Some(("https://git.example.org/a/b/c/-/issues/9", Some(GitLab))),
            ),
            ("--web", None),
            ("-R/issues/1", None),
            ("https://github.com/a/b/pull/7", None),
        ] {
            assert_eq!(parse(typed), expected.map(|(reference, host)| (reference.to_owned(), host)), "{typed}");
        }
    }
}
