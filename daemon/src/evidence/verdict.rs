//! What a bundle shows, from the bundle alone.

use std::{cmp::Ordering, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{
    Chain, Condition, MANIFEST_VERSION,
    bundle::{Bundle, manifest_hash},
};
use crate::{
    audit::{AuditEntry, epochs},
    control::{
        DecisionReason, Policy, PolicyQuestion,
        decisions::{self, DecisionEffect},
        policy::RECIPE,
    },
};

/// Best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    #[default]
    Confirmed,
    /// Nothing is wrong, but not everything can be shown.
    Inconclusive,
    Damaged,
}

#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    pub conclusion: Conclusion,
    pub scope: Option<String>,
    pub from_sequence: Option<i64>,
    pub to_sequence: Option<i64>,
    pub first_bad_entry: Option<i64>,
    /// The hashes that join it to the bundles before and after it.
    pub previous_hash: Option<String>,
    pub last_hash: Option<String>,
    /// The start of each entry's hash, for comparing bundles that overlap.
    #[serde(skip)]
    pub hashes: Vec<u128>,
    pub decisions: usize,
    /// How many of them follow from the attached policy.
    pub rederived: usize,
    pub findings: Vec<String>,
    pub doubts: Vec<String>,
}

impl Verdict {
    /// A bundle that was rewritten whole still fails to agree with the others. `before` starts no later than it.
    pub fn must_follow(&mut self, before: &Self) {
        let (Some(first), Some(end)) = (self.from_sequence, before.to_sequence) else { return };
        if self.scope != before.scope || self.conclusion.max(before.conclusion) == Conclusion::Damaged {
            return;
        }
        let at = |verdict: &Self, sequence: i64| {
            verdict.hashes.get(usize::try_from(sequence.checked_sub(verdict.from_sequence?)?).ok()?).copied()
        };
        let differs = |&sequence: &i64| at(self, sequence).zip(at(before, sequence)).is_some_and(|(a, b)| a != b);
        let finding = match first.saturating_sub(1).cmp(&end) {
            Ordering::Greater => {
                self.conclusion = Conclusion::Inconclusive;
                return self.doubts.push(format!("no bundle here holds entries {} to {}", end + 1, first - 1));
            }
            Ordering::Equal => (self.previous_hash != before.last_hash)
                .then_some((first, "does not follow from the last entry of the bundle before it")),
            Ordering::Less => (first..=end).find(differs).map(|entry| (entry, "is not the same in another bundle")),
        };
        if let Some((entry, fault)) = finding {
            (self.conclusion, self.first_bad_entry) = (Conclusion::Damaged, Some(entry));
            self.findings.push(format!("entry {entry} {fault}"));
        }
    }
}

/// What the entries that hold have said so far.
#[derive(Default)]
struct Reading {
    verdict: Verdict,
    policies: BTreeMap<String, Policy>,
    /// The first entry that no marker has closed yet.
    open_from: Option<i64>,
    /// How many decisions could not be derived, by the reason.
    underived: BTreeMap<&'static str, usize>,
}

pub fn verify(bytes: &[u8]) -> Verdict {
    let text = str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string());
    let read = text.and_then(|text| check(text).map_err(|error| error.to_string()));
    let mut verdict = read.unwrap_or_else(|cause| Verdict {
        findings: vec![format!("it is cut short, or is no bundle: {cause}")],
        ..Verdict::default()
    });
    verdict.conclusion = match (verdict.findings.is_empty(), verdict.doubts.is_empty()) {
        (false, _) => Conclusion::Damaged,
        (true, false) => Conclusion::Inconclusive,
        (true, true) => Conclusion::Confirmed,
    };
    verdict
}

