//! Everything that Wilco says in its own words. Numbers here come from the daemon, never from a model.

mod briefing;
mod cards;
mod catch_up;
mod doubts;
mod jobs;
mod records;
mod terminals;
mod times;

use std::{collections::BTreeMap, ops::RangeInclusive, sync::LazyLock};

use jiff::{Timestamp, ZonedDateTime, civil::Date, tz::TimeZone};
use serde::Deserialize;
use wilco_daemon::{
    ledger::{ItemKind, TodayItem},
    today::Today,
};
use wilco_model::{Language, Task, Terminal};
use wilco_redact::Redactor;

use self::{
    briefing::BriefingPhrases, doubts::DoubtPhrases, jobs::JobPhrases, records::RecordPhrases,
    terminals::TerminalPhrases,
};
pub use self::{
    briefing::{Briefing, CallText},
    catch_up::CatchUp,
};
use crate::{
    model::ModelError,
    understanding::{Missing, Remark},
    words::{self, Bilingual},
};

/// Longer lists go to the screen.
const MOST_ITEMS: usize = 3;
const MISHEARINGS_BEFORE_TYPING: u32 = 3;
const LONGEST_TITLE: usize = 100;
const LONGEST_READ_BACK: usize = 240;

#[derive(Deserialize)]
pub struct Phrases {
    separator: String,
    more: String,
    cut_short: String,
    confirm_hold: String,
    holding_calls: String,
    confirm_approval: String,
    confirm_host: String,
    allowed_for_the_task: String,
    allowed_for_the_project: String,
    unconfined: String,
    confirm_step: String,
    confirm_lapsed: String,
    confirm_your_step: String,
    confirm_wait: String,
    going_on_later: String,
    hold_needs_tap: String,
    going_on: String,
    pub(crate) left_waiting: String,
    needs_tap: String,
    approval_needs_tap: String,
    confirm_ask: String,
    confirm_described_ask: String,
    ask_needs_tap: String,
    ask_refused: String,
    noted: String,
    signed: String,
    allowed: String,
    pub(crate) dropped: String,
    refused: String,
    pub(crate) nothing_asked: String,
    pub(crate) ask_note: String,
    pub(crate) greeting: String,
    pub(crate) no_projects: String,
    pub(crate) no_model: String,
    model_failed: String,
    model_stalled: String,
    model_limited: String,
    model_voided: String,
    over_budget: String,
    pub(crate) holding: String,
    pub(crate) slow_holding: String,
    pub(crate) second_opinion: String,
    pub(crate) how_to_answer: String,
    pub(crate) undrafted: String,
    pub(crate) out_of_steps: String,
    pub(crate) rest_on_screen: String,
    pub(crate) reply_cut: String,
    secret_removed: String,
    pub(crate) nothing_changed: String,
    pub(crate) card_still_waits: String,
    pub(crate) no_estimate: String,
    fell_back: String,
    missed: String,
    offer_typing: String,
    corrected: String,
    pub(crate) nothing_to_repeat: String,
    today_empty: String,
    today_orange: String,
    today_blue: String,
    today_green: String,
    today_gray: String,
    pub(crate) no_tasks: String,
    pub(crate) nothing_approved: String,
    closing: String,
    closing_idle: String,
    closing_running: String,
    closing_waiting: String,
    closing_clear: String,
    confirm_changes: String,
    confirm_steer: String,
    confirm_approve: String,
    confirm_void: String,
    confirm_retry: String,
    passed_on: String,
    approved: String,
    voided: String,
    pub(crate) ask_changes: String,
    pub(crate) no_spoken_merge: String,
    pub(crate) ask_hold: String,
    pub(crate) card_on_screen: String,
    pub(crate) no_card: String,
    pub(crate) closed_words: String,
    confirm_hand_over: String,
    confirm_project: String,
    confirm_unchecked_project: String,
    project_needs_tap: String,
    project_added: String,
    pub(crate) ask_folder: String,
    pub(crate) not_from_a_device: String,
    pub(crate) ask_time: String,
    snoozed: String,
    left_open: String,
    no_to_do: String,
    no_task: String,
    no_such_thing: String,
    no_such_agent: String,
    nothing_waits: String,
    nothing_due: String,
    due_then: String,
    held: String,
    held_days: String,
    resumed: String,
}

#[derive(Deserialize)]
struct Words {
    phrases: Phrases,
    briefing: BriefingPhrases,
    records: RecordPhrases,
    jobs: JobPhrases,
    remarks: BTreeMap<Remark, String>,
    doubts: DoubtPhrases,
    terminals: TerminalPhrases,
}

static WORDS: Bilingual<Words> = LazyLock::new(words::load);

#[derive(Clone)]
pub struct Narrator {
    pub(crate) phrases: &'static Phrases,
    briefing: &'static BriefingPhrases,
    records: &'static RecordPhrases,
    pub(crate) jobs: &'static JobPhrases,
    remarks: &'static BTreeMap<Remark, String>,
    doubts: &'static DoubtPhrases,
    pub(crate) terminals: &'static TerminalPhrases,
    now: ZonedDateTime,
    language: Language,
    redactor: Redactor,
}

