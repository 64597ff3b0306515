use proptest::{
    prelude::*,
    test_runner::{RngSeed, TestRunner},
};
use serde_json::{Value, json};

use super::{bundle::manifest_hash, *};
use crate::{
    audit::{Actor, epochs},
    control::Verb,
    store::Tx,
    testing::Scratch,
};

async fn export(scratch: &Scratch, from: i64, to: Option<i64>) -> Value {
    let (mut export, mut text) =
        (scratch.daemon.export_evidence("local".into(), from, to).await.unwrap(), String::new());
    while let Some(piece) = export.next_piece().await.unwrap() {
        text += &piece;
    }
    serde_json::from_str(&text).unwrap()
}

/// Laid out differently from how it was served, which must not matter.
fn check(bundle: &Value) -> Verdict {
    verify(format!("\u{feff}{bundle:#}").replace('\n', "\r\n").as_bytes())
}

fn reseal(bundle: &mut Value) {
    bundle["manifest_hash"] = manifest_hash(&bundle.to_string()).unwrap().into();
}

/// As a forger would, from that place on.
fn rehash(bundle: &mut Value, from: usize) {
    let mut previous = bundle["entries"][from]["previous_hash"].clone();
    for entry in &mut bundle["entries"].as_array_mut().unwrap()[from..] {
        entry["previous_hash"] = previous;
        previous = AuditEntry::deserialize(&*entry).unwrap().hash().into();
        entry["entry_hash"] = previous.clone();
    }
    reseal(bundle);
}

async fn with_decisions() -> Scratch {
    let scratch = Scratch::new("");
    for outcome in ["allow", "deny", "suspend"] {
        scratch.rules(&[("a", outcome, "# 茶 😀")]).await;
        scratch.ask("a").await;
        scratch.ask("b").await;
    }
    scratch
}

async fn closed(scratch: &Scratch) -> Value {
    scratch.daemon.store.write(epochs::close_cleanly).await.unwrap();
    export(scratch, 1, None).await
}

#[track_caller]
fn assert_doubts(bundle: &Value, expected: &str) {
    let verdict = check(bundle);
    assert!(
        verdict.conclusion == Conclusion::Inconclusive && verdict.doubts.concat().contains(expected),
        "{verdict:?}"
    );
}

#[tokio::test]
async fn only_a_cleanly_closed_epoch_that_the_policy_explains_is_confirmed() {
    let scratch = with_decisions().await;
    assert_doubts(&export(&scratch, 1, None).await, "still open");
    let verdict = check(&closed(&scratch).await);
    assert_eq!((verdict.conclusion, verdict.decisions, verdict.rederived), (Conclusion::Confirmed, 6, 6));
    assert_eq!(check(&export(&scratch, 3, Some(6)).await).conclusion, Conclusion::Confirmed);
    assert_doubts(&export(&scratch, 99, None).await, "no decision");

    scratch.resolve(&scratch.ask("a").await, Verb::Approve).await.unwrap();
    scratch.ask("a").await;
    assert_doubts(&closed(&scratch).await, "1 of the decisions were a person's");

    let before = scratch.ask("b").await.sequence.unwrap();
    scratch.daemon.store.write(epochs::mark_crashed).await.unwrap();
    let after = scratch.ask("b").await.sequence.unwrap();
    closed(&scratch).await;
    assert_doubts(&export(&scratch, before, None).await, "did not stop cleanly");
    assert_eq!(check(&export(&scratch, after, None).await).conclusion, Conclusion::Confirmed);
}

#[derive(Clone, Debug)]
enum Harm {
    /// One of its values, at any depth.
    Change(prop::sample::Index),
    Drop,
    MoveTo(prop::sample::Index),
}

fn leaves(value: &mut Value) -> Vec<&mut Value> {
    if value.as_object().is_some_and(|it| !it.is_empty()) {
        value.as_object_mut().unwrap().values_mut().flat_map(leaves).collect()
    } else if value.as_array().is_some_and(|it| !it.is_empty()) {
        value.as_array_mut().unwrap().iter_mut().flat_map(leaves).collect()
    } else {
        vec![value]
    }
}

#[tokio::test]
async fn any_single_changed_dropped_or_reordered_entry_is_found_and_named() {
    let whole = closed(&with_decisions().await).await;
    let harms = prop_oneof![4 => any::<prop::sample::Index>().prop_map(Harm::Change), 1 => Just(Harm::Drop), 1 => any::<prop::sample::Index>().prop_map(Harm::MoveTo)];
    let config =
        ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Default::default() };
    let found = |(place, harm, resealed): (prop::sample::Index, Harm, bool)| {
        let mut bundle = whole.clone();
        let entries = bundle["entries"].as_array_mut().unwrap();
        let mut first = place.index(entries.len());
        match harm {
            Harm::Drop => drop(entries.remove(first)),
            Harm::Change(which) => {
                let mut leaves = leaves(&mut entries[first]);
                let leaf = leaves.swap_remove(which.index(leaves.len()));
                *leaf = match &*leaf {
                    Value::String(text) => json!(format!("{text}x")),
                    Value::Number(number) => json!(number.as_i64().unwrap() + 1),
                    _ => json!("x"),
                };
            }
            Harm::MoveTo(other) => {
                let (moved, to) = (entries.remove(first), other.index(entries.len()));
                let to = if to < first { to } else { to + 1 };
                entries.insert(to, moved);
                first = first.min(to);
            }
        }
        if resealed {
            reseal(&mut bundle);
        }
        let verdict = check(&bundle);
        prop_assert_eq!((verdict.conclusion, verdict.first_bad_entry), (Conclusion::Damaged, Some(first as i64 + 1)));
        Ok(())
    };
    TestRunner::new(config).run(&(any::<prop::sample::Index>(), harms, any::<bool>()), found).unwrap();
}

