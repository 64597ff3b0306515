//! Headings and examples in `--help`, and shell completions.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Context, write_out};

/// Each is shown for the commands that it starts with. Those above the blank line are also shown at the top.
const EXAMPLES: &str = include_str!("examples.txt");

/// The commands, as `wilco --help` lists them.
const GROUPS: [(&str, &str); 8] = [
    ("Start", "up open status doctor down"),
    ("Your day", "today brief note card calls undo"),
    ("Tasks", "task project agents passkey costs"),
    ("Your own terminal", "connect disconnect terminal hook mcp"),
    ("Notes and memory", "ledger memory artifact export"),
    ("Scripts that ask first", "ask approvals trace explain evidence instrument whoami gate"),
    ("Phones and speech", "pair device models speech bench"),
    ("Upkeep", "service logs backup restore token completions openapi"),
];

pub fn command() -> Command {
    with_headings(with_examples(Cli::command(), "wilco", EXAMPLES.split("\n\n").next().unwrap_or_default()))
}

/// Clap has headings for options only.
fn with_headings(command: Command) -> Command {
    let style = *command.get_styles().get_header();
    let width = command.get_subcommands().map(|under| under.get_name().len()).max().unwrap_or_default();
    let line = |name: &str| {
        let about = command.find_subcommand(name).and_then(Command::get_about).map(ToString::to_string);
        format!("  {name:width$}  {}\n", about.unwrap_or_default())
    };
    let group = |(heading, names): (&str, &str)| {
        format!("{style}{heading}:{style:#}\n{}\n", String::from_iter(names.split(' ').map(line)))
    };
    let groups = GROUPS.map(group).concat();
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{style}Options:{style:#}\n{{options}}{{after-help}}"
    ))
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
    fn every_command_is_under_one_heading() {
        let help = command().render_help().to_string();
        for under in command().get_subcommands() {
            let its_line = |line: &&str| line.starts_with(&format!("  {} ", under.get_name()));
            assert_eq!(help.lines().filter(its_line).count(), 1, "{}", under.get_name());
        }
        let listed: usize = GROUPS.iter().map(|(_, names)| names.split(' ').count()).sum();
        assert_eq!(listed, command().get_subcommands().count());
    }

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
