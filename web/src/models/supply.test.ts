import { expect, test } from "vitest";
import type { Binding, Bindings, FoundCli, FoundEndpoint } from "../wire";
import { acknowledgementsFor, billsOf, dialogChoices } from "./supply";

const NONE: Bindings = {
  dialog: null,
  thinking: null,
  cheap: null,
  evaluator: null,
  evaluator_same_family_ack: false,
  evaluator_isolation_ack: false,
};
const choiceOf = (models: Partial<Bindings>) => ({ models: { ...NONE, ...models }, dev: null, endpoints: {} });
const api = (model: string): Binding => ({ provider: "api", via: "gateway", model });
const endpoint = (name: string, family: string | null): FoundEndpoint => ({
  name,
  title: name,
  family,
  ready: true,
  suggested: {},
  problem: null,
  models: [],
  base_url: "",
  key: "KEY",
  server: null,
});
const sources = (login: FoundCli["login"] = "subscription") => ({
  clis: [
    { name: "claude", title: "Claude Code", family: "claude", login, fix: null, tested_with: null, gaps: [], calls: 0 },
  ],
  endpoints: [endpoint("gateway", null), endpoint("openai", "gpt")],
});

test.each([
  [null, 0],
  [api("anthropic/claude-sonnet-5"), 0],
  [api("openai/gpt-5-mini"), 1],
  [api("mystery"), 1],
  [{ provider: "claude_cli" }, 2],
])("beside a GPT dialog model, the evaluator %j takes %i acknowledgements", (evaluator, count) => {
  const { models } = choiceOf({ dialog: api("gpt-5"), evaluator });
  expect(acknowledgementsFor(models, sources(), { slots: [], choice: choiceOf({}), run: null })).toHaveLength(count);
});

test("a model to talk with is offered for each source, the quick ones first, and takes nothing else over", () => {
  const cli = { provider: "claude_cli" };
  const onCli = { ...choiceOf({ dialog: cli, evaluator: cli }), dev: { agent: "claude", model: null } };
  const plans = [
    { kind: "mixed" as const, uses: ["gateway", "Claude Code"], choice: onCli },
    { kind: "one_cli" as const, uses: ["Claude Code"], choice: onCli },
    { kind: "one_key" as const, uses: ["gateway"], choice: choiceOf({ dialog: api("small"), thinking: api("big") }) },
  ];
  const dev = { agent: "codex", model: null };
  expect(dialogChoices({ ...sources(), plans, uncaged: [], looked_locally: false }, { ...choiceOf({}), dev })).toEqual([
    { title: "gateway", choice: { ...choiceOf({ dialog: api("small"), thinking: api("big") }), dev } },
    { title: "Claude Code", choice: { ...choiceOf({ dialog: cli }), dev } },
  ]);
});

test.each([
  ["subscription", "subscription"],
  ["key", "key"],
  ["unknown", "unknown"],
  ["logged_out", "unknown"],
] as const)("a CLI whose login is %s is billed as %s", (login, billing) => {
  expect(billsOf(choiceOf({ dialog: { provider: "claude_cli" } }), sources(login))).toEqual([
    { title: "Claude Code", billing },
  ]);
});
