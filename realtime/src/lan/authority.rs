//! Wilco's own certificate authority. A phone that trusts it trusts it for this machine's names and private addresses only.

use std::net::IpAddr;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use rcgen::{
    BasicConstraints, CertificateParams, CidrSubnet, DistinguishedName, DnType, ExtendedKeyUsagePurpose,
    GeneralSubtree, IsCa, Issuer, KeyPair, KeyUsagePurpose, NameConstraints,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use wilco_daemon::Home;

use super::Source;

const PRIVATE_RANGES: [(&str, u8); 5] =
    [("10.0.0.0", 8), ("172.16.0.0", 12), ("192.168.0.0", 16), ("127.0.0.0", 8), ("fc00::", 7)];
const AUTHORITY_DAYS: i64 = 3650;
/// Well under what Apple allows. A new one is made long before.
const SERVER_DAYS: i64 = 90;

#[derive(Serialize, Deserialize)]
pub struct Authority {
    /// The names and addresses that it may sign for, besides the private ranges.
    hosts: Vec<String>,
    pub certificate: String,
    key: String,
}

/// From two days ago, since a phone's clock may be behind.
fn valid_for(days: i64, common_name: &str, hosts: Vec<String>) -> Result<CertificateParams> {
    let day = |offset: i64| {
        let date = TimeZone::UTC.to_datetime(Timestamp::now() + SignedDuration::from_hours(24 * offset));
        rcgen::date_time_ymd(date.year().into(), date.month().unsigned_abs(), date.day().unsigned_abs())
    };
    let mut params = CertificateParams::new(hosts)?;
    (params.not_before, params.not_after, params.distinguished_name) = (day(-2), day(days), DistinguishedName::new());
    params.distinguished_name.push(DnType::CommonName, common_name);
    Ok(params)
}

fn own_params(hosts: &[String]) -> Result<CertificateParams> {
    let ranges = PRIVATE_RANGES
        .iter()
        .filter_map(|(start, prefix)| Some(CidrSubnet::from_addr_prefix(start.parse().ok()?, *prefix)));
    let listed = hosts.iter().map(|host| match host.parse::<IpAddr>() {
        Ok(address) => {
            GeneralSubtree::IpAddress(CidrSubnet::from_addr_prefix(address, if address.is_ipv4() { 32 } else { 128 }))
        }
        Err(_) => GeneralSubtree::DnsName(host.clone()),
    });
    // With no name among them, every name would be allowed.
    let no_name = hosts
        .iter()
        .all(|host| host.parse::<IpAddr>().is_ok())
        .then(|| GeneralSubtree::DnsName("wilco.invalid".into()));
    let permitted_subtrees = ranges.map(GeneralSubtree::IpAddress).chain(listed).chain(no_name).collect();
    let mut params = valid_for(
        AUTHORITY_DAYS,
        &format!("Wilco on {}", hosts.first().map_or("", |host| &host[..host.len().min(50)])),
        Vec::new(),
    )?;
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    params.name_constraints = Some(NameConstraints { permitted_subtrees, excluded_subtrees: Vec::new() });
    Ok(params)
}

impl Authority {
    /// The one in the data folder, unless it may not sign for one of these hosts.
    pub fn for_hosts(home: &Home, hosts: Vec<String>) -> Result<Self> {
        if let Some(text) = home.lan_authority() {
            let kept: Self = serde_json::from_str(&text).context(
                "lan-authority in the data folder is damaged. Delete it, and trust the new one on each phone",
            )?;
            if hosts.iter().all(|host| kept.hosts.contains(host)) {
                return Ok(kept);
            }
            tracing::warn!(
                "The names under [lan] have changed, so there is a new certificate for each phone to trust."
            );
        }
        let key = KeyPair::generate()?;
        let new = Self { certificate: own_params(&hosts)?.self_signed(&key)?.pem(), key: key.serialize_pem(), hosts };
        home.keep_lan_authority(serde_json::to_string(&new)?)?;
        Ok(new)
    }

    /// As phones show it.
    pub fn fingerprint(&self) -> String {
        let der =
            CertificateDer::from_pem_slice(self.certificate.as_bytes()).map(|der| der.to_vec()).unwrap_or_default();
        Vec::from_iter(Sha256::digest(der).iter().map(|byte| format!("{byte:02X}"))).join(":")
    }

    /// For all of its hosts. One address that it may not sign for would spoil the whole certificate.
    pub fn issue(&self, addresses: &[IpAddr]) -> Result<(CertificateDer<'static>, PrivateKeyDer<'static>)> {
        let is_in_range = |address: &&IpAddr| {
            Source::of(**address) == Source::Private && !matches!(address, IpAddr::V4(v4) if v4.is_link_local())
        };
        self.sign(
            self.hosts.iter().cloned().chain(addresses.iter().filter(is_in_range).map(IpAddr::to_string)).collect(),
        )
    }

    fn sign(&self, hosts: Vec<String>) -> Result<(CertificateDer<'static>, PrivateKeyDer<'static>)> {
        let (mut params, key) = (valid_for(SERVER_DAYS, "Wilco server", hosts)?, KeyPair::generate()?);
        (params.is_ca, params.use_authority_key_identifier_extension) = (IsCa::ExplicitNoCa, true);
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let issuer = Issuer::new(own_params(&self.hosts)?, KeyPair::from_pem(&self.key)?);
        Ok((params.signed_by(&key, &issuer)?.der().clone(), PrivateKeyDer::Pkcs8(key.serialize_der().into())))
    }
}

#[cfg(test)]
mod tests {
    use tokio_rustls::rustls::{
        RootCertStore,
        client::{WebPkiServerVerifier, danger::ServerCertVerifier},
        crypto::aws_lc_rs,
        pki_types::UnixTime,
    };

    use super::*;

    fn is_trusted(authority: &Authority, host: &str) -> bool {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(authority.certificate.as_bytes()).unwrap()).unwrap();
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), aws_lc_rs::default_provider().into())
            .build()
            .unwrap();
        let (leaf, _) = authority.sign(vec![host.into()]).unwrap();
        verifier.verify_server_cert(&leaf, &[], &host.try_into().unwrap(), &[], UnixTime::now()).is_ok()
    }

    #[test]
    fn its_key_can_vouch_for_no_other_site_and_it_is_kept_while_its_names_stay() {
        let folder = tempfile::tempdir().unwrap();
        let with = |hosts: &[&str]| {
            Authority::for_hosts(&Home::new(folder.path()), hosts.iter().map(|&host| host.into()).collect()).unwrap()
        };
        let first = with(&["wilco-1.local", "100.64.0.7"]);
        assert_eq!(["wilco-1.local", "192.168.9.9", "100.64.0.7"].map(|host| is_trusted(&first, host)), [true; 3]);
        assert_eq!(
            ["bank.example", "printer.local", "203.0.113.7", "100.64.0.8"].map(|host| is_trusted(&first, host)),
            [false; 4]
        );
        assert_eq!(with(&["wilco-1.local"]).fingerprint(), first.fingerprint());
        let by_address = with(&["10.0.0.1"]);
        assert!(by_address.fingerprint() != first.fingerprint() && !is_trusted(&by_address, "bank.example"));
    }
}
