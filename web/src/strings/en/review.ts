import type { Place } from "../../diff/patch";
import type { Standing } from "../../review/standing";
import type { ExcusedCheck, FileChange, Layer, TestCounts, TestWarning } from "../../wire";
import { count } from "./count";

const lineName = ({ side, line }: Place): string => `${side === "old" ? "removed " : ""}line ${line}`;

export const review = {
  briefing: {
    title: "Briefing",
    listen: "Listen",
    listenTo: {
      sentence: "Listen to the summary",
      walkthrough: "Listen to the walkthrough",
      decisions: "Listen to the decisions",
    } satisfies Record<Layer, string>,
    more: "Tell me more",
    less: "Show less",
  },
  changedSettings: {
    title: "It changes the settings of git, an editor, an agent or CI",
    hint: "Once merged, these take effect outside any sandbox. Read them first.",
  },
  testWarnings: {
    title: "The tests may have been weakened",
    kinds: {
      file_deleted: () => "A test file was deleted",
      tests_removed: (tests) => `${count(tests, "test")} removed`,
      tests_skipped: (tests) => `${count(tests, "test")} newly skipped`,
      assertions_removed: (assertions) => `${count(assertions, "assertion")} removed`,
      assertions_changed: (assertions) => `${count(assertions, "assertion")} changed`,
      fewer_tests_ran: (tests) => `${count(tests, "test")} fewer ran than before the change`,
      too_long_to_read: () => "A change to tests was too long for Wilco to read",
    } satisfies Record<TestWarning["kind"], (count: number) => string>,
  },
  criteria: {
    standings: {
      not_met: "The agent says that it is not met",
      passed: "Its check passed",
      failed: "Its check failed",
      excused: "Its check failed, and was excused",
      claimed: "Only the agent's word",
      unknown: "Unknown",
    } satisfies Record<Standing, string>,
    output: "From the checks' output",
    changed: "Changed:",
    claim: "The agent's claim, unchecked:",
    verdicts: { met: "met", not_met: "not met", unsure: "unsure" },
    pointsTo: "It points to",
    saysMore: (checks: string[]) =>
      `It says more than a check can prove (${checks.join(", ")}). Judge it from the changes.`,
    noEvidence: "No check is tied to this, and the agent made no claim. Judge it from the changes.",
  },
  decisions: {
    title: "Decisions the agent made",
    hint: "As it reported them. Overturning one starts a request for changes.",
    reason: (reason: string) => `Why: ${reason}`,
    noReason: "It gave no reason.",
    overturn: "Overturn",
    overturnNamed: (decision: string) => `Overturn: ${decision}`,
    request: (decision: string) => `Overturn this decision: “${decision}”. `,
  },
  checks: {
    counts: ({ passed, failed, skipped }: TestCounts) =>
      [`${passed} of ${count(passed + failed, "test")} passed`, skipped > 0 && `${skipped} skipped`]
        .filter(Boolean)
        .join(", "),
    noCount: "Test count unknown",
    excuses: { as_before: "Fails as before", waived: "Failed, waived by you" },
    excused: ({ name, excuse, failing_tests: tests, hides_the_rest }: ExcusedCheck) =>
      excuse === "waived"
        ? `The check “${name}” fails, and you waived it.`
        : `In the check “${name}”, ${tests === 1 ? "1 test fails, as it did" : `${tests} tests fail, as they did`} before.${hides_the_rest ? " So its later steps may not have run." : ""}`,
    newFailures: "Fail now, and did not before",
    missing: "Passed before, and did not run now",
    oldFailures: "Failed before too",
    waiveHint: (line: string) => `You can review it although \`${line}\` fails. The waiver goes into the proof.`,
    waive: "Waive this check",
    waiveNamed: (name: string) => `Waive this check: ${name}`,
  },
  sections: {
    title: "Sections",
    hint: "Rule on each one. You can approve once all are accepted.",
    standings: { open: "Needs your ruling", accepted: "Accepted", refused: "To be rewritten" },
    before: "As it was before",
    accept: "Accept",
    refuse: "Ask for a rewrite",
    noteLabel: "What should change in this section?",
    saveNote: "Save the note",
    editNote: "Edit the note",
    note: (note: string) => `Your note: ${note}`,
    tally: (accepted: number, sections: number) => `${accepted} of ${count(sections, "section")} accepted`,
  },
  proof: {
    title: "Settle proof",
    hint: "Wilco recorded this itself when the work settled. A merge is refused if the tree differs.",
    task: "Task",
    settled: "Settled",
    base: "Base commit",
    commit: "Verified commit",
    tree: "Tree",
    pack_digest: "Digest of the decision pack",
    verify_digest: "Digest of the checks",
    excused: "Checks that failed",
    log_cursor: "Position in the log",
  },
  diff: {
    title: "Changes",
    soFar: "Changes so far",
    none: "No changes are committed.",
    noneYet: "Nothing has changed yet.",
    hint: (files: number, takesComments: boolean) =>
      `${count(files, "file")}.${takesComments ? " Choose a line's number to comment on it; the arrow keys move between lines." : ""}`,
    commentOn: (place: Place) => `Comment on ${lineName(place)}`,
    commentLabel: (place: Place) => `Your comment on ${lineName(place)}`,
    addComment: "Add the comment",
    removeComment: "Remove",
    comments: (comments: number) => count(comments, "comment"),
    unsent: (comments: number) => `${count(comments, "comment")}, sent with “Needs changes”`,
    unreadable: "The changes cannot be shown.",
    fileList: "Changed files",
    changes: { added: "Added", modified: "Modified", deleted: "Deleted", renamed: "Renamed" } satisfies Record<
      FileChange,
      string
    >,
    mode: (change: string) => `Mode ${change}`,
    binary: "A binary file, not shown.",
    noLines: "No lines changed.",
    cutShort: "Cut short",
    truncated: "This diff is long, so not all of it is loaded yet.",
    showWhole: "Show the whole diff",
  },
};
