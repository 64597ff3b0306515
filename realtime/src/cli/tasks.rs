//! `task`.

use anyhow::{Context as _, Result, bail};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use wilco_daemon::tasks::{NewTask, Review, Steered};
use wilco_model::{
    Answer, Card, ExecutionMode, FileDiff, LogLine, NewComment, SectionRuling, Side, Spent, Task, TaskState,
};

use super::{Context, cards::describe, client::Client, confirm, local_time, remark, review, section};
use crate::wire::{Cleaning, Instruction, Problem, Status};

#[derive(Args)]
pub struct New {
    /// The project's id or name
    #[arg(long)]
    project: String,
    /// The result, in a sentence
    #[arg(long, allow_hyphen_values = true)]
    goal: String,
    /// How you will know that it worked; may be repeated
    #[arg(long, required = true, allow_hyphen_values = true)]
    accept: Vec<String>,
    /// One prompt to the agent; may be repeated [default: the goal]
    #[arg(long, allow_hyphen_values = true)]
    step: Vec<String>,
    /// A command that the agent may run with any arguments in this task; may be repeated
    #[arg(long, value_name = "COMMAND")]
    allow: Vec<String>,
    /// Do not stop between steps, and refuse the first action that would ask
    #[arg(long)]
    direct: bool,
    /// Let the checks use the network
    #[arg(long)]
    verify_network: bool,
    /// The most that an API may bill for it
    #[arg(long, value_name = "AMOUNT")]
    cost_cap: Option<f64>,
    /// Sign without being asked, accepting the confinement that this machine has
    #[arg(long)]
    yes: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build a decision pack, sign it and queue it
    New(New),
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
    /// Keep an approved task's branch for a pull request, and print the push command
    Keep { id: String },
    /// Show what the agent said and did, and each ruling
    Logs { id: String },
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
    Retry { id: String },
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
            Self::Logs { id } => {
                let lines: Vec<LogLine> = client.get(&["tasks", &id, "log"]).await?;
                return context.print(&lines, lines.iter().map(log_line).collect::<String>());
            }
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
                let text: String = tasks.iter().map(|task| format!("{}\n", headline(task))).collect();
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
            Self::Keep { id } => {
                let (task, plan) = (step(&id, "keep").await?, client.get(&["tasks", &id, "merge"]).await?);
                let (text, mut both) = (review::kept(&task, &plan), json!(task));
                both["push_command"] = plan.push_command.into();
                return context.print(&both, text);
            }
            Self::Void { id } => step(&id, "void").await?,
            Self::Retry { id } => step(&id, "retry").await?,
            Self::Merged { id } => step(&id, "merged").await?,
        };
        context.print(&task, summary(&task))
    }
}

impl New {
    async fn run(self, client: &Client) -> Result<Task> {
        let request = NewTask {
            project: self.project,
            goal: self.goal,
            acceptance: self.accept,
            steps: Some(self.step),
            words: None,
            allowances: Some(self.allow),
            mode: self.direct.then_some(ExecutionMode::DirectToReview),
            verify_network: self.verify_network.then_some(true),
            cost_cap: self.cost_cap,
        };
        if self.yes {
            let task: Task = client.post(&["tasks"], &request).await?;
            let gaps = section("The sandbox does not hold. The agent can", &task.pack.confinement.gaps);
            remark(gaps + &section("Warnings", &task.pack.warnings));
            return Ok(task);
        }
        let card: Card = client.post(&["packs"], &request).await?;
        let signed = confirm(false, &format!("{}Sign it?", describe(&card.subject)));
        let answer = wilco_model::CardAnswer::from(if signed.is_ok() { Answer::Accept } else { Answer::Reject });
        client.post::<Value>(&["cards", &card.id, "answer"], &answer).await?;
        signed?;
        let tasks: Vec<Task> = client.get(&["tasks"]).await?;
        tasks.into_iter().find(|task| task.card == card.id).context("the task is missing. Look at `wilco task list`")
    }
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

fn log_line(LogLine { at, kind, text }: &LogLine) -> String {
    let time = local_time(*at, "%H:%M:%S");
    format!("{time} {:8} {}\n", format!("{kind:?}").to_lowercase(), text.replace('\n', &format!("\n{:18}", "")))
}

pub fn headline(task: &Task) -> String {
    let goal = task.pack.goal.lines().next().unwrap_or_default();
    format!("{}  {}: {goal} ({})", task.id, task.pack.project_name, task.state.in_words())
}

fn summary(task: &Task) -> String {
    let Task { id, branch, pack, .. } = task;
    let reason = task.reason.as_ref().map(|reason| format!("{reason}\n")).unwrap_or_default();
    let next = match task.state {
        TaskState::ReadyForReview => {
            format!("{reason}Read it with `wilco task review {id}`, then `wilco task approve {id}`.")
        }
        _ if task.kept => {
            format!("Its branch is kept for a pull request. `wilco task keep {id}` prints the push command.")
        }
        state if state.is_approved() => format!(
            "{reason}Sign the merge in the console, keep the branch with `wilco task keep {id}`, or run `git merge {branch}` on {}.",
            pack.target
        ),
        _ if task.question.is_some() => format!("{reason}Answer with `wilco task answer {id} TEXT`."),
        _ => reason,
    };
    let Spent { active_seconds, turns, cost, .. } = task.spent;
    let cost = cost.map_or("cost unknown".to_owned(), |cost| format!("{cost:.2} {}", pack.limits.currency));
    let place = if task.cleaned {
        "Cleaned away".to_owned()
    } else {
        format!("Branch {branch}, in {}", task.worktree.display())
    };
    format!("{}\n{place}\n{:.1} active minutes, {turns} turns, {cost}\n{next}", headline(task), active_seconds / 60.0)
}
