//! Examples in `--help`, and shell completions.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Context, write_out};

/// Each is shown for the commands that it starts with. Those above the blank line are also shown at the top.
const EXAMPLES: &str = include_str!("examples.txt");

pub fn command() -> Command {
    with_examples(Cli::command(), "wilco", EXAMPLES.split("\n\n").next().unwrap_or_default())
}

fn with_examples(command: Command, path: &str, examples: &str) -> Command {
    let is_its = |line: &&str| line.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    let own = super::section("Examples", examples.lines().filter(is_its));
    let command = if own.is_empty() { command } else { command.after_help(own) };
    command.mut_subcommands(|under| {
        let path = format!("{path} {}", under.get_name());
        with_examples(under, &path, EXAMPLES)
    })
}

pub fn completions(context: &Context, shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "wilco", &mut script);
    let script = String::from_utf8(script)?;
    if context.json { context.print(&script, "") } else { write_out(&script) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example_and_every_example_parses() {
        let bare = |under: &&Command| under.get_after_help().is_none();
        assert_eq!(Vec::from_iter(command().get_subcommands().filter(bare).map(Command::get_name)), [""; 0]);
        let parse = |line: &str| {
            let words = shlex::split(line).unwrap().into_iter().take_while(|word| word != ">" && word != "&&");
            command().try_get_matches_from(words).err().map(|error| format!("{line}: {error}"))
        };
        let wrong = Vec::from_iter(EXAMPLES.lines().filter(|line| !line.is_empty()).filter_map(parse));
        assert!(wrong.is_empty(), "{}", wrong.concat());
    }
}
