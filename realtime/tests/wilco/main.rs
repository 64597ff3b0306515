//! The real binary from outside: a scratch home, an emptied environment, real git, SQLite and speech models.
#![allow(clippy::unwrap_used)]

mod access;
mod conversation;
mod dialog_model;
mod start_up;
mod support;
mod tasks;
mod voice;
