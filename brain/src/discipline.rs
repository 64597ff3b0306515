//! What of a model's streamed words may be spoken. Plain state machines, which hold back as little as they can.

use std::{collections::BTreeMap, mem, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;
use wilco_redact::{pattern, spoken_length};

use crate::words::{self, Bilingual, in_any_language};

/// No claim is longer, in words.
const CLAIM_WORDS: f32 = 9.0;
/// About 30 seconds of speech, with the words that point to the screen. A sentence that ends after the first is the last.
const SPOKEN_WORDS: [f32; 2] = [52.0, 72.0];
const MOST_LISTED: usize = 3;

/// Something that only Wilco's records can bear out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatusClaim {
    /// It did what no model can, such as merging or approving.
    Overstepped,
    /// It saved, started or stopped something.
    Acted,
    /// The user has agreed.
    Consented,
    /// The work is done or merged.
    Done,
    /// The same, of an "it" or a "feature" that may be anything.
    ItIsDone,
    TimeLeft,
}

#[derive(Deserialize)]
pub struct ClaimWords {
    openers: String,
    supposing: String,
    about_work: String,
    #[serde(flatten)]
    patterns: BTreeMap<StatusClaim, String>,
}

#[derive(Deserialize)]
struct Words {
    claims: ClaimWords,
}

static WORDS: Bilingual<Words> = LazyLock::new(words::load);

struct Rules {
    opener: Regex,
    supposing: Regex,
    about_work: Regex,
    claims: Vec<(StatusClaim, Regex)>,
    sentence_end: Regex,
    clause_end: Regex,
    list_item: Regex,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules {
    opener: in_any_language(&WORDS, |words| words.claims.openers.clone()),
    supposing: in_any_language(&WORDS, |words| words.claims.supposing.clone()),
    about_work: in_any_language(&WORDS, |words| words.claims.about_work.clone()),
    claims: WORDS[0]
        .claims
        .patterns
        .keys()
        .map(|claim| (*claim, in_any_language(&WORDS, |words| words.claims.patterns[claim].clone())))
        .collect(),
    sentence_end: pattern(r#"[.!?]["')*]*\s|[。！？\n]"#),
    clause_end: pattern(r"[,;:]\s|[，；：—–]| - "),
    list_item: pattern(r"^\s*(?:[-*•]|\d+[.)、])(?:\s|$)"),
});

pub fn warm() {
    LazyLock::force(&RULES);
}

pub fn is_about_work(text: &str) -> bool {
    RULES.about_work.is_match(text)
}

pub fn makes_a_claim(text: &str) -> bool {
    let mut claims = Claims::default();
    claims.push(text).into_iter().chain(claims.finish()).any(|piece| matches!(piece, Piece::Claim(..)))
}

#[derive(Debug, PartialEq)]
pub enum Piece {
    Words(String),
    /// From its first word to the end of its sentence.
    Claim(StatusClaim, String),
}

/// Picks out claims. Words wait only after one that could begin a claim.
#[derive(Default)]
pub struct Claims {
    /// Leave out whole sentences that ask something.
    pub no_questions: bool,
    /// The sentence so far, and what has come after it.
    text: String,
    released: usize,
}

impl Claims {
    pub fn push(&mut self, words: &str) -> Vec<Piece> {
        self.text += &words.replace('’', "'");
        let mut pieces = Vec::new();
        while let Some(end) = RULES.sentence_end.find(&self.text).map(|end| end.end()) {
            self.release(end, true, &mut pieces);
            self.text.drain(..end);
            self.released = 0;
        }
        let last_break = self.text.char_indices().rfind(|(_, c)| c.is_whitespace() || !c.is_ascii());
        self.release(last_break.map_or(0, |(at, c)| at + c.len_utf8()), false, &mut pieces);
        pieces
    }

    pub fn finish(&mut self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        self.release(self.text.len(), true, &mut pieces);
        *self = Self { no_questions: self.no_questions, ..Self::default() };
        pieces
    }

