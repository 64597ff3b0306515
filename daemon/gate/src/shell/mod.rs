//! Walks a parsed command line, keeping track of where the shell may be and what its variables hold.

mod expand;
mod parse;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use brush_parser::ast::{
    AndOr, AndOrList, Assignment, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item,
    CompoundCommand, CompoundList, ExtendedTestExpr, ForClauseCommand, IoFileRedirectKind, IoFileRedirectTarget,
    IoRedirect, Pipeline, SeparatorOperator, SimpleCommand, Word,
};

pub use self::{
    expand::{Arg, Origin},
    parse::{plain_words, unwrapped},
};
use super::{
    Gate, Grade, Install, Ruling,
    paths::Access,
    programs::{self, Listing},
};
use crate::resolve;

const MOST_DEPTH: usize = 6;
/// Commands, paths and folder listings.
const MOST_STEPS: usize = 3000;
const LONGEST_VALUE: usize = 4096;
const MOST_FOLDERS: usize = 8;
pub const UNKNOWN_UNTIL_RUN: &str = "part of it is only known when it runs";

/// The folders that the shell may be in.
type Folders = BTreeSet<PathBuf>;

/// Where the shell may be after a command that succeeded, and after one that failed.
struct Outcome {
    passed: Folders,
    failed: Folders,
}

pub struct Walk<'a> {
    pub gate: &'a Gate,
    ruling: Ruling,
    /// Only those whose value is certain.
    variables: HashMap<String, String>,
    /// Paths that earlier parts write, so that the disk as it is now says less about them.
    written: Vec<PathBuf>,
    /// An earlier part makes a link.
    pub linked: bool,
    /// How many parts so far fetch from the network.
    pub fetches: usize,
    /// What the current command reads on its standard input.
    pub input: Option<Arg>,
    /// The file that it reads there.
    pub input_file: Option<PathBuf>,
    /// Files that earlier parts download.
    pub downloads: Vec<PathBuf>,
    /// The files whose names the latest command prints.
    pub listing: Option<Listing>,
    depth: usize,
    steps: usize,
}

pub fn grade(gate: &Gate, cwd: PathBuf, line: &str) -> Ruling {
    let (ruling, variables, written, linked, fetches, input, depth, steps) = Default::default();
    let (input_file, downloads, listing) = Default::default();
    let mut walk =
        Walk { gate, ruling, variables, written, linked, fetches, input, input_file, downloads, listing, depth, steps };
    walk.script(line, &cwd);
    walk.ruling
}

impl Outcome {
    fn stays(folders: &Folders) -> Self {
        Self { passed: folders.clone(), failed: folders.clone() }
    }

    fn either(self) -> Folders {
        &self.passed | &self.failed
    }
}

