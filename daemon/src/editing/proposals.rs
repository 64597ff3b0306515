//! What is said about the ledger or memory goes on a card first. One that nobody answers is not lost.

use jiff::SignedDuration;
use wilco_model::{Card, CardOutcome, Edit, Expectation, Focus, ForgetPlan, Obligation, Patch, RecordBody, Subject};

use super::{Editor, add_all, change};
use crate::{
    Result,
    audit::Actor,
    cards,
    forgetting::{self, ForgetOrder},
    ledger::{focuses, obligations},
    memory::trust,
    records::{self, Batch},
    store::Tx,
    today,
};

/// Past this many unwanted cards in a day, for one session and one Focus item, new entries share one card.
const MOST_UNWANTED: usize = 5;

/// Whose idea an edit is.
#[derive(Clone, Copy, PartialEq)]
pub enum Proposer {
    User,
    Model,
}

pub fn accept_entries(tx: &Tx<'_>, entries: &[RecordBody], actor: &Actor) -> Result<()> {
    add_all(&Batch::by_user(tx, actor)?, entries.to_vec()).map(drop)
}

/// The card expired. Ledger entries go to their zones marked as unconfirmed, and memories become candidates.
pub fn keep_unconfirmed(tx: &Tx<'_>, entries: Vec<RecordBody>) -> Result<()> {
    let batch = Batch::by_wilco(tx)?;
    for mut body in entries {
        let plain = Obligation { title: body.title().to_owned(), unconfirmed: true, ..Default::default() };
        match &mut body {
            RecordBody::Obligation(Obligation { unconfirmed, .. })
            | RecordBody::Focus(Focus { unconfirmed, .. })
            | RecordBody::Expectation(Expectation { unconfirmed, .. }) => *unconfirmed = true,
            RecordBody::Memory(memory) => memory.held_because = Some(trust::UNCONFIRMED.into()),
            RecordBody::Artifact(_) => {}
        }
        // What it belonged to may be gone by now, and its words are still worth keeping.
        if add_all(&batch, vec![body]).is_err() {
            batch.add(RecordBody::Obligation(plain))?;
        }
    }
    Ok(())
}

pub fn carry_out(tx: &Tx<'_>, edit: &Edit, actor: &Actor) -> Result<()> {
    match edit {
        Edit::Change { id, patch } => change(&Batch::by_user(tx, actor)?, id, patch).map(drop),
        Edit::Dismiss { id } => today::dismiss(tx, id, true),
        Edit::Forget { .. } | Edit::ForgetWords { .. } => forgetting::begin(tx, ForgetOrder::of_edit(edit), actor),
        Edit::Undo { batch } => records::undo(tx, *batch, actor).map(drop),
    }
}

fn raise_entries(tx: &Tx<'_>, mut entries: Vec<RecordBody>, session: String, doubtful_date: bool) -> Result<Card> {
    let rehearsed = tx.rehearse(|| add_all(&Batch::by_user(tx, &Actor::daemon())?, entries.clone()))?;
    // The card shows whether a memory will still need approval.
    for (entry, record) in entries.iter_mut().zip(rehearsed) {
        if let (RecordBody::Memory(entry), RecordBody::Memory(admitted)) = (entry, record.body) {
            entry.status = admitted.status;
        }
    }
    let focus = entries.iter().find_map(RecordBody::focus).cloned();
    let is_alike = |subject: &Subject| {
        matches!(subject, Subject::Note { session: same, entries, .. }
            if *same == session && entries.iter().find_map(RecordBody::focus) == focus.as_ref())
    };
    let mut earlier = cards::since(tx, tx.now - SignedDuration::from_hours(24))?;
    earlier.retain(|(card, outcome)| {
        is_alike(&card.subject) && !matches!(outcome, Some(CardOutcome::Accepted | CardOutcome::Superseded))
    });
    let gathered = earlier.len() >= MOST_UNWANTED;
    let open_pile = earlier.into_iter().find_map(|(card, outcome)| match &card.subject {
        Subject::Note { gathered: true, entries: pile, .. } if outcome.is_none() => Some((pile.clone(), card.subject)),
        _ => None,
    });
    if let Some((pile, subject)) = open_pile {
        let together = [pile, entries.clone()].concat();
        // A full pile stays as it is, and a new one begins.
        if tx.rehearse(|| accept_entries(tx, &together, &Actor::daemon())).is_ok() {
            cards::withdraw(tx, |open| *open == subject)?;
            entries = together;
        }
    }
    let text = entries.iter().map(RecordBody::title).collect::<Vec<_>>().join("; ");
    cards::raise(tx, Subject::Note { text, entries, session, gathered, doubtful_date })
}

fn raise_edit(tx: &Tx<'_>, mut edit: Edit, proposer: Proposer, plan: Option<ForgetPlan>) -> Result<Card> {
    let (title, affects) = match &mut edit {
        Edit::Undo { batch } => {
            let undone = records::undoable(tx)?;
            *batch = Some(undone.first().ok_or_else(records::nothing_to_undo)?.batch);
            (undone.iter().filter_map(|event| Some(event.body.as_ref()?.title())).collect::<Vec<_>>().join("; "), 0)
        }
        Edit::Dismiss { id } => (today::item(tx, id)?.1.title, 0),
        Edit::Forget { .. } => (plan.iter().map(|plan| plan.title.as_str()).collect(), 0),
        Edit::ForgetWords { text, .. } => (text.clone(), 0),
        Edit::Change { id, patch } => {
            let (before, after) = (records::find(tx, id)?, tx.rehearse(|| change(&Batch::by_wilco(tx)?, id, patch))?);
            if proposer == Proposer::Model {
                obligations::require_fit_for_a_model(&before.body, &after.body)?;
            }
            let focus = match &before.body {
                RecordBody::Focus(_) => Some(&*id),
                RecordBody::Expectation(expectation) => Some(&expectation.focus),
                _ => None,
            };
            (
                before.body.title().to_owned(),
                focus.map(|focus| focuses::open_under(tx, focus)).transpose()?.map_or(0, |open| open.len()),
            )
        }
    };
    if matches!(edit, Edit::Dismiss { .. }) {
        tx.rehearse(|| carry_out(tx, &edit, &Actor::daemon()))?;
    }
    cards::raise(tx, Subject::Edit { text: title, edit, affects, plan })
}

impl Editor {
    /// `doubtful_date` has the due dates read back.
    pub(crate) async fn propose_entries(
        &self,
        entries: Vec<Patch>,
        session: String,
        doubtful_date: bool,
    ) -> Result<Card> {
        let mut bodies = Vec::new();
        for fields in entries {
            bodies.push(self.drafted(fields).await?);
        }
        self.store.write(move |tx| raise_entries(tx, bodies, session, doubtful_date)).await
    }

    pub(crate) async fn propose_edit(&self, mut edit: Edit, proposer: Proposer) -> Result<Card> {
        if let Edit::Change { id, patch } = &mut edit {
            *patch = self.cleaned(patch.clone(), self.is_a_memory(id.clone()).await?)?;
        }
        if let Edit::ForgetWords { text, .. } = &mut edit {
            *text = self.settings.masked(text.clone());
        }
        let plan = match edit {
            Edit::Forget { .. } | Edit::ForgetWords { .. } => {
                Some(self.forgetting.plan_for(ForgetOrder::of_edit(&edit)).await?)
            }
            _ => None,
        };
        self.store.write(move |tx| raise_edit(tx, edit, proposer, plan)).await
    }
}
