import type { Binding, Bindings, FoundCli, FoundEndpoint, Inventory, ModelChoice, ModelsView } from "../wire";

export const MODEL_SLOTS = ["dialog", "thinking", "cheap", "evaluator"] as const;
export type ModelSlot = (typeof MODEL_SLOTS)[number];
export type Acknowledgement = Exclude<keyof Bindings, ModelSlot>;
export type Sources = Pick<Inventory, "clis" | "endpoints">;
export type Billing = "subscription" | "key" | "unknown" | "local";

export const isCli = (binding: Binding | null): boolean => binding !== null && binding.provider !== "api";

/** Where its login cannot be told without a call, the self-check tells. */
export const mayWork = ({ login }: FoundCli): boolean => login !== null && login !== "logged_out";

export function sourceOf(
  { provider, via }: Binding,
  { clis, endpoints }: Sources,
): FoundCli | FoundEndpoint | undefined {
  return provider === "api"
    ? endpoints.find(({ name }) => name === via)
    : clis.find(({ name }) => `${name}_cli` === provider);
}

/** A family named in the model's own name outranks its source's. Null if it cannot be told here. */
function familyOf(binding: Binding, sources: Sources): string | null {
  const words =
    binding.model
      ?.toLowerCase()
      .split("/")
      .at(-1)
      ?.split(/[^a-z]+/) ?? [];
  const known = [...sources.clis, ...sources.endpoints].map(({ family }) => family);
  return words.find((word) => known.includes(word)) ?? sourceOf(binding, sources)?.family ?? null;
}

/** What the user must give up for this evaluator to be armed. The daemon has the last word on families. */
export function acknowledgementsFor(models: Bindings, sources: Sources, current: ModelsView): Acknowledgement[] {
  const { evaluator } = models;
  if (!evaluator) return [];
  if (isCli(evaluator)) return ["evaluator_same_family_ack", "evaluator_isolation_ack"];
  const family = familyOf(evaluator, sources);
  const judged = [models.dialog, models.thinking].flatMap((binding) => (binding ? [familyOf(binding, sources)] : []));
  const differs = family !== null && judged.every((other) => other !== null && other !== family);
  const set = current.choice.models;
  const unchanged = set.evaluator?.via === evaluator.via && set.evaluator?.model === evaluator.model;
  const wasNeeded =
    set.evaluator_same_family_ack || current.slots.some(({ reason }) => reason === "same_family_blocked");
  return differs && !(unchanged && wasNeeded) ? [] : ["evaluator_same_family_ack"];
}

function billingOf(source: FoundCli | FoundEndpoint): Billing {
  if ("login" in source) return source.login === "subscription" || source.login === "key" ? source.login : "unknown";
  if (source.key !== null) return "key";
  return source.server === "ollama" || source.server === "llama_cpp" ? "local" : "unknown";
}

/** How each thing that a choice uses is paid for. */
export function billsOf({ models, dev }: ModelChoice, sources: Sources): { title: string; billing: Billing }[] {
  const used = MODEL_SLOTS.map((slot) => models[slot] && sourceOf(models[slot], sources));
  const agent = sources.clis.find(({ name }) => name === dev?.agent);
  return [...new Set([...used, agent])].flatMap((source) =>
    source ? [{ title: source.title, billing: billingOf(source) }] : [],
  );
}

/** The endpoints that these bindings need in the settings. */
export function endpointsFor(models: Bindings, { endpoints }: Sources): ModelChoice["endpoints"] {
  const used = endpoints.filter(({ name }) => MODEL_SLOTS.some((slot) => models[slot]?.via === name));
  return Object.fromEntries(
    used.map(({ name, base_url, key, family, server }) => [name, { base_url, key, family, server }]),
  );
}

/** One way to talk for each source, from the daemon's suggestions. The coding agent and the evaluator stay as they are. */
export function dialogChoices({ plans }: Inventory, current: ModelChoice): { title: string; choice: ModelChoice }[] {
  const single = plans.filter(({ kind }) => kind !== "mixed");
  // An API answers far sooner than a CLI.
  return single
    .toSorted((one, other) => Number(one.kind === "one_cli") - Number(other.kind === "one_cli"))
    .map(({ uses, choice: { models, endpoints } }) => ({
      title: uses.join(),
      choice: {
        ...current,
        endpoints,
        models: { ...current.models, dialog: models.dialog, thinking: current.models.thinking ?? models.thinking },
      },
    }));
}

export function tidied(binding: Binding | null): Binding | null {
  return (
    binding && {
      ...binding,
      model: binding.model?.trim() || undefined,
      reasoning: binding.reasoning?.trim() || undefined,
    }
  );
}

export const lacksModel = (binding: Binding | null): boolean => binding?.provider === "api" && !binding.model?.trim();

/** A look that left out the local servers keeps those that an earlier one found. */
export function withLocalFinds(now: Inventory, before: Inventory | undefined): Inventory {
  if (now.looked_locally || !before?.looked_locally) return now;
  const local = before.endpoints.filter(isLocalFind);
  return {
    ...now,
    looked_locally: true,
    endpoints: [...now.endpoints.filter(({ name }) => local.every((found) => found.name !== name)), ...local],
    plans: [...now.plans, ...before.plans.filter(({ kind }) => kind === "local")],
  };
}

export function isLocalFind({ key, server, models }: FoundEndpoint): boolean {
  return key === null && server !== null && models.length > 0;
}
