//! The programs whose arguments are more than files: those that run other programs, and a few others.

use std::path::Path;

use super::{
    Listing, not_understood, run,
    table::{ArgumentRole, Parsed, Program, ProgramKind},
};
use crate::{
    Grade,
    paths::Access,
    resolve,
    shell::{Arg, Origin, UNKNOWN_UNTIL_RUN, Walk},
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
            walk.always_ask("it prints the environment, which may hold secrets")
        }
        "export" => return command.iter().for_each(|name| super::export(walk, &name.text, &Arg::default())),
        "xargs" => {
            let names = Arg { known: false, ..walk.input.take().filter(|input| !input.known).unwrap_or_default() };
            // Split at another character, or read from a file, they would be other names.
            let origin = if parsed.has("-d -a").is_some() { Origin::Other } else { names.origin };
            let names = Arg { origin, ..names };
            match parsed.values_of(ArgumentRole::Filter).next() {
                Some(blank) => command = filled(&command, &blank.text, &names),
                None => command.push(names),
            }
        }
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
    if given.into_iter().chain(&input).any(|code| code.fetched || (!inline && walk.is_a_download(cwd, code))) {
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

/// The command with `names` in place of each `blank`. A word that only holds the blank becomes unknown.
fn filled(command: &[Arg], blank: &str, names: &Arg) -> Vec<Arg> {
    let fill = |word: &Arg| match word.text.find(blank) {
        _ if word.is(blank) => names.clone(),
        Some(_) => Arg { known: false, ..word.clone() },
        None => word.clone(),
    };
    command.iter().map(fill).collect()
}

/// Notes each file that it may write, so that running one is refused.
pub fn fetch(walk: &mut Walk<'_>, args: &[Arg], cwd: &Path) {
    walk.fetches += 1;
    let names = args.iter().map(|arg| match arg.text.split_once("://") {
        Some((_, address)) => address.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()),
        None if arg.text.starts_with("--") => arg.text.split_once('=').map(|(_, value)| value),
        None if arg.text.starts_with('-') => arg.text.split_once(['o', 'O']).map(|(_, value)| value),
        None => Some(&*arg.text),
    });
    let files = names.flatten().filter(|name| !name.is_empty()).map(|name| resolve(cwd, name.as_ref()));
    walk.downloads.extend(files);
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
    let listing = Listing::of_find(&roots, args, cwd);
    let mut rest = args.iter();
    while let Some(arg) = rest.next() {
        match arg.text.as_str() {
            _ if !arg.known => walk.ask(UNKNOWN_UNTIL_RUN),
            "-delete" => found.clone().for_each(|file| walk.touch(cwd, &file, Access::Delete)),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                if arg.text != "-exec" {
                    walk.ask(format!("find {} runs a program in folders that are only known when it runs", arg.text));
                }
                let command = rest.by_ref().take_while(|word| !word.is(";") && !word.is("+"));
                let command = Vec::from_iter(command.cloned());
                for file in found.clone() {
                    walk.listing = Some(listing.clone());
                    let names = Arg { origin: listing.as_arg().origin, ..file };
                    walk.nested(|walk| run(walk, &filled(&command, "{}", &names), cwd));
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
    let prints_more = args.iter().any(|arg| ["-exec", "-execdir", "-printf", "-ls"].contains(&&*arg.text));
    walk.listing = Some(listing).filter(|_| !prints_more);
}
