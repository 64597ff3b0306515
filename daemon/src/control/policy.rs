//! `policy.toml`, and what it says about one ask. Bundles are checked with the same code.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toml::Spanned;

use super::{DEFAULT_SCOPE, DecisionReason, Outcome, forms};
use crate::settings::toml_text::{self, line_at};

/// Names the way in which [`Policy::rule_for`] and [`DecisionReason::of`] decide.
pub const RECIPE: &str = "sayfirst/policy-evaluation/v1";
const LONGEST_REVIEW: u32 = 86_400;

#[derive(Debug)]
pub struct Policy {
    /// `sha256:` and the hash of `content`.
    pub version: String,
    pub content: Vec<u8>,
    pub rules: Vec<PolicyRule>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolicyRule {
    pub id: String,
    pub capability: String,
    principals: Vec<String>,
    pub outcome: Outcome,
    pub reason: String,
    scope: Option<String>,
    arguments_digest: Option<String>,
    pub grant_lifetime_seconds: Option<u64>,
    pub review_deadline_seconds: Option<u32>,
}

/// All that a policy looks at.
#[derive(Clone, Copy, Serialize)]
pub struct PolicyQuestion<'a> {
    pub scope: &'a str,
    pub capability: &'a str,
    pub principals: &'a [String],
    pub arguments_digest: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Spanned<i64>,
    revision: Spanned<Revision>,
    #[serde(default)]
    rule: Vec<Spanned<PolicyRule>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Revision {
    reason: String,
}

pub fn version_of(content: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(content)))
}

impl Policy {
    /// The error names the line.
    pub fn parse(content: Vec<u8>) -> Result<Self, String> {
        let text = str::from_utf8(&content).map_err(|_| "it is not saved as UTF-8")?;
        let text = &toml_text::with_line_ends(text);
        let File { format, revision, rule: rules } = toml_text::parse(text)?;
        let at = |start: usize| move |cause: String| format!("line {}: {cause}", line_at(text, start));
        if *format.get_ref() != 1 {
            return Err(at(format.span().start)("format must be 1".into()));
        }
        forms::RULE_REASON.check("reason", &revision.get_ref().reason).map_err(at(revision.span().start))?;
        let mut ids = HashSet::new();
        for rule in &rules {
            let (here, rule) = (at(rule.span().start), rule.get_ref());
            rule.check().map_err(here)?;
            if !ids.insert(&rule.id) {
                return Err(here(format!("the id {} is taken by an earlier rule", rule.id)));
            }
        }
        Ok(Self { version: version_of(&content), rules: rules.into_iter().map(Spanned::into_inner).collect(), content })
    }

    /// The strictest that matches, and of those the first.
    pub fn rule_for(&self, question: PolicyQuestion<'_>) -> Option<&PolicyRule> {
        self.rules.iter().filter(|rule| rule.matches(question)).rev().max_by_key(|rule| rule.outcome)
    }
}

impl PolicyRule {
    fn check(&self) -> Result<(), String> {
        forms::RULE_ID.check("id", &self.id)?;
        forms::CAPABILITY.check("capability", &self.capability)?;
        forms::RULE_REASON.check("reason", &self.reason)?;
        self.scope.iter().try_for_each(|scope| forms::SCOPE.check("scope", scope))?;
        self.arguments_digest.iter().try_for_each(|digest| forms::DIGEST.check("arguments_digest", digest))?;
        self.principals.iter().try_for_each(|name| forms::PRINCIPAL.check("each of principals", name))?;
        Err(match (self.grant_lifetime_seconds, self.review_deadline_seconds) {
            _ if self.principals.is_empty() => "principals must name a user or a group".into(),
            (Some(_), _) if self.outcome != Outcome::Allow => "grant_lifetime_seconds is for allow rules only".into(),
            (_, Some(_)) if self.outcome != Outcome::Suspend => {
                "review_deadline_seconds is for suspend rules only".into()
            }
            (Some(0), _) => "grant_lifetime_seconds must be at least 1".into(),
            (_, Some(seconds)) if !(1..=LONGEST_REVIEW).contains(&seconds) => {
                format!("review_deadline_seconds must be from 1 to {LONGEST_REVIEW}")
            }
            _ => return Ok(()),
        })
    }

