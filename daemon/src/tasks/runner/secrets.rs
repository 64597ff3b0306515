//! The values that must not leave in a log or a commit: the agent's login, and the keys that a task is given.

use std::{fs::File, path::Path};

use aho_corasick::AhoCorasick;
use serde_json::Value;
use wilco_gate::in_user_home;

use crate::settings::{AgentSettings, Settings};

/// A shorter value could be in a file by chance.
const SHORTEST: usize = 12;

/// As they are now. A login changes when it is renewed.
pub fn given_to_a_task(settings: &Settings, agent: &AgentSettings) -> Vec<String> {
    let mut secrets = Vec::from_iter(agent.secret_values().cloned());
    let is_secret = |name: &&String| ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|end| name.ends_with(end));
    secrets.extend(settings.sandbox.env.iter().filter(is_secret).filter_map(|name| settings.variable(name)));
    for file in agent.preset().login.iter().filter(|name| name.ends_with(".json")) {
        let bytes = std::fs::read(in_user_home(file.as_ref())).unwrap_or_default();
        tokens_in("", &serde_json::from_slice(&bytes).unwrap_or_default(), &mut secrets);
    }
    // An address or a path may come from `.env` too, and is no secret.
    secrets.retain(|secret| secret.len() >= SHORTEST && !secret.starts_with('/') && !secret.starts_with("http"));
    secrets
}

fn tokens_in(name: &str, value: &Value, found: &mut Vec<String>) {
    match value {
        Value::Object(members) => {
            members.iter().for_each(|(name, inner)| tokens_in(&name.to_lowercase(), inner, found))
        }
        Value::String(text)
            if ["token", "key", "access", "refresh"].iter().any(|end| name.ends_with(end))
                && name != "last_refresh" =>
        {
            found.push(text.clone())
        }
        _ => {}
    }
}

/// The first of `files` that holds one of them. A link counts by where it says that it leads.
pub fn first_holding(worktree: &Path, files: Vec<String>, secrets: &[String]) -> Option<String> {
    let searcher = AhoCorasick::new(secrets).ok().filter(|_| !secrets.is_empty())?;
    files.into_iter().find(|file| match worktree.join(file) {
        _ if searcher.is_match(file) => true,
        path if let Ok(target) = path.read_link() => searcher.is_match(target.as_os_str().as_encoded_bytes()),
        path => {
            path.is_file()
                && File::open(path)
                    .is_ok_and(|it| searcher.stream_find_iter(it).next().is_some_and(|found| found.is_ok()))
        }
    })
}
