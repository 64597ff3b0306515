//! `task open` and `task resume`.

use std::{os::unix::process::CommandExt, process::Command};

use anyhow::{Context as _, Result, bail};
use serde_json::json;
use wilco_daemon::tasks::{ResumeCommand, TakeOver};

use crate::cli::{Context, client::Client, confirm, remark, section};

const EDITORS: [&str; 5] = ["code", "cursor", "zed", "idea", "subl"];

/// Asks first if that stops the agent, or if the task has changed settings that would run as the user.
async fn take_over(client: &Client, id: &str, before: TakeOver, yes: bool) -> Result<TakeOver> {
    if before.is_at_work {
        confirm(yes, "The task is at work, and taking it over stops it. Stop it?")?;
    }
    // Looked at again, since the agent could change more until it had stopped.
    let stopped: TakeOver = client.post(&["tasks", id, "take-over"], &json!({})).await?;
    if !stopped.changed_settings.is_empty() {
        let heading =
            "The task changed these settings. They can run programs as you, outside the sandbox, so read them first";
        remark(section(heading, &stopped.changed_settings));
        confirm(yes, "Go on?")?;
    }
    // It may have been named in words, which could not be pasted.
    let wilco_model::Task { id, .. } = client.get(&["tasks", id]).await?;
    remark(format!("When you have finished, `wilco task verify {id}` takes your edits to review.\n"));
    Ok(stopped)
}

pub async fn open(context: &Context, client: &Client, id: &str, editor: Option<String>, yes: bool) -> Result<()> {
    let taken = take_over(client, id, client.get(&["tasks", id, "take-over"]).await?, yes).await?;
    let chosen = [editor, std::env::var("VISUAL").ok(), std::env::var("EDITOR").ok()]
        .into_iter()
        .flatten()
        .find(|it| !it.trim().is_empty());
    let found = || EDITORS.into_iter().find(|name| wilco_agents::is_installed(name)).map(str::to_owned);
    let Some(editor) = chosen.or_else(found).filter(|_| !context.json) else {
        return context.print(
            &taken,
            format!("No editor was found; --editor names one. The worktree is {}", taken.worktree.display()),
        );
    };
    // Through a shell, as git starts an editor, so that it may have arguments.
    let error = Command::new("sh").args(["-c", &format!(r#"exec {editor} "$1""#), "sh"]).arg(&taken.worktree).exec();
    Err(error).context("the editor could not be started")
}

pub async fn resume(context: &Context, client: &Client, id: &str, arguments: Vec<String>, yes: bool) -> Result<()> {
    let before: TakeOver = client.get(&["tasks", id, "take-over"]).await?;
    if let Some(cause) = before.cannot_resume {
        bail!(cause);
    }
    let (settings, taken) = (context.valid_settings()?, take_over(client, id, before, yes).await?);
    let resumed: ResumeCommand = client.post(&["tasks", id, "resume"], &json!({})).await?;
    let Some((program, own)) = resumed.argv.split_first().filter(|_| !context.json) else {
        return context.print(&resumed, "");
    };
    let agents = settings.agent_named(resumed.agent.as_deref()).into_iter().flat_map(|agent| &agent.env);
    let error = Command::new(program)
        .args(own)
        .args(arguments)
        .envs(agents)
        .envs(&resumed.env)
        .current_dir(&taken.worktree)
        .exec();
    Err(error).with_context(|| format!("{program} could not be started. Check that it is installed"))
}
