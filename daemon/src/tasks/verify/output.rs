//! Counts and names tests from what their runner prints.

use std::{collections::BTreeSet, mem, path::Path, sync::LazyLock};

use anstream::adapter::strip_bytes;
use regex::Regex;
use wilco_model::{TestCounts, VerifyResult};
use wilco_redact::pattern;

use super::Checked;

/// No summary or name is longer, so the rest of a line is not read.
const LONGEST_LINE: usize = 1000;
/// Past these, a run is not compared with another.
const MOST_FAILING: usize = 500;
const MOST_PASSING: usize = 200_000;

static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    let (cargo, nextest) = (r"test result: (?:ok|FAILED)\. .*", r" *Summary \[.*\] +\d+ tests? run: .*");
    let pytest = r"(?:=+ )?(?:\d+ [a-z ]+, )*\d+ [a-z ]+ in \d[\d.]*s(?: \([\d:]+\))?(?: =+)?";
    let (jest, vitest) = (r"Tests: +(?:\d+ [a-z]+, )*\d+ total", r" *Tests +(?:\d+ [a-z ]+\| )*\d+ [a-z ]+\(\d+\)");
    let (mocha, ava, bun) = (
        r" +\d+ (?:passing \(\w+\)|failing|pending)",
        r" +\d+ tests? (?:passed|failed|skipped)",
        r" +\d+ (?:pass|fail|skip)",
    );
    pattern(&format!("^(?:{cargo}|{nextest}|{pytest}|{jest}|{vitest}|{mocha}|{ava}|{bun})$"))
});
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    let outcomes = "pass(?:ed|ing)?|xpassed|fail(?:ed|ing)?|errors?|ignored|skip(?:ped)?|xfailed|todo|pending";
    pattern(&format!(r"(?:^|[.:,;|=]|Tests) *(\d+) (?:tests? )?({outcomes})\b"))
});
/// Node's runner and tape.
static TAP_COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:#|ℹ) (pass|fail|skipped) +(\d+)$"));
static UNITTEST_RAN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^Ran (\d+) tests? in [\d.]+s$"));
static UNITTEST_COUNT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\(|, )(failures|errors|skipped|expected failures)=(\d+)"));
static GO_COUNT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^--- (PASS|FAIL|SKIP): |^\{.*"Action":"(pass|fail|skip)".*"Test":"[^"/]+""#));
static CUT_SHORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^!+ (?:Interrupted|stopping after)|^Bail out!|^panic: "));
/// Jest names the file once, before its tests.
static JEST_FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:PASS|FAIL) (\S+)(?: \([\d.]+ s\))?$"));
/// What differs from run to run at the end of a name.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| pattern(r" (?:[(\[][\d.]+ ?m?s[)\]]|\d+ms|\(line \d+\).*)$"));

/// Each names one test, in its only group that took part.
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"test (.+) \.\.\. ok",
        r" +PASS \[.*?\] +(?:\(.*?\) )?(.+)",
        r"PASSED (\S+::.+)",
        r"(\w+ \([\w.]+\)) \.\.\. ok",
        r"--- PASS: (\S+) \(.*",
        r#"\{.*"Action":"pass".*"Test":"([^"/]+)".*"#,
        r" *ok \d+ (?:- )?([^#]+)",
        r" *[✓✔√] (.+)",
        r"\(pass\) (.+)",
    ])
});
static FAILING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"test (.+) \.\.\. FAILED",
        r" +FAIL \[.*?\] +(?:\(.*?\) )?(.+)",
        r"(?:FAILED|ERROR) (\S+\.py(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - .*)?",
        r"(?:FAIL|ERROR): (\w+ \([\w.]+\).*)",
        r" *--- FAIL: (\S+) \(.*",
        r"FAIL\t(\S+) \[(?:build|setup) failed\]",
        r#"\{.*"Action":"fail".*"Test":"([^"]+)".*"#,
        r" *not ok \d+ (?:- )?([^#]+)",
        r" *✖ (.+ \([\d.]+ms\))",
        r" +✘ \[fail\]: (.+)",
        r"  ● (.+)",
        r" +FAIL  (.+)",
        r" {4,}\d+\) (.+)",
        r"\(fail\) (.+)",
    ])
});

