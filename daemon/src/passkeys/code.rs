//! The one-time code from the terminal. It passes through the data folder, so the token alone cannot get one.

use std::fs;

use jiff::{SignedDuration, Timestamp};

use crate::{Error, ErrorKind, Home, Result, audit, new_id};

const FILE: &str = "passkey-code";
const LIFE: SignedDuration = SignedDuration::from_mins(10);

fn digest(code: &str) -> String {
    audit::digest(&wilco_redact::letters(code))
}

/// It replaces any earlier one.
pub fn issue_code(home: &Home, now: Timestamp) -> Result<String> {
    let code = [4; 3].map(new_id).join("-");
    home.write_private(FILE, format!("{} {}", digest(&code), now + LIFE)).map(|_| code)
}

pub fn check(home: &Home, code: &str, now: Timestamp) -> Result<()> {
    let issued = home.read(FILE).unwrap_or_default();
    let in_time = |end: &str| end.parse().is_ok_and(|end: Timestamp| now <= end);
    match issued.split_once(' ').is_some_and(|(issued, end)| issued == digest(code) && in_time(end)) {
        true => Ok(()),
        false => Err(ErrorKind::Forbidden.because("That code is wrong, used or expired. Run `wilco passkey code`.")),
    }
}

pub fn spend(home: &Home, code: &str, now: Timestamp) -> Result<()> {
    let path = home.root().join(FILE);
    check(home, code, now).and_then(|()| fs::remove_file(&path).map_err(|cause| Error::disk(&path, cause)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_good_once_for_ten_minutes_however_it_is_typed() {
        let folder = tempfile::tempdir().unwrap();
        let (home, at) = (Home::new(folder.path()), |minutes: i64| Timestamp::from_second(60 * minutes).unwrap());
        assert!(check(&home, "", at(0)).is_err());
        let code = issue_code(&home, at(0)).unwrap();
        assert!(check(&home, &code, at(11)).is_err() && check(&home, &code[1..], at(0)).is_err());
        spend(&home, &format!(" {}\n", code.to_uppercase().replace('-', " ")), at(10)).unwrap();
        assert!(spend(&home, &code, at(10)).is_err());
    }
}
