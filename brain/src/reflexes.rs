//! Turns that code understands: instant, and never misread by a model.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use wilco_daemon::{cards::closed_answer, spoken};
use wilco_model::{Answer, Order};

use crate::words::{self, Bilingual};

#[derive(Debug, PartialEq)]
pub enum Reflex {
    /// Empty if the user has not said what yet.
    Note(String),
    Today,
    Status,
    WrapUp,
    Merged,
    Repeat,
    /// A yes or no that answered no card.
    Answer(Answer),
    /// A wish for a change, with its goal if that was given.
    Change(Option<String>),
    /// For so many minutes, if that was understood.
    HoldCalls(Option<f64>),
    ResumeCalls,
    Task(AboutTask),
}

#[derive(Debug, PartialEq)]
pub enum AboutTask {
    Tell(Layer),
    GotIt,
    Order(Order),
    Merge,
}

impl AboutTask {
    /// The same words could follow any remark.
    pub fn is_vague(&self) -> bool {
        matches!(self, Self::Tell(Layer::Walkthrough) | Self::GotIt | Self::Order(Order::Retry))
    }
}

const USUAL_HOLD_MINUTES: f64 = 60.0;

#[derive(Deserialize)]
pub struct Patterns {
    pub lead_in: String,
    note: String,
    today: String,
    status: String,
    wrap_up: String,
    merged: String,
    repeat: String,
    correction: String,
    bare_change: String,
    change: String,
    order: String,
    hold_calls: String,
    resume_calls: String,
    tell_more: String,
    decisions: String,
    got_it: String,
    needs_changes: String,
    tell_agent: String,
    approve: String,
    void: String,
    retry: String,
    merge: String,
}

#[derive(Deserialize)]
struct Words {
    reflexes: Patterns,
}

static WORDS: Bilingual<Words> = LazyLock::new(words::load);

type Make = fn(&str) -> Reflex;

/// The first rule that matches wins. Its capture is given to its function.
static RULES: LazyLock<Vec<(Regex, Make)>> = LazyLock::new(|| {
    const GAP: &str = r"[\s,.:;!?，。：；！？、…-]*";
    let rules = [&WORDS[0].reflexes, &WORDS[1].reflexes].into_iter().flat_map(|p| {
        let whole = |phrase: &str| format!("({phrase})(?:{GAP}please)?{GAP}");
        let rules: [(String, Make); 21] = [
            (format!("(?:{}){GAP}(.*?)[.。]?", p.note), |text| Reflex::Note(capitalised(text))),
            (format!("(.+?)[,.;，。]{GAP}(?:{}){GAP}", p.note), |text| Reflex::Note(capitalised(text))),
            (whole(&p.today), |_| Reflex::Today),
            (whole(&p.status), |_| Reflex::Status),
            (whole(&p.wrap_up), |_| Reflex::WrapUp),
            (whole(&p.merged), |_| Reflex::Merged),
            (whole(&p.repeat), |_| Reflex::Repeat),
            (format!("(?:{}){GAP}(.*?)(?:{GAP}please)?{GAP}", p.hold_calls), |length| {
                Reflex::HoldCalls(if length.is_empty() { Some(USUAL_HOLD_MINUTES) } else { spoken::minutes(length) })
            }),
            (whole(&p.resume_calls), |_| Reflex::ResumeCalls),
            (whole(&p.tell_more), |_| Reflex::Task(AboutTask::Tell(Layer::Walkthrough))),
            (whole(&p.decisions), |_| Reflex::Task(AboutTask::Tell(Layer::Decisions))),
            (whole(&p.got_it), |_| Reflex::Task(AboutTask::GotIt)),
            (whole(&p.merge), |_| Reflex::Task(AboutTask::Merge)),
            (whole(&p.approve), |_| order(Order::Approve { commit: None })),
            (whole(&p.void), |_| order(Order::Void)),
            (whole(&p.retry), |_| order(Order::Retry)),
            (format!("(?:{}){GAP}(.*)", p.needs_changes), |text| order(Order::Changes { text: capitalised(text) })),
            (format!("(?:{}){GAP}(.+)", p.tell_agent), |text| order(Order::Steer { text: capitalised(text) })),
            (format!("({}).*", p.bare_change), |_| Reflex::Change(None)),
            (format!("({})", p.order), |goal| Reflex::Change(Some(capitalised(goal)))),
            (format!("({}).*", p.change), |_| Reflex::Change(None)),
        ];
        rules.map(|(rule, make)| (format!("(?is)^{}{rule}$", p.lead_in), make))
    });
    rules.map(|(rule, make)| (wilco_redact::pattern(&rule), make)).collect()
});

