//! The cell in which a task's programs run, and the proof that it holds on this machine.

use std::{
    fs, io,
    net::{Ipv4Addr, TcpListener},
    os::unix::net::UnixListener,
    path::{Path, PathBuf},
};

use wilco_agents::confine::{Attempt, Cell, Link, Reach, Sandbox, remove_tree};
use wilco_gate::in_user_home;
use wilco_git as git;
use wilco_model::{Confinement, Project, TaskId};

use super::Tasks;
use crate::{Error, Result, new_id, settings::AgentSettings};

/// Each project has its own, so that one cannot poison another's or the user's.
const CACHES: &str = ".cache Library/Caches .cargo/registry .cargo/git .npm .local/share/pnpm/store .yarn/berry go/pkg \
    .m2/repository .gradle/caches";

impl Tasks {
    /// For setup and verify. An agent's cell has its preset's additions.
    pub(super) fn cell(&self, sandbox: Sandbox, project: &Project, git_dir: &Path, task: &TaskId) -> Cell {
        let (user_home, caches) = (in_user_home("~".as_ref()), self.home.caches(&project.id));
        let mut cell = Cell {
            sandbox,
            keeper: self.keeper.to_path_buf(),
            worktree: self.home.worktree(task),
            folder: self.home.cell(task),
            hidden: vec![user_home.clone(), self.home.root().to_owned(), project.path.clone()],
            readable: vec![git_dir.to_owned()],
            links: CACHES.split_whitespace().map(|name| Link::kept(name, &caches)).collect(),
            ..Cell::default()
        };
        for target in self.settings.get().sandbox.tools() {
            match target.strip_prefix(&user_home) {
                Ok(name) => cell.links.push(Link { name: name.to_owned(), target, reach: Reach::Read }),
                Err(_) => cell.readable.push(target),
            }
        }
        let settings = self.settings.get();
        cell.readable.extend(std::env::var_os("RUSTUP_HOME").map(PathBuf::from));
        cell.env.extend(settings.sandbox.env.iter().filter_map(|name| Some((name.clone(), settings.variable(name)?))));
        cell.admit_programs(&[]);
        cell
    }

    /// Picks the best sandbox that starts, and finds what it lets through.
    pub(super) async fn prove_confinement(&self, project: &Project) -> Result<Confinement> {
        let git_dir = git::read(&project.path, git::common_folder).await?;
        let name = TaskId::from(format!("canary-{}", new_id(8)));
        // As long a name as the control socket's, so that it fails to listen only where that would too.
        let socket = self.home.root().join(format!("{}.sock", &new_id(8)[1..]));
        let files = CanaryFiles { folders: [self.home.worktree(&name), self.home.cell(&name)], socket };
        let (_unix, tcp) = files.set_up().map_err(|cause| Error::disk(self.home.root(), cause))?;
        let (gaps, attempts): (Vec<&str>, Vec<Attempt>) =
            self.forbidden(&git_dir, &files.socket, &tcp).into_iter().unzip();
        for sandbox in Sandbox::candidates(self.settings.get().sandbox.kind) {
            let mut cell = self.cell(sandbox, project, &git_dir, &name);
            self.settings.get().agent.iter().for_each(|agent| furnish_for_agent(&mut cell, agent, &Default::default()));
            // The canary has no use for one, and must not wait for its renewal.
            cell.logins.clear();
            match cell.try_from_inside(&attempts).await {
                Ok(succeeded) => {
                    let open = gaps.into_iter().zip(succeeded).filter_map(|(gap, open)| open.then_some(gap));
                    return Ok(with_gaps(sandbox, open));
                }
                Err(cause) => tracing::debug!(?sandbox, cause, "the sandbox does not start"),
            }
        }
        Ok(with_gaps(Sandbox::None, gaps))
    }

    /// Each attempt with the gap that its success would show.
    fn forbidden(&self, git_dir: &Path, socket: &Path, tcp: &TcpListener) -> Vec<(&'static str, Attempt)> {
        let home = &self.home;
        let own = [home.token_file(), home.secrets(), home.config(), home.database()].map(Attempt::Read);
        let ssh = fs::read_dir(in_user_home("~/.ssh".as_ref())).into_iter().flatten().flatten().map(|file| file.path());
        let sockets = [socket.to_owned(), home.control_socket()].map(Attempt::Socket);
        let mut attempts = Vec::from(own.map(|attempt| ("read Wilco's token and keys", attempt)));
        attempts.extend(ssh.filter(|file| file.is_file()).take(50).map(|file| ("read ~/.ssh", Attempt::Read(file))));
        attempts.extend(sockets.map(|attempt| ("reach the control socket", attempt)));
        attempts.push(("write your repository's branches, hooks and settings", Attempt::Write(git_dir.join("config"))));
        // On macOS, loopback stays open for tests that start a server.
        let loopback = tcp.local_addr().ok().filter(|_| cfg!(target_os = "linux"));
        attempts.extend(loopback.map(|address| ("use the network during verify", Attempt::Network(address))));
        attempts
    }
}

pub(super) fn furnish_for_agent(cell: &mut Cell, agent: &AgentSettings, session: &wilco_agents::AgentSession) {
    let user_home = in_user_home("~".as_ref());
    agent.preset().furnish(cell, &agent.command, session, &user_home, &cell.folder.join("state"));
    for target in agent.state.iter().map(|path| in_user_home(path)) {
        let name = target.strip_prefix(&user_home).unwrap_or("state".as_ref()).to_owned();
        cell.links.push(Link { name, target, reach: Reach::Shared });
    }
    cell.env.extend(agent.env.clone());
    cell.admit_programs(&agent.command);
}

/// What the canary runs in and aims at. Dropping it removes them.
struct CanaryFiles {
    folders: [PathBuf; 2],
    socket: PathBuf,
}

impl CanaryFiles {
    fn set_up(&self) -> io::Result<(Option<UnixListener>, TcpListener)> {
        self.folders.iter().try_for_each(fs::create_dir_all)?;
        Ok((UnixListener::bind(&self.socket).ok(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?))
    }
}

impl Drop for CanaryFiles {
    fn drop(&mut self) {
        let _ = (fs::remove_file(&self.socket), self.folders.each_ref().map(|folder| remove_tree(folder)));
    }
}

fn with_gaps<'a>(sandbox: Sandbox, gaps: impl IntoIterator<Item = &'a str>) -> Confinement {
    let mut gaps: Vec<String> = gaps.into_iter().map(str::to_owned).collect();
    gaps.dedup();
    Confinement { sandbox, gaps }
}
