//! A program's copy of the user's login, kept in step while it runs.
//!
//! A refresh token works once, and its second use logs the user out. So where Wilco knows how to have a login renewed,
//! the copy holds no refresh token and is never handed back: the user's own program renews the real file, under its own
//! locks. Any other login is handed back as soon as it has been renewed.

mod renewal;
#[cfg(test)]
mod tests;

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use rustix::fs::{AtFlags, Mode, OFlags, openat, renameat, unlinkat};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::renewal::Renewal;

const LARGEST: u64 = 1 << 20;
const BETWEEN_RENEWALS: Duration = Duration::from_secs(20);
const DRAFT: &str = ".login.new";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Login {
    /// Its place in either home.
    pub name: PathBuf,
    pub user_home: PathBuf,
    /// With the user's command line for the program.
    pub renewal: Option<(Vec<String>, Renewal)>,
}

pub struct LoginCopy<'a> {
    login: &'a Login,
    /// The cell's folder.
    cell: &'a Path,
    /// Opened before the program starts, since it could put a link to the user's own in this folder's place.
    folder: File,
    /// The user's login when the two were last in step.
    agreed: Option<Value>,
    renewed_at: Option<Instant>,
}

/// None while it is missing or half written.
fn parsed(file: io::Result<File>) -> Option<Value> {
    let mut bytes = Vec::new();
    file.ok()?.take(LARGEST).read_to_end(&mut bytes).ok()?;
    serde_json::from_slice(&bytes).ok()
}

/// Whether every text of `old` still has one in its place. A program that was refused blanks them.
fn keeps_all_of(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(members) => members.iter().all(|(key, old)| keeps_all_of(&new[key], old)),
        Value::String(text) => text.is_empty() || new.as_str().is_some_and(|text| !text.is_empty()),
        _ => true,
    }
}

impl Login {
    fn original(&self) -> PathBuf {
        self.user_home.join(&self.name)
    }

    fn read(&self) -> Option<Value> {
        parsed(File::open(self.original()))
    }

    /// One of Wilco's programs at a time may change it.
    fn lock(&self) -> io::Result<File> {
        let folder = File::open(self.original().parent().unwrap_or(&self.user_home))?;
        folder.lock().map(|()| folder)
    }
}

impl<'a> LoginCopy<'a> {
    /// None if a link leads to its place, which is then the user's own.
    pub fn new(login: &'a Login, cell: &'a Path) -> io::Result<Option<Self>> {
        let (home, place) = (super::home::path(cell), super::home::path(cell).join(&login.name));
        if super::home::is_behind_a_link(&home, &place) {
            return Ok(None);
        }
        let folder = place.parent().unwrap_or(&home);
        fs::create_dir_all(folder)?;
        let mut copy = Self { login, cell, folder: File::open(folder)?, agreed: None, renewed_at: None };
        copy.keep_in_step().map(|()| Some(copy))
    }

    /// Blocks while a renewal runs, so that nothing stops one half way.
    pub fn keep_in_step(&mut self) -> io::Result<()> {
        let Some((command, renewal)) = &self.login.renewal else { return self.exchange() };
        let is_due = || self.login.read().is_some_and(|login| renewal.is_due(&login));
        if self.renewed_at.is_none_or(|at| at.elapsed() > BETWEEN_RENEWALS) && is_due() {
            let _one_at_a_time = self.login.lock()?;
            if is_due() {
                // If it fails, the program finds that its login has run out, and says so.
                let _ = renewal.run(command, &self.login.user_home, self.cell);
            }
            self.renewed_at = Some(Instant::now());
        }
        let wanted = self.login.read().map(|login| renewal.without_refresh_token(login));
        wanted.filter(|wanted| Some(wanted) != self.read().as_ref()).map_or(Ok(()), |wanted| self.write(&wanted))
    }

    /// The user's side wins if both have changed.
    pub fn exchange(&mut self) -> io::Result<()> {
        let Some(theirs) = self.login.read().filter(|_| self.login.renewal.is_none()) else { return Ok(()) };
        if self.agreed.as_ref() != Some(&theirs) {
            self.write(&theirs)?;
            self.agreed = Some(theirs);
        } else if let Some(renewed) = self.read().filter(|ours| *ours != theirs && keeps_all_of(ours, &theirs)) {
            let _one_at_a_time = self.login.lock()?;
            if self.login.read() == self.agreed {
                let original = self.login.original().canonicalize()?;
                replace(&File::open(original.parent().unwrap_or(&original))?, &original, &renewed)?;
                self.agreed = Some(renewed);
            }
        }
        Ok(())
    }

    fn read(&self) -> Option<Value> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        parsed(
            openat(&self.folder, self.login.name.file_name()?, flags, Mode::empty())
                .map(File::from)
                .map_err(Into::into),
        )
    }

    fn write(&self, login: &Value) -> io::Result<()> {
        replace(&self.folder, &self.login.name, login)
    }
}

impl Drop for LoginCopy<'_> {
    fn drop(&mut self) {
        let _ = unlinkat(&self.folder, self.login.name.file_name().unwrap_or_default(), AtFlags::empty());
    }
}

/// Whole or not at all, for its owner alone, and through no link.
fn replace(folder: &File, file: &Path, login: &Value) -> io::Result<()> {
    let _ = unlinkat(folder, DRAFT, AtFlags::empty());
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mut draft = File::from(openat(folder, DRAFT, flags, Mode::RUSR | Mode::WUSR)?);
    draft.write_all(login.to_string().as_bytes()).and_then(|()| draft.sync_all())?;
    Ok(renameat(folder, DRAFT, folder, file.file_name().unwrap_or_default())?)
}
