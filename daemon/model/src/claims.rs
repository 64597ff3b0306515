//! What the agent says of its own work, picked out of its words. Nothing here has been checked.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const LONGEST: usize = 600;
const MOST_DECISIONS: usize = 20;

/// For the prompt.
pub const HOW_TO_REPORT: [&str; 3] = [
    "In that account, give one line for each acceptance criterion, by its number: CRITERION 1: met, not met or unsure. Then the files and tests that show it, in backticks.",
    "Give one line for each choice of yours that the user might want otherwise, five at most: DECISION: what you chose BECAUSE: why.",
    "Give one line with a commit subject for the whole change, in the repository's style: COMMIT: the subject.",
];

fn line_that_starts(rest: &str) -> Regex {
    wilco_redact::pattern(&format!(r"(?im)^[ *#>_-]*{rest}$"))
}

static CRITERION: LazyLock<Regex> = LazyLock::new(|| {
    line_that_starts(
        r"criterion (\d+)[*_]*:[ *_]*((?:not (?:yet |fully )?|un|partly |partially )?met|unsure|failed)\b[*_.,:; –—-]*(.*)",
    )
});
static COMMIT: LazyLock<Regex> = LazyLock::new(|| line_that_starts(r"(?-i:COMMIT)[*_]*:[ *_]*(.+)"));
static DECISION: LazyLock<Regex> =
    LazyLock::new(|| line_that_starts(r"decision[*_]*:[ *_]*(.+?)(?:[ ,*_]+because[*_]*:[ *_]*(.*))?"));

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub verdict: ClaimVerdict,
    pub text: String,
    /// The changed files that it points to.
    pub files: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClaimVerdict {
    Met,
    NotMet,
    Unsure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgentDecision {
    pub text: String,
    pub reason: Option<String>,
    pub round: u32,
}

fn short(text: &str) -> String {
    text.trim().chars().take(LONGEST).collect()
}

/// Its last word on the criterion with this number, which counts from 1.
pub fn claim_on_criterion(said: &str, number: usize) -> Option<(ClaimVerdict, String)> {
    let found = CRITERION.captures_iter(said).filter(|found| found[1].parse() == Ok(number)).last()?;
    let verdict = match found[2].to_lowercase().as_str() {
        "met" => ClaimVerdict::Met,
        "unsure" => ClaimVerdict::Unsure,
        _ => ClaimVerdict::NotMet,
    };
    Some((verdict, short(&found[3])))
}

pub fn commit_subject_in(said: &str) -> Option<String> {
    let line = short(&COMMIT.captures_iter(said).last()?[1]);
    let unquoted = ["`", "\"", "**"].iter().find_map(|mark| line.strip_prefix(mark)?.strip_suffix(mark));
    Some(unquoted.unwrap_or(&line).to_owned()).filter(|subject| !subject.is_empty())
}

/// Puts the decisions in `said` before those already known.
pub fn add_decisions(known: &mut Vec<AgentDecision>, said: &str, round: u32) {
    let reason =
        |found: &regex::Captures<'_>| found.get(2).map(|why| short(why.as_str())).filter(|why| !why.is_empty());
    let new = DECISION.captures_iter(said).map(|found| AgentDecision {
        text: short(&found[1]),
        reason: reason(&found),
        round,
    });
    for decision in new.chain(std::mem::take(known)) {
        if known.len() < MOST_DECISIONS && !decision.text.is_empty() && known.iter().all(|k| k.text != decision.text) {
            known.push(decision);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_and_decisions_are_found_through_markdown_and_the_last_word_counts() {
        let said = "CRITERION 1: met. At first.\r\n- **Criterion 1:** Not met — see `a.rs`\r\nCriterion 2: methods exist\n\
                    The decision: none\n* **DECISION:** Kept the name, **BECAUSE:** scripts use it\nDecision: Used tabs\n";
        assert_eq!(claim_on_criterion(said, 1), Some((ClaimVerdict::NotMet, "see `a.rs`".into())));
        assert_eq!(claim_on_criterion(said, 2), None);
        let mut known = Vec::new();
        add_decisions(&mut known, said, 1);
        add_decisions(&mut known, "DECISION: Used tabs", 2);
        let found: Vec<_> = known.iter().map(|d| (d.text.as_str(), d.reason.as_deref(), d.round)).collect();
        assert_eq!(found, [("Used tabs", None, 2), ("Kept the name", Some("scripts use it"), 1)]);
    }
}
