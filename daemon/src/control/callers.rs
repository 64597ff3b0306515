//! Who is asking: the account that Wilco runs as, and one of its processes.

use std::{
    collections::HashSet,
    fs,
    path::Path,
    process::Command,
    sync::{Arc, Mutex},
};

use jiff::Timestamp;
use serde::Serialize;

use super::{Code, ControlPlane, ControlProblem};
use crate::{blocking, new_id};

/// How long the account's groups are taken to be as they were looked up.
pub const GROUP_LIFETIME_SECONDS: i64 = 60;
const MOST_ANCESTORS: usize = 4096;

#[derive(Clone, Debug, Serialize)]
pub struct Account {
    pub uid: u32,
    pub gid: u32,
    /// The uid, if the system has no name for it.
    pub name: String,
    /// None if they could not be looked up.
    pub groups: Option<Vec<String>>,
    pub established_at: Timestamp,
}

impl Account {
    pub(crate) fn look_up(now: Timestamp) -> Self {
        let (uid, gid) = (uzers::get_effective_uid(), uzers::get_effective_gid());
        let user = uzers::get_user_by_uid(uid);
        let groups = user.as_ref().and_then(uzers::User::groups).map(|groups| {
            let names = groups.iter().map(|group| group.name().to_string_lossy().into_owned());
            Vec::from_iter(std::collections::BTreeSet::from_iter(names))
        });
        let name = user.map_or_else(|| uid.to_string(), |user| user.name().to_string_lossy().into_owned());
        Self { uid, gid, name, groups, established_at: now }
    }

    pub fn reference(&self) -> String {
        format!("user:{}", self.name)
    }

    /// Every name by which a rule can mean it.
    pub fn references(&self) -> Vec<String> {
        let groups = self.groups.iter().flatten().map(|group| format!("group:{group}"));
        [self.reference()].into_iter().chain(groups).collect()
    }
}

/// What the kernel says of the other end of a connection.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Peer {
    pub uid: u32,
    pub gid: u32,
    pub pid: Option<i32>,
}

#[derive(Debug)]
pub struct Caller {
    pub connection: String,
    pub peer: Peer,
    pub account: Arc<Account>,
    pub connected_at: Timestamp,
    /// The scopes whose chains hold this connection's grade.
    pub(super) graded: Mutex<HashSet<String>>,
}

impl Caller {
    /// The process's own name for itself, so only a hint. For `wilco ask`, that of whatever ran it.
    pub(super) fn program(&self) -> Option<String> {
        let (parent, name) = process(self.peer.pid?)?;
        if name == "wilco" { process(parent).map(|(_, name)| name) } else { Some(name) }
    }

    /// Keepers adopt their orphans, so whatever Wilco started stays below it. What cannot be traced is refused.
    pub async fn require_independence(&self) -> Result<(), ControlProblem> {
        let (wilco, pid) = (std::process::id(), self.peer.pid);
        let trace = move || {
            let mut pid = pid.filter(|&pid| pid > 0)?;
            for _ in 0..MOST_ANCESTORS {
                match pid {
                    _ if u32::try_from(pid) == Ok(wilco) => return Some(false),
                    0 | 1 => return Some(true),
                    _ => pid = process(pid)?.0,
                }
            }
            None
        };
        Err(Code::PrincipalRefused.because(match blocking(move || Ok(trace())).await? {
            Some(true) => return Ok(()),
            Some(false) => "A process that Wilco started can only ask. The user answers on the card.",
            None => "Wilco cannot tell who started this process, so it can only ask. Use the console.",
        }))
    }
}

/// Its parent and its name.
fn process(pid: i32) -> Option<(i32, String)> {
    if Path::new("/proc/self/stat").exists() {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (name, fields) = stat.split_once('(')?.1.rsplit_once(')')?;
        return Some((fields.split_whitespace().nth(1)?.parse().ok()?, name.to_owned()));
    }
    let listed = Command::new("/bin/ps").args(["-c", "-o", "ppid=,comm=", "-p", &pid.to_string()]).output().ok()?;
    let line = String::from_utf8_lossy(&listed.stdout);
    let (parent, name) = line.trim().split_once(' ')?;
    Some((parent.parse().ok()?, name.trim().to_owned()))
}

impl ControlPlane {
    pub async fn account(&self) -> Arc<Account> {
        let (known, now) = (self.account.borrow().clone(), self.store.now());
        if (0..GROUP_LIFETIME_SECONDS).contains(&now.duration_since(known.established_at).as_secs()) {
            return known;
        }
        let account = blocking(move || Ok(Arc::new(Account::look_up(now)))).await.unwrap_or(known);
        self.account.send_replace(account.clone());
        account
    }

    /// Only the account's own processes, even if another can reach the socket.
    pub async fn admit(&self, peer: Peer) -> Result<Caller, ControlProblem> {
        let account = self.account().await;
        if peer.uid != account.uid {
            return Err(Code::PeerNotAdmitted.because("This Wilco serves another account. Start one of your own."));
        }
        Ok(Caller { connection: new_id(16), peer, account, connected_at: self.store.now(), graded: Default::default() })
    }
}
