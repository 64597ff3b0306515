//! The process between the daemon and a task's program.

use std::{
    ffi::OsString,
    fs::{self, File},
    io,
    os::unix::process::{CommandExt, parent_id},
    path::Path,
    process::{Child, Command, ExitCode},
    time::Duration,
};

use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, setsid, wait};
use tokio::signal::unix::{SignalKind, signal};

use super::{Orders, Reach, Sandbox, bubblewrap, home, login::LoginCopy, seatbelt};

const LOOK_FOR_DAEMON: Duration = Duration::from_millis(100);

/// The system releases it when the keeper exits, which is after the last process under it.
fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    File::create(folder.join("lock")).and_then(|file| file.lock().map(|()| file))
}

/// Returns once nothing runs in the cell with this folder, even if an earlier daemon started it.
pub async fn wait_until_empty(folder: &Path) {
    let folder = folder.to_owned();
    let _ = tokio::task::spawn_blocking(move || File::open(folder.join("lock"))?.lock()).await;
}

pub fn keep(mut orders: Orders, argv: Vec<OsString>) -> io::Result<ExitCode> {
    // With no terminal, nothing can be typed into the user's.
    let _ = setsid();
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let _one_at_a_time = lock(&orders.folder)?;
    home::build(&orders.folder, &orders.links, &orders.files)?;
    home::write_helpers(&orders.folder, &orders.scripts)?;
    let rules = &mut orders.rules;
    rules.readable.push(home::helpers(&orders.folder));
    rules.writable.extend([home::path(&orders.folder), home::temporary(&orders.folder)]);
    for link in &orders.links {
        if link.reach == Reach::Read { &mut rules.readable } else { &mut rules.writable }.push(link.target.clone());
    }
    rules.settle();
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(watch(&orders, &argv))
}

async fn watch(orders: &Orders, argv: &[OsString]) -> io::Result<ExitCode> {
    let (mut told_to_stop, mut child_exited) = (signal(SignalKind::terminate())?, signal(SignalKind::child())?);
    let copies = orders.logins.iter().filter_map(|login| LoginCopy::new(login, &orders.folder).transpose());
    let mut logins = copies.collect::<io::Result<Vec<_>>>()?;
    let program = Pid::from_child(&start(orders, argv)?);
    let code = 'running: loop {
        while let Ok(Some((exited, status))) = wait(WaitOptions::NOHANG) {
            if exited == program {
                break 'running status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal));
            }
        }
        tokio::select! {
            _ = told_to_stop.recv() => break None,
            _ = child_exited.recv() => {}
            () = tokio::time::sleep(LOOK_FOR_DAEMON) => if parent_id() != orders.daemon { break None },
        }
        logins.iter_mut().for_each(|login| drop(login.keep_in_step()));
    };
    let _ = kill_process_group(program, Signal::KILL);
    // Each one that dies leaves its own children to us, whatever session they moved to.
    while wait(WaitOptions::NOHANG).is_ok() {
        kill_children();
        std::thread::sleep(Duration::from_millis(1));
    }
    logins.iter_mut().for_each(|login| drop(login.exchange()));
    Ok(ExitCode::from(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX)))
}

fn start(Orders { sandbox, rules, env, .. }: &Orders, argv: &[OsString]) -> io::Result<Child> {
    let wrapper = match sandbox {
        Sandbox::Bubblewrap => bubblewrap::command_line(rules),
        Sandbox::Seatbelt => seatbelt::command_line(rules),
        Sandbox::Landlock | Sandbox::None => Vec::new(),
    };
    let mut line = wrapper.iter().chain(argv);
    let program = line.next().cloned().unwrap_or_default();
    let mut command = Command::new(&program);
    command.args(line).envs(env).process_group(0);
    let started = match sandbox {
        #[cfg(target_os = "linux")]
        Sandbox::Landlock => super::landlock::spawn(rules, command),
        #[cfg(not(target_os = "linux"))]
        Sandbox::Landlock => Err(io::Error::other("Landlock is for Linux")),
        _ => command.spawn(),
    };
    started.map_err(|cause| io::Error::other(format!("could not start {}: {cause}", program.display())))
}

/// Does nothing without `/proc`, where only the program's own group can be reached.
fn kill_children() {
    let us = std::process::id().to_string();
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let stat = fs::read(process.path().join("stat")).unwrap_or_default();
        let stat = String::from_utf8_lossy(&stat);
        let parent = stat.rsplit_once(')').and_then(|(_, fields)| fields.split_whitespace().nth(1));
        let pid = process.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
        if let Some(child) = pid.filter(|_| parent == Some(&us)) {
            let _ = rustix::process::kill_process(child, Signal::KILL);
        }
    }
}
