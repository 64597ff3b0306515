//! What a word becomes: quotes removed, and variables, braces and patterns expanded as far as can be known now.

use std::{fs, path::Path};

use brush_parser::{
    ast::Word,
    word::{Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource},
};
use glob::Pattern;

use super::{UNKNOWN_UNTIL_RUN, Walk, parse};
use crate::resolve;

const MOST_MATCHES: usize = 500;
const MOST_ALTERNATIVES: usize = 64;
const SECRET_VARIABLES: [&str; 10] =
    ["key", "token", "secret", "pass", "credential", "auth", "_url", "_pat", "_pwd", "_dsn"];

/// One argument of a command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arg {
    /// If it is not `known`, only its beginning.
    pub text: String,
    pub known: bool,
    /// It holds something from the network.
    pub fetched: bool,
    pub origin: Origin,
}

/// What is known of an argument whose text is not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    Other,
    /// It names commits. Its text has `HEAD` in place of each.
    Revision,
    /// It stands for each file of the walk's listing.
    Listing,
}

impl From<&str> for Arg {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), known: true, ..Self::default() }
    }
}

impl Arg {
    pub fn is(&self, text: &str) -> bool {
        self.known && self.text == text
    }

    /// The same argument from this byte on.
    pub fn skipping(&self, at: usize) -> Self {
        Self { text: self.text[at..].to_owned(), ..*self }
    }
}

/// A word before braces and patterns. Each character comes with whether it was unquoted.
#[derive(Default)]
struct Draft {
    characters: Vec<(char, bool)>,
    unknown: bool,
    origin: Origin,
}

impl Draft {
    fn push(&mut self, text: &str, unquoted: bool) {
        if !self.unknown {
            self.characters.extend(text.chars().map(|c| (c, unquoted)));
        }
    }
}

