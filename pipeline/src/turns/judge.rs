//! What the words and the voice say about the turn: is it finished, and is it meant for us at all?

use std::collections::HashSet;

use wilco_engines::Transcript;
use wilco_redact::is_han;

use super::intonation::Cadence;
use crate::text::vocabulary::{CHINESE, ENGLISH, Vocabulary, phrases, words};

const AFTER_EXPECTED_ANSWER_MS: u64 = 200;
/// The wait at three odds that the turn is over. Few ends have less than the second, so it grows faster from there.
const CLEAR_END: (f32, f32) = (1.2, 224.0);
const UNCLEAR_END: (f32, f32) = (-1.2, 496.0);
const MID_SENTENCE: (f32, f32) = (-2.5, 800.0);
/// When the recogniser gives no odds.
pub const AFTER_SENTENCE_MS: u64 = 480;
const AFTER_CLAUSE_MS: u64 = 700;
const AFTER_MIXED_LANGUAGES_MS: u64 = 900;
const AFTER_TRAILING_OFF_MS: u64 = 1200;
const AFTER_LEADING_ON_MS: u64 = 1700;
const AFTER_UNFINISHED_MS: u64 = 2400;
const LEAST_INSISTENT_WORDS: usize = 4;

/// So few words often have no verb, and seem unfinished when they are not.
const MOST_WORDS_OF_A_FRAGMENT: usize = 4;
const MOST_WORDS_OF_A_SHORT_ANSWER: usize = 8;
/// What it adds to the odds that such an answer was asked for.
const ASKED_FOR: f32 = 1.3;

/// What is known of a pause, besides the words before it.
#[derive(Clone, Copy, Default)]
pub struct Cues {
    pub cadence: Option<Cadence>,
    /// Wilco has just asked something.
    pub answer_expected: bool,
    /// Added to the short waits after a sentence.
    pub patience_ms: u64,
}

/// The weights were fitted to recorded pauses. docs/performance.md has the method.
fn graded_wait_ms(odds_of_end: f32, words: usize, cues: Cues) -> u64 {
    let voice = |Cadence { moved, softened }| 0.05 * (moved.min(4.0) + softened.clamp(-3.0, 10.0) - 5.0);
    let odds = odds_of_end + cues.cadence.map_or(0.0, voice);
    let odds = match words {
        ..=MOST_WORDS_OF_A_SHORT_ANSWER if cues.answer_expected => odds.max(UNCLEAR_END.0) + ASKED_FOR,
        ..=MOST_WORDS_OF_A_FRAGMENT => odds.max(UNCLEAR_END.0),
        _ => odds,
    };
    let (far, near) = (if odds < UNCLEAR_END.0 { MID_SENTENCE } else { CLEAR_END }, UNCLEAR_END);
    (near.1 + (far.1 - near.1) * ((odds - near.0) / (far.0 - near.0)).min(1.0)).round() as u64
}

/// How much silence ends a turn with these words.
pub fn silence_needed_ms(heard: &Transcript, cues: Cues) -> u64 {
    let (text, said) = (heard.text.as_str(), words(&heard.text));
    let graded = heard.odds_of_end.map(|odds| graded_wait_ms(odds, said.len(), cues));
    let after_sentence = graded.unwrap_or(AFTER_SENTENCE_MS) + cues.patience_ms;
    let ends_with = |list: fn(&Vocabulary) -> &Vec<String>| phrases(list).any(|phrase| said.ends_with(&phrase));
    if ends_with(|v| &v.done) {
        0
    } else if cues.answer_expected && phrases(|v| &v.answers).any(|answer| answer == said) {
        AFTER_EXPECTED_ANSWER_MS
    } else if is_murmur(text) {
        AFTER_SENTENCE_MS
    } else if ends_with(|v| &v.finished) {
        after_sentence
    } else if ends_with(|v| &v.unfinished) {
        AFTER_UNFINISHED_MS
    } else if ends_with(|v| &v.leading_on) {
        AFTER_LEADING_ON_MS
    } else if text.ends_with(['…', '-', '—']) || text.ends_with("...") {
        AFTER_TRAILING_OFF_MS
    } else if text.contains(is_han) && text.contains(|c: char| c.is_ascii_alphabetic()) {
        AFTER_MIXED_LANGUAGES_MS.max(after_sentence)
    } else if text.ends_with([',', '，', '、']) {
        AFTER_CLAUSE_MS.max(after_sentence)
    } else {
        after_sentence
    }
}

