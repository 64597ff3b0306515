//! `tar` and `patch`, which write the files that their input names.

use std::{fs, path::Path};

use super::{
    search,
    table::{ArgumentRole, Parsed, Program},
};
use crate::{
    paths::Access,
    resolve,
    shell::{Arg, Walk},
};

const LARGEST_PATCH: u64 = 1 << 20;
const NAMING_LINES: [&str; 4] = ["--- ", "+++ ", "*** ", "Index: "];
const WHOLE_NAMING_LINES: [&str; 4] = ["rename from ", "rename to ", "copy from ", "copy to "];

pub fn tar(walk: &mut Walk<'_>, program: &Program, args: &[Arg], cwd: &Path) {
    // Its first word may be options with no dash.
    let mut args = args.to_vec();
    args.iter_mut().take(1).filter(|first| !first.text.starts_with('-')).for_each(|first| first.text.insert(0, '-'));
    let parsed = program.parse(&args);
    let is_plain = |flag: &String| program.takes_value(flag).is_some() || PLAIN_TAR_OPTIONS.contains(&&**flag);
    let archive = parsed.values_of(ArgumentRole::Script).next();
    // An archive named `host:file` is on another machine.
    let is_remote = archive.is_some_and(|archive| archive.text.contains(':') || archive.text.len() < 2);
    if is_remote || !parsed.flags.iter().all(is_plain) || args.iter().any(|arg| !arg.known) {
        walk.ask("tar is judged only with its everyday options");
    }
    let creates = parsed.has("-c --create").is_some();
    archive.into_iter().for_each(|file| walk.touch(cwd, file, if creates { Access::Write } else { Access::Read }));
    let folder = parsed.values_of(ArgumentRole::Folder).fold(cwd.to_owned(), |cwd, to| resolve(&cwd, to.text.as_ref()));
    if creates {
        parsed.operands.iter().for_each(|member| walk.touch(&folder, member, Access::Read));
        let members = Vec::from_iter(parsed.operands.iter().map(|member| resolve(&folder, member.text.as_ref())));
        search(walk, program, &parsed, &members);
    } else if parsed.has("-x --extract").is_some() {
        walk.touch(&folder, &".".into(), Access::Write);
        // At the top, an archive could replace the settings of git or CI.
        if folder == walk.gate.places.worktree || walk.gate.places.links_out_of(&folder) {
            walk.ask("tar writes the files that its archive names");
        }
        walk.linked = true;
    }
}

const PLAIN_TAR_OPTIONS: [&str; 13] =
    ["-c", "-t", "-x", "-z", "-j", "-J", "-v", "--create", "--list", "--extract", "--gzip", "--xz", "--verbose"];

/// For `git apply`, the operands are the patches. For `patch`, the first is the file to change.
pub fn patch(walk: &mut Walk<'_>, name: &str, parsed: &Parsed, cwd: &Path) {
    let (targets, given) = parsed.operands.split_at(usize::from(name == "patch").min(parsed.operands.len()));
    targets.iter().for_each(|file| walk.touch(cwd, file, Access::Write));
    given.iter().for_each(|file| walk.touch(cwd, file, Access::Read));
    walk.changes(cwd);
    let named = given.iter().chain(parsed.values_of(ArgumentRole::Read)).filter(|file| !file.is("-"));
    let mut files = Vec::from_iter(named.map(|file| resolve(cwd, file.text.as_ref())));
    files.extend(walk.input_file.clone());
    let read = |file: &Path| match file.metadata() {
        _ if walk.may_have_changed(file) => None,
        Ok(found) if found.is_file() && found.len() <= LARGEST_PATCH => fs::read_to_string(file).ok(),
        Ok(_) => None,
        Err(_) => Some(String::new()),
    };
    let text = match files.is_empty() {
        true => walk.input.clone().filter(|input| input.known).map(|input| input.text),
        false => files.iter().map(|file| read(file)).collect(),
    };
    let is_plain =
        |line: &str| !line.contains("mode 120000") && !line.starts_with("GIT binary") && !line.starts_with('!');
    let Some(text) = text.filter(|text| text.lines().all(is_plain)) else {
        return walk.ask(format!("{name} writes the files that its patch names"));
    };
    let stripped = parsed.values_of(ArgumentRole::Script).next().map_or(Some(1), |count| count.text.parse().ok());
    for line in text.lines().map(str::trim_start) {
        let after = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start));
        let both = line.strip_prefix("diff --git ").into_iter().flat_map(|names| names.split(' '));
        let prefixed = after(&NAMING_LINES).and_then(|rest| rest.split('\t').next()).into_iter().chain(both);
        let paths =
            prefixed.filter(|path| *path != "/dev/null").filter_map(|path| path.splitn(stripped? + 1, '/').last());
        for path in paths.chain(after(&WHOLE_NAMING_LINES)) {
            // A quoted name may hold escapes.
            walk.touch(cwd, &Arg { known: !line.contains('"'), ..path.into() }, Access::Write);
        }
    }
}
