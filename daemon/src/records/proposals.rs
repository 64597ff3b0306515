//! What is said about the ledger or memory goes on a card first. One that nobody answers is not lost.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    Body, Patch, editing,
    events::{self, Batch},
    find,
};
use crate::{
    Daemon, Result,
    audit::Actor,
    cards::{self, Card, CardOutcome, Subject},
    ledger::{self, focuses, obligations},
    memory::{
        ForgetPlan, Turn,
        forgetting::{self, Order},
        trust,
    },
    store::Tx,
};

/// Past this many unwanted cards in a day, for one session and one Focus item, new entries share one card.
const MOST_UNWANTED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Edit {
    Change {
        id: String,
        #[ts(type = "Record<string, unknown>")]
        patch: Patch,
    },
    Dismiss {
        id: String,
    },
    /// For good.
    Forget {
        id: String,
        /// The turn that asks for it names it, and goes too.
        #[serde(default)]
        turns: Vec<Turn>,
    },
    /// The same, for something that was said, and the card of entries that it raised.
    ForgetWords {
        text: String,
        card: Option<String>,
        #[serde(default)]
        turns: Vec<Turn>,
    },
    /// The batch is filled in when the card is raised.
    Undo {
        batch: Option<i64>,
    },
}

/// Whose idea an edit is.
#[derive(Clone, Copy, PartialEq)]
pub enum Proposer {
    User,
    Model,
}

pub fn accept_entries(tx: &Tx<'_>, text: &str, entries: &[Body], actor: &Actor) -> Result<()> {
    editing::add_all(&Batch::by_user(tx, actor)?, or_a_to_do(text, entries)).map(drop)
}

/// The card expired. Ledger entries go to their zones marked as unconfirmed, and memories become candidates.
pub fn keep_unconfirmed(tx: &Tx<'_>, text: &str, entries: &[Body]) -> Result<()> {
    let batch = Batch::by_wilco(tx)?;
    for mut body in or_a_to_do(text, entries) {
        let plain = ledger::Obligation { title: body.title().to_owned(), unconfirmed: true, ..Default::default() };
        match &mut body {
            Body::Obligation(ledger::Obligation { unconfirmed, .. })
            | Body::Focus(ledger::Focus { unconfirmed, .. })
            | Body::Expectation(ledger::Expectation { unconfirmed, .. }) => *unconfirmed = true,
            Body::Memory(memory) => memory.held_because = Some(trust::UNCONFIRMED.into()),
            Body::Artifact(_) => {}
        }
        // What it belonged to may be gone by now, and its words are still worth keeping.
        if editing::add_all(&batch, vec![body]).is_err() {
            batch.add(Body::Obligation(plain))?;
        }
    }
    Ok(())
}

/// A card from before entries had kinds holds only its text.
fn or_a_to_do(text: &str, entries: &[Body]) -> Vec<Body> {
    let to_do = || Body::Obligation(ledger::Obligation { title: text.to_owned(), ..Default::default() });
    if entries.is_empty() { vec![to_do()] } else { entries.to_vec() }
}

pub fn carry_out(tx: &Tx<'_>, edit: &Edit, actor: &Actor) -> Result<()> {
    match edit {
        Edit::Change { id, patch } => editing::change(&Batch::by_user(tx, actor)?, id, patch).map(drop),
        Edit::Dismiss { id } => ledger::dismiss(tx, id, true),
        Edit::Forget { .. } | Edit::ForgetWords { .. } => forgetting::begin(tx, Order::of_edit(edit), actor),
        Edit::Undo { batch } => events::undo(tx, *batch, actor).map(drop),
    }
}

fn raise_entries(tx: &Tx<'_>, mut entries: Vec<Body>, session: String, doubtful_date: bool) -> Result<Card> {
    let rehearsed = tx.rehearse(|| editing::add_all(&Batch::by_user(tx, &Actor::daemon())?, entries.clone()))?;
    // The card shows whether a memory will still need approval.
    for (entry, record) in entries.iter_mut().zip(rehearsed) {
        if let (Body::Memory(entry), Body::Memory(admitted)) = (entry, record.body) {
            entry.status = admitted.status;
        }
    }
    let focus = entries.iter().find_map(Body::focus).map(str::to_owned);
    let is_alike = |subject: &Subject| {
        matches!(subject, Subject::Note { session: same, entries, .. }
            if *same == session && entries.iter().find_map(Body::focus) == focus.as_deref())
    };
    let mut earlier = cards::since(tx, tx.now - SignedDuration::from_hours(24))?;
    earlier.retain(|(card, outcome)| is_alike(&card.subject) && *outcome != Some(CardOutcome::Accepted));
    let gathered = earlier.len() >= MOST_UNWANTED;
    let open_pile = earlier.into_iter().find_map(|(card, outcome)| match &card.subject {
        Subject::Note { gathered: true, entries: pile, .. } if outcome.is_none() => Some((pile.clone(), card.subject)),
        _ => None,
    });
    if let Some((pile, subject)) = open_pile {
        let together = [pile, entries.clone()].concat();
        // A full pile stays as it is, and a new one begins.
        if tx.rehearse(|| accept_entries(tx, "", &together, &Actor::daemon())).is_ok() {
            cards::withdraw(tx, |open| *open == subject)?;
            entries = together;
        }
    }
    let text = entries.iter().map(Body::title).collect::<Vec<_>>().join("; ");
    cards::raise(tx, Subject::Note { text, entries, session, gathered, doubtful_date })
}

fn raise_edit(tx: &Tx<'_>, mut edit: Edit, proposer: Proposer, plan: Option<ForgetPlan>) -> Result<Card> {
    let (title, affects) = match &mut edit {
        Edit::Undo { batch } => {
            let undone = events::undoable(tx)?;
            *batch = Some(undone.first().ok_or_else(events::nothing_to_undo)?.batch);
            (undone.iter().filter_map(|event| Some(event.body.as_ref()?.title())).collect::<Vec<_>>().join("; "), 0)
        }
        Edit::Dismiss { id } => (ledger::item(tx, id)?.1.title, 0),
        Edit::Forget { .. } => (plan.iter().map(|plan| plan.title.as_str()).collect(), 0),
        Edit::ForgetWords { text, .. } => (text.clone(), 0),
        Edit::Change { id, patch } => {
            let (before, after) = (find(tx, id)?, tx.rehearse(|| editing::change(&Batch::by_wilco(tx)?, id, patch))?);
            if proposer == Proposer::Model {
                obligations::require_fit_for_a_model(&before.body, &after.body)?;
            }
            let focus = match &before.body {
                Body::Focus(_) => Some(id.as_str()),
                Body::Expectation(expectation) => Some(expectation.focus.as_str()),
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

impl Daemon {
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
            *patch = self.cleaned(patch.clone(), matches!(self.record(id.clone()).await?.body, Body::Memory(_)))?;
        }
        if let Edit::ForgetWords { text, .. } = &mut edit {
            *text = self.masked(text.clone());
        }
        let plan = match edit {
            Edit::Forget { .. } | Edit::ForgetWords { .. } => Some(self.plan_for(Order::of_edit(&edit)).await?),
            _ => None,
        };
        self.store.write(move |tx| raise_edit(tx, edit, proposer, plan)).await
    }
}
