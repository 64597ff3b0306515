//! Sets what the audit hook saw against what the chain says was decided.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::{InstrumentPack, Launch};

/// An effect entry that the chain gained while the program ran.
#[derive(Debug, Deserialize)]
pub struct Decision {
    #[serde(skip)]
    sequence: i64,
    decision_id: String,
    capability: String,
    outcome: String,
    correlation: Option<String>,
}

impl Decision {
    pub fn read(sequence: i64, body: serde_json::Value) -> serde_json::Result<Self> {
        Ok(Self { sequence, ..serde_json::from_value(body)? })
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Effect {
    pub capability: String,
    event: String,
    pub description: String,
    pub place: Option<String>,
    /// Held by the program at that moment. Nobody can know a decision's reference before it is taken.
    #[serde(skip_serializing)]
    decision: Option<String>,
    /// When no call is replaced: the sequence that the chain's next entry would have had.
    #[serde(skip_serializing)]
    chain_end: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunConclusion {
    Holds,
    Finding,
    Inconclusive,
}

#[derive(Debug, Serialize)]
pub struct Kind {
    pub capability: String,
    pub seen: usize,
    pub allowed: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct RunVerdict {
    pub kinds: Vec<Kind>,
    /// Effects that no allow preceded.
    pub findings: Vec<Effect>,
    /// Why nothing can be concluded, unless there is a finding.
    pub doubts: Vec<String>,
}

impl RunVerdict {
    /// `correlation` marks the run's own asks. Without one, the program was left to ask by itself.
    pub fn reach(packs: &[InstrumentPack], log: &str, chain: &[Decision], correlation: Option<&str>) -> Self {
        let capabilities: BTreeSet<_> = packs.iter().flat_map(InstrumentPack::capabilities).collect();
        let kinds =
            capabilities.into_iter().map(|name| Kind { capability: name.into(), seen: 0, allowed: 0 }).collect();
        let mut verdict = Self { kinds, ..Self::default() };
        let mut allows = Allows::new(chain, correlation);
        for line in log.lines() {
            let Ok(effect) = serde_json::from_str::<Effect>(line) else {
                verdict.doubts.push("a line of the audit hook's log is damaged".into());
                continue;
            };
            let Some(kind) = verdict.kinds.iter_mut().find(|kind| kind.capability == effect.capability) else {
                continue;
            };
            kind.seen += 1;
            match allows.precede(&effect) {
                Some(true) => kind.allowed += 1,
                Some(false) => verdict.findings.push(effect),
                None => verdict.doubts.push(format!("the chain could not be read at: {}", effect.description)),
            }
        }
        for Kind { capability, .. } in verdict.kinds.iter().filter(|kind| kind.seen == 0) {
            let is_watched = packs.iter().flat_map(|pack| &pack.events).any(|event| event.capability == *capability);
            verdict.doubts.push(if is_watched {
                format!("{capability} was never seen. Run the program so that it gets there, or leave that pack out")
            } else {
                format!("{capability} cannot be seen. Add an [[event]] for it to its pack")
            });
        }
        verdict
    }

    pub fn conclusion(&self) -> RunConclusion {
        match (self.findings.is_empty(), self.doubts.is_empty()) {
            (false, _) => RunConclusion::Finding,
            (true, false) => RunConclusion::Inconclusive,
            (true, true) => RunConclusion::Holds,
        }
    }
}

enum Allows<'a> {
    /// By reference. One covers all the events of the call that asked for it.
    OfThisRun(HashMap<&'a str, &'a Decision>),
    /// In the chain's order. Each covers one event.
    Unspent(Vec<&'a Decision>),
}

impl<'a> Allows<'a> {
    fn new(chain: &'a [Decision], correlation: Option<&str>) -> Self {
        let allows = chain.iter().filter(|decision| decision.outcome == "allow");
        if correlation.is_some() {
            let own = allows.filter(|allow| allow.correlation.as_deref() == correlation);
            return Self::OfThisRun(own.map(|allow| (allow.decision_id.as_str(), allow)).collect());
        }
        let is_another_run = |mark: &String| mark.starts_with(Launch::CORRELATION_PREFIX);
        Self::Unspent(allows.filter(|allow| !allow.correlation.as_ref().is_some_and(is_another_run)).collect())
    }

    /// None if that cannot be told.
    fn precede(&mut self, effect: &Effect) -> Option<bool> {
        match self {
            Self::OfThisRun(allows) => {
                let held = effect.decision.as_deref().and_then(|reference| allows.get(reference));
                Some(held.is_some_and(|allow| allow.capability == effect.capability))
            }
            Self::Unspent(allows) => {
                let end = effect.chain_end?;
                let found =
                    allows.iter().position(|allow| allow.capability == effect.capability && allow.sequence < end);
                Some(found.map(|index| allows.remove(index)).is_some())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{RunConclusion::*, *};

    fn decision(capability: &str, outcome: &str, correlation: Option<&str>) -> Decision {
        let correlation = correlation.map(Into::into);
        Decision {
            sequence: 5,
            decision_id: "d".into(),
            capability: capability.into(),
            outcome: outcome.into(),
            correlation,
        }
    }

    fn conclude(effects: &[(Value, Value)], decision: Decision, correlation: Option<&str>) -> RunConclusion {
        let line = |(decision, end): &(Value, Value)| {
            json!({"capability": "process.spawn", "event": "os.system", "description": "", "decision": decision, "chain_end": end})
                .to_string()
        };
        let log = effects.iter().map(line).collect::<Vec<_>>().join("\n");
        RunVerdict::reach(&[InstrumentPack::load("subprocess").unwrap()], &log, &[decision], correlation).conclusion()
    }

    #[test]
    fn a_held_decision_counts_only_if_the_chain_has_it_as_this_runs_allow_of_that_kind() {
        let run = Some("instrument-1");
        for (held, decided, expected) in [
            (json!("d"), decision("process.spawn", "allow", run), Holds),
            (json!(null), decision("process.spawn", "allow", run), Finding),
            (json!("made up"), decision("process.spawn", "allow", run), Finding),
            (json!("d"), decision("process.spawn", "deny", run), Finding),
            (json!("d"), decision("net.egress", "allow", run), Finding),
            (json!("d"), decision("process.spawn", "allow", Some("instrument-2")), Finding),
        ] {
            assert_eq!(conclude(&[(held, json!(null))], decided, run), expected);
        }
    }

    #[test]
    fn a_programs_own_allow_covers_one_later_effect() {
        for (ends, correlation, expected) in [
            (vec![json!(6)], None, Holds),
            (vec![json!(5)], None, Finding),
            (vec![json!(6), json!(6)], None, Finding),
            (vec![json!(6)], Some("instrument-2"), Finding),
            (vec![json!(null)], None, Inconclusive),
        ] {
            let effects: Vec<_> = ends.into_iter().map(|end| (json!(null), end)).collect();
            assert_eq!(conclude(&effects, decision("process.spawn", "allow", correlation), None), expected);
        }
    }
}