impl Walk<'_> {
    pub fn raise(&mut self, grade: Grade, reason: impl Into<String>) {
        self.ruling.raise_to(grade.because(reason));
    }

    /// For a part whose effect the gate cannot know. A boundary holds it, whatever it does.
    pub fn ask(&mut self, reason: impl Into<String>) {
        match self.gate.places.has_boundary() {
            true => self.raise(Grade::S1, "it runs inside the task's boundary"),
            false => self.raise(Grade::S2, reason),
        }
    }

    /// For a part that asks inside a boundary too.
    pub fn always_ask(&mut self, reason: impl Into<String>) {
        self.raise(Grade::S2, reason);
    }

    pub fn installs(&mut self, install: Install) {
        self.ruling.installs.push(install);
    }

    /// Whether an earlier part may have changed what is on the disk at or under `path`.
    pub fn may_have_changed(&self, path: &Path) -> bool {
        self.linked || self.written.iter().any(|written| written.starts_with(path) || path.starts_with(written))
    }

    /// For a command that the pack allows. Only a refusal outranks that.
    pub fn signed(&mut self, work: impl FnOnce(&mut Self)) {
        let others = std::mem::take(&mut self.ruling);
        work(self);
        let own = std::mem::replace(&mut self.ruling, others);
        self.ruling.raise_to(if own.grade == Grade::S3 { own } else { Grade::S1.because("the pack allows it") });
    }

    /// For a command that changes the index or the worktree, without naming files.
    pub fn changes(&mut self, cwd: &Path) {
        self.ruling.raise_to(self.gate.places.grade(cwd, cwd, Access::Write));
    }

    pub fn touch(&mut self, cwd: &Path, path: &Arg, access: Access) {
        if !self.take_step() {
            return;
        }
        if !path.known || (self.linked && path.text.contains("..")) {
            self.ask(UNKNOWN_UNTIL_RUN);
        }
        // What is known of an unknown path is its beginning, which can still show that it is outside.
        let written = if path.known { path.text.clone() } else { format!("{}…", path.text) };
        let ruling = self.gate.places.grade(cwd, written.as_ref(), access);
        if access == Access::Read && self.is_a_download(cwd, path) {
            self.fetches += 1;
        }
        if ruling.grade > Grade::S0 && access != Access::Read {
            self.written.push(resolve(cwd, written.as_ref()));
        }
        self.ruling.raise_to(ruling);
    }

    pub fn is_a_download(&self, cwd: &Path, path: &Arg) -> bool {
        !self.downloads.is_empty() && self.downloads.contains(&resolve(cwd, path.text.as_ref()))
    }

    /// False once the line has cost too much to judge.
    pub fn take_step(&mut self) -> bool {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            self.always_ask("it is too intricate to judge");
        }
        self.steps <= MOST_STEPS
    }

    /// Runs `work` one level down, unless the line is already too deep or too long.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self)) {
        if self.depth == MOST_DEPTH || !self.take_step() {
            return self.always_ask("it is too intricate to judge");
        }
        self.depth += 1;
        work(self);
        self.depth -= 1;
    }

    /// A line for another shell, which shares no variables with this one.
    pub fn script(&mut self, line: &str, cwd: &Path) {
        let outer = std::mem::take(&mut self.variables);
        self.substitution(line, cwd);
        self.variables = outer;
    }

    fn substitution(&mut self, line: &str, cwd: &Path) {
        let Some(program) = parse::program(line) else {
            return self.always_ask("it is malformed or too intricate to judge");
        };
        let lists = CompoundList(program.complete_commands.into_iter().flat_map(|list| list.0).collect());
        self.nested(|walk| walk.subshell(&lists, &[cwd.to_owned()].into()));
    }

    fn subshell(&mut self, list: &CompoundList, folders: &Folders) {
        let outer = self.variables.clone();
        self.list(list, folders.clone());
        self.variables = outer;
    }

    /// For a part that may not run, or may run in a subshell: what it sets is no longer certain.
    fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.variables.clone();
        let result = work(self);
        self.variables.retain(|name, value| before.get(name) == Some(value));
        result
    }

    fn list(&mut self, list: &CompoundList, mut folders: Folders) -> Folders {
        for item in &list.0 {
            folders = match item.1 {
                SeparatorOperator::Async => &self.perhaps(|walk| walk.chain(&item.0, &folders)) | &folders,
                SeparatorOperator::Sequence => self.chain(&item.0, &folders),
            };
        }
        folders
    }

    fn chain(&mut self, chain: &AndOrList, folders: &Folders) -> Folders {
        let mut so_far = self.pipeline(&chain.first, folders);
        for link in &chain.additional {
            so_far = self.perhaps(|walk| match link {
                AndOr::And(next) => {
                    let next = walk.pipeline(next, &so_far.passed);
                    Outcome { failed: &so_far.failed | &next.failed, ..next }
                }
                AndOr::Or(next) => {
                    let next = walk.pipeline(next, &so_far.failed);
                    Outcome { passed: &so_far.passed | &next.passed, ..next }
                }
            });
        }
        so_far.either()
    }

    fn pipeline(&mut self, pipeline: &Pipeline, folders: &Folders) -> Outcome {
        if let ([only], false) = (&pipeline.seq[..], pipeline.bang) {
            return self.command(only, folders);
        }
        // Some shells run the last command of a pipeline in the shell itself.
        let (fetches, outer_input, mut after) = (self.fetches, self.input.clone(), folders.clone());
        let mut lister = None;
        self.listing = None;
        for command in &pipeline.seq {
            let lists = self.listing.clone();
            after.extend(self.perhaps(|walk| walk.command(command, folders)).either());
            // After a filter, the names may be any text, but are likely to begin as they did.
            let is_new = self.listing != lists && matches!(command, Command::Simple(_));
            let names = self.listing.as_ref().filter(|_| is_new).map(Listing::as_arg);
            let filtered = lister.take().map(|names| Arg { origin: Origin::Other, ..names });
            lister = names.or(filtered);
            self.input = Some(Arg { fetched: self.fetches > fetches, ..lister.clone().unwrap_or_default() });
        }
        self.input = outer_input;
        Outcome::stays(&after)
    }

    fn command(&mut self, command: &Command, folders: &Folders) -> Outcome {
        if !self.take_step() || folders.len() > MOST_FOLDERS {
            self.always_ask("it is too intricate to judge");
            return Outcome::stays(folders);
        }
        // A part that seems unreachable is graded all the same.
        let folders = &if folders.is_empty() { [self.gate.places.worktree.clone()].into() } else { folders.clone() };
        let mut outcome = Outcome::stays(&Folders::new());
        match command {
            Command::Simple(simple) => folders.iter().for_each(|cwd| self.simple(simple, cwd, &mut outcome)),
            Command::Compound(compound, redirects) => {
                for redirect in redirects.iter().flat_map(|list| &list.0) {
                    folders.iter().for_each(|cwd| self.redirect(redirect, cwd));
                }
                return Outcome::stays(&self.perhaps(|walk| walk.compound(compound, folders)));
            }
            Command::Function(function) => {
                self.ask("it defines a function, which can change what a name runs");
                return Outcome::stays(&self.perhaps(|walk| walk.compound(&function.body.0, folders)));
            }
            Command::ExtendedTest(test, redirects) => {
                for cwd in folders {
                    self.test(&test.expr, cwd);
                    redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect, cwd));
                }
                return Outcome::stays(folders);
            }
        }
        outcome
    }

    fn test(&mut self, test: &ExtendedTestExpr, cwd: &Path) {
        let (evaluates, words) = match test {
            ExtendedTestExpr::And(a, b) | ExtendedTestExpr::Or(a, b) => {
                return [a, b].into_iter().for_each(|part| self.nested(|walk| walk.test(part, cwd)));
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                return self.nested(|walk| walk.test(inner, cwd));
            }
            ExtendedTestExpr::UnaryTest(kind, word) => (["-v", "-R"].contains(&&*kind.to_string()), vec![word]),
            ExtendedTestExpr::BinaryTest(kind, a, b) => (kind.to_string().starts_with('-'), vec![a, b]),
        };
        if evaluates {
            self.ask("that kind of [[ test can evaluate code");
        }
        for word in words {
            let value = self.expand_unsplit(&word.value, cwd, false);
            self.touch(cwd, &Arg { known: true, ..value }, Access::Read);
        }
    }

    fn compound(&mut self, compound: &CompoundCommand, folders: &Folders) -> Folders {
        let parts: Vec<&CompoundList> = match compound {
            CompoundCommand::Subshell(subshell) => {
                self.subshell(&subshell.list, folders);
                Vec::new()
            }
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, folders.clone()),
            CompoundCommand::ForClause(clause) => return self.for_loop(clause, folders),
            CompoundCommand::IfClause(clause) => {
                let others =
                    clause.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                [&clause.condition, &clause.then].into_iter().chain(others).collect()
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.ask("it is a loop whose end is only known when it runs");
                vec![&clause.0, &clause.1.list]
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                self.ask(UNKNOWN_UNTIL_RUN);
                vec![&clause.body.list]
            }
            CompoundCommand::CaseClause(clause) => {
                self.ask(UNKNOWN_UNTIL_RUN);
                clause.cases.iter().filter_map(|case| case.cmd.as_ref()).collect()
            }
            _ => {
                self.ask("it is a shell script rather than a plain command");
                Vec::new()
            }
        };
        parts
            .into_iter()
            .fold(folders.clone(), |folders, part| &self.perhaps(|w| w.list(part, folders.clone())) | &folders)
    }

    fn for_loop(&mut self, clause: &ForClauseCommand, folders: &Folders) -> Folders {
        let words = clause.values.iter().flatten().flat_map(|word| folders.iter().map(move |cwd| (word, cwd)));
        let mut values: Vec<Arg> = words.flat_map(|(word, cwd)| self.expand(word, cwd)).collect();
        // With a value that is unknown, so is the number of rounds. A second shows what the first leaves behind.
        if values.is_empty() || values.iter().any(|value| !value.known) {
            values.extend([Arg::default(), Arg::default()]);
        }
        values.into_iter().fold(folders.clone(), |folders, value| {
            self.set(&clause.variable_name, value);
            &self.list(&clause.body.list, folders.clone()) | &folders
        })
    }

    fn simple(&mut self, command: &SimpleCommand, cwd: &Path, outcome: &mut Outcome) {
        let (mut args, outer_input) = (Vec::new(), self.input.clone());
        let (fetches, written) = (self.fetches, self.written.len());
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => self.assign(assignment, cwd, command.word_or_name.is_some()),
                item => self.item(item, cwd, &mut args),
            }
        }
        args.extend(command.word_or_name.iter().flat_map(|word| self.expand(word, cwd)));
        command.suffix.iter().flat_map(|suffix| &suffix.0).for_each(|item| self.item(item, cwd, &mut args));
        match args.split_first() {
            Some((program, operands)) if program.is("cd") => self.change_folder(operands, cwd, outcome),
            _ => {
                programs::run(self, &args, cwd);
                outcome.passed.insert(cwd.to_owned());
                outcome.failed.insert(cwd.to_owned());
            }
        }
        if self.fetches > fetches || outer_input.as_ref().is_some_and(|input| input.fetched) {
            self.downloads.extend_from_slice(&self.written[written..]);
        }
        (self.input, self.input_file) = (outer_input, None);
    }

    fn item(&mut self, item: &Item, cwd: &Path, args: &mut Vec<Arg>) {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => args.extend(self.expand(word, cwd)),
            Item::IoRedirect(redirect) => self.redirect(redirect, cwd),
            Item::ProcessSubstitution(_, inner) => args.push(self.process_substitution(&inner.list, cwd)),
        }
    }

    fn process_substitution(&mut self, list: &CompoundList, cwd: &Path) -> Arg {
        let fetches = self.fetches;
        self.subshell(list, &[cwd.to_owned()].into());
        Arg { fetched: self.fetches > fetches, ..Arg::from("/dev/stdin") }
    }

    fn change_folder(&mut self, operands: &[Arg], cwd: &Path, outcome: &mut Outcome) {
        let home = Arg::from(&*self.gate.places.user_home.to_string_lossy());
        let to = operands.iter().rfind(|operand| !operand.is("--")).unwrap_or(&home);
        if operands.len() > 1 || to.text.starts_with(['-', '+']) || to.text.is_empty() {
            self.ask(UNKNOWN_UNTIL_RUN);
        }
        self.touch(cwd, to, Access::Read);
        let there = resolve(cwd, to.text.as_ref());
        // After a link, the shell's `..` is not the disk's.
        if cwd.join(&to.text).ancestors().any(Path::is_symlink) || self.linked {
            self.linked = true;
            self.touch(cwd, to, Access::Read);
        }
        if !there.is_dir() || !self.written.is_empty() {
            outcome.failed.insert(cwd.to_owned());
        }
        outcome.passed.insert(there);
    }

    fn assign(&mut self, assignment: &Assignment, cwd: &Path, for_one_command: bool) {
        let (AssignmentName::VariableName(name), AssignmentValue::Scalar(word)) = (&assignment.name, &assignment.value)
        else {
            return self.ask(UNKNOWN_UNTIL_RUN);
        };
        let value = self.expand_unsplit(&word.value, cwd, false);
        if for_one_command {
            programs::export(self, name, &value);
        } else {
            self.set(name, Arg { known: value.known && !assignment.append, ..value });
        }
    }

    fn set(&mut self, name: &str, value: Arg) {
        // By custom, lower-case names mean nothing to other programs. In zsh, some that end in "path" do.
        if name.contains(|c: char| c.is_ascii_uppercase()) || name.ends_with("path") || name.ends_with("_proxy") {
            programs::export(self, name, &value);
        }
        self.variables.remove(name);
        self.variables
            .extend((value.known && value.text.len() <= LONGEST_VALUE).then(|| (name.to_owned(), value.text)));
    }

    fn redirect(&mut self, redirect: &IoRedirect, cwd: &Path) {
        let mut file = |word: &Word, access| {
            self.expand(word, cwd).iter().for_each(|path| self.touch(cwd, path, access));
        };
        match redirect {
            IoRedirect::File(_, IoFileRedirectKind::Read, IoFileRedirectTarget::Filename(name)) => {
                for path in self.expand(name, cwd) {
                    self.touch(cwd, &path, Access::Read);
                    self.input = Some(Arg { fetched: self.is_a_download(cwd, &path), ..Arg::default() });
                    self.input_file = path.known.then(|| resolve(cwd, path.text.as_ref()));
                }
            }
            IoRedirect::File(_, _, IoFileRedirectTarget::Duplicate(to))
                if to.value == "-" || to.value.parse::<u8>().is_ok() => {}
            IoRedirect::File(_, _, IoFileRedirectTarget::Filename(name) | IoFileRedirectTarget::Duplicate(name))
            | IoRedirect::OutputAndError(name, _) => file(name, Access::Write),
            IoRedirect::File(_, _, IoFileRedirectTarget::Fd(_)) => {}
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(_, inner)) => {
                self.input = Some(Arg { known: false, ..self.process_substitution(&inner.list, cwd) });
            }
            IoRedirect::HereDocument(_, here) if here.requires_expansion => {
                self.input = Some(self.expand_unsplit(&here.doc.value, cwd, true));
            }
            IoRedirect::HereDocument(_, here) => self.input = Some(here.doc.value.as_str().into()),
            IoRedirect::HereString(_, word) => self.input = Some(self.expand_unsplit(&word.value, cwd, false)),
        }
    }
}
