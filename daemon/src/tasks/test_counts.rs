//! Counts tests from what their runner prints: cargo, pytest, jest, vitest, and go with `-v` or `-json`.

use std::sync::LazyLock;

use regex::Regex;
use wilco_model::TestCounts;
use wilco_redact::pattern;

/// No summary is longer, so the rest of a line is not kept.
const LONGEST_LINE: usize = 1000;

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[A-Za-z]"));
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    let (cargo, nextest) = (r"test result: (?:ok|FAILED)\. .*", r" *Summary \[.*\] +\d+ tests? run: .*");
    let pytest = r"(?:=+ )?(?:\d+ [a-z ]+, )*\d+ [a-z ]+ in \d[\d.]*s(?: \([\d:]+\))?(?: =+)?";
    let (jest, vitest) = (r"Tests: +(?:\d+ [a-z]+, )*\d+ total", r" *Tests +(?:\d+ [a-z ]+\| )*\d+ [a-z ]+\(\d+\)");
    pattern(&format!("^(?:{cargo}|{nextest}|{pytest}|{jest}|{vitest})$"))
});
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|[.:,;|=]|Tests) *(\d+) (passed|xpassed|failed|errors?|ignored|skipped|xfailed|todo)\b")
});
static GO: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^--- (PASS|FAIL|SKIP): |^\{.*"Action":"(pass|fail|skip)".*"Test":"[^"/]+""#));

/// Reads the output as it comes, since only its end is kept and a run may print many summaries.
#[derive(Default)]
pub struct Counter {
    line: Vec<u8>,
    counts: Option<TestCounts>,
    /// Without `-v`, go names only the tests that fail.
    go_names_all: bool,
}

impl Counter {
    pub fn read(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(&piece[..piece.len().min(LONGEST_LINE - self.line.len())]);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    /// None if the output gave no count.
    pub fn finish(mut self) -> Option<TestCounts> {
        self.end_line();
        self.counts
    }

    fn end_line(&mut self) {
        let bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = COLOUR.replace_all(line.trim_end(), "");
        self.go_names_all |= line.contains("=== RUN ");
        let found: Vec<TestCounts> = match GO.captures(&line).and_then(|found| found.get(1).or(found.get(2))) {
            Some(outcome) if self.go_names_all => vec![TestCounts::of(1, outcome.as_str())],
            _ if SUMMARY.is_match(&line) => {
                COUNT.captures_iter(&line).filter_map(|c| Some(TestCounts::of(c[1].parse().ok()?, &c[2]))).collect()
            }
            _ => Vec::new(),
        };
        self.counts = found.into_iter().chain(self.counts).reduce(|a, b| [a, b].into_iter().sum());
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
            ("--- FAIL: TestC (0.00s)\nFAIL\nok  \tg\t0.003s\n", None),
            ("I think 12 passed\n3 files compiled in 2s\n99999999999999999999 passed in 1s\n", None),
        ] {
            for size in [1, 7, 4096] {
                let mut counter = Counter::default();
                format!("{}\n{output}", "x".repeat(5000)).as_bytes().chunks(size).for_each(|piece| counter.read(piece));
                assert_eq!(counter.finish().map(|c| [c.passed, c.failed, c.skipped]), expected, "{output}");
            }
        }
    }
}
