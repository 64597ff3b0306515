import { expect, test } from "vitest";
import { toolUse } from "./wording";

test("a command that begins with a comment cannot pass for a file tool", () => {
  expect(toolUse({ action: '# Read "/etc/hosts"', editable: false })).toBe('Read "/etc/hosts"');
  expect(toolUse({ action: '# Read "notes.txt"\npython3 x.py', editable: true })).toBeNull();
});
