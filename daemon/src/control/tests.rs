use std::{fs, sync::Arc};

use wilco_model::Answer;

use super::*;
use crate::testing::{Scratch, policy, rule, user};

impl Scratch {
    /// Each rule is a capability, an outcome and more lines.
    pub async fn rules(&self, rules: &[(&str, &str, &str)]) {
        let me = self.daemon.control.account().await.reference();
        let rules = rules
            .iter()
            .enumerate()
            .map(|(at, (name, outcome, more))| rule(&format!("r{at}"), name, outcome, &me, more));
        fs::write(self.daemon.home().policy(), policy(&rules.collect::<Vec<_>>())).unwrap();
    }

    /// As the process that started the tests.
    pub async fn caller(&self) -> Arc<Caller> {
        let pid = Some(std::os::unix::process::parent_id().max(1) as i32);
        self.daemon.control.admit(Peer { uid: own_uid(), gid: 0, pid }).await.unwrap().into()
    }

    pub async fn try_to(&self, capability: &str, description: Option<&str>) -> Result<Decision, ControlProblem> {
        let ask = Ask { capability: capability.into(), description: description.map(Into::into), ..Ask::default() };
        self.daemon.control.decide(self.caller().await, ask, true).await
    }

    pub async fn ask(&self, capability: &str) -> Decision {
        self.try_to(capability, None).await.unwrap()
    }

    pub async fn resolve(&self, decision: &Decision, verb: Verb) -> Result<Approval, ControlProblem> {
        self.daemon.control.resolve_approval(&*self.caller().await, resolution(decision, verb)).await
    }
}

fn resolution(decision: &Decision, resolution: Verb) -> ApprovalResolution {
    let (scope, approval_ref) = (decision.scope.clone(), decision.approval_ref.clone().unwrap());
    ApprovalResolution { scope, approval_ref, resolution, reason: Some("A private reason".into()) }
}

async fn reviewing(config: &str) -> Scratch {
    let scratch = Scratch::new(config);
    scratch.rules(&[("deploy", "suspend", "review_deadline_seconds = 600")]).await;
    scratch
}

#[tokio::test]
async fn the_starter_works_as_it_is_and_is_never_written_over() {
    let scratch = Scratch::new("");
    for (capability, reason) in [
        ("process.spawn", DecisionReason::PolicyAllows),
        ("net.egress", DecisionReason::PolicyRequiresReview),
        ("anything.else", DecisionReason::PolicyAbsent),
    ] {
        assert_eq!(scratch.ask(capability).await.reason, reason);
    }
    let home = scratch.daemon.home();
    fs::write(home.policy(), "half a thought").unwrap();
    policy_file::write_starter(home, &*scratch.daemon.control.account().await).unwrap();
    assert_eq!(fs::read_to_string(home.policy()).unwrap(), "half a thought");
}

#[tokio::test]
async fn the_file_is_read_for_each_decision_and_an_unreadable_one_decides_nothing() {
    let scratch = Scratch::new("");
    scratch.rules(&[("a", "allow", "")]).await;
    let (first, path) = (scratch.ask("a").await, scratch.daemon.home().policy());
    let clean = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("\u{feff}{}", clean.replace('\n', "  \r\n"))).unwrap();
    assert_eq!((first.outcome, scratch.ask("a").await.outcome), (Outcome::Allow, Outcome::Allow));
    scratch.rules(&[("a", "deny", "")]).await;
    assert_eq!(scratch.ask("a").await.outcome, Outcome::Deny);

    fs::write(&path, "format = 1\n[revision\n").unwrap();
    let problem = scratch.try_to("a", None).await.unwrap_err();
    assert!(problem.code == Code::PolicyUnavailable && problem.message.contains("policy.toml: line 2"), "{problem}");
    fs::remove_file(&path).unwrap();
    assert_eq!(scratch.try_to("a", None).await.unwrap_err().code, Code::PolicyUnavailable);
    let explained = scratch.daemon.control.decision("local".into(), first.decision_ref).await.unwrap();
    assert_eq!((explained.outcome, explained.rule_reason.as_deref()), (Outcome::Allow, Some("Because of r0")));
}

