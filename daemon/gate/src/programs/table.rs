//! `programs.toml`, which explains each field, and how a command line is read against it.

use std::{collections::HashMap, sync::LazyLock};

use serde::Deserialize;

use crate::shell::Arg;

#[derive(Deserialize)]
struct Table {
    harmless_variables: String,
    programs: HashMap<String, Program>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    pub operands: Vec<ArgumentRole>,
    pub last: Option<ArgumentRole>,
    text: String,
    read: String,
    write: String,
    into: String,
    folder: String,
    script: String,
    filter: String,
    pair: String,
    pub only: Option<String>,
    pub ask: String,
    pub refuse: String,
    pub in_place: String,
    pub changes: String,
    pub deep: String,
    pub harmless_with: String,
    pub reports: String,
    pub outward: String,
    pub until: String,
    pub follows: String,
    pub wipes: String,
    pub moves_branches: String,
    pub lists: String,
    pub always_lists: bool,
    pub always_asks: bool,
    pub installs: Option<super::Ecosystem>,
    pub always_changes: bool,
    pub always_deep: bool,
    pub needs_option: bool,
    pub skips_hidden: bool,
    pub asks: Option<String>,
    pub refuses: Option<String>,
    pub kind: ProgramKind,
    pub language: Option<ScriptLanguage>,
    pub bare: Option<Box<Program>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ArgumentRole {
    Text,
    Script,
    Read,
    Write,
    Delete,
    Copy,
    Move,
    Revision,
    Ask,
    Into,
    Folder,
    Filter,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProgramKind {
    #[default]
    Plain,
    Printer,
    Family,
    Wrapper,
    Shell,
    Interpreter,
    Fetcher,
    Link,
    Find,
    Push,
    Tar,
    Patch,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScriptLanguage {
    Sed,
    Awk,
    Jq,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table: Table = toml::from_str(include_str!("programs.toml")).expect("the built-in table is valid");
    let each = |(names, program): (String, Program)| {
        names.split(',').map(|name| (name.trim().to_owned(), program.clone())).collect::<Vec<_>>()
    };
    table.programs = table.programs.into_iter().flat_map(each).collect();
    table
});

/// A version at the end of a name is ignored, as in `python3.12` and `mkfs.ext4`.
pub fn look_up(name: &str) -> Option<&'static Program> {
    let unversioned = name.split('.').next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit());
    let known_by_family =
        TABLE.programs.get(unversioned).filter(|p| p.kind == ProgramKind::Interpreter || p.refuses.is_some());
    TABLE.programs.get(name).or(known_by_family)
}

pub fn is_harmless_variable(name: &str, value: &Arg) -> bool {
    let mut listed = TABLE.harmless_variables.split_whitespace();
    listed.any(|entry| entry == name || entry.split_once('=').is_some_and(|(n, v)| n == name && value.is(v)))
}

/// Programs accept any unambiguous beginning of a long option, so a list of dangers must too.
pub fn among(list: &str, flag: &str) -> bool {
    list.split_whitespace().any(|entry| entry == flag || (flag.starts_with("--") && entry.starts_with(flag)))
}

pub fn exactly_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

#[derive(Default)]
pub struct Parsed {
    /// Each option by itself, with its dashes and without its value.
    pub flags: Vec<String>,
    /// With no role, the option is not in the table.
    pub values: Vec<(Option<ArgumentRole>, Arg)>,
    pub operands: Vec<Arg>,
}

impl Parsed {
    pub fn has(&self, list: &str) -> Option<&String> {
        self.flags.iter().find(|flag| among(list, flag))
    }

    pub fn values_of(&self, role: ArgumentRole) -> impl Iterator<Item = &Arg> {
        self.values.iter().filter(move |(own, _)| *own == Some(role)).map(|(_, value)| value)
    }
}

impl Program {
    pub fn takes_value(&self, flag: &str) -> Option<ArgumentRole> {
        let risky =
            [(&self.write, ArgumentRole::Write), (&self.into, ArgumentRole::Into), (&self.read, ArgumentRole::Read)];
        let others = [
            (&self.script, ArgumentRole::Script),
            (&self.text, ArgumentRole::Text),
            (&self.filter, ArgumentRole::Filter),
            (&self.pair, ArgumentRole::Text),
        ];
        let all = risky.iter().chain(&others).copied().chain([(&self.folder, ArgumentRole::Folder)]);
        let exact = all.into_iter().find(|(list, _)| exactly_among(list, flag));
        exact.map(|(_, role)| role)
    }

    /// Whether `flag` is a shortened form of an option with a value, which would shift the operands.
    pub fn is_abbreviation(&self, flag: &str) -> bool {
        self.takes_value(flag).is_none() && [&self.write, &self.into, &self.script].iter().any(|list| among(list, flag))
    }

    /// For a program that runs another, the options end at the first operand.
    pub fn parse(&self, args: &[Arg]) -> Parsed {
        let (mut parsed, mut rest) = (Parsed::default(), args.iter());
        while let Some(arg) = rest.next() {
            if arg.is("--") {
                break;
            } else if !arg.text.starts_with('-') || arg.is("-") {
                parsed.operands.push(arg.clone());
                if matches!(
                    self.kind,
                    ProgramKind::Family
                        | ProgramKind::Wrapper
                        | ProgramKind::Shell
                        | ProgramKind::Interpreter
                        | ProgramKind::Printer
                ) {
                    break;
                }
            } else if arg.text.starts_with("--") {
                let (flag, attached) = arg.text.find('=').map_or((&*arg.text, None), |at| (&arg.text[..at], Some(at)));
                let role = self.takes_value(flag);
                let value = attached.map(|at| arg.skipping(at + 1)).or_else(|| role.and_then(|_| rest.next().cloned()));
                if exactly_among(&self.pair, flag) {
                    rest.next();
                }
                parsed.flags.push(flag.to_owned());
                parsed.values.extend(value.map(|value| (role, value)));
            } else {
                for (at, letter) in arg.text.char_indices().skip(1) {
                    let (flag, attached) = (format!("-{letter}"), arg.skipping(at + letter.len_utf8()));
                    let (role, takes_suffix) = (self.takes_value(&flag), self.language.is_some() && flag == "-i");
                    // These are more than letters, so an option that is not in the table has a value.
                    if !letter.is_ascii_alphanumeric() && !attached.is("") {
                        parsed.values.extend(arg.text[at..].split(':').map(|part| (None, part.into())));
                        break;
                    }
                    parsed.flags.push(flag);
                    if role.is_some() || takes_suffix {
                        let value =
                            if attached.is("") && !takes_suffix { rest.next().cloned() } else { Some(attached) };
                        // A backup's suffix can name another folder.
                        let role = role.or(takes_suffix.then_some(ArgumentRole::Write));
                        parsed.values.extend(value.map(|value| (role, value)));
                        break;
                    }
                }
            }
        }
        parsed.operands.extend(rest.cloned());
        parsed
    }
}
