import { recall, remember } from "../storage";
import type { Status } from "../wire";

export const STEPS = ["voice", "agent", "repository", "terminal", "extras", "first"] as const;
export type StepName = (typeof STEPS)[number];

const named = (name: string | null | undefined): StepName | undefined => STEPS.find((step) => step === name);

/** The step in the address, or else the one at which the user left off. */
export function stepFor(asked: string | undefined): StepName {
  return named(asked) ?? named(recall("localStorage", "setup")) ?? STEPS[0];
}

/** Someone who has left the first run, and comes back for one step, is not held to it again. */
export function reach(step: StepName): void {
  const stored = recall("localStorage", "setup");
  if (stored === null || named(stored)) remember("localStorage", "setup", step);
}

export function leaveSetup(): void {
  remember("localStorage", "setup", "left");
}

/** For one who stopped half way, and for one who has set nothing up. Broken settings need the Settings page first. */
export function opensOnSetup(
  { agent, dialog_model, settings_error }: Pick<Status, "agent" | "dialog_model" | "settings_error">,
  stored = recall("localStorage", "setup"),
): boolean {
  if (settings_error !== null) return false;
  return stored === null ? agent === null && dialog_model === null : named(stored) !== undefined;
}
