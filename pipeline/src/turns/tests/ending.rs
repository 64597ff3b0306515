//! When a turn begins and ends.

use super::*;

#[test]
fn the_answer_is_made_during_the_silence_and_sounds_at_the_commit() {
    let mut world = World::new(Mode::HandsFree);
    world.say("Read me the list.");
    let speech_ended = world.ms;
    world.silence(5000);
    let commit = world.time_of(is_commit);
    assert!(world.time_of(|output| matches!(output, Output::Think { .. })) < commit);
    assert_eq!((commit - speech_ended, world.time_of(is_reply)), (judge::AFTER_SENTENCE_MS, commit));
    assert_eq!((world.commits(), world.heard()), (vec![(1, "Read me the list.")], vec![world.whole_reply()]));
}

#[test]
fn a_voice_dying_away_counts_as_silence_but_soft_speech_does_not_end_a_turn() {
    let mut world = World::new(Mode::HandsFree);
    world.say("Read me the list.");
    let speech_ended = world.ms;
    world.loudness = 0.005;
    world.noise(96);
    world.silence(1000);
    assert_eq!(world.time_of(is_commit) - speech_ended, judge::AFTER_SENTENCE_MS);

    let mut world = World::new(Mode::HandsFree);
    world.say("Read");
    world.loudness = 0.0001;
    world.say("me the whole list.");
    world.silence(1000);
    assert_eq!(world.commits(), [(1, "Read me the whole list.")]);
}

#[test]
fn a_breath_in_a_pause_holds_the_turn_a_little_but_a_steady_or_faint_noise_does_not() {
    let extra_wait = |room, then, then_ms| {
        let mut world = World::new(Mode::HandsFree);
        world.say("Read me the list.");
        let speech_ended = world.ms;
        for (loudness, ms) in [(room, 96), (then, then_ms), (room, 1000)] {
            world.loudness = loudness;
            world.silence(ms);
        }
        world.time_of(is_commit) - speech_ended - judge::AFTER_SENTENCE_MS
    };
    assert_eq!([extra_wait(1e-5, 1e-3, 144), extra_wait(1e-5, 1e-3, 5000)], [144, 208]);
    assert_eq!([extra_wait(1e-3, 1.9e-3, 5000), extra_wait(2e-8, 1.5e-7, 5000)], [0, 0]);
}

#[test]
fn a_breath_that_follows_the_last_word_at_once_is_told_from_the_room_that_was_there_before() {
    let extra_wait = |before, after| {
        let mut world = World::new(Mode::HandsFree);
        world.loudness = before;
        world.silence(500);
        world.loudness = 1.0;
        world.say("Read me the list.");
        let speech_ended = world.ms;
        world.loudness = after;
        world.silence(1000);
        world.time_of(is_commit) - speech_ended - judge::AFTER_SENTENCE_MS
    };
    let muted = 0.0;
    assert_eq!(
        [(1e-5, 1e-3), (1e-3, 1e-3), (muted, 1e-3), (1e-5, muted)].map(|(a, b)| extra_wait(a, b)),
        [208, 0, 0, 0]
    );
}

#[test]
fn the_soft_end_of_a_yes_leaves_time_to_qualify_it() {
    let mut world = World::new(Mode::HandsFree);
    world.recognition_ms = 16;
    world.send(Event::Statement { thought: None, text: "Shall I start?".into(), tag: None });
    world.silence(2000);
    world.say_briefly("Yes.", 144);
    world.loudness = 0.005;
    world.noise(144);
    world.silence(128);
    world.loudness = 1.0;
    world.say("But not yet.");
    world.silence(1000);
    assert_eq!(world.commits(), [(1, "Yes. But not yet.")]);
}

#[test]
fn early_work_is_dropped_without_effect_when_speech_goes_on() {
    let mut world = World::new(Mode::HandsFree);
    world.uses_a_tool = true;
    world.say("Book a room.");
    world.silence(320);
    world.say("For Monday.");
    assert_eq!(world.count(is_act) + world.count(is_reply), 0);
    world.silence(5000);
    assert_eq!(world.asked(), ["Book a room.", "Book a room. For Monday."]);
    assert_eq!((world.commits().len(), world.count(is_act)), (1, 1));
}

