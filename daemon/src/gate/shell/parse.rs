//! The shell parser, kept from input that would exhaust it: it recurses and backtracks.

use std::panic::catch_unwind;

use brush_parser::{
    ParserOptions, Token, TokenizerOptions,
    ast::Program,
    parse_tokens, uncached_tokenize_str,
    word::{self, WordPiece, WordPieceWithSource},
};

const LONGEST_COMMAND: usize = 256 * 1024;
const MOST_EXPANSIONS: usize = 64;
const MOST_NESTING: usize = 8;
const MOST_NESTING_IN_WORD: usize = 4;
const NESTERS: [&str; 12] =
    ["if", "while", "until", "for", "case", "select", "coproc", "function", "(", "{", "[[", "!"];
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];

pub fn program(line: &str) -> Option<Program> {
    let expansions: usize = ["$(", "${", "$["].iter().map(|opener| line.matches(opener).count()).sum();
    (line.len() <= LONGEST_COMMAND && expansions <= MOST_EXPANSIONS && !line.contains('\0')).then_some(())?;
    let parse = || {
        let tokens = uncached_tokenize_str(line, &TokenizerOptions::default()).ok()?;
        let nesting = tokens.iter().filter(|token| NESTERS.contains(&token.to_str())).count();
        (nesting <= MOST_NESTING).then(|| parse_tokens(&tokens, &ParserOptions::default()).ok())?
    };
    catch_unwind(parse).ok()?
}

pub fn word(text: &str, in_heredoc: bool) -> Option<Vec<WordPieceWithSource>> {
    let first_expansion = text.find(['$', '`']).map_or("", |at| &text[at..]);
    let single_quoted = !in_heredoc && text.starts_with('\'') && text[1..].find('\'') == Some(text.len().max(2) - 2);
    (single_quoted || first_expansion.matches(['(', '{', '[']).count() <= MOST_NESTING_IN_WORD).then_some(())?;
    let parse = if in_heredoc { word::parse_heredoc } else { word::parse };
    catch_unwind(|| parse(text, &ParserOptions::default()).ok()).ok()?
}

/// The text in `"$(cat <<'EOF' … EOF)"`, which is how agents write commit messages.
pub fn quoted_heredoc(word: &str) -> Option<&str> {
    let (end, rest) = word.strip_prefix("\"$(cat <<'")?.split_once("'\n")?;
    let (body, after) = rest.split_once(&format!("\n{end}"))?;
    let whole = after.strip_prefix('\n')?.trim_start() == ")\"" && !body.starts_with(end);
    (whole && !end.is_empty() && end.chars().all(|c| c.is_ascii_alphanumeric())).then_some(body)
}

/// The words of a line that is one command, with no expansion, pattern or operator.
pub fn plain_words(line: &str) -> Option<Vec<String>> {
    fn literal(piece: &WordPieceWithSource, quoted: bool) -> bool {
        match &piece.piece {
            WordPiece::Text(text) => quoted || !text.contains(['*', '?', '[', '{']),
            WordPiece::DoubleQuotedSequence(inner) => inner.iter().all(|piece| literal(piece, true)),
            piece => matches!(piece, WordPiece::SingleQuotedText(_) | WordPiece::EscapeSequence(_)),
        }
    }
    program(line)?;
    let is_plain = |token: &Token| match token {
        Token::Word(text, _) => word(text, false).is_some_and(|pieces| pieces.iter().all(|p| literal(p, false))),
        Token::Operator(..) => false,
    };
    let tokens = uncached_tokenize_str(line.trim(), &TokenizerOptions::default()).ok()?;
    tokens.iter().all(is_plain).then(|| shlex::split(line))?.filter(|words| !words.is_empty())
}

/// Without the `bash -lc '…'` that some agents put around every command.
pub fn unwrapped(line: &str) -> String {
    match plain_words(line).as_deref() {
        Some([shell, flags, inner])
            if SHELLS.contains(&super::super::programs::system_name(shell))
                && ["-c", "-lc"].contains(&flags.as_str()) =>
        {
            inner.trim().to_owned()
        }
        _ => line.trim().to_owned(),
    }
}
