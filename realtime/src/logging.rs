//! The daemon's log, on standard error and in the data folder. No line holds a credential.

use std::{
    fs::{self, OpenOptions},
    io::{self, IsTerminal, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

use tracing_subscriber::{EnvFilter, Layer, fmt, layer::SubscriberExt, util::SubscriberInitExt};
use wilco_daemon::{Daemon, Home, settings::Settings};
use wilco_redact::Redactor;

/// Whatever `WILCO_LOG` says: libraries and debug lines may quote what was said.
const KEPT_ON_DISK: &str = "wilco=info";
const LARGEST_FILE: u64 = 2 << 20;
const OLDER_FILES: usize = 4;

/// The redactor's clones learn new keys together, so the daemon's takes over as soon as there is one.
pub struct Log(Arc<OnceLock<Redactor>>);

impl Log {
    pub fn start(home: &Home) -> Self {
        let (live, at_first) = (Arc::<OnceLock<_>>::default(), Settings::load(home).redactor);
        let terminal = Masked { to: io::stderr(), live: live.clone(), at_first: at_first.clone() };
        let file = Masked { to: Rotating { path: home.log(), limit: LARGEST_FILE }, live: live.clone(), at_first };
        let wanted = EnvFilter::try_from_env("WILCO_LOG").unwrap_or_else(|_| "warn,wilco=info".into());
        // The command line prints that one itself.
        let not_twice = "wilco::start=off".parse().expect("it is a directive");
        let on_terminal = fmt::layer().with_ansi(io::stderr().is_terminal()).with_writer(Mutex::new(terminal));
        let on_disk = fmt::layer().with_ansi(false).with_writer(Mutex::new(file));
        tracing_subscriber::registry()
            .with(on_terminal.log_internal_errors(false).with_filter(wanted.add_directive(not_twice)))
            .with(on_disk.log_internal_errors(false).with_filter(EnvFilter::new(KEPT_ON_DISK)))
            .init();
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // Its message may quote a text.
            panic.location().inspect(|place| tracing::error!("A part of Wilco crashed at {place}. Please report it."));
            usual(panic);
        }));
        Self(live)
    }

    pub fn follow(self, daemon: &Daemon) {
        self.0.get_or_init(|| daemon.settings().redactor.clone());
    }
}

/// Oldest first.
pub fn files(log: &Path) -> Vec<PathBuf> {
    (1..=OLDER_FILES).rev().map(|age| log.with_added_extension(age.to_string())).chain([log.to_owned()]).collect()
}

/// Each write is one whole line.
struct Masked<W> {
    to: W,
    live: Arc<OnceLock<Redactor>>,
    at_first: Redactor,
}

impl<W: Write> Write for Masked<W> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let masked = self.live.get().unwrap_or(&self.at_first).masked(String::from_utf8_lossy(line).into_owned());
        self.to.write_all(masked.as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

/// Lines are rare, so the file is opened for each. It then outlasts a full disk and being deleted.
struct Rotating {
    path: PathBuf,
    limit: u64,
}

impl Write for Rotating {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.path.metadata().is_ok_and(|file| file.len() >= self.limit) {
            files(&self.path).windows(2).for_each(|pair| drop(fs::rename(&pair[1], &pair[0])));
        }
        let _ = self.path.parent().map(fs::create_dir);
        OpenOptions::new().append(true).create(true).mode(0o600).open(&self.path)?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_lines_are_kept_in_a_fixed_number_of_files() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = Rotating { path: folder.path().join("logs/wilco.log"), limit: 6 };
        (10..31).for_each(|line| log.write_all(format!("{line}\n").as_bytes()).unwrap());
        let kept = Vec::from_iter(files(&log.path).iter().map(|file| fs::read_to_string(file).unwrap()));
        assert_eq!(kept, ["22\n23\n", "24\n25\n", "26\n27\n", "28\n29\n", "30\n"]);
        assert_eq!(fs::read_dir(folder.path().join("logs")).unwrap().count(), kept.len());
    }
}
