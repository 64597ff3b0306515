//! Checks entries one by one, and remembers the first that is wrong.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::audit::{AuditEntry, PREIMAGE_VERSION};

/// Weakest first.
const GRADES: [&str; 3] = ["unverified", "observability", "evidence"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Intact,
    BrokenAt,
    GapAt,
    /// There is no entry, or one is hashed in an unknown way.
    Unverifiable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub scope: String,
    pub condition: Condition,
    pub from_sequence: i64,
    pub to_sequence: Option<i64>,
    pub up_to: Option<i64>,
    /// The first that is wrong or missing.
    pub sequence: Option<i64>,
    pub expected: Option<String>,
    pub found: Option<String>,
    pub version: Option<String>,
    pub covers_an_entry: bool,
    pub declared_gaps: Vec<DeclaredGap>,
    pub grades: Vec<ConnectionGrade>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeclaredGap {
    pub sequence: i64,
    pub reason: String,
    pub count: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConnectionGrade {
    pub connection_id: String,
    pub grade: String,
}

impl Verification {
    pub fn is_intact(&self) -> bool {
        self.condition == Condition::Intact
    }

    /// What is wrong, if an entry was changed, dropped or moved.
    pub fn damage(&self) -> Option<String> {
        let sequence = self.sequence?;
        match self.condition {
            Condition::BrokenAt => Some(format!("entry {sequence} does not match its hash or the entry before it")),
            Condition::GapAt => Some(format!("entry {sequence} is missing or out of place")),
            Condition::Intact | Condition::Unverifiable => None,
        }
    }
}

pub struct Chain {
    found: Verification,
    next: i64,
    last_hash: Option<String>,
    /// Places in [`GRADES`], by connection.
    latest_grade: HashMap<String, usize>,
    weakest_grade: BTreeMap<String, usize>,
}

impl Chain {
    pub fn new(scope: &str, from_sequence: i64) -> Self {
        let found = Verification {
            scope: scope.to_owned(),
            condition: Condition::Unverifiable,
            from_sequence,
            to_sequence: None,
            up_to: None,
            sequence: None,
            expected: None,
            found: None,
            version: None,
            covers_an_entry: false,
            declared_gaps: Vec::new(),
            grades: Vec::new(),
        };
        Self {
            found,
            next: from_sequence,
            last_hash: None,
            latest_grade: HashMap::new(),
            weakest_grade: BTreeMap::new(),
        }
    }

    /// Returns whether it and all before it hold.
    pub fn push(&mut self, entry: &AuditEntry) -> bool {
        (self.found.to_sequence, self.found.covers_an_entry) = (Some(entry.sequence), true);
        if self.found.sequence.is_some() {
            return false;
        }
        let hash = entry.hash();
        let is_linked = match &self.last_hash {
            Some(last) => entry.previous_hash.as_ref() == Some(last),
            None => entry.previous_hash.is_none() == (entry.sequence == 1),
        };
        if entry.sequence != self.next {
            self.fail(Condition::GapAt);
        } else if entry.preimage_version != PREIMAGE_VERSION && hash == entry.entry_hash {
            self.fail(Condition::Unverifiable).version = Some(entry.preimage_version.clone());
        } else if hash != entry.entry_hash || entry.scope != self.found.scope {
            let found = self.fail(Condition::BrokenAt);
            (found.expected, found.found) = (Some(hash), Some(entry.entry_hash.clone()));
        } else if !is_linked {
            let (expected, found) = (self.last_hash.clone(), self.fail(Condition::BrokenAt));
            (found.expected, found.found) = (expected, entry.previous_hash.clone());
        } else {
            self.take_in(entry, hash);
        }
        self.found.sequence.is_none()
    }

    /// The next entry, unless an earlier one was wrong already.
    pub(super) fn fail(&mut self, condition: Condition) -> &mut Verification {
        if self.found.sequence.is_none() {
            (self.found.condition, self.found.sequence, self.found.up_to) = (condition, Some(self.next), None);
        }
        &mut self.found
    }

    fn take_in(&mut self, entry: &AuditEntry, hash: String) {
        (self.found.condition, self.found.up_to) = (Condition::Intact, Some(entry.sequence));
        (self.next, self.last_hash) = (self.next.saturating_add(1), Some(hash));
        let (body, connection) = (&entry.body, &entry.connection_id);
        if entry.kind == "gap" {
            let (reason, count) = (body["reason"].as_str().unwrap_or_default(), body["count"].as_i64());
            let gap = DeclaredGap { sequence: entry.sequence, reason: reason.into(), count: count.unwrap_or_default() };
            self.found.declared_gaps.push(gap);
        } else if entry.kind == "grade" {
            let grade = GRADES.iter().position(|grade| body["grade"] == *grade).unwrap_or_default();
            self.latest_grade.insert(connection.clone(), grade);
        }
        let grade = self.latest_grade.get(connection).copied().unwrap_or_default();
        self.weakest_grade
            .entry(connection.clone())
            .and_modify(|weakest| *weakest = grade.min(*weakest))
            .or_insert(grade);
    }

    /// The entries were said to go on to `through`.
    pub fn expect(&mut self, through: i64) {
        if self.next <= through {
            self.fail(Condition::GapAt);
        }
    }

    pub fn verification(&self) -> Verification {
        let grade =
            |(id, &at): (&String, &usize)| ConnectionGrade { connection_id: id.clone(), grade: GRADES[at].into() };
        Verification { grades: self.weakest_grade.iter().map(grade).collect(), ..self.found.clone() }
    }
}

pub fn check_chain(entries: &[AuditEntry], scope: &str, from_sequence: i64) -> Verification {
    let mut chain = Chain::new(scope, from_sequence);
    entries.iter().for_each(|entry| _ = chain.push(entry));
    chain.verification()
}
