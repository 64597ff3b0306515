//! The real binary from outside: a scratch home, an emptied environment, real git, SQLite and speech models.
#![allow(clippy::unwrap_used)]

mod access;
mod api_quirks;
mod approvals;
mod asking;
mod backups;
mod boundary;
mod callbacks;
mod cli_supply;
mod confinement;
mod control;
mod conversation;
mod costs;
mod devices;
mod dialog_model;
#[cfg(target_os = "linux")]
mod faults;
mod forgetting;
mod hooks;
mod instrument;
mod ledger;
mod limits;
mod memory;
mod merge;
mod models;
#[cfg(target_os = "linux")]
mod natural;
mod outside;
mod packs;
mod passkeys;
mod projects;
mod pull_requests;
mod quick_lane;
mod quick_start;
mod recovery;
mod red_base;
mod released;
#[cfg(target_os = "linux")]
mod reminders;
mod repository_kinds;
mod review;
mod review_rounds;
mod running;
mod scripted_talk;
mod side_by_side;
mod start_up;
mod stored_words;
mod support;
mod take_over;
mod tasks;
mod terminals;
mod unhindered;
mod vendors;
mod voice;
