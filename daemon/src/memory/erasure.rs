//! What a hard forget does to conversations, both stored and open.

use std::{collections::BTreeSet, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use tokio::sync::watch;
use wilco_model::{RecordId, Turn, rewrite};

use crate::memory::quotations::{FORGOTTEN, Quotations};

/// Long enough for every call to have heard of it.
const SETTLING: SignedDuration = SignedDuration::from_mins(1);

pub struct Erasure {
    pub records: BTreeSet<RecordId>,
    pub(crate) all: Quotations,
    pub(crate) distinctive: Quotations,
    pub(crate) turns: BTreeSet<Turn>,
    pub(crate) sessions: BTreeSet<String>,
}

impl Erasure {
    pub(crate) fn touches(&self, text: &str) -> bool {
        self.all.touch(text)
    }

    /// The turns that it came from go whole, and so does whatever quotes it. Returns whether the exchange changed.
    ///
    /// A word or two goes only from Wilco's side, unless it was said in this session.
    pub fn scrub_exchange(&self, session: &str, number: u32, exchange: &mut Value) -> bool {
        let is_its_turn = self.turns.contains(&(session.to_owned(), number));
        let quoting = if self.sessions.contains(session) { &self.all } else { &self.distinctive };
        let replace = |key: &str, text: &str| match key {
            "id" | "name" | "type" | "project" | "context" | "job" | "item" | "kind" | "state" | "why" => None,
            // They must stay JSON for the model's server.
            "arguments" => {
                let mut unescaped = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
                let quotes = rewrite(&mut unescaped, "", &|_, text| self.all.touch(text).then(String::new));
                (is_its_turn || quotes).then(|| "{}".to_owned())
            }
            "user" | "heard" | "tools" if is_its_turn => Some(FORGOTTEN.to_owned()),
            _ if quoting.touch(text) => Some(FORGOTTEN.to_owned()),
            "heard" | "tools" => self.all.removed_from(text),
            _ => None,
        };
        rewrite(exchange, "", &|key, text| replace(key, text).filter(|new| new != text && !text.is_empty()))
    }
}

/// The hard forgets since Wilco started, oldest first.
#[derive(Clone)]
pub struct Erasures {
    earlier: usize,
    since: watch::Sender<Vec<(Timestamp, Arc<Erasure>)>>,
}

impl Erasures {
    pub(crate) fn after(earlier: usize) -> Self {
        Self { earlier, since: watch::Sender::default() }
    }

    pub(crate) fn add(&self, at: Timestamp, erasure: Arc<Erasure>) {
        self.since.send_modify(|all| all.push((at, erasure)));
    }

    /// How many hard forgets there have ever been, so that a page can tell that it missed one.
    pub fn forget_count(&self) -> usize {
        self.earlier + self.since.borrow().len()
    }

    /// Those that came after that count, oldest first.
    pub fn erasures_after(&self, count: usize) -> Vec<Arc<Erasure>> {
        self.since
            .borrow()
            .iter()
            .skip(count.saturating_sub(self.earlier))
            .map(|(_, erasure)| erasure.clone())
            .collect()
    }

    /// Those whose words a call may still hold, and try to save.
    pub(crate) fn just_forgotten(&self, now: Timestamp) -> Vec<Arc<Erasure>> {
        self.since.borrow().iter().filter(|(at, _)| *at >= now - SETTLING).map(|(_, erasure)| erasure.clone()).collect()
    }
}
