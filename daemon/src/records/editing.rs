//! Adding and changing records, with each kind's rules.

use serde_json::{Map, Value};

use super::{Body, Record, events::Batch, find};
use crate::{
    Daemon, ErrorKind, Result,
    audit::Actor,
    error::require_short,
    ledger::{focuses, obligations},
    memory::{artifacts, rewrite, trust},
    store::Tx,
};

const MOST_AT_ONCE: usize = 50;
/// For any field but a title and a text, whose limits depend on the kind.
const LONGEST_FIELD: usize = 4000;

/// New values for some of a record's fields.
pub type Patch = Map<String, Value>;

fn invalid(cause: impl std::fmt::Display) -> crate::Error {
    ErrorKind::Invalid.because(format!("That was not understood: {cause}. See docs/ledger.md."))
}

fn editable(body: &Body) -> &'static [&'static str] {
    match body {
        Body::Obligation(_) => {
            &["title", "owner", "waiting_on", "status", "resolution", "evidence", "due", "focus", "task", "unconfirmed"]
        }
        Body::Focus(_) => &["title", "space", "projects", "state", "unconfirmed"],
        Body::Expectation(_) => &["title", "state", "unconfirmed"],
        Body::Memory(_) => &["text", "about", "project", "status"],
        Body::Artifact(_) => &["title", "text", "category", "project"],
    }
}

/// All of them or none. Returns them in order; a memory that is already known is returned as it is.
pub fn add_all(batch: &Batch<'_>, bodies: Vec<Body>) -> Result<Vec<Record>> {
    if !(1..=MOST_AT_ONCE).contains(&bodies.len()) {
        return Err(
            ErrorKind::Invalid.because(format!("From 1 to {MOST_AT_ONCE} items go in at once. Send them in parts."))
        );
    }
    let add = |body| match body {
        Body::Memory(memory) => trust::admit(batch, memory),
        body => batch.add(checked(batch, None, body)?),
    };
    bodies.into_iter().map(add).collect()
}

fn checked(batch: &Batch<'_>, before: Option<&Record>, body: Body) -> Result<Body> {
    Ok(match body {
        Body::Obligation(obligation) => Body::Obligation(obligations::checked(batch, before, obligation)?),
        Body::Focus(focus) => Body::Focus(focuses::checked(batch, before, focus)?),
        Body::Expectation(expectation) => Body::Expectation(focuses::checked_expectation(batch.tx, expectation)?),
        Body::Memory(memory) => Body::Memory(trust::checked(batch.tx, before, memory)?),
        Body::Artifact(artifact) => Body::Artifact(artifacts::checked(batch.tx, artifact)?),
    })
}

pub fn change(batch: &Batch<'_>, id: &str, patch: &Patch) -> Result<Record> {
    let before = find(batch.tx, id)?;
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

impl Daemon {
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
            Some(Value::String(words)) => fields.insert("due".into(), self.date_of(words)?.to_string().into()),
            _ => None,
        };
        let redactor = self.settings().redactor.clone();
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
    pub(crate) async fn drafted(&self, fields: Patch) -> Result<Body> {
        let is_a_memory = fields.get("kind").is_some_and(|kind| kind == "memory");
        match serde_json::from_value(self.cleaned(fields, is_a_memory)?.into()).map_err(invalid)? {
            Body::Memory(memory) => Ok(Body::Memory(self.with_source_checked(memory).await)),
            body => Ok(body),
        }
    }

    /// Returns once all of them are durable.
    pub async fn add_records(&self, entries: Vec<Patch>, actor: Actor) -> Result<Vec<Record>> {
        let mut bodies = Vec::new();
        for fields in entries {
            bodies.push(self.drafted(fields).await?);
        }
        self.store.write(move |tx| add_all(&Batch::by_user(tx, &actor)?, bodies)).await
    }

    pub async fn change_record(&self, id: String, patch: Patch, actor: Actor) -> Result<Record> {
        let patch = self.cleaned(patch, matches!(self.record(id.clone()).await?.body, Body::Memory(_)))?;
        self.store.write(move |tx: &Tx<'_>| change(&Batch::by_user(tx, &actor)?, &id, &patch)).await
    }
}
