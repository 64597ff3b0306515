import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { checkout } from "./daemon";

/** It fits every slot's schema, since each ignores the others' members. */
const ANSWER = { reply: "Ready.", actions: [], result: "It is done", steps: [], ready: true, decisions: [] };

/** Returns the settings that put a scripted program in Claude Code's place. It does not answer while `stalls`. */
export async function scriptedClaude(stalls = () => false) {
  const answer = JSON.stringify({ answer: ANSWER, model: "claude-test" });
  const server = createServer((_, response) => stalls() || response.end(answer));
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const command = [process.execPath, join(checkout, "daemon/agents/tests/scripted-cli.mjs"), url];
  return `[providers.cli.claude]\ncommand = ${JSON.stringify(command)}\n`;
}