/// The words to favour in answer to `ours`: none, unless it ends in a yes-or-no question.
pub fn likely_answers(ours: &str) -> &'static [String] {
    let Some(question) = ours.strip_suffix(['?', '？']) else { return &[] };
    let asked = words(question.rsplit(['.', '!', '?', '。', '！', '？']).next().unwrap_or(question));
    let is_polar = |v: &&Vocabulary| asked.first().into_iter().chain(asked.last()).any(|word| v.polar.contains(word));
    [&*ENGLISH, &*CHINESE].into_iter().find(is_polar).map_or(&[], |v| &v.likely_answers)
}

/// Drops a closing "I'm done" that stands as a clause of its own.
pub fn without_sign_off(text: &str) -> &str {
    let clause_ends = text.char_indices().filter(|(_, c)| ",.!?;，。！？".contains(*c)).map(|(at, _)| at);
    let mut signed_off =
        clause_ends.rev().take(4).filter(|&at| phrases(|v| &v.done).any(|done| done == words(&text[at..])));
    signed_off.next().map_or(text, |at| text[..at].trim_end_matches(['.', ' ']))
}

/// Nothing, or only sounds such as "hmm".
pub fn is_murmur(text: &str) -> bool {
    made_of(&words_with_plain_murmurs(text), &phrases(|v| &v.murmurs).collect::<Vec<_>>())
}

/// A recogniser writes a cry or a groan as a murmur of any length, such as "Aaahhh".
fn words_with_plain_murmurs(text: &str) -> Vec<String> {
    let letters = |word: &str| {
        let mut letters = Vec::from_iter(word.chars());
        letters.dedup();
        letters
    };
    let plain = |word: String| {
        let is_drawn_out = |murmur: &&String| murmur.len() < word.len() && letters(murmur) == letters(&word);
        ENGLISH.murmurs.iter().find(is_drawn_out).cloned().unwrap_or(word)
    };
    words(text).into_iter().map(plain).collect()
}

/// What a listener says to show that they are following.
pub fn is_acknowledgement(text: &str) -> bool {
    let known = Vec::from_iter(phrases(|v| &v.acknowledgements).chain(phrases(|v| &v.murmurs)));
    made_of(&words_with_plain_murmurs(text), &known)
}

/// Whether words that may have been made of a noise are enough to stop a reply. Barking comes out as one word repeated.
pub fn is_insistent(text: &str) -> bool {
    HashSet::<String>::from_iter(words(text)).len() >= LEAST_INSISTENT_WORDS || is_objection(text)
}

pub fn is_objection(text: &str) -> bool {
    let said = words(text);
    phrases(|v| &v.objections).any(|objection| said.starts_with(&objection))
}

fn made_of(mut said: &[String], phrases: &[Vec<String>]) -> bool {
    while let Some(longest) = phrases.iter().filter(|phrase| said.starts_with(phrase)).map(Vec::len).max() {
        said = &said[longest..];
    }
    said.is_empty()
}

/// Whether `text` is a stretch of `ours` that came back through the microphone, allowing for one word in four misheard.
pub fn is_echo(text: &str, ours: &str) -> bool {
    let (said, ours) = (words(text), words(ours));
    let matches = |stretch: &[String]| stretch.iter().zip(&said).filter(|(a, b)| a == b).count();
    !said.is_empty() && ours.windows(said.len()).any(|stretch| matches(stretch) >= said.len() - said.len() / 4)
}

/// Whether `text` is just the last words of `ours`.
pub fn is_echo_of_ending(text: &str, ours: &str) -> bool {
    words(ours).ends_with(&words(text))
}

