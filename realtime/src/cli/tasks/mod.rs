//! `task`.

mod logs;
mod new;
mod take_over;

use std::time::Duration;

use anyhow::{Result, bail};
use clap::Subcommand;
use serde_json::{Value, json};
use wilco_daemon::tasks::{KeepRequest, MergePlan, Review, Steered};
use wilco_model::{
    Answer, Card, CardAnswer, FileDiff, Hold, NewComment, Overlap, SectionRuling, Side, Spent, Subject, Task, TaskState,
};

use super::{Context, cards::describe, client::Client, confirm, remark, review, section};
use crate::wire::{Cleaning, Instruction, Problem, Retry, Status, Waive};

#[derive(Subcommand)]
pub enum Command {
    /// Build a decision pack, sign it and queue it
    New(Box<new::New>),
    /// List the tasks, newest first
    List,
    /// Show a task's state
    Show { id: String },
    /// Show a task's evidence: criteria, warnings, decisions, diff and checks
    Review {
        id: String,
        /// Only this file's diff, however long it is
        #[arg(long, value_name = "PATH")]
        file: Option<String>,
    },
    /// Approve the work, so that it can be merged
    Approve { id: String },
    /// Comment on a line of the diff, for the next round
    Comment {
        id: String,
        path: String,
        line: u32,
        text: String,
        /// The line's number is from before the change
        #[arg(long)]
        old: bool,
    },
    /// Accept a section of a piece of writing, or say what should change in it
    Rule {
        id: String,
        section: String,
        #[arg(long, value_name = "NOTE")]
        change: Option<String>,
    },
    /// Ask for another round, with your comments and refused sections
    Changes { id: String, text: Option<String> },
    /// Combine an approved task with a target that has moved, and verify it again
    Combine { id: String },
    /// Make a branch of an approved task for a pull request, and print the command that pushes and opens it
    Keep {
        id: String,
        /// Its name [default: made from the commit's subject]
        #[arg(long)]
        branch: Option<String>,
        /// The commit message [default: in the repository's style]
        #[arg(short, long)]
        message: Option<String>,
    },
    /// Show the agent's plan, what it said and did, each ruling and each command's output
    Logs {
        id: String,
        /// Go on printing, with the diff so far, until the task stops
        #[arg(short, long)]
        follow: bool,
    },
    /// Give the agent an instruction, or answer its question
    #[command(visible_alias = "answer")]
    Steer { id: String, text: String },
    /// Stop the task for good; its worktree and branch are kept
    #[command(visible_alias = "cancel")]
    Void { id: String },
    /// Remove the worktree and branch of a closed task, or of all whose work is merged
    Clean {
        id: Option<String>,
        /// Remove unmerged work without being asked
        #[arg(long, requires = "id")]
        discard: bool,
    },
    /// Run a blocked or failed task again
    Retry {
        id: String,
        /// Hand it to this agent, a name under [agents] in config.toml, or default
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// If the project's commands have changed, sign for the new ones without being asked
        #[arg(long)]
        yes: bool,
    },
    /// Let a task that is blocked on a failing check go to review
    Waive { id: String, check: String },
    /// Take a task over, and open its worktree in your editor
    Open {
        id: String,
        /// [default: $VISUAL, $EDITOR, or one that is installed]
        #[arg(long, value_name = "COMMAND")]
        editor: Option<String>,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// Take a task over, and go on with the agent's conversation in this terminal, outside the sandbox
    Resume {
        id: String,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
        /// For the agent's program
        #[arg(last = true)]
        arguments: Vec<String>,
    },
    /// Verify the worktree as you left it, and bring it to review, with no agent
    Verify { id: String },
    /// Check a merge that you made by hand, and deliver the task
    Merged { id: String },
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        if let Some(problem) = client.get::<Status>(&["status"]).await?.settings_error {
            bail!(problem);
        }
        let step = async |id: &str, step| client.post::<Task>(&["tasks", id, step], &json!({})).await;
        let task = match self {
            Self::New(new) => new.run(&client).await?,
            Self::Logs { id, follow: false } => return logs::print(context, &client, &id).await,
            Self::Logs { id, follow: true } => return logs::follow(context, &client, &id).await,
            Self::Open { id, editor, yes } => return take_over::open(context, &client, &id, editor, yes).await,
            Self::Resume { id, yes, arguments } => {
                return take_over::resume(context, &client, &id, arguments, yes).await;
            }
            Self::Verify { id } => step(&id, "verify").await?,
            Self::Waive { id, check } => client.post(&["tasks", &id, "waive"], &Waive { check }).await?,
            Self::Steer { id, text } => {
                let steered: Steered = client.post(&["tasks", &id, "steer"], &Instruction { text }).await?;
                return context.print(&steered, steered.how.in_words());
            }
            Self::Clean { id, discard } => {
                let cleaned = clean(&client, id, discard).await?;
                let text = section("Cleaned", cleaned.iter().map(headline));
                return context.print(&cleaned, if cleaned.is_empty() { "Nothing was cleaned." } else { &text });
            }
            Self::List => {
                let tasks: Vec<Task> = client.get(&["tasks"]).await?;
                let text: String = tasks.iter().map(|task| format!("{}\n{}", headline(task), overlaps(task))).collect();
                return context.print(&tasks, if tasks.is_empty() { "There are no tasks." } else { &text });
            }
            Self::Review { id, file: Some(path) } => {
                let file: FileDiff = client.find(&["tasks", &id, "file"], &[("path", Some(&path))]).await?;
                return context.print(&file, review::file(&file));
            }
            Self::Review { id, file: None } => {
                let review: Review = client.get(&["tasks", &id, "review"]).await?;
                return context.print(&review, review::evidence(&review));
            }
            Self::Show { id } => client.get(&["tasks", &id]).await?,
            Self::Approve { id } => step(&id, "approve").await?,
            Self::Changes { id, text } => {
                client.post(&["tasks", &id, "changes"], &Instruction { text: text.unwrap_or_default() }).await?
            }
            Self::Comment { id, path, line, text, old } => {
                let comment = NewComment { path, side: if old { Side::Old } else { Side::New }, line, text };
                let task: Task = client.post(&["tasks", &id, "comments"], &comment).await?;
                return context.print(&task, format!("Kept. `wilco task changes {id}` sends it to the agent."));
            }
            Self::Rule { id, section, change } => {
                let ruling = SectionRuling { accepted: change.is_none(), note: change.unwrap_or_default() };
                return context
                    .print(&client.post::<Task>(&["tasks", &id, "sections", &section], &ruling).await?, "Ruled.");
            }
            Self::Combine { id } => step(&id, "combine").await?,
            Self::Keep { id, branch, message } => {
                return keep(context, &client, &id, KeepRequest { branch, message }).await;
            }
            Self::Void { id } => step(&id, "void").await?,
            Self::Retry { id, agent, yes } => retry(&client, &id, agent, yes).await?,
            Self::Merged { id } => step(&id, "merged").await?,
        };
        context.print(&task, summary(&task))
    }
}

