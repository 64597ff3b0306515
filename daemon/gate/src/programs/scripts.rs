//! The small languages that agents write inline. A script passes only if it plainly does nothing but print.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

use super::table::ScriptLanguage;
use crate::{
    paths::Access,
    shell::{Arg, Walk},
};

pub fn grade(walk: &mut Walk<'_>, language: ScriptLanguage, scripts: &[&Arg], cwd: &Path) {
    static AWK_EFFECTS: LazyLock<Regex> = LazyLock::new(|| {
        let effects = r"system|getline|ENVIRON|ARGV|SYMTAB|@|\\\n|\bprint(?s:.)*[>|]";
        wilco_redact::pattern(effects)
    });
    static JQ_EFFECTS: LazyLock<Regex> =
        LazyLock::new(|| wilco_redact::pattern(r"\$\s*ENV|(^|[^.\w])(env|import|include)\b"));
    let script = scripts.iter().map(|script| script.text.as_str()).collect::<Vec<_>>().join("\n");
    let only_prints = match language {
        ScriptLanguage::Sed => sed(walk, &mut script.chars().peekable(), cwd).is_some(),
        ScriptLanguage::Awk => !AWK_EFFECTS.is_match(&script),
        ScriptLanguage::Jq => !JQ_EFFECTS.is_match(&script),
    };
    if !only_prints {
        walk.ask("its script may run a program, or reach files or the environment");
    }
}

type Text<'a> = std::iter::Peekable<std::str::Chars<'a>>;

/// None at a command that runs a program, or that is not understood.
fn sed(walk: &mut Walk<'_>, text: &mut Text<'_>, cwd: &Path) -> Option<()> {
    let mut file = |text: &mut Text<'_>, access| {
        let name: String = text.take_while(|&c| c != '\n').collect();
        walk.touch(cwd, &name.trim_start().into(), access);
    };
    while let Some(command) = text.next() {
        match command {
            '/' => delimited(text, '/', true)?,
            's' | 'y' => {
                let delimiter = text.next().filter(|c| c.is_ascii_punctuation() && !"\\[]".contains(*c))?;
                delimited(text, delimiter, command == 's').and(delimited(text, delimiter, false))?;
                while text.next_if(|c| c.is_ascii_digit() || "gpiImM \t".contains(*c)).is_some() {}
            }
            'w' | 'W' => file(text, Access::Write),
            'r' | 'R' => file(text, Access::Read),
            // The text runs to the end of the line, and on after a backslash.
            'a' | 'i' | 'c' => {
                while let Some(c) = text.next().filter(|&c| c != '\n') {
                    text.next_if(|_| c == '\\');
                }
            }
            ':' | 'b' | 't' | 'T' => while text.next_if(|c| c.is_ascii_alphanumeric() || *c == '_').is_some() {},
            c if c.is_ascii_digit() || c.is_ascii_whitespace() || ",$~+!;{}=pPdDqQnNhHgGxlzIM".contains(c) => {}
            _ => return None,
        }
    }
    Some(())
}

/// Skips past the next delimiter. Versions of sed disagree about one inside brackets.
fn delimited(text: &mut Text<'_>, delimiter: char, is_pattern: bool) -> Option<()> {
    let mut bracket: Option<String> = None;
    loop {
        match (text.next()?, &mut bracket) {
            (c, Some(_)) if c == delimiter => return None,
            (']', Some(inside)) if !["", "^"].contains(&&**inside) && !inside.ends_with([':', '.', '=']) => {
                bracket = None
            }
            (']', Some(inside)) if !inside.contains('[') && !["", "^"].contains(&&**inside) => bracket = None,
            (c, Some(inside)) => inside.push(c),
            ('\\', None) => _ = text.next()?,
            ('[', None) if is_pattern => bracket = Some(String::new()),
            (c, None) if c == delimiter => return Some(()),
            _ => {}
        }
    }
}
