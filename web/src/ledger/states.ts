import type { Patch } from "../records/kinds";
import type { FocusState, Resolution } from "../wire";

export const GOES_ON: FocusState[] = ["captured", "active", "dormant"];

export const resolved = (resolution: Resolution): Patch => ({ status: "resolved", resolution });
