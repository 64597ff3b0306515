//! The conversation as the user knows it: their words, the tools that ran, and only what they heard.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wilco_daemon::{
    cards::closed_answer,
    memory::{Erasure, Said},
};
use wilco_model::{ProjectId, tokens};

use crate::{
    interview::Job,
    model::{Message, ToolCall},
};

/// Older exchanges are left to the daemon's copy.
pub const MOST_EXCHANGES: u32 = 40;
/// What a model is sent of earlier turns, in tokens, so that it fits a small window.
const MOST_SENT: usize = 4000;
/// Old exchanges leave so many at a time, since each time the start of the prompt changes a provider's cache is lost.
const LEAVE_TOGETHER: u32 = 8;
const MOST_QUOTED: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PastExchange {
    pub user: String,
    /// Each round of calls, with their results. These stay whether or not the reply was heard.
    pub tools: Vec<Vec<(ToolCall, String)>>,
    pub heard: String,
    /// The one that was in hand.
    pub project: Option<ProjectId>,
    /// The user's words named it.
    pub named: bool,
    /// They led to a card.
    pub recorded: bool,
    /// The version of the context that the model was given.
    pub context: Option<String>,
    /// The open interview, which is kept with the last exchange that changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<Job>,
}

#[derive(Default)]
pub struct History {
    exchanges: BTreeMap<u32, PastExchange>,
    /// Turns count from 1 on each connection, and a resumed session already has this many.
    resumed_at: u32,
    unsaved: BTreeSet<u32>,
    /// Those after this have not been offered for nomination.
    offered: u32,
    /// For a turn that may not be committed yet.
    context: Option<(u32, String)>,
}

impl History {
    pub fn resume(saved: Vec<(u32, Value)>) -> Self {
        let resumed_at = saved.last().map_or(0, |(number, _)| *number);
        let readable =
            saved.into_iter().filter_map(|(number, value)| Some((number, serde_json::from_value(value).ok()?)));
        Self { exchanges: readable.collect(), resumed_at, offered: resumed_at, ..Self::default() }
    }

    pub fn number(&self, turn: u32) -> u32 {
        self.resumed_at + turn
    }

    /// What the user said and then heard, oldest first.
    pub fn words(&self) -> Vec<(String, String)> {
        let spoken = self.exchanges.values().filter(|e| !e.user.is_empty() || !e.heard.is_empty());
        spoken.map(|e| (e.user.clone(), e.heard.clone())).collect()
    }

    pub fn last_project(&self) -> Option<ProjectId> {
        self.exchanges.values().rev().find_map(|exchange| exchange.project.clone())
    }

    pub fn job(&self) -> Option<Job> {
        self.exchanges.values().rev().find_map(|exchange| exchange.job.clone())
    }

    pub fn set_job(&mut self, job: Option<Job>) {
        self.unsaved
            .extend(self.exchanges.iter_mut().filter_map(|(number, exchange)| exchange.job.take().map(|_| *number)));
        if job.is_some() {
            self.edit(None).job = job;
        }
    }

    /// The oldest exchange that a model is sent with exchange `number`. The one just before it always is.
    fn first_sent(&self, number: u32) -> u32 {
        let size = |e: &PastExchange| {
            tokens(&e.user)
                + tokens(&e.heard)
                + e.tools.iter().flatten().map(|(_, result)| tokens(result)).sum::<usize>()
        };
        let mut total = 0;
        let too_old = self.exchanges.range(..number).rev().find(|(older, exchange)| {
            total += size(exchange);
            total > MOST_SENT || **older + MOST_EXCHANGES - LEAVE_TOGETHER < number
        });
        too_old.map_or(0, |(older, _)| (older + 1).next_multiple_of(LEAVE_TOGETHER).min(number - 1))
    }

    pub fn answered_with(&mut self, turn: u32, version: &str) {
        self.context = Some((self.number(turn), version.to_owned()));
    }

    /// The user's last turn before this one that was more than a yes or no.
    pub fn last_remark(&self, turn: u32) -> Option<(u32, String)> {
        let is_a_remark = |(_, exchange): &(&u32, &PastExchange)| {
            !exchange.user.is_empty() && closed_answer(&exchange.user).is_none()
        };
        let (number, exchange) = self.exchanges.range(..self.number(turn)).rev().find(is_a_remark)?;
        Some((number.saturating_sub(self.resumed_at), exchange.user.clone()))
    }

    /// The number of the last exchange before this turn in which the user said anything.
    pub fn last_turn_before(&self, turn: u32) -> u32 {
        let mut earlier = self.exchanges.range(..self.number(turn)).rev();
        earlier.find(|(_, exchange)| !exchange.user.is_empty()).map_or(0, |(number, _)| *number)
    }

    /// Whether the last thing heard before this turn held a question.
    pub fn follows_a_question(&self, turn: u32) -> bool {
        let mut earlier = self.exchanges.range(..self.number(turn)).rev();
        earlier
            .find(|(_, exchange)| !exchange.heard.is_empty())
            .is_some_and(|(_, exchange)| exchange.heard.contains(['?', '？']))
    }

    /// What made a card has been dealt with already.
    pub fn take_said(&mut self) -> Vec<Said> {
        let new = self.exchanges.range(self.offered + 1..).filter(|(_, exchange)| !exchange.recorded);
        let said = new
            .map(|(number, e)| Said { exchange: *number, text: e.user.clone(), project: e.project.clone() })
            .collect();
        self.offered = self.exchanges.last_key_value().map_or(self.offered, |(number, _)| *number);
        said
    }

