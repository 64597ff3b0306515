import { expect, test, vi } from "vitest";
import { lastSequence, readBack, type AuditEntry } from "./chain";

function chainOf(length: number, kindOf = (sequence: number) => (sequence % 7 === 0 ? "rare" : "common")) {
  return vi.fn(async (from: number) =>
    Array.from({ length: Math.max(0, Math.min(100, length - from + 1)) }, (_, index) => from + index).map(
      (sequence) => ({ sequence, kind: kindOf(sequence) }) as AuditEntry,
    ),
  );
}

test.each([0, 1, 99, 100, 101, 199, 200, 201, 12_345, 1_000_000])("the end of %i entries is found", async (length) => {
  const read = chainOf(length);
  expect(await lastSequence(read)).toBe(length);
  expect(read.mock.calls.length).toBeLessThan(32);
});

test("an end that has hardly moved takes one read", async () => {
  const read = chainOf(5003);
  expect([await lastSequence(read, 5000), await lastSequence(read, 5003)]).toEqual([5003, 5003]);
  expect(read).toHaveBeenCalledTimes(2);
});

test.each(["", "rare"])("paging back gives each entry of kind '%s' once, newest first", async (kind) => {
  const read = chainOf(777);
  const seen: number[] = [];
  for (let newest = 777; newest > 0;) {
    const { entries, oldest } = await readBack(read, newest, kind);
    seen.push(...entries.map(({ sequence }) => sequence));
    newest = oldest - 1;
  }
  const all = Array.from({ length: 777 }, (_, index) => 777 - index);
  expect(seen).toEqual(all.filter((sequence) => kind === "" || sequence % 7 === 0));
});

test("a search for what is not there stops, and says how far it came", async () => {
  expect(await readBack(chainOf(5000), 5000, "absent")).toEqual({ entries: [], oldest: 4001, newest: 5000 });
});
