//! Writes a name that was said as separate words in the way that the repository does.

use std::ops::Range;

use wilco_redact::letters;

use super::{Terms, is_ordinary, runs, sounds::consonants, span, words};
use crate::pronunciation::WORDS;

const MOST_WORDS: usize = 9;
const LEAST_LIKENESS: f64 = 0.7;

/// Signs around it, as in ".github", and capitals throughout make none.
fn has_parts(name: &str) -> bool {
    let name = name.trim_matches(|c: char| !c.is_alphanumeric());
    name.contains(|c: char| !c.is_alphanumeric())
        || (name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase))
}

impl Terms {
    /// Ordinary words stay prose, unless a sign or a word such as "function" shows that they are a name.
    pub fn spelled(&self, text: &str) -> String {
        let words = if self.names.is_empty() { Vec::new() } else { words(text) };
        let (mut spelled, mut copied, mut at) = (String::new(), 0, 0);
        // Whether the last name is one that prose would not have.
        let mut last_is_code = None;
        while at < words.len() {
            let between = &text[copied..words[at].start];
            let sign = WORDS.said_signs.get(&between.trim().to_lowercase());
            let is_a_member = last_is_code == Some(true) && (between == "." || sign.is_some());
            let named = runs(text, &words[at..], MOST_WORDS).find_map(|run| {
                let beside =
                    [at.checked_sub(1), Some(at + run.len())].map(|at| words.get(at?).map(|it| &text[it.clone()]));
                Some((run, self.name(text, run, beside, is_a_member)?))
            });
            let Some((run, name)) = named else {
                at += 1;
                continue;
            };

            let is_code = has_parts(name) || !is_ordinary(name);
            let sign = sign.filter(|_| last_is_code.is_some_and(|last| last || is_code));
            spelled.extend([sign.map_or(between, String::as_str), name]);
            (copied, last_is_code, at) = (span(run).end, Some(is_code), at + run.len());
        }
        spelled + &text[copied..]
    }

    /// The letters of the name that is most like these, of those with the same consonants.
    fn sounding_like(&self, heard: &str) -> Option<&String> {
        let alike = self
            .by_consonants
            .get(&consonants(heard))?
            .iter()
            .map(|name| (strsim::normalized_levenshtein(name, heard), name));
        alike
            .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, name)| name)
    }

    /// How `run` is written, if it is a name. `beside` are the words before and after it, and a member follows a name and a sign.
    fn name<'a>(
        &'a self,
        text: &'a str,
        run: &[Range<usize>],
        beside: [Option<&str>; 2],
        is_a_member: bool,
    ) -> Option<&'a str> {
        let is_a_sign = |word: &str| WORDS.said_signs.contains_key(&word.to_lowercase());
        let (said, as_heard) = (Vec::from_iter(run.iter().map(|word| &text[word.clone()])), &text[span(run)]);
        let (signs, parts): (Vec<&str>, Vec<&str>) = said.iter().partition(|word| is_a_sign(word));
        let is_framed_by_words = !is_a_sign(said[0]) && !is_a_sign(said[said.len() - 1]);

        let has_the_signs =
            |name: &&String| signs.iter().all(|sign| name.contains(&WORDS.said_signs[&sign.to_lowercase()]));
        let is_code = |word: &str| is_a_sign(word) || WORDS.code_nouns.contains(&word.to_lowercase());
        let has_a_member =
            text[span(run).end..].strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let in_code = has_a_member || beside.into_iter().flatten().any(is_code);
        let is_initials = |part: &&str| part.len() > 1 && part.chars().all(char::is_uppercase);
        let heard = Some(letters(&parts.concat())).filter(|_| is_framed_by_words && !as_heard.contains('\''))?;
        // Where it can only be a name, "peak" is `peek` and "LRU cash" is `LRUCache`.
        let is_an_owner = has_a_member && parts.len() == 1 && !is_ordinary(parts[0]);
        let is_surely_a_name = signs.is_empty()
            && (is_a_member || is_an_owner || (in_code && parts.len() > 1 && parts.iter().any(is_initials)));
        let writings = self
            .names
            .get(&heard)
            .or_else(|| self.names.get(is_surely_a_name.then(|| self.sounding_like(&heard))??))?;
        // A project and its main class often have the same letters.
        let name = writings.iter().filter(has_the_signs).min_by_key(|name| in_code && name.contains('-'))?;
        let is_spelled_out =
            parts.iter().filter(|part| part.len() == 1 && part.contains(char::is_alphabetic)).count() > 1;
        // Initials are common in prose, so they count only if the name has them as they were heard.
        let is_prose = |part: &&str| match is_initials(part) {
            true => !name.contains(part) || !name.contains(char::is_lowercase),
            false => is_ordinary(part),
        };
        let is_unusual = is_spelled_out || !parts.iter().all(is_prose);
        let has_parts = has_parts(name);
        match () {
            () if is_a_member => Some(name),
            () if !has_parts && parts.len() == 1 => Some(as_heard),
            () if is_unusual || !signs.is_empty() || (in_code && has_parts && parts.len() > 1) => Some(name),
            () => (parts.len() == 1).then_some(as_heard),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms() -> Terms {
        let names = "lru-cache LRUCache peek getValue parse_row main.rs src feature/dark-mode async API_KEY setUp the 16 .github RETRIES UserCreated update-dependencies status green";
        Terms::new(names.split(' ').map(String::from))
    }

    #[test]
    fn a_name_is_written_as_the_repository_does() {
        for (heard, written) in [
            ("Make LRU cache dot peek faster.", "Make LRUCache.peek faster."),
            (
                "Test LRU cash dot peak and LRU-Cache.peak at the peak.",
                "Test LRUCache.peek and LRUCache.peek at the peak.",
            ),
            ("Test lrucash.peak and LRUCash.peak.", "Test LRUCache.peek and LRUCache.peek."),
            ("In L R U cache, fix LRU Cache.peek.", "In lru-cache, fix LRUCache.peek."),
            ("Rename parse underscore row in src slash main dot rs", "Rename parse_row in src/main.rs"),
            ("The get value function is slow", "The getValue function is slow"),
            ("Start from the branch feature slash dark mode.", "Start from the branch feature/dark-mode."),
            ("把 getvalue 改一下", "把 getValue 改一下"),
        ] {
            assert_eq!(terms().spelled(heard), written);
        }
    }

    #[test]
    fn prose_stays_prose() {
        for prose in [
            "I want to get value from this, so set up a sync.",
            "Peek at the red dot and rotate the API key.",
            "What did you get? Value is what counts, on the dot.",
            "Write a sync function.",
            "Wait 1.6 seconds between retries, then open an issue on GitHub.",
            "The user created a ticket to update dependencies.",
            "Make the status dot green.",
        ] {
            assert_eq!(terms().spelled(prose), prose);
        }
    }
}
