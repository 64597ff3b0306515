import { expect, test } from "vitest";
import { aimAt, rowsFor, slotsOf } from "./swipe";

/** The list then stands on y = 620. */
const after = (right: number, up: number, rows = 4) =>
  aimAt({ start: { x: 150, y: 730 }, buttonTop: 700, rows }, { x: 150 + right, y: 730 - up });

test("a resting thumb sends, and one that slides sideways or down cancels", () => {
  expect([after(0, 0), after(60, 20), after(-60, -60)]).toEqual(["send", "send", "send"]);
  expect([after(80, 0), after(-120, 90), after(0, -80)]).toEqual(["cancel", "cancel", "cancel"]);
});

test("the way up never cancels, straight or in an arc", () => {
  for (const lean of [0, 0.5, -0.9]) {
    for (let up = 0; up < 730; up++) expect(after(up * lean, up)).not.toBe("cancel");
  }
  expect([after(0, 40), after(0, 109)]).toEqual(["rising", "rising"]);
});

test("in the list only the height counts, and an overshoot stays on the top row", () => {
  const aims = [after(0, 110), after(200, 157), after(-140, 158), after(0, 700)];
  expect(aims).toEqual([{ row: 0 }, { row: 0 }, { row: 1 }, { row: 3 }]);
});

test("with nothing to choose from, every way out cancels", () => {
  expect([after(0, 60, 0), after(0, 150, 0), after(80, 0, 0)]).toEqual(["send", "cancel", "cancel"]);
});

test("the list is no longer than the options, the thumb's reach or the screen", () => {
  expect([rowsFor(0, 700), rowsFor(2, 700), rowsFor(40, 700), rowsFor(40, 280)]).toEqual([0, 2, 6, 4]);
});

test("every option of a long list can be reached, and the hidden ones are counted", () => {
  for (const rows of [3, 6]) {
    for (const options of [rows, rows + 1, 40]) {
      const reached = new Set<number>();
      for (let passed = 0; passed <= options - rows; passed++) {
        const slots = slotsOf(options, rows, passed);
        const steps = slots.flatMap((slot) => ("step" in slot ? slot.step : []));
        expect([steps.includes(-1), steps.includes(1)]).toEqual([passed > 0, passed < options - rows]);
        expect(slots.reduce((sum, slot) => sum + ("step" in slot ? slot.hidden : 1), 0)).toBe(options);
        for (const slot of slots) if ("option" in slot) reached.add(slot.option);
      }
      expect([...reached]).toEqual([...Array(options).keys()]);
    }
  }
});
