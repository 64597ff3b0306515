import { expect } from "@playwright/test";
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { LedgerRecord } from "../../src/wire";
import type { HomeNetwork } from "./network";

export const checkout = resolve(import.meta.dirname, "../../..");
const binary = process.env.WILCO_BIN ?? join(checkout, "target/debug/wilco");

const CLI_PROFILES = readFileSync(join(checkout, "daemon/agents/src/reasoning/clis.toml"), "utf8");
const CLI_TABLES = [...CLI_PROFILES.matchAll(/^\[(\w+)\]$/gm)].map(([, name]) => `[providers.cli.${name}]`);

const MODELS = process.env.WILCO_MODELS ?? join(homedir(), ".cache/wilco/models");
/** A daemon sees only these, since any other in the developer's folder would change what it picks and asks. */
const DEFAULT_MODELS = ["whisper-base", "en_US-ljspeech-medium", "granite-embedding-107m-multilingual"];

/** Choosing another language makes a daemon fetch its speech models. It asks here, and gets none. */
const emptyHub = createServer((_, response) => response.writeHead(404).end()).unref();
await once(emptyHub.listen(0, "127.0.0.1"), "listening");

/** The real binary, in a scratch home with an emptied environment. */
export class Daemon {
  readonly scratch = mkdtempSync(join(tmpdir(), "wilco-e2e-"));
  log = "";
  /** If it is set, the daemon runs there and not on this machine's network. */
  network?: HomeNetwork;
  private readonly home = join(this.scratch, "data");
  private readonly env = {
    PATH: `${this.scratch}/bin:/usr/bin:/bin`,
    HOME: this.scratch,
    WILCO_HOME: this.home,
    WILCO_MODELS: join(this.scratch, "default-models"),
    HF_ENDPOINT: `http://127.0.0.1:${(emptyHub.address() as AddressInfo).port}`,
    WILCO_CONSOLE_DIR: process.env.WILCO_CONSOLE_DIR,
  };
  private port = 0;
  private child?: ChildProcess;
  private readonly askers: ChildProcess[] = [];

