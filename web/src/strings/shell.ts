import type { Page } from "../route";
import { count } from "./count";

export const shell = {
  locale: "en",
  product: "Wilco",
  common: {
    loading: "Loading…",
    tryAgain: "Try again",
    cancel: "Cancel",
    close: "Close",
    save: "Save",
    add: "Add",
    edit: "Edit",
    showMore: "Show more",
    dismiss: "Dismiss",
    copy: "Copy",
    copied: "Copied",
    copyFailed: "The browser refused to copy. Select the command and copy it by hand.",
  },
  units: {
    seconds: (seconds: number) => `${Math.round(seconds)}\u00a0s`,
    minutes: (minutes: number) => `${minutes.toLocaleString("en", { maximumFractionDigits: 1 })}\u00a0min`,
    turns: (turns: number) => count(turns, "turn"),
  },
  nav: {
    label: "Pages",
    pages: {
      talk: "Talk",
      today: "Today",
      focus: "Focus",
      memory: "Memory",
      artifacts: "Artifacts",
      tasks: "Tasks",
      calls: "Calls",
      projects: "Projects",
      passkeys: "Passkeys",
    } satisfies Record<Page, string>,
    waiting: (items: number) => `${items} waiting for you`,
    candidates: (items: number) => `${items} to approve`,
    more: "More",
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
};
