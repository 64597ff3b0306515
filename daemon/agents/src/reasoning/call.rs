//! One process, from its early start to its answer.

use std::time::Duration;

use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStderr, ChildStdin, ChildStdout},
};

use super::{
    Cli, CliAnswer, CliOptions, ReasoningError, briefing::CliBriefing, cli_sandbox::CliSandbox, readers::Reader,
};

/// For each stream. Some CLIs echo the prompt, and wrap every token in an event.
const MOST_OUTPUT: u64 = 32 << 20;
const LAST_WORDS_LIMIT: Duration = Duration::from_secs(1);

/// A CLI that waits for its one prompt. Dropping it ends the process tree, and then removes its folder.
pub struct Waiting {
    cli: &'static Cli,
    briefing: CliBriefing,
    argv: Vec<String>,
    cli_sandbox: CliSandbox,
    pipes: Option<(ChildStdin, ChildStdout, ChildStderr)>,
}

impl CliOptions {
    /// Starts the CLI ahead of its prompt. `instructions` may show in its arguments, so keep the user's words out of
    /// them. Cancel-safe.
    pub async fn start(&self, instructions: &str, schema: &Value) -> Result<Waiting, ReasoningError> {
        let briefing = CliBriefing::new(self.cli, instructions, schema);
        let files = vec![("instructions.md", briefing.instructions.clone()), ("schema.json", briefing.schema.clone())];
        let cli_sandbox = CliSandbox::new(self, files).await?;
        let argv = briefing.argv(self, &cli_sandbox.given());
        let mut waiting = Waiting { cli: self.cli, briefing, argv, cli_sandbox, pipes: None };
        if !self.cli.starts_late {
            waiting.pipes = Some(waiting.spawn().await?);
        }
        Ok(waiting)
    }
}

impl Waiting {
    /// False once its process has exited. It can still be asked, but then has to start again.
    pub fn is_alive(&mut self) -> bool {
        self.cli_sandbox.tree.as_mut().is_none_or(|tree| matches!(tree.keeper.try_wait(), Ok(None)))
    }

    /// Dropping the future ends the process.
    pub async fn ask(mut self, prompt: &str, limit: Duration) -> Result<CliAnswer, ReasoningError> {
        let outcome = tokio::time::timeout(limit, self.exchange(prompt)).await;
        self.stop().await;
        outcome.unwrap_or(Err(ReasoningError::TimedOut(limit.as_secs())))
    }

    async fn spawn(&mut self) -> Result<(ChildStdin, ChildStdout, ChildStderr), ReasoningError> {
        let child = self.cli_sandbox.run(&self.argv)?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams were piped");
        };
        // If it has already exited, its output says why.
        let _ = stdin.write_all(self.briefing.lead().as_bytes()).await;
        Ok((stdin, stdout, stderr))
    }

    async fn stop(&mut self) {
        if let Some(tree) = &mut self.cli_sandbox.tree {
            tree.stop().await;
        }
    }

    async fn exchange(&mut self, prompt: &str) -> Result<CliAnswer, ReasoningError> {
        let (mut stdin, stdout, stderr) = match self.pipes.take().filter(|_| self.is_alive()) {
            Some(pipes) => pipes,
            None => self.spawn().await?,
        };
        let input = self.briefing.input(prompt);
        let mut send = std::pin::pin!(async move {
            let _ = stdin.write_all(input.as_bytes()).await;
            drop(stdin);
            std::future::pending().await
        });
        let (mut events, mut remarks, mut reader) = (Lines::new(stdout), Lines::new(stderr), Reader::new(self.cli));
        let answer = loop {
            tokio::select! {
                never = &mut send => return never,
                line = remarks.next(), if !remarks.ended => reader.remark(&line?)?,
                line = events.next() => match reader.event(&line?)? {
                    None if !events.ended => {}
                    answer => break answer,
                },
            }
        };
        if answer.is_some() {
            self.stop().await;
        }
        // The two streams are not ordered, and the other may yet void the answer or explain the lack of one.
        let last_words = async {
            while !remarks.ended {
                reader.remark(&remarks.next().await?)?;
            }
            Ok(())
        };
        tokio::time::timeout(LAST_WORDS_LIMIT, last_words).await.unwrap_or(Ok(()))?;
        answer.ok_or_else(|| reader.unanswered())
    }
}

struct Lines<R> {
    source: BufReader<tokio::io::Take<R>>,
    partial: Vec<u8>,
    ended: bool,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    fn new(source: R) -> Self {
        Self { source: BufReader::new(source.take(MOST_OUTPUT)), partial: Vec::new(), ended: false }
    }

    /// Cancel-safe.
    async fn next(&mut self) -> Result<String, ReasoningError> {
        self.ended = !matches!(self.source.read_until(b'\n', &mut self.partial).await, Ok(1..));
        if self.source.get_ref().limit() == 0 {
            return Err(ReasoningError::Failed(format!("it printed over {} MB", MOST_OUTPUT >> 20)));
        }
        Ok(String::from_utf8_lossy(&std::mem::take(&mut self.partial)).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_last_line_needs_no_end_and_an_endless_one_is_refused() {
        let mut lines = Lines::new(&b"a\nb"[..]);
        assert_eq!([lines.next().await, lines.next().await], ["a\n", "b"].map(|line| Ok(line.to_owned())));
        assert_eq!((lines.ended, lines.next().await, lines.ended), (false, Ok(String::new()), true));
        let endless = Lines::new(tokio::io::repeat(b'a')).next().await;
        assert_eq!(endless, Err(ReasoningError::Failed("it printed over 32 MB".into())));
    }
}
