//! The rules as a Landlock ruleset. Landlock can only grant, so a folder is hidden by granting all that is beside it.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::{Child, Command},
    thread,
};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};

use super::Rules;

const NEWEST: ABI = ABI::V9;
/// Before this, any file could be truncated.
const OLDEST: ABI = ABI::V3;
const DEVICES: [&str; 8] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx", "/dev/pts", "/dev/shm"];

/// A ruleset binds one thread and its children, so the keeper stays outside it.
pub fn spawn(rules: &Rules, mut command: Command) -> io::Result<Child> {
    let confined = || restrict(rules).map_err(io::Error::other).and_then(|()| command.spawn());
    thread::scope(|scope| scope.spawn(confined).join()).unwrap_or_else(|_| Err(io::Error::other("Landlock crashed")))
}

fn restrict(rules: &Rules) -> Result<(), RulesetError> {
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?;
    if !rules.network {
        ruleset = ruleset.handle_access(AccessNet::ConnectTcp)?;
    }
    let hidden = [&rules.hidden[..], &["/dev".into()]].concat();
    let readable = [all_but(Path::new("/"), &hidden), rules.readable.clone()].concat();
    ruleset
        .create()?
        // Programs list the folders above their own, and the right to do so cannot stop partway down.
        .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(readable, AccessFs::ReadFile | AccessFs::Execute))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_all(NEWEST)))?
        .add_rules(path_beneath_rules(&rules.writable, AccessFs::from_all(NEWEST)))?
        .restrict_self()
        .map(drop)
}

/// A link is left out, since what it leads to is judged in its own place.
fn all_but(path: &Path, hidden: &[PathBuf]) -> Vec<PathBuf> {
    if path.is_symlink() || hidden.iter().any(|folder| folder == path) {
        Vec::new()
    } else if hidden.iter().any(|folder| folder.starts_with(path)) {
        fs::read_dir(path).into_iter().flatten().flatten().flat_map(|entry| all_but(&entry.path(), hidden)).collect()
    } else {
        vec![path.to_owned()]
    }
}
