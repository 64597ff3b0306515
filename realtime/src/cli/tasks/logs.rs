//! `task logs`.

use std::{io::Write, time::Duration};

use anyhow::{Result, ensure};
use wilco_daemon::tasks::TaskProgress;
use wilco_model::{FileDiff, LogLine, Task};
use wilco_redact::visible;

use crate::cli::{Context, client::Client, local_time, review};

const LOOK_EVERY: Duration = Duration::from_millis(500);

fn log_line(LogLine { at, kind, text }: &LogLine) -> String {
    let time = local_time(*at, "%H:%M:%S");
    format!("{time} {:8} {}\n", format!("{kind:?}").to_lowercase(), text.replace('\n', &format!("\n{:18}", "")))
}

pub async fn print(context: &Context, client: &Client, id: &str) -> Result<()> {
    let lines: Vec<LogLine> = client.get(&["tasks", id, "log"]).await?;
    context.print(&lines, lines.iter().map(log_line).collect::<String>())
}

/// Also prints each file's diff whenever it changes. Ends when the task stops, or the reader has had enough.
pub async fn follow(context: &Context, client: &Client, id: &str) -> Result<()> {
    ensure!(!context.json, "--follow prints as it goes, so it cannot print one JSON value. Drop one of them");
    let (mut count, mut shown, mut looks_to_skip) = (0, Vec::<FileDiff>::new(), 0);
    loop {
        let task: Task = client.get(&["tasks", id]).await?;
        let lines: Vec<LogLine> =
            client.find(&["tasks", &task.id, "log"], &[("after", Some(&count.to_string()))]).await?;
        let mut text = String::from_iter(lines.iter().map(log_line));
        // An edit is logged before it is made, and a long command may write at any time.
        if !lines.is_empty() || looks_to_skip == 0 {
            let TaskProgress { files, .. } = client.get(&["tasks", &task.id, "progress"]).await?;
            text.extend(files.iter().filter(|file| !shown.contains(file)).map(|file| review::file(file) + "\n"));
            (shown, looks_to_skip) = (files, if lines.is_empty() { 4 } else { 1 });
        }
        (count, looks_to_skip) = (count + lines.len(), looks_to_skip - 1);
        if std::io::stdout().write_all(visible(&text).as_bytes()).is_err() || !task.state.is_under_way() {
            return Ok(());
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
