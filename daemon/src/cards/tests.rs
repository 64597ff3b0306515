use std::time::{Duration, Instant};

use wilco_model::{Edit, Extent};

use super::*;
use crate::testing::{Scratch, to_do, user};

#[test]
fn only_a_plain_yes_or_no_is_an_answer() {
    for text in ["Yes.", "Yeah, go ahead, please!", "OK", "好的，谢谢。"] {
        assert_eq!(closed_answer(text), Some(Answer::Accept), "{text}");
    }
    for text in ["No, thanks.", "Nah.", "Don't.", "不可以", "算了吧"] {
        assert_eq!(closed_answer(text), Some(Answer::Reject), "{text}");
    }
    for text in
        ["", "Thank you.", "Yes, but on Monday.", "Yes, no.", "Yesterday", "Not okay", "Don't do it", "好像不对"]
    {
        assert_eq!(closed_answer(text), None, "{text}");
    }
}

#[test]
fn a_yes_counts_only_just_after_an_announcement_that_was_fully_heard() {
    let (start, mut consent) = (Instant::now(), Consent::default());
    let yes =
        |consent: &Consent, over, seconds| consent.judge("yes", over, start + Duration::from_secs(seconds)).is_some();
    assert!(!yes(&consent, false, 0));
    consent.announced("card".into(), "ruff check .".into(), true, start);
    assert!(yes(&consent, false, 15) && !yes(&consent, false, 16) && !yes(&consent, true, 0));
    consent.moved_on();
    assert!(!yes(&consent, false, 0));
    consent.announced("card".into(), "ruff check .".into(), false, start);
    assert!(!yes(&consent, false, 0));
    assert_eq!(consent.judge("no", true, start).unwrap().answer(), Answer::Reject);
}

#[test]
fn a_yes_that_is_not_to_be_asked_again_covers_only_what_was_announced() {
    let (now, mut consent) = (Instant::now(), Consent::default());
    consent.announced("card".into(), "ruff check .".into(), true, now);
    for (text, extent) in [
        ("Yes, and don't ask me again for ruff", Some(Extent::Task)),
        ("Yes, don't ask again.", Some(Extent::Task)),
        ("Yes, and don't ask me again for curl", None),
        ("No, and don't ask again", None),
        ("Don't ask me again", None),
    ] {
        assert_eq!(consent.judge(text, false, now).map(|it| it.extent()), extent, "{text}");
    }
}

#[tokio::test]
async fn the_first_answer_wins_and_takes_effect_once() {
    let Scratch { daemon, .. } = &Scratch::new("");
    let card = daemon.brain_access().propose_entries(vec![to_do("Water the plants")], "s".into(), false).await.unwrap();
    assert!(daemon.today().await.unwrap().blue.is_empty());
    daemon.answer_by_tap(card.id.clone(), Answer::Accept.into(), user()).await.unwrap();
    for late in [Answer::Accept, Answer::Reject] {
        let refusal = daemon.answer_by_tap(card.id.clone(), late.into(), user()).await.unwrap_err();
        assert!(refusal.message.contains("already accepted"));
    }
    let today = daemon.today().await.unwrap();
    assert_eq!((today.blue.len(), today.orange.len()), (1, 0));
}

#[tokio::test]
async fn a_receipt_is_for_one_use_of_what_was_shown() {
    let Scratch { daemon, .. } = &Scratch::new("");
    let note =
        |text: &str| Subject::Edit { text: text.into(), edit: Edit::Undo { batch: None }, affects: 0, plan: None };
    let outcomes = daemon.store.write(move |tx| {
        let card = raise(tx, note("make"))?;
        let unanswered = redeem(tx, &card.id, &note("make")).is_ok();
        table::issue(tx, &card, Channel::Tap)?;
        Ok((unanswered, ["make deploy", "make", "make"].map(|text| redeem(tx, &card.id, &note(text)).is_ok())))
    });
    assert_eq!(outcomes.await.unwrap(), (false, [false, true, false]));
}
