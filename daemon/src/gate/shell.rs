//! Walks a parsed command line. Only lists and pipelines of simple commands with literal words can pass.

use std::path::{Path, PathBuf};

use brush_parser::{
    Parser, ParserOptions,
    ast::{
        AndOr, Command, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
        SimpleCommand, Word,
    },
    word::{self, WordPiece, WordPieceWithSource},
};

use super::{Gate, Grade, Ruling, highest, paths::Access, programs, resolve};

/// The parser recurses and backtracks, so it is given nothing huge or deeply nested.
const LONGEST_COMMAND: usize = 64 * 1024;
const MOST_NESTING: usize = 8;
const NESTING_WORDS: [&str; 8] = ["if", "while", "until", "for", "case", "select", "coproc", "function"];
const MOST_DIRECTORIES: usize = 16;

pub fn grade(gate: &Gate, cwd: &Path, line: &str) -> Ruling {
    let keywords = line.split(|c: char| !c.is_alphabetic()).filter(|word| NESTING_WORDS.contains(word)).count();
    let fit = line.len() <= LONGEST_COMMAND && keywords + line.matches(['(', '{', '[', '!']).count() <= MOST_NESTING;
    let parse = || Parser::new(line.as_bytes(), &ParserOptions::default()).parse_program().ok();
    let Some(program) = fit.then(|| std::panic::catch_unwind(parse).ok().flatten()).flatten() else {
        return Grade::S2.because("it is malformed or too intricate to judge");
    };
    let lists = program.complete_commands.iter().flat_map(|list| &list.0).map(|item| &item.0);
    let pipelines = lists.flat_map(|list| {
        std::iter::once(&list.first).chain(list.additional.iter().map(|(AndOr::And(next) | AndOr::Or(next))| next))
    });
    // A `cd` may fail or run in a subshell, so later commands are graded from every place they might be in.
    let mut places = vec![cwd.to_owned()];
    highest(pipelines.flat_map(|pipeline| &pipeline.seq).map(|command| match command {
        Command::Simple(command) => simple(gate, &mut places, command),
        _ => Grade::S2.because("it is a shell script rather than a plain command"),
    }))
}

fn simple(gate: &Gate, places: &mut Vec<PathBuf>, command: &SimpleCommand) -> Ruling {
    let unclear = || Grade::S2.because("part of it is only known when it runs");
    let (mut words, mut files, mut parts) =
        (Vec::from_iter(command.word_or_name.as_ref().map(literal)), Vec::new(), Vec::new());
    for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
        if !matches!(item, Item::IoRedirect(_)) {
            parts.push(Grade::S2.because("it sets a variable, which can change what a program runs"));
        }
    }
    let redirects =
        command.prefix.iter().flat_map(|prefix| &prefix.0).filter(|item| matches!(item, Item::IoRedirect(_)));
    for item in redirects.chain(command.suffix.iter().flat_map(|suffix| &suffix.0)) {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => words.push(literal(word)),
            Item::IoRedirect(IoRedirect::File(_, kind, IoFileRedirectTarget::Filename(name))) => {
                files.push((
                    literal(name),
                    if matches!(kind, IoFileRedirectKind::Read) { Access::Read } else { Access::Write },
                ));
            }
            Item::IoRedirect(IoRedirect::File(_, _, IoFileRedirectTarget::Duplicate(to)))
                if to.value.parse::<u8>().is_ok() => {}
            Item::IoRedirect(IoRedirect::HereDocument(_, here)) if !here.requires_expansion => {}
            _ => parts.push(unclear()),
        }
    }
    if words.iter().chain(files.iter().map(|(name, _)| name)).any(Option::is_none) {
        parts.push(unclear());
    }
    let words: Vec<String> = words.into_iter().map(Option::unwrap_or_default).collect();
    for cwd in places.iter() {
        let named =
            files.iter().filter_map(|(name, access)| Some(gate.places.grade(cwd, name.as_ref()?.as_ref(), *access)));
        parts.extend(named.chain([programs::grade(gate, cwd, &words)]));
    }
    match &words[..] {
        [cd, to] if cd == "cd" && !to.starts_with(['-', '+']) && places.len() < MOST_DIRECTORIES => {
            places.extend(places.iter().map(|from| resolve(from, to.as_ref())).collect::<Vec<_>>());
        }
        [cd, ..] if cd == "cd" => parts.push(unclear()),
        _ => {}
    }
    highest(parts)
}

/// The word's value, if it has no expansion and no pattern.
fn literal(word: &Word) -> Option<String> {
    fn join(pieces: &[WordPieceWithSource], quoted: bool) -> Option<String> {
        let text = |piece: &WordPieceWithSource| match &piece.piece {
            WordPiece::Text(text) if quoted || !text.contains(['*', '?', '[', '{']) => Some(text.clone()),
            WordPiece::SingleQuotedText(text) => Some(text.clone()),
            WordPiece::DoubleQuotedSequence(inner) => join(inner, true),
            WordPiece::EscapeSequence(escaped) => {
                escaped.strip_prefix('\\').filter(|rest| *rest != "\n").map(str::to_owned)
            }
            _ => None,
        };
        pieces.iter().map(text).collect()
    }
    join(&word::parse(&word.value, &ParserOptions::default()).ok()?, false)
}