async fn retry(client: &Client, id: &str, agent: Option<String>, yes: bool) -> Result<Task> {
    let task: Task = client.post(&["tasks", id, "retry"], &Retry { agent }).await?;
    let is_the_offer = |card: &Card| matches!(&card.subject, Subject::Hold { task: own, hold: Hold::NewCommands { .. }, .. } if *own == task.id);
    let Some(card) = client.get::<Vec<Card>>(&["cards"]).await?.into_iter().find(is_the_offer) else { return Ok(task) };
    // Unsigned, the card stays open.
    if confirm(yes, &format!("{}Sign for them?", describe(&card.subject))).is_ok() {
        client.post::<Value>(&["cards", &card.id, "answer"], &CardAnswer::from(Answer::Accept)).await?;
    }
    client.get(&["tasks", &task.id]).await
}

async fn keep(context: &Context, client: &Client, id: &str, request: KeepRequest) -> Result<()> {
    // A task that was approved after another's delivery is being combined with it.
    while client.get::<Task>(&["tasks", id]).await?.is_combining {
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
    let task: Task = client.post(&["tasks", id, "keep"], &request).await?;
    let plan: MergePlan = client.get(&["tasks", &task.id, "merge"]).await?;
    let (text, mut all) = (review::kept(&task, &plan), json!(task));
    (all["push_command"], all["pull_request"]) = (json!(plan.push_command), json!(plan.pull_request));
    context.print(&all, text)
}

/// Unmerged work goes only if the user named its task, and agrees.
async fn clean(client: &Client, id: Option<String>, discard: bool) -> Result<Vec<Task>> {
    let remove = async |id: &str, discard| client.post::<Task>(&["tasks", id, "clean"], &Cleaning { discard }).await;
    let holds_work = |error: &anyhow::Error| error.downcast_ref::<Problem>().is_some_and(|p| p.code == "unconfirmed");
    if let Some(id) = id {
        return match remove(&id, discard).await {
            Err(error) if holds_work(&error) => {
                confirm(false, &format!("{error} Discard it?"))
                    .map_err(|_| error.context("it was kept. Pass --discard to remove it"))?;
                Ok(vec![remove(&id, true).await?])
            }
            outcome => Ok(vec![outcome?]),
        };
    }
    let mut cleaned = Vec::new();
    for task in client.get::<Vec<Task>>(&["tasks"]).await?.iter().filter(|task| task.state.is_closed() && !task.cleaned)
    {
        match remove(&task.id, false).await {
            Err(error) if holds_work(&error) => {
                remark(format!("Kept {0}, which holds unmerged work. See `wilco task clean {0}`.\n", task.id))
            }
            // One project's trouble must not stop the others.
            Err(error) if error.is::<Problem>() => remark(format!("Kept {}. {error}\n", task.id)),
            outcome => cleaned.push(outcome?),
        }
    }
    Ok(cleaned)
}

pub fn headline(task: &Task) -> String {
    let goal = task.pack.goal.lines().next().unwrap_or_default();
    let after =
        task.pack.after.as_ref().filter(|_| task.state == TaskState::Queued).map(|id| format!(", to follow {id}"));
    let (state, after) = (task.state.in_words(), after.unwrap_or_default());
    format!("{}  [{}]  {}: {goal} ({state}{after})", task.id, task.name, task.pack.project_name)
}

pub fn overlaps(task: &Task) -> String {
    let line = |other: &Overlap| {
        format!("  Touches the same files as {} [{}]: {}\n", other.task, other.name, other.files.join(", "))
    };
    task.overlaps.iter().map(line).collect()
}

fn summary(task: &Task) -> String {
    let Task { id, branch, pack, .. } = task;
    let reason = task.reason.as_ref().map(|reason| format!("{reason}\n")).unwrap_or_default();
    let next = match task.state {
        TaskState::ReadyForReview => {
            format!("{reason}Read it with `wilco task review {id}`, then `wilco task approve {id}`.")
        }
        _ if task.kept => {
            format!("Its branch is kept for a pull request. `wilco task keep {id}` prints the command that opens it.")
        }
        state if state.is_approved() => format!(
            "{reason}Sign the merge in the console, keep the branch with `wilco task keep {id}`, or run `git merge {branch}` on {}.",
            pack.target
        ),
        _ if task.question.is_some() => format!("{reason}Answer with `wilco task answer {id} TEXT`."),
        _ if task.may_waive => {
            format!("{reason}`wilco task review {id}` shows the output, and `wilco task waive {id} CHECK` waives it.")
        }
        _ => reason,
    };
    let Spent { active_seconds, turns, cost, .. } = task.spent;
    let cost = cost.map_or("cost unknown".to_owned(), |cost| format!("{cost:.2} {}", pack.limits.currency));
    let place = if task.cleaned {
        "Cleaned away".to_owned()
    } else {
        format!("Branch {branch}, in {}", task.worktree.display())
    };
    let agent = task.agent.as_ref().map_or("No agent yet", |agent| agent.name.as_ref().unwrap_or(&agent.title));
    format!(
        "{}\n{place}\n{agent}: {:.1} active minutes, {turns} turns, {cost}\n{}{next}",
        headline(task),
        active_seconds / 60.0,
        overlaps(task)
    )
}
