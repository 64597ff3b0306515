//! The real sayfirst programs, as `sayfirst.sh` installs them.

use std::{fs, path::PathBuf, process::Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};

use crate::support::{Wilco, eventually, in_repository};

/// In the same scratch home as `wilco`.
pub fn sayfirst(wilco: &Wilco, program: &str) -> Command {
    let mut command = wilco.program(in_repository("target/interop-sayfirst/bin").join(program).to_str().unwrap());
    command.current_dir(wilco.user.path());
    command
}

pub struct RealDaemon {
    process: Child,
    pub socket: PathBuf,
}

impl RealDaemon {
    /// With a copy of `wilco`'s policy, and a store on the same disk.
    pub async fn beside(wilco: &Wilco) -> Self {
        let folder = wilco.user.path().join("real");
        std::os::unix::fs::DirBuilderExt::mode(fs::DirBuilder::new().recursive(true), 0o700).create(&folder).unwrap();
        let [socket, policy, evidence, config] =
            ["d.sock", "policy.toml", "evidence", "d.toml"].map(|name| folder.join(name));
        fs::copy(wilco.home().join("policy.toml"), &policy).unwrap();
        let settings = format!(
            "[socket]\nmode = 'per_user'\npath = {socket:?}\n[policy]\npath = {policy:?}\n[evidence]\npath = {evidence:?}\n"
        );
        fs::write(&config, settings).unwrap();
        let process = sayfirst(wilco, "sayfirst-daemon")
            .args(["serve", "--config"])
            .arg(config)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        eventually("the real daemon", async || tokio::net::UnixStream::connect(&socket).await.ok()).await;
        Self { process, socket }
    }

    pub async fn stop(mut self) {
        kill_process(Pid::from_raw(self.process.id().unwrap() as i32).unwrap(), Signal::TERM).unwrap();
        self.process.wait().await.unwrap();
    }
}
