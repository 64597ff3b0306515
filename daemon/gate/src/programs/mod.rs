//! Grades one program and its arguments, from the table in `programs.toml`.

mod archives;
mod installs;
mod listings;
mod scripts;
mod special;
mod table;

use std::path::Path;

use glob::Pattern;

use self::table::{ArgumentRole, Parsed, Program, ProgramKind, ScriptLanguage, exactly_among, look_up};
pub use self::{
    installs::{Ecosystem, Install},
    listings::Listing,
};
use super::{
    Grade,
    paths::{Access, holds_surprises, is_sensitive},
    resolve,
    shell::{Arg, UNKNOWN_UNTIL_RUN, Walk},
};

const SYSTEM_FOLDERS: [&str; 5] = ["/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/sbin/"];

/// Without its folder, if that is the system's. Any other path may lead to any program.
pub fn system_name(program: &str) -> &str {
    SYSTEM_FOLDERS.iter().find_map(|folder| program.strip_prefix(folder)).unwrap_or(program)
}

/// Whether any further arguments would still leave it one job, rather than any command or any code.
pub fn is_narrow(words: &[String]) -> bool {
    let Some((name, rest)) = words.split_first() else { return false };
    let Some(program) = look_up(name.rsplit('/').next().unwrap_or(name)) else { return !name.contains('=') };
    let parsed = program.parse(&rest.iter().map(|word| word.as_str().into()).collect::<Vec<_>>());
    let operands: Vec<String> = parsed.operands.iter().map(|operand| operand.text.clone()).collect();
    match program.kind {
        ProgramKind::Wrapper => is_narrow(operands.get(program.operands.len()..).unwrap_or_default()),
        ProgramKind::Shell | ProgramKind::Interpreter => !operands.is_empty() && operands[0] != "-",
        ProgramKind::Family => {
            !operands.is_empty() && !matches!(&operands[..], [only] if ["run", "exec"].contains(&&**only))
        }
        _ => true,
    }
}

/// The beginning of a plain command that names its job, such as `npm install`. None if there is no such beginning.
pub fn job_of(line: &str) -> Option<String> {
    let words = crate::plain_words(line)?;
    let named = words.iter().take_while(|word| *word != "-c" && !word.contains(char::is_whitespace)).count();
    let job = (1..=named).map(|length| &words[..length]).find(|job| is_narrow(job))?;
    // A program that the gate can follow asks only because of its arguments, which an allowance would not look at.
    let is_followed = look_up(&job.join(" ")).is_some_and(|program| program.asks.is_none() || program.always_asks);
    shlex::try_join(job.iter().map(String::as_str)).ok().filter(|_| !is_followed)
}

pub fn export(walk: &mut Walk<'_>, name: &str, value: &Arg) {
    if !table::is_harmless_variable(name, value) {
        walk.ask(format!("it sets {name}, which can change what a program runs"));
    }
}

pub fn run(walk: &mut Walk<'_>, args: &[Arg], cwd: &Path) {
    let Some((written, rest)) = args.split_first() else { return };
    let (terms, top) = (&walk.gate.terms, &walk.gate.places.worktree);
    let begins = |words: &Vec<String>| words.len() <= args.len() && words.iter().zip(args).all(|(w, arg)| arg.is(w));
    let verifies = cwd == top && terms.verify.iter().any(|words| words.len() == args.len() && begins(words));
    if verifies || (cwd.starts_with(top) && terms.allowances.iter().any(begins)) {
        if !rest.iter().all(|arg| arg.known) {
            walk.ask(UNKNOWN_UNTIL_RUN);
        }
        return walk.signed(|walk| by_name(walk, written, rest, cwd));
    }
    by_name(walk, written, rest, cwd);
}

fn by_name(walk: &mut Walk<'_>, written: &Arg, args: &[Arg], cwd: &Path) {
    if written.fetched || (written.text.contains('/') && walk.is_a_download(cwd, written)) {
        walk.raise(Grade::S3, special::RUNS_A_DOWNLOAD);
    }
    let name = written.text.rsplit('/').next().unwrap_or_default();
    let program = look_up(name).filter(|_| written.known);
    if program.is_none() || system_name(&written.text) != name || name.contains(' ') {
        not_understood(walk, &written.text, args, cwd);
    }
    if let Some(program) = program {
        invoke(walk, name, program, args, cwd);
    }
}

