//! The console's files, which are built into the binary.

use std::{borrow::Cow, path::Path};

use axum::{
    http::{
        StatusCode, Uri,
        header::{CACHE_CONTROL, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
};
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "../web/dist"]
struct Console;

pub async fn file(uri: Uri) -> Response {
    let name = Some(uri.path().trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let Some(content) = content(name).await else {
        return (StatusCode::NOT_FOUND, "There is no such file.").into_response();
    };
    // The names under assets/ change with their content.
    let cache = if name.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    let media_type = mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream");
    ([(CONTENT_TYPE, media_type), (CACHE_CONTROL, cache)], content).into_response()
}

/// `WILCO_CONSOLE_DIR` serves a build from disk instead, for work on the console.
async fn content(name: &str) -> Option<Cow<'static, [u8]>> {
    match std::env::var_os("WILCO_CONSOLE_DIR") {
        Some(_) if name.contains("..") => None,
        Some(folder) => tokio::fs::read(Path::new(&folder).join(name)).await.ok().map(Cow::Owned),
        None => Console::get(name).map(|file| file.data),
    }
}
