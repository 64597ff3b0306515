import type { MicrophoneFault } from "./audio/microphone";
import type { ListeningFault } from "./browser-speech/listener";
import type { ReadingFault } from "./browser-speech/reader";
import type { Phase } from "./call/phase";
import type { Page } from "./route";
import type { CardOutcome, FileChange, Owner, TaskState, Today } from "./wire";

const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Every word of the console. Text between backticks is shown as code by `Prose`. */
const en = {
  locale: "en",
  product: "Wilco",
  common: { loading: "Loading…", tryAgain: "Try again", cancel: "Cancel", dismiss: "Dismiss" },
  nav: {
    label: "Pages",
    pages: { talk: "Talk", today: "Today", tasks: "Tasks", projects: "Projects" } satisfies Record<Page, string>,
    waiting: (items: number) => `${items} waiting for you`,
    missing: "No such page",
    missingHint: "The address may be mistyped. Choose a page from the menu.",
    version: (version: string) => `Version ${version}`,
  },
  access: {
    noToken: "This browser is not signed in",
    refused: "Wilco refused this browser's token",
    nextStep: "Run `wilco open` in a terminal. It opens this page again with the right token.",
  },
  errors: {
    unreachable: "Wilco is not answering. Check that `wilco up` is running, then try again.",
    unexpected: (status: number) =>
      `Wilco gave an answer that this page cannot read (HTTP ${status}). Reload the page.`,
    audio: (cause: string) => `The browser's audio failed (${cause}). Reload the page; typing still works.`,
    releasedEarly: "The microphone was not open yet. Keep holding while you speak, then let go.",
  },
  microphone: {
    insecure:
      "Browsers give no microphone or sound to a page on plain HTTP, except on localhost. Run `wilco open` on the machine that runs Wilco, or type.",
    unsupported: "This browser cannot record sound. Use a current Chrome, Firefox or Safari, or type.",
    denied:
      "The microphone is blocked for this page. Allow it from the icon beside the address, and in your system's privacy settings, then try again. You can type meanwhile.",
    missing: "No microphone was found. Plug one in and try again, or type.",
    busy: "The microphone is busy or could not start. Close other programs that use it, then try again.",
    lost: "The microphone was unplugged or taken away. Check it, then start the call again.",
    unknown: "The microphone could not be opened. Check your system's sound settings and try again, or type.",
  } satisfies Record<MicrophoneFault, string>,
  notices: {
    label: "Notices",
    lost: "The connection to Wilco is lost. Reconnecting… If this lasts, check that `wilco up` is running. What you typed is kept.",
    elsewhere: "Another tab has the call, so the microphone is off here.",
    takeBack: "Use this tab",
    suspended: "The session is closed, and Wilco is not listening. It will still call you back.",
    resume: "Resume",
    voiceLoading: "Loading the speech models. You can type meanwhile.",
    voiceDownloading: (file: string, done: number, total: number) =>
      `Downloading ${file}: ${Math.round(done / 1e6)}${total > 0 ? ` of ${Math.round(total / 1e6)}` : ""} MB. You can type meanwhile.`,
    voiceProgress: "Speech models",
    voiceFailed: "Voice is not available, but typing works.",
    settingsError: "The settings could not be read.",
    openTask: "Open the task",
    gotIt: "Got it",
  },
  call: {
    label: "Call",
    phases: {
      connecting: "Connecting…",
      lost: "Disconnected",
      elsewhere: "In another tab",
      noVoice: "Voice is not ready",
      opening: "Opening the microphone…",
      holding: "Listening while you hold",
      hearing: "Hearing you",
      thinking: "Thinking",
      speaking: "Speaking",
      suspended: "Session closed",
      muted: "Muted",
      listening: "Listening",
      ready: "Ready",
    } satisfies Record<Phase, string>,
    hints: {
      idle: "Hold Space to talk",
      holding: "Let go to send, with Shift to edit. Esc cancels.",
      lingering: "Microphone open; sent only while you hold",
      handsFree: "Talk over Wilco to interrupt",
      browserHandsFree: "Wilco listens when it is not speaking",
      browserSpeaking: "Esc stops the voice",
      muted: "The microphone is off",
      soundOff: "Sound is off: text only",
    },
    needsTap: "Tap so that callbacks can sound",
    start: "Start call",
    hangUp: "Hang up",
    hold: "Hold to talk",
    mute: "Mute",
    unmute: "Unmute",
    endTurn: "I'm done",
    stopSpeaking: "Stop",
    soundOff: "Sound off",
  },
  browserSpeech: {
    name: "Browser speech",
    disclosures: {
      both: {
        offer:
          "This browser can listen and speak for Wilco, in English or Chinese. Your audio and Wilco's replies may then leave this machine and be sent to the browser's maker.",
        label: "Browser speech is on. Your audio and Wilco's replies may be sent to the browser's maker.",
      },
      synthesisOnly: {
        offer:
          "This browser cannot recognise speech, but it can read Wilco's replies aloud while you type. The replies may then leave this machine and be sent to the browser's maker.",
        label: "Browser speech is on, for replies only. They may be sent to the browser's maker.",
      },
    },
    missing: "This browser has no speech of its own. Try Chrome, Edge or Safari, or type.",
    accept: "Use browser speech",
    decline: "Not now",
    turnOff: "Turn off",
    language: "The language you speak",
    languages: { "en-US": "English", "zh-CN": "中文" },
    listening: {
      unsupported: "This browser cannot recognise speech. Type instead, or use Chrome, Edge or Safari.",
      denied:
        "The microphone is blocked for this page. Allow it from the icon beside the address, then try again. You can type meanwhile.",
      refused:
        "This browser's speech service is switched off. Allow dictation in its or the system's settings, or type.",
      microphone: "The browser could not record. Check the microphone and try again, or type.",
      language: "The browser cannot recognise this language. Choose the other one, or type.",
      network:
        "The browser could not reach its speech service; some browsers have none. Check your connection and try again, or type.",
      stopping: "The browser's recognition keeps stopping. Close other tabs that use it and try again, or type.",
    } satisfies Record<ListeningFault, string>,
    reading: {
      noSynthesis: "This browser cannot speak. Read the reply on the Talk page, and answer cards with a tap.",
      noVoice: "The browser has no voice for this language. Install one in your system's settings, or read the reply.",
      synthesis: "The browser's voice failed. Read the reply on the Talk page, and answer cards with a tap.",
    } satisfies Record<ReadingFault, string>,
  },
  talk: {
    log: "Conversation",
    you: "You",
    unheard: "Not heard:",
    interrupted: "Interrupted",
    outcomes: { accepted: "Accepted", rejected: "Declined", withdrawn: "Withdrawn" } satisfies Record<
      CardOutcome,
      string
    >,
    input: "Message",
    placeholder: "Type to Wilco",
    send: "Send",
    emptyTitle: "What's on your mind?",
    emptyHint:
      "Start a call, hold to talk, or type. Wilco keeps your list, briefs your coding agent and calls you back.",
    examplesLabel: "Things to say",
    examples: ["Note this for me, call the dentist on Friday", "What's on today?", "I want a change", "Status"],
    noModel:
      "No dialog model is set, so Wilco knows only fixed phrases like these. For open conversation, set `dialog` under `[models]` in `config.toml`.",
    noAgent: "No coding agent is set, so tasks will wait. Set `agent` under `[models.dev]` in `config.toml`.",
  },
  cards: {
    label: "Waiting for your answer",
    kinds: { note: "Note", pack: "Decision pack", approval: "Approval" },
    accept: { note: "Add to Today", pack: "Sign and start", approval: "Allow once" },
    reject: { note: "Discard", pack: "Decline", approval: "Refuse" },
    action: "The agent wants to",
    reason: "Why you are asked",
  },
  pack: {
    project: "Project",
    steps: "Steps",
    owners: { agent: "Agent", user: "You" } satisfies Record<Owner, string>,
    acceptance: "Acceptance criteria",
    verify: "Verify commands",
    noVerify: "No verify command",
    target: "Target branch",
  },
  today: {
    subtitle: "Everything open, by whose move it is.",
    zones: {
      orange: { title: "Waiting for you", hint: "Your sign-off, answer or review", empty: "Nothing needs you." },
      blue: { title: "Yours to do", hint: "Notes and to-dos", empty: "No to-dos. Say “note this for me…”" },
      green: { title: "In hand", hint: "Wilco or an agent is on it", empty: "Nothing is running." },
      gray: { title: "Waiting on others", hint: "Someone else's move", empty: "Nobody owes you anything." },
    } satisfies Record<keyof Today, unknown>,
    newNote: "New note",
    placeholder: "Add something to do",
    add: "Add",
    tickOff: (title: string) => `Tick off: ${title}`,
    showCard: "Show the card",
  },
  tasks: {
    subtitle: "Work handed to your coding agent, newest first.",
    emptyTitle: "No tasks yet",
    emptyHint: "Add a project, then tell Wilco “I want a change”. A task starts when you sign its decision pack.",
    emptyAction: "Go to Projects",
    back: "All tasks",
    round: (round: number) => `Round ${round}`,
    states: {
      queued: { name: "Queued", meaning: "Signed, and waiting for its turn." },
      running: { name: "Running", meaning: "The agent is working in its own worktree. Wilco will call you back." },
      blocked: { name: "Blocked", meaning: "It cannot go on without you." },
      failed: { name: "Failed", meaning: "It stopped without a result that passes. Your checkout is untouched." },
      ready_for_review: {
        name: "Ready for your review",
        meaning: "Read the changes against the acceptance criteria. Nothing is merged yet.",
      },
      review_approved_waiting_merge: {
        name: "Approved, waiting for your merge",
        meaning: "Run this command in a terminal, then have Wilco check the merge.",
      },
      task_done: { name: "Delivered", meaning: "Wilco found the approved commit in the target branch." },
      cancel_requested: { name: "Stopping", meaning: "Wilco is stopping the agent." },
      cancel_settled: { name: "Voided", meaning: "This task was called off." },
    } satisfies Record<TaskState, unknown>,
    approve: "Approve",
    changes: "Needs changes",
    changesLabel: "What should the agent change?",
    sendBack: "Send back",
    void: "Void",
    voidQuestion: "Void this task? It cannot be started again.",
    voidConfirm: "Void the task",
    retry: "Retry",
    merged: "I merged it",
    copy: "Copy",
    copied: "Copied",
    copyFailed: "The browser refused to copy. Select the command and copy it by hand.",
    verify: "Checks",
    verifyNone: "No check has run.",
    passed: "Passed",
    failed: (code: number | null) => (code === null ? "Failed" : `Failed, exit code ${code}`),
    noOutput: "No output.",
    agentSaid: "The agent's own account",
    agentSaidHint: "This is the agent's claim. Wilco has not checked it.",
    branch: "Branch",
    commit: "Commit",
    worktree: "Worktree",
  },
  diff: {
    title: "Changes",
    none: "No changes are committed.",
    files: (files: number) => count(files, "file"),
    fileList: "Changed files",
    changes: { added: "Added", modified: "Modified", deleted: "Deleted", renamed: "Renamed" } satisfies Record<
      FileChange,
      string
    >,
    binary: "A binary file, not shown.",
    noLines: "No lines changed.",
    truncated: "This diff is cut short. Read the rest with git before you approve.",
  },
  projects: {
    subtitle: "The repositories that agents may work on.",
    emptyTitle: "No projects yet",
    emptyHint: "Add a repository by its folder. Agents work in a separate worktree, never in your checkout.",
    path: "Folder of a git repository",
    pathPlaceholder: "/path/to/repository",
    inspect: "Preview",
    preview: (name: string) => `Add ${name}?`,
    branch: (branch: string) => `On branch ${branch}`,
    listed: "Wilco will run these commands on the agent's work without asking again. Accept only what you trust.",
    noneListed: "This repository lists no verify commands in `.wilco/project.toml`. Type one, such as its tests.",
    refusedKeys: (keys: string[]) => `Ignored, because a repository may not set them: ${keys.join(", ")}`,
    ownCommand: "Your own verify command (optional)",
    ownPlaceholder: "npm test",
    accept: "Accept and add",
    update: "Change commands",
    replaces: "This project is already added. Accepting replaces its commands with the ones shown here.",
  },
};

export type Strings = typeof en;
export const t: Strings = en;
