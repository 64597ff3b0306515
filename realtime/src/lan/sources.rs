//! What kind of network an address is on.

use std::net::IpAddr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Private,
    /// Carriers share the IPv4 range, so it is let in only when the user lists a tailnet host.
    Tailnet,
    Public,
}

impl Source {
    pub fn of(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(v4) if v4.is_private() || v4.is_loopback() || v4.is_link_local() => Self::Private,
            IpAddr::V4(v4) if matches!(v4.octets(), [100, 64..128, ..]) => Self::Tailnet,
            IpAddr::V6(v6) if matches!(v6.segments(), [0xfd7a, 0x115c, 0xa1e0, ..]) => Self::Tailnet,
            IpAddr::V6(v6) if v6.is_unique_local() || v6.is_loopback() || v6.is_unicast_link_local() => Self::Private,
            _ => Self::Public,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_private_ranges_are_private_in_either_notation() {
        for (kind, addresses) in [
            (Source::Private, "10.0.0.1 172.31.255.255 192.168.1.9 ::ffff:192.168.1.9 fd00::1 fe80::1"),
            (Source::Tailnet, "100.64.0.1 100.127.255.255 fd7a:115c:a1e0::1"),
            (Source::Public, "172.32.0.1 100.128.0.1 203.0.113.7 ::ffff:203.0.113.7 2001:db8::1 0.0.0.0"),
        ] {
            addresses
                .split(' ')
                .for_each(|address| assert_eq!(Source::of(address.parse().unwrap()), kind, "{address}"));
        }
    }
}