  constructor() {
    mkdirSync(this.home, { mode: 0o700 });
    mkdirSync(this.env.WILCO_MODELS);
    for (const name of DEFAULT_MODELS) symlinkSync(resolve(MODELS, name), join(this.env.WILCO_MODELS, name));
    writeFileSync(join(this.scratch, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
    this.configure("");
  }

  get url() {
    return `http://localhost:${this.port}/`;
  }

  get token() {
    return readFileSync(join(this.home, "token"), "utf8").trim();
  }

  /** Leaves the daemon with no speech models, and with this address to fetch them from. */
  withoutModels(endpoint: string) {
    Object.assign(this.env, { WILCO_MODELS: join(this.scratch, "models"), HF_ENDPOINT: endpoint });
  }

  /** Where the look for local servers goes, instead of their usual ports. */
  withLocalServers(ports: { ollama: number; llamaCpp: number }) {
    Object.assign(this.env, { OLLAMA_HOST: `127.0.0.1:${ports.ollama}`, LLAMA_ARG_PORT: `${ports.llamaCpp}` });
  }

  /** There are no quiet hours and no countdown, so that neither the time of day nor a slow machine decides anything. */
  configure(toml: string, { callbacks = "", countdownSeconds = 0 } = {}) {
    // The inventory must never run a CLI that is installed on this machine.
    const absent = CLI_TABLES.filter((table) => !toml.includes(table)).map(
      (table) => `${table}\ncommand = ${JSON.stringify([join(this.scratch, "absent")])}\n`,
    );
    const calls = `[dnd]\nwindow = ""\n[callbacks]\ndesktop = false\n${callbacks}\n`;
    writeFileSync(
      join(this.home, "config.toml"),
      `${toml}\n${absent.join("")}${calls}[memory]\ncountdown_seconds = ${countdownSeconds}\n`,
    );
  }

  /** Puts a shell script on the PATH, in place of a program that needs a cloud service. */
  install(name: string, script: string) {
    mkdirSync(join(this.scratch, "bin"), { recursive: true });
    writeFileSync(join(this.scratch, "bin", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  setSecrets(lines: string) {
    writeFileSync(join(this.home, ".env"), lines, { mode: 0o600 });
  }

  setPolicy(toml: string) {
    writeFileSync(join(this.home, "policy.toml"), toml, { mode: 0o600 });
  }

  async start({ waitForVoice = true, lan = false } = {}) {
    const up = [binary, "up", "--no-open", "--port", `${this.port}`, ...(lan ? ["--lan"] : [])];
    const [program = "", ...words] = [...(this.network?.desktop.enter ?? []), ...up];
    const child = (this.child = spawn(program, words, { env: this.env }));
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (this.log += data));
    await once(child, "spawn");
    const voiceReady = async () => {
      if (!this.running) throw new Error(`wilco up exited:\n${this.log}`);
      // The first start takes any free port, and a restart the same one.
      this.port ||= Number(/listening on http:\/\/localhost:(\d+)/.exec(this.log)?.[1] ?? 0);
      if (this.port === 0) return null;
      await this.network?.relay(this.port);
      const response = await fetch(`http://127.0.0.1:${this.port}/readyz`).catch(() => null);
      return response?.json();
    };
    const voice_ready = waitForVoice || expect.any(Boolean);
    await expect.poll(voiceReady, { timeout: 90_000, intervals: [100] }).toMatchObject({ voice_ready });
  }

  async stop() {
    if (!this.child || !this.running) return;
    this.child.kill("SIGTERM");
    await once(this.child, "exit");
  }

  async remove() {
    for (const asker of this.askers) asker.kill();
    await this.stop();
    rmSync(this.scratch, { recursive: true, force: true });
  }

  send(path: string, body?: object, headers = {}) {
    return fetch(`http://127.0.0.1:${this.port}/v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  }

  async request<T>(path: string, body?: object) {
    const response = await this.send(path, body);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return (await response.json()) as T;
  }

  /** Adds one record, and returns its id. */
  async add(entry: object) {
    const [{ id }] = await this.request<[LedgerRecord]>("records", { entries: [entry] });
    return id;
  }

  /** Adds many records, oldest first, in parts as large as the daemon takes. */
  async addAll(entries: object[]) {
    for (let from = 0; from < entries.length; from += 50) {
      await this.request("records", { entries: entries.slice(from, from + 50) });
    }
  }

  /** Runs a `wilco` command as the user would. */
  command<T>(...words: string[]) {
    return JSON.parse(execFileSync(binary, [...words, "--json"], { env: this.env, encoding: "utf8" })) as T;
  }

  /** Asks as a script would, and gives the exit code once someone has answered. */
  async ask(...words: string[]) {
    const asker = spawn(binary, ["ask", "--wait", ...words], { env: this.env });
    this.askers.push(asker);
    for (const stream of [asker.stdout, asker.stderr]) stream.on("data", (data) => (this.log += data));
    const [code] = await once(asker, "exit");
    return code as number | null;
  }

  /** Runs Claude Code's hook on an event in the folder "shop", and gives what it printed. */
  async hook(event: string, fields: object) {
    const hook = spawn(binary, ["hook", "claude"], { env: this.env });
    this.askers.push(hook);
    const usual = { hook_event_name: event, session_id: "one", cwd: join(this.scratch, "shop") };
    hook.stdin.end(JSON.stringify({ ...usual, ...fields }));
    return (await hook.stdout.toArray()).join("");
  }

  /** Why each refused merge was refused, as audited. */
  async refusedMerges() {
    type Entry = { sequence: number; kind: string; body: { why?: string } };
    const entries: Entry[] = [];
    for (;;) {
      const more = await this.request<Entry[]>(`audit/tasks?from=${(entries.at(-1)?.sequence ?? 0) + 1}`);
      if (more.length === 0) return entries.filter(({ kind }) => kind === "merge_refused").map(({ body }) => body.why);
      entries.push(...more);
    }
  }

  /** Runs a shell line as the user would, in the scratch home. */
  shell(line: string) {
    return execFileSync("sh", ["-c", line], { cwd: this.scratch, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  repository(name: string, files: Record<string, string>) {
    const root = join(this.scratch, name);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    this.shell(`cd ${name} && git init -q -b main && git add . && git commit -q -m Start`);
    return root;
  }

  private get running() {
    return this.child?.pid !== undefined && this.child.exitCode === null && this.child.signalCode === null;
  }
}

/** Serves phones without listening or announcing on this machine's real network. */
export const LAN_ON_LOOPBACK = `[lan]\nlisten = "127.0.0.1"\nport = 0\n`;

export function scriptedAgent(steps: object[], name?: string) {
  const command = [process.execPath, join(checkout, "daemon/agents/tests/scripted-agent.mjs"), JSON.stringify(steps)];
  return `[${name ? `agents.${name}` : "models.dev"}]\nagent = "acp"\ncommand = ${JSON.stringify(command)}\n`;
}
