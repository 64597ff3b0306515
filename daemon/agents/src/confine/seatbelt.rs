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
    let ports = rules.ports.as_ref().map_or(vec!["*".into()], |ports| ports.iter().map(u16::to_string).collect());
    let to_port = |port: &String| format!("(allow network-outbound (remote ip \"localhost:{port}\"))\n");
    // The system's own services would look names up and fetch for it.
    let services =
        "(deny mach-lookup (global-name \"com.apple.dnssd.service\") (global-name \"com.apple.nsurlsessiond\"))\n";
    let offline =
        format!("(deny network-outbound (remote ip))\n{}{services}", String::from_iter(ports.iter().map(to_port)));
    let online = "(allow network-outbound (literal \"/private/var/run/mDNSResponder\"))\n";
    let profile = [
        "(version 1)\n(allow default)\n(deny file-write* appleevent-send lsopen job-creation)\n",
        "(allow file-write* (subpath \"/dev\"))\n(deny network-outbound (remote unix-socket))\n",
        if rules.network { online } else { &offline },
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

    #[test]
    fn a_task_with_ports_of_its_own_connects_to_no_other() {
        let line = command_line(&Rules { ports: Some(vec![20400, 20401]), ..Rules::default() });
        let allowed = line.last().unwrap().to_str().unwrap().lines().filter(|rule| rule.starts_with("(allow network"));
        let expected = [20400, 20401].map(|port| format!("(allow network-outbound (remote ip \"localhost:{port}\"))"));
        assert_eq!(Vec::from_iter(allowed), expected);
    }
}
