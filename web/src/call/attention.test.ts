import { expect, test } from "vitest";
import { isPresent } from "./attention";

const IDLE = { handsFree: false, muted: false, hungUp: false };

test.each([
  [{}, false, true],
  [{}, true, false],
  [{ hungUp: true }, false, false],
  [{ handsFree: true }, true, true],
  [{ handsFree: true, muted: true }, false, false],
])("with %j and a page whose `hidden` is %s, presence is %s", (state, hidden, present) => {
  expect(isPresent({ ...IDLE, ...state }, hidden)).toBe(present);
});
