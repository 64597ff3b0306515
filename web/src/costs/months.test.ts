import { expect, test } from "vitest";
import { addMonths, daysOf } from "./months";

test("months cross a year, and a leap February has its last day", () => {
  expect([addMonths("2027-01", -1), addMonths("2027-12", 1)]).toEqual(["2026-12", "2028-01"]);
  expect([daysOf("2027-02").at(-1), daysOf("2028-02").at(-1)]).toEqual(["2027-02-28", "2028-02-29"]);
});