#[test]
fn short_pauses_leave_an_early_start_for_the_end_of_the_turn() {
    let mut world = World::new(Mode::HandsFree);
    world.recognition_ms = 16;
    for word in "Get me one large dark roast house coffee now.".split(' ') {
        world.say(word);
        world.silence(144);
    }
    world.silence(1000);
    let whole = world.time_of(|output| matches!(output, Output::Think { text, .. } if text.ends_with("now.")));
    assert_eq!((world.asked().len(), world.time_of(is_commit) - whole), (2, 208));
}

#[test]
fn a_clear_end_is_answered_soon_though_its_last_sound_dies_away_slowly() {
    let mut world = World::new(Mode::HandsFree);
    (world.odds_of_end, world.recognition_ms) = (Some(3.0), 16);
    world.say("Read me the whole list.");
    let speech_ended = world.ms;
    world.loudness = 0.005;
    world.noise(144);
    world.silence(1000);
    assert_eq!(world.time_of(is_commit) - speech_ended, 224);
}

#[test]
fn an_unfinished_sentence_is_waited_for() {
    let mut world = World::new(Mode::HandsFree);
    world.say("Send it to the");
    world.silence(2000);
    world.say("team.");
    world.silence(1000);
    assert_eq!((world.commits(), world.asked().len()), (vec![(1, "Send it to the team.")], 1));
}

#[test]
fn speech_just_after_a_commit_joins_the_turn_until_there_is_a_lasting_effect() {
    for (uses_a_tool, second_turn, last_asked) in [(false, 1, "Book a room. For Monday."), (true, 2, "For Monday.")] {
        let mut world = World::new(Mode::HandsFree);
        (world.thinking_ms, world.uses_a_tool) = (if uses_a_tool { 20 } else { 800 }, uses_a_tool);
        world.say("Book a room.");
        world.silence(600);
        world.say("For Monday.");
        world.silence(6000);
        assert_eq!(world.commits(), [(1, "Book a room."), (second_turn, "For Monday.")]);
        assert_eq!(world.asked().last().unwrap(), last_asked);
    }
}

#[test]
fn a_short_yes_after_a_question_is_a_turn_and_ends_early() {
    let mut world = World::new(Mode::HandsFree);
    world.send(Event::Statement { thought: None, text: "Shall I start?".into(), tag: None });
    world.silence(2000);
    world.say_briefly("Yes.", 144);
    let speech_ended = world.ms;
    world.silence(1000);
    assert_eq!(world.commits(), [(1, "Yes.")]);
    assert!(world.time_of(is_commit) - speech_ended < 250);
    assert_eq!(world.count(|output| matches!(output, Output::Think { over_speech: false, .. })), 1);
}

#[test]
fn a_turn_ends_when_the_audio_stops_and_the_session_still_goes_idle() {
    let mut world = World::new(Mode::HandsFree);
    world.say("Remind me about");
    world.no_frames(1300);
    assert_eq!(world.commits(), [(1, "Remind me about")]);
    world.no_frames(44_000);
    assert!(world.dialogue.is_quiet() && world.count(|output| *output == Output::Idle) == 0);
    world.no_frames(60_000);
    assert_eq!(world.count(|output| *output == Output::Idle), 1);
}

#[test]
fn silence_never_reaches_the_recogniser() {
    let mut world = World::new(Mode::PushToTalk);
    world.invented = "Thank you for watching.";
    world.send(Event::TalkStart);
    world.silence(2000);
    world.send(Event::TalkEnd(Ending::Send));
    assert!(world.recognitions.is_empty() && world.commits().is_empty());
    assert_eq!(world.count(|output| *output == Output::Missed), 1);
    world.send(Event::TalkStart);
    world.say("Thank you.");
    world.send(Event::TalkEnd(Ending::Send));
    world.silence(200);
    assert_eq!(world.commits(), [(1, "Thank you.")]);
}

