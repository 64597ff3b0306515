//! Finds the running daemon from the data folder, and calls its routes.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::Url;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use wilco_daemon::{Home, new_id};
use wilco_redact::SECRET_REMOVED;

use crate::{
    server::proof,
    wire::{Problem, SECRET_REMOVED_HEADER},
};

pub struct Client {
    http: reqwest::Client,
    pub port: u16,
    pub token: String,
}

impl Client {
    pub async fn connect(home: &Home) -> Result<Self> {
        let found = match home.port() {
            Some(port) => Self::at(home, port).await,
            None => None,
        };
        found.with_context(|| match (home.holder(), home.root().display()) {
            (None, root) => format!("Wilco is not running on {root}. Start it with `wilco up`"),
            (Some(pid), root) => format!(
                "Wilco has {root} as process {pid}, but does not answer. It may be starting or have too many \
                 connections, or its token file was changed. Try again, or `kill {pid}` and start it again"
            ),
        })
    }

    /// Succeeds only if what holds the port proves that it has this data folder's token.
    pub async fn at(home: &Home, port: u16) -> Option<Self> {
        let (token, challenge) = (home.token()?, new_id(32));
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().ok()?;
        let health =
            http.get(format!("http://127.0.0.1:{port}/health?challenge={challenge}")).timeout(Duration::from_secs(5));
        let answer: Value = health.send().await.ok()?.json().await.ok()?;
        (answer["proof"] == proof(&token, port, &challenge)).then_some(Self { http, port, token })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.send(self.http.get(self.url(path)?)).await
    }

    /// With a query string, in which a missing value is left out.
    pub async fn find<T: DeserializeOwned>(&self, path: &[&str], query: &[(&str, Option<&str>)]) -> Result<T> {
        let mut url = self.url(path)?;
        url.query_pairs_mut().extend_pairs(query.iter().filter_map(|(key, value)| Some((key, (*value)?))));
        self.send(self.http.get(url)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> Result<T> {
        self.send(self.http.post(self.url(path)?).json(body)).await
    }

    fn url(&self, path: &[&str]) -> Result<Url> {
        let mut url = Url::parse(&format!("http://127.0.0.1:{}/v1", self.port))?;
        url.path_segments_mut().into_iter().for_each(|mut segments| _ = segments.extend(path));
        Ok(url)
    }

    async fn send<T: DeserializeOwned>(&self, request: reqwest::RequestBuilder) -> Result<T> {
        const LOST: &str =
            "the daemon stopped answering, so this may or may not have happened. Check with `wilco status`";
        let response = request.bearer_auth(&self.token).send().await.ok().context(LOST)?;
        if !response.status().is_success() {
            let status = response.status();
            let unexplained = |_| Problem::new("failed", format!("the daemon answered {status}"));
            bail!(response.json::<Problem>().await.unwrap_or_else(unexplained));
        }
        if response.headers().contains_key(SECRET_REMOVED_HEADER) {
            super::remark(format!(
                "A secret was taken out, and {SECRET_REMOVED} is stored in its place. To hand a key to a task, put it in \
                 .env and name it under [sandbox] env in config.toml.\n"
            ));
        }
        response.json().await.ok().context(LOST)
    }
}
