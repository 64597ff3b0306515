import type { MentionPlace, Origin, RecordBody } from "../../wire";
import { count } from "./count";

export const records = {
  records: {
    kinds: {
      obligation: "To-do",
      focus: "Focus item",
      expectation: "Expectation",
      memory: "Memory",
      artifact: "Artifact",
    } satisfies Record<RecordBody["kind"], string>,
    actions: (title: string) => `Actions for: ${title}`,
    wrongKind: "This address belongs to something else. Go back to the list and choose again.",
    noProject: "No project",
    origins: {
      user: "Your words",
      repository: "From the repository",
      agent: "From an agent",
      model: "From a model",
      import: "Imported",
    } satisfies Record<Origin, string>,
    task: "the task",
  },
  changes: {
    title: (title: string) => `Reworded as “${title}”`,
    reworded: "Reworded",
    text: "Text changed",
    noDue: "No due date",
    owner: (owner: string) => `Owed by: ${owner}`,
    noName: "No name to wait on",
    focus: (title: string) => `Under ${title}`,
    noFocus: "Under no Focus item",
    space: (space: string) => `Space: ${space}`,
    noSpace: "In no space",
    projects: (names: string[]) => `Projects: ${names.join(", ")}`,
    evidence: (what: string) => `Evidence: ${what}`,
    task: (id: string) => `Resolved by task ${id}`,
    noTask: "Tied to no task",
    confirmed: "Confirmed",
    unconfirmed: "Unconfirmed",
  },
  conflict: {
    title: "Changed elsewhere",
    explained:
      "This was changed elsewhere while you were editing, and yours is not saved. Below is what is stored now. Take from it what you want, or cancel to keep it as it is.",
    replace: "Save my changes over it",
  },
  undo: {
    label: "Last change",
    action: "Undo",
    added: "Added",
    nothingLeft: "Nothing is left to undo.",
    changed: "Changed",
    summary: (what: string, title: string, others: number) =>
      `${what}${others > 0 ? `, with ${count(others, "other item")}` : ""}: ${title}`,
  },
  forget: {
    ask: "Forget for good",
    question: "Forget this for good?",
    warning:
      "This cannot be undone. Its words are erased from every version, from the talk that they came from, and from Wilco's own files and backups.",
    confirm: "Forget it",
    keep: "Keep it",
    working: "Erasing…",
    done: "It is forgotten",
    gone: "Its words are out of Wilco's own files and backups.",
    elsewhere: "These hold the same words, and keep them unless you tick them",
    keeps: "These hold the same words, and will keep them",
    kept: "Kept, with the same words",
    places: { record: "Record", task: "Task", card: "Card", file: "File" } satisfies Record<MentionPlace, string>,
    task: "It is a task's plan, so that task's decision pack and log lose the words too.",
    copies: "These backups and exports may hold the words. Wilco does not alter them.",
    undone: "Forget what was undone",
    remaining: "The words still stand in these files, which Wilco does not alter. Remove them there yourself.",
    mark: "[forgotten]",
  },
  export: {
    title: "Export",
    hint: "The ledger and memory, in files that need no Wilco to read.",
    download: (file: string) => `Download ${file}`,
    missing: (file: string) => `The export holds no ${file}. Run \`wilco export\` in a terminal.`,
  },
};
