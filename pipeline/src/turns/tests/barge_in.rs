//! Sounds and words over a reply, and what counts as heard.

use super::*;

/// A reply of three one-second sentences has been playing for `ms`.
fn replying_for(ms: u64) -> World {
    let mut world = World::new(Mode::HandsFree);
    world.say("Read me the list.");
    world.silence(judge::AFTER_SENTENCE_MS + ms);
    world
}

#[test]
fn real_words_pause_the_reply_at_once_then_flush_it_and_the_rest_is_unheard() {
    for words in ["Stop.", "Yeah, but wait."] {
        let mut world = replying_for(1200);
        let began = world.ms;
        world.say(words);
        world.silence(500);
        assert!(world.time_of(|output| matches!(output, Output::Pause(_))) - began <= 100);
        assert_eq!(
            world.count(|output| matches!(output, Output::Flush { heard, .. } if heard == "Alpha is first.")),
            1
        );
        assert_eq!((&world.heard()[0], world.commits()[1]), (&("Alpha is first.".into(), false), (2, words)));
    }
}

#[test]
fn a_cough_an_acknowledgement_or_our_echo_only_pauses_it() {
    for sound in [None, Some("Mm-hm."), Some("嗯"), Some("Yes."), Some("Bravo is")] {
        let mut world = replying_for(1200);
        match sound {
            Some(words) => world.say(words),
            None => world.noise(300),
        }
        world.silence(5000);
        assert_eq!(world.count(|output| matches!(output, Output::Pause(_) | Output::Resume(_))), 2, "{sound:?}");
        assert_eq!((world.commits().len(), world.heard()), (1, vec![world.whole_reply()]), "{sound:?}");
    }
}

#[test]
fn the_echo_of_our_last_word_is_no_turn() {
    let mut world = replying_for(3150);
    world.say("third.");
    world.silence(1000);
    assert_eq!((world.commits().len(), world.heard()), (1, vec![world.whole_reply()]));
}

#[test]
fn lasting_noise_does_not_hold_a_reply_but_words_in_it_still_interrupt() {
    let mut world = replying_for(100);
    world.noise(2500);
    assert_eq!(world.count(|output| matches!(output, Output::Resume(_))), 1);
    world.say("Stop.");
    world.silence(500);
    assert!(!world.heard()[0].1);
}

#[test]
fn a_cough_while_the_model_thinks_does_not_lose_the_answer() {
    let mut world = World::new(Mode::HandsFree);
    world.thinking_ms = 800;
    world.say("Read me the list.");
    world.silence(800);
    world.noise(300);
    world.silence(6000);
    assert_eq!((world.asked().len(), world.heard()), (1, vec![world.whole_reply()]));
}

#[test]
fn a_yes_that_began_over_an_announcement_is_marked_even_if_the_announcement_then_ends() {
    let mut world = World::new(Mode::PushToTalk);
    world.send(Event::Statement { thought: None, text: "Shall I delete the branch?".into(), tag: Some(7) });
    world.silence(500);
    world.send(Event::TalkStart);
    world.send(Event::Played { utterance: 1, ms: 1e9 });
    world.say("Yes.");
    world.send(Event::TalkEnd(Ending::Send));
    world.silence(200);
    assert_eq!(world.count(|output| matches!(output, Output::Think { over_speech: true, .. })), 1);
}

#[test]
fn a_finished_reply_stays_whole_and_impossible_positions_are_clamped() {
    let mut world = replying_for(4000);
    world.say("Thanks a lot.");
    assert_eq!(world.heard(), [world.whole_reply()]);

    let mut world = World::new(Mode::HandsFree);
    (world.speaker_works, world.synthesis_ms) = (false, 1000);
    world.send(Event::Typed("Read me the list.".into()));
    world.silence(1200);
    for ms in [-1.0, f64::NAN, 1e12] {
        world.send(Event::Played { utterance: 1, ms });
    }
    world.send(Event::Typed("Enough.".into()));
    assert_eq!(world.heard(), [("Alpha is first.".into(), false)]);
}

#[test]
fn late_audio_of_a_flushed_reply_is_never_sent() {
    let mut world = World::new(Mode::HandsFree);
    world.synthesis_ms = 1000;
    world.send(Event::Typed("Read me the list.".into()));
    world.silence(1200);
    world.send(Event::Hush { tag: None });
    world.silence(5000);
    assert!(world.playback.is_empty() && world.dialogue.is_quiet());
}

#[test]
fn a_speaker_whose_position_stops_moving_has_heard_nothing() {
    let mut world = World::new(Mode::HandsFree);
    world.speaker_works = false;
    world.send(Event::Statement { thought: None, text: "Ready for your review.".into(), tag: Some(1) });
    world.no_frames(6000);
    assert_eq!(world.heard(), [(String::new(), false)]);
    assert!(world.dialogue.is_quiet());
}

#[test]
fn a_turn_typed_before_the_answer_came_cannot_answer_it() {
    let mut world = World::new(Mode::Text);
    world.send(Event::Typed("Change it.".into()));
    world.send(Event::Typed("Yes.".into()));
    world.no_frames(1000);
    world.send(Event::Typed("Yes.".into()));
    let over =
        world.all(|output| if let Output::Think { over_speech, .. } = output { Some(*over_speech) } else { None });
    assert_eq!(over, [false, true, false]);
}

#[test]
fn words_that_made_no_sound_were_not_heard() {
    for succeeded in [true, false] {
        let mut world = World::new(Mode::HandsFree);
        world.send(Event::Statement { thought: None, text: "Shall I start?".into(), tag: Some(1) });
        world.input(Input::Synthesised { job: 1, succeeded });
        assert_eq!(world.heard(), [(String::new(), false)]);
    }
}

#[test]
fn a_reply_that_ends_while_paused_is_resumed() {
    let mut world = replying_for(2000);
    world.noise(100);
    world.send(Event::Played { utterance: 1, ms: 1e9 });
    assert!(!world.playback[&1].paused && world.heard() == [world.whole_reply()]);
}

#[test]
fn a_replay_needs_no_voice_and_an_unknown_one_says_so() {
    for (utterance, expected) in [(Some(1), "Shall I start?"), (Some(9), "Nothing.")] {
        let mut world = World::new(Mode::HandsFree);
        world.send(Event::Statement { thought: None, text: "Shall I start?".into(), tag: None });
        world.silence(2000);
        (world.reply, world.synthesis_ms) = ("", if utterance == Some(1) { 1_000_000 } else { 50 });
        world.send(Event::Typed("Say that again.".into()));
        world.send(Event::Replay { thought: 1, utterance, otherwise: "Nothing.".into(), tag: 1 });
        world.silence(2000);
        assert_eq!(world.heard()[1..], [(expected.into(), true)]);
    }
}

#[test]
fn doubtful_words_stop_a_reply_only_if_they_insist_but_always_count_in_silence() {
    for (words, stops) in [("Eyes!", false), ("Stop it.", true), ("That is the wrong list.", true)] {
        let mut world = replying_for(1200);
        world.doubtful = true;
        world.say(words);
        world.silence(8000);
        assert_eq!((world.commits().len(), world.heard()[0].1), (1 + usize::from(stops), !stops), "{words}");
        world.say(words);
        world.silence(1000);
        assert_eq!(world.commits().len(), 2 + usize::from(stops));
    }
}