#[tokio::test]
async fn other_damage_is_found_too() {
    let scratch = with_decisions().await;
    let whole = closed(&scratch).await;
    let finds = |harm: &dyn Fn(&mut Value), expected: &str| {
        let mut bundle = whole.clone();
        harm(&mut bundle);
        let verdict = check(&bundle);
        assert!(
            verdict.conclusion == Conclusion::Damaged && verdict.findings.concat().contains(expected),
            "{verdict:?}"
        );
    };
    finds(&|bundle| bundle["verification"]["grades"] = json!([]), "manifest");
    finds(&|bundle| bundle["entries"][0]["added"] = json!(1), "manifest");
    finds(&|bundle| *bundle = json!({"entries": []}), "no bundle");
    let another_policy = |bundle: &mut Value| {
        bundle["policy_versions"].as_object_mut().unwrap().values_mut().next().unwrap()["content"] = json!("eA==");
        reseal(bundle);
    };
    finds(&another_policy, "was altered");
    let allowed_after_all = |bundle: &mut Value| {
        let body = &mut bundle["entries"][3]["body"];
        (body["outcome"], body["reason"]) = (json!("allow"), json!("approval_granted"));
        rehash(bundle, 3);
    };
    finds(&allowed_after_all, "entry 4 is not what its policy decides");
    let text = whole.to_string();
    assert!((0..text.len()).step_by(97).all(|cut| verify(&text.as_bytes()[..cut]).conclusion == Conclusion::Damaged));

    let mut shortened = whole.clone();
    shortened["entries"].as_array_mut().unwrap().truncate(6);
    shortened["to_sequence"] = json!(6);
    reseal(&mut shortened);
    assert_doubts(&shortened, "still open");

    let (mut rewritten, mut next) = (export(&scratch, 1, Some(6)).await, check(&export(&scratch, 7, None).await));
    next.must_follow(&check(&rewritten));
    assert_eq!(next.conclusion, Conclusion::Confirmed);
    (rewritten["entries"][1]["connection_id"], rewritten["recovery_context"]) = (json!("other"), json!([]));
    rehash(&mut rewritten, 1);
    next.must_follow(&check(&rewritten));
    assert_eq!((next.conclusion, next.first_bad_entry), (Conclusion::Damaged, Some(7)));
}

#[tokio::test]
async fn a_long_chain_comes_in_bundles_that_each_hold_alone() {
    let scratch = with_decisions().await;
    let fill = |tx: &Tx<'_>| {
        (0..LARGEST_BUNDLE).try_for_each(|_| audit::append(tx, "local", &Actor::daemon(), "x", json!({})))
    };
    scratch.daemon.store.write(fill).await.unwrap();
    scratch.ask("b").await;
    let (first, second) = (closed(&scratch).await, export(&scratch, 10_001, None).await);
    assert_eq!(
        (&first["entry_count"], &first["next_from"], &second["next_from"]),
        (&json!(10_000), &json!(10_001), &json!(null))
    );
    assert!(first["recovery_context"].as_array().unwrap().len() as i64 <= epochs::LONGEST_EPOCH);
    for bundle in [first, second] {
        assert_eq!(verify(bundle.to_string().as_bytes()).conclusion, Conclusion::Confirmed);
    }
}

#[tokio::test]
async fn a_fuzzed_bundle_is_confirmed_only_with_its_own_entries() {
    let bundle = closed(&with_decisions().await).await;
    let make = |with: &mut wilco_fuzz::Mutator| (with.json(&bundle), with.bytes(&[bundle.to_string()]));
    wilco_fuzz::check(300, make, |(spoilt, bytes)| {
        let same = serde_json::from_slice::<Value>(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
        assert!(verify(bytes).conclusion != Conclusion::Confirmed || same.is_ok_and(|same| same == bundle));
        // With the hashes made again, the checks behind them are reached too.
        let (mut forged, entries) =
            (spoilt.clone(), Vec::<AuditEntry>::deserialize(&spoilt["entries"]).unwrap_or_default());
        if forged.is_object() {
            reseal(&mut forged);
            let own = Vec::<AuditEntry>::deserialize(&bundle["entries"]).unwrap();
            assert!(check(&forged).conclusion != Conclusion::Confirmed || json!(entries) == json!(own));
        }
        if !entries.is_empty() {
            rehash(&mut forged, 0);
            check(&forged);
        }
    });
}

#[tokio::test]
async fn bundles_that_overlap_must_agree_and_a_gap_between_them_is_a_doubt() {
    let scratch = with_decisions().await;
    let (whole, mut rebuilt) = (closed(&scratch).await, closed(&scratch).await);
    let after = |bundle: &Value, before: &Value| {
        let mut verdict = check(bundle);
        verdict.must_follow(&check(before));
        verdict
    };
    assert_eq!(after(&export(&scratch, 3, None).await, &whole).conclusion, Conclusion::Confirmed);
    rebuilt["entries"][3]["connection_id"] = "another".into();
    rehash(&mut rebuilt, 3);
    assert_eq!((check(&rebuilt).conclusion, after(&rebuilt, &whole).first_bad_entry), (Conclusion::Confirmed, Some(4)));
    let gap = after(&export(&scratch, 6, None).await, &export(&scratch, 1, Some(2)).await);
    assert!(gap.conclusion == Conclusion::Inconclusive && gap.doubts.concat().contains("entries 3 to 5"), "{gap:?}");
}