/// It asks. What it names can still get it refused.
fn not_understood(walk: &mut Walk<'_>, name: &str, args: &[Arg], cwd: &Path) {
    walk.ask(if name.is_empty() { UNKNOWN_UNTIL_RUN.into() } else { format!("{name} is not known to be harmless") });
    for arg in args {
        let path = arg.text.rsplit(['=', '@']).next().unwrap_or_default();
        // Inside a boundary, a word such as `token` is taken for a secret only if there is such a file.
        let asks = || walk.gate.places.grade(cwd, path.as_ref(), Access::Read).grade == Grade::S2;
        if walk.gate.places.has_boundary() && !cwd.join(path).exists() && asks() {
            continue;
        }
        // `of=` is how dd names what it overwrites.
        walk.touch(cwd, &path.into(), if arg.text.starts_with("of=") { Access::Write } else { Access::Read });
    }
}

fn invoke(walk: &mut Walk<'_>, name: &str, program: &Program, args: &[Arg], cwd: &Path) {
    let args = &listings::settle(walk, program, args, cwd)[..];
    let parsed = program.parse(args);
    if parsed.flags.iter().any(|flag| exactly_among(&program.harmless_with, flag)) && parsed.flags.len() == 1 {
        return;
    }
    if matches!(args, [only] if only.known && exactly_among(&program.reports, &only.text)) {
        return;
    }
    let program =
        program.bare.as_deref().filter(|_| parsed.operands.is_empty() && !is_rehearsal(args)).unwrap_or(program);
    warnings(walk, name, program, args, &parsed, cwd);
    installs::note(walk, name, program, &parsed, cwd);
    let mut cwd = cwd.to_owned();
    for folder in parsed.values_of(ArgumentRole::Folder) {
        walk.touch(&cwd, folder, Access::Read);
        cwd = resolve(&cwd, folder.text.as_ref());
    }
    match program.kind {
        ProgramKind::Find => return special::find(walk, args, &cwd),
        ProgramKind::Family => family(walk, name, &parsed, &cwd),
        ProgramKind::Wrapper => special::wrapper(walk, name, program, &parsed, &cwd),
        ProgramKind::Shell | ProgramKind::Interpreter => special::interpreter(walk, name, program, &parsed, &cwd),
        ProgramKind::Push => special::push(walk, &parsed),
        ProgramKind::Link => special::link(walk, &parsed, &cwd),
        ProgramKind::Fetcher => special::fetch(walk, args, &cwd),
        ProgramKind::Tar => return archives::tar(walk, program, args, &cwd),
        ProgramKind::Patch => archives::patch(walk, name, &parsed, &cwd),
        ProgramKind::Plain => {
            operands(walk, name, program, &parsed, &cwd);
            listings::note(walk, program, &parsed, &cwd);
        }
        ProgramKind::Printer => {}
    }
    for (role, value) in &parsed.values {
        match role {
            Some(ArgumentRole::Write | ArgumentRole::Into) => walk.touch(&cwd, value, Access::Write),
            // An option that is not in the table may name a file too.
            Some(ArgumentRole::Read) | None if program.kind != ProgramKind::Printer => {
                walk.touch(&cwd, value, Access::Read)
            }
            _ => {}
        }
    }
}

fn is_rehearsal(args: &[Arg]) -> bool {
    let rehearses = ["--dry-run", "--dry-run=client", "--dry-run=server", "--help", "--version"];
    args.iter().any(|arg| rehearses.contains(&&*arg.text)) || matches!(args, [only] if only.is("-h"))
}

/// The first argument that names an outward job, whole or as in `deploy-prod`, `hex.publish` and `publishAll`.
fn outward_word<'a>(program: &Program, args: &'a [Arg]) -> Option<&'a String> {
    let words = args.iter().map(|arg| &arg.text).filter(|text| !text.starts_with('-') && !text.contains('/'));
    let parts = words.flat_map(|text| {
        let starts = text.split([':', '.', '-', '_']).map(|part| part.split(char::is_uppercase).next().unwrap_or(part));
        starts.chain([text.as_str()]).map(move |part| (text, part))
    });
    let mut job = parts.take_while(|(_, part)| !exactly_among(&program.until, part));
    job.find(|(_, part)| exactly_among(&program.outward, part)).map(|(text, _)| text).filter(|_| !is_rehearsal(args))
}

