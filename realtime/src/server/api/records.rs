//! The routes for the ledger and memory.

use jiff::{SignedDuration, Timestamp};
use wilco_daemon::spoken::When;

use super::{S, answer, language, nothing, user};
use crate::{
    server::{
        ids::Whole,
        problem::{Body, Parameters},
        routes::{Routes, devices_too, storing},
    },
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/v1/date", devices_too("Read words as a date"), async |app: S, Parameters(Search { q, .. })| {
            let text = |when: When| ReadDate {
                date: when.due.unwrap_or_default().to_string(),
                time: when.time.map(|time| time.to_string()),
                repeat: when.repeat,
            };
            answer(app.daemon.editor.when_is(&q).map(text))
        })
        .get("/v1/today", devices_too("List every open item, by whose move it is"), async |app: S, headers| {
            answer(app.daemon.today_in(language(&app, &headers)).await)
        })
        .post(
            "/v1/today/{id}/dismiss",
            devices_too("Put an item out of sight, or bring it back"),
            async |app: S, Whole(id), Body(Dismissal { dismissed })| nothing(app.daemon.dismiss(id, dismissed).await),
        )
        .post("/v1/notes", storing(devices_too("Add a to-do")), async |app: S, Body(NewNote { text })| {
            answer(app.daemon.editor.add_note(&text, user()).await)
        })
        .post(
            "/v1/notes/{id}/snooze",
            devices_too("Have a to-do call again later"),
            async |app: S, Whole(id), Body(CallHold { minutes })| {
                let length = SignedDuration::try_from_secs_f64(60.0 * minutes).unwrap_or_default();
                let until = Timestamp::now().checked_add(length).unwrap_or_default();
                answer(app.daemon.editor.snooze(id, until, user()).await)
            },
        )
        .get(
            "/v1/brief",
            devices_too("Say what needs you, and what happened since you last talked"),
            async |app: S, headers| {
                let narrator = app.calls.brain.narrator_in(language(&app, &headers));
                answer(app.daemon.news().await.map(|news| narrator.catch_up(&news)))
            },
        )
        .post("/v1/notes/{id}/resolve", devices_too("Mark a to-do as done"), async |app: S, Whole(id)| {
            nothing(app.daemon.editor.resolve_note(id, user()).await)
        })
        .get(
            "/v1/records",
            devices_too("List the records on a shelf, newest first"),
            async |app: S, Parameters(query)| answer(app.daemon.records(query).await),
        )
        .post(
            "/v1/records",
            storing(devices_too("Add records, all of them or none")),
            async |app: S, Body(NewRecords { entries })| answer(app.daemon.editor.add_records(entries, user()).await),
        )
        .get("/v1/records/{id}", devices_too("Show a record"), async |app: S, Whole(id)| {
            answer(app.daemon.record(id).await)
        })
        .post(
            "/v1/records/{id}",
            storing(devices_too("Change some fields of a record")),
            async |app: S, Whole(id), Body(patch)| answer(app.daemon.editor.change_record(id, patch, user()).await),
        )
        .get("/v1/records/{id}/history", devices_too("List the versions of a record"), async |app: S, Whole(id)| {
            answer(app.daemon.history(id).await)
        })
        .get("/v1/records/{id}/forget", "Show what a hard forget would do", async |app: S, Whole(id)| {
            answer(app.daemon.forgetting.forget_plan(id).await)
        })
        .post(
            "/v1/records/{id}/forget",
            "Forget a record for good",
            async |app: S, Whole(id), Body(ForgetRequest { also })| {
                answer(app.daemon.forgetting.forget(id, also, user()).await)
            },
        )
        .get("/v1/undo", devices_too("Show what an undo would take back"), async |app: S| {
            answer(app.daemon.undoable().await)
        })
        .post("/v1/undo", devices_too("Take back the last change"), async |app: S, Body(Undo { batch })| {
            answer(app.daemon.undo(batch, user()).await)
        })
        .get("/v1/recall", devices_too("Search memory"), async |app: S, Parameters(Search { q, project })| {
            answer(app.daemon.recall(q, project).await)
        })
        .get(
            "/v1/search",
            devices_too("Search every kind of record, in every project"),
            async |app: S, Parameters(Search { q, .. })| answer(app.daemon.search(q).await),
        )
        .get(
            "/v1/context",
            "Show what a model would be told for a turn",
            async |app: S, Parameters(Search { q, project })| answer(app.daemon.memories.context(project, q).await),
        )
        .post("/v1/rebuild", "Make the records again from their events", async |app: S| {
            answer(app.daemon.rebuild().await.map(|records| Rebuilt { records }))
        })
        .get("/v1/export", "Give the ledger and memory as files", async |app: S| answer(app.daemon.export().await))
}