#[tokio::test]
async fn a_suspension_is_one_card_and_one_call_and_a_yes_is_good_once() {
    let scratch = reviewing("").await;
    let (first, again) = (scratch.ask("deploy").await, scratch.ask("deploy").await);
    assert!(first.approval_ref == again.approval_ref && first.decision_ref != again.decision_ref);
    assert_eq!(scratch.daemon.today().await.unwrap().orange.len(), 1);
    assert_eq!(scratch.daemon.callbacks.unheard_callbacks().await.unwrap()[0].reason(), "approval");

    assert_eq!(scratch.resolve(&first, Verb::Approve).await.unwrap().state, ApprovalState::Approved);
    assert_eq!(scratch.resolve(&first, Verb::Reject).await.unwrap_err().code, Code::ApprovalResolved);
    assert!(scratch.daemon.callbacks.unheard_callbacks().await.unwrap().is_empty());
    let (one, other) = tokio::join!(scratch.ask("deploy"), scratch.ask("deploy"));
    let [yes, afresh] = if one.outcome == Outcome::Allow { [one, other] } else { [other, one] };
    assert!(yes.reason == DecisionReason::ApprovalGranted && yes.grant.is_none());
    assert!(afresh.outcome == Outcome::Suspend && afresh.approval_ref != first.approval_ref);
}

#[tokio::test]
async fn a_yes_is_for_the_words_that_were_shown_and_the_chain_holds_none_of_them() {
    let scratch = reviewing("").await;
    let ask = async |words| scratch.try_to("deploy", Some(words)).await.unwrap();
    scratch.resolve(&ask("To private staging").await, Verb::Approve).await.unwrap();
    assert_eq!(ask("To production").await.outcome, Outcome::Suspend);
    assert_eq!(ask("To private staging").await.outcome, Outcome::Allow);
    let page = scratch.daemon.evidence_page("local".into(), 1, 100).await.unwrap();
    assert!(!serde_json::to_string(&page).unwrap().contains("private"));
}

#[tokio::test]
async fn answers_and_waits_run_out() {
    let scratch = reviewing("").await;
    let unanswered = scratch.ask("deploy").await;
    scratch.wait_seconds(601);
    let id = unanswered.approval_ref.clone().unwrap();
    assert_eq!(
        scratch.daemon.control.approval("local".into(), id.to_string()).await.unwrap().state,
        ApprovalState::Expired
    );
    assert!(scratch.daemon.control.pending_approvals().await.unwrap().is_empty());
    assert_eq!(scratch.resolve(&unanswered, Verb::Approve).await.unwrap_err().code, Code::ApprovalResolved);
    assert!(scratch.daemon.answer_by_tap(id, Answer::Accept.into(), user()).await.is_err());

    for (verb, answered_after, asked_after, expected) in [
        (Verb::Reject, 0, 600, DecisionReason::ApprovalRejected),
        (Verb::Reject, 0, 601, DecisionReason::PolicyRequiresReview),
        (Verb::Reject, 600, 5, DecisionReason::ApprovalRejected),
        (Verb::Approve, 599, 300, DecisionReason::ApprovalGranted),
        (Verb::Approve, 0, 601, DecisionReason::PolicyRequiresReview),
    ] {
        scratch.wait_hours(1);
        let suspended = scratch.ask("deploy").await;
        scratch.wait_seconds(answered_after);
        scratch.resolve(&suspended, verb).await.unwrap();
        scratch.wait_seconds(asked_after);
        assert_eq!(scratch.ask("deploy").await.reason, expected, "{verb:?} {answered_after} {asked_after}");
    }
}

