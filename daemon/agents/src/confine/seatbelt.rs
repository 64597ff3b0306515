//! The rules as a profile for macOS's sandbox. It has not been tried on a Mac; the canary decides whether it holds.

use std::{ffi::OsString, path::PathBuf};

use super::Rules;

/// A later rule outranks an earlier one. Paths are passed as parameters, so that none is read as part of the profile.
pub fn command_line(rules: &Rules) -> Vec<OsString> {
    let mut line = vec![OsString::from("/usr/bin/sandbox-exec")];
    let mut rule = |verdict: &str, paths: &[PathBuf]| -> String {
        let one = |path: &PathBuf| {
            let name = format!("P{}", line.len());
            line.extend(["-D".into(), [OsString::from(format!("{name}=")), path.into()].into_iter().collect()]);
            format!("({verdict} (subpath (param \"{name}\")))\n")
        };
        paths.iter().map(one).collect()
    };
    let offline = "(deny network-outbound (remote ip))\n(allow network-outbound (remote ip \"localhost:*\"))\n";
    let profile = [
        "(version 1)\n(allow default)\n(deny file-write* appleevent-send lsopen job-creation)\n",
        "(allow file-write* (subpath \"/dev\"))\n(deny network-outbound (remote unix-socket))\n",
        "(allow network-outbound (literal \"/private/var/run/mDNSResponder\"))\n",
        if rules.network { "" } else { offline },
        &rule("deny file-read-data", &rules.hidden),
        &rule("allow file-read-data", &rules.readable),
        &rule("allow file-read-data file-write* network-outbound", &rules.writable),
        &rule("deny file-write*", &[rules.worktree.join(".git")]),
    ];
    line.extend(["-p".into(), profile.concat().into()]);
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_never_becomes_part_of_the_profile() {
        let rules = Rules { hidden: vec!["/Users/a\"))(allow default".into()], ..Rules::default() };
        let line = command_line(&rules);
        assert_eq!(line[1..3], ["-D", "P1=/Users/a\"))(allow default"]);
        let profile = line.last().unwrap().to_str().unwrap();
        assert!(profile.contains("(deny file-read-data (subpath (param \"P1\")))") && !profile.contains("/Users"));
    }
}