/// What the table says outright about the program and its options.
fn warnings(walk: &mut Walk<'_>, name: &str, program: &Program, args: &[Arg], parsed: &Parsed, cwd: &Path) {
    if let Some(reason) = &program.refuses {
        walk.raise(Grade::S3, reason);
    } else if let Some(word) = outward_word(program, args).or(parsed.has(&program.refuse)) {
        walk.raise(Grade::S3, format!("{name} {word} reaches beyond this machine or cannot be undone"));
    }
    if let Some(reason) = &program.asks {
        let reason = format!("{name} {reason}");
        if program.always_asks {
            walk.always_ask(reason)
        } else {
            walk.ask(reason)
        }
        not_understood(walk, name, args, cwd);
    }
    let unlisted = |flag: &&String| {
        let listed = |only: &String| exactly_among(only, flag) || program.takes_value(flag).is_some();
        let is_count = flag.len() == 2 && flag.as_bytes()[1].is_ascii_digit();
        program.is_abbreviation(flag) || !is_count && !program.only.as_ref().is_none_or(listed)
    };
    if let Some(flag) = parsed.has(&program.ask).or(parsed.flags.iter().find(unlisted)) {
        let reason = format!("{name} {flag} is not known to be harmless");
        if program.always_asks { walk.always_ask(reason) } else { walk.ask(reason) }
    }
    if program.needs_option && args.is_empty() {
        walk.always_ask(format!("{name} prints the environment, which may hold secrets"));
    }
    // What is unknown could turn out to be an option.
    let could_matter = if program.kind == ProgramKind::Printer && program.ask.is_empty() { 0 } else { args.len() };
    let options_end =
        if program.kind == ProgramKind::Plain { args.len() } else { args.len() + 1 - parsed.operands.len() };
    if args.iter().take(could_matter.min(options_end)).any(|arg| !arg.known) {
        walk.ask(UNKNOWN_UNTIL_RUN);
    }
    // Inside a boundary, the agent's own repository can bring back what git discards.
    if parsed.has(&program.wipes).is_some()
        && !(walk.gate.places.has_boundary() && cwd.starts_with(&walk.gate.places.worktree))
    {
        walk.touch(cwd, &cwd.to_string_lossy().as_ref().into(), Access::Delete);
    }
    if parsed.has(&program.moves_branches).is_some() {
        parsed.operands.iter().take(1).for_each(|branch| special::guard_branch(walk, branch));
    }
    if program.always_changes || parsed.has(&program.changes).is_some() {
        walk.changes(cwd);
    }
}

fn family(walk: &mut Walk<'_>, name: &str, parsed: &Parsed, cwd: &Path) {
    for setting in parsed.values_of(ArgumentRole::Script) {
        let (key, value) = setting.text.split_once('=').unwrap_or((&setting.text, ""));
        export(walk, &key.to_lowercase(), &value.into());
    }
    let Some((subcommand, args)) = parsed.operands.split_first() else {
        return not_understood(walk, name, &[], cwd);
    };
    let name = format!("{name} {}", subcommand.text);
    let on_files = look_up(&format!("{name} --")).filter(|_| args.first().is_some_and(|first| first.is("--")));
    match on_files.or(look_up(&name)).filter(|_| subcommand.known) {
        Some(program) => invoke(walk, &name, program, args, cwd),
        None => not_understood(walk, &name, args, cwd),
    }
}