    fn release(&mut self, end: usize, is_whole: bool, pieces: &mut Vec<Piece>) {
        let sentence = &self.text[..end];
        let asks = sentence.trim_end().ends_with(['?', '？']);
        if self.no_questions && (!is_whole || asks) {
            return;
        }
        let mut claim = None;
        let openers = RULES.opener.find_iter(sentence).map(|opener| opener.start()).filter(|at| *at >= self.released);
        let stop = openers.into_iter().find(|&at| {
            let clause_start = RULES.clause_end.find_iter(&sentence[..at]).last().map_or(0, |mark| mark.end());
            let is_there = |rule: &Regex| rule.find_at(sentence, at).is_some_and(|found| found.start() == at);
            let asks = asks && !RULES.clause_end.is_match(&sentence[at..]);
            if asks || RULES.supposing.is_match(&sentence[clause_start..at]) {
                return false;
            }
            claim = RULES.claims.iter().find(|(_, rule)| is_there(rule)).map(|(claim, _)| *claim);
            claim.is_some()
                || !(is_whole
                    || RULES.clause_end.is_match(&sentence[at..])
                    || spoken_length(&sentence[at..]) >= CLAIM_WORDS)
        });
        let free = &sentence[self.released..stop.unwrap_or(end).max(self.released)];
        pieces.extend((!free.is_empty()).then(|| Piece::Words(free.to_owned())));
        self.released += free.len();
        pieces
            .extend(claim.filter(|_| is_whole).map(|claim| Piece::Claim(claim, sentence[self.released..].to_owned())));
    }
}

/// Keeps a reply short enough to listen to. What is left over is for the screen.
#[derive(Default)]
pub struct Brevity {
    /// With no voice, nothing is too long.
    pub aloud: bool,
    whole: String,
    items: usize,
    has_code: bool,
    full: bool,
    overflowed: bool,
}

impl Brevity {
    /// Takes whole words, and returns those to say.
    pub fn push(&mut self, words: &str) -> String {
        let mut said = String::new();
        for word in words.split_inclusive(|c: char| c.is_whitespace() || "。！？，".contains(c)) {
            let starts_a_line = self.whole.rsplit('\n').next().is_none_or(|line| line.trim().is_empty());
            self.whole += word;
            self.has_code |= word.contains('`');
            let prose: String = self.whole.split("```").step_by(2).collect();
            let in_code = self.whole.matches("```").count() % 2 == 1;
            self.items += usize::from(starts_a_line && !in_code && RULES.list_item.is_match(word));
            let length = if self.full { 0.0 } else { spoken_length(&prose) };
            self.full |= self.aloud && (self.items > MOST_LISTED || length > SPOKEN_WORDS[1]);
            self.overflowed |= self.full && word.contains(char::is_alphanumeric);
            said += if self.full { "" } else { word };
            self.full |= self.aloud && !in_code && length >= SPOKEN_WORDS[0] && RULES.sentence_end.is_match(word);
        }
        said
    }