#[test]
fn push_to_talk_asks_nothing_until_it_is_sent() {
    for (ending, asked, drafts) in [(Ending::Send, 1, 0), (Ending::Edit, 0, 1), (Ending::Cancel, 0, 0)] {
        let mut world = World::new(Mode::PushToTalk);
        world.say("Not for Wilco.");
        world.silence(1000);
        world.send(Event::TalkStart);
        world.say("One and");
        world.silence(40_000);
        world.say("two and");
        assert!(world.asked().is_empty());
        world.send(Event::TalkEnd(ending));
        world.no_frames(128);
        assert_eq!(world.asked(), vec!["One and two and"; asked]);
        assert_eq!(world.count(|output| *output == Output::Draft("One and two and".into())), drafts);
    }
}

#[test]
fn a_released_turn_shows_as_transcribing_until_its_words_are_known() {
    use Activity::{Hearing, Idle, Thinking, Transcribing};
    for (ending, shown) in [
        (Ending::Send, &[Hearing, Transcribing, Thinking][..]),
        (Ending::Edit, &[Hearing, Transcribing, Idle]),
        (Ending::Cancel, &[Hearing, Idle]),
    ] {
        let mut world = World::new(Mode::PushToTalk);
        world.thinking_ms = 800;
        world.send(Event::TalkStart);
        world.say("Read me the list.");
        world.send(Event::TalkEnd(ending));
        world.no_frames(400);
        assert_eq!(world.all(|output| if let Output::Activity(now) = output { Some(*now) } else { None }), shown);
    }
}

#[test]
fn five_minutes_of_thinking_aloud_lose_no_word_and_end_on_a_short_piece() {
    for words_between_pauses in [7, 1000] {
        let mut world = World::new(Mode::HandsFree);
        let words: Vec<String> = (0..900).map(|n| format!("w{n}")).collect();
        for phrase in words.chunks(words_between_pauses) {
            world.say(&phrase.join(" "));
            world.silence(304);
        }
        world.silence(1000);
        assert_eq!(world.commits(), [(1, words.join(" ").as_str())]);
        assert!(world.recognitions.iter().all(|frames| (frames.end - frames.start) * FRAME_MS < 13_000));
        assert!(world.count(|output| matches!(output, Output::Caption { .. })) > 100);
        assert!(world.asked().len() < 10, "each early start may be paid for");
    }
}

#[test]
fn typed_turns_each_get_their_answer_and_text_counts_as_heard_once_sent() {
    let mut world = World::new(Mode::Text);
    world.send(Event::Typed("One".into()));
    world.send(Event::Typed("Two".into()));
    world.no_frames(1000);
    assert_eq!((world.commits(), world.heard()), (vec![(1, "One"), (2, "Two")], vec![world.whole_reply(); 2]));
    assert!(world.playback.is_empty());
}

#[test]
fn yes_is_never_favoured_after_a_statement_that_may_have_put_a_card() {
    for (tag, favoured) in [(None, true), (Some(1), false)] {
        let mut world = World::new(Mode::HandsFree);
        world.send(Event::Statement { thought: None, text: "Shall I start?".into(), tag });
        world.silence(2000);
        world.noise(200);
        world.silence(500);
        assert_eq!(world.favoured.contains(&"Yes".into()), favoured);
    }
}

#[test]
fn someone_who_was_cut_off_is_given_longer_for_a_while() {
    let (mut world, mut waits) = (World::new(Mode::HandsFree), Vec::new());
    for pause in [700, 8000, 8000, 8000] {
        world.say("Book a room.");
        let speech_ended = world.ms;
        world.log.clear();
        world.silence(pause);
        waits.push(world.time_of(is_commit) - speech_ended - judge::AFTER_SENTENCE_MS);
    }
    assert_eq!(waits, [0, 96, 48, 16]);
}

