//! Answers to cards, and what each accepted card sets off.

use jiff::Timestamp;
use wilco_model::{Answer, Card, CardAnswer, CardId, CardOutcome, Edit, Extent, Subject};

use crate::{
    Daemon, Result,
    audit::Actor,
    callbacks,
    cards::{self, Channel, SpokenAnswer},
    editing,
    store::Tx,
    tasks,
};

impl Daemon {
    pub async fn open_cards(&self) -> Result<Vec<Card>> {
        self.store.read(cards::open).await
    }

    /// With no outcome while it is open.
    pub async fn card(&self, id: CardId) -> Result<(Card, Option<CardOutcome>)> {
        self.store.read(move |db| cards::find(db, &id)).await
    }

    /// With `edited`, an approval is accepted for the user's own command instead of the agent's.
    pub async fn answer_by_tap(
        &self,
        id: CardId,
        CardAnswer { answer: given, edited, extent }: CardAnswer,
        actor: Actor,
    ) -> Result<Card> {
        let tap = move |tx: &Tx<'_>| {
            if let Some(command) = edited.filter(|_| given == Answer::Accept) {
                cards::reword(tx, &id, &tasks::with_own_command(tx, cards::still_open(tx, &id)?.subject, &command)?)?;
            }
            answer(tx, &id, (given, extent), Channel::Tap, &actor)
        };
        self.after_any_forgetting(self.store.write(tap).await?).await
    }

    pub async fn answer_by_words(&self, given: SpokenAnswer, actor: Actor) -> Result<Card> {
        let card = self
            .store
            .write(move |tx| answer(tx, &given.card, (given.answer(), given.extent()), given.channel, &actor))
            .await?;
        self.after_any_forgetting(card).await
    }

    /// Nobody is told that something is forgotten before it is.
    async fn after_any_forgetting(&self, card: Card) -> Result<Card> {
        if matches!(card.subject, Subject::Edit { edit: Edit::Forget { .. } | Edit::ForgetWords { .. }, .. }) {
            self.forgetting.finish_forgetting().await?;
        }
        Ok(card)
    }

    /// Closes the cards whose time is up, and returns when the next is due. What a note proposed is not lost.
    pub(crate) async fn expire_cards(&self) -> Result<Option<Timestamp>> {
        let expire = |tx: &Tx<'_>| {
            for card in cards::expire(tx, |_| true)? {
                if let Subject::Note { entries, .. } = card.subject {
                    editing::keep_unconfirmed(tx, entries)?;
                }
            }
            Ok(cards::open(tx)?.iter().filter_map(Card::expires_at).min())
        };
        self.store.write(expire).await
    }
}

/// Answers a card, and hands it to the subject that it concerns.
fn answer(
    tx: &Tx<'_>,
    id: &CardId,
    (answer, extent): (Answer, Extent),
    channel: Channel,
    actor: &Actor,
) -> Result<Card> {
    let card = cards::answer(tx, id, answer, channel, actor)?;
    if answer == Answer::Accept && extent != Extent::Once {
        tasks::widen(tx, &card, extent, actor)?;
    }
    let redeem = || cards::redeem(tx, id, &card.subject);
    match (&card.subject, answer) {
        // The receipt is spent when the agent asks again.
        (Subject::Approval { task, .. }, _) => tasks::request_answered(tx, task, &card, answer, actor)?,
        (_, Answer::Reject) => {}
        // The receipt is spent on the pack, or by the next identical ask.
        (Subject::ReadBack { .. } | Subject::Ask(_) | Subject::Merge { .. }, _) => {}
        (Subject::Note { entries, .. }, _) => redeem().and_then(|()| editing::accept_entries(tx, entries, actor))?,
        (Subject::Edit { edit, .. }, _) => redeem().and_then(|()| editing::carry_out(tx, edit, actor))?,
        (Subject::Pack { pack }, _) => redeem().and_then(|()| tasks::create(tx, id, pack, actor).map(drop))?,
        (Subject::Hold { task, hold, .. }, _) => redeem().and_then(|()| tasks::hold_accepted(tx, task, hold, actor))?,
        (Subject::Order { task, order, .. }, _) => {
            redeem().and_then(|()| tasks::carry_out(tx, task, order, actor).map(drop))?
        }
        (Subject::Quiet { minutes }, _) => redeem().and_then(|()| callbacks::hold(tx, *minutes))?,
    }
    Ok(card)
}
