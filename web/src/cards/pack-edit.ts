import type { ChecklistItem, ExecutionMode, Pack, PackEdit, Point } from "../wire";

export type PackFields = {
  goal: string;
  acceptance: string[];
  points: Point[];
  steps: string[];
  allowances: string;
  mode: ExecutionMode;
  cap: string;
};

/** These may be added after the interview. The others are already the pack's goal and criteria. */
const OPTIONAL: Record<Pack["kind"], ChecklistItem[]> = {
  coding: ["scope", "constraints"],
  writing: ["outline", "material"],
};

export function fieldsOf(pack: Pack): PackFields {
  const open = OPTIONAL[pack.kind].filter((item) => pack.points.every((point) => point.item !== item));
  // The review ends every pack, and is not for editing.
  const work = pack.steps.at(-1)?.owner === "user" ? pack.steps.slice(0, -1) : pack.steps;
  return {
    goal: pack.goal,
    acceptance: pack.acceptance,
    points: [...pack.points, ...open.map((item) => ({ item, text: "" }))],
    steps: work.map(({ owner, text }) => (owner === "user" ? `User: ${text}` : text)),
    allowances: pack.allowances.join("\n"),
    mode: pack.mode,
    cap: String(pack.limits.cost),
  };
}

const filled = (texts: string[]): string[] => texts.map((text) => text.trim()).filter((text) => text !== "");

function wholeEdit(fields: PackFields): PackEdit {
  return {
    goal: fields.goal.trim(),
    acceptance: filled(fields.acceptance),
    points: fields.points.map(({ item, text }) => ({ item, text: text.trim() })).filter(({ text }) => text !== ""),
    steps: filled(fields.steps),
    allowances: filled(fields.allowances.split("\n")),
    mode: fields.mode,
    cost_cap: fields.cap.trim() === "" ? undefined : Number(fields.cap),
  };
}

/** Only what differs from the pack. */
export function editOf(pack: Pack, fields: PackFields): PackEdit {
  const before: Record<string, unknown> = wholeEdit(fieldsOf(pack));
  const differs = ([name, value]: [string, unknown]): boolean =>
    value !== undefined && JSON.stringify(value) !== JSON.stringify(before[name]);
  return Object.fromEntries(Object.entries(wholeEdit(fields)).filter(differs));
}
