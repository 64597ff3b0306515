//! Resumable downloads, checked by hash.

use std::{
    error::Error,
    fs::{self, File, OpenOptions},
    io::{self, Read, Write},
    path::Path,
    time::Duration,
};

use futures_util::StreamExt;
use reqwest::{StatusCode, header::RANGE};
use sha2::{Digest, Sha256};

use super::{ModelError, Progress, catalog::RemoteFile};

const ATTEMPTS: usize = 3;
const SILENCE_LIMIT: Duration = Duration::from_secs(120);

/// Puts `file` at `target`, going on from an earlier partial download. Nothing is at `target` until its hash matches.
pub async fn fetch(
    endpoint: &str,
    file: &RemoteFile,
    target: &Path,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<(), ModelError> {
    let (wanted, present) = (file.clone(), target.to_owned());
    if target.exists() && super::blocking(move || is_intact(&wanted, &present)).await? {
        return Ok(());
    }
    let url = format!("{}/{}", endpoint.trim_end_matches('/'), file.path);
    let partial = target.with_added_extension("part");
    let failed = |cause: &dyn Error| ModelError::Download { url: url.clone(), cause: crate::root_cause(cause) };
    let client = client(endpoint).map_err(|error| failed(&error))?;
    for attempt in 1.. {
        match append_rest(&client, &url, file, &partial, report).await {
            Ok(()) => break,
            Err(Failure::Disk(error)) => return Err(ModelError::disk(&partial, error)),
            Err(Failure::Network(error)) if attempt == ATTEMPTS || error.is_status() => {
                return Err(failed(&error.without_url()));
            }
            Err(Failure::Network(_)) => {}
        }
    }
    let (wanted, written) = (file.clone(), partial.clone());
    if !super::blocking(move || is_intact(&wanted, &written)).await? {
        fs::remove_file(&partial).map_err(|error| ModelError::disk(&partial, error))?;
        return Err(ModelError::Corrupt { url });
    }
    fs::rename(&partial, target).map_err(|error| ModelError::disk(target, error))
}

pub fn client(endpoint: &str) -> reqwest::Result<reqwest::Client> {
    wilco_network::client_for(endpoint).connect_timeout(Duration::from_secs(20)).read_timeout(SILENCE_LIMIT).build()
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Network(#[from] reqwest::Error),
    #[error(transparent)]
    Disk(#[from] io::Error),
}

async fn append_rest(
    client: &reqwest::Client,
    url: &str,
    file: &RemoteFile,
    partial: &Path,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<(), Failure> {
    let mut output = OpenOptions::new().create(true).append(true).open(partial)?;
    let mut done = output.metadata()?.len();
    if done >= file.size {
        return Ok(());
    }
    let request = if done > 0 { client.get(url).header(RANGE, format!("bytes={done}-")) } else { client.get(url) };
    let response = request.send().await?.error_for_status()?;
    if response.status() != StatusCode::PARTIAL_CONTENT {
        output.set_len(0)?;
        done = 0;
    }
    let mut body = response.bytes_stream();
    while let Some(chunk) = body.next().await {
        let chunk = chunk?;
        output.write_all(&chunk)?;
        done += chunk.len() as u64;
        report(Progress { file: file.name().to_owned(), done, total: file.size });
        if done > file.size {
            break;
        }
    }
    Ok(output.sync_all()?)
}

pub fn is_intact(file: &RemoteFile, path: &Path) -> Result<bool, ModelError> {
    let digest = sha256(path).map_err(|error| ModelError::disk(path, error))?;
    let has_its_size = path.metadata().is_ok_and(|written| written.len() == file.size);
    Ok(has_its_size && file.sha256.as_ref().is_none_or(|wanted| *wanted == digest))
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hash, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 20]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hash.finalize())),
            read => hash.update(&buffer[..read]),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use axum::{body::Body, http::HeaderMap, response::IntoResponse, routing::get};

    use super::*;

    const CONTENT: &[u8] = b"0123456789";

    fn remote(path: &str) -> RemoteFile {
        RemoteFile { path: path.into(), size: CONTENT.len() as u64, sha256: Some(hex::encode(Sha256::digest(CONTENT))) }
    }

    /// Returns the hub's address, and the offsets that `/ranged` was asked for.
    async fn hub() -> (String, Arc<Mutex<Vec<usize>>>) {
        let offsets = Arc::new(Mutex::new(Vec::new()));
        let seen = offsets.clone();
        let ranged = move |headers: HeaderMap| async move {
            let range = headers.get(RANGE).map_or("0", |range| range.to_str().unwrap());
            let from: usize = range.trim_start_matches("bytes=").trim_end_matches('-').parse().unwrap();
            seen.lock().unwrap().push(from);
            (StatusCode::PARTIAL_CONTENT, Body::from(&CONTENT[from..])).into_response()
        };
        let routes = axum::Router::new()
            .route("/ranged", get(ranged))
            .route("/whole", get(|| async { CONTENT }))
            .route("/altered", get(|| async { "0123456780" }));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, routes).await });
        (address, offsets)
    }

    #[tokio::test]
    async fn a_partial_download_goes_on_whether_or_not_the_server_has_ranges() {
        let (hub, offsets) = hub().await;
        for path in ["ranged", "whole"] {
            let folder = tempfile::tempdir().unwrap();
            let target = folder.path().join("model");
            fs::write(target.with_added_extension("part"), &CONTENT[..4]).unwrap();
            let last = Mutex::new(0);
            fetch(&hub, &remote(path), &target, &|progress| *last.lock().unwrap() = progress.done).await.unwrap();
            assert_eq!(fs::read(&target).unwrap(), CONTENT);
            assert_eq!(*last.lock().unwrap(), 10);
        }
        assert_eq!(*offsets.lock().unwrap(), [4]);
    }

    #[tokio::test]
    async fn a_file_that_was_cut_short_is_fetched_again() {
        let ((hub, _), folder) = (hub().await, tempfile::tempdir().unwrap());
        let target = folder.path().join("model");
        fs::write(&target, &CONTENT[..4]).unwrap();
        fetch(&hub, &remote("whole"), &target, &|_| {}).await.unwrap();
        assert_eq!(fs::read(&target).unwrap(), CONTENT);
    }

    #[tokio::test]
    async fn altered_content_is_thrown_away() {
        let (hub, _) = hub().await;
        let folder = tempfile::tempdir().unwrap();
        let error = fetch(&hub, &remote("altered"), &folder.path().join("model"), &|_| {}).await.unwrap_err();
        assert!(matches!(error, ModelError::Corrupt { .. }));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[tokio::test]
    async fn a_failure_names_its_cause_and_keeps_what_arrived() {
        let (hub, _) = hub().await;
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("model");
        fs::write(target.with_added_extension("part"), &CONTENT[..4]).unwrap();
        let message = fetch(&hub, &remote("missing"), &target, &|_| {}).await.unwrap_err().to_string();
        assert!(message.contains("404") && message.contains("try again"), "{message}");
        assert_eq!(fs::read(target.with_added_extension("part")).unwrap(), &CONTENT[..4]);
    }
}
