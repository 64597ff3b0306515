//! The routes. Each only parses, calls the daemon and answers.

mod calls;
mod cards;
mod devices;
mod machine;
mod models;
mod passkeys;
mod preview;
mod projects;
mod records;
mod speech;
mod tasks;
mod terminals;

use axum::http::{HeaderMap, header::ACCEPT_LANGUAGE};
use axum::{
    Json,
    extract::{Path, State},
};
use wilco_daemon::audit::Actor;
use wilco_model::Language;

use super::{App, access, problem::Refusal, routes::Routes};
use crate::wire::Nothing;

pub type S = State<App>;
/// A part of the path that is not an id, or may also be a name.
type Name = Path<String>;

pub fn routes() -> Routes {
    let subjects = [
        calls::add_to,
        cards::add_to,
        devices::add_to,
        machine::add_to,
        models::add_to,
        passkeys::add_to,
        preview::add_to,
        projects::add_to,
        records::add_to,
        speech::add_to,
        tasks::add_to,
        terminals::add_to,
    ];
    subjects.into_iter().fold(Routes::new(), |routes, add_to| add_to(routes))
}

fn user() -> Actor {
    Actor::at(access::device().map(|device| device.id).as_ref(), "http")
}

/// Unless one is set, a page is in its browser's, and so is what is worded for it.
fn language(app: &S, headers: &HeaderMap) -> Language {
    let prefers_chinese = headers.get(ACCEPT_LANGUAGE).is_some_and(|tags| tags.as_bytes().starts_with(b"zh"));
    let set = app.daemon.settings().voice.language.filter(|set| *set != Language::Auto);
    set.unwrap_or(if prefers_chinese { Language::Zh } else { Language::En })
}

fn answer<T>(result: wilco_model::Result<T>) -> Result<Json<T>, Refusal> {
    Ok(Json(result?))
}

fn nothing<T>(result: wilco_model::Result<T>) -> Result<Json<Nothing>, Refusal> {
    answer(result.map(|_| Nothing {}))
}
