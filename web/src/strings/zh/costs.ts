import type { Strings } from "..";

export const costs: Pick<Strings, "costs"> = {
  costs: {
    subtitle: "模型和代理的用量。没有价格的调用照样计数，绝不显示为免费。",
    previous: "上个月",
    next: "下个月",
    month: "当月",
    kinds: { priced: "已计价", subscription: "订阅额度内", unknown: "暂无确切数字" },
    calls: (calls) => `${calls} 次调用`,
    none: "无",
    budget: "预算",
    ofBudget: (spent, budget) => `已用 ${spent}，预算 ${budget}`,
    budgetUntouched: (budget) => `预算为 ${budget}，只有已计价的调用计入预算。`,
    budgetUnknown: "没有记录这个月的预算。",
    cautious: (calls, input, output) =>
      `有 ${calls} 次调用的金额是保守估计。没有价格的托管模型按每百万输入词元 ${input}、每百万输出词元 ${output} 计。`,
    cautiousHint:
      "在 `config.toml` 的 `[pricing]` 下填写实际价格，之前的调用也会随之更正。以其他货币计价的调用还需要 `[budget]` 下的 `usd_rate`。",
    overBudget: "预算已用完，可能计费的调用会被拒绝。",
    raiseBudget: "到设置中调高",
    unknownHint: "暂无确切数字的调用仍可能被计费，且不计入预算。可在 `config.toml` 的 `[pricing]` 下为其模型填写价格。",
    estimated: (calls) => `有 ${calls} 次调用的词元数是按文本长度估算的。`,
    weeks: "周报",
    weeksHint: "按整周统计，从周一到周日。订阅没有单价，因此只统计调用次数。",
    weekCalls: (calls: number, within: number) => `${calls} 次调用，其中 ${within} 次在订阅内`,
    byDay: "按天",
    chart: (kind, days, most) => `${kind}：共 ${days} 天，单日最多 ${most}`,
    most: (most) => `单日最多 ${most}`,
    asTable: "以表格查看每天",
    day: "日期",
    tokens: "词元（输入 / 输出）",
    tables: {
      by_slot: { title: "按用途", column: "用途", none: "其他" },
      by_model: { title: "按模型", column: "模型", none: "未注明模型" },
      by_project: { title: "按项目", column: "项目", none: "不属于项目" },
      by_task: { title: "按任务", column: "任务", none: "不属于任务" },
    },
    discarded: "被丢弃的调用",
    discardedHint: "没有用上的回答，例如你接着说话时。它们已包含在上面的数字中。",
    emptyTitle: "这个月没有调用",
    emptyHint: "每次调用模型或代理，结束时都会记在这里。",
  },
};
