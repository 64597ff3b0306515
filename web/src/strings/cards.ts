import type { Confinement, ExecutionMode, Hold, Order, Owner, Pack } from "../wire";

export const cards = {
  cards: {
    label: "Waiting for your answer",
    kinds: {
      note: { name: "Note", accept: "Add to Today", reject: "Discard" },
      pack: { name: "Decision pack", accept: "Sign and start", reject: "Decline" },
      approval: { name: "Approval", accept: "Allow once", reject: "Refuse" },
    },
    holds: {
      next_step: {
        name: "Next step",
        meaning: "A step is finished, and the task is paused.",
        accept: "Start the next step",
        reject: "Not now",
      },
      changed_checks: {
        name: "Changed checks",
        meaning:
          "The agent changed files that decide whether its work passes. To have them put back, ask for changes on the task.",
        accept: "Accept the new checks",
        reject: "Decline",
      },
      weaker_confinement: {
        name: "Weaker sandbox",
        meaning: "The sandbox lets through more than when you signed.",
        accept: "Accept this risk and go on",
        reject: "Decline",
      },
      lapsed: {
        name: "Set aside",
        meaning: "This task waited too long for you. Its work is kept.",
        accept: "Take it up again",
        reject: "Leave it",
      },
    } satisfies Record<Hold["why"], unknown>,
    orders: {
      changes: {
        name: "Needs changes",
        meaning: "The agent starts a new round with your words and comments.",
        accept: "Send it back",
        reject: "Discard",
      },
      steer: { name: "Steering", meaning: "Your words go to the agent.", accept: "Tell the agent", reject: "Discard" },
      approve: {
        name: "Approve the work",
        meaning: "This merges nothing. You merge on the task's page.",
        accept: "Approve it",
        reject: "Not now",
      },
      void: {
        name: "Void the task",
        meaning: "It cannot be started again.",
        accept: "Void it",
        reject: "Keep the task",
      },
      retry: { name: "Retry the task", meaning: "The agent takes it up again.", accept: "Retry it", reject: "Not now" },
    } satisfies Record<Order["what"], unknown>,
    signWithGaps: "Accept this risk and sign",
    nextStep: "Up next",
    changedFiles: "Changed files",
    readDiff: "Read the diff",
    command: "The agent wants to run",
    tool: "The agent wants to use a tool",
    edit: "Edit",
    editLabel: "The command to allow instead",
    allowEdited: "Allow mine once",
    reason: "Why you are asked",
  },
  pack: {
    project: "Project",
    kind: "Kind of work",
    kinds: {
      coding: "Code, judged by its checks",
      writing: "Writing, judged by you section by section",
    } satisfies Record<Pack["kind"], string>,
    quietHours: "Quiet hours",
    steps: "Steps",
    owners: { agent: "Agent", user: "You" } satisfies Record<Owner, string>,
    acceptance: "Acceptance criteria",
    words: "In your words",
    gaps: "The agent can",
    setup: "Setup, with the network",
    copy: "Files copied into the worktree",
    allowances: "Allowed without asking, with any arguments",
    verify: (network: boolean) => `Verify commands, ${network ? "with" : "without"} the network`,
    mode: "Mode",
    modes: {
      step_confirm: "Asks before a risky action, and between steps",
      direct_to_review: "Straight to review: refuses a risky action once, then asks",
    } satisfies Record<ExecutionMode, string>,
    limits: "Limits",
    sandbox: "Sandbox",
    sandboxes: {
      bubblewrap: "bubblewrap",
      landlock: "Landlock",
      seatbelt: "macOS Seatbelt (untried)",
      none: "None",
    } satisfies Record<Confinement["sandbox"], string>,
    noVerify: "No verify command",
    target: "Target branch",
  },
};
