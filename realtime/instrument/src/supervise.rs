//! Stays beside a program until it ends, passing signals on.

use std::{
    io::{self, IsTerminal},
    os::unix::process::ExitStatusExt,
    process::{Command, ExitStatus},
};

use futures_util::future::select_all;
use rustix::process::{Pid, Signal, kill_process};
use tokio::signal::unix::{SignalKind, signal};

const PASSED_ON: [Signal; 6] = [Signal::TERM, Signal::HUP, Signal::INT, Signal::QUIT, Signal::USR1, Signal::USR2];

pub async fn supervise(command: &mut Command) -> io::Result<ExitStatus> {
    let mut ended = signal(SignalKind::child())?;
    // Listening only after the spawn lets the program inherit what is ignored, as under `nohup`.
    let mut child = command.spawn()?;
    let mut listeners =
        PASSED_ON.iter().map(|kind| signal(SignalKind::from_raw(kind.as_raw()))).collect::<io::Result<Vec<_>>>()?;
    let has_terminal = io::stdin().is_terminal() || io::stdout().is_terminal() || io::stderr().is_terminal();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        tokio::select! {
            _ = ended.recv() => {}
            (_, index, _) = select_all(listeners.iter_mut().map(|listener| Box::pin(listener.recv()))) => {
                // A terminal sends these to the program too, and a second one would cut its clean-up short.
                if !(has_terminal && [Signal::INT, Signal::QUIT].contains(&PASSED_ON[index])) {
                    _ = kill_process(Pid::from_child(&child), PASSED_ON[index]);
                }
            }
        }
    }
}

/// As a shell reports it: 128 and the number, if a signal ended the program.
pub fn shell_status(status: ExitStatus) -> u8 {
    status
        .code()
        .or(status.signal().map(|signal| 128 + signal))
        .and_then(|code| code.try_into().ok())
        .unwrap_or(u8::MAX)
}
