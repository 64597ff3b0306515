//! What the agent is told.

use super::{Task, VerifyResult};

/// Enough of a failed check's output to see the error.
const QUOTED_OUTPUT: usize = 4000;

fn list(heading: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let lines: String = items.into_iter().map(|item| format!("- {}\n", item.as_ref())).collect();
    if lines.is_empty() { lines } else { format!("\n{heading}\n{lines}") }
}

pub fn for_round(task: &Task) -> String {
    let rules = [
        "Change only files in the current directory, which is a git worktree made for this task. It may already hold your earlier work.",
        "Do not push, merge or switch branches. Your changes are committed for you.",
        "Do not change the scripts that the verify commands run. If one was changed earlier, put it back.",
        "End with a short account of what you changed and what you could not check.",
    ];
    [
        format!("Goal: {}\n", task.pack.goal),
        list("Acceptance criteria:", &task.pack.acceptance),
        list("These verify commands must pass:", task.pack.verify.iter().map(|command| command.argv.join(" "))),
        list("The user reviewed the work and asked for these changes, the latest last:", &task.work.feedback),
        list("The last attempt stopped for this reason:", &task.work.setback),
        list("Rules:", rules),
    ]
    .concat()
}

/// The protocol's refusal has no room for a reason, so it follows in a prompt.
pub fn after_refusals(refusals: &[String]) -> String {
    format!(
        "{}\nFinish the task without them. If it is finished or cannot be, say so.",
        list("These were refused:", refusals)
    )
}

pub fn after_failed_verify(failed: &VerifyResult) -> String {
    let output = &failed.output[failed.output.ceil_char_boundary(failed.output.len().saturating_sub(QUOTED_OUTPUT))..];
    format!(
        "The verify command `{}` failed. Mend the work, not the check. Its output ends:\n\n{output}",
        failed.argv.join(" ")
    )
}
