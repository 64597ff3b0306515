//! Focus items: the things that go on, with what "done right" means for each.

use rusqlite::Connection;
use wilco_model::{
    Expectation, Focus, FocusState, Obligation, ObligationStatus, Record, RecordBody, RecordId, Resolution, Shelf,
    on_one_line, required_text, word_for,
};

use super::{LONGEST_NAME, LONGEST_TITLE};
use crate::{
    ErrorKind, Result, projects,
    records::{self, Batch},
};

/// With their ids, oldest first.
pub fn all(db: &Connection) -> Result<Vec<(RecordId, Focus)>> {
    let focus = |Record { id, body, .. }| if let RecordBody::Focus(focus) = body { Some((id, focus)) } else { None };
    Ok(records::on(db, Shelf::Focuses)?.into_iter().filter_map(focus).collect())
}

/// By its id, or else its title. Of several, the latest that goes on.
pub fn named(db: &Connection, name: &str) -> Result<(RecordId, Focus)> {
    let wanted = name.trim().to_lowercase();
    let found = all(db)?.into_iter().filter(|(id, focus)| **id == wanted || focus.title.to_lowercase() == wanted);
    let missing = || ErrorKind::NotFound.because(format!("There is no Focus item {name:?}. Open one first."));
    found.max_by_key(|(_, focus)| focus.state.goes_on()).ok_or_else(missing)
}

pub fn open_under(db: &Connection, focus: &RecordId) -> Result<Vec<Record>> {
    Ok(records::on(db, Shelf::Obligations)?.into_iter().filter(|record| record.body.focus() == Some(focus)).collect())
}

/// A new obligation makes it active. Returns its id.
pub fn take_on(batch: &Batch<'_>, name: &str) -> Result<RecordId> {
    match named(batch.tx, name)? {
        (id, Focus { state: FocusState::Active, .. }) => Ok(id),
        (id, focus) if focus.state.goes_on() => {
            Ok(batch.put(&id, RecordBody::Focus(Focus { state: FocusState::Active, ..focus }))?.id)
        }
        (_, Focus { title, state, .. }) => {
            Err(ErrorKind::Conflict.because(format!("{title} is {}. Make it active again first.", word_for(&state))))
        }
    }
}

/// Abandoning one abandons what is open under it.
pub fn checked(batch: &Batch<'_>, before: Option<&Record>, mut new: Focus) -> Result<Focus> {
    new.title = required_text("title", &new.title, LONGEST_NAME)?;
    new.space = new
        .space
        .filter(|space| !space.trim().is_empty())
        .map(|s| required_text("space", &s, LONGEST_NAME))
        .transpose()?;
    new.projects = new.projects.iter().map(|name| Ok(projects::find(batch.tx, name)?.id)).collect::<Result<_>>()?;
    new.projects.dedup();
    require_its_own_name(batch.tx, before, &new)?;
    let Some(Record { id, body: RecordBody::Focus(old), .. }) = before else { return Ok(new) };
    let (open, [from, to]) = (open_under(batch.tx, id)?, [old.state, new.state].map(|state| word_for(&state)));
    if !old.state.may_become(new.state) {
        return Err(ErrorKind::Conflict
            .because(format!("It is {from}, so it cannot become {to}. Close it, or make it active.")));
    }
    if new.state == FocusState::Closed && !open.is_empty() {
        let count = open.len();
        return Err(
            ErrorKind::Conflict.because(format!("It still has open items: {count}. Resolve them, or abandon it."))
        );
    }
    for Record { id, body, .. } in open.into_iter().filter(|_| new.state == FocusState::Abandoned) {
        let RecordBody::Obligation(open) = body else { continue };
        let resolution = Some(Resolution::Abandoned);
        batch
            .put(&id, RecordBody::Obligation(Obligation { status: ObligationStatus::Resolved, resolution, ..open }))?;
    }
    Ok(new)
}

/// Two that go on could not be told apart in speech. A pair that is there already can still be edited.
fn require_its_own_name(db: &Connection, before: Option<&Record>, new: &Focus) -> Result<()> {
    let name = |focus: &Focus| focus.state.goes_on().then(|| on_one_line(&focus.title).to_lowercase());
    let is_unchanged = matches!(before, Some(Record { body: RecordBody::Focus(old), .. }) if name(old) == name(new));
    if is_unchanged || name(new).is_none() || all(db)?.iter().all(|(_, other)| name(other) != name(new)) {
        return Ok(());
    }
    let message = format!("There is a Focus item called {} already. Use that one, or choose another name.", new.title);
    Err(ErrorKind::Conflict.because(message).in_field("title"))
}

pub fn checked_expectation(db: &Connection, new: Expectation) -> Result<Expectation> {
    Ok(Expectation {
        title: required_text("expectation", &new.title, LONGEST_TITLE)?,
        focus: named(db, &new.focus)?.0,
        ..new
    })
}
