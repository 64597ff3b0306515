//! The four zones. They are computed from obligations, tasks and open cards, and never stored.

use jiff::Timestamp;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::{Card, Language, Matter, Subject, TaskId, Terminal, TerminalState, word_for};

use crate::{
    ErrorKind, Result, cards,
    clock::local,
    ledger::{self, ItemKind, Placed, TodayItem, Zone},
    spoken::detail,
    store::Tx,
    tasks,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Today {
    /// Waiting for your sign-off, answer or review.
    pub orange: Vec<TodayItem>,
    /// Yours to do.
    pub blue: Vec<TodayItem>,
    /// Wilco or an agent is on it.
    pub green: Vec<TodayItem>,
    /// Waiting on someone else.
    pub gray: Vec<TodayItem>,
}

impl Today {
    /// A terminal that has a card is there as that card.
    pub(crate) fn with_terminals(mut self, terminals: Vec<Terminal>, cards: &[Card], language: Language) -> Self {
        for terminal in terminals {
            let is_its = |card: &&Card| card.subject.terminal().is_some_and(|it| it.from.id == terminal.name.id);
            let card = cards.iter().find(is_its);
            if let Some(item) = self.orange.iter_mut().find(|item| card.is_some_and(|card| *card.id == *item.id)) {
                item.terminal = Some(terminal);
                continue;
            }
            let zone = match terminal.state {
                TerminalState::Waiting => &mut self.orange,
                TerminalState::Finished => &mut self.blue,
                TerminalState::Working => &mut self.green,
            };
            zone.push(TodayItem {
                id: terminal.name.id.to_string(),
                kind: ItemKind::Terminal,
                title: terminal.asked.clone().unwrap_or_else(|| terminal.name.to_string()),
                detail: Some(detail(
                    language,
                    &format!("terminal_{}", word_for(&terminal.state)),
                    &[&terminal.name.to_string()],
                )),
                created_at: terminal.updated_at,
                terminal: Some(terminal),
                ..TodayItem::default()
            });
        }
        self
    }
}

fn place_all(db: &Connection, now: Timestamp, language: Language) -> Result<Vec<Placed>> {
    let (cards, mut placed) = (cards::open(db)?, Vec::new());
    let say = |name: &str, values: &[&str]| detail(language, name, values);
    let on_a_card: Vec<TaskId> = cards.iter().filter_map(|card| card.subject.task().cloned()).collect();
    for card in cards {
        let detail = Some(match card.subject {
            Subject::Note { .. } => say("note", &[]),
            Subject::Edit { .. } => say("edit", &[]),
            Subject::ReadBack { brief } => say("read_back", &[&brief.project_name]),
            Subject::Quiet { .. } => say("quiet", &[]),
            Subject::Pack { pack } => say("pack", &[&pack.project_name]),
            Subject::Approval { project_name, .. } => say("approval", &[&project_name]),
            Subject::Ask(ask) => say("ask", &[&ask.capability, &ask.scope]),
            Subject::Hold { project_name, .. } => say("hold", &[&project_name]),
            Subject::Order { project_name, .. } => say("order", &[&project_name]),
            Subject::Project { .. } => say("project", &[]),
            Subject::Terminal(card) => {
                let what = match card.matter {
                    Matter::Permission { .. } => "permission",
                    Matter::Question(_) => "question",
                    Matter::Finished { .. } => "finished",
                    Matter::Notice { .. } => "notice",
                    Matter::Undelivered { .. } => "undelivered",
                    Matter::ReadBack { .. } => "order",
                };
                say(what, &[&card.from.to_string()])
            }
            Subject::Merge { .. } => continue,
        });
        let (id, title, created_at) = (card.id.to_string(), card.title, card.created_at);
        let item = TodayItem { id, kind: ItemKind::Card, title, detail, created_at, ..TodayItem::default() };
        placed.push((Zone::Orange, item, String::new()));
    }
    for task in tasks::most_pressing_first(db)? {
        let (zone, state) = match task.state.is_under_way() {
            true => (Zone::Green, word_for(&task.state)),
            // One decision is one item.
            false if on_a_card.contains(&task.id) => continue,
            false if task.kept => (Zone::Gray, "kept".into()),
            false => (Zone::Orange, word_for(&task.state)),
        };
        let (id, title, created_at) = (task.id.to_string(), task.pack.goal, task.created_at);
        let detail = Some(say(&state, &[&task.pack.project_name]));
        placed.push((
            zone,
            TodayItem { id, kind: ItemKind::Task, title, detail, created_at, ..TodayItem::default() },
            String::new(),
        ));
    }
    placed.extend(ledger::place(db, local(now).date(), language)?);
    placed.iter_mut().for_each(|(zone, _, stamp)| *stamp = format!("{zone:?} {stamp}"));
    Ok(placed)
}

pub(crate) fn compute(db: &Connection, now: Timestamp, language: Language) -> Result<Today> {
    let mut today = Today::default();
    let dismissals = ledger::dismissals(db)?;
    for (zone, item, stamp) in place_all(db, now, language)? {
        let items = match zone {
            Zone::Orange => &mut today.orange,
            Zone::Blue => &mut today.blue,
            Zone::Green => &mut today.green,
            Zone::Gray => &mut today.gray,
        };
        items.push(TodayItem { dismissed: dismissals.get(&item.id) == Some(&stamp), ..item });
    }
    Ok(today)
}

pub(crate) fn item(tx: &Tx<'_>, id: &str) -> Result<Placed> {
    let missing = || {
        ErrorKind::NotFound
            .because("There is no such open item. It may have been settled just now.")
            .with_command("wilco today")
    };
    place_all(tx, tx.now, Language::En)?.into_iter().find(|(_, item, _)| item.id == id).ok_or_else(missing)
}

pub(crate) fn dismiss(tx: &Tx<'_>, id: &str, dismissed: bool) -> Result<()> {
    match dismissed.then(|| item(tx, id)).transpose()? {
        None => ledger::bring_back(tx, id),
        Some((Zone::Green | Zone::Gray, _, stamp)) => ledger::dismiss(tx, id, &stamp),
        Some(_) => {
            Err(ErrorKind::Conflict.because("That is your move, so it cannot be dismissed. Resolve or defer it."))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use wilco_model::TaskState;

    use super::*;
    use crate::testing::{Scratch, fields, user};

    #[tokio::test]
    async fn details_are_worded_in_either_language() {
        let scratch = Scratch::new("");
        let owed = json!({"kind": "obligation", "title": "报价", "owner": "other", "waiting_on": "小王"});
        scratch.daemon.editor.add_records(vec![fields(owed)], user()).await.unwrap();
        assert_eq!(scratch.daemon.today_in(Language::Zh).await.unwrap().gray[0].detail.as_deref(), Some("在等小王"));
        let states = json!(schemars::schema_for!(TaskState)).to_string();
        let states = states.split('"').filter_map(|word| serde_json::from_value::<TaskState>(json!(word)).ok());
        let open = Vec::from_iter(states.filter(|state| !state.is_closed()));
        assert!(open.contains(&TaskState::Queued) && open.contains(&TaskState::CancelRequested));
        for state in open {
            let [english, chinese] = [Language::En, Language::Zh].map(|it| detail(it, &word_for(&state), &["shop"]));
            assert_eq!((english, chinese.starts_with("shop：")), (format!("shop: {}", state.in_words()), true));
        }
    }
}
