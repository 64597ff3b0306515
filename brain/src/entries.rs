//! From what was said to ledger entries: one for each item, with its owner, due date and Focus item.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use wilco_daemon::{memory::kind_of, records::share_of_words, spoken::due_date};
use wilco_model::{About, Patch, ProjectId, Record, RecordId, Source};
use wilco_redact::letters;

use crate::{
    reflexes::capitalised,
    words::{self, Bilingual},
};

#[derive(Deserialize)]
pub struct EntryWords {
    always_between: String,
    sometimes_between: String,
    begins_an_item: String,
    someone_elses: Vec<String>,
    wilcos: String,
    under_focus: String,
    hands_on: String,
    personal: String,
    negation: String,
    in_a_list: String,
    remember: String,
}

#[derive(Deserialize)]
struct Words {
    entries: EntryWords,
}

static WORDS: Bilingual<Words> = LazyLock::new(words::load);

struct Rules {
    always_between: Regex,
    sometimes_between: Regex,
    begins_an_item: Regex,
    someone_elses: Vec<Regex>,
    wilcos: Regex,
    under_focus: Regex,
    hands_on: Regex,
    personal: Regex,
    negation: Regex,
    in_a_list: Regex,
    remember: Regex,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let (rule, both) =
        (|text: &str| wilco_redact::pattern(&format!("(?i){text}")), [&WORDS[0].entries, &WORDS[1].entries]);
    let either = |pick: fn(&EntryWords) -> &str| rule(&both.map(pick).join("|"));
    Rules {
        always_between: either(|words| &words.always_between),
        sometimes_between: either(|words| &words.sometimes_between),
        begins_an_item: either(|words| &words.begins_an_item),
        someone_elses: both.iter().flat_map(|words| &words.someone_elses).map(|text| rule(text)).collect(),
        wilcos: either(|words| &words.wilcos),
        hands_on: either(|words| &words.hands_on),
        personal: either(|words| &words.personal),
        negation: either(|words| &words.negation),
        in_a_list: either(|words| &words.in_a_list),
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

/// For words that were asked for as a list: with three parts or more, each is an item.
pub fn as_a_list(text: &str) -> String {
    let parts: Vec<&str> = RULES.in_a_list.split(text).collect();
    if parts.len() > 2 { parts.join("; ") } else { text.to_owned() }
}

pub fn negations(text: &str) -> usize {
    RULES.negation.find_iter(text).count()
}

/// Whether a model's text is what the user said in one of these turns, and not its opposite.
pub fn are_own_words(text: &str, turns: &[String]) -> bool {
    const LEAST_SHARE: f64 = 0.75;
    turns.iter().any(|said| share_of_words(text, said) >= LEAST_SHARE && negations(text) == negations(said))
}

/// What a turn's entries have in common.
pub struct Circumstances<'a> {
    pub now: DateTime,
    /// Those that go on.
    pub focuses: &'a [Record],
    pub chosen_focus: Option<&'a RecordId>,
    pub project: Option<&'a ProjectId>,
    pub source: Source,
}

#[derive(Default)]
pub struct Entries {
    pub fields: Vec<Patch>,
    pub doubtful_date: bool,
}

pub fn fields(value: Value) -> Patch {
    if let Value::Object(fields) = value { fields } else { Patch::new() }
}

/// "And" parts two items only where a new one begins, so that bread and butter stay together.
fn items(text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    for part in RULES.always_between.split(text) {
        let mut start = 0;
        for gap in RULES.sometimes_between.find_iter(part) {
            let (before, after) = (&part[start..gap.start()], &part[gap.end()..]);
            let is_whole = before.trim().contains(|c: char| c == ' ' || !c.is_ascii());
            let begins =
                RULES.begins_an_item.is_match(after) || RULES.someone_elses.iter().any(|rule| rule.is_match(after));
            if is_whole
                && begins
                && !RULES.hands_on.is_match(before)
                && (RULES.begins_an_item.is_match(before) || !gap.as_str().trim().eq(","))
            {
                items.push(before);
                start = gap.end();
            }
        }
        items.push(&part[start..]);
    }
    items
        .into_iter()
        .map(|item| item.trim_matches([' ', ',', '，', '.', '。']))
        .filter(|item| !item.is_empty())
        .collect()
}

impl Entries {
    pub fn of(text: &str, around: &Circumstances<'_>) -> Self {
        let named = RULES.under_focus.captures(text).and_then(|found| {
            let name = found.iter().skip(1).flatten().next()?.as_str();
            Some((
                found.get(0)?.end(),
                &around.focuses.iter().find(|focus| letters(focus.body.title()) == letters(name))?.id,
            ))
        });
        let (text, focus) = named.map_or((text, around.chosen_focus), |(end, focus)| (&text[end..], Some(focus)));
        let mut entries = Self::default();
        for item in items(text) {
            let (title, due) = (capitalised(item), due_date(item, around.now));
            if kind_of(item) == About::Decision && due.is_none() && !RULES.begins_an_item.is_match(item) {
                let memory = json!({"kind": "memory", "text": title, "about": About::Decision, "project": around.project, "source": around.source});
                entries.fields.push(fields(memory));
                continue;
            }
            let waiting_on =
                RULES.someone_elses.iter().find_map(|rule| Some(rule.captures(item)?.get(1)?.as_str().trim()));
            let waiting_on =
                waiting_on.filter(|who| who.contains(' ') || !is_personal(who) && !who.eq_ignore_ascii_case("we"));
            let owner = match waiting_on {
                Some(_) => "other",
                None if RULES.wilcos.is_match(item) => "wilco",
                None => "you",
            };
            entries.doubtful_date |= due.as_ref().is_some_and(|due| due.doubtful);
            let due = due.map(|due| due.date);
            entries.fields.push(fields(json!({"kind": "obligation", "title": title, "owner": owner, "waiting_on": waiting_on, "due": due, "focus": focus})));
        }
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_is_parted_only_where_a_new_item_begins() {
        for (text, expected) in [
            ("Call Ada, buy stamps and renew the domain.", &["Call Ada", "buy stamps", "renew the domain"][..]),
            ("Buy bread and butter", &["Buy bread and butter"]),
            ("Ask Bob to review it and sign the contract", &["Ask Bob to review it and sign the contract"]),
            ("Write and send the report", &["Write and send the report"]),
            ("On Friday, call the dentist", &["On Friday, call the dentist"]),
            ("Stamps; the domain, and also milk", &["Stamps", "the domain", "milk"]),
            ("Pay the rent and I'm waiting for Sam to reply", &["Pay the rent", "I'm waiting for Sam to reply"]),
            ("明天买邮票，还有给牙医打电话", &["明天买邮票", "给牙医打电话"]),
        ] {
            assert_eq!(items(text), expected);
        }
    }

    #[test]
    fn a_promise_stays_the_users_to_do_and_a_negation_is_not_their_word() {
        let now = "2027-01-27T15:00".parse().unwrap();
        let around = Circumstances { now, focuses: &[], chosen_focus: None, project: None, source: Source::default() };
        for said in ["I promised Sam the report", "We decided to meet on Monday", "Dinner, going with Sam"] {
            assert_eq!(Entries::of(said, &around).fields[0]["owner"], "you", "{said}");
        }
        let said = ["I do not allow the agent to push".to_owned()];
        assert!(
            are_own_words("I don't allow the agent to push", &said)
                && !are_own_words("I allow the agent to push", &said)
        );
    }

    #[test]
    fn each_item_gets_its_owner_and_date_and_a_decision_goes_to_memory() {
        let now = "2027-01-27T15:00".parse().unwrap();
        let (focus, project) = ("f".into(), "p".into());
        let around = Circumstances {
            now,
            focuses: &[],
            chosen_focus: Some(&focus),
            project: Some(&project),
            source: Source::default(),
        };
        let said =
            "Sam owes me the contract by next Friday; you should draft a reply; we decided to use SQLite; 等小王回复";
        let Entries { fields, doubtful_date } = Entries::of(said, &around);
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
