//! The `[lan]` table, which counts only with `wilco up --lan`.

use std::{
    net::{IpAddr, Ipv4Addr},
    path::PathBuf,
};

use serde::Deserialize;
use wilco_gate::in_user_home;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct LanSettings {
    pub listen: IpAddr,
    pub port: u16,
    /// Instead of the name that Wilco makes and announces itself.
    pub name: Option<String>,
    /// This machine's names and addresses on a tailnet. With none, a tailnet's sources are refused.
    pub tailnet_hosts: Vec<String>,
    /// The user's own, as PEM, instead of Wilco's authority.
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

impl Default for LanSettings {
    fn default() -> Self {
        Self {
            listen: Ipv4Addr::UNSPECIFIED.into(),
            port: 47101,
            name: None,
            tailnet_hosts: Vec::new(),
            certificate: None,
            key: None,
        }
    }
}

impl LanSettings {
    pub(super) fn resolve(mut self) -> Result<Self, String> {
        let on_a_tailnet = self.tailnet_hosts.iter_mut().map(|host| ("lan.tailnet_hosts", host));
        for (key, host) in self.name.iter_mut().map(|host| ("lan.name", host)).chain(on_a_tailnet) {
            *host = host.trim().trim_end_matches('.').to_lowercase();
            let is_label =
                |label: &str| !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            // The authority may sign for all that is under its names, so "com" would be far too wide.
            if host.parse::<IpAddr>().is_err() && !(host.contains('.') && host.split('.').all(is_label)) {
                return Err(format!(
                    "{key}: {host:?} must be a full host name or an address, with no scheme, port or wildcard"
                ));
            }
        }
        if self.certificate.is_some() != self.key.is_some() {
            return Err("lan.certificate and lan.key go together".into());
        }
        if self.certificate.is_some() && self.name.is_none() && self.tailnet_hosts.is_empty() {
            return Err("lan.certificate needs lan.name or lan.tailnet_hosts, to say which name it is for".into());
        }
        self.certificate.iter_mut().chain(&mut self.key).for_each(|path| *path = in_user_home(path));
        Ok(self)
    }
}