    pub fn scrub(&mut self, session: &str, erasure: &Erasure) {
        for (number, exchange) in &mut self.exchanges {
            let mut value = serde_json::json!(exchange);
            if erasure.scrub_exchange(session, *number, &mut value) {
                *exchange = serde_json::from_value(value).unwrap_or_default();
            }
        }
    }

    /// With no turn, the latest exchange: what Wilco says unprompted follows it.
    pub fn edit(&mut self, turn: Option<u32>) -> &mut PastExchange {
        let latest = self.exchanges.last_key_value().map_or(0, |(number, _)| *number);
        let number = turn.map_or(latest, |turn| self.resumed_at + turn);
        self.exchanges.retain(|&kept, _| kept + MOST_EXCHANGES > number);
        self.unsaved.insert(number);
        let exchange = self.exchanges.entry(number).or_default();
        exchange.context =
            self.context.take_if(|(asked, _)| *asked == number).map(|(_, version)| version).or(exchange.context.take());
        exchange
    }

    /// Whether the user's last few turns before `turn` held these words.
    pub fn user_recently_said(&self, turn: u32, words: &str) -> bool {
        let mut recent = self.exchanges.range(..self.resumed_at + turn).rev().take(3);
        recent.any(|(_, exchange)| exchange.user.to_lowercase().contains(&words.to_lowercase()))
    }

    /// What the user has said to the model since a card last closed a subject, oldest first.
    pub fn words_on_this_subject(&self) -> Vec<String> {
        let mut newest_first = self.exchanges.values().rev();
        let since = newest_first.next().into_iter().chain(newest_first.take_while(|exchange| !exchange.recorded));
        let said = since.map(|exchange| exchange.user.clone()).filter(|text| !text.is_empty());
        let mut words: Vec<String> = said.take(MOST_QUOTED).collect();
        words.reverse();
        words
    }

    pub fn take_unsaved(&mut self) -> Vec<(u32, Value)> {
        let numbers = std::mem::take(&mut self.unsaved).into_iter();
        numbers.filter_map(|number| Some((number, serde_json::to_value(self.exchanges.get(&number)?).ok()?))).collect()
    }

    /// The messages for answering `turn`, whose words may not be committed yet.
    ///
    /// What was said with another project in hand is left out, but for the user's own general remarks. The context goes
    /// with the last turn, so that all before it stays the same for a provider's cache.
    pub fn messages(&self, turn: u32, text: &str, project: Option<&ProjectId>, context: &str) -> Vec<Message> {
        let number = self.resumed_at + turn;
        let tools = self.exchanges.get(&number).map(|exchange| exchange.tools.clone()).unwrap_or_default();
        let user = if context.is_empty() {
            text.to_owned()
        } else {
            format!("<context>\n{}</context>\n\n{text}", context.replace("</", "< /"))
        };
        let (current, mut messages) = (PastExchange { user, tools, ..PastExchange::default() }, Vec::new());
        let is_foreign = |exchange: &PastExchange| exchange.project.is_some() && exchange.project.as_ref() != project;
        let shown = self
            .exchanges
            .range(self.first_sent(number)..number)
            .map(|(_, e)| e)
            .filter(|e| !is_foreign(e) || !(e.named || e.recorded));
        for exchange @ PastExchange { user, tools, heard, .. } in shown.chain([&current]) {
            match messages.last_mut() {
                _ if user.is_empty() => {}
                // Some chat templates refuse two user messages in a row.
                Some(Message::User(content)) => content.extend(["\n", user]),
                _ => messages.push(Message::User(user.clone())),
            }
            if is_foreign(exchange) {
                continue;
            }
            messages.extend(tools.iter().cloned().map(Message::Calls));
            // Nor do they take a conversation that the assistant opens.
            if !heard.is_empty() && !messages.is_empty() {
                messages.push(Message::Assistant(heard.clone()));
            }
        }
        messages
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_heard_is_sent_and_a_resumed_session_goes_on() {
        let mut history = History::default();
        *history.edit(Some(1)) = PastExchange { user: "One".into(), heard: "Alpha.".into(), ..PastExchange::default() };
        history.edit(Some(2)).user = "Two".into();
        let resumed = History::resume(history.take_unsaved());
        let expected =
            [Message::User("One".into()), Message::Assistant("Alpha.".into()), Message::User("Two\nThree".into())];
        assert_eq!(history.messages(3, "Three", None, ""), expected);
        assert_eq!(resumed.messages(1, "Three", None, ""), expected);
    }

    #[test]
    fn the_start_of_a_long_conversation_seldom_changes() {
        for (reply, most_changes) in [("Yes.".to_owned(), 12), ("word ".repeat(200), 15)] {
            let (mut history, mut before, mut changes) = (History::default(), Vec::new(), 0);
            for turn in 1..=100 {
                let sent = history.messages(turn, &turn.to_string(), None, "");
                assert!(format!("{sent:?}").len() < 5 * MOST_SENT && sent.len() >= 3.min(turn as usize));
                changes += usize::from(!sent.starts_with(&before));
                *history.edit(Some(turn)) =
                    PastExchange { user: turn.to_string(), heard: reply.clone(), ..PastExchange::default() };
                before = sent;
            }
            assert!(changes <= most_changes, "{changes}");
        }
    }

    #[test]
    fn a_long_call_keeps_a_bounded_history() {
        let mut history = History::default();
        (1..=500).for_each(|turn| history.edit(Some(turn)).user = "Again".into());
        assert_eq!(history.exchanges.len(), MOST_EXCHANGES as usize);
    }
}
