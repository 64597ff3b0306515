// A stand-in for Claude Code as one-shot reasoning supply. Its first argument is the URL of the test that plays it.
//
// As it starts, it posts {"started": true} to URL/started, and exits if the reply is false. For each prompt it posts to URL:
//
//   {"instructions": TEXT, "schema": OBJECT, "prompt": TEXT, "cwd": PATH, "files": [NAME], "env": OBJECT, "argv": [TEXT]}
//
// The prompt is as the cage sent it, with its lead. The reply says what to do:
//
//   {"answer": JSON, "model": NAME}   answer, as that model
//   {"tool": NAME}                    call that tool, and hang
//   {"limited": true}                 report a 429 that it means to retry, and hang
//
// Given no schema, it only lists its models.
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [url, ...argv] = process.argv.slice(2);
const flag = (name) => argv[argv.indexOf(name) + 1];
const emit = (event) => console.log(JSON.stringify(event));
const post = (to, body) =>
  fetch(to, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
const hang = () => new Promise(() => setInterval(() => {}, 60_000));

async function answer(prompt) {
  const instructions = readFileSync(flag("--system-prompt-file"), "utf8");
  const schema = JSON.parse(flag("--json-schema"));
  const seen = { instructions, schema, prompt, cwd: process.cwd(), files: readdirSync("."), env: process.env, argv };
  const reply = await (await post(url, seen)).json();
  const call = (name, input) =>
    emit({ type: "assistant", message: { model: reply.model, content: [{ type: "tool_use", name, input }] } });
  emit({ type: "system", subtype: "init", apiKeySource: "none" });
  if (reply.limited) {
    emit({ type: "system", subtype: "api_retry", attempt: 1, error_status: 429, error: "rate_limit" });
    await hang();
  } else if (reply.tool) {
    call(reply.tool, {});
    await hang();
  }
  call("StructuredOutput", reply.answer);
  const usage = { input_tokens: 100, output_tokens: 10 };
  emit({ type: "result", subtype: "success", is_error: false, structured_output: reply.answer, usage });
}

if (argv.includes("--version")) {
  console.log("2.1.358 (scripted)");
} else if (argv.join(" ") === "auth status") {
  emit({ loggedIn: true, authMethod: "claude.ai", subscriptionType: "max" });
} else if (!argv.includes("--json-schema")) {
  for await (const line of createInterface({ input: process.stdin })) {
    const models = ["claude-test", "claude-other"].map((value) => ({ value }));
    emit({ type: "control_response", response: { request_id: JSON.parse(line).request_id, response: { models } } });
  }
} else {
  if (!(await (await post(`${url}/started`, { started: true })).json())) process.exit(1);
  for await (const line of createInterface({ input: process.stdin })) {
    await answer(JSON.parse(line).message.content);
  }
}