impl Walk<'_> {
    pub(super) fn expand(&mut self, word: &Word, cwd: &Path) -> Vec<Arg> {
        let (draft, whole) = self.draft(&word.value, cwd, false);
        let mut alternatives = Vec::new();
        match braces(draft.characters, &mut alternatives) {
            Some(()) if whole.known => alternatives.iter().flat_map(|one| self.matches(one, cwd)).collect(),
            Some(()) => vec![whole],
            None => vec![Arg { fetched: whole.fetched, ..Arg::default() }],
        }
    }

    /// As in an assignment or a heredoc, where patterns and spaces mean nothing.
    pub(super) fn expand_unsplit(&mut self, text: &str, cwd: &Path, in_heredoc: bool) -> Arg {
        self.draft(text, cwd, in_heredoc).1
    }

    fn draft(&mut self, text: &str, cwd: &Path, in_heredoc: bool) -> (Draft, Arg) {
        let (mut draft, fetches) = (Draft::default(), self.fetches);
        if let Some(message) = parse::quoted_heredoc(text).filter(|_| !in_heredoc) {
            draft.push(message, false);
        } else if let Some(pieces) = parse::word(text, in_heredoc) {
            self.pieces(&pieces, cwd, !in_heredoc, &mut draft);
        } else {
            self.always_ask("it is malformed or too intricate to judge");
            draft.unknown = true;
        }
        let text = draft.characters.iter().map(|(c, _)| c).collect();
        let origin = if draft.unknown { Origin::Other } else { draft.origin };
        let known = !draft.unknown && origin == Origin::Other;
        let whole = Arg { text, known, fetched: self.fetches > fetches, origin };
        (draft, whole)
    }

    fn pieces(&mut self, pieces: &[WordPieceWithSource], cwd: &Path, unquoted: bool, draft: &mut Draft) {
        for piece in pieces {
            match &piece.piece {
                // The parser takes an expansion that it cannot read for text.
                WordPiece::Text(text) if text.contains('`') || ["$(", "${", "$["].iter().any(|o| text.contains(o)) => {
                    self.always_ask("it is malformed or too intricate to judge");
                    draft.unknown = true;
                }
                WordPiece::Text(text) => draft.push(text, unquoted),
                WordPiece::SingleQuotedText(text) => draft.push(text, false),
                WordPiece::AnsiCQuotedText(text) => match text.replace("\\n", "\n").replace("\\t", "\t") {
                    text if text.contains('\\') => draft.unknown = true,
                    text => draft.push(&text, false),
                },
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.pieces(inner, cwd, false, draft);
                }
                WordPiece::EscapeSequence(escape) => draft.push(escape[1..].trim_matches('\n'), false),
                WordPiece::TildeExpansion(TildeExpr::Home) => {
                    draft.push(&self.gate.places.user_home.to_string_lossy(), false)
                }
                WordPiece::TildeExpansion(TildeExpr::UserHome(user)) => draft.push(&format!("/home/{user}"), false),
                WordPiece::TildeExpansion(_) => draft.unknown = true,
                WordPiece::ParameterExpansion(expression) if let Some(parameter) = plain_parameter(expression) => {
                    let splits = |value: &String| value.is_empty() || value.contains([' ', '\t', '\n', '*', '?', '[']);
                    match self.value_of(parameter, cwd).filter(|value| !(unquoted && splits(value))) {
                        Some(value) => draft.push(&value, false),
                        None => draft.unknown = true,
                    }
                }
                WordPiece::CommandSubstitution(line) | WordPiece::BackquotedCommandSubstitution(line) => {
                    self.listing = None;
                    self.substitution(line, cwd);
                    if matches!(piece.piece, WordPiece::BackquotedCommandSubstitution(_)) && line.contains('\\') {
                        self.ask(UNKNOWN_UNTIL_RUN);
                    }
                    let folders = [("pwd", cwd), ("git rev-parse --show-toplevel", &self.gate.places.worktree)];
                    let printed =
                        folders.into_iter().find(|(command, _)| command == line).and_then(|(_, path)| path.to_str());
                    match printed.filter(|path| !unquoted || !path.contains(char::is_whitespace)) {
                        Some(cwd) => draft.push(cwd, false),
                        None if prints_a_revision(line) && draft.origin != Origin::Listing => {
                            draft.push("HEAD", false);
                            draft.origin = Origin::Revision;
                        }
                        None => match self.listing.as_ref().filter(|_| pieces.len() == 1 && is_one_command(line)) {
                            Some(listing) if draft.characters.is_empty() && unquoted => {
                                draft.push(&listing.as_arg().text, false);
                                draft.origin = listing.as_arg().origin;
                                draft.unknown |= draft.origin == Origin::Other;
                            }
                            _ => draft.unknown = true,
                        },
                    }
                }
                // Either can hold a command, or assign.
                WordPiece::ParameterExpansion(_) | WordPiece::ArithmeticExpression(_) => {
                    self.ask(UNKNOWN_UNTIL_RUN);
                    if let WordPiece::ParameterExpansion(
                        ParameterExpr::UseDefaultValues { default_value: Some(inner), .. }
                        | ParameterExpr::AssignDefaultValues { default_value: Some(inner), .. },
                    ) = &piece.piece
                    {
                        self.nested(|walk| drop(walk.expand_unsplit(inner, cwd, false)));
                    }

                    draft.unknown = true;
                }
            }
        }
    }

    fn value_of(&mut self, parameter: &Parameter, cwd: &Path) -> Option<String> {
        let name = match parameter {
            Parameter::Named(name) => name,
            Parameter::Positional(_) | Parameter::Special(_) => return None,
            _ => {
                self.ask(UNKNOWN_UNTIL_RUN);
                return None;
            }
        };
        match (name.as_str(), self.variables.get(name)) {
            (_, Some(value)) => Some(value.clone()),
            ("HOME", _) => Some(self.gate.places.user_home.to_string_lossy().into_owned()),
            ("PWD", _) => Some(cwd.to_string_lossy().into_owned()),
            _ => {
                if SECRET_VARIABLES.iter().any(|part| name.to_lowercase().contains(part)) {
                    self.always_ask(format!("${name} may hold a secret"));
                }
                None
            }
        }
    }

    /// What a pattern matches on the disk now, or the word itself.
    fn matches(&mut self, word: &[(char, bool)], cwd: &Path) -> Vec<Arg> {
        let is_wild = |part: &[(char, bool)]| part.iter().any(|&(c, unquoted)| unquoted && "*?[(".contains(c));
        let text = |part: &[(char, bool)]| part.iter().map(|(c, _)| c).collect::<String>();
        if !is_wild(word) || word == [('[', true)] {
            return vec![text(word).as_str().into()];
        }
        let mut found = vec![String::new()];
        for (index, part) in word.split(|(c, _)| *c == '/').enumerate() {
            found.iter_mut().filter(|_| index > 0).for_each(|path| path.push('/'));
            if !is_wild(part) {
                found.iter_mut().for_each(|path| path.push_str(&text(part)));
                continue;
            }
            let changes = |path: &String| {
                self.written.iter().any(|w| {
                    let folder = resolve(cwd, path.as_ref());
                    w.starts_with(&folder) || folder.starts_with(w)
                })
            };
            let outside = |path: &String| !resolve(cwd, path.as_ref()).starts_with(&self.gate.places.worktree);
            let (changes, outside) = (found.iter().any(changes), found.iter().any(outside));
            if outside {
                self.ask(format!("{} lists a folder outside the worktree", text(word)));
            }
            let pattern = pattern(part).filter(|_| !changes && !outside && found.iter().all(|_| self.take_step()));
            let Some(pattern) = pattern.filter(|_| found.len() <= MOST_MATCHES) else {
                return found.iter().map(|start| Arg { known: false, ..start.as_str().into() }).collect();
            };
            let names = |path: &String| fs::read_dir(cwd.join(path)).into_iter().flatten().flatten();
            let inside = |path: &String| {
                let names = names(path).map(|entry| entry.file_name().to_string_lossy().into_owned());
                let wanted = names.filter(|name| !name.starts_with('.') && pattern.matches(name));
                wanted.map(|name| format!("{path}{name}")).collect::<Vec<_>>()
            };
            found = found.iter().flat_map(inside).collect();
        }
        found.sort();
        match found.len() {
            0 => vec![text(word).as_str().into()],
            1..=MOST_MATCHES => found.iter().map(|path| path.as_str().into()).collect(),
            _ => vec![Arg::default()],
        }
    }
}

