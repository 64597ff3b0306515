//! What a task's programs may touch, enforced by the operating system.
//!
//! Every program runs under a keeper, which is this same executable. The keeper applies the sandbox, and ends the
//! whole process tree when the program exits, when it is told to, or when the daemon dies.

mod bubblewrap;
mod canary;
mod home;
mod keeper;
#[cfg(target_os = "linux")]
mod landlock;
mod login;
mod seatbelt;

use std::{
    collections::BTreeMap,
    env, io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use serde::{Deserialize, Serialize};
pub use wilco_model::Sandbox;

pub use self::{
    canary::Attempt,
    home::{Link, Reach, remove_tree},
    keeper::wait_until_empty,
    login::{Login, Renewal},
};
use crate::programs;

const KEEP: &str = "--as-keeper";
const CANARY: &str = "--as-canary";
/// No key or token of the daemon's reaches a child.
const INHERITED: [&str; 9] = ["PATH", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TERM", "RUSTUP_HOME"];
/// They hold other programs' sockets, through which a sandbox could be left.
const SHARED_FOLDERS: [&str; 4] = ["/tmp", "/var/tmp", "/run", "/var/run"];
const NEEDED_FROM_SHARED: [&str; 3] = ["/etc/resolv.conf", "/run/current-system", "/run/opengl-driver"];

/// Where a program runs. It can read the system, except what is `hidden`, and write only its own folders.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub sandbox: Sandbox,
    /// An executable whose `main` starts with [`serve_as_helper`].
    pub keeper: PathBuf,
    /// The working directory, which is writable.
    pub worktree: PathBuf,
    /// Holds its home and temporary folders, and a lock that lets one program in at a time.
    pub folder: PathBuf,
    pub hidden: Vec<PathBuf>,
    /// Visible although they are inside something hidden.
    pub readable: Vec<PathBuf>,
    pub links: Vec<Link>,
    pub logins: Vec<Login>,
    /// Written into its home.
    pub files: Vec<(PathBuf, String)>,
    /// Folders of the worktree that look empty, under bubblewrap.
    pub masks: Vec<PathBuf>,
    pub network: bool,
    pub env: BTreeMap<String, String>,
}

/// What the keeper enforces.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Rules {
    hidden: Vec<PathBuf>,
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
    masks: Vec<PathBuf>,
    worktree: PathBuf,
    network: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Orders {
    sandbox: Sandbox,
    folder: PathBuf,
    links: Vec<Link>,
    logins: Vec<Login>,
    files: Vec<(PathBuf, String)>,
    rules: Rules,
    daemon: u32,
}

/// Call it first in `main`. If this process was started as a keeper or a canary, it does that job.
pub fn serve_as_helper() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    let (role, orders) = (arguments.next()?, arguments.next()?.into_string().ok()?);
    let outcome = match role.to_str()? {
        KEEP => serde_json::from_str(&orders).map_err(Into::into).and_then(|o| keeper::keep(o, arguments.collect())),
        CANARY => canary::sing(&orders),
        _ => return None,
    };
    Some(outcome.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(127)
    }))
}

impl Cell {
    /// Made afresh for each program, so that none can leave settings behind for the next.
    pub fn home(&self) -> PathBuf {
        home::path(&self.folder)
    }

    pub(crate) fn command(&self, argv: &[String]) -> io::Result<tokio::process::Command> {
        let mut env: BTreeMap<_, _> = INHERITED.iter().filter_map(|n| Some((n.into(), env::var_os(n)?))).collect();
        env.extend(self.env.iter().map(|(name, value)| (name.into(), value.into())));
        env.extend([("HOME".into(), self.home().into()), ("TMPDIR".into(), home::temporary(&self.folder).into())]);
        let shared = SHARED_FOLDERS.iter().map(PathBuf::from);
        let rules = Rules {
            hidden: self.hidden.iter().cloned().chain(shared).collect(),
            readable: self.readable.iter().cloned().chain(NEEDED_FROM_SHARED.map(Into::into)).collect(),
            writable: vec![self.worktree.clone()],
            masks: self.masks.clone(),
            worktree: self.worktree.clone(),
            network: self.network,
        };
        let (folder, links, files) = (self.folder.clone(), self.links.clone(), self.files.clone());
        let logins = self.logins.clone();
        let orders = Orders { sandbox: self.sandbox, folder, links, logins, files, rules, daemon: std::process::id() };
        let mut command = tokio::process::Command::new(&self.keeper);
        command.arg(KEEP).arg(serde_json::to_string(&orders)?).args(argv).current_dir(&self.worktree);
        command.env_clear().envs::<_, std::ffi::OsString, std::ffi::OsString>(env);
        Ok(command)
    }

    /// Lets it read the programs on its `PATH`, and the files that the user's own command line names.
    pub fn admit_programs(&mut self, command: &[String]) {
        let found = command.first().and_then(|name| self.find_program(name));
        let named = command.iter().map(PathBuf::from).filter(|file| file.is_absolute() && file.is_file());
        for file in named.chain(found) {
            let real = file.canonicalize().unwrap_or_else(|_| file.clone());
            let packages = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
            self.readable.extend([packages.unwrap_or(&real).to_owned(), file]);
        }
        self.readable.extend(self.search_path());
    }

    pub(crate) fn find_program(&self, name: &str) -> Option<PathBuf> {
        programs::find_in(name, &self.search_path())
    }

    fn search_path(&self) -> Vec<PathBuf> {
        programs::search_path(self.env.get("PATH").map(AsRef::as_ref))
    }
}

impl Rules {
    /// Drops what does not exist, and any exception that would undo the hiding of a whole folder.
    fn settle(&mut self) {
        let real = |paths: &mut Vec<PathBuf>| {
            *paths = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
            paths.sort();
            paths.dedup();
        };
        // A program is often reached through a link, which has to be there too.
        let aliases: Vec<PathBuf> = self.readable.iter().filter(|path| path.exists()).cloned().collect();
        [&mut self.hidden, &mut self.readable, &mut self.writable].into_iter().for_each(real);
        self.hidden.retain(|folder| folder != Path::new("/"));
        self.readable.extend(aliases.into_iter().filter(|path| path.canonicalize().is_ok_and(|real| real != *path)));
        let uncovers = |path: &Path| path.canonicalize().is_ok_and(|p| self.hidden.iter().any(|h| h.starts_with(&p)));
        self.readable.retain(|path| !uncovers(path));
        self.masks.retain(|mask| mask.canonicalize().is_ok_and(|real| real == *mask && real.is_dir()));
    }
}