impl Narrator {
    pub(crate) fn new(language: Language, redactor: Redactor, now: ZonedDateTime) -> Self {
        let words = &WORDS[usize::from(language == Language::Zh)];
        Self {
            language,
            phrases: &words.phrases,
            briefing: &words.briefing,
            records: &words.records,
            jobs: &words.jobs,
            remarks: &words.remarks,
            doubts: &words.doubts,
            terminals: &words.terminals,
            now,
            redactor,
        }
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn fell_back(&self) -> String {
        self.phrases.fell_back.clone()
    }

    pub(crate) fn model_trouble(&self, error: &ModelError) -> &'static str {
        match error {
            ModelError::OverBudget(_) => &self.phrases.over_budget,
            _ if error.is_a_limit() => &self.phrases.model_limited,
            _ if error.is_a_stall() => &self.phrases.model_stalled,
            _ if error.was_voided() => &self.phrases.model_voided,
            _ => &self.phrases.model_failed,
        }
    }

    /// With no end, calls were resumed.
    pub fn held(&self, until: Option<Timestamp>) -> String {
        let Some(until) = until else { return self.phrases.resumed.clone() };
        let days = Timestamp::now().duration_until(until).as_hours() / 24;
        let time = on_the_clock(until);
        let phrase = if days == 0 { &self.phrases.held } else { &self.phrases.held_days };
        fill(phrase, &[("time", &time), ("date", &TimeZone::system().to_datetime(until).date().to_string())])
    }

    /// `in_a_row` counts this time too.
    pub(crate) fn misheard(&self, corrected_to: Option<&str>, in_a_row: u32) -> String {
        let p = self.phrases;
        let said = corrected_to.map_or_else(|| p.missed.clone(), |word| fill(&p.corrected, &[("word", word)]));
        if in_a_row >= MISHEARINGS_BEFORE_TYPING { format!("{said} {}", p.offer_typing) } else { said }
    }

