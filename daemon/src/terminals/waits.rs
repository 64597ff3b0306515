//! A hook or an MCP server waits for the user's answer, a short while at a time.

use std::time::Duration;

use serde_json::json;
use wilco_model::{CardOutcome, Matter, TerminalVerdict, Topic, short_digest};

use super::{
    Terminals,
    open::{Asker, Awaited, Open, Sent, Session, Wait},
    wording::headline,
};
use crate::{
    Result,
    audit::{self, Actor},
    cards,
    store::Tx,
};

/// Under the time that the strictest MCP client gives a tool.
const LONGEST_WAIT: Duration = Duration::from_secs(50);

/// Dropped before its time, it shows that the asker has gone.
struct Asking(Option<(Terminals, String)>);

impl Drop for Asking {
    fn drop(&mut self) {
        if let Some(((terminals, id), runtime)) = self.0.take().zip(tokio::runtime::Handle::try_current().ok()) {
            runtime.spawn(async move { terminals.abandon(id).await });
        }
    }
}

impl Terminals {
    /// The verdict is still pending if there is none within `patience`. Each verdict is given once.
    pub async fn wait(&self, id: String, patience: Duration) -> Result<TerminalVerdict> {
        let mut asking = Asking(Some((self.clone(), id.clone())));
        let mut changes = self.store.changes(&[Topic::Cards, Topic::Terminals]);
        let (end, mut is_last) = (tokio::time::Instant::now() + patience.min(LONGEST_WAIT), patience.is_zero());
        loop {
            let id = id.clone();
            let verdict = self.change(move |tx, open, _| open.verdict(tx, &id, is_last)).await;
            if is_last || !matches!(verdict, Ok(TerminalVerdict::Pending { .. })) {
                asking.0 = None;
                return verdict;
            }
            is_last = tokio::time::timeout_at(end, changes.next()).await.is_err();
        }
    }

    /// Takes back what was asked, if it is still open.
    pub async fn abandon(&self, id: String) -> Result<()> {
        self.change(move |tx, open, _| open.abandon(tx, &id)).await
    }
}

impl Open {
    fn waiting(&mut self, id: &str) -> Option<(&mut Session, usize)> {
        self.sessions.iter_mut().find_map(|it| it.waits.iter().position(|wait| wait.id == id).map(|at| (it, at)))
    }

    /// The agent ends a hook when the user says no or interrupts it, and that ends the turn.
    fn abandon(&mut self, tx: &Tx<'_>, id: &str) -> Result<()> {
        let Some((session, at)) = self.waiting(id) else { return Ok(()) };
        let is_a_hook =
            session.waits[at].prompt().is_some_and(|prompt| prompt.asker != Asker::Mcp && !prompt.by_a_subagent);
        if is_a_hook {
            session.set_working(tx, false);
            session.is_remote = false;
        }
        session.release(tx, |wait| wait.id == id)
    }

    fn verdict(&mut self, tx: &Tx<'_>, id: &str, is_leaving: bool) -> Result<TerminalVerdict> {
        let Some((session, at)) = self.waiting(id) else { return Ok(TerminalVerdict::Nothing) };
        session.waits[at].left_at = is_leaving.then_some(tx.now);
        let verdict = match &session.waits[at].awaited {
            Awaited::Prompt(_) => session.answer_to(tx, at)?,
            Awaited::HeldInstruction => session.hand_over(tx, None)?.map(|text| TerminalVerdict::Instruction { text }),
            Awaited::Instruction if session.waits.iter().any(|it| it.awaited == Awaited::HeldInstruction) => None,
            Awaited::Instruction => {
                session.hand_over(tx, Some(tx.now))?.map(|text| TerminalVerdict::Instruction { text })
            }
        };
        if verdict.is_some() {
            session.release(tx, |wait| wait.id == id)?;
        }
        Ok(verdict.unwrap_or(TerminalVerdict::Pending { id: id.to_owned() }))
    }
}

impl Session {
    /// None while one of its cards is open and none was refused. A yes is given only against its receipt.
    fn answer_to(&self, tx: &Tx<'_>, at: usize) -> Result<Option<TerminalVerdict>> {
        let ids = self.waits.get(at).and_then(Wait::prompt).into_iter().flat_map(|prompt| &prompt.cards);
        let found = ids.map(|id| cards::find(tx, id)).collect::<Result<Vec<_>>>()?;
        let refusal = found.iter().filter_map(|(_, outcome)| *outcome).find(|it| *it != CardOutcome::Accepted);
        let verdict = match refusal {
            Some(CardOutcome::Rejected) => TerminalVerdict::Deny,
            Some(_) => return Ok(Some(TerminalVerdict::Nothing)),
            None if found.iter().any(|(_, outcome)| outcome.is_none()) => return Ok(None),
            None => {
                found.iter().try_for_each(|(card, _)| cards::redeem(tx, &card.id, &card.subject))?;
                let replies = found.iter().map(|(card, _)| card.subject.terminal()?.reply.clone());
                replies
                    .collect::<Option<_>>()
                    .map_or(TerminalVerdict::Allow, |answers| TerminalVerdict::Answers { answers })
            }
        };
        let ids = Vec::from_iter(found.iter().map(|(card, _)| &card.id));
        let body = json!({"cards": ids, "verdict": json!(verdict)["verdict"]});
        audit::append(tx, audit::TASKS, &Actor::terminal(&self.name.id), "terminal_told", body)?;
        Ok(Some(verdict))
    }

    /// An agent may end its turn without asking again for an answer that was pending.
    pub(super) fn queue_uncollected_answers(&mut self, tx: &Tx<'_>) -> Result<()> {
        for at in 0..self.waits.len() {
            if let Some(prompt) = self.waits[at].prompt().filter(|prompt| prompt.asker == Asker::Mcp)
                && let Some(TerminalVerdict::Answers { answers }) = self.answer_to(tx, at)?
            {
                let question = cards::find(tx, &prompt.cards[0])?.0.title;
                self.queued.push(format!("You asked: {question} My answer: {}", answers.concat()));
            }
        }
        Ok(())
    }

    /// The instructions that wait for it, once its turn is over. They begin the next.
    pub(super) fn hand_over(&mut self, tx: &Tx<'_>, woke_at: Option<jiff::Timestamp>) -> Result<Option<String>> {
        if self.queued.is_empty() || self.working_since.is_some() {
            return Ok(None);
        }
        let text = self.queued.join("\n\n");
        let body = json!({"verdict": "instruction", "digest": short_digest(&text, 16)});
        audit::append(tx, audit::TASKS, &Actor::terminal(&self.name.id), "terminal_told", body)?;
        self.withdraw(tx, |matter| matches!(matter, Matter::Finished { .. }))?;
        self.queued.clear();
        self.sent = Some(Sent { text: text.clone(), woke_at });
        self.asked = Some(headline(&text));
        self.set_working(tx, true);
        Ok(Some(text))
    }
}
