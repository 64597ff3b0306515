//! Why a task waits or has stopped. The words for each reason are in `words/`.

use std::{collections::BTreeMap, fmt, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Hold;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
    Auto,
}

/// Reasons are stored, so a variant or a field is renamed only with a migration. A field that holds people's or agents'
/// words is called `text`, `message`, `output` or `question`, which are the names that a hard forget searches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "why", rename_all = "snake_case")]
pub enum Reason {
    DispatchOff,
    NoAgent,
    AgentGone {
        name: String,
    },
    WaitingForTask {
        task: String,
    },
    PredecessorVoid {
        task: String,
    },
    PredecessorNotHere {
        task: String,
        target: String,
    },
    WaitingForReset {
        time: String,
    },
    LimitResets {
        time: String,
    },
    LimitMayLift {
        time: String,
    },
    YourStep {
        text: String,
    },
    NewCommands,
    TakenOver,
    TooManyRunning,
    ShutDown,
    Crashed,
    Restored,
    RestoredMerge,
    TokenExposed {
        file: String,
    },
    NoVerifyCommand,
    WorktreeUnknown {
        folder: String,
    },
    SetupFailed {
        line: String,
        output: String,
    },
    WaitingForApproval,
    Question {
        question: String,
    },
    CostCap {
        cost: f64,
        currency: String,
    },
    TurnLimit {
        turns: u32,
    },
    TimeLimit {
        minutes: f64,
    },
    OverBudget {
        message: String,
    },
    PolicyUnreadable {
        message: String,
    },
    AgentSilent,
    AgentGaveUp {
        text: String,
    },
    AgentKeptAsking,
    AgentFailed {
        text: String,
    },
    UsageLimit {
        text: String,
    },
    OtherModel {
        served: String,
        wanted: String,
    },
    OtherVersion {
        pinned: String,
        text: String,
    },
    ActedUnasked {
        text: String,
    },
    Looping {
        text: String,
    },
    KeptOverstepping {
        text: String,
    },
    HoldsASecret {
        file: String,
    },
    NothingChanged,
    CheckFails {
        name: String,
    },
    CheckFailsOnBase {
        name: String,
    },
    OldFailure,
    OldFailures {
        count: u32,
    },
    OldFailuresHideTheRest {
        count: u32,
    },
    PutAside {
        files: String,
        commit: String,
    },
    Waived {
        name: String,
    },
    IgnoredCheck {
        file: String,
    },
    Unresolved {
        file: String,
    },
    NextStep {
        text: String,
    },
    ChangedChecks {
        files: String,
    },
    WeakerSandbox {
        gaps: String,
    },
    OtherAgent {
        signed: String,
        now: String,
    },
    OtherCommand {
        signed: String,
    },
    Lapsed,
    SameAsRound {
        round: u32,
    },
    ConflictMended {
        target: String,
        files: String,
    },
    CheckMended {
        target: String,
    },
    HookChangedFiles,
    HooksChangedAgain,
    CheckStoppedMerge {
        name: String,
        output: String,
    },
    HookStoppedMerge {
        name: String,
        output: String,
    },
    HookStoppedBranch {
        name: String,
        output: String,
    },
    SandboxStoppedMerge,
    MergedUnreviewed,
    NotLanded {
        target: String,
    },
    CheckoutBehind {
        message: String,
        target: String,
        onto: String,
        commit: String,
    },
    /// An error's message, which exists in English only.
    #[serde(untagged)]
    Other(String),
}

static WORDS: LazyLock<[BTreeMap<String, String>; 2]> = LazyLock::new(|| {
    let files = [include_str!("../words/en.toml"), include_str!("../words/zh.toml")];
    files.map(|file| toml::from_str(file).expect("the built-in word files are valid"))
});
static BLANK: LazyLock<Regex> = LazyLock::new(|| wilco_redact::pattern(r"\{(\w+)\}"));

impl Reason {
    pub fn in_words(&self, language: Language) -> String {
        let fields = match self {
            Self::Other(message) => json!({"why": "other", "message": message}),
            typed => json!(typed),
        };
        let phrase = &WORDS[usize::from(language == Language::Zh)][fields["why"].as_str().unwrap_or_default()];
        let fill = |blank: &regex::Captures<'_>| match &fields[&blank[1]] {
            Value::String(text) => text.clone(),
            number => number.as_f64().unwrap_or_default().to_string(),
        };
        BLANK.replace_all(phrase, fill).into_owned()
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.in_words(Language::En))
    }
}

impl Hold {
    pub fn reason(&self) -> Reason {
        match self.clone() {
            Self::NextStep { text } => Reason::NextStep { text },
            Self::ChangedChecks { files, .. } => Reason::ChangedChecks { files: files.join(", ") },
            Self::WeakerConfinement { gaps } => Reason::WeakerSandbox { gaps: gaps.join("; ") },
            Self::OtherAgent { signed, now } if signed == now.title => Reason::OtherCommand { signed },
            Self::OtherAgent { signed, now } => Reason::OtherAgent { signed, now: now.title },
            Self::Lapsed => Reason::Lapsed,
            Self::YourStep { text } => Reason::YourStep { text },
            Self::NewCommands { .. } => Reason::NewCommands,
            Self::UsageLimit { wait, is_known: true } => Reason::LimitResets { time: wait.time },
            Self::UsageLimit { wait, is_known: false } => Reason::LimitMayLift { time: wait.time },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reason_has_words_in_each_language_and_fills_only_its_own_fields() {
        let source = include_str!("reason.rs");
        let variants = wilco_redact::pattern(r"(?m)^    ([A-Z]\w+)(?: \{([^}]*)\})?,$");
        let mut count = 0;
        for found in variants.captures_iter(source.split_once("pub enum Reason").unwrap().1) {
            let key = wilco_redact::pattern(r"\B[A-Z]").replace_all(&found[1], "_$0").to_lowercase();
            for words in &*WORDS {
                for blank in BLANK.captures_iter(&words[&key]) {
                    assert!(found[2].contains(&format!(" {}:", &blank[1])), "{key} has no {}", &blank[0]);
                }
            }
            assert!(WORDS[1][&key].chars().any(wilco_redact::is_han), "{key}");
            count += 1;
        }
        assert_eq!(WORDS.each_ref().map(BTreeMap::len), [count + 1; 2]);
    }

    #[test]
    fn a_field_stays_text_and_a_stored_sentence_is_still_a_reason() {
        let failed = Reason::SetupFailed { line: "echo {output}".into(), output: "$0".into() };
        assert_eq!(failed.to_string(), "Setup failed. Mend `echo {output}`, then retry. Its output ends:\n$0");
        assert_eq!(
            Reason::TimeLimit { minutes: 45.0 }.in_words(Language::Zh).split('。').next(),
            Some("任务达到了 45 分钟的上限")
        );
        assert_eq!(serde_json::from_str::<Reason>(r#""It broke.""#).unwrap().to_string(), "It broke.");
    }
}
