//! From what was said to ledger entries: one for each item, with its owner, due date and Focus item.

mod lists;

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use wilco_daemon::{memory::kind_of, spoken::share_of_words};
use wilco_model::{About, Patch, ProjectId, RecordId, Source};

pub use self::lists::{Item, Note, Wording, joined, without};
use crate::words::{self, Bilingual, capitalised};

#[derive(Deserialize)]
pub struct EntryWords {
    always_between: String,
    between: String,
    ends_a_list: String,
    asks_for_a_note: String,
    a_statement: String,
    and: String,
    someone_elses: Vec<String>,
    wilcos: String,
    under_focus: String,
    personal: String,
    negation: String,
    remember: String,
}

#[derive(Deserialize)]
struct Words {
    entries: EntryWords,
}

static WORDS: Bilingual<Words> = LazyLock::new(words::load);

struct Rules {
    always_between: Regex,
    between: Regex,
    ends_a_list: Regex,
    asks_for_a_note: Regex,
    a_statement: Regex,
    someone_elses: Vec<Regex>,
    wilcos: Regex,
    under_focus: Regex,
    personal: Regex,
    negation: Regex,
    remember: Regex,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let (rule, both) =
        (|text: &str| wilco_redact::pattern(&format!("(?i){text}")), [&WORDS[0].entries, &WORDS[1].entries]);
    let either = |pick: fn(&EntryWords) -> &str| rule(&both.map(pick).join("|"));
    Rules {
        always_between: either(|words| &words.always_between),
        between: either(|words| &words.between),
        ends_a_list: either(|words| &words.ends_a_list),
        asks_for_a_note: either(|words| &words.asks_for_a_note),
        a_statement: either(|words| &words.a_statement),
        someone_elses: both.iter().flat_map(|words| &words.someone_elses).map(|text| rule(text)).collect(),
        wilcos: either(|words| &words.wilcos),
        personal: either(|words| &words.personal),
        negation: either(|words| &words.negation),
        remember: either(|words| &words.remember),
        under_focus: either(|words| &words.under_focus),
    }
});

pub fn warm() {
    LazyLock::force(&RULES);
}

pub fn is_personal(text: &str) -> bool {
    RULES.personal.is_match(text)
}

pub fn asks_to_remember(text: &str) -> bool {
    RULES.remember.is_match(text) && negations(text) == 0
}

pub fn negations(text: &str) -> usize {
    RULES.negation.find_iter(text).count()
}

/// Whether a model's text is what the user said in one of these turns, and not its opposite.
pub fn are_own_words(text: &str, turns: &[String]) -> bool {
    const LEAST_SHARE: f64 = 0.75;
    turns.iter().any(|said| share_of_words(text, said) >= LEAST_SHARE && negations(text) == negations(said))
}

#[derive(Default)]
pub struct Entries {
    pub fields: Vec<Patch>,
    pub doubtful_date: bool,
}

pub fn fields(value: Value) -> Patch {
    if let Value::Object(fields) = value { fields } else { Patch::new() }
}

/// What a turn's entries have in common.
pub struct Circumstances<'a> {
    /// The one that the user has chosen on screen.
    pub focus: Option<&'a RecordId>,
    pub project: Option<&'a ProjectId>,
    pub source: Source,
}

fn waiting_on(item: &str) -> Option<&str> {
    let who = RULES.someone_elses.iter().find_map(|rule| Some(rule.captures(item)?.get(1)?.as_str().trim()));
    who.filter(|who| who.contains(' ') || !is_personal(who) && !who.eq_ignore_ascii_case("we"))
}

impl Entries {
    pub fn of(note: &Note, around: &Circumstances<'_>) -> Self {
        let entry = |Item { text, when }: &Item| {
            let title = capitalised(text);
            if kind_of(text) == About::Decision && when.due.is_none() && RULES.a_statement.is_match(text) {
                return fields(
                    json!({"kind": "memory", "text": title, "about": About::Decision, "project": around.project, "source": around.source}),
                );
            }
            let owner = match waiting_on(text) {
                Some(_) => "other",
                None if RULES.wilcos.is_match(text) => "wilco",
                None => "you",
            };
            let focus = note.focus.as_ref().or(around.focus);
            let mut entry = fields(
                json!({"kind": "obligation", "title": title, "owner": owner, "waiting_on": waiting_on(text), "focus": focus}),
            );
            entry.extend(when.fields());
            entry
        };
        Self {
            fields: note.items.iter().map(entry).collect(),
            doubtful_date: note.items.iter().any(|item| item.when.doubtful),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(said: &str) -> Entries {
        let now = "2027-01-27T15:00Z".parse::<jiff::Timestamp>().unwrap().to_zoned_datetime(jiff::tz::TimeZone::UTC);
        let (focus, project) = ("f".into(), "p".into());
        let note = Note::of(said, Wording::Whole(0..said.len(), None), &now, [].into_iter());
        Entries::of(&note, &Circumstances { focus: Some(&focus), project: Some(&project), source: Source::default() })
    }

    #[test]
    fn a_promise_stays_the_users_to_do_and_a_negation_is_not_their_word() {
        for said in [
            "I promised Sam the report",
            "We decided to meet on Monday",
            "Dinner, going with Sam",
            "Tell Sam we decided on Rust",
        ] {
            assert_eq!(entries(said).fields[0]["owner"], "you", "{said}");
        }
        let said = ["I do not allow the agent to push".to_owned()];
        assert!(
            are_own_words("I don't allow the agent to push", &said)
                && !are_own_words("I allow the agent to push", &said)
        );
    }

    #[test]
    fn each_item_gets_its_owner_and_date_and_a_decision_goes_to_memory() {
        let said =
            "Sam owes me the contract by next Friday; you should draft a reply; we decided to use SQLite; 等小王回复";
        let Entries { fields, doubtful_date } = entries(said);
        let found: Vec<_> =
            fields.iter().map(|f| json!([f["kind"], f.get("owner"), f.get("waiting_on"), f.get("due")])).collect();
        let expected = json!([
            ["obligation", "other", "Sam", "2027-02-05"],
            ["obligation", "wilco", null, null],
            ["memory", null, null, null],
            ["obligation", "other", "小王", null],
        ]);
        assert_eq!((json!(found), doubtful_date), (expected, true));
    }
}
