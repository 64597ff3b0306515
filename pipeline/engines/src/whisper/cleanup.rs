//! Removes what Whisper writes that nobody said.

use std::sync::LazyLock;

use regex::Regex;
use wilco_redact::{is_han, letters};

use crate::RECOGNITION_RATE;

/// Syllables in a second of sound, pauses aside: the most that anyone says, and what most people do.
const FASTEST: f32 = 8.5;
const USUAL: f32 = 5.5;
const FRAME: usize = RECOGNITION_RATE as usize / 50;
/// Of the loud frames' energy: 30 dB under it.
const QUIET: f32 = 0.001;

/// Drops sound tags such as `[BLANK_AUDIO]`, quotation marks, and the loops that it can fall into.
/// Also says whether there was a loop.
pub fn spoken_words(raw: &str, samples: &[f32]) -> (String, bool) {
    // A sound's name is a few words, and stands apart from those around it.
    static TAGS: LazyLock<Regex> = LazyLock::new(|| {
        crate::pattern(concat!(
            r"\[[^\]]*(\]|$)|(^|\s)\([^)\s]*( [^)\s]+){0,2}(\)|$)|（[^）]{0,8}(）|$)|(^|\s)\*\w[^*\s]*( [^*\s]+){0,2}(\*|$)",
            r"|(?i:\(speak[^)]* language\))|♪[^♪]*(♪|$)|>>|\u{fffd}"
        ))
    });
    let untagged = TAGS.replace_all(raw, " ").replace(['"', '“', '”'], "");
    let words: Vec<&str> = untagged.split_whitespace().skip_while(|word| letters(word).is_empty()).collect();
    let kept = without_loop(&words, seconds_of_sound(samples));
    (kept.join(" "), kept.len() < words.len())
}

fn seconds_of_sound(samples: &[f32]) -> f32 {
    let mut energies: Vec<f32> = samples.chunks(FRAME).map(|frame| frame.iter().map(|s| s * s).sum()).collect();
    energies.sort_by(f32::total_cmp);
    let loud = energies.get(energies.len() * 95 / 100).copied().unwrap_or_default();
    (energies.iter().filter(|energy| **energy > QUIET * loud).count() * FRAME) as f32 / RECOGNITION_RATE as f32
}

/// By spelling, and rather too few than too many.
fn syllables(word: &str) -> usize {
    let word = letters(word);
    let sounded = ["es", "ed", "e"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(&word);
    let vowels = sounded.split(|c| !"aeiouy".contains(c)).filter(|run| !run.is_empty()).count();
    (vowels + word.chars().filter(|c| is_han(*c) || c.is_ascii_digit()).count()).max(1)
}

/// People repeat themselves, so a repeat at the end is cut only if the sound is too short to hold it. As many turns of
/// it stay as suit the sound.
fn without_loop<'a>(words: &'a [&'a str], seconds: f32) -> &'a [&'a str] {
    let pace = |end: usize| words[..end].iter().map(|word| syllables(word)).sum::<usize>() as f32 / seconds;
    if pace(words.len()) <= FASTEST {
        return words;
    }
    let keys: Vec<String> = words.iter().map(|word| letters(word)).collect();
    let repeats = |&(end, period): &(usize, usize)| {
        keys.len() - end >= period.min(4) && (end..keys.len()).all(|at| keys[at] == keys[at - period])
    };
    let first = (1..keys.len()).flat_map(|end| (1..=end).map(move |period| (end, period))).find(repeats);
    let ends = first.into_iter().flat_map(|(end, period)| (end..keys.len()).step_by(period));
    let best = ends.min_by(|a, b| (pace(*a) - USUAL).abs().total_cmp(&(pace(*b) - USUAL).abs()));
    &words[..best.unwrap_or(words.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// So much sound, between two seconds of silence.
    fn sound(seconds: f32) -> Vec<f32> {
        let silence = vec![0.0; RECOGNITION_RATE as usize];
        [&silence[..], &vec![0.3; (seconds * RECOGNITION_RATE as f32) as usize], &silence].concat()
    }

    #[test]
    fn tags_go_and_speech_stays() {
        for (raw, expected) in [
            (" [BLANK_AUDIO]", ""),
            (" (door closes) .", ""),
            (" (speaking in foreign language)", ""),
            (" *sneezes* Hello [MUSIC", "Hello"),
            (" \"Status.\"", "Status."),
            (" Make it 5 * 3 and call run(fast)", "Make it 5 * 3 and call run(fast)"),
            (" Ring Ada (the one who came on Monday) today", "Ring Ada (the one who came on Monday) today"),
        ] {
            assert_eq!(spoken_words(raw, &sound(3.0)), (expected.into(), false), "{raw}");
        }
    }

    #[test]
    fn a_repeat_goes_only_if_the_sound_is_too_short_for_it() {
        let rent = "Call the dentist by the end of the month, and pay the rent by the end of the month.";
        for (raw, seconds, expected) in [
            (rent, 3.6, rent),
            ("Yes. Yes. Yes.", 1.0, "Yes. Yes. Yes."),
            ("Yes. Yes. Yes.", 0.2, "Yes."),
            ("Open the big door. Open the big door. Open the", 1.0, "Open the big door."),
            ("Open the big door. Open the big door.", 2.0, "Open the big door. Open the big door."),
            ("I said no no no no no no no no no no no no", 0.9, "I said no no no"),
            ("Nothing in this is said twice", 0.1, "Nothing in this is said twice"),
        ] {
            assert_eq!(spoken_words(raw, &sound(seconds)), (expected.into(), expected != raw), "{raw}");
        }
    }
}
