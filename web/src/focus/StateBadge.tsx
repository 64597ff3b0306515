import type { ReactNode } from "react";
import { t } from "../strings";
import type { FocusState } from "../wire";

export function toneOf(state: FocusState): string {
  return state === "active" ? "tone-green" : state === "captured" ? "tone-blue" : "tone-gray";
}

export function StateBadge({ state }: { state: FocusState }): ReactNode {
  return <span className={`badge ${toneOf(state)}`}>{t.focus.states[state].name}</span>;
}
