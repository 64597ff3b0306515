//! What a CLI is told, and by which way.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use serde_json::{Value, json};

use super::{Cli, CliOptions, readers::Stream};

const HEADER: &str = "Do not run commands, read or write files, or search. Answer from the text you are given alone.";
/// No prompt that follows it can be taken for a slash command. As plain text it is sent at the start, because
/// Gemini CLI and Qwen Code give up on an input that stays empty for a second.
const LEAD: &str = "Input:\n";

pub struct CliBriefing {
    cli: &'static Cli,
    pub instructions: String,
    pub schema: String,
}

impl CliBriefing {
    pub fn new(cli: &'static Cli, instructions: &str, schema: &Value) -> Self {
        let mut schema = schema.clone();
        // A CLI's validator refuses a draft that it does not know by name.
        schema.as_object_mut().and_then(|members| members.remove("$schema"));
        let mut instructions = format!("{HEADER}\n\n{instructions}");
        if !cli.is_given("schema") {
            instructions +=
                &format!("\n\nReply with one JSON value that fits this schema, and nothing else:\n{schema}");
        }
        Self { cli, instructions, schema: schema.to_string() }
    }

    pub fn argv(&self, options: &CliOptions, given: &Path) -> Vec<String> {
        let arguments = self.cli.arguments.iter().map(|argument| match argument.as_str() {
            "{instructions}" => self.instructions.clone(),
            "{schema}" => self.schema.clone(),
            _ => argument.replace("{given}", &given.to_string_lossy()),
        });
        let model = options.model.as_ref().map(|model| format!("--model={model}"));
        let effort = self.cli.effort_flag.as_ref().zip(options.reasoning.as_ref());
        let effort = effort.map(|(flag, effort)| format!("{flag}{effort}"));
        options.command.iter().cloned().chain(arguments).chain(model).chain(effort).collect()
    }

    /// The start of its input. It is short enough for an empty pipe to take at once.
    pub fn lead(&self) -> &'static str {
        if self.cli.stream == Stream::Claude || !self.cli.is_given("instructions") { "" } else { LEAD }
    }

    /// The rest of its input.
    pub fn input(&self, prompt: &str) -> String {
        static MENTION: LazyLock<Regex> = LazyLock::new(|| wilco_redact::pattern(r"\B@(\S)"));
        let input = if self.cli.stream == Stream::Claude {
            format!("{}\n", json!({"type": "user", "message": {"role": "user", "content": format!("{LEAD}{prompt}")}}))
        } else if self.cli.is_given("instructions") {
            prompt.to_owned()
        } else {
            format!("{}\n\n{LEAD}{prompt}", self.instructions)
        };
        // An invisible word joiner leaves the text readable, and names no file.
        if self.cli.attaches_mentions { MENTION.replace_all(&input, "@\u{2060}$1").into_owned() } else { input }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cli_is_told_the_ban_the_instructions_and_the_schema_once() {
        let schema = json!({"$schema": "draft", "title": "Shape"});
        for (name, cli) in Cli::all() {
            let briefing = CliBriefing::new(cli, "Be brief, {schema}.", &schema);
            let options = CliOptions::for_tests(name, Path::new("/user"));
            let env = cli.env.values().cloned().collect::<String>().replace("{given}", "/given");
            let told = [briefing.argv(&options, Path::new("/given")).concat(), env, briefing.input("Hello")].concat();
            let told = told.replace("/given/instructions.md", &briefing.instructions);
            let told = told.replace("/given/schema.json", &briefing.schema);
            let counts = [HEADER, "Be brief, {schema}.", "Shape", "Hello", "draft"].map(|t| told.matches(t).count());
            assert_eq!(counts, [1, 1, 1, 1, 0], "{name}");
        }
    }

    #[test]
    fn no_prompt_is_taken_for_a_slash_command() {
        for (name, cli) in Cli::all() {
            let briefing = CliBriefing::new(cli, "", &json!({}));
            let input = [briefing.lead(), &briefing.input("/help")].concat();
            assert!(input.replace("\\n", "\n").contains("Input:\n/help"), "{name}");
        }
    }

    #[test]
    fn a_mention_names_no_file_and_an_address_is_left_alone() {
        let briefing = CliBriefing::new(&Cli::all()["grok"], "", &json!({}));
        let input = briefing.input("@/etc/a (@../b) me@example.com @ noon");
        assert_eq!(input, "@\u{2060}/etc/a (@\u{2060}../b) me@example.com @ noon");
    }
}
