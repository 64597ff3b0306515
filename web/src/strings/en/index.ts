import { audit } from "./audit";
import { call } from "./call";
import { callbacks } from "./callbacks";
import { cards } from "./cards";
import { costs } from "./costs";
import { ledger } from "./ledger";
import { memory } from "./memory";
import { merge } from "./merge";
import { models } from "./models";
import { projects } from "./projects";
import { records } from "./records";
import { review } from "./review";
import { shell } from "./shell";
import { tasks } from "./tasks";

/** Text between backticks is shown as code by `Prose`. */
export const english = {
  ...shell,
  ...call,
  ...cards,
  ...tasks,
  ...review,
  ...merge,
  ...callbacks,
  ...projects,
  ...records,
  ...ledger,
  ...memory,
  ...audit,
  ...models,
  ...costs,
};