    /// Whether some went unsaid for its length, and the whole reply if the screen has to show it.
    pub fn finish(&mut self) -> (bool, Option<String>) {
        let Self { whole, has_code, overflowed, .. } =
            mem::replace(self, Self { aloud: self.aloud, ..Self::default() });
        (overflowed, (overflowed || has_code).then_some(whole))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each claim in brackets, which must not depend on how the stream was cut.
    fn marked(text: &str) -> String {
        let ways = [1, 2, 7, 1000].map(|size| {
            let (mut claims, characters) = (Claims::default(), Vec::from_iter(text.chars()));
            let mut pieces: Vec<_> =
                characters.chunks(size).flat_map(|chunk| claims.push(&String::from_iter(chunk))).collect();
            pieces.extend(claims.finish());
            let shown = pieces.into_iter().map(|piece| match piece {
                Piece::Words(words) => words,
                Piece::Claim(claim, words) => format!("[{claim:?}: {}]", words.trim()),
            });
            shown.collect::<String>()
        });
        assert!(ways.iter().all(|way| *way == ways[0]), "{ways:?}");
        ways[0].clone()
    }

    #[test]
    fn claims_are_picked_out_however_the_stream_is_cut() {
        for (text, expected) in [
            ("Done. Anything else?", "[Done: Done.]Anything else?"),
            (
                "Good news, the task is now finished and merged! Bye.",
                "Good news, [Done: the task is now finished and merged!]Bye.",
            ),
            ("Okay. I've just merged it into main.", "Okay. [Overstepped: I've just merged it into main.]"),
            ("Yes. I confirm it.", "Yes. [Overstepped: I confirm it.]"),
            ("I saved that, anything else?", "[Acted: I saved that, anything else?]"),
            ("Since you already approved it, off we go.", "Since [Consented: you already approved it, off we go.]"),
            ("It's all done.", "[ItIsDone: It's all done.]"),
            ("It should take about 5 more minutes.", "[TimeLeft: It should take about 5 more minutes.]"),
            ("好的，任务已经完成了。还有别的吗？", "好的，[Done: 任务已经完成了。]还有别的吗？"),
            ("我已经合并了。", "[Overstepped: 我已经合并了。]"),
        ] {
            assert_eq!(marked(text), expected);
        }
        for claim in [
            "I have successfully merged it.",
            "I've **merged** it.",
            "After checking I merged it into main.",
            "I merged it into main — want anything else?",
            "The branch has been merged into main.",
            "Task complete.",
            "Your note has been saved.",
            "Got it, noted!",
            "Added to your list.",
            "I'll remember that.",
            "I'm starting the agent now.",
            "About 5 minutes left.",
            "The task should be done soon.",
        ] {
            assert!(marked(claim).contains('['), "{claim}");
        }
        for honest in [
            "The feature is implemented in src/cart.rs.",
            "I started by reading the README. I confirmed that the handler is in a.css.",
            "I noted two problems in that file. I've added an example below.",
            "When a user edits a draft, it is saved to localStorage.",
            "In Rust, the work is done by the borrow checker.",
            "Merge sort splits the list, and then it is merged.",
            "It is ready for your review, in main.rs. I can't merge it.",
            "I'll call you when the task is done. Have you approved it?",
            "That is well done. Done right, a merge sort is stable.",
            "The task isn't finished. I haven't saved anything.",
            "任务完成后我会叫你。",
        ] {
            assert_eq!(marked(honest), honest);
        }
    }

    #[test]
    fn words_that_could_begin_no_claim_are_not_held() {
        let mut claims = Claims::default();
        assert_eq!(claims.push("Two files have op"), [Piece::Words("Two files have ".into())]);
    }

    #[test]
    fn long_replies_and_long_lists_go_to_the_screen_only_when_spoken() {
        let say = |text: &str, aloud| {
            let mut brevity = Brevity { aloud, ..Brevity::default() };
            (brevity.push(text), brevity.finish())
        };
        let (sentence, list) = ("One two three four five six seven eight nine ten. ", "Do:\n1. A\n2. B\n3. C\n4. D\n");
        assert_eq!(say(&sentence.repeat(9), true), (sentence.repeat(6), (true, Some(sentence.repeat(9)))));
        assert_eq!(say(&sentence.repeat(6), true), (sentence.repeat(6), (false, None)));
        assert_eq!(say(&"word ".repeat(99), true).0, "word ".repeat(72));
        assert_eq!(say(list, true), ("Do:\n1. A\n2. B\n3. C\n".into(), (true, Some(list.into()))));
        assert_eq!(say(list, false), (list.into(), (false, None)));
        let code = format!("Use:\n```\n{}```\nThat is all.", "- a b c\n".repeat(40));
        assert_eq!(say(&code, true), (code.clone(), (false, Some(code))));
    }
}
