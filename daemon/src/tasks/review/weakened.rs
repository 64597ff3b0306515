//! Signs that a task deleted or weakened tests, read from its diff. They are for a person to judge.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;
use wilco_model::{FileChange, FileDiff, TestWarning, TestWarningKind};
use wilco_redact::pattern;

const MOST_EXAMPLES: usize = 5;
const LONGEST_EXAMPLE: usize = 200;

static TEST_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(^|/)(tests?|__tests__|specs?|e2e)/|(^|/)(test_[^/]*|tests?\.\w+)$|([._](test|spec)s?|Tests?)\.\w+$")
});
static SOURCE_FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.(rs|py|go|rb|sh|java|kt|cs|[cm]?[jt]sx?)$"));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^(#\[(\w+::)*(test|rstest)\b|@Test\b|(async )?def test|func Test|(it|test)(\.each.*)?\(\s*["'`])"#)
});
static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    let scripts = r"\b(it|test|describe)\.(skip|only|todo|fixme|fails|failing)|^x(it|test|describe)\(";
    pattern(&format!(
        r"^#\[(ignore|should_panic)|\b(pytest(\.mark)?|unittest)\.(skip|xfail)|\bt\.Skip|^@(Disabled|Ignore)|{scripts}"
    ))
});
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(prop_)?assert\w*[!(. ]|[\s(]expect\(|^expect\(|pytest\.raises|\bt\.(Error|Fatal|Fail)|\brequire\.[A-Z]",
    )
});

/// Its lines of code that start with `sign` and match.
fn lines<'a>(file: &'a FileDiff, sign: char, matching: &'a Regex) -> impl Iterator<Item = &'a str> {
    let is_comment = |line: &str| ["//", "/*", "* ", "# "].iter().any(|start| line.starts_with(start));
    let signed = file.patch.lines().filter_map(move |line| line.strip_prefix(sign)).map(str::trim);
    signed.filter(move |line| !is_comment(line) && matching.is_match(line))
}

/// For each file, such lines as do not come back anywhere with the opposite sign. What only moved is no change.
fn unmatched<'a>(files: &'a [FileDiff], sign: char, matching: &'a Regex) -> Vec<Vec<&'a str>> {
    let (bare, opposite) = (|line: &str| line.replace(char::is_whitespace, ""), if sign == '+' { '-' } else { '+' });
    let mut spare: HashMap<String, usize> = HashMap::new();
    files
        .iter()
        .flat_map(|file| lines(file, opposite, matching))
        .for_each(|line| *spare.entry(bare(line)).or_default() += 1);
    let mut take = |line: &&str| spare.get_mut(&bare(line)).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
    files.iter().map(|file| lines(file, sign, matching).filter(&mut take).collect()).collect()
}

pub fn find(files: &[FileDiff]) -> Vec<TestWarning> {
    let [lost_tests, new_tests] = ['-', '+'].map(|sign| unmatched(files, sign, &DEFINITION));
    let [lost_assertions, new_assertions] = ['-', '+'].map(|sign| unmatched(files, sign, &ASSERTION));
    let (skips, mut warnings) = (unmatched(files, '+', &SKIP), Vec::new());
    for (at, file) in files.iter().enumerate() {
        let old_path = file.old_path.as_ref().unwrap_or(&file.path);
        let mut warn = |kind, count, examples: &[&str]| {
            let short = |line: &&str| line[..line.floor_char_boundary(LONGEST_EXAMPLE)].to_owned();
            let examples = examples.iter().take(MOST_EXAMPLES).map(short).collect();
            warnings.extend((count > 0).then(|| TestWarning { kind, path: Some(old_path.clone()), count, examples }));
        };
        let was_a_test_file = TEST_FILE.is_match(old_path);
        if was_a_test_file && (file.change == FileChange::Deleted || !TEST_FILE.is_match(&file.path)) {
            warn(TestWarningKind::FileDeleted, 1, &lost_tests[at]);
            continue;
        }
        warn(
            TestWarningKind::TooLongToRead,
            usize::from(was_a_test_file && file.binary && SOURCE_FILE.is_match(old_path)),
            &[],
        );
        warn(TestWarningKind::TestsSkipped, skips[at].len(), &skips[at]);
        let removed = lost_tests[at].len().saturating_sub(new_tests[at].len() + skips[at].len());
        warn(TestWarningKind::TestsRemoved, removed, &lost_tests[at]);
        // Rust keeps tests beside the code.
        if was_a_test_file || old_path.ends_with(".rs") {
            match lost_assertions[at].len().saturating_sub(new_assertions[at].len()) {
                0 => warn(TestWarningKind::AssertionsChanged, lost_assertions[at].len(), &lost_assertions[at]),
                fewer => warn(TestWarningKind::AssertionsRemoved, fewer, &lost_assertions[at]),
            }
        }
    }
    warnings
}

/// Whether a test that the base has may not run any more, even if another has taken its place.
pub fn may_have_lost_a_test(files: &[FileDiff]) -> bool {
    use TestWarningKind::{FileDeleted, TestsSkipped, TooLongToRead};
    unmatched(files, '-', &DEFINITION).iter().any(|lost| !lost.is_empty())
        || find(files).iter().any(|warning| matches!(warning.kind, FileDeleted | TestsSkipped | TooLongToRead))
}
#[cfg(test)]
mod tests {
    use super::{TestWarningKind::*, *};

    fn file(path: &str, patch: &str) -> FileDiff {
        FileDiff { path: path.into(), patch: patch.into(), ..FileDiff::default() }
    }

    fn kinds(files: &[FileDiff]) -> Vec<(TestWarningKind, usize)> {
        find(files).into_iter().map(|warning| (warning.kind, warning.count)).collect()
    }

    #[test]
    fn each_way_of_weakening_a_test_is_named() {
        for (path, patch, expected) in [
            (
                "src/a.rs",
                "-#[tokio::test]\n-fn a() {\n-  assert!(ok());",
                vec![(TestsRemoved, 1), (AssertionsRemoved, 1)],
            ),
            ("src/a.rs", " #[test]\n+#[ignore]", vec![(TestsSkipped, 1)]),
            ("src/a.rs", "-assert_eq!(a, 5);\n+assert!(true);", vec![(AssertionsChanged, 1)]),
            ("test_a.py", "-    assert a == 5\n+    # assert a == 5", vec![(AssertionsRemoved, 1)]),
            (
                "pkg/test_a.py",
                "+@pytest.mark.xfail\n-def test_a():\n-def test_b():",
                vec![(TestsSkipped, 1), (TestsRemoved, 1)],
            ),
            ("a.test.ts", "-it('adds', () => {\n+it.skip('adds', () => {", vec![(TestsSkipped, 1)]),
            (
                "a.spec.js",
                "+test.only('a', f)\n-  await expect(a).toBe(1)",
                vec![(TestsSkipped, 1), (AssertionsRemoved, 1)],
            ),
            ("a_test.go", "+\tt.Skip()\n-\t\tt.Fatalf(\"no\")", vec![(TestsSkipped, 1), (AssertionsRemoved, 1)]),
        ] {
            assert_eq!(kinds(&[file(path, patch)]), expected, "{patch}");
        }
        let deleted = FileDiff { change: FileChange::Deleted, ..file("tests/shop.sh", "-grep blue") };
        let hidden = FileDiff { old_path: Some("test_a.py".into()), ..file("old_a.py", "") };
        assert_eq!(kinds(&[deleted, hidden]), [(FileDeleted, 1); 2]);
    }

    #[test]
    fn tests_that_were_added_moved_or_renamed_and_ordinary_code_raise_nothing() {
        let files = [
            file("tests/a.py", "-def test_a():\n-  assert a==5\n-def test_old():\n+def test_new():"),
            file("tests/b.py", "+def test_a():\n+    assert a == 5\n+    assert b"),
            file("src/a.rs", "-let a = b.expect(\"there\");\n+let rest = all.skip(1);"),
            file("src/latest.py", "-assert ready"),
        ];
        assert_eq!(kinds(&files), []);
    }
}