fn operands(walk: &mut Walk<'_>, name: &str, program: &Program, parsed: &Parsed, cwd: &Path) {
    let in_place = parsed.has(&program.in_place).is_some();
    // BSD's sed takes an empty backup suffix as an argument of its own.
    let empty_suffix = in_place && program.language == Some(ScriptLanguage::Sed);
    let given: Vec<&Arg> = parsed.operands.iter().filter(|operand| !(empty_suffix && operand.is(""))).collect();
    let mut scripts: Vec<&Arg> = parsed.values_of(ArgumentRole::Script).collect();
    let has_script = !scripts.is_empty()
        || (program.language != Some(ScriptLanguage::Jq) && parsed.has("-f --file --files").is_some());
    let skipped = usize::from(has_script && program.operands.first() == Some(&ArgumentRole::Script));
    let into = parsed.values_of(ArgumentRole::Into).next();
    let mut searched = Vec::new();
    for (index, operand) in given.iter().enumerate() {
        let listed =
            program.operands.get(index + skipped).or(program.operands.last()).copied().unwrap_or(ArgumentRole::Text);
        match program.last.filter(|_| index + 1 == given.len() && into.is_none()).unwrap_or(listed) {
            ArgumentRole::Script => scripts.push(operand),
            ArgumentRole::Read if in_place => walk.touch(cwd, operand, Access::Write),
            ArgumentRole::Read => {
                walk.touch(cwd, operand, Access::Read);
                searched.push(resolve(cwd, operand.text.as_ref()));
            }
            ArgumentRole::Revision => operand.text.split(':').for_each(|part| {
                // In `main..HEAD` and `HEAD:../a`, only the second is a path.
                walk.touch(cwd, &Arg { known: operand.known, ..part.into() }, Access::Read);
            }),
            ArgumentRole::Write => walk.touch(cwd, operand, Access::Write),
            ArgumentRole::Delete => walk.touch(cwd, operand, Access::Delete),
            role @ (ArgumentRole::Copy | ArgumentRole::Move) => {
                walk.touch(cwd, operand, if role == ArgumentRole::Copy { Access::Read } else { Access::Delete });
                transfer(walk, operand, into.or(given.last().copied()), cwd);
            }
            ArgumentRole::Ask if program.always_asks => walk.always_ask(format!("{name} changes the settings of git")),
            ArgumentRole::Ask => walk.ask(format!("{name} {} is not known to be harmless", operand.text)),
            ArgumentRole::Text | ArgumentRole::Into | ArgumentRole::Folder | ArgumentRole::Filter => {}
        }
    }
    if let Some(language) = program.language {
        scripts::grade(walk, language, &scripts, cwd);
    }
    if program.always_deep || parsed.has(&program.deep).is_some() {
        searched.extend(searched.is_empty().then(|| cwd.to_owned()));
        search(walk, program, parsed, &searched);
    }
}

/// The rest of the line is graded by the disk as it is now, so nothing that matters may arrive under a new name.
fn transfer(walk: &mut Walk<'_>, source: &Arg, destination: Option<&Arg>, cwd: &Path) {
    if holds_surprises(&cwd.join(source.text.trim_end_matches('/'))) || walk.linked {
        walk.ask(format!("{} may hold a link, a secret or settings", source.text));
    }
    let name = Path::new(&source.text).file_name().unwrap_or_default().to_string_lossy();
    let Some(folder) = destination.filter(|destination| cwd.join(&destination.text).is_dir()) else { return };
    walk.touch(cwd, &Arg { text: format!("{}/{name}", folder.text), ..*folder }, Access::Write);
    if cwd.join(&source.text).is_dir() && holds_surprises(&cwd.join(&folder.text).join(&*name)) {
        walk.ask(format!("{} may hold a link, a secret or settings", folder.text));
    }
}

fn search(walk: &mut Walk<'_>, program: &Program, parsed: &Parsed, folders: &[std::path::PathBuf]) {
    let filters: Vec<&Arg> = parsed.values_of(ArgumentRole::Filter).collect();
    let selects = |filter: &&Arg, name: &str| {
        let last = filter.text.rsplit('/').next().unwrap_or_default();
        // Of `*.{ts,tsx}`, any one ending.
        let (start, endings) = last.trim_end_matches('}').split_once('{').unwrap_or((last, ""));
        endings.split(',').any(|end| Pattern::new(&format!("{start}{end}")).map_or(true, |p| p.matches(name)))
    };
    let skips_hidden = program.skips_hidden && parsed.has(&program.deep).is_none();
    if parsed.has(&program.follows).is_some() && folders.iter().any(|folder| walk.gate.places.links_out_of(folder)) {
        walk.ask("it follows links, which may lead outside the worktree");
    }
    for secret in folders.iter().flat_map(|folder| walk.gate.places.secrets_under(folder)).collect::<Vec<_>>() {
        let name = secret.file_name().unwrap_or_default().to_string_lossy();
        let unfiltered = filters.iter().all(|filter| filter.text.starts_with('!'));
        if filters.iter().any(|filter| selects(filter, &name))
            || (unfiltered && !(skips_hidden && name.starts_with('.')))
        {
            walk.always_ask(format!("it can search {name}, which may hold secrets"));
        }
    }
    if let Some(filter) =
        filters.iter().find(|filter| !filter.text.starts_with('!') && is_sensitive(filter.text.trim_end_matches('*')))
    {
        walk.always_ask(format!("{} may hold secrets", filter.text));
    }
}
