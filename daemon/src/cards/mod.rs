//! Cards and receipts: the one way in which anything is confirmed.
//!
//! A card shows a subject. Accepting it yields a receipt, bound to the digest of that subject, which can be used once.
//! What an accepted card then does is up to the caller.

mod consent;
mod table;
#[cfg(test)]
mod tests;

use serde::Serialize;
use serde_json::json;
use wilco_model::{Answer, Card, CardId, CardOutcome, Subject, word_for};

pub use self::consent::{ANSWER_WINDOW, Consent, SpokenAnswer, closed_answer};
pub(crate) use self::table::{
    closed_at, digest, find, of_job, open, raise, redeem, reword, since, void_receipt, with_outcome,
    with_unused_receipt,
};
use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    store::Tx,
};

/// How an answer was given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Channel {
    Tap,
    /// Said or typed in answer to an announcement.
    Words,
    /// Signed in the request that made it, as with `--yes`.
    Request,
    Passkey,
    /// The control plane's socket.
    Socket,
    /// Silence after an announcement.
    Countdown,
}

pub(crate) fn withdraw(tx: &Tx<'_>, outdated: impl Fn(&Subject) -> bool) -> Result<()> {
    withdraw_each(tx, |card| outdated(&card.subject))
}

pub(crate) fn withdraw_each(tx: &Tx<'_>, outdated: impl Fn(&Card) -> bool) -> Result<()> {
    close_all(tx, outdated, CardOutcome::Withdrawn)
}

pub(crate) fn supersede(tx: &Tx<'_>, older: impl Fn(&Subject) -> bool) -> Result<()> {
    close_all(tx, |card| older(&card.subject), CardOutcome::Superseded)
}

/// Closes a card that only read back the user's words, if it is still open. What it held is not kept.
pub(crate) fn take_back(tx: &Tx<'_>, id: &CardId, outcome: CardOutcome) -> Result<()> {
    close_all(tx, |card| card.id == *id && card.subject.is_the_users_own(), outcome)
}

/// Before its time is up.
pub(crate) fn lapse(tx: &Tx<'_>, card: &Card) -> Result<()> {
    close(tx, card, CardOutcome::Expired, None, &Actor::daemon())
}

fn close_all(tx: &Tx<'_>, chosen: impl Fn(&Card) -> bool, outcome: CardOutcome) -> Result<()> {
    let mut cards = open(tx)?.into_iter().filter(chosen);
    cards.try_for_each(|card| close(tx, &card, outcome, None, &Actor::daemon()))
}

fn close(tx: &Tx<'_>, card: &Card, outcome: CardOutcome, channel: Option<Channel>, actor: &Actor) -> Result<()> {
    table::set_outcome(tx, &card.id, outcome)?;
    let body = json!({"card": card.id, "digest": digest(tx, &card.id)?, "outcome": outcome, "channel": channel});
    audit::append(tx, audit_scope(&card.subject), actor, "card", body)
}

/// The first answer wins.
pub(crate) fn still_open(tx: &Tx<'_>, id: &CardId) -> Result<Card> {
    let (card, outcome) = find(tx, id)?;
    let Some(outcome) = outcome.or(card.has_expired(tx.now).then_some(CardOutcome::Expired)) else {
        return Ok(card);
    };
    let outcome = word_for(&outcome);
    Err(ErrorKind::Conflict.because(format!("That card was already {outcome}, so this answer changed nothing.")))
}

/// Closes the chosen cards whose time is up, and returns them.
pub(crate) fn expire(tx: &Tx<'_>, chosen: impl Fn(&Subject) -> bool) -> Result<Vec<Card>> {
    let old = open(tx)?.into_iter().filter(|card| card.has_expired(tx.now) && chosen(&card.subject));
    old.map(|card| lapse(tx, &card).map(|()| card)).collect()
}

/// Closes the card, and issues its receipt if it was accepted.
pub(crate) fn answer(tx: &Tx<'_>, id: &CardId, answer: Answer, channel: Channel, actor: &Actor) -> Result<Card> {
    let card = still_open(tx, id)?;
    if channel == Channel::Countdown && !card.subject.may_count_down() {
        return Err(ErrorKind::Forbidden.because("Silence cannot accept that card. Answer it."));
    }
    match answer {
        Answer::Reject => close(tx, &card, CardOutcome::Rejected, Some(channel), actor)?,
        Answer::Accept => close(tx, &card, CardOutcome::Accepted, Some(channel), actor)
            .and_then(|()| table::issue(tx, &card, channel))?,
    }
    Ok(card)
}

/// For consent that came with the request. The card is never open, and its receipt is spent at once.
pub(crate) fn accept_at_once(tx: &Tx<'_>, subject: Subject, channel: Channel, actor: &Actor) -> Result<CardId> {
    let card = answer(tx, &raise(tx, subject)?.id, Answer::Accept, channel, actor)?;
    redeem(tx, &card.id, &card.subject).map(|()| card.id)
}

/// The audit chain that records what becomes of such a card.
pub(crate) fn audit_scope(subject: &Subject) -> &str {
    match subject {
        Subject::Note { .. } | Subject::Edit { .. } | Subject::Project { .. } => audit::LEDGER,
        Subject::Ask(ask) => &ask.scope,
        _ => audit::TASKS,
    }
}
