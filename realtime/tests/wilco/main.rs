//! The real binary from outside: a scratch home, an emptied environment, real git, SQLite and speech models.
#![allow(clippy::unwrap_used)]

mod access;
mod api_quirks;
mod approvals;
mod asking;
mod callbacks;
mod cli_supply;
mod confinement;
mod control;
mod conversation;
mod devices;
mod dialog_model;
mod hooks;
mod instrument;
mod ledger;
mod memory;
mod merge;
mod models;
mod packs;
mod passkeys;
mod projects;
mod review;
mod scripted_talk;
mod start_up;
mod support;
mod tasks;
mod voice;
