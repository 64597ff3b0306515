//! Seeded random orderings of speech, transcripts, tokens, playback and disconnects.

use std::collections::HashSet;

use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;

#[derive(Clone, Debug)]
enum Move {
    Say(&'static str),
    Noise(u64),
    Silence(u64),
    Disconnect(u64),
    Send(Event),
    Switch(Mode),
    Delays(u64, u64, u64),
    UsesATool(bool),
    SpeakerWorks(bool),
    Invents(&'static str),
}

fn any_move() -> impl Strategy<Value = Move> {
    let events = vec![
        Event::Typed("Typed words.".into()),
        Event::TalkStart,
        Event::TalkEnd(Ending::Send),
        Event::TalkEnd(Ending::Edit),
        Event::TalkEnd(Ending::Cancel),
        Event::Statement { thought: None, text: "A task failed.".into(), tag: Some(1) },
        Event::Hush { tag: Some(1) },
        Event::Hush { tag: None },
    ];
    let delay = || select(vec![0, 50, 300, 2000]);
    prop_oneof![
        4 => select(vec!["Yes.", "Mm-hm.", "Open the", "Stop.", "Book a room for Monday."]).prop_map(Move::Say),
        4 => (0..1200_u64).prop_map(Move::Silence),
        3 => select(events).prop_map(Move::Send),
        1 => (0..2500_u64).prop_map(Move::Noise),
        1 => (0..2500_u64).prop_map(Move::Disconnect),
        1 => (1..6_u32, 0.0..4000.0).prop_map(|(utterance, ms)| Move::Send(Event::Played { utterance, ms })),
        1 => select(vec![Mode::HandsFree, Mode::HandsFree, Mode::PushToTalk, Mode::Text]).prop_map(Move::Switch),
        1 => (delay(), delay(), delay()).prop_map(|(a, b, c)| Move::Delays(a, b, c)),
        1 => any::<bool>().prop_map(Move::UsesATool),
        1 => any::<bool>().prop_map(Move::SpeakerWorks),
        1 => select(vec!["", "Invented words."]).prop_map(Move::Invents),
    ]
}

fn play(world: &mut World, step: Move) {
    match step {
        Move::Say(words) => world.say(words),
        Move::Noise(ms) => world.noise(ms),
        Move::Silence(ms) => world.silence(ms),
        Move::Disconnect(ms) => world.no_frames(ms),
        Move::Send(event) => world.send(event),
        Move::Switch(mode) => {
            let effects = world.dialogue.set_mode(mode, mode != Mode::Text, world.now());
            world.perform(effects);
            world.input(Input::VoiceReady(mode != Mode::Text));
        }
        Move::Delays(a, b, c) => (world.recognition_ms, world.thinking_ms, world.synthesis_ms) = (a, b, c),
        Move::UsesATool(uses) => world.uses_a_tool = uses,
        Move::SpeakerWorks(works) => world.speaker_works = works,
        Move::Invents(words) => world.invented = words,
    }
}

fn check(log: &[(u64, Output)]) -> Result<(), TestCaseError> {
    let (mut thoughts, mut committed) = (HashMap::new(), HashMap::new());
    let (mut abandoned, mut flushed, mut acted_turns) = (HashSet::new(), HashSet::new(), HashSet::new());
    for (_, output) in log {
        let is_current = |thought: u32| {
            let (turn, text) = &thoughts[&thought];
            !abandoned.contains(&thought) && committed.get(turn) == Some(text)
        };
        match output {
            Output::Act { thought } => {
                prop_assert!(is_current(*thought), "a tool ran for words that are not the turn's");
                prop_assert!(acted_turns.insert(thoughts[thought].0), "a turn ran its tool twice");
            }
            Output::Reply { utterance, text } => {
                let thought = text.trim_end_matches('.').rsplit(' ').next().and_then(|number| number.parse().ok());
                prop_assert!(thought.is_none_or(is_current) && !flushed.contains(utterance), "a stale reply: {text}");
            }
            Output::Think { thought, turn, text, .. } => _ = thoughts.insert(*thought, (*turn, text.clone())),
            Output::Commit { turn, text, .. } => {
                prop_assert!(!acted_turns.contains(turn), "a turn reopened after its tool ran");
                committed.insert(*turn, text.clone());
            }
            Output::Abandon { thought } => _ = abandoned.insert(*thought),
            Output::Flush { utterance, .. } => _ = flushed.insert(*utterance),
            _ => {}
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn it_never_sticks_never_speaks_a_stale_reply_and_never_runs_a_tool_twice(moves in prop::collection::vec(any_move(), 1..40)) {
        let mut world = World::new(Mode::HandsFree);
        world.reply = "Answer {}. More of answer {}.";
        moves.into_iter().for_each(|step| play(&mut world, step));
        world.no_frames(120_000);
        prop_assert!(world.dialogue.is_quiet() && world.due.is_empty(), "it stuck");
        prop_assert!(world.playback.values().all(|playback| !playback.paused), "the speaker was left paused");

        (world.speaker_works, world.reply) = (true, "Still here.");
        world.send(Event::Typed("Are you there?".into()));
        world.no_frames(10_000);
        prop_assert_eq!(world.heard().pop(), Some(world.whole_reply()));
        check(&world.log)?;
    }
}
