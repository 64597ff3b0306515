//! The audit chains as a person reads them. An entry holds no words, so they are looked up as it is read, and what
//! has been forgotten stays so.

use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use wilco_model::TaskId;

use crate::{
    Result,
    audit::{self, AuditEntry, LatestQuery},
    cards, projects,
    records::{self, Cause, RecordEvent},
    tasks,
};

const LONGEST_ABOUT: usize = 200;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ActivityRow {
    /// Among the entries of all chains.
    pub position: i64,
    pub entry: AuditEntry,
    /// The title of its card or its record, or the name of its project, device or passkey.
    pub about: Option<String>,
    pub card_kind: Option<String>,
    pub task: Option<TaskId>,
    pub task_name: Option<String>,
    /// The name of the device that the user acted from.
    pub device: Option<String>,
    pub change: Option<RecordChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RecordChange {
    Added,
    Changed,
    Undone,
}

/// What the event of that number did, and the record's title at that time.
fn change_in(history: &[RecordEvent], sequence: i64) -> Option<(RecordChange, Option<String>)> {
    let at = history.iter().position(|event| event.sequence == sequence)?;
    let change = match history[at].cause {
        Cause::Undo => RecordChange::Undone,
        _ if at == 0 => RecordChange::Added,
        _ => RecordChange::Changed,
    };
    Some((change, history[..=at].iter().rev().find_map(|event| Some(event.body.as_ref()?.title().to_owned()))))
}

fn describe(db: &Connection, position: i64, entry: AuditEntry) -> Result<ActivityRow> {
    let id = |keys: &[&str]| keys.iter().find_map(|key| entry.body[key].as_str());
    let name_of = |id: Option<&str>| id.map(|id| audit::name_of(db, id)).transpose().map(Option::flatten);
    let card = id(&["card", "approval_ref"])
        .or(entry.body["cards"][0].as_str())
        .and_then(|id| cards::find(db, &id.into()).ok())
        .map(|(card, _)| card);
    let task = id(&["task"]).map(TaskId::from).or(card.as_ref().and_then(|card| card.subject.task().cloned()));
    let task = task.and_then(|id| tasks::find(db, &id).ok());
    let history = id(&["record"]).map(|id| records::history(db, &id.into())).transpose()?.unwrap_or_default();
    let (change, title) = entry.body["event"].as_i64().and_then(|event| change_in(&history, event)).unzip();
    let project = id(&["project"]).and_then(|id| projects::find(db, id).ok()).map(|project| project.name);
    let about = (card.as_ref().map(|card| card.title.clone())).or(title.flatten()).or(project);
    let about = about.or(name_of(id(&["device", "passkey"]))?);
    let device = entry.principal.via.iter().find(|step| step.kind == "device");
    Ok(ActivityRow {
        position,
        about: about.and_then(|text| Some(text.lines().next()?.chars().take(LONGEST_ABOUT).collect())),
        card_kind: card.and_then(|card| Some(json!(card.subject)["kind"].as_str()?.to_owned())),
        task_name: task.as_ref().map(|task| task.name.clone()),
        task: task.map(|task| task.id),
        device: name_of(device.map(|step| &*step.id))?,
        change,
        entry,
    })
}

pub(crate) fn latest(db: &Connection, query: LatestQuery) -> Result<Vec<ActivityRow>> {
    audit::latest(db, query)?.into_iter().map(|(position, entry)| describe(db, position, entry)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        audit::Actor,
        testing::{Scratch, user},
    };

    #[tokio::test]
    async fn a_row_names_what_it_is_about_until_that_is_forgotten() {
        let scratch = Scratch::new("");
        let (daemon, devices) = (&scratch.daemon, &scratch.daemon.devices);
        devices.claim_ticket(&devices.offer_ticket().ticket, "Pixel", "10.0.0.2".into()).unwrap();
        let phone = devices.pairing_request().unwrap().id;
        devices.answer_pairing(phone.clone(), true, user()).await.unwrap();
        let secret = daemon.editor.add_note("Buy the ring", Actor::at(Some(&phone), "http")).await.unwrap().id;
        daemon.editor.add_note("Buy stamps", user()).await.unwrap();
        daemon.undo(None, user()).await.unwrap();
        devices.revoke_device(phone, user()).await.unwrap();
        daemon.close_epoch(audit::LEDGER.into()).await.unwrap();

        let read = async |query| {
            let rows = daemon.activity(query).await.unwrap();
            json!(Vec::from_iter(rows.iter().map(|row| json!([row.entry.kind, row.change, row.about, row.device]))))
        };
        let expected = json!([
            ["device_revoked", null, "Pixel", null],
            ["record_changed", "undone", "Buy stamps", null],
            ["record_changed", "added", "Buy stamps", null],
            ["record_changed", "added", "Buy the ring", "Pixel"],
            ["device_paired", null, "Pixel", null],
        ]);
        assert_eq!(read(LatestQuery::default()).await, expected);
        assert_eq!(read(LatestQuery { all: true, ..Default::default() }).await[0][0], "recovery");
        let older = LatestQuery { before: Some(3), scope: Some(audit::LEDGER.into()), ..Default::default() };
        assert_eq!(read(older).await, json!([expected[3]]));

        daemon.forgetting.forget(secret.into(), Vec::new(), user()).await.unwrap();
        assert!(!read(LatestQuery::default()).await.to_string().contains("the ring"));
    }
}
