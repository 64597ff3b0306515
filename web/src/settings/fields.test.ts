import { expect, test } from "vitest";
import { changesIn } from "./fields";

test.each([
  [" 12.5 ", 12.5],
  ["１２", 12],
  [".5", 0.5],
  ["  ", null],
  ["1,5", "1,5"],
  ["0x10", "0x10"],
  ["ten", "ten"],
])("an amount typed as %j is sent as %j, so that none is taken for another", (typed, sent) => {
  expect(changesIn({ "budget.monthly": typed }, { "budget.monthly": 50 })).toEqual({ "budget.monthly": sent });
});
