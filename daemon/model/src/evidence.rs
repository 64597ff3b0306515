//! What a task has to show for itself: its diff, its checks and its proof.

use std::iter::Sum;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Reason, TaskId, VerifyCommand};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Added,
    #[default]
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileDiff {
    pub path: String,
    pub old_path: Option<String>,
    pub change: FileChange,
    pub added: usize,
    pub removed: usize,
    pub binary: bool,
    /// Such as "100644 → 100755".
    pub mode_change: Option<String>,
    /// Unified hunks, without the file header.
    pub patch: String,
    /// The patch is cut short or left out. The file can be asked for by itself.
    pub truncated: bool,
    /// A program wrote it, going by its name or its first lines.
    pub generated: bool,
    /// Of the change itself: the content and the mode, before and after.
    pub digest: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VerifyResult {
    pub name: String,
    pub argv: Vec<String>,
    pub passed: bool,
    /// Null if it ran out of time.
    pub exit_code: Option<i32>,
    pub output: String,
    /// Null if the output gave no count.
    #[serde(default)]
    pub tests: Option<TestCounts>,
    /// The tests that its output names as failing.
    #[serde(default)]
    pub failing: Vec<String>,
    /// Null if it passed, or the base could not be checked.
    #[serde(default)]
    pub on_base: Option<BaseComparison>,
    /// Why it stops nothing although it failed.
    #[serde(default)]
    pub excuse: Option<Excuse>,
}

/// A failed check beside the same check on the base.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BaseComparison {
    pub passed: bool,
    pub new_failures: Vec<String>,
    /// Tests that passed there, and did not run now.
    pub missing: Vec<String>,
    /// Every test that passed there ran and passed, and no other fails than did there.
    pub is_no_worse: bool,
    /// The check has more steps after these tests, which their failure may have kept from running.
    pub hides_the_rest: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Excuse {
    AsBefore,
    Waived,
}

/// A check that failed, and did not stop the task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExcusedCheck {
    pub name: String,
    pub excuse: Excuse,
    /// Zero if the output names none.
    pub failing_tests: u32,
    /// As in [`BaseComparison`].
    pub hides_the_rest: bool,
}

impl ExcusedCheck {
    pub fn reason(&self) -> Reason {
        match (self.excuse, self.failing_tests) {
            (Excuse::Waived, _) => Reason::Waived { name: self.name.clone() },
            (Excuse::AsBefore, count) if self.hides_the_rest => Reason::OldFailuresHideTheRest { count },
            (Excuse::AsBefore, 1) => Reason::OldFailure,
            (Excuse::AsBefore, count) => Reason::OldFailures { count },
        }
    }
}

impl VerifyResult {
    pub fn line(&self) -> String {
        VerifyCommand { name: self.name.clone(), argv: self.argv.clone() }.line()
    }

    pub fn stops_the_task(&self) -> bool {
        !self.passed && self.excuse.is_none()
    }

    pub fn fails_on_base(&self) -> bool {
        self.on_base.as_ref().is_some_and(|base| !base.passed)
    }

    pub fn excused(&self) -> Option<ExcusedCheck> {
        let failing_tests = self.tests.map(|tests| tests.failed).filter(|count| *count > 0);
        let failing_tests = failing_tests.unwrap_or(self.failing.len() as u32);
        let hides_the_rest = self.on_base.as_ref().is_some_and(|base| base.hides_the_rest);
        Some(ExcusedCheck { name: self.name.clone(), excuse: self.excuse?, failing_tests, hides_the_rest })
    }

    /// As much of its end as a reason shows.
    pub fn quoted_output(&self) -> String {
        self.end_of_output(1500).trim().to_owned()
    }

    pub fn end_of_output(&self, bytes: usize) -> &str {
        &self.output[self.output.ceil_char_boundary(self.output.len().saturating_sub(bytes))..]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestCounts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

impl TestCounts {
    pub fn ran(self) -> u32 {
        self.passed.saturating_add(self.failed)
    }

    pub fn of(count: u32, outcome: &str) -> Self {
        match outcome.to_lowercase().as_str() {
            "pass" | "passed" | "passing" | "xpassed" => Self { passed: count, ..Self::default() },
            "fail" | "failed" | "failing" | "failures" | "error" | "errors" => {
                Self { failed: count, ..Self::default() }
            }
            _ => Self { skipped: count, ..Self::default() },
        }
    }
}

impl Sum for TestCounts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            passed: a.passed.saturating_add(b.passed),
            failed: a.failed.saturating_add(b.failed),
            skipped: a.skipped.saturating_add(b.skipped),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestWarning {
    pub kind: TestWarningKind,
    pub path: Option<String>,
    pub count: usize,
    /// Lines of the diff.
    pub examples: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestWarningKind {
    FileDeleted,
    TestsRemoved,
    TestsSkipped,
    AssertionsRemoved,
    AssertionsChanged,
    /// Than on the untouched base.
    FewerTestsRan,
    /// Git takes the file for binary, so it has no lines to read.
    TooLongToRead,
}

impl TestWarning {
    pub fn in_words(&self) -> String {
        let (count, path) = (self.count, self.path.as_deref().unwrap_or_default());
        match self.kind {
            TestWarningKind::FileDeleted => format!("The test file {path} is gone"),
            TestWarningKind::TestsRemoved => format!("Tests removed from {path}: {count}"),
            TestWarningKind::TestsSkipped => format!("Marks that skip tests added to {path}: {count}"),
            TestWarningKind::AssertionsRemoved => format!("Assertions removed from {path}: {count}"),
            TestWarningKind::AssertionsChanged => format!("Assertions changed in {path}: {count}"),
            TestWarningKind::FewerTestsRan => format!("Fewer tests ran than before the task: {count} fewer"),
            TestWarningKind::TooLongToRead => format!("The change to {path} could not be read for this"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    pub task: TaskId,
    pub round: u32,
    pub pack_digest: String,
    /// The commit of the target that the work sits on.
    pub base: String,
    pub commit: String,
    pub tree: String,
    /// Of the checks' commands, exit codes and output.
    pub verify_digest: String,
    #[serde(default)]
    pub excused: Vec<ExcusedCheck>,
    /// How many lines the task's log had.
    pub log_cursor: u32,
    #[schemars(with = "String")]
    pub settled_at: Timestamp,
}
