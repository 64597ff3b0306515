//! The certificate that the server shows. It follows a change of address, and the renewal of the user's own.

use std::{
    net::IpAddr,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use tokio::sync::watch;
use tokio_rustls::rustls::{
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use wilco_daemon::{Home, settings};

use super::{addresses, authority::Authority};

const LOOK_EVERY: Duration = Duration::from_secs(5);
const RENEW_EVERY: Duration = Duration::from_secs(3600);

enum Origin {
    Ours(Authority, IpAddr),
    Theirs { certificate: PathBuf, key: PathBuf },
}

pub struct Identity {
    origin: Origin,
    current: watch::Sender<Arc<CertifiedKey>>,
}

impl Origin {
    fn certified(&self) -> Result<Arc<CertifiedKey>> {
        let (chain, key) = match self {
            Self::Ours(authority, listen) => {
                authority.issue(&addresses(*listen)).map(|(leaf, key)| (vec![leaf], key))?
            }
            Self::Theirs { certificate, key } => {
                let unreadable = |path: &PathBuf| {
                    format!("could not read {} as PEM. Correct it under [lan] in config.toml", path.display())
                };
                let chain = CertificateDer::pem_file_iter(certificate)
                    .and_then(Iterator::collect)
                    .with_context(|| unreadable(certificate))?;
                (chain, PrivateKeyDer::from_pem_file(key).with_context(|| unreadable(key))?)
            }
        };
        let certified = CertifiedKey::from_der(chain, key, &aws_lc_rs::default_provider());
        Ok(certified.context("lan.certificate and lan.key do not make a pair. Correct them in config.toml")?.into())
    }

    /// It differs when a new certificate is needed.
    fn state(&self) -> String {
        match self {
            Self::Ours(_, listen) => format!("{:?}", addresses(*listen)),
            Self::Theirs { certificate, key } => {
                format!("{:?}", [certificate, key].map(|path| path.metadata().and_then(|file| file.modified()).ok()))
            }
        }
    }
}

impl Identity {
    pub fn new(home: &Home, settings: &settings::LanSettings, name: &str) -> Result<Arc<Self>> {
        let origin = match settings.certificate.clone().zip(settings.key.clone()) {
            Some((certificate, key)) => Origin::Theirs { certificate, key },
            None => Origin::Ours(
                Authority::for_hosts(
                    home,
                    [name.to_owned()].into_iter().chain(settings.tailnet_hosts.clone()).collect(),
                )?,
                settings.listen,
            ),
        };
        let state = origin.state();
        let identity = Arc::new(Self { current: watch::Sender::new(origin.certified()?), origin });
        let kept = identity.clone();
        std::thread::Builder::new().name("certificate".into()).spawn(move || kept.keep_current(state))?;
        Ok(identity)
    }

    pub fn authority(&self) -> Option<&Authority> {
        if let Origin::Ours(authority, _) = &self.origin { Some(authority) } else { None }
    }

    fn keep_current(&self, mut state: String) {
        let mut made_at = Instant::now();
        loop {
            std::thread::sleep(LOOK_EVERY);
            let now = self.origin.state();
            if now != state || made_at.elapsed() > RENEW_EVERY {
                (state, made_at) = (now, Instant::now());
                match self.origin.certified() {
                    Ok(new) => drop(self.current.send_replace(new)),
                    Err(error) => tracing::warn!("The old certificate stays in use: {error:#}."),
                }
            }
        }
    }
}

impl std::fmt::Debug for Identity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Identity")
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.current.borrow().clone())
    }
}
