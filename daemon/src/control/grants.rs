//! A grant lets a program repeat an allowed ask without asking, for as long as it hears that the grant stands.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{Account, PolicyRule, decisions::DecisionEffect};
use crate::new_id;

const USUAL_LIFETIME_SECONDS: u64 = 300;
const LONGEST_LIFETIME_SECONDS: u64 = 3600;
const HEARTBEAT: SignedDuration = SignedDuration::from_secs(5);

#[derive(Clone, Debug, Serialize)]
pub struct Grant {
    pub grant_id: String,
    decision_ref: String,
    policy_version: String,
    issued_at: Timestamp,
    expires_at: Timestamp,
    lifetime_seconds: u64,
    heartbeat_seconds: i64,
    conditions: Conditions,
}

#[derive(Clone, Debug, Serialize)]
struct Conditions {
    scope: String,
    capability: String,
    principal_reference: String,
    arguments_digest: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Signal {
    pub kind: &'static str,
    grant_id: String,
    policy_version: String,
    at: Timestamp,
    /// Why it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

impl Grant {
    pub(super) fn new(
        effect: &DecisionEffect,
        rule: &PolicyRule,
        scope: &str,
        account: &Account,
        now: Timestamp,
    ) -> Self {
        let seconds = rule.grant_lifetime_seconds.unwrap_or(USUAL_LIFETIME_SECONDS).min(LONGEST_LIFETIME_SECONDS);
        Self {
            grant_id: new_id(24),
            decision_ref: effect.decision_id.clone(),
            policy_version: effect.policy_version.clone(),
            issued_at: now,
            expires_at: now + std::time::Duration::from_secs(seconds),
            lifetime_seconds: seconds,
            heartbeat_seconds: HEARTBEAT.as_secs(),
            conditions: Conditions {
                scope: scope.to_owned(),
                capability: effect.capability.clone(),
                principal_reference: account.reference(),
                arguments_digest: effect.arguments_digest.clone(),
            },
        }
    }
}

/// What a grant's holder is to be told, and when.
pub struct Watch {
    grant: Grant,
    last_told: Timestamp,
}

impl Watch {
    pub fn new(grant: Grant) -> Self {
        Self { last_told: grant.issued_at, grant }
    }

    /// `policy_version` is none while the file cannot be read, which ends the grant too.
    pub fn look(&mut self, now: Timestamp, policy_version: Option<&str>, stopping: bool) -> Option<Signal> {
        let grant = &self.grant;
        let reason = match now {
            _ if stopping => Some("daemon_stopping"),
            _ if policy_version != Some(&grant.policy_version) => Some("policy_version_changed"),
            // A clock that was set back must not lengthen it.
            _ if now >= grant.expires_at || now < grant.issued_at - HEARTBEAT => Some("expired"),
            _ if now >= self.last_told + HEARTBEAT => None,
            _ => return None,
        };
        self.last_told = now;
        Some(Signal {
            kind: if reason.is_some() { "grant_ended" } else { "heartbeat" },
            grant_id: grant.grant_id.clone(),
            policy_version: policy_version.unwrap_or(&grant.policy_version).to_owned(),
            at: now,
            reason,
        })
    }
}
