//! Adding and changing records, with each kind's rules.

mod notes;
mod proposals;

use serde_json::{Value, json};
use wilco_model::{Memory, Origin, Patch, Record, RecordBody, RecordId, require_short, rewrite};

pub use self::proposals::Proposer;
pub(crate) use self::{
    notes::with_own_items,
    proposals::{accept_entries, carry_out, keep_unconfirmed},
};
use crate::{
    ErrorKind, Result,
    audit::Actor,
    forgetting::Forgetting,
    ledger::{focuses, obligations},
    memory::{Memories, artifacts, trust},
    records::{self, Batch},
    settings::LiveSettings,
    store::{Store, Tx},
    tasks,
};

/// Adds and changes records for the user, and proposes the same on cards.
#[derive(Clone)]
pub struct Editor {
    pub(crate) store: Store,
    pub(crate) settings: LiveSettings,
    pub(crate) memories: Memories,
    pub(crate) forgetting: Forgetting,
}

const MOST_AT_ONCE: usize = 50;
/// For any field but a title and a text, whose limits depend on the kind.
const LONGEST_FIELD: usize = 4000;

fn invalid(cause: impl std::fmt::Display) -> crate::Error {
    ErrorKind::Invalid.because(format!("That was not understood: {cause}. Correct it and send it again."))
}

fn editable(body: &RecordBody) -> &'static [&'static str] {
    match body {
        RecordBody::Obligation(_) => &[
            "title",
            "owner",
            "waiting_on",
            "status",
            "resolution",
            "evidence",
            "due",
            "time",
            "calls_at",
            "repeat",
            "focus",
            "task",
            "unconfirmed",
        ],
        RecordBody::Focus(_) => &["title", "space", "projects", "state", "unconfirmed"],
        RecordBody::Expectation(_) => &["title", "state", "unconfirmed"],
        RecordBody::Memory(_) => &["text", "about", "project", "status"],
        RecordBody::Artifact(_) => &["title", "text", "category", "project"],
    }
}

/// All of them or none. Returns them in order; a memory that is already known is returned as it is.
fn add_all(batch: &Batch<'_>, bodies: Vec<RecordBody>) -> Result<Vec<Record>> {
    if !(1..=MOST_AT_ONCE).contains(&bodies.len()) {
        return Err(
            ErrorKind::Invalid.because(format!("From 1 to {MOST_AT_ONCE} items go in at once. Send them in parts."))
        );
    }
    let add = |body| match body {
        RecordBody::Memory(memory) => trust::admit(batch, memory),
        body => batch.add(checked(batch, None, body)?),
    };
    bodies.into_iter().map(add).collect()
}

fn checked(batch: &Batch<'_>, before: Option<&Record>, body: RecordBody) -> Result<RecordBody> {
    Ok(match body {
        RecordBody::Obligation(obligation) => {
            RecordBody::Obligation(obligations::checked(batch, before, obligation, tasks::find)?)
        }
        RecordBody::Focus(focus) => RecordBody::Focus(focuses::checked(batch, before, focus)?),
        RecordBody::Expectation(expectation) => {
            RecordBody::Expectation(focuses::checked_expectation(batch.tx, expectation)?)
        }
        RecordBody::Memory(memory) => RecordBody::Memory(trust::checked(batch.tx, before, memory)?),
        RecordBody::Artifact(artifact) => RecordBody::Artifact(artifacts::checked(batch.tx, artifact)?),
    })
}

fn change(batch: &Batch<'_>, id: &RecordId, patch: &Patch) -> Result<Record> {
    let before = records::find(batch.tx, id)?;
    let (mut fields, allowed) = (serde_json::to_value(&before.body).map_err(invalid)?, editable(&before.body));
    if patch.get("version").is_some_and(|seen| *seen != before.version) {
        return Err(ErrorKind::Conflict
            .because("It was changed elsewhere since you opened it, so nothing was saved. Look at it again."));
    }
    for (key, value) in patch.iter().filter(|(key, _)| *key != "version") {
        if !allowed.contains(&key.as_str()) {
            return Err(invalid(format!("{key:?} is not one of {}", allowed.join(", "))));
        }
        fields[key] = value.clone();
    }
    match checked(batch, Some(&before), serde_json::from_value(fields).map_err(invalid)?)? {
        same if same == before.body => Ok(before),
        body => batch.put(id, body),
    }
}

impl Editor {
    /// Turns a due date in words into a date, and takes out what is surely a secret. A memory that holds one is refused.
    pub(crate) fn cleaned(&self, mut fields: Patch, is_a_memory: bool) -> Result<Patch> {
        let others = Patch::from_iter(fields.clone().into_iter().filter(|(key, _)| key != "title" && key != "text"));
        require_short("item", &others, LONGEST_FIELD)?;
        let is_blank = |due: &Value| due.is_null() || due.as_str().is_some_and(|words| words.trim().is_empty());
        match fields.get("due") {
            // Putting something off for no set time does not lift its deadline.
            Some(due) if is_blank(due) && fields.get("status").is_some_and(|it| it == "deferred") => {
                fields.remove("due")
            }
            Some(due) if is_blank(due) => fields.insert("due".into(), Value::Null),
            Some(Value::String(words)) => {
                fields.extend(self.when_is(words)?.fields());
                None
            }
            _ => None,
        };
        let redactor = self.settings.get().redactor.clone();
        for (key, value) in &mut fields {
            if rewrite(value, key, &|_, text| redactor.without_secrets(text)) && is_a_memory && key == "text" {
                return Err(
                    ErrorKind::Invalid.because("That holds a credential, which is never stored. Say it without one.")
                );
            }
        }
        Ok(fields)
    }

    /// A new record from its fields, with `kind` among them.
    pub(crate) async fn drafted(&self, fields: Patch) -> Result<RecordBody> {
        let is_a_memory = fields.get("kind").is_some_and(|kind| kind == "memory");
        match serde_json::from_value(self.cleaned(fields, is_a_memory)?.into()).map_err(invalid)? {
            RecordBody::Memory(memory) => Ok(RecordBody::Memory(self.memories.with_source_checked(memory).await)),
            body => Ok(body),
        }
    }

    async fn is_a_memory(&self, id: RecordId) -> Result<bool> {
        self.store.read(move |db| Ok(matches!(records::find(db, &id)?.body, RecordBody::Memory(_)))).await
    }

    /// A memory that is not in the user's words. Only a plain fact from a committed file is used without approval.
    pub(crate) async fn nominate_from_elsewhere(&self, mut memory: Memory) -> Result<Record> {
        if memory.source.origin == Origin::User {
            memory.source.origin = Origin::Model;
        }
        let body = self.drafted(json!(RecordBody::Memory(memory)).as_object().cloned().unwrap_or_default()).await?;
        self.store.write(move |tx| Ok(add_all(&Batch::by_wilco(tx)?, vec![body])?.remove(0))).await
    }

    /// Returns once all of them are durable.
    pub async fn add_records(&self, entries: Vec<Patch>, actor: Actor) -> Result<Vec<Record>> {
        let mut bodies = Vec::new();
        for fields in entries {
            bodies.push(self.drafted(fields).await?);
        }
        self.store.write(move |tx| add_all(&Batch::by_user(tx, &actor)?, bodies)).await
    }

    pub async fn change_record(&self, id: RecordId, patch: Patch, actor: Actor) -> Result<Record> {
        let patch = self.cleaned(patch, self.is_a_memory(id.clone()).await?)?;
        self.store.write(move |tx: &Tx<'_>| change(&Batch::by_user(tx, &actor)?, &id, &patch)).await
    }
}
