//! What the user accepts about a project once, and every pack for it then starts from.

use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::VerifyCommand;
use crate::{
    ErrorKind, Result,
    callbacks::Window,
    error::require_short,
    gate::{is_narrow, plain_words},
    settings::AMOUNTS,
};

const LONGEST_COMMAND: usize = 20_000;
const ONLY_IN_A_SHELL: [&str; 10] = ["!", ".", ":", "cd", "command", "eval", "exec", "exit", "source", "time"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Terms {
    pub kind: ProjectKind,
    /// Run once in each new worktree, with the network.
    pub setup: Vec<VerifyCommand>,
    /// Commands that the agent may run with any further arguments, such as `cargo test`.
    pub allowances: Vec<String>,
    /// Ignored files that are copied into each worktree.
    pub copy: Vec<String>,
    pub verify_network: bool,
    /// Branches besides `main` and `master`.
    pub protected: Vec<String>,
    pub mode: Mode,
    /// Where these are null, the user's settings apply.
    pub active_minutes: Option<f64>,
    pub max_turns: Option<u32>,
    pub cost_cap: Option<f64>,
    /// Quiet hours besides the user's own.
    #[ts(type = "string")]
    pub dnd_window: Window,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProjectKind {
    #[default]
    Coding,
    /// It needs no verify command. Instead, the user rules on each section.
    Writing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ExecutionMode")]
pub enum Mode {
    /// Asks at each S2 action and between steps.
    #[default]
    StepConfirm,
    /// Refuses the first S2 action, and asks about later ones.
    DirectToReview,
}

impl Terms {
    pub(crate) fn check(&self, verify: &[VerifyCommand]) -> Result<()> {
        let invalid = |message: String| Err(ErrorKind::Invalid.because(message));
        require_short("project", &serde_json::json!({"verify": verify, "terms": self}), LONGEST_COMMAND)?;
        if self.max_turns == Some(0) || self.active_minutes == Some(0.0) {
            return invalid("With no turns or no minutes, every task would stop at once. Give more than 0.".into());
        }
        if verify.iter().chain(&self.setup).any(|command| command.argv.first().is_none_or(String::is_empty)) {
            return invalid("A verify or setup command is empty. Give its program and arguments.".into());
        }
        if let Some(wide) =
            self.allowances.iter().find(|line| !plain_words(line).is_some_and(|words| is_narrow(&words)))
        {
            return invalid(format!("The allowance {wide:?} could run anything. Name one job, as in \"cargo test\"."));
        }
        let is_inside = |file: &str| Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        if let Some(file) = self.copy.iter().find(|file| file.is_empty() || !is_inside(file)) {
            return invalid(format!("{file:?} is not a plain path inside the project. Give it from the top folder."));
        }
        if ![self.active_minutes, self.cost_cap].iter().flatten().all(|limit| AMOUNTS.contains(limit)) {
            return invalid("A limit is out of range. Give a number from 0 to 1000000.".into());
        }
        Ok(())
    }
}

impl VerifyCommand {
    pub fn of_line(name: &str, line: &str) -> Self {
        Self {
            name: name.to_owned(),
            argv: plain_words(line)
                .filter(|words| !words[0].contains('=') && !ONLY_IN_A_SHELL.contains(&&*words[0]))
                .unwrap_or_else(|| ["sh", "-c", line].map(Into::into).into()),
        }
    }

    /// As someone would type it.
    pub fn line(&self) -> String {
        match &self.argv[..] {
            [shell, flag, line] if shell == "sh" && flag == "-c" => line.clone(),
            argv => shlex::Quoter::new().allow_nul(true).join(argv.iter().map(String::as_str)).unwrap_or_default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gets_a_shell_only_if_it_needs_one() {
        for (line, program) in
            [("cargo test 'a b'", "cargo"), ("a | b", "sh"), ("CI=1 make", "sh"), ("! grep a b", "sh")]
        {
            let command = VerifyCommand::of_line("test", line);
            assert_eq!((command.argv[0].as_str(), command.line().as_str()), (program, line));
        }
    }
}