fn check(text: &str) -> serde_json::Result<Verdict> {
    let bundle: Bundle<'_> = serde_json::from_str(text)?;
    let (mut chain, mut reading) = (Chain::new(&bundle.scope, bundle.from_sequence), Reading::default());
    let altered_policy = bundle.policies().map(|policies| reading.policies = policies).err();
    bundle.entries.iter().filter_map(|raw| next_entry(&mut chain, raw)).for_each(|entry| reading.take_in(&entry));
    chain.expect(bundle.to_sequence.unwrap_or_default());
    let range = chain.verification();
    for entry in bundle.recovery_context.iter().flatten().filter_map(|raw| next_entry(&mut chain, raw)) {
        reading.close_epoch(&entry);
    }

    let (whole, Reading { mut verdict, open_from, underived, .. }) = (chain.verification(), reading);
    if let Some(damage) = whole.damage() {
        verdict.first_bad_entry = verdict.first_bad_entry.or(whole.sequence);
        verdict.findings.push(damage);
    } else if let Some(version) = whole.version {
        verdict.doubts.push(format!("an entry is hashed as {version}, which this Wilco does not know"));
    } else if range.to_sequence > bundle.to_sequence {
        verdict.findings.push("it carries more entries than it says".into());
    } else if let Some(first) = open_from {
        verdict.doubts.push(format!("the epoch from entry {first} is still open, so its end could be missing"));
    }
    verdict.findings.extend(altered_policy.map(|version| format!("the attached policy {version} was altered")));
    if bundle.manifest_version.as_deref() != Some(MANIFEST_VERSION) {
        verdict.doubts.push("its manifest is of a version that this Wilco does not know".into());
    } else if manifest_hash(text)? != bundle.manifest_hash {
        verdict.findings.push("it does not match its manifest hash".into());
    }
    let gaps = range.declared_gaps.iter();
    verdict.doubts.extend(gaps.map(|gap| format!("entry {} says that {} were lost", gap.sequence, gap.count)));
    verdict.doubts.extend(underived.iter().map(|(why, count)| format!("{count} of the decisions {why}")));
    verdict.doubts.extend((verdict.decisions == 0).then(|| "it holds no decision".to_owned()));
    let (scope, from_sequence) = (Some(bundle.scope), Some(bundle.from_sequence));
    Ok(Verdict { scope, from_sequence, to_sequence: bundle.to_sequence, ..verdict })
}

/// None once the chain no longer holds.
fn next_entry(chain: &mut Chain, raw: &RawValue) -> Option<AuditEntry> {
    let entry = serde_json::from_str(raw.get()).inspect_err(|_| _ = chain.fail(Condition::BrokenAt)).ok()?;
    chain.push(&entry).then_some(entry)
}

impl Reading {
    fn take_in(&mut self, entry: &AuditEntry) {
        if self.verdict.last_hash.replace(entry.entry_hash.clone()).is_none() {
            self.verdict.previous_hash.clone_from(&entry.previous_hash);
        }
        let start = entry.entry_hash.get(..32).and_then(|digits| u128::from_str_radix(digits, 16).ok());
        self.verdict.hashes.push(start.unwrap_or_default());
        if entry.kind == epochs::MARKER {
            return self.close_epoch(entry);
        }
        self.open_from.get_or_insert(entry.sequence);
        if entry.kind == decisions::KIND {
            self.verdict.decisions += 1;
            match self.follows_from_its_policy(entry) {
                Ok(true) => self.verdict.rederived += 1,
                Ok(false) if self.verdict.first_bad_entry.is_some() => {}
                Ok(false) => {
                    self.verdict.first_bad_entry = Some(entry.sequence);
                    self.verdict.findings.push(format!("entry {} is not what its policy decides", entry.sequence));
                }
                Err(why) => *self.underived.entry(why).or_default() += 1,
            }
        }
    }

    fn close_epoch(&mut self, entry: &AuditEntry) {
        let [from, through] = ["from_sequence", "through_sequence"].map(|member| entry.body[member].as_i64());
        let (Some(first), Some(from), Some(through)) = (self.open_from, from, through) else { return };
        if entry.kind != epochs::MARKER || through < entry.sequence - 1 {
            return;
        }
        if entry.body["event"] != epochs::CLEAN {
            self.verdict.doubts.push(format!("the daemon did not stop cleanly after entry {through}"));
        } else if first < from {
            self.verdict.doubts.push(format!("no epoch covers entries {first} to {}", from - 1));
        }
        self.open_from = None;
    }

    fn follows_from_its_policy(&self, entry: &AuditEntry) -> Result<bool, &'static str> {
        let effect = DecisionEffect::deserialize(&entry.body).map_err(|_| "lack what deriving them takes")?;
        if effect.evaluation_recipe != RECIPE {
            return Err("rest on more than the policy, as the agents' gate does");
        }
        let policy = self.policies.get(&effect.policy_version).ok_or("have no readable policy attached")?;
        let rule = policy.rule_for(PolicyQuestion {
            scope: &entry.scope,
            capability: &effect.capability,
            principals: &effect.principal_references,
            arguments_digest: effect.arguments_digest.as_deref(),
        });
        let is_sound = effect.outcome == effect.reason.outcome();
        match effect.reason {
            DecisionReason::CapabilityUnknown if is_sound => Err("were made before any policy was read"),
            DecisionReason::ApprovalGranted | DecisionReason::ApprovalRejected
                if is_sound && DecisionReason::of(rule) == DecisionReason::PolicyRequiresReview =>
            {
                Err("were a person's, which no policy can derive")
            }
            reason => Ok(is_sound
                && reason == DecisionReason::of(rule)
                && effect.rule_id.as_ref() == rule.map(|rule| &rule.id)),
        }
    }
}
