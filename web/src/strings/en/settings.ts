import type { Group, SettingKey } from "../../settings/fields";
import { count } from "./count";

export const settings = {
  settings: {
    subtitle: "Changes apply as soon as you save them.",
    firstRun: "Open the first run",
    contents: { label: "On this page", terminal: "Terminal", push: "Phone notifications" },
    general: "Language and theme",
    generalHint:
      "The language is that of the page, the replies and the voice. Chinese speech is a download of 1.3 GB. The theme is this browser's own.",
    recovery: {
      explained:
        "Until the settings are valid there is no model, and no task starts. Correct the file, or replace it here. " +
        "The broken one is kept beside it.",
      question:
        "Replace `config.toml` with the defaults? Your models, budget and other choices in it are reset. Your privacy settings are kept, and so are your keys and your data.",
      missing: "A key is missing",
      missingHint: "Your settings use a key that Wilco cannot find, or whose line in its file is broken.",
      pasteAgain: "Paste it here again. Nothing else is changed.",
      confirm: "Replace the settings",
      ways: { last_good: "Go back to what last worked", defaults: "Start from the defaults" },
    },
    rest: "Everything else is set in",
    reset: (label: string) => `Reset: ${label}`,
    willReset: "Goes back to its default when you save.",
    unsaved: (changes: number) => `${count(changes, "change")} not saved yet`,
    refused: "Nothing was saved. Correct the marked field.",
    saved: "Saved, and in force.",
    speech: {
      automatic: (picked?: string) => (picked ? `Automatic (${picked})` : "Automatic"),
      toDownload: (size: string) => `${size} to download`,
      slow: "too slow on this machine",
      try: "Try the voice",
      playing: "Speaking…",
      download: (size: string) => `Download (${size})`,
      downloading: (name: string, percent: number) =>
        percent < 100 ? `Downloading ${name}: ${percent}%` : `Preparing ${name}…`,
      offer:
        "This machine can run a recogniser that gets far fewer of your words wrong. Wilco uses it once it is here.",
      spare: "Downloaded models that you can remove",
      remove: "Remove",
      removeNamed: (name: string) => `Remove ${name}`,
      removeQuestion: (name: string) => `Delete ${name} from this machine? To use it later, you download it again.`,
      removeNow: "Delete it",
    },
    groups: {
      voice: "Voice",
      callbacks: "Callbacks",
      budget: "Budget",
      tasks: "Limits of a task",
      talk: "Conversation",
      privacy: "Privacy",
    } satisfies Record<Group, string>,
    fields: {
      "voice.asr_model": {
        label: "Recognition model",
        help: "What turns your speech into words. It is downloaded if need be.",
      },
      "voice.tts_voice": {
        label: "Wilco's voice",
        help: "Kokoro's voices are more natural, and take about half a second longer to begin.",
      },
      "voice.speed": { label: "Voice speed", help: "From 0.5 to 2. At 1 the voice keeps its own pace." },
      "voice.patience_ms": {
        label: "Extra time to finish",
        help: "Milliseconds added to the silence that ends your turn, from -100 to 2000.",
      },
      "dnd.window": { label: "Quiet hours", help: "In local time, such as 23:00-08:00. Empty for none." },
      "callbacks.announce": {
        label: "Announce a callback",
        help: "How an open page tells you.",
        options: { speech: "By speaking", chime: "With a chime" },
      },
      "callbacks.desktop": {
        label: "Desktop notifications",
        help: "When a callback goes unanswered, or no page is open.",
      },
      "callbacks.terminal_wait_seconds": {
        label: "Wait for you at your terminal",
        help: "Seconds before an unanswered prompt calls you. A finished turn waits twice as long.",
      },
      "budget.monthly": { label: "Monthly budget", help: "For the calls that an API bills." },
      "budget.task_max_default": { label: "Cost cap for a task", help: "Unless its project or its pack sets another." },
      "budget.currency": { label: "Currency", help: "Of the budget, the caps and your prices." },
      "budget.usd_rate": {
        label: "Rate to the US dollar",
        help: "Converts what an agent reports, if your currency is another.",
      },
      "params.active_minutes": {
        label: "Working minutes",
        help: "How long an agent may work on a task, not counting waits for you.",
      },
      "params.max_turns": {
        label: "Turns",
        help: "Each prompt to the agent counts as one, and so does each action that does more than read.",
      },
      "params.parallel_tasks": { label: "Tasks at once", help: "The rest wait in the queue." },
      "params.interview_question_budget": {
        label: "Interview questions",
        help: "The most that Wilco asks about one job.",
      },
      "memory.countdown_seconds": {
        label: "Seconds to accept a note",
        help: "This much silence accepts a spoken ledger card. 0 for never.",
      },
      "privacy.store_transcript": {
        label: "Keep transcripts",
        help: "Conversations are kept in the database on this machine.",
      },
      "privacy.store_audio": { label: "Keep recordings", help: "Each spoken turn is kept as a WAV file." },
      "privacy.audio_retention_days": { label: "Days to keep recordings", help: "0 keeps them until you delete them." },
      "params.backup_retention_days": { label: "Days to keep backups", help: "One is taken each day. 0 for none." },
    } satisfies Record<SettingKey, unknown>,
    push: {
      title: "Phone notifications",
      hint: "Through ntfy, whose server gets the redacted text of callbacks. What you store here is never shown again.",
      set: "Set",
      unset: "Not set",
      store: "Store",
      replace: "Replace",
      remove: "Remove",
      keys: {
        NTFY_TOPIC: { label: "ntfy topic", help: "A long random name. Subscribe to it in the ntfy app." },
        NTFY_SERVER: { label: "ntfy server", help: "Your own server's address, instead of the public one." },
        NTFY_TOKEN: { label: "ntfy token", help: "Only if your server needs one." },
      },
    },
  },
};
