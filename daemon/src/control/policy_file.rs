//! The policy on disk, and the archive of the versions that were used.

use std::{
    fs::{self, File},
    io::{self, Read},
    sync::{Arc, Mutex},
};

use super::{Account, Code, ControlPlane, ControlProblem, Policy};
use crate::{Home, Result, blocking};

const LARGEST: u64 = 1024 * 1024;

/// Saves parsing the same bytes again. The file itself is read every time.
pub(crate) type LastParsed = Arc<Mutex<Option<Arc<Policy>>>>;

pub(crate) fn write_starter(home: &Home, account: &Account) -> Result<()> {
    if home.policy().symlink_metadata().is_ok() {
        return Ok(());
    }
    let starter = include_str!("starter.toml").replace("{user}", &toml::Value::from(account.reference()).to_string());
    home.write_private("policy.toml", starter.trim_end().to_owned()).map(drop)
}

fn read(home: &Home) -> Result<Vec<u8>, String> {
    let mut content = Vec::new();
    // Opening a pipe would wait for its writer.
    let read = fs::metadata(home.policy()).and_then(|found| match found.is_file() {
        true => File::open(home.policy())?.take(LARGEST + 1).read_to_end(&mut content),
        false => Err(io::Error::other("it is not a file")),
    });
    match read {
        Ok(length) if length as u64 > LARGEST => Err("it is larger than 1 MiB".into()),
        // Without the byte-order mark, other programs can parse the archived copy.
        Ok(_) => Ok(content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&content).to_vec()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err("it is missing (the next `wilco up` writes a starter)".into())
        }
        Err(error) => Err(error.to_string()),
    }
}

impl ControlPlane {
    /// As the file is at this moment.
    pub async fn policy(&self) -> Result<Arc<Policy>, ControlProblem> {
        let (home, last) = (self.home.clone(), self.last_policy.clone());
        let load = move || {
            let content = read(&home)?;
            let mut last = last.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            match last.as_ref().filter(|policy| policy.content == content) {
                Some(same) => Ok(same.clone()),
                None => Ok(last.insert(Policy::parse(content)?.into()).clone()),
            }
        };
        blocking(move || Ok(load())).await?.map_err(|cause: String| {
            let path = self.home.policy();
            Code::PolicyUnavailable.because(format!("{}: {cause}. Correct it and save it.", path.display()))
        })
    }
}
