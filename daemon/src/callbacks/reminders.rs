//! Timed to-dos become callbacks when their time has come.

use jiff::Timestamp;
use wilco_model::{Obligation, RecordBody, RecordId};

use super::{CallState, table};
use crate::{Result, clock::zoned, records, store::Tx};

#[derive(Clone, Debug, PartialEq)]
pub struct Reminder {
    pub id: RecordId,
    pub to_do: Obligation,
}

/// Raises the calls that are due, and ends those that were answered or no longer apply. Returns when the next is due.
pub(super) fn follow(tx: &Tx<'_>) -> Result<Option<Timestamp>> {
    let (now, mut due, mut next) = (zoned(tx.now), Vec::new(), Vec::new());
    for record in records::timed(tx)? {
        let RecordBody::Obligation(to_do) = record.body else { continue };
        let (latest, coming) = to_do.rings(&now);
        due.extend(latest.map(|ring| (record.id, ring.key)));
        next.extend(coming);
    }
    for call in table::open(tx, None)? {
        if call.ring.is_some_and(|ring| call.escalation.state == CallState::Acked || !due.contains(&ring)) {
            table::resolve_one(tx, &call.id)?;
        }
    }
    due.iter().try_for_each(|(record, key)| table::enqueue_ring(tx, record, key))?;
    Ok(next.into_iter().min())
}
