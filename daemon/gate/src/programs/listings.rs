//! Arguments that another part of the line prints: the files that `find` or `git ls-files` lists, and git's revisions.

use std::path::{Path, PathBuf};

use glob::Pattern;

use super::table::{ArgumentRole, Parsed, Program, ProgramKind};
use crate::{
    paths::{Access, is_sensitive},
    resolve,
    shell::{Arg, Origin, Walk},
};

/// Stands for any of a listing's files.
const ORDINARY_NAME: &str = "any-listed-file";

/// Some of the files under some folders.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    /// As they were written.
    roots: Vec<Arg>,
    cwd: PathBuf,
    /// Each file's name matches one of these. With none, it may be any.
    names: Vec<String>,
}

impl Listing {
    pub(super) fn of_find(roots: &[Arg], args: &[Arg], cwd: &Path) -> Self {
        let tests = Vec::from_iter(args.iter().take_while(|arg| !["-exec", "-print", "-print0"].contains(&&*arg.text)));
        let is_negation = |arg: &Arg| arg.is("!") || arg.is("-not");
        // With alternatives or groups, no one test need hold.
        let all_hold = !args.iter().any(|arg| ["-o", "-or", ",", "("].contains(&&*arg.text));
        let is_name = |at: &usize| tests[*at - 1].is("-name") && (*at < 2 || !is_negation(tests[*at - 2]));
        let name = (1..tests.len()).filter(|_| all_hold).find(is_name).map(|at| tests[at].text.clone());
        Self { roots: roots.to_vec(), cwd: cwd.to_owned(), names: name.into_iter().collect() }
    }

    /// Its text is where the first name begins.
    pub fn as_arg(&self) -> Arg {
        let origin = if self.roots.iter().all(|root| root.known) { Origin::Listing } else { Origin::Other };
        let farthest = self.roots.iter().find(|root| !resolve(&self.cwd, root.text.as_ref()).starts_with(&self.cwd));
        let start = farthest.or(self.roots.first()).map_or(".", |root| &root.text);
        Arg { text: format!("{start}/"), origin, ..Arg::default() }
    }

    fn is_ordinary(&self, walk: &Walk<'_>, access: Access) -> bool {
        let matches = |name: &str, pattern: &String| Pattern::new(pattern).map_or(true, |it| it.matches(name));
        let is_chosen = |name: &str| self.names.is_empty() || self.names.iter().any(|pattern| matches(name, pattern));
        self.roots.iter().map(|root| resolve(&self.cwd, root.text.as_ref())).all(|folder| {
            folder.starts_with(&walk.gate.places.worktree)
                && !walk.may_have_changed(&folder)
                && walk.gate.places.holds_only_ordinary_files(&folder, is_chosen, access)
        })
    }
}

/// For a program such as `git ls-files` or `rg -l`, which prints names from under its folder or its operands.
pub(super) fn note(walk: &mut Walk<'_>, program: &Program, parsed: &Parsed, cwd: &Path) {
    if program.always_lists || parsed.has(&program.lists).is_some() {
        let is_outside = |path: &&Arg| !resolve(cwd, path.text.as_ref()).starts_with(cwd);
        let outside = parsed.operands.iter().skip(usize::from(program.operands[0] == ArgumentRole::Script));
        let roots = outside.filter(is_outside).cloned().chain([".".into()]).collect();
        walk.listing = Some(Listing { roots, cwd: cwd.to_owned(), names: Vec::new() });
    }
}

/// Makes those arguments known whose real text could not change the grade.
pub(super) fn settle(walk: &mut Walk<'_>, program: &Program, args: &[Arg], cwd: &Path) -> Vec<Arg> {
    let mut settle = |arg: &Arg| match arg.origin {
        Origin::Revision if program.operands.contains(&ArgumentRole::Revision) => arg.text.as_str().into(),
        Origin::Listing if may_take_the_listing(walk, program, args, cwd) => {
            format!("{}{ORDINARY_NAME}", arg.text).as_str().into()
        }
        _ => arg.clone(),
    };
    args.iter().map(&mut settle).collect()
}

fn may_take_the_listing(walk: &mut Walk<'_>, program: &Program, args: &[Arg], cwd: &Path) -> bool {
    let Some(listing) = walk.listing.clone().filter(|listing| listing.cwd == cwd) else { return false };
    if let Some(name) = listing.names.iter().find(|name| is_sensitive(name.trim_end_matches('*'))) {
        walk.always_ask(format!("{name} may hold secrets"));
    }
    let parsed = program.parse(args);
    // The names must be its files, and not its script or an option's value.
    let scripts = usize::from(
        program.operands.first() == Some(&ArgumentRole::Script)
            && parsed.values_of(ArgumentRole::Script).next().is_none(),
    );
    let others = parsed.operands.iter().take(scripts).chain(parsed.values.iter().map(|(_, value)| value));
    let takes_files = others.into_iter().all(|arg| arg.origin != Origin::Listing)
        && program.kind == ProgramKind::Plain
        && program.last.is_none()
        && !program.always_deep
        && parsed.has(&program.deep).is_none();
    let access = match program.operands.last() {
        Some(ArgumentRole::Read) if parsed.has(&program.in_place).is_some() => Access::Write,
        Some(ArgumentRole::Read) => Access::Read,
        Some(ArgumentRole::Delete) => Access::Delete,
        _ => return false,
    };
    // Inside a boundary it passes either way, so the disk is not searched.
    takes_files && (walk.gate.places.has_boundary() || listing.is_ordinary(walk, access))
}
