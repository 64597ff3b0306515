//! Splits a Python command line into the interpreter, its flags and the program.

use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::Path,
};

use anyhow::{Context as _, Result, bail};
use serde::Serialize;

const FORMS: &str = "Write it as `-- python3 app.py`, `-- python3 -m module` or `-- python3 -c code`";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Entry {
    #[serde(rename = "script")]
    Script,
    #[serde(rename = "-m")]
    Module,
    #[serde(rename = "-c")]
    Code,
}

#[derive(Debug)]
pub struct Invocation {
    pub interpreter: OsString,
    pub flags: Vec<OsString>,
    pub entry: Entry,
    /// The script, module or code, and then its arguments.
    pub program: Vec<OsString>,
    /// For `sys.orig_argv`: the flags as typed. The last is whatever was joined to the target, such as `-m`.
    pub typed_flags: Vec<String>,
}

impl Invocation {
    pub fn parse(typed: &[OsString]) -> Result<Self> {
        let mut words = typed.iter().cloned();
        let interpreter = words.next().with_context(|| format!("no program is named. {FORMS}"))?;
        let name = Path::new(&interpreter).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if !(name.starts_with("python") || name.starts_with("pypy")) || name.ends_with(".py") {
            bail!("{} is not a Python interpreter. {FORMS}", interpreter.display());
        }
        let mut flags = Vec::new();
        let (entry, target) = find_program(&mut words, &mut flags)?;
        let target_at = typed.len() - words.len() - 1;
        let joined = OsStr::from_bytes(&typed[target_at].as_bytes()[..typed[target_at].len() - target.len()]);
        let before = typed[1..target_at].iter().map(OsString::as_os_str);
        let typed_flags = before.chain([joined]).map(|word| word.to_string_lossy().into_owned()).collect();
        Ok(Self { interpreter, flags, entry, program: [target].into_iter().chain(words).collect(), typed_flags })
    }
}

fn find_program(words: &mut impl Iterator<Item = OsString>, flags: &mut Vec<OsString>) -> Result<(Entry, OsString)> {
    let mut next = || words.next().with_context(|| format!("the interpreter is given no program. {FORMS}"));
    loop {
        let word = next()?;
        let letters = match word.as_bytes() {
            b"--" => return Ok((Entry::Script, next()?)),
            b"-" => bail!("a program cannot be read from standard input. {FORMS}"),
            b"--check-hash-based-pycs" => {
                flags.extend([word, next()?]);
                continue;
            }
            [b'-', letters @ ..] => letters,
            _ => return Ok((Entry::Script, word)),
        };
        for (index, &letter) in letters.iter().enumerate() {
            let flag = OsStr::from_bytes(&[b'-', letter]).to_owned();
            let mut value = || match &letters[index + 1..] {
                [] => next(),
                attached => Ok(OsStr::from_bytes(attached).to_owned()),
            };
            match letter {
                b'm' => return Ok((Entry::Module, value()?)),
                b'c' => return Ok((Entry::Code, value()?)),
                b'W' | b'X' => {
                    flags.extend([flag, value()?]);
                    break;
                }
                _ if b"bBdEiIOPqRsStuv".contains(&letter) => flags.push(flag),
                _ => bail!("the interpreter flag {} cannot be used here. Leave it out", word.display()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Invocation> {
        Invocation::parse(&line.split(' ').map(Into::into).collect::<Vec<_>>())
    }

    #[test]
    fn the_program_begins_where_the_interpreter_would_see_it() {
        for (line, flags, entry, program) in [
            ("python app.py -m -u", "", Entry::Script, "app.py -m -u"),
            (".venv/bin/python3.14 -uBm pkg.tool -c", "-u -B", Entry::Module, "pkg.tool -c"),
            ("python -W error -Xdev -mtool", "-W error -X dev", Entry::Module, "tool"),
            ("python -Wmodule -Ic pass x", "-W module -I", Entry::Code, "pass x"),
            ("python --check-hash-based-pycs never -- -a.py", "--check-hash-based-pycs never", Entry::Script, "-a.py"),
        ] {
            let parsed = parse(line).unwrap();
            let joined = |words: &[OsString]| words.join(OsStr::new(" ")).into_string().unwrap();
            assert_eq!((&*joined(&parsed.flags), parsed.entry, &*joined(&parsed.program)), (flags, entry, program));
        }
    }

    #[test]
    fn what_names_no_python_program_is_refused() {
        for line in ["node app.js", "python_tool.py x", "python", "python -u", "python -m", "python -", "python -V a"] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
