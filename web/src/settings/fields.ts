import type { SettingsForm } from "../wire";

/** How each setting is edited, by group. A choice's options are with its words. */
export const GROUPS = {
  voice: {
    "voice.asr_model": "choice",
    "voice.patience_ms": "offset",
    "voice.tts_voice": "choice",
    "voice.speed": "amount",
  },
  callbacks: {
    "dnd.window": "text",
    "callbacks.announce": "choice",
    "callbacks.desktop": "switch",
    "callbacks.terminal_wait_seconds": "count",
  },
  budget: {
    "budget.monthly": "amount",
    "budget.task_max_default": "amount",
    "budget.currency": "text",
    "budget.usd_rate": "amount",
  },
  tasks: { "params.active_minutes": "amount", "params.max_turns": "count", "params.parallel_tasks": "count" },
  talk: { "params.interview_question_budget": "count", "memory.countdown_seconds": "count" },
  privacy: {
    "privacy.store_transcript": "switch",
    "privacy.store_audio": "switch",
    "privacy.audio_retention_days": "count",
    "params.backup_retention_days": "count",
  },
} as const;

export type Group = keyof typeof GROUPS;
export type SettingKey = { [Each in Group]: keyof (typeof GROUPS)[Each] }[Group];
export type Kind = "choice" | "text" | "switch" | "amount" | "count" | "offset";
/** As typed. Null asks for the default. */
export type Edit = string | boolean | null;
export type Edits = Partial<Record<SettingKey, Edit>>;

export const fieldsOf = (group: Group): [SettingKey, Kind][] => Object.entries(GROUPS[group]) as [SettingKey, Kind][];
export const GROUP_NAMES = Object.keys(GROUPS) as Group[];

export const isShown = (key: string | undefined): boolean => GROUP_NAMES.flatMap(fieldsOf).some(([own]) => own === key);

/** What is not plainly a number is sent as it was typed, for the daemon to refuse. */
function asNumber(typed: string): number | string | null {
  const text = typed.normalize("NFKC").trim();
  return text === "" ? null : /^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : text;
}

/** Only what differs from the settings in force. An emptied number goes back to its default. */
export function changesIn(edits: Edits, inForce: SettingsForm["values"]): SettingsForm["values"] {
  const changes: SettingsForm["values"] = {};
  for (const [key, kind] of GROUP_NAMES.flatMap(fieldsOf)) {
    const edit = edits[key];
    if (edit === undefined) continue;
    const isNumber = kind === "amount" || kind === "count" || kind === "offset";
    const value = typeof edit !== "string" ? edit : isNumber ? asNumber(edit) : edit.trim();
    if (value !== inForce[key]) changes[key] = value;
  }
  return changes;
}