fn is_one_command(line: &str) -> bool {
    !line.contains([';', '&', '|', '\n', '(', '`'])
}

/// Whether it prints only the name or id of a commit, which git never lets begin with a dash.
fn prints_a_revision(line: &str) -> bool {
    const OPTIONS: [&str; 7] =
        ["--short", "--abbrev-ref", "--verify", "--fork-point", "--show-current", "--tags", "--abbrev=0"];
    let is_plain = |word: &str| OPTIONS.contains(&word) || !(word.starts_with(['-', '.', '/']) || word.contains("/.."));
    let words = parse::plain_words(line).unwrap_or_default();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["git", "merge-base" | "rev-parse" | "describe" | "branch", rest @ ..] => {
            rest.iter().all(|word| is_plain(word))
        }
        _ => false,
    }
}

/// `$name`, or `${name:?}`, which is the same unless it fails.
fn plain_parameter(expression: &ParameterExpr) -> Option<&Parameter> {
    match expression {
        ParameterExpr::Parameter { parameter, indirect: false } => Some(parameter),
        ParameterExpr::IndicateErrorIfNullOrUnset { parameter, indirect: false, error_message, .. } => {
            error_message.as_deref().is_none_or(str::is_empty).then_some(parameter)
        }
        _ => None,
    }
}

/// None for one that could match hidden files or `..`, or that shells read differently.
fn pattern(part: &[(char, bool)]) -> Option<Pattern> {
    let escaped =
        |&(c, unquoted): &(char, bool)| if unquoted { c.to_string() } else { Pattern::escape(&c.to_string()) };
    let source = part.iter().map(escaped).collect::<String>().replace("[^", "[!");
    let unclear = source.starts_with('.') || source.contains('(') || source.contains("[:") || source.contains("**");
    Pattern::new(&source).ok().filter(|_| !unclear)
}

/// Adds each alternative of `{a,b}` to `all`. None if they are too many, or a range of anything but numbers.
fn braces(word: Vec<(char, bool)>, all: &mut Vec<Vec<(char, bool)>>) -> Option<()> {
    (word.iter().filter(|&&c| c == ('{', true)).count() <= 8).then_some(())?;
    for open in (0..word.len()).rev().filter(|&at| word[at] == ('{', true)) {
        let Some(close) = (open..word.len()).find(|&at| word[at] == ('}', true)) else { continue };
        let inner = &word[open + 1..close];
        let text: String = inner.iter().map(|(c, _)| c).collect();
        // A brace that stays as text may pair differently for the shell.
        if !inner.contains(&(',', true)) {
            let harmless = !text.contains("..") || text.chars().all(|c| c == '.' || c.is_ascii_digit());
            (harmless && !word.contains(&(',', true))).then_some(())?;
            continue;
        }
        let choices = inner.split(|&c| c == (',', true));
        return choices
            .into_iter()
            .try_for_each(|choice| braces([&word[..open], choice, &word[close + 1..]].concat(), all));
    }
    let expands_again = word.first() == Some(&('~', true));
    all.push(word);
    (all.len() <= MOST_ALTERNATIVES && !expands_again).then_some(())
}
