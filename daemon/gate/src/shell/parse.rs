//! The shell parser, kept from input that would exhaust it: it recurses and backtracks.

use std::{panic::catch_unwind, thread};

use brush_parser::{
    ParserOptions, Token, TokenizerOptions,
    ast::Program,
    parse_tokens, uncached_tokenize_str,
    word::{self, WordPiece, WordPieceWithSource},
};

const LONGEST_COMMAND: usize = 256 * 1024;
/// The tokenizer recurses at each of these, so many of them get a large stack.
const FEW_EXPANSIONS: usize = 32;
const MOST_EXPANSIONS: usize = 2000;
const LARGE_STACK: usize = 256 << 20;
const MOST_NESTING: usize = 6;
const MOST_NESTING_IN_WORD: usize = 4;
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];

pub fn program(line: &str) -> Option<Program> {
    let tokens = tokens(line)?;
    (nesting(&tokens) <= MOST_NESTING).then_some(())?;
    catch_unwind(|| parse_tokens(&tokens, &ParserOptions::default()).ok()).ok()?
}

fn tokens(line: &str) -> Option<Vec<Token>> {
    let expansions: usize = ["$(", "${", "$["].iter().map(|opener| line.matches(opener).count()).sum();
    (line.len() <= LONGEST_COMMAND && expansions <= MOST_EXPANSIONS && !line.contains('\0')).then_some(())?;
    // The tokenizer never returns if the input ends, outside a word, while a heredoc with an empty delimiter is open.
    // So a last word is added, and taken off again.
    let tokenize = || {
        let mut tokens = uncached_tokenize_str(&format!("{line}\n\n:"), &TokenizerOptions::default()).ok()?;
        tokens.pop_if(|last| last.to_str() == ":")?;
        while tokens.pop_if(|last| matches!(last, Token::Operator(operator, _) if operator == "\n")).is_some() {}
        Some(tokens)
    };
    if expansions <= FEW_EXPANSIONS {
        return catch_unwind(tokenize).ok()?;
    }
    thread::scope(|scope| {
        thread::Builder::new().stack_size(LARGE_STACK).spawn_scoped(scope, tokenize).ok()?.join().ok()?
    })
}

/// Never less than the parser's depth: any word may open, but only one in a command's place can close.
fn nesting(tokens: &[Token]) -> usize {
    let (mut closers, mut deepest, mut after_operator) = (Vec::new(), 0, true);
    for token in tokens {
        let (text, is_operator) = (token.to_str(), matches!(token, Token::Operator(..)));
        match text {
            "if" => closers.push("fi"),
            "while" | "until" | "for" | "select" => closers.push("done"),
            "case" => closers.push("esac"),
            "(" => closers.push(")"),
            "{" => closers.push("}"),
            "[[" => closers.push("]]"),
            "coproc" | "function" => closers.push("never"),
            _ => _ = closers.pop_if(|closer| *closer == text && (after_operator || is_operator || text == "]]")),
        }
        after_operator = is_operator && !text.contains(['<', '>']);
        deepest = deepest.max(closers.len());
    }
    deepest.max(tokens.iter().filter(|token| token.to_str() == "!").count() / 4)
}

pub fn word(text: &str, in_heredoc: bool) -> Option<Vec<WordPieceWithSource>> {
    let first_expansion =
        ["$(", "${", "$[", "`"].iter().filter_map(|opener| text.find(opener)).min().map_or("", |at| &text[at..]);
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
    tokens(line.trim())?.iter().all(is_plain).then(|| shlex::split(line))?.filter(|words| !words.is_empty())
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
