// A stand-in coding agent for tests. It speaks ACP version 1 and plays the steps in its argument, a JSON array:
//
//   {"write": PATH, "text": TEXT}   ask, then write the file
//   {"run": COMMAND}                ask, then run it. With "prints": true, report what it printed
//   {"unasked": COMMAND}            run it without asking, and report that it ran
//   {"impatient": COMMAND}          ask, and go on without waiting for the answer
//   {"time": COMMAND, "count": N}   ask N times, run nothing, and add the waits in milliseconds to waits.txt
//   {"poll": COMMAND, "ms": N}      ask, say something and wait, until the turn is cancelled
//   {"flood": TEXT}                 print it without end, as fast as it is read
//   {"say": TEXT}                   a message to the user
//   {"await": PATH}                 wait until that file exists, or the turn is cancelled
//   {"update": OBJECT}              any other session update
//   {"stop": REASON}                end the turn with that stop reason
//   {"exit": CODE}                  die
//
// "time" and "poll" number each request in a comment, so that they are not taken for a loop.
// A step with "when": TEXT is played for each prompt that holds that text, and the others for the first prompt.
// One with "unless": TEXT is left out of a prompt that holds that text.
// "{prompt}" in a written file is the prompt.
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

if (process.argv.includes("--version")) {
  console.log("scripted 1.2.3");
  process.exit(0);
}

const steps = JSON.parse(process.argv[2]);
const awaitingAnswer = new Map();
const sessionId = "scripted";
let root = process.cwd();
let calls = 0;
let prompts = 0;
let cancelled = false;

const emit = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const report = (update) => emit({ method: "session/update", params: { sessionId, update } });

async function useTool(description, ask, act) {
  const toolCall = { toolCallId: `tool-${++calls}`, status: "pending", ...description };
  report({ sessionUpdate: "tool_call", ...toolCall });
  let allowed = true;
  if (ask) {
    const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: `#${kind}` }));
    const answer = new Promise((answered) => awaitingAnswer.set(calls, answered));
    emit({ id: calls, method: "session/request_permission", params: { sessionId, toolCall, options } });
    allowed = (await answer)?.outcome?.optionId === "#allow_once";
  }
  const text = allowed && act();
  const content = text ? [{ type: "content", content: { type: "text", text } }] : undefined;
  report({ sessionUpdate: "tool_call_update", toolCallId: toolCall.toolCallId, status: allowed ? "completed" : "failed", content });
}

async function playTurn(prompt) {
  const first = ++prompts === 1;
  cancelled = false;
  for (const step of steps.filter(({ when }) => (when ? prompt.includes(when) : first))) {
    if (step.unless && prompt.includes(step.unless)) continue;
    const command = step.run ?? step.unasked;
    if (command) {
      const shell = () => spawnSync("sh", ["-c", command], { cwd: root, stdio: step.prints ? "pipe" : "ignore" }).stdout?.toString();
      await useTool({ kind: "execute", title: "Shell", rawInput: { command } }, "run" in step, shell);
    } else if (step.impatient) {
      void useTool({ kind: "execute", title: "Shell", rawInput: { command: step.impatient } }, true, () => {});
    } else if (step.time) {
      const waits = [];
      while (waits.length < step.count) {
        const asked = performance.now();
        await useTool({ kind: "execute", title: "Shell", rawInput: { command: `${step.time}\n# ${calls}` } }, true, () => {});
        waits.push(performance.now() - asked);
      }
      appendFileSync(resolve(root, "waits.txt"), `${waits.join("\n")}\n`);
    } else if (step.poll) {
      while (!cancelled) {
        await useTool({ kind: "execute", title: "Shell", rawInput: { command: `${step.poll}\n# ${calls}` } }, true, () => {});
        report({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Still looking." } });
        await sleep(step.ms);
      }
    } else if (step.flood) {
      for (const text = step.flood.repeat(1000); ; ) await new Promise((read) => process.stdout.write(text, read));
    } else if (step.write) {
      const path = resolve(root, step.write);
      await useTool({ kind: "edit", title: "Edit", locations: [{ path }] }, true, () => {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, step.text.replace("{prompt}", () => prompt));
      });
    } else if (step.say) {
      report({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: step.say } });
    } else if (step.await) {
      while (!cancelled && !existsSync(resolve(root, step.await))) await sleep(20);
    } else if (step.update) {
      report(step.update);
    } else if (step.stop) {
      return step.stop;
    } else {
      process.stdout.write("", () => process.exit(step.exit));
      await new Promise(() => {});
    }
    if (cancelled) return "cancelled";
  }
  return "end_turn";
}

createInterface({ input: process.stdin })
  .on("close", () => process.exit(0))
  .on("line", async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (method === undefined) {
      awaitingAnswer.get(id)?.(result);
    } else if (method === "initialize") {
      emit({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
    } else if (method === "session/new") {
      root = params.cwd;
      emit({ id, result: { sessionId } });
    } else if (method === "session/cancel") {
      cancelled = true;
    } else if (method === "session/prompt") {
      emit({ id, result: { stopReason: await playTurn(params.prompt.map(({ text }) => text).join("")) } });
    }
  });
