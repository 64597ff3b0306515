//! Text on its way to speech: Markdown is removed, then secrets, and only then is it cut into clauses.

mod clauses;
mod markdown;
pub mod vocabulary;

use wilco_redact::{Redacted, RedactingStream, Redactor};

use self::{clauses::ClauseCutter, markdown::MarkdownFilter};

/// Each stage reads one character at a time, so every way of cutting the input gives the same clauses.
pub struct Script {
    markdown: MarkdownFilter,
    redaction: RedactingStream,
    clauses: ClauseCutter,
}

impl Script {
    pub fn new(redactor: &Redactor) -> Self {
        Self { markdown: MarkdownFilter::default(), redaction: redactor.stream(), clauses: ClauseCutter::default() }
    }

    pub fn push(&mut self, text: &str) -> Vec<Redacted> {
        self.clauses.push(&self.redaction.push(&self.markdown.push(text)))
    }

    pub fn finish(mut self) -> Vec<Redacted> {
        let mut rest = self.redaction.push(&self.markdown.finish());
        rest.append(&self.redaction.finish());
        let mut clauses = self.clauses.push(&rest);
        clauses.extend(self.clauses.finish());
        clauses
    }
}

/// The clauses of a text that is already whole.
pub fn clauses(text: &str, redactor: &Redactor) -> Vec<Redacted> {
    let mut script = Script::new(redactor);
    let mut clauses = script.push(text);
    clauses.extend(script.finish());
    clauses
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn spoken<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let mut script = Script::new(&Redactor::default());
        let mut clauses: Vec<Redacted> = pieces.into_iter().flat_map(|piece| script.push(piece)).collect();
        clauses.extend(script.finish());
        clauses.into_iter().map(Redacted::into_string).collect()
    }

    #[test]
    fn sentences_are_cut_with_numbers_and_abbreviations_intact() {
        for (text, clauses) in [
            (
                "Mr. Wu owes $2.50. He runs v4.0.1 (see below.)",
                &["Mr. Wu owes $2.50.", "He runs v4.0.1 (see below.)"][..],
            ),
            ("嗯，可以。测试通过了！", &["嗯，可以。", "测试通过了！"]),
            ("J. Doe said \"go.\" We went.", &["J. Doe said \"go.\"", "We went."]),
            ("After the build, we test, lint, and ship.", &["After the build,", "we test, lint, and ship."]),
            (
                "The export page is slow today because the index is missing.",
                &["The export page is slow today", "because the index is missing."],
            ),
        ] {
            assert_eq!(spoken(text.split_inclusive(|_| true)), clauses);
        }
    }

    #[test]
    fn a_sentence_does_not_wait_for_the_next() {
        for text in ["嗯，可以。", "Sure. "] {
            assert_eq!(Script::new(&Redactor::default()).push(text).len(), 1, "{text}");
        }
    }

    #[test]
    fn markdown_and_code_are_not_read_out() {
        let text = "## Plan\n- **Fix** `parse_row`\n2. See [the guide](https://example.com/a).\n\
                    ```rust\nfn main() {}\n```\n| a | b |\n|---|---|\n> Try `f(x) => 1`, _now_.";
        let clauses =
            ["Plan", "Fix parse_row", "See the guide.", "I left out some code.", "a b", "Try some code, now."];
        assert_eq!(spoken([text]), clauses);
    }

    #[test]
    fn markup_does_not_hide_a_secret_from_the_redactor() {
        let said = spoken(["Use **sk-invented0Key** or `/srv/app/.env`, Bearer `abc123def`."]).join(" ");
        assert_eq!(said, "Use a credential or a local path, Bearer a credential.");
    }

    #[test]
    fn text_without_punctuation_is_still_cut() {
        for endless in ["word ".repeat(300), "字".repeat(300)] {
            assert!(spoken([endless.as_str()]).iter().all(|clause| clause.len() < 250));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_chunking_gives_the_same_speech(
            pieces in prop::collection::vec(r"(and |Dr\.|sk-|```|\]\(|[a-c1-3 .,`*#\[)\n好。，/-]){0,6}", 0..30),
        ) {
            prop_assert_eq!(spoken(pieces.iter().map(String::as_str)), spoken([pieces.concat().as_str()]));
        }
    }
}