fn any_of(lines: &[&str]) -> Regex {
    pattern(&format!("^(?:{})$", lines.join("|")))
}

/// Reads the output as it comes, since only its end is kept and a run may print many summaries.
#[derive(Default)]
pub struct Reader {
    /// It is left out of names, since each run has its own.
    folder: String,
    line: Vec<u8>,
    /// The start of this line has been passed on.
    is_in_a_long_line: bool,
    counts: Option<TestCounts>,
    /// Without `-v`, go names only the tests that fail.
    go_names_all: bool,
    unittest_ran: Option<u32>,
    jest_file: String,
    passing: Vec<String>,
    failing: BTreeSet<String>,
    is_cut_short: bool,
    skipped_targets: bool,
}

impl Reader {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: format!("{}/", folder.display()), ..Self::default() }
    }

    /// Returns what is worth showing: all but colours and pytest's list of what passed. An empty piece ends the output.
    pub fn read(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut shown = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n').chain(bytes.is_empty().then_some(bytes)) {
            let ends = piece.is_empty() || piece.ends_with(b"\n");
            self.line.extend(piece);
            if ends || self.line.len() > LONGEST_LINE {
                let line = strip_bytes(&mem::take(&mut self.line)).into_vec();
                if mem::replace(&mut self.is_in_a_long_line, !ends)
                    || self.take_in(&line[..line.len().min(LONGEST_LINE)])
                {
                    shown.extend(line);
                }
            }
        }
        shown
    }

    pub fn finish(self, result: VerifyResult) -> Checked {
        let names_every_pass =
            self.counts.map_or(!self.passing.is_empty(), |counts| self.passing.len() >= counts.passed as usize);
        let is_cut_short = self.is_cut_short || self.failing.len() > MOST_FAILING || result.exit_code.is_none();
        // Other programs print such lines too, but with no sign of a test that passed.
        let is_a_test_run = self.counts.is_some() || !self.passing.is_empty();
        let failing = self.failing.into_iter().filter(|_| is_a_test_run && !result.passed).take(MOST_FAILING).collect();
        Checked {
            result: VerifyResult { tests: self.counts, failing, ..result },
            passing: names_every_pass.then(|| self.passing.into_iter().collect()),
            is_cut_short,
            skipped_targets: self.skipped_targets,
        }
    }

    /// Returns whether to show the line.
    fn take_in(&mut self, bytes: &[u8]) -> bool {
        let line = String::from_utf8_lossy(bytes);
        let line = line.trim_end();
        self.counts = self.counts_in(line).into_iter().chain(self.counts).reduce(|a, b| [a, b].into_iter().sum());
        self.is_cut_short |= CUT_SHORT.is_match(line);
        // Cargo counts the targets that failed only if it has tried them all.
        self.skipped_targets |= line.starts_with("error: test failed, to rerun");
        self.skipped_targets &= !(line.starts_with("error: ") && line.ends_with(" failed:"));
        if let Some(found) = JEST_FILE.captures(line) {
            self.jest_file = format!("{} › ", &found[1]);
        }
        let name_by = |names: &Regex| {
            let name = names.captures(line)?.iter().skip(1).flatten().next()?.as_str().replace(&self.folder, "");
            Some(format!("{}{}", self.jest_file, INCIDENTAL.replace(name.trim(), "")))
        };
        // Vitest ticks whole files, and jest heads what a test logged like a failure.
        let is_no_test = line.ends_with(" ● Console")
            || line.contains(" tests) ")
            || line.contains(" test) ")
            || line.contains(" skipped) ");
        let (passing, failing) = (name_by(&PASSING).filter(|_| !is_no_test), name_by(&FAILING).filter(|_| !is_no_test));
        let is_pytests = passing.is_some() && line.starts_with("PASSED ");
        self.passing.extend(passing.filter(|_| self.passing.len() < MOST_PASSING));
        self.failing.extend(failing.filter(|_| self.failing.len() <= MOST_FAILING));
        !is_pytests
    }

    fn counts_in(&mut self, line: &str) -> Vec<TestCounts> {
        let of = |count: &str, outcome: &str| Some(TestCounts::of(count.parse().ok()?, outcome));
        self.go_names_all |= line.contains("=== RUN ");
        if let Some(found) = UNITTEST_RAN.captures(line) {
            self.unittest_ran = found[1].parse().ok();
        } else if let Some(ran) = self.unittest_ran.take_if(|_| line.starts_with("OK") || line.starts_with("FAILED ("))
        {
            let others: TestCounts =
                UNITTEST_COUNT.captures_iter(line).filter_map(|found| of(&found[2], &found[1])).sum();
            return vec![TestCounts {
                passed: ran.saturating_sub(others.failed).saturating_sub(others.skipped),
                ..others
            }];
        }
        match GO_COUNT.captures(line).and_then(|found| found.get(1).or(found.get(2))) {
            Some(outcome) if self.go_names_all => vec![TestCounts::of(1, outcome.as_str())],
            _ if SUMMARY.is_match(line) => {
                COUNT.captures_iter(line).filter_map(|found| of(&found[1], &found[2])).collect()
            }
            _ => Vec::from_iter(TAP_COUNT.captures(line).and_then(|found| of(&found[2], &found[1]))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CARGO: &str = "running 3 tests\ntest a ... ok\n\
        test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 7 filtered out; finished in 0.00s\n\
        test result: ok. 10 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 1.20s\n";
    const VITEST: &str = "\x1b[2m Test Files \x1b[22m \x1b[1m\x1b[31m1 failed\x1b[39m\x1b[22m\x1b[90m (1)\x1b[39m\n\
        \x1b[2m      Tests \x1b[22m \x1b[1m\x1b[31m1 failed\x1b[39m\x1b[22m\x1b[2m | \x1b[22m\x1b[1m\x1b[32m3 passed\
        \x1b[39m\x1b[22m\x1b[2m | \x1b[22m\x1b[33m1 skipped\x1b[39m\x1b[2m | \x1b[22m\x1b[90m1 todo\x1b[39m\x1b[90m (6)\x1b[39m\n";
    const GO: &str = "=== RUN   TestA\n=== RUN   TestA/x\n--- PASS: TestA (0.00s)\n    --- PASS: TestA/x (0.00s)\n\
        === RUN   TestB\n--- SKIP: TestB (0.00s)\n=== RUN   TestC\n--- FAIL: TestC (0.00s)\nFAIL\n";
    const GO_JSON: &str = r#"{"Action":"output","Package":"g","Test":"TestA","Output":"=== RUN   TestA\n"}
{"Action":"output","Package":"g","Test":"TestA","Output":"--- PASS: TestA (0.00s)\n"}
{"Action":"pass","Package":"g","Test":"TestA/x","Elapsed":0}
{"Action":"pass","Package":"g","Test":"TestA","Elapsed":0}
{"Action":"pass","Package":"g","Elapsed":0}"#;

    #[test]
    fn each_runner_is_counted_in_pieces_of_any_size_and_anything_else_is_unknown() {
        for (output, expected) in [
            (CARGO, Some([12, 1, 1])),
            ("     Summary [   0.021s] 14 tests run: 13 passed, 1 failed, 2 skipped", Some([13, 1, 2])),
            ("===== 1 failed, 4 passed, 1 skipped, 1 xfailed, 2 warnings, 1 error in 0.04s =====\r\n", Some([4, 2, 2])),
            ("7 passed, 3 subtests passed in 75.02s (0:01:15)", Some([7, 0, 0])),
            (
                "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 1 todo, 5 passed, 8 total\n",
                Some([5, 1, 2]),
            ),
            (VITEST, Some([3, 1, 2])),
            (GO, Some([1, 1, 1])),
            (GO_JSON, Some([1, 0, 0])),
            ("Ran 5 tests in 0.001s\n\nFAILED (failures=1, errors=1, skipped=1)\n", Some([2, 2, 1])),
            ("# tests 3\n# pass 2\n# fail 1\n# skipped 0\n", Some([2, 1, 0])),
            ("  4 passing (12ms)\n  1 pending\n  2 failing\n", Some([4, 2, 1])),
            ("  1 test failed\n  24 tests passed\n", Some([24, 1, 0])),
            ("--- FAIL: TestC (0.00s)\nFAIL\nok  \tg\t0.003s\n", None),
            ("I think 12 passed\n3 files compiled in 2s\n99999999999999999999 passed in 1s\n", None),
        ] {
            for size in [1, 7, 4096] {
                let mut reader = Reader::in_folder("/w".as_ref());
                let whole = format!("{}\n{output}", "x".repeat(5000));
                let kept =
                    Vec::from_iter(whole.as_bytes().chunks(size).chain([&[][..]]).flat_map(|piece| reader.read(piece)));
                let counts = reader.finish(VerifyResult::default()).result.tests;
                assert_eq!(
                    (counts.map(|c| [c.passed, c.failed, c.skipped]), kept),
                    (expected, pattern(r"\x1b\[\d+m").replace_all(&whole, "").as_bytes().to_vec()),
                    "{output}"
                );
            }
        }
    }

    #[test]
    fn each_runners_tests_are_named_the_same_from_run_to_run() {
        let jest =
            "FAIL a.js (5.2 s)\n  ● Console\n  ● cart › rounds\nPASS b.js\nTests:       1 failed, 2 passed, 3 total";
        let vitest =
            "     ✓ adds 2ms\n ✓ b.js (1 test) 3ms\n FAIL  a.js > rounds\n      Tests  1 failed | 2 passed (3)";
        let pytest = "PASSED a.py::adds\nFAILED a.py::rounds[a - b] - assert 0\n1 failed, 1 passed in 0.03s";
        let mocha = "    ✔ adds (80ms)\n    1) rounds\n  1 passing (4ms)\n  1 failing\n  1) cart\n       rounds:";
        for (output, failing, passing) in [
            ("test adds ... ok\ntest a::rounds ... FAILED", &["a::rounds"][..], Some("adds")),
            (jest, &["a.js › cart › rounds"], None),
            (vitest, &["a.js > rounds"], None),
            (pytest, &["a.py::rounds[a - b]"], Some("a.py::adds")),
            (mocha, &["rounds"], Some("adds")),
            ("  ✔ adds\n  ✘ [fail]: rounds\n  1 test failed", &["rounds"], Some("adds")),
            ("    ok 1 - adds\nnot ok 1 - /w/a.js\n# pass 1\n# fail 1", &["a.js"], Some("adds")),
            ("(pass) adds [0.01ms]\n(fail) rounds [0.76ms]\n 1 pass\n 1 fail", &["rounds"], Some("adds")),
            (GO, &["TestC"], Some("TestA")),
            ("    1) Check your spelling\n  ● Bullet", &[], None),
        ] {
            let mut reader = Reader::in_folder("/w".as_ref());
            [output, ""].iter().for_each(|piece| drop(reader.read(piece.as_bytes())));
            let Checked { result, passing: named, .. } = reader.finish(VerifyResult::default());
            assert_eq!(result.failing, failing, "{output}");
            assert_eq!(named, passing.map(|name| [name.to_owned()].into()), "{output}");
        }
    }
}