#[tokio::test]
async fn a_later_deny_rule_outranks_a_yes() {
    let scratch = reviewing("").await;
    scratch.resolve(&scratch.ask("deploy").await, Verb::Approve).await.unwrap();
    scratch.rules(&[("deploy", "suspend", ""), ("deploy", "deny", "")]).await;
    assert_eq!(scratch.ask("deploy").await.reason, DecisionReason::PolicyDenies);
}

#[tokio::test]
async fn who_may_not_resolve_changes_nothing() {
    let scratch = reviewing("").await;
    let suspended = scratch.ask("deploy").await;
    let mut child = tokio::process::Command::new("sleep").arg("99").kill_on_drop(true).spawn().unwrap();
    for pid in [child.id().map(|pid| pid as i32), None, Some(0), Some(i32::MAX)] {
        let caller = scratch.daemon.control.admit(Peer { uid: own_uid(), gid: 0, pid }).await.unwrap();
        let refused = scratch.daemon.control.resolve_approval(&caller, resolution(&suspended, Verb::Approve)).await;
        assert_eq!(refused.unwrap_err().code, Code::PrincipalRefused);
    }
    child.kill().await.unwrap();
    let stranger = scratch.daemon.control.admit(Peer { uid: own_uid() + 1, gid: 0, pid: Some(1) }).await;
    assert_eq!(stranger.unwrap_err().code, Code::PeerNotAdmitted);
    let elsewhere = Decision { scope: "other".into(), ..suspended };
    assert_eq!(scratch.resolve(&elsewhere, Verb::Approve).await.unwrap_err().code, Code::ApprovalUnknown);
    assert_eq!(scratch.daemon.control.pending_approvals().await.unwrap().len(), 1);

    for config in ["control.card_only = true", "[unreadable"] {
        let scratch = reviewing(config).await;
        let suspended = scratch.ask("deploy").await;
        assert_eq!(scratch.resolve(&suspended, Verb::Approve).await.unwrap_err().code, Code::PrincipalRefused);
        scratch.daemon.answer_by_tap(suspended.approval_ref.unwrap(), Answer::Accept.into(), user()).await.unwrap();
        assert_eq!(scratch.ask("deploy").await.reason, DecisionReason::ApprovalGranted);
    }
}

#[tokio::test]
async fn a_flood_of_asks_cannot_bury_the_user() {
    let scratch = reviewing("").await;
    for number in 0..50 {
        scratch.try_to("deploy", Some(&number.to_string())).await.unwrap();
    }
    assert_eq!(scratch.try_to("deploy", None).await.unwrap_err().code, Code::ApprovalProviderUnavailable);
    assert_eq!(scratch.try_to("deploy", Some("7")).await.unwrap().outcome, Outcome::Suspend);
    scratch.wait_hours(1);
    assert_eq!(scratch.ask("deploy").await.outcome, Outcome::Suspend);
}

#[tokio::test]
async fn a_grant_beats_and_then_ends_for_each_reason() {
    let scratch = Scratch::new("");
    scratch.rules(&[("a", "allow", "grant_lifetime_seconds = 12")]).await;
    let Decision { grant, policy_version, decided_at, .. } = scratch.ask("a").await;
    let (same, at) = (Some(policy_version.as_str()), |seconds| decided_at + jiff::SignedDuration::from_secs(seconds));
    let mut watch = Watch::new(grant.clone().unwrap());
    let told = (1..=12).filter_map(|second| Some((second, watch.look(at(second), same, false)?.reason)));
    assert_eq!(told.collect::<Vec<_>>(), [(5, None), (10, None), (12, Some("expired"))]);
    for (second, version, stopping, reason) in [
        (1, Some("sha256:other"), false, "policy_version_changed"),
        (1, None, false, "policy_version_changed"),
        (1, same, true, "daemon_stopping"),
        (-60, same, false, "expired"),
    ] {
        assert_eq!(
            Watch::new(grant.clone().unwrap()).look(at(second), version, stopping).unwrap().reason,
            Some(reason)
        );
    }
}
