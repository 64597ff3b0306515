//! What has happened since the user last talked, and what needs them.

mod table;

use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;
use wilco_model::{Card, Task, Terminal, TerminalState};

use crate::{
    Result, cards,
    clock::local,
    ledger::{self, TodayItem, Zone},
    projects,
    store::Tx,
    tasks,
};

/// Turns that are further apart belong to two talks.
const BETWEEN_TALKS: SignedDuration = SignedDuration::from_mins(20);
/// For a user who has never talked.
const USUAL_SPAN: SignedDuration = SignedDuration::from_hours(24);
const MOST_LOOKED_BACK: u32 = 100;

#[derive(Clone, Debug, Default)]
pub struct News {
    pub since: Timestamp,
    /// Those that wait for the user and have no card, the most pressing first.
    pub waiting: Vec<Task>,
    pub cards: Vec<Card>,
    /// The user's to-dos that are late or due today, the earliest first.
    pub due: Vec<TodayItem>,
    /// Delivered or voided since, the newest first.
    pub ended: Vec<Task>,
    pub under_way: Vec<Task>,
    /// Those that have no card.
    pub terminals: Vec<Terminal>,
}

impl News {
    /// How many things are the user's move.
    pub fn needs(&self) -> usize {
        self.waiting.len()
            + self.cards.len()
            + self.due.len()
            + self.terminals.iter().filter(|terminal| terminal.state == TerminalState::Waiting).count()
    }

    pub(crate) fn with_terminals(self, mut terminals: Vec<Terminal>) -> Self {
        let on_cards = Vec::from_iter(self.cards.iter().filter_map(|card| Some(&card.subject.terminal()?.from.id)));
        terminals.retain(|terminal| terminal.asked.is_some() || terminal.state == TerminalState::Waiting);
        terminals.retain(|terminal| !on_cards.contains(&&terminal.name.id));
        Self { terminals, ..self }
    }
}

fn end_of_the_last_talk(db: &Connection, now: Timestamp) -> Result<Option<Timestamp>> {
    let [latest, earlier] = table::turns(db)?;
    Ok(latest.filter(|at| now.duration_since(*at) > BETWEEN_TALKS).or(earlier))
}

pub(crate) fn talked(tx: &Tx<'_>) -> Result<()> {
    table::set_turns(tx, tx.now, end_of_the_last_talk(tx, tx.now)?)
}

pub(crate) fn news(db: &Connection, now: Timestamp) -> Result<News> {
    let (since, today, cards) =
        (end_of_the_last_talk(db, now)?.unwrap_or(now - USUAL_SPAN), local(now).date(), cards::open(db)?);
    let (under_way, mut waiting): (Vec<_>, Vec<_>) =
        tasks::most_pressing_first(db)?.into_iter().partition(|task| task.state.is_under_way());
    waiting.retain(|task| !task.kept && cards.iter().all(|card| card.subject.task() != Some(&task.id)));
    let mut ended = tasks::latest(db, MOST_LOOKED_BACK)?;
    // A trial task's project is removed as it ends.
    let projects = projects::all(db)?;
    let is_of_a_project = |task: &Task| projects.iter().any(|project| project.id == task.pack.project);
    ended.retain(|task| task.state.is_closed() && task.updated_at > since && is_of_a_project(task));
    let is_due = |(zone, item, _): &ledger::Placed| *zone <= Zone::Blue && item.due.is_some_and(|due| due <= today);
    let due = ledger::place(db, today, wilco_model::Language::En)?
        .into_iter()
        .filter(is_due)
        .map(|(_, item, _)| item)
        .collect();
    Ok(News { since, waiting, cards, due, ended, under_way, terminals: Vec::new() })
}

/// Once a day, and only if there is something from an earlier day, which the user may have lost sight of.
pub(crate) fn offer(tx: &Tx<'_>) -> Result<Option<News>> {
    let (news, today) = (news(tx, tx.now)?, local(tx.now).date());
    let begun = news.waiting.iter().chain(&news.ended).map(|task| task.created_at);
    let mut begun =
        begun.chain(news.cards.iter().map(|it| it.created_at)).chain(news.due.iter().map(|it| it.created_at));
    let has_some = begun.any(|at| local(at).date() < today);
    Ok((table::take_offer(tx, today)? && has_some).then_some(news))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::{Scratch, fields, user};

    #[tokio::test]
    async fn news_counts_from_the_talk_before_this_one_and_is_offered_once_a_day() {
        let scratch = Scratch::new("");
        let (daemon, first) = (&scratch.daemon, scratch.daemon.store.now());
        let to_do = json!({"kind": "obligation", "title": "Pay the rent", "due": "today"});
        daemon.editor.add_records(vec![fields(to_do)], user()).await.unwrap();
        daemon.talked().await.unwrap();
        assert!(daemon.offer_news().await.unwrap().is_none(), "nothing is from an earlier day");
        scratch.wait_hours(25);
        for _ in 0..2 {
            daemon.talked().await.unwrap();
            scratch.wait_seconds(60);
        }
        let offered = daemon.offer_news().await.unwrap().unwrap();
        assert_eq!((offered.since, offered.needs()), (first, 1));
        assert!(daemon.offer_news().await.unwrap().is_none());
    }
}
