//! Grades one program and its arguments, from the table in `programs.toml`.

use std::{collections::HashMap, path::Path, sync::LazyLock};

use serde::Deserialize;

use super::{Gate, Grade, Ruling, highest, paths::Access};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Program {
    operands: Operands,
    short: String,
    long: Vec<String>,
    searches: bool,
    refuse: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Operands {
    #[default]
    Text,
    Read,
    Write,
    Delete,
}

static PROGRAMS: LazyLock<HashMap<String, Program>> =
    LazyLock::new(|| toml::from_str(include_str!("programs.toml")).expect("the built-in table is valid"));

pub fn grade(gate: &Gate, cwd: &Path, words: &[String]) -> Ruling {
    let Some(written) = words.first() else { return highest([]) };
    if cwd == gate.places.worktree && gate.verify.iter().any(|verify| verify == words) {
        return Grade::S1.because("it is a verify command of the pack");
    }
    let name = written.rsplit('/').next().unwrap_or(written);
    let subcommand = words.get(1).and_then(|second| Some((PROGRAMS.get(&format!("{name} {second}"))?, &words[2..])));
    let unknown = Grade::S2.because(format!("{name} is not known to be harmless"));
    let Some((program, arguments)) = subcommand.or_else(|| Some((PROGRAMS.get(name)?, &words[1..]))) else {
        return unknown;
    };
    if let Some(reason) = &program.refuse {
        return Grade::S3.because(reason);
    }
    // A path may lead to any program that has the same name.
    let mut parts = Vec::from_iter((name != written || name.contains(' ')).then_some(unknown));
    if program.searches && gate.places.may_hold_secrets() {
        parts.push(Grade::S2.because("it can search files in the worktree that may hold secrets"));
    }
    for argument in arguments {
        // Programs disagree about what `--` ends, so every word is judged as a flag and as a path.
        if argument.starts_with('-') && argument != "--" && !program.allows(argument) {
            parts.push(Grade::S2.because(format!("{name} {argument} is not known to be harmless")));
        }
        parts.extend(program.access().map(|access| gate.places.grade(cwd, argument.as_ref(), access)));
    }
    highest(parts)
}

impl Program {
    fn allows(&self, flag: &str) -> bool {
        let name = flag.split_once('=').map_or(flag, |(name, _)| name);
        self.long.iter().any(|long| long == name)
            || flag[1..].chars().all(|c| c.is_ascii_digit() || self.short.contains(c))
    }

    fn access(&self) -> Option<Access> {
        match self.operands {
            Operands::Text => None,
            Operands::Read => Some(Access::Read),
            Operands::Write => Some(Access::Write),
            Operands::Delete => Some(Access::Delete),
        }
    }
}
