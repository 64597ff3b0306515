//! The evidence, arranged by acceptance criterion. Code binds only what is named, and the rest stays unknown.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::{Claim, FileDiff, VerifyCommand, VerifyResult, claim_on_criterion};

use crate::spoken::VOCABULARY;

const MOST_LINES: usize = 8;
const LONGEST_LINE: usize = 300;
const SHORTEST_NAME: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Criterion {
    pub text: String,
    pub basis: Basis,
    /// The verify commands that it names.
    pub checks: Vec<String>,
    /// The changed files that it names.
    pub files: Vec<String>,
    /// Lines of the checks' output that hold a name from it or from the claim.
    pub output: Vec<String>,
    pub claim: Option<Claim>,
}

/// The best that there is to go on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// It says only that its checks pass, so their result is its own.
    Check,
    Claim,
    Unknown,
}

/// Whether `name` stands in `text` as a whole, not as part of a longer name or path.
fn names(text: &str, name: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric() || "_-/".contains(c);
    text.match_indices(name).any(|(at, _)| !text[..at].ends_with(joins) && !text[at + name.len()..].starts_with(joins))
}

fn files_named(text: &str, files: &[FileDiff]) -> Vec<String> {
    let is_named = |path: &&String| {
        let has_its_own_name = |name: &&str| name.contains('.');
        [Some(path.as_str()), path.rsplit('/').next().filter(has_its_own_name)]
            .into_iter()
            .flatten()
            .any(|name| names(text, name))
    };
    files.iter().map(|file| &file.path).filter(is_named).cloned().collect()
}

/// What is in backticks, and words that can only be code.
fn code_names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).map(|word| word.trim_matches(':'));
    let code = words.filter(|word| word.contains('_') || word.contains("::"));
    text.split('`').skip(1).step_by(2).chain(code).filter(|name| name.len() >= SHORTEST_NAME)
}

/// The ways in which a criterion may name a check.
fn spellings(line: String) -> [String; 2] {
    let typed = if line.contains(' ') { line } else { format!("`{line}`") };
    [typed.replace("npm run test", "npm test"), typed]
}

/// By its command or by its name.
pub fn is_named_in(text: &str, check: &VerifyCommand) -> bool {
    // That one is what the command line calls every check, and an everyday word.
    let has_its_own_name = check.name != "verify";
    spellings(check.line()).iter().any(|typed| names(text, typed))
        || (has_its_own_name && names(&text.to_lowercase(), &check.name.to_lowercase()))
}

/// A check proves nothing about whatever else a criterion says, nor that it fails when it should.
fn says_only_that_they_pass(text: &str, named: &[&VerifyResult]) -> bool {
    let mut spellings = Vec::from_iter(named.iter().flat_map(|check| spellings(check.line())));
    spellings.sort_by_key(|typed| std::cmp::Reverse(typed.len()));
    let rest = spellings.iter().fold(text.replace('§', "?"), |text, typed| text.replace(typed, "§"));
    VOCABULARY.all_tests_pass.is_match(text) || VOCABULARY.check_passes.is_match(&rest.replace(['`', '"', '\''], ""))
}

pub fn arrange(acceptance: &[String], files: &[FileDiff], verify: &[VerifyResult], agent_said: &str) -> Vec<Criterion> {
    let criterion = |(text, number): (&String, usize)| {
        let claim = claim_on_criterion(agent_said, number);
        let claim = claim.map(|(verdict, text)| Claim { verdict, files: files_named(&text, files), text });
        let is_named = |check: &&VerifyResult| {
            VOCABULARY.all_tests_pass.is_match(text) || spellings(check.line()).iter().any(|typed| names(text, typed))
        };
        let named: Vec<&VerifyResult> = verify.iter().filter(is_named).collect();
        let is_proven = !named.is_empty() && says_only_that_they_pass(text, &named);
        let checks = named.iter().map(|check| check.name.clone()).collect();
        let sought: Vec<&str> =
            code_names(text).chain(claim.iter().flat_map(|claim| code_names(&claim.text))).collect();
        let printed = verify.iter().flat_map(|check| check.output.lines()).map(str::trim);
        let output = printed.filter(|line| sought.iter().any(|name| names(line, name))).take(MOST_LINES);
        Criterion {
            basis: match (is_proven, &claim) {
                (true, _) => Basis::Check,
                (false, Some(_)) => Basis::Claim,
                (false, None) => Basis::Unknown,
            },
            output: output.map(|line| line.chars().take(LONGEST_LINE).collect()).collect(),
            files: files_named(text, files),
            text: text.clone(),
            checks,
            claim,
        }
    };
    acceptance.iter().zip(1..).map(criterion).collect()
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn only_what_a_check_proves_counts_as_checked_whatever_the_agent_claims() {
        let file = |path: &str| FileDiff { path: path.into(), added: 1, ..FileDiff::default() };
        let check = VerifyResult {
            name: "unit".into(),
            argv: vec!["cargo".into(), "test".into()],
            passed: true,
            exit_code: Some(0),
            output: "test cart::is_blue ... ok\ntest cart::is_blue_too ... ok\n".into(),
            ..VerifyResult::default()
        };
        let acceptance = [
            "The tests still pass.",
            "`cargo test` is green",
            "cart.rs paints it",
            "It looks calm",
            "New tests pass on Windows",
            "The header has a logout button and cargo test passes",
            "cargo test fails when the file is empty",
            "cargo test --release passes",
            "Running cargo test exits with code 0.",
        ];
        let said = "CRITERION 3: met. See `src/art.rs`, is_blue and `is_invented`.";
        let found = arrange(&acceptance.map(Into::into), &[file("src/cart.rs"), file("src/art.rs")], &[check], said);
        let bases: Vec<_> = found.iter().map(|criterion| criterion.basis).collect();
        assert_eq!(
            bases,
            [&[Basis::Check, Basis::Check, Basis::Claim][..], &[Basis::Unknown; 5], &[Basis::Check]].concat()
        );
        assert_eq!(
            (&found[2].files[..], &found[2].output[..]),
            (&["src/cart.rs".into()][..], &["test cart::is_blue ... ok".into()][..])
        );
        assert_eq!(found[2].claim.as_ref().unwrap().files, ["src/art.rs"]);
    }
}
