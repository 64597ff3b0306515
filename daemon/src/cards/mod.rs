//! Cards and receipts: the one way in which anything is confirmed.
//!
//! A card shows a subject. Accepting it yields a receipt, bound to the digest of that subject, which can be used once.

mod consent;
mod receipts;
#[cfg(test)]
mod tests;

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

pub use self::consent::{ANSWER_WINDOW, Consent, SpokenAnswer, closed_answer};
pub(crate) use self::receipts::{digest, redeem, void_receipt};
use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    callbacks,
    control::SuspendedAsk,
    memory::ForgetPlan,
    records::{Body, Edit, proposals},
    store::{Json, Text, Tx, new_id, rows, word_for},
    tasks::{self, Brief, Hold, MergeTerms, Order, Pack},
};

const LEDGER_CARD_LIFE: SignedDuration = SignedDuration::from_mins(10);
const READ_BACK_LIFE: SignedDuration = SignedDuration::from_hours(24);
const MOST_LOOKED_BACK: u32 = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Card {
    pub id: String,
    pub title: String,
    #[ts(type = "string")]
    pub created_at: Timestamp,
    #[serde(flatten)]
    pub subject: Subject,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Subject {
    /// New entries for the ledger or memory, all or nothing.
    Note {
        text: String,
        #[serde(default)]
        entries: Vec<Body>,
        #[serde(default)]
        session: String,
        /// The storm guard has put entries from several turns on it.
        #[serde(default)]
        gathered: bool,
        /// A due date could have been meant otherwise.
        #[serde(default)]
        doubtful_date: bool,
    },
    /// A change to what is there already. The text names it as it is now.
    Edit {
        text: String,
        edit: Edit,
        /// How many open obligations hang under the Focus item that it concerns.
        affects: usize,
        /// For a hard forget.
        #[serde(default)]
        plan: Option<ForgetPlan>,
    },
    /// What the user said about a job, for them to confirm before a pack is drafted.
    ReadBack {
        brief: Box<Brief>,
    },
    Pack {
        pack: Box<Pack>,
    },
    /// A hold on calls that a model asked for.
    Quiet {
        minutes: f64,
    },
    /// Something that a task's agent wants to do.
    Approval {
        task: String,
        project_name: String,
        action: String,
        reason: String,
        /// It is a command, which the user may change before accepting.
        #[serde(default)]
        editable: bool,
        #[serde(default)]
        pack_digest: String,
    },
    /// Something that another program wants to do, which the policy leaves to the user.
    Ask(Box<SuspendedAsk>),
    /// A task that goes on only with a new sign-off.
    Hold {
        task: String,
        project_name: String,
        goal: String,
        hold: Hold,
    },
    /// Something that the user said about a task, read back.
    Order {
        task: String,
        project_name: String,
        goal: String,
        order: Order,
    },
    /// Never open: a passkey's signature raises and accepts it at once.
    #[ts(skip)]
    Merge {
        terms: Box<MergeTerms>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Accept,
    Reject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CardOutcome {
    Accepted,
    Rejected,
    /// It stopped applying before it was answered.
    Withdrawn,
    /// A newer pack took its place.
    Superseded,
    /// It was left unanswered for too long.
    Expired,
}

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

impl Subject {
    fn title(&self) -> String {
        match self {
            Self::Note { text, .. } | Self::Edit { text, .. } => text.clone(),
            Self::ReadBack { brief } => brief.headline(),
            Self::Pack { pack } => pack.goal.clone(),
            Self::Quiet { minutes } => format!("Hold calls for {minutes} minutes"),
            Self::Approval { action, .. } => action.clone(),
            Self::Ask(ask) => ask.description.clone().unwrap_or_else(|| ask.capability.clone()),
            Self::Hold { goal, .. } | Self::Order { goal, .. } => goal.clone(),
            Self::Merge { terms } => terms.message.clone(),
        }
    }

    pub(crate) fn task(&self) -> Option<&str> {
        match self {
            Self::Approval { task, .. } | Self::Hold { task, .. } | Self::Order { task, .. } => Some(task),
            Self::Merge { terms } => Some(&terms.task),
            Self::Note { .. }
            | Self::Edit { .. }
            | Self::ReadBack { .. }
            | Self::Pack { .. }
            | Self::Quiet { .. }
            | Self::Ask(_) => None,
        }
    }

    /// The interview that it comes from.
    pub fn job(&self) -> Option<&str> {
        match self {
            Self::ReadBack { brief } => Some(&brief.job),
            Self::Pack { pack } => Some(&pack.job),
            _ => None,
        }
    }

    /// What a job's card says is to be done.
    pub(crate) fn statements(&self) -> Vec<&String> {
        match self {
            Self::ReadBack { brief } => brief.points.iter().map(|point| &point.text).collect(),
            Self::Pack { pack } => pack.statements(),
            _ => Vec::new(),
        }
    }

    /// The user's turns on a job.
    pub(crate) fn words(&self) -> &[String] {
        match self {
            Self::ReadBack { brief } => &brief.words,
            Self::Pack { pack } => &pack.words,
            _ => &[],
        }
    }

    pub(crate) fn is_approval_for(&self, id: &str) -> bool {
        matches!(self, Self::Approval { task, .. } if task == id)
    }

    /// Only new ledger entries, which can be undone.
    pub fn may_count_down(&self) -> bool {
        matches!(self, Self::Note { entries, gathered: false, .. } if entries.iter().all(Body::is_in_the_ledger))
    }

    pub(crate) fn scope(&self) -> &str {
        match self {
            Self::Note { .. } | Self::Edit { .. } => audit::LEDGER,
            Self::Ask(ask) => &ask.scope,
            _ => audit::TASKS,
        }
    }
}

impl Card {
    pub(crate) fn has_expired(&self, now: Timestamp) -> bool {
        match &self.subject {
            Subject::Pack { pack } => pack.expires_at.is_some_and(|at| now > at),
            Subject::Ask(ask) => now > ask.deadline,
            Subject::ReadBack { .. } => now.duration_since(self.created_at) > READ_BACK_LIFE,
            Subject::Note { .. } | Subject::Edit { .. } | Subject::Quiet { .. } => {
                now.duration_since(self.created_at) > LEDGER_CARD_LIFE
            }
            _ => false,
        }
    }
}

pub(crate) fn with_outcome(row: &Row<'_>) -> rusqlite::Result<(Card, Option<CardOutcome>)> {
    Ok((from_row(row)?, row.get::<_, Option<Text<_>>>("outcome")?.map(|outcome| outcome.0)))
}

/// Newest first.
pub(crate) fn since(db: &Connection, start: Timestamp) -> Result<Vec<(Card, Option<CardOutcome>)>> {
    let latest = rows(db, "SELECT * FROM cards ORDER BY rowid DESC LIMIT ?", [MOST_LOOKED_BACK], with_outcome)?;
    Ok(latest.into_iter().take_while(|(card, _)| card.created_at >= start).collect())
}

fn from_row(row: &Row<'_>) -> rusqlite::Result<Card> {
    let Json::<Subject>(subject) = row.get("subject")?;
    Ok(Card { id: row.get("id")?, title: subject.title(), created_at: row.get::<_, Text<_>>("created_at")?.0, subject })
}

/// Oldest first.
pub(crate) fn open(db: &Connection) -> Result<Vec<Card>> {
    rows(db, "SELECT * FROM cards WHERE outcome IS NULL ORDER BY created_at, rowid", [], from_row)
}

pub(crate) fn find(db: &Connection, id: &str) -> Result<(Card, Option<CardOutcome>)> {
    let missing = || ErrorKind::NotFound.because("There is no such card. Reload to see the open ones.");
    rows(db, "SELECT * FROM cards WHERE id = ?", [id], with_outcome)?.pop().ok_or_else(missing)
}

pub(crate) fn raise(tx: &Tx<'_>, subject: Subject) -> Result<Card> {
    let card = Card { id: new_id(16), title: subject.title(), created_at: tx.now, subject };
    let values = params![card.id, Json(&card.subject), Text(tx.now)];
    tx.execute("INSERT INTO cards (id, subject, created_at) VALUES (?, ?, ?)", values)?;
    Ok(card)
}

/// A job's read-backs and every version of its pack, oldest first.
pub(crate) fn of_job(db: &Connection, job: &str) -> Result<Vec<(Card, Option<CardOutcome>)>> {
    let sql =
        "SELECT * FROM cards WHERE coalesce(subject ->> '$.pack.job', subject ->> '$.brief.job') = ? ORDER BY rowid";
    rows(db, sql, [job], with_outcome)
}

pub(crate) fn with_unused_receipt(db: &Connection) -> Result<Vec<Card>> {
    rows(db, "SELECT cards.* FROM receipts JOIN cards ON id = card WHERE used_at IS NULL", [], from_row)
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

fn close_all(tx: &Tx<'_>, chosen: impl Fn(&Card) -> bool, outcome: CardOutcome) -> Result<()> {
    let mut cards = open(tx)?.into_iter().filter(chosen);
    cards.try_for_each(|card| close(tx, &card, outcome, None, &Actor::daemon()))
}

/// Returns how many there were.
pub(crate) fn expire(tx: &Tx<'_>) -> Result<usize> {
    let old = open(tx)?.into_iter().filter(|card| card.has_expired(tx.now));
    let expire = |card: Card| {
        if let Subject::Note { text, entries, .. } = &card.subject {
            proposals::keep_unconfirmed(tx, text, entries)?;
        }
        close(tx, &card, CardOutcome::Expired, None, &Actor::daemon()).map(|()| 1)
    };
    old.map(expire).sum()
}

fn close(tx: &Tx<'_>, card: &Card, outcome: CardOutcome, channel: Option<Channel>, actor: &Actor) -> Result<()> {
    tx.execute(
        "UPDATE cards SET outcome = ?, closed_at = ? WHERE id = ?",
        params![Text(outcome), Text(tx.now), card.id],
    )?;
    callbacks::resolve_for_card(tx, &card.id)?;
    let body = json!({"card": card.id, "digest": digest(tx, &card.id)?, "outcome": outcome, "channel": channel});
    audit::append(tx, card.subject.scope(), actor, "card", body)
}

/// The first answer wins.
pub(crate) fn still_open(tx: &Tx<'_>, id: &str) -> Result<Card> {
    let (card, outcome) = find(tx, id)?;
    let Some(outcome) = outcome.or(card.has_expired(tx.now).then_some(CardOutcome::Expired)) else {
        return Ok(card);
    };
    let outcome = word_for(&outcome);
    Err(ErrorKind::Conflict.because(format!("That card was already {outcome}, so this answer changed nothing.")))
}

/// An accepted note or pack takes effect here; a task uses its approval's receipt itself.
pub(crate) fn answer(tx: &Tx<'_>, id: &str, answer: Answer, channel: Channel, actor: &Actor) -> Result<Card> {
    let card = still_open(tx, id)?;
    if channel == Channel::Countdown && !card.subject.may_count_down() {
        return Err(ErrorKind::Forbidden.because("Silence cannot accept that card. Answer it."));
    }
    if answer == Answer::Reject {
        close(tx, &card, CardOutcome::Rejected, Some(channel), actor)?;
        return tasks::card_answered(tx, &card, false, actor).map(|()| card);
    }
    close(tx, &card, CardOutcome::Accepted, Some(channel), actor)?;
    receipts::issue(tx, &card, channel)?;
    match &card.subject {
        Subject::Note { text, entries, .. } => {
            redeem(tx, id, &card.subject).and_then(|()| proposals::accept_entries(tx, text, entries, actor))?
        }
        Subject::Edit { edit, .. } => {
            redeem(tx, id, &card.subject).and_then(|()| proposals::carry_out(tx, edit, actor))?
        }
        Subject::Pack { pack } => redeem(tx, id, &card.subject).and_then(|()| tasks::create(tx, id, pack, actor))?,
        Subject::Approval { .. } | Subject::Hold { .. } | Subject::Order { .. } => {
            tasks::card_answered(tx, &card, true, actor)?
        }
        // Its receipt is spent on the pack, or by the next identical ask.
        Subject::ReadBack { .. } | Subject::Ask(_) => {}
        Subject::Quiet { minutes } => redeem(tx, id, &card.subject).and_then(|()| callbacks::hold(tx, *minutes))?,
        Subject::Merge { .. } => redeem(tx, id, &card.subject)?,
    }
    Ok(card)
}

/// Issues and spends the receipt for terms that a passkey has signed. Returns its card.
pub(crate) fn sign_merge(tx: &Tx<'_>, terms: MergeTerms, actor: &Actor) -> Result<String> {
    let card = raise(tx, Subject::Merge { terms: terms.into() })?;
    answer(tx, &card.id, Answer::Accept, Channel::Passkey, actor).map(|card| card.id)
}

impl Daemon {
    pub async fn open_cards(&self) -> Result<Vec<Card>> {
        self.store.read(open).await
    }

    /// With no outcome while it is open.
    pub async fn card(&self, id: String) -> Result<(Card, Option<CardOutcome>)> {
        self.store.read(move |db| find(db, &id)).await
    }

    /// With `edited`, an approval is accepted for the user's own command instead of the agent's.
    pub async fn answer_by_tap(&self, id: String, given: Answer, edited: Option<String>, actor: Actor) -> Result<Card> {
        let tap = move |tx: &Tx<'_>| {
            if let Some(command) = edited.filter(|_| given == Answer::Accept) {
                let subject = tasks::edited(tx, still_open(tx, &id)?.subject, &command)?;
                tx.execute("UPDATE cards SET subject = ? WHERE id = ?", params![Json(subject), id])?;
            }
            answer(tx, &id, given, Channel::Tap, &actor)
        };
        self.see_through(self.store.write(tap).await?).await
    }

    pub async fn answer_by_words(&self, given: SpokenAnswer, actor: Actor) -> Result<Card> {
        self.see_through(
            self.store.write(move |tx| answer(tx, &given.card, given.answer(), given.channel, &actor)).await?,
        )
        .await
    }

    /// Nobody is told that something is forgotten before it is.
    async fn see_through(&self, card: Card) -> Result<Card> {
        if matches!(card.subject, Subject::Edit { edit: Edit::Forget { .. } | Edit::ForgetWords { .. }, .. }) {
            self.finish_forgetting().await?;
        }
        Ok(card)
    }
}
