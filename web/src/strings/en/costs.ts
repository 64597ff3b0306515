import { count } from "./count";

export const costs = {
  costs: {
    subtitle: "What each call to a model or a coding agent has cost.",
    previous: "Previous month",
    next: "Next month",
    month: "The month",
    kinds: { priced: "Priced", subscription: "Within your subscription", unknown: "No exact figure yet" },
    calls: (calls: number) => count(calls, "call"),
    none: "None",
    budget: "Budget",
    ofBudget: (spent: string, budget: string) => `${spent} of the ${budget} budget`,
    budgetUntouched: (budget: string) => `The budget is ${budget}. Only priced calls count against it.`,
    budgetUnknown: "This month's budget was not recorded.",
    cautious: (calls: number, input: string, output: string) =>
      `The figure for ${count(calls, "call")} is a cautious guess. A hosted model with no price counts at ${input} for a million tokens in, and ${output} for a million out.`,
    cautiousHint:
      "Give its real price under `[pricing]` in `config.toml`, which corrects the earlier calls too. A call in another currency also needs `usd_rate` under `[budget]`.",
    overBudget: "The budget is used up, so calls that could be billed are refused.",
    raiseBudget: "Raise it in Settings",
    unknownHint:
      "Calls with no exact figure may still be billed, and do not count against the budget. Give their model a price under `[pricing]` in `config.toml`.",
    estimated: (calls: number) => `For ${count(calls, "call")}, tokens were estimated from the length of the text.`,
    weeks: "Weekly report",
    weeksHint: "Whole weeks, Monday to Sunday. A subscription has no price, so its calls are counted.",
    weekCalls: (calls: number, within: number) => `${count(calls, "call")}, ${within} within a subscription`,
    byDay: "By day",
    chart: (kind: string, days: number, most: string) => `${kind}: on ${count(days, "day")}, at most ${most} in a day`,
    most: (most: string) => `at most ${most} in a day`,
    asTable: "The days as a table",
    day: "Day",
    tokens: "Tokens in / out",
    tables: {
      by_slot: { title: "By purpose", column: "Used for", none: "Other" },
      by_model: { title: "By model", column: "Model", none: "No model named" },
      by_project: { title: "By project", column: "Project", none: "No project" },
      by_task: { title: "By task", column: "Task", none: "No task" },
    },
    discarded: "Thrown away",
    discardedHint: "Answers that were not used, as when you spoke on. They are part of the figures above.",
    emptyTitle: "No calls in this month",
    emptyHint: "Start a task, or talk with a model connected, and what it uses appears here.",
  },
};