/// Joins pieces of speech, with a space unless both sides are Chinese.
pub fn join<'a>(pieces: impl IntoIterator<Item = &'a str>) -> String {
    let mut joined = String::new();
    for piece in pieces.into_iter().filter(|piece| !piece.is_empty()) {
        let both_chinese = piece.starts_with(is_han) && joined.ends_with(|c: char| !c.is_ascii());
        if !joined.is_empty() && !both_chinese {
            joined.push(' ');
        }
        joined.push_str(piece);
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_is_graded_by_how_the_words_end() {
        for (text, expected) in [
            ("Book a room for Monday.", AFTER_SENTENCE_MS),
            ("Please turn it on.", AFTER_SENTENCE_MS),
            ("Book a room and", AFTER_UNFINISHED_MS),
            ("Open the.", AFTER_UNFINISHED_MS),
            ("I need, um...", AFTER_UNFINISHED_MS),
            ("先跑测试，然后", AFTER_UNFINISHED_MS),
            ("Send it to", AFTER_LEADING_ON_MS),
            ("First the tests,", AFTER_CLAUSE_MS),
            ("First the tests...", AFTER_TRAILING_OFF_MS),
            ("把 login 页面改一下。", AFTER_MIXED_LANGUAGES_MS),
            ("That is the plan, I'm done.", 0),
            ("Yes.", AFTER_SENTENCE_MS),
        ] {
            assert_eq!(silence_needed_ms(&text.to_owned().into(), Cues::default()), expected, "{text}");
        }
        let asked = Cues { answer_expected: true, ..Cues::default() };
        assert_eq!(silence_needed_ms(&"Yes.".to_owned().into(), asked), AFTER_EXPECTED_ANSWER_MS);
        assert_eq!(silence_needed_ms(&"好的。".to_owned().into(), asked), AFTER_EXPECTED_ANSWER_MS);
    }

    fn wait(text: &str, odds: f32, cues: Cues) -> u64 {
        silence_needed_ms(&Transcript { odds_of_end: Some(odds), ..text.to_owned().into() }, cues)
    }

    #[test]
    fn the_surer_the_recogniser_is_of_the_end_the_shorter_the_wait() {
        let (sentence, patient) = ("Book a room for Monday.", Cues { patience_ms: 200, ..Cues::default() });
        assert_eq!(
            [9.0, 1.2, 0.0, -1.2, -1.85, -9.0].map(|odds| wait(sentence, odds, Cues::default())),
            [224, 224, 360, 496, 648, 800]
        );
        assert_eq!(wait(sentence, 9.0, patient), 424);
        assert_eq!(wait("Book a room and.", 9.0, Cues::default()), AFTER_UNFINISHED_MS);
    }

    #[test]
    fn a_fragment_needs_no_full_stop_and_is_quickest_as_an_answer() {
        let asked = Cues { answer_expected: true, ..Cues::default() };
        assert_eq!([Cues::default(), asked].map(|cues| wait("the billing page", -3.0, cues)), [496, 349]);
        assert_eq!(wait("the billing page and", -3.0, asked), AFTER_UNFINISHED_MS);
    }

    #[test]
    fn a_voice_that_stays_level_is_given_longer_than_one_that_falls_away() {
        let after = |moved, softened| {
            wait("Book a room for Monday.", 0.0, Cues { cadence: Some(Cadence { moved, softened }), ..Cues::default() })
        };
        assert_eq!([after(0.0, -1.0), after(4.0, 6.0)], [394, 332]);
    }

    #[test]
    fn only_a_yes_or_no_question_has_likely_answers() {
        let first = |ours| likely_answers(ours).first().map(String::as_str);
        assert_eq!(["It is red. Should I mend it?", "现在开始吗？"].map(first), [Some("Yes"), Some("好的")]);
        assert_eq!(["What should change?", "Do it now."].map(first), [None; 2]);
    }

    #[test]
    fn a_sign_off_is_not_part_of_the_turn() {
        assert_eq!(["Yes, I'm done.", "记一下。我说完了"].map(without_sign_off), ["Yes", "记一下"]);
        assert!(["Tell her I'm done.", "I'm done."].iter().all(|text| without_sign_off(text) == *text));
    }

    #[test]
    fn following_along_is_not_asking_for_the_floor() {
        assert!(["Mm-hm.", "Uh-huh, okay.", "嗯", "嗯嗯，好的", "I see."].into_iter().all(is_acknowledgement));
        assert!(!["Stop.", "Yeah, but wait.", "No.", "不对"].into_iter().any(is_acknowledgement));
    }

    #[test]
    fn a_cry_or_a_bark_is_not_taken_for_words() {
        assert!(["AHHHHH", "Aaah!", "Ummm, ohh.", "Hmmmm"].into_iter().all(is_murmur));
        assert!(!["M", "Ahead", "Ah, no."].into_iter().any(is_murmur));
        assert!(!["Go, go, go, go, go!", "What? Whoa, whoa, whoa!"].into_iter().any(is_insistent));
        assert!(["Stop, stop, stop!", "That is the wrong one."].into_iter().all(is_insistent));
    }

    #[test]
    fn our_own_words_are_known_even_when_one_is_misheard() {
        let ours = "The branch is ready for your review.";
        assert!(is_echo("ready for you review", ours) && is_echo("The branch", ours));
        assert!(!is_echo("Which branch?", ours) && !is_echo("Stop.", ours));
    }
}