    /// Closing words always carry the status.
    pub fn closing(&self, today: &Today, asked: bool) -> String {
        let p = self.phrases;
        let (running, waiting) = (today.green.iter().any(|item| item.kind == ItemKind::Task), !today.orange.is_empty());
        let parts = [
            (asked, &p.closing),
            (!asked, &p.closing_idle),
            (running, &p.closing_running),
            (waiting, &p.closing_waiting),
            (!running && !waiting, &p.closing_clear),
        ];
        parts.iter().filter(|(applies, _)| *applies).map(|(_, part)| part.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn remark(&self, remark: Remark) -> &'static str {
        &self.remarks[&remark]
    }

    /// `agents` are those that are set.
    pub(crate) fn missing(&self, missing: Missing, agents: &[String]) -> String {
        let p = self.phrases;
        match missing {
            Missing::ToDo => p.no_to_do.clone(),
            Missing::Task => p.no_task.clone(),
            Missing::Either => p.no_such_thing.clone(),
            Missing::Terminal => self.terminals.none.clone(),
            Missing::Agent => fill(&p.no_such_agent, &[("items", &self.list(agents.iter().map(String::as_str)))]),
        }
    }

    pub(crate) fn left_open(&self, title: Option<&str>) -> String {
        let named = |title| fill(&self.phrases.left_open, &[("text", shortened(title, LONGEST_TITLE))]);
        title.map_or_else(|| self.phrases.left_waiting.clone(), named)
    }

    pub(crate) fn needs_me(&self, today: Today, tasks: &[Task]) -> String {
        let waiting = Today { orange: today.orange, ..Today::default() };
        if waiting.orange.is_empty() { self.phrases.nothing_waits.clone() } else { self.today(&waiting, tasks) }
    }

    pub(crate) fn due_on(&self, days: &RangeInclusive<Date>, today: &Today) -> String {
        let is_due = |item: &&TodayItem| {
            let repeats_then =
                item.repeat.as_ref().zip(item.due).and_then(|(repeat, due)| repeat.first_from(due.max(*days.start())));
            item.due.into_iter().chain(repeats_then).any(|day| days.contains(&day))
        };
        let due = Vec::from_iter(
            [&today.orange, &today.blue, &today.green, &today.gray].into_iter().flatten().filter(is_due),
        );
        let items = self.list(due.iter().map(|item| self.as_due(item)));
        if due.is_empty() {
            self.phrases.nothing_due.clone()
        } else {
            fill(&self.phrases.due_then, &[("items", &items)])
        }
    }

    /// `tasks` give the states of those among the items.
    pub(crate) fn today(&self, today: &Today, tasks: &[Task]) -> String {
        let p = self.phrases;
        let zones = [
            (&p.today_orange, &today.orange),
            (&p.today_blue, &today.blue),
            (&p.today_green, &today.green),
            (&p.today_gray, &today.gray),
        ];
        let zones = zones.map(|(phrase, items)| (phrase, Vec::from_iter(items.iter().filter(|item| !item.dismissed))));
        let title = |item: &&TodayItem| match tasks.iter().find(|task| *task.id == *item.id) {
            Some(task) => self.with_its_state(task),
            None => item.terminal.as_ref().map_or_else(|| self.as_due(item), |terminal| self.terminal_state(terminal)),
        };
        let titles = |items: &[&TodayItem]| self.list(items.iter().map(title));
        let filled = zones.iter().filter(|(_, items)| !items.is_empty());
        let sentences: Vec<_> = filled.map(|(phrase, items)| fill(phrase, &[("items", &titles(items))])).collect();
        if sentences.is_empty() { p.today_empty.clone() } else { sentences.join(" ") }
    }

    pub(crate) fn status(&self, tasks: &[Task], terminals: &[Terminal]) -> String {
        let first = |all: Vec<String>| {
            let more = self.more(all.len()).map(|more| words::capitalised(&more) + ".");
            all.into_iter().take(MOST_ITEMS).chain(more)
        };
        let of_tasks = first(tasks.iter().map(|task| self.task(task)).collect());
        let sentences = Vec::from_iter(of_tasks.chain(first(terminals.iter().map(|it| self.terminal(it)).collect())));
        if sentences.is_empty() { self.phrases.no_tasks.clone() } else { sentences.join(" ") }
    }

    /// What is left out of something to be agreed to is said to be left out.
    fn read_back(&self, text: &str) -> String {
        self.read_back_within(text, LONGEST_READ_BACK)
    }

    fn read_back_within(&self, text: &str, limit: usize) -> String {
        match shortened(text, limit) {
            whole if whole == shortened(text, usize::MAX) => whole.to_owned(),
            start => fill(&self.phrases.cut_short, &[("start", start)]),
        }
    }

    fn list(&self, items: impl ExactSizeIterator<Item = impl Into<String>>) -> String {
        let more = self.more(items.len());
        items.take(MOST_ITEMS).map(Into::into).chain(more).collect::<Vec<_>>().join(&self.phrases.separator)
    }

    fn more(&self, total: usize) -> Option<String> {
        (total > MOST_ITEMS).then(|| fill(&self.phrases.more, &[("count", &(total - MOST_ITEMS).to_string())]))
    }
}

/// Cuts after a sentence if one ends late enough, and otherwise between words, so that the redactor never sees half a
/// secret. Drops the closing punctuation.
fn shortened(text: &str, limit: usize) -> &str {
    let mut breaks = text.char_indices().filter(|&(at, c)| at >= limit && (c.is_whitespace() || "，。".contains(c)));
    let between_words = breaks.find(|&(at, _)| !text[..at].ends_with(|c: char| c.is_ascii_digit()));
    let after_a_sentence = |at: usize| [". ", "。"].iter().filter_map(|end| text[..at].rfind(end)).max();
    let end = between_words.map(|(at, _)| after_a_sentence(at).filter(|end| *end > limit / 2).unwrap_or(at));
    text[..end.unwrap_or(text.len())].trim_end_matches(['.', '。', ',', ' '])
}

fn on_the_clock(moment: Timestamp) -> String {
    TimeZone::system().to_datetime(moment).strftime("%-H:%M").to_string()
}

/// One pass, so that braces in a value stay text.
fn fill(phrase: &str, values: &[(&str, &str)]) -> String {
    let value = |name| values.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| *value);
    phrase.split(['{', '}']).enumerate().map(|(i, part)| if i % 2 == 0 { part } else { value(part) }).collect()
}

#[cfg(test)]
mod tests {
    use wilco_daemon::cards::closed_answer;

    use super::*;

    pub fn narrator() -> Narrator {
        Narrator::new(
            Language::En,
            Redactor::default(),
            "2026-12-30T12:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(TimeZone::UTC),
        )
    }

    #[test]
    fn no_ending_of_a_question_is_itself_an_answer() {
        let files = [include_str!("../../words/en.toml"), include_str!("../../words/zh.toml")];
        let phrases =
            files.iter().flat_map(|file| file.lines()).filter_map(|line| line.split_once(" = \"")?.1.strip_suffix('"'));
        let questions: Vec<&str> =
            phrases.filter(|phrase| phrase.contains('{') && phrase.ends_with(['?', '？'])).collect();
        assert!(questions.len() > 30);
        for phrase in questions {
            assert!(phrase.char_indices().all(|(at, _)| closed_answer(&phrase[at..]).is_none()), "{phrase}");
        }
    }

    #[test]
    fn a_long_title_is_cut_after_a_sentence_where_it_can_be() {
        let goal = "Add a helper for keys. Tests and docs too, please.";
        assert_eq!(
            [30, 100, 10].map(|limit| shortened(goal, limit)),
            ["Add a helper for keys", &goal[..49], "Add a helper"]
        );
    }

    #[test]
    fn long_lists_go_to_the_screen() {
        let item = |title: &str| TodayItem { title: title.into(), ..TodayItem::default() };
        let today = Today { blue: ["A", "B", "C", "D", "E"].map(item).into(), ..Today::default() };
        assert_eq!(narrator().today(&today, &[]), "Yours to do: A; B; C; and 2 more on your screen.");
        assert_eq!(narrator().today(&Today::default(), &[]), "Nothing is on today.");
    }
}
