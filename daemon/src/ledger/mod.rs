//! The ledger: what is owed, under which Focus item, and whose move everything is.

pub(crate) mod focuses;
pub(crate) mod obligations;
mod table;
#[cfg(test)]
mod tests;
mod zones;

use wilco_model::{Obligation, RecordBody};

pub use self::zones::{ItemKind, TodayItem};
pub(crate) use self::{
    table::{bring_back, dismiss, dismissals},
    zones::{Placed, Zone, open_notes, place},
};
use crate::{Result, records::Batch, store::Tx};

pub(crate) const LONGEST_TITLE: usize = 10_000;
pub(crate) const LONGEST_NAME: usize = 200;

/// Something that Wilco found for the user to do.
pub(crate) fn add_to_do(tx: &Tx<'_>, title: &str) -> Result<()> {
    let title = title.chars().take(LONGEST_TITLE).collect();
    Batch::by_wilco(tx)?.add(RecordBody::Obligation(Obligation { title, ..Obligation::default() })).map(drop)
}