#[test]
fn the_rest_of_a_turn_that_was_cut_off_is_kept_even_if_it_is_hard_to_make_out() {
    let mut world = World::new(Mode::HandsFree);
    world.say("Ask her.");
    world.silence(700);
    world.doubtful = true;
    world.say("Siobhan.");
    world.silence(2000);
    assert_eq!(world.commits(), [(1, "Ask her."), (1, "Siobhan.")]);
}

#[test]
fn someone_who_goes_on_just_as_the_answer_begins_has_one_turn() {
    for proposes in [false, true] {
        let mut world = World::new(Mode::HandsFree);
        (world.uses_a_tool, world.can_be_taken_back) = (proposes, proposes);
        world.say("Book a room.");
        world.silence(900);
        assert!(world.count(is_reply) > 0);
        world.say("For Monday.");
        world.silence(6000);
        assert_eq!(world.commits(), [(1, "Book a room."), (1, "For Monday.")]);
        assert_eq!(world.asked().last().unwrap(), "Book a room. For Monday.");
        assert_eq!(world.heard(), [(String::new(), false), world.whole_reply()]);
    }
}

#[test]
fn later_words_and_an_objection_are_about_the_answer() {
    for (pause, words) in [(1300, "For Monday."), (900, "Stop."), (900, "Never mind.")] {
        let mut world = World::new(Mode::HandsFree);
        world.say("Book a room.");
        world.silence(pause);
        world.say(words);
        world.silence(6000);
        assert_eq!(world.commits(), [(1, "Book a room."), (2, words)]);
    }
}

#[test]
fn speech_that_comes_to_no_words_is_answered_once_and_noise_never() {
    let mut world = World::new(Mode::HandsFree);
    let mut misses_after = |is_voiced, words: &str| {
        world.say(words);
        world.silence(6000);
        world.is_voiced = is_voiced;
        world.noise(1000);
        world.silence(2000);
        world.count(|output| *output == Output::Missed)
    };
    assert_eq!(
        [(false, "One."), (true, "Two."), (true, "Hmm."), (true, "Three.")].map(|(a, b)| misses_after(a, b)),
        [0, 1, 1, 2]
    );
}

#[test]
fn one_syllable_that_comes_to_no_words_is_answered_only_after_a_question() {
    let misses_after = |ours: &str| {
        let mut world = World::new(Mode::HandsFree);
        world.send(Event::Statement { thought: None, text: ours.into(), tag: None });
        world.silence(2000);
        world.is_voiced = true;
        world.noise(256);
        world.silence(2000);
        world.count(|output| *output == Output::Missed)
    };
    assert_eq!(["How many?", "That is done."].map(misses_after), [1, 0]);
}

#[test]
fn a_whisper_begins_no_turn_but_is_heard_within_one() {
    let mut world = World::new(Mode::HandsFree);
    for (whispers, words) in [(true, "Not this."), (false, "Read me the list"), (true, "of all my errands.")] {
        world.whispers = whispers;
        world.say(words);
        world.silence(if words == "Not this." { 1000 } else { 0 });
    }
    world.silence(6000);
    world.send(Event::TalkStart);
    world.say("And this.");
    world.send(Event::TalkEnd(Ending::Send));
    world.silence(200);
    assert_eq!(world.commits(), [(1, "Read me the list of all my errands."), (2, "And this.")]);
}

#[test]
fn the_users_patience_is_added_to_a_wait_but_not_to_a_sign_off() {
    for (words, wait) in [("Book a room.", judge::AFTER_SENTENCE_MS + 800), ("Book a room, I'm done.", 192)] {
        let mut world = World::new(Mode::HandsFree);
        world.dialogue.set_patience(800);
        world.say(words);
        let speech_ended = world.ms;
        world.silence(2000);
        assert_eq!(world.time_of(is_commit) - speech_ended, wait);
    }
}

#[test]
fn a_first_word_whose_vowel_is_too_faint_for_the_detector_is_heard_to_its_end() {
    let mut world = World::new(Mode::HandsFree);
    world.noise(192);
    world.whispers = true;
    world.say_briefly("Stop.", 480);
    world.silence(1000);
    assert_eq!(world.commits(), [(1, "Stop.")]);
}
