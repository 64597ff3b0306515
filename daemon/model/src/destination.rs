//! A host and port that a task connects to, and the entries of a list that admits some.

use std::{fmt, net::IpAddr};

use url::{Host, Url};

const WEB_PORTS: [u16; 2] = [443, 80];
const LONGEST_NAME: usize = 253;
/// No public name ends in one of these.
const PRIVATE_ENDINGS: [&str; 6] = [".localhost", ".local", ".internal", ".lan", ".home.arpa", ".corp"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    /// In lower case. An address is in its usual form, however it was written.
    pub host: String,
    pub port: u16,
}

impl Destination {
    pub fn new(host: &str, port: u16) -> Option<Self> {
        let host = Host::parse(host.trim_end_matches('.')).ok()?.to_string();
        let is_plain =
            host.len() <= LONGEST_NAME && host.bytes().all(|c| c.is_ascii_alphanumeric() || b".-_:[]".contains(&c));
        (is_plain && port != 0).then_some(Self { host, port })
    }

    /// From a URL, or from `host:port`.
    pub fn parse(text: &str) -> Option<Self> {
        if !text.contains("://") {
            let (host, port) = text.rsplit_once(':')?;
            return Self::new(host, port.parse().ok()?);
        }
        // Cargo writes `sparse+https://`.
        let url = Url::parse(text.trim_start_matches("sparse+")).ok()?;
        Self::new(url.host_str()?, url.port_or_known_default()?)
    }

    pub fn address(&self) -> Option<IpAddr> {
        self.host.trim_matches(['[', ']']).parse::<IpAddr>().ok().map(|address| address.to_canonical())
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost"
            || self.address().is_some_and(|address| address.is_loopback() || address.is_unspecified())
    }

    /// Whether anyone can see from its name alone that it may be on a private network.
    pub fn looks_private(&self) -> bool {
        self.address().is_some()
            || !self.host.contains('.')
            || PRIVATE_ENDINGS.iter().any(|end| self.host.ends_with(end))
    }

    /// An entry is `host` for the web's two ports, or `host:port`. `*.` before a name admits every name under it.
    pub fn is_admitted_by(&self, entry: &str) -> bool {
        let (is_wild, listed) = of_entry(entry);
        let is_named = |host: &str| if is_wild { self.host.ends_with(&format!(".{host}")) } else { self.host == host };
        listed.iter().any(|it| it.port == self.port && (is_named(&it.host) || it.is_loopback() && self.is_loopback()))
    }

    pub fn is_an_entry(entry: &str) -> bool {
        let (is_wild, listed) = of_entry(entry);
        listed.first().is_some_and(|first| !is_wild || first.host.contains('.'))
    }

    /// The shortest entry that admits it.
    pub fn as_entry(&self) -> String {
        if WEB_PORTS.contains(&self.port) && !self.is_loopback() { self.host.clone() } else { self.to_string() }
    }
}

fn of_entry(entry: &str) -> (bool, Vec<Destination>) {
    let (is_wild, name) = entry.trim().strip_prefix("*.").map_or((false, entry.trim()), |name| (true, name));
    let on_web_ports = || WEB_PORTS.iter().filter_map(|port| Destination::new(name, *port)).collect();
    (is_wild, Destination::parse(name).map_or_else(on_web_ports, |one| vec![one]))
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_admits_its_own_host_and_ports_however_they_are_written() {
        for (entry, asked, admitted) in [
            ("example.org", "Example.ORG.:443", true),
            ("example.org", "example.org:80", true),
            ("example.org", "example.org:22", false),
            ("example.org", "a.example.org:443", false),
            ("example.org", "example.org.test:443", false),
            ("https://example.org/simple/", "example.org:443", true),
            ("*.example.org", "a.b.example.org:443", true),
            ("*.example.org", "badexample.org:443", false),
            ("example.org:8443", "example.org:443", false),
            ("localhost:5432", "0x7f.1:5432", true),
            ("localhost:5432", "[::ffff:127.0.0.1]:5432", true),
            ("localhost:5432", "localhost:5433", false),
        ] {
            assert_eq!(Destination::parse(asked).unwrap().is_admitted_by(entry), admitted, "{entry} {asked}");
        }
        assert!(
            !["", "*", "*.org", "a b", "example.org:0", "example.org:99999"].into_iter().any(Destination::is_an_entry)
        );
    }
}
