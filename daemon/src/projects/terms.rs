//! What the user accepts about a project once, and every pack for it then starts from.

use std::{
    collections::HashSet,
    path::{Component, Path},
};

use wilco_gate::{is_narrow, plain_words};
use wilco_model::{Destination, Terms, VerifyCommand, require_short};

use crate::{ErrorKind, Result, settings::AMOUNTS};

const LONGEST_COMMAND: usize = 20_000;
const WORDS_IN_A_NAME: usize = 4;
const ONLY_IN_A_SHELL: [&str; 10] = ["!", ".", ":", "cd", "command", "eval", "exec", "exit", "source", "time"];

pub(crate) fn check_terms(terms: &Terms, verify: &[VerifyCommand]) -> Result<()> {
    let invalid = |message: String| Err(ErrorKind::Invalid.because(message));
    require_short("project", &serde_json::json!({"verify": verify, "terms": terms}), LONGEST_COMMAND)?;
    if terms.max_turns == Some(0) || terms.active_minutes == Some(0.0) {
        return invalid("With no turns or no minutes, every task would stop at once. Give more than 0.".into());
    }
    if verify.iter().chain(&terms.setup).any(|command| command.argv.first().is_none_or(String::is_empty)) {
        return invalid("A verify or setup command is empty. Give its program and arguments.".into());
    }
    if let Some(wide) = terms.allowances.iter().find(|line| !plain_words(line).is_some_and(|words| is_narrow(&words))) {
        return invalid(format!("The allowance {wide:?} could run anything. Name one job, as in \"cargo test\"."));
    }
    if let Some(host) = terms.hosts.iter().find(|entry| !Destination::is_an_entry(entry)) {
        return invalid(format!("{host:?} is no host. Write it like example.org, *.example.org or localhost:5432."));
    }
    let is_inside = |file: &str| Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
    if let Some(file) = terms.copy.iter().find(|file| file.is_empty() || !is_inside(file)) {
        return invalid(format!("{file:?} is not a plain path inside the project. Give it from the top folder."));
    }
    if ![terms.active_minutes, terms.cost_cap].iter().flatten().all(|limit| AMOUNTS.contains(limit)) {
        return invalid("A limit is out of range. Give a number from 0 to 1000000.".into());
    }
    Ok(())
}

/// A line as someone would type it.
pub fn parse_command(name: &str, line: &str) -> VerifyCommand {
    VerifyCommand {
        name: name.to_owned(),
        argv: plain_words(line)
            .filter(|words| !words[0].contains('=') && !ONLY_IN_A_SHELL.contains(&&*words[0]))
            .unwrap_or_else(|| ["sh", "-c", line].map(Into::into).into()),
    }
}

/// Names each that has no name of its own by the start of its command, and numbers those that would share one.
pub(crate) fn name_commands(commands: &mut [VerifyCommand]) {
    let mut taken = HashSet::new();
    for command in commands {
        let name = match command.name.trim() {
            "" => command.line().split_whitespace().take(WORDS_IN_A_NAME).collect::<Vec<_>>().join(" "),
            own => own.to_owned(),
        };
        let mut numbered = (1..).map(|n| if n == 1 { name.clone() } else { format!("{name} {n}") });
        command.name = numbered.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_commands_are_named_apart() {
        let typed =
            [("", "npm run lint"), ("", "cargo test -p shop a"), ("", "cargo test -p shop b"), ("unit", "make")];
        let mut commands = typed.map(|(name, line)| parse_command(name, line));
        name_commands(&mut commands);
        assert_eq!(commands.map(|it| it.name), ["npm run lint", "cargo test -p shop", "cargo test -p shop 2", "unit"]);
    }

    #[test]
    fn a_line_gets_a_shell_only_if_it_needs_one() {
        for (line, program) in
            [("cargo test 'a b'", "cargo"), ("a | b", "sh"), ("CI=1 make", "sh"), ("! grep a b", "sh")]
        {
            let command = parse_command("test", line);
            assert_eq!((command.argv[0].as_str(), command.line().as_str()), (program, line));
        }
    }
}
