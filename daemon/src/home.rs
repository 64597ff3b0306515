//! The data folder and what is in it.

use std::{
    fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use wilco_gate::resolve;
use wilco_model::{ProjectId, TaskId};

use crate::{Error, ErrorKind, Result, new_id};

const LOCK: &str = "daemon.lock";
const TOKEN: &str = "token";
const COPIES: &str = "copies";

#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
}

impl Home {
    pub fn new(root: &Path) -> Self {
        Self { root: resolve(&std::env::current_dir().unwrap_or_default(), root) }
    }

    pub(crate) fn of_database(database: &Path) -> Self {
        Self { root: database.parent().unwrap_or(database).to_owned() }
    }

    pub(crate) fn of_worktree(worktree: &Path) -> Self {
        Self { root: worktree.ancestors().nth(2).unwrap_or(worktree).to_owned() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn config(&self) -> PathBuf {
        self.root.join("config.toml")
    }

    pub(crate) fn secrets(&self) -> PathBuf {
        self.root.join(".env")
    }

    pub fn policy(&self) -> PathBuf {
        self.root.join("policy.toml")
    }

    pub fn control_socket(&self) -> PathBuf {
        self.root.join("control.sock")
    }

    pub fn database(&self) -> PathBuf {
        self.root.join("wilco.db")
    }

    pub fn log(&self) -> PathBuf {
        self.root.join("logs").join("wilco.log")
    }

    pub(crate) fn backups(&self) -> PathBuf {
        self.root.join("backups")
    }

    pub(crate) fn worktree(&self, task: &TaskId) -> PathBuf {
        self.worktrees().join(&**task)
    }

    pub(crate) fn worktrees(&self) -> PathBuf {
        self.root.join("worktrees")
    }

    /// A task's private home and temporary folders, and its agent's state.
    pub(crate) fn cell(&self, task: &TaskId) -> PathBuf {
        self.root.join("cells").join(&**task)
    }

    /// The empty folders in which CLIs reason.
    pub(crate) fn cages(&self) -> PathBuf {
        self.root.join("cages")
    }

    pub(crate) fn caches(&self, project: &ProjectId) -> PathBuf {
        self.root.join("caches").join(&**project)
    }

    /// What is kept of setups and checks, to spare the next task their time. No task can reach it.
    pub(crate) fn kept(&self, project: &ProjectId) -> PathBuf {
        self.caches(project).join("kept")
    }

    pub(crate) fn kept_results(&self, project: &ProjectId) -> PathBuf {
        self.kept(project).join("results")
    }

    pub(crate) fn knowledge(&self, project: &ProjectId) -> PathBuf {
        self.all_knowledge().join(&**project)
    }

    pub(crate) fn all_knowledge(&self) -> PathBuf {
        self.root.join("knowledge")
    }

    pub(crate) fn recording(&self, session: &str, exchange: u32) -> PathBuf {
        self.root.join("audio").join(format!("{}-{exchange}.wav", wilco_redact::letters(session)))
    }

    pub(crate) fn managed_projects(&self) -> PathBuf {
        self.root.join("projects")
    }

    /// Creates the folder and locks it. The system releases the lock when the process ends, however it ends.
    pub(crate) fn claim(&self) -> Result<File> {
        let path = self.root.join(LOCK);
        let open = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.root)?;
            fs::set_permissions(&self.root, Permissions::from_mode(0o700))?;
            OpenOptions::new().write(true).create(true).truncate(false).open(&path)
        };
        let lock = open().map_err(|cause| Error::disk(&self.root, cause))?;
        match lock.try_lock() {
            Ok(()) => {
                // Only a hint, so a full disk does not keep Wilco from starting.
                let _ = lock.set_len(0).and_then(|()| writeln!(&lock, "{}", std::process::id()));
                Ok(lock)
            }
            Err(TryLockError::Error(cause)) => Err(Error::disk(&path, cause)),
            Err(TryLockError::WouldBlock) => Err(ErrorKind::Conflict.because(format!(
                "Wilco is already running on {}. Use `wilco open` to reach it, `wilco down` to stop it, or --home to choose another data folder.",
                self.root.display()
            ))),
        }
    }

    pub(crate) fn was_claimed(&self) -> bool {
        self.root.join(LOCK).exists()
    }

    /// For commands that must not make a new data folder out of a mistyped path.
    pub fn require_data(&self) -> Result<()> {
        let missing = || format!("{} holds no data yet. Name the data folder with --home.", self.root.display());
        if self.database().exists() { Ok(()) } else { Err(ErrorKind::NotFound.because(missing())) }
    }

    /// The id of the process that has the folder.
    pub fn holder(&self) -> Option<u32> {
        self.read(LOCK).filter(|_| !self.is_free())?.parse().ok()
    }

    /// No daemon has the folder.
    pub fn is_free(&self) -> bool {
        File::open(self.root.join(LOCK)).ok().is_none_or(|lock| lock.try_lock_shared().is_ok())
    }

    pub fn token_file(&self) -> PathBuf {
        self.root.join(TOKEN)
    }

    pub fn token(&self) -> Option<String> {
        self.read(TOKEN)
    }

    pub(crate) fn token_or_create(&self) -> Result<String> {
        self.token().map_or_else(|| self.replace_token(), Ok)
    }

    pub(crate) fn replace_token(&self) -> Result<String> {
        self.write_private(TOKEN, new_id(64))
    }

    /// Made once, so that phones keep their trust, their pairing and their installed page.
    pub fn lan_name(&self) -> Result<String> {
        self.read("lan-name").map_or_else(|| self.write_private("lan-name", format!("wilco-{}.local", new_id(6))), Ok)
    }

    pub fn lan_authority(&self) -> Option<String> {
        self.read("lan-authority")
    }

    pub fn keep_lan_authority(&self, content: String) -> Result<()> {
        self.write_private("lan-authority", content).map(drop)
    }

    /// Backups and exports that were written outside it, where a hard forget cannot reach.
    pub(crate) fn copies(&self) -> Vec<PathBuf> {
        self.read(COPIES).and_then(|list| serde_json::from_str(&list).ok()).unwrap_or_default()
    }

    pub fn note_copy(&self, folder: &Path) -> Result<()> {
        let all = self.copies().into_iter().chain([Self::new(folder).root]);
        let names = std::collections::BTreeSet::from_iter(all.map(|path| path.to_string_lossy().into_owned()));
        self.write_private(COPIES, serde_json::json!(names).to_string()).map(drop)
    }

    /// The port that the daemon last listened on.
    pub fn port(&self) -> Option<u16> {
        self.read("port")?.parse().ok()
    }

    pub fn record_port(&self, port: u16) -> Result<()> {
        self.write_private("port", port.to_string()).map(drop)
    }

    pub(crate) fn read(&self, name: &str) -> Option<String> {
        Some(fs::read_to_string(self.root.join(name)).ok()?.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Readers see the old content or the new, never a part.
    pub(crate) fn write_private(&self, name: &str, content: String) -> Result<String> {
        // A file that the user has linked to elsewhere stays linked.
        let path = self.root.join(name).canonicalize().unwrap_or_else(|_| self.root.join(name));
        let draft = path.with_added_extension("new");
        let write = || -> io::Result<()> {
            let mut file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
            writeln!(file, "{content}")?;
            file.sync_all()?;
            fs::rename(&draft, &path)
        };
        write().map_err(|cause| Error::disk(&path, cause)).map(|()| content)
    }
}
