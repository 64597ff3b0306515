import { call } from "./call";
import { callbacks } from "./callbacks";
import { cards } from "./cards";
import { merge } from "./merge";
import { projects } from "./projects";
import { review } from "./review";
import { shell } from "./shell";
import { tasks } from "./tasks";

/** Every word of the console. Text between backticks is shown as code by `Prose`. */
const en = { ...shell, ...call, ...cards, ...tasks, ...review, ...merge, ...callbacks, ...projects };

export type Strings = typeof en;
export const t: Strings = en;
