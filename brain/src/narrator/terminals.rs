//! What Wilco says of agents in the user's own terminals. It always says which one first.

use jiff::Timestamp;
use serde::Deserialize;
use wilco_model::{Answer, Matter, Terminal, TerminalCard, TerminalName, TerminalQuestion, TerminalState};

use super::{LONGEST_TITLE, Narrator, cards::is_sayable, fill, shortened};

/// A longer instruction cannot be checked by ear.
const LONGEST_SPOKEN_REPLY: usize = 500;

#[derive(Deserialize)]
pub struct TerminalPhrases {
    name: String,
    numbered: String,
    runs: String,
    writes: String,
    needs_tap: String,
    waits_there: String,
    asks: String,
    choices: String,
    ask_answer: String,
    finished: String,
    pub ask_next: String,
    notice: String,
    undelivered: String,
    confirm: String,
    passed_on: String,
    passed_on_later: String,
    left_to_it: String,
    graded: String,
    push_question: String,
    push_finished: String,
    push_notice: String,
    working: String,
    waiting: String,
    idle: String,
    state: String,
    state_with_prompt: String,
    pub none: String,
    away: String,
    away_but_quiet: String,
    back: String,
}

impl Narrator {
    pub(crate) fn terminal_name(&self, TerminalName { agent, project, number, .. }: &TerminalName) -> String {
        let phrase = if *number == 1 { &self.terminals.name } else { &self.terminals.numbered };
        fill(phrase, &[("agent", agent), ("project", project), ("number", &number.to_string())])
    }

    fn of_terminal(&self, phrase: &str, name: &TerminalName, text: &str) -> String {
        fill(phrase, &[("name", &self.terminal_name(name)), ("text", text)]).trim().to_owned()
    }

    /// The words that a yes can answer, if there are any, and what is said otherwise.
    pub(super) fn put_terminal_card(&self, card: &TerminalCard) -> (Option<String>, String) {
        let (p, say) = (self.terminals, |phrase: &str, text: &str| self.of_terminal(phrase, &card.from, text));
        let asking = |told: String, question: &str| match told.ends_with(['?', '？']) {
            true => told,
            false => format!("{told} {question}"),
        };
        match &card.matter {
            _ if card.only_in_the_terminal => (None, say(&p.waits_there, "")),
            Matter::Permission { action, file, .. } => {
                let (phrase, text) = file.as_ref().map_or((&p.runs, action), |file| (&p.writes, file));
                (is_sayable(&text.replace('_', " ")).then(|| say(phrase, text)), say(&p.needs_tap, ""))
            }
            Matter::Question(TerminalQuestion { text, options }) => {
                let (said, is_whole) = self.gist_of_a_question(text);
                let choices =
                    fill(&p.choices, &[("text", &self.list(options.iter().map(|it| shortened(it, LONGEST_TITLE))))]);
                let more =
                    [(!is_whole).then_some(&self.phrases.rest_on_screen), (!options.is_empty()).then_some(&choices)];
                let told = more.into_iter().flatten().fold(say(&p.asks, &said), |told, more| format!("{told} {more}"));
                (None, asking(told, &p.ask_answer))
            }
            Matter::Finished { text } => (None, asking(say(&p.finished, text), &p.ask_next)),
            Matter::Notice { text } => (None, say(&p.notice, &self.read_back(text))),
            Matter::Undelivered { .. } => (None, say(&p.undelivered, "")),
            Matter::ReadBack { text, .. } => {
                let spoken = (text.len() <= LONGEST_SPOKEN_REPLY).then(|| say(&p.confirm, shortened(text, usize::MAX)));
                (spoken, self.phrases.needs_tap.clone())
            }
        }
    }

    pub(crate) fn terminal_answered(&self, card: &TerminalCard, answer: Answer, is_queued: bool) -> String {
        let (p, say) = (self.terminals, |phrase: &str| self.of_terminal(phrase, &card.from, ""));
        match (&card.matter, answer) {
            (_, Answer::Reject) if card.only_in_the_terminal => p.left_to_it.clone(),
            (Matter::Permission { .. }, Answer::Accept) => self.phrases.allowed.clone(),
            (Matter::Permission { .. }, Answer::Reject) => self.phrases.refused.clone(),
            (Matter::Question(_), Answer::Reject) => p.left_to_it.clone(),
            (Matter::ReadBack { .. }, Answer::Reject) => self.phrases.dropped.clone(),
            (Matter::ReadBack { answers: None, .. }, _) if is_queued => say(&p.passed_on_later),
            (Matter::ReadBack { .. }, _) => say(&p.passed_on),
            _ if card.reply.is_some() => say(&p.passed_on),
            _ => self.phrases.left_waiting.clone(),
        }
    }

    pub(super) fn explain_permission(&self, grade: &str, reason: &str) -> String {
        fill(&self.terminals.graded, &[("grade", grade), ("text", &self.read_back(reason))])
    }

    /// With none of the agent's words, so that it is fit for a push.
    pub(super) fn terminal_headline(&self, card: &TerminalCard) -> String {
        let p = self.terminals;
        let phrase = match card.matter {
            _ if card.only_in_the_terminal => &p.waits_there,
            Matter::Permission { .. } | Matter::ReadBack { .. } => &p.needs_tap,
            Matter::Question(_) => &p.push_question,
            Matter::Finished { .. } => &p.push_finished,
            Matter::Notice { .. } => &p.push_notice,
            Matter::Undelivered { .. } => &p.undelivered,
        };
        self.of_terminal(phrase, &card.from, "")
    }

    /// With no full stop.
    pub(super) fn terminal_state(&self, terminal: &Terminal) -> String {
        let phrase = match terminal.state {
            TerminalState::Working => &self.terminals.working,
            TerminalState::Waiting => &self.terminals.waiting,
            TerminalState::Finished => &self.terminals.idle,
        };
        self.of_terminal(phrase, &terminal.name, "")
    }

    pub(super) fn terminal(&self, terminal: &Terminal) -> String {
        let asked = terminal.asked.as_deref().map(|asked| shortened(asked, LONGEST_TITLE).trim_end_matches(['?', '…']));
        let phrase = if asked.is_some() { &self.terminals.state_with_prompt } else { &self.terminals.state };
        fill(phrase, &[("state", &self.terminal_state(terminal)), ("text", asked.unwrap_or_default())])
    }

    /// No call is promised that quiet hours would hold back.
    pub fn away(&self, is_away: bool, quiet_until: Option<Timestamp>) -> String {
        match (is_away, quiet_until) {
            (true, Some(until)) => fill(&self.terminals.away_but_quiet, &[("time", &super::on_the_clock(until))]),
            (true, None) => self.terminals.away.clone(),
            (false, _) => self.terminals.back.clone(),
        }
    }
}
