//! The programs whose arguments are more than files: those that run other programs, and a few others.

use std::path::Path;

use super::{
    not_understood, run,
    table::{ArgumentRole, Parsed, Program, ProgramKind},
};
use crate::{
    Grade,
    paths::Access,
    resolve,
    shell::{Arg, UNKNOWN_UNTIL_RUN, Walk},
};

pub const RUNS_A_DOWNLOAD: &str = "it runs a script straight from the network";

pub fn wrapper(walk: &mut Walk<'_>, name: &str, program: &Program, parsed: &Parsed, cwd: &Path) {
    let mut command = parsed.operands.get(program.operands.len()..).unwrap_or_default().to_vec();
    while let Some((variable, at)) =
        command.first().and_then(|first| first.text.find('=').map(|at| (first.clone(), at)))
    {
        super::export(walk, &variable.text[..at], &variable.skipping(at + 1));
        command.remove(0);
    }
    match name {
        "env" | "export" if parsed.operands.is_empty() || (name == "env" && command.is_empty()) => {
            walk.ask("it prints the environment, which may hold secrets")
        }
        "export" => return command.iter().for_each(|name| super::export(walk, &name.text, &Arg::default())),
        "xargs" => command.push(Arg::default()),
        _ => {}
    }
    if let Some(line) = command.first().filter(|first| program.asks.is_some() && first.text.contains(' ')) {
        return walk.script(&line.text, cwd);
    }
    // A package may come with its version, as in `vercel@latest`.
    if let Some(package) = command.first_mut().filter(|_| program.asks.is_some()) {
        package.text.truncate(package.text.rfind('@').filter(|&at| at > 0).unwrap_or(package.text.len()));
    }
    walk.nested(|walk| run(walk, &command, cwd));
}

pub fn interpreter(walk: &mut Walk<'_>, name: &str, program: &Program, parsed: &Parsed, cwd: &Path) {
    let inline = parsed.has("-c").is_some() || name == "eval";
    let given = parsed.values_of(ArgumentRole::Script).next().or(parsed.operands.first());
    let from_input = given.is_none_or(|first| first.is("-") || first.is("/dev/stdin")) || parsed.has("-s").is_some();
    let input = walk.input.clone().filter(|_| from_input);
    if given.into_iter().chain(&input).any(|code| code.fetched) {
        walk.raise(Grade::S3, RUNS_A_DOWNLOAD);
    }
    match (program.kind, given.filter(|_| inline).or(input.as_ref())) {
        (ProgramKind::Shell, Some(_)) if name == "eval" => {
            walk.script(&parsed.operands.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" "), cwd);
        }
        (ProgramKind::Shell, Some(line)) => {
            if !(inline && line.known) {
                walk.ask(UNKNOWN_UNTIL_RUN);
            }
            walk.script(&line.text, cwd);
        }
        _ => {
            walk.ask(format!("{name} runs code that the gate cannot see"));
            not_understood(walk, name, &parsed.operands, cwd);
            // As in `python -m twine upload`.
            if parsed.has("-m").is_some() {
                walk.nested(|walk| run(walk, &parsed.operands, cwd));
            }
        }
    }
}

pub fn push(walk: &mut Walk<'_>, parsed: &Parsed) {
    let branches = parsed.operands.get(1..).unwrap_or_default();
    if branches.is_empty() {
        walk.raise(Grade::S3, "it does not say where it pushes, which may be a protected branch");
    }
    for branch in branches {
        if branch.text.starts_with(['+', ':']) {
            walk.raise(Grade::S3, format!("pushing {} overwrites or deletes a remote branch", branch.text));
        }
        guard_branch(walk, branch);
    }
}

pub fn guard_branch(walk: &mut Walk<'_>, Arg { text, known, .. }: &Arg) {
    let branch = text.rsplit(':').next().unwrap_or_default().trim_start_matches("refs/").trim_start_matches("heads/");
    let matches = |name: &String| glob::Pattern::new(name).map_or(name == branch, |name| name.matches(branch));
    if !known || branch.contains('*') || walk.gate.terms.protected.iter().any(matches) {
        walk.raise(Grade::S3, format!("it changes {branch}, which may be a protected branch"));
    }
}

/// A link is as good as write access to what it leads to.
pub fn link(walk: &mut Walk<'_>, parsed: &Parsed, cwd: &Path) {
    let [target, name] = &parsed.operands[..] else { return walk.ask("ln is judged only with a target and a name") };
    let place = cwd.join(&name.text);
    let folder = if place.is_dir() || parsed.has("-s").is_none() { None } else { place.parent() };
    let Some(folder) = folder else { return walk.ask("ln is judged only when it makes one symbolic link by its name") };
    walk.touch(&resolve(cwd, folder), target, Access::Write);
    walk.touch(cwd, name, Access::Write);
    walk.linked = true;
}

pub fn find(walk: &mut Walk<'_>, args: &[Arg], cwd: &Path) {
    let is_option = |arg: &&Arg| ["-H", "-L", "-P", "-E", "--"].contains(&&*arg.text);
    let is_test = |arg: &&Arg| arg.text.starts_with(['-', '(', '!']);
    let mut roots: Vec<Arg> = args.iter().skip_while(is_option).take_while(|arg| !is_test(arg)).cloned().collect();
    roots.extend(roots.is_empty().then(|| ".".into()));
    roots.iter().for_each(|root| walk.touch(cwd, root, Access::Read));
    let found = roots.iter().map(|root| Arg { text: format!("{}/", root.text), ..Arg::default() });
    let mut rest = args.iter();
    while let Some(arg) = rest.next() {
        match arg.text.as_str() {
            _ if !arg.known => walk.ask(UNKNOWN_UNTIL_RUN),
            "-delete" => found.clone().for_each(|file| walk.touch(cwd, &file, Access::Delete)),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                walk.ask(format!("find {} runs a program on files that are only known when it runs", arg.text));
                let command: Vec<&Arg> = rest.by_ref().take_while(|word| !word.is(";") && !word.is("+")).collect();
                for file in found.clone() {
                    let filled = command.iter().map(|&word| if word.is("{}") { file.clone() } else { word.clone() });
                    walk.nested(|walk| run(walk, &filled.collect::<Vec<_>>(), cwd));
                }
            }
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                rest.next().into_iter().for_each(|file| walk.touch(cwd, file, Access::Write))
            }
            "-L" | "-X" | "-d" | "-s" | "-x" | "-follow" | "-files0-from" | "-f" => {
                walk.ask(format!("find {} can leave the worktree", arg.text))
            }
            option if option.starts_with("-O") || option == "-D" => {
                walk.ask(format!("find {option} hides where it starts"))
            }
            _ => {}
        }
    }
}