fn order(order: Order) -> Reflex {
    Reflex::Task(AboutTask::Order(order))
}

static CORRECTIONS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let rule = |p: &Patterns| wilco_redact::pattern(&format!("(?i)^{}$", p.correction));
    [&WORDS[0].reflexes, &WORDS[1].reflexes].map(rule)
});

pub fn warm() {
    LazyLock::force(&RULES);
    LazyLock::force(&CORRECTIONS);
}

/// The two halves of "not X, it's Y".
pub fn correction(text: &str) -> Option<[String; 2]> {
    let text = text.trim().replace('’', "'");
    CORRECTIONS.iter().find_map(|rule| Some(rule.captures(&text)?.extract().1.map(|half| half.trim().to_owned())))
}

pub fn recognise(text: &str) -> Option<Reflex> {
    let text = text.trim().replace('’', "'");
    let by_rule = || RULES.iter().find_map(|(rule, make)| Some(make(rule.captures(&text)?.get(1)?.as_str())));
    closed_answer(&text).map(Reflex::Answer).or_else(by_rule)
}

/// Names such as `iOS` and `main.rs` keep their case.
pub fn capitalised(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or_default();
    match first_word.chars().next().filter(|_| first_word.chars().all(|c| c.is_ascii_lowercase())) {
        Some(first) => format!("{}{}", first.to_ascii_uppercase(), &text[1..]),
        None => text.to_owned(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Sentence,
    Walkthrough,
    Decisions,
}

#[cfg(test)]
mod tests {
    use super::{Reflex::*, *};

    #[test]
    fn everyday_turns_need_no_model() {
        let note = |text: &str| Note(text.into());
        for (text, expected) in [
            ("Note this for me, call the dentist on Friday.", note("Call the dentist on Friday")),
            ("OK, Wilco. Remind me to renew the domain", note("Renew the domain")),
            ("The disk is nearly full. Jot that down.", note("The disk is nearly full")),
            ("note: main.rs needs a split", note("main.rs needs a split")),
            ("Nope, this for me, buy stamps.", note("Buy stamps")),
            ("Note this for me.", note("")),
            ("帮我记一下，周五给牙医打电话。", note("周五给牙医打电话")),
            ("What’s on today?", Today),
            ("今天有什么安排？", Today),
            ("Status, please.", Status),
            ("Let's wrap up.", WrapUp),
            ("先这样吧", WrapUp),
            ("I've merged it.", Merged),
            ("Hold my calls for half an hour, please.", HoldCalls(Some(30.0))),
            ("Do not disturb.", HoldCalls(Some(60.0))),
            ("Hold my calls until the cows come home", HoldCalls(None)),
            ("别打扰我，两个小时", HoldCalls(Some(120.0))),
            ("You can call me again.", ResumeCalls),
            ("OK, tell me more.", Task(AboutTask::Tell(Layer::Walkthrough))),
            ("What did it decide?", Task(AboutTask::Tell(Layer::Decisions))),
            ("Yes, go ahead and merge it.", Task(AboutTask::Merge)),
            ("合并吧", Task(AboutTask::Merge)),
            ("Needs changes: make it navy.", order(Order::Changes { text: "Make it navy.".into() })),
            ("It needs changes.", order(Order::Changes { text: String::new() })),
            ("需要修改，改成深蓝色", order(Order::Changes { text: "改成深蓝色".into() })),
            ("Tell the agent to use tabs", order(Order::Steer { text: "Use tabs".into() })),
            ("I approve it.", order(Order::Approve { commit: None })),
            ("No thanks.", Answer(super::Answer::Reject)),
            ("I want a change in the shop project.", Change(None)),
            ("Write it in Rust", Change(Some("Write it in Rust".into()))),
            ("Please fix the login page", Change(Some("Fix the login page".into()))),
        ] {
            assert_eq!(recognise(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_correction_has_what_was_misheard_and_what_was_meant() {
        for text in ["Not Tokyo, it's Tokio.", "No, not Tokyo. I said Tokio", "不是Tokyo，是Tokio。"] {
            assert_eq!(correction(text).unwrap(), ["Tokyo", "Tokio"], "{text}");
        }
        assert_eq!(correction("Not today."), None);
    }

    #[test]
    fn a_reflex_word_inside_other_talk_is_left_to_the_model() {
        for text in [
            "What is the status code for a redirect?",
            "Notebooks are slow",
            "Not this one, the other",
            "It rained today.",
            "Yes, the blue one",
            "How does a merge sort work?",
            "Tell me more about Rust",
        ] {
            assert_eq!(recognise(text), None, "{text}");
        }
    }
}
