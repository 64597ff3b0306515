import { audit } from "./audit";
import { call } from "./call";
import { callbacks } from "./callbacks";
import { cards } from "./cards";
import { costs } from "./costs";
import { devices } from "./devices";
import { ledger } from "./ledger";
import { memory } from "./memory";
import { merge } from "./merge";
import { models } from "./models";
import { phone } from "./phone";
import { projects } from "./projects";
import { records } from "./records";
import { review } from "./review";
import { settings } from "./settings";
import { setup } from "./setup";
import { shell } from "./shell";
import { tasks } from "./tasks";
import { terminals } from "./terminals";

/** Text between backticks is shown as code by `Prose`. */
export const english = {
  ...shell,
  ...call,
  ...cards,
  ...tasks,
  ...terminals,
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
  ...devices,
  ...phone,
  ...settings,
  ...setup,
};
