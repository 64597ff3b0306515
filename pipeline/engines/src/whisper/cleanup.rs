//! Removes what Whisper writes that nobody said.

use std::sync::LazyLock;

use regex::Regex;
use wilco_redact::letters;

/// Drops sound tags such as `[BLANK_AUDIO]`, quotation marks, and the loops that it can fall into.
/// Also says whether there was a loop.
pub fn spoken_words(raw: &str) -> (String, bool) {
    static TAGS: LazyLock<Regex> = LazyLock::new(|| {
        crate::pattern(r"\[[^\]]*(\]|$)|\([^)]*(\)|$)|（[^）]*(）|$)|\*[^*]*(\*|$)|♪[^♪]*(♪|$)|>>|\u{fffd}")
    });
    let untagged = TAGS.replace_all(raw, " ").replace(['"', '“', '”'], "");
    let words: Vec<&str> = untagged.split_whitespace().skip_while(|word| letters(word).is_empty()).collect();
    let kept = without_loop(&words);
    (kept.join(" "), kept.len() < words.len())
}

/// Cuts the text where it starts to repeat itself through to the end. People do say a word or two twice, so that
/// counts only when it is the whole text.
fn without_loop<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let keys: Vec<String> = words.iter().map(|word| letters(word)).collect();
    for end in 1..keys.len() {
        for period in 1..=end {
            let repeated = keys.len() - end;
            let enough = if period >= 4 {
                4
            } else if period == end {
                period
            } else {
                3 * period
            };
            let counting = keys[end].chars().all(|c| c.is_ascii_digit());
            if repeated >= enough && !counting && (end..keys.len()).all(|i| keys[i] == keys[i - period]) {
                return &words[..end];
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_and_loops_go_and_speech_stays() {
        for (raw, expected) in [
            (" [BLANK_AUDIO]", ""),
            (" (door closes) .", ""),
            (" *sneezes* Hello [MUSIC", "Hello"),
            (" \"Status.\"", "Status."),
            (" Yes. Yes. Yes.", "Yes."),
            (" Open the big door. Open the big door. Open the", "Open the big door."),
            (" I said no no no no no no", "I said no"),
            (" It is very very", "It is very very"),
            (" Room 4 4 4 4 4", "Room 4 4 4 4 4"),
            (" One by one, and then one by two.", "One by one, and then one by two."),
        ] {
            assert_eq!(spoken_words(raw).0, expected, "{raw}");
        }
        assert_eq!([" Yes. Yes.", " [MUSIC] Yes."].map(|raw| spoken_words(raw).1), [true, false]);
    }
}