    fn matches(&self, question: PolicyQuestion<'_>) -> bool {
        self.capability == question.capability
            && self.scope.as_deref().unwrap_or(DEFAULT_SCOPE) == question.scope
            && self.principals.iter().any(|name| question.principals.contains(name))
            && self.arguments_digest.as_deref().is_none_or(|digest| Some(digest) == question.arguments_digest)
    }
}

impl DecisionReason {
    /// What the policy alone says.
    pub(crate) fn of(rule: Option<&PolicyRule>) -> Self {
        match rule.map(|rule| rule.outcome) {
            None => Self::PolicyAbsent,
            Some(Outcome::Allow) => Self::PolicyAllows,
            Some(Outcome::Suspend) => Self::PolicyRequiresReview,
            Some(Outcome::Deny) => Self::PolicyDenies,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{policy, rule};

    fn winner(rules: &[String], scope: &str, digest: Option<&str>) -> Option<String> {
        let principals = ["user:ada".to_owned(), "group:staff".to_owned()];
        let question = PolicyQuestion { scope, capability: "a.b", principals: &principals, arguments_digest: digest };
        Policy::parse(policy(rules).into()).unwrap().rule_for(question).map(|rule| rule.id.clone())
    }

    #[test]
    fn the_strictest_match_wins_and_then_the_first() {
        let [allow, suspend, deny] = ["allow", "suspend", "deny"].map(|it| rule(it, "a.b", it, "user:ada", ""));
        let later = rule("later", "a.b", "deny", "group:staff", "");
        for (rules, expected) in [
            (vec![allow.clone()], "allow"),
            (vec![allow.clone(), suspend.clone()], "suspend"),
            (vec![suspend, deny, allow.clone(), later.clone()], "deny"),
            (vec![allow, later], "later"),
        ] {
            assert_eq!(winner(&rules, "local", None).as_deref(), Some(expected));
        }
    }

    #[test]
    fn everything_matches_exactly() {
        let (one, other) = (version_of(b"1"), version_of(b"2"));
        let pinned = [rule("r", "a.b", "allow", "user:ada", &format!("arguments_digest = {one:?}\nscope = \"ci\""))];
        assert!(winner(&pinned, "ci", Some(&one)).is_some());
        for (scope, digest) in [("ci", None), ("ci", Some(other.as_str())), ("local", Some(one.as_str()))] {
            assert_eq!(winner(&pinned, scope, digest), None);
        }
        for (capability, principal) in [("a", "user:ada"), ("a.b.c", "user:ada"), ("a.b", "group:ada")] {
            assert_eq!(winner(&[rule("r", capability, "allow", principal, "")], "local", None), None);
        }
    }

    #[test]
    fn a_mistake_invalidates_the_file_and_is_named_with_its_line() {
        let with = |outcome, extra| policy(&[rule("r", "a.b", outcome, "user:ada", extra)]);
        let good = with("allow", "");
        for (text, expected) in [
            (String::new(), "format is missing"),
            (good.replace("format = 1", "format = 2"), "line 1: format must be 1"),
            (with("allow", "scop = \"ci\""), "line 10: unknown field `scop`"),
            (with("permit", ""), "the value must be one of \"allow\""),
            (good.replace("a.b", "a-b"), "line 4: capability must be lowercase words"),
            (good.replace("user:ada", "ada"), "user:NAME or group:NAME"),
            (good.replace("\"user:ada\"", ""), "principals must name"),
            (with("deny", "grant_lifetime_seconds = 5"), "allow rules only"),
            (with("allow", "grant_lifetime_seconds = 0"), "at least 1"),
            (with("allow", "review_deadline_seconds = 5"), "suspend rules only"),
            (with("suspend", "review_deadline_seconds = 86401"), "from 1 to 86400"),
            (good.clone() + &rule("r", "c", "deny", "user:ada", ""), "line 11: the id r is taken"),
        ] {
            let error = Policy::parse(text.into()).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }
}
