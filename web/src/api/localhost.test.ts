import { expect, test } from "vitest";
import { onLocalhost } from "./localhost";

test.each([
  ["http://127.0.0.1:7000/#/tasks/a/briefing", null, "http://localhost:7000/#/tasks/a/briefing"],
  ["http://[::1]:7000/#token=new", "old", "http://localhost:7000/#token=new"],
  ["http://127.0.0.1:7000/#/calls", "old", "http://localhost:7000/#spare=old&route=%23%2Fcalls"],
  ["http://localhost:7000/#/", "old", null],
  ["http://127.0.0.1.example.org:7000/", "old", null],
  ["https://127.0.0.1:7001/", "old", null],
])("%s with the stored token %s moves to %s", (address, stored, moved) => {
  expect(onLocalhost(address, stored)).toBe(moved);
});
