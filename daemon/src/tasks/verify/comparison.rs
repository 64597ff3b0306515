//! Tells a check's new failures from those that the base has too.

use wilco_model::BaseComparison;

use super::Checked;

const MOST_MISSING: usize = 500;

/// Where a runner does not name the tests that pass, their count stands for them, unless the diff `may_have_lost_a_test`.
pub fn compare(now: &Checked, base: &Checked, may_have_lost_a_test: bool) -> BaseComparison {
    let (result, before) = (&now.result, &base.result);
    let new_failures = Vec::from_iter(result.failing.iter().filter(|test| !before.failing.contains(test)).cloned());
    let by_name = base.passing.as_ref().zip(now.passing.as_ref());
    let missing = by_name.into_iter().flat_map(|(before, now)| before.difference(now));
    let missing = Vec::from_iter(missing.filter(|test| !new_failures.contains(test)).take(MOST_MISSING).cloned());
    // Two tests can have one name, so the counts are compared too.
    let by_count =
        before.tests.zip(result.tests).map(|(before, now)| now.passed >= before.passed && now.failed <= before.failed);
    let all_ran = match by_name {
        Some(_) => missing.is_empty() && by_count != Some(false),
        None => by_count == Some(true) && !may_have_lost_a_test,
    };
    let is_comparable = !now.is_cut_short && !base.is_cut_short && !result.failing.is_empty();
    let is_no_worse = is_comparable && all_ran && new_failures.is_empty() && result.exit_code == before.exit_code;
    BaseComparison { passed: before.passed, new_failures, missing, is_no_worse, hides_the_rest: now.skipped_targets }
}

#[cfg(test)]
mod tests {
    use wilco_model::VerifyResult;

    use super::{super::Reader, *};

    fn checked(output: &str) -> Checked {
        let mut reader = Reader::in_folder("/w".as_ref());
        [&output.replace(" / ", "\n"), ""].iter().for_each(|piece| drop(reader.read(piece.as_bytes())));
        reader.finish(VerifyResult { exit_code: Some(1), ..VerifyResult::default() })
    }

    #[test]
    fn a_run_is_no_worse_only_if_all_that_passed_passes_and_nothing_new_fails() {
        let (named, counted) = ("ok 1 - a / not ok 2 - b", "  ● b / Tests: 1 failed, 2 passed, 3 total");
        for (base, now, may_have_lost_a_test, is_no_worse) in [
            (named, "not ok 1 - b / ok 2 - a / ok 3 - c", true, true),
            (named, "ok 1 - c / not ok 2 - b", false, false),
            (named, "ok 1 - a / ok 2 - b / not ok 3 - c", false, false),
            (named, "ok 1 - a / not ok 2 - b / Bail out!", false, false),
            (named, "ok 1 - a / It crashed", false, false),
            (counted, counted, false, true),
            (counted, counted, true, false),
            (counted, "  ● b / Tests: 1 failed, 1 passed, 2 total", false, false),
            (counted, "  ● b / Tests: 2 failed, 2 passed, 4 total", false, false),
            ("It is red", "It is red", false, false),
        ] {
            let found = compare(&checked(now), &checked(base), may_have_lost_a_test);
            assert_eq!(found.is_no_worse, is_no_worse, "{base}, then {now}");
        }
        let stopped = "error: test failed, to rerun pass `--lib`";
        for (output, hides) in [(stopped, true), (&format!("{stopped} / error: 1 target failed:"), false)] {
            assert_eq!(compare(&checked(output), &checked(output), false).hides_the_rest, hides, "{output}");
        }
    }
}
