import type { Strings } from "..";
import type { Place } from "../../diff/patch";

const lineName = ({ side, line }: Place): string => `${side === "old" ? "已删除的" : ""}第 ${line} 行`;

export const review: Pick<
  Strings,
  | "briefing"
  | "changedSettings"
  | "testWarnings"
  | "criteria"
  | "decisions"
  | "checks"
  | "sections"
  | "proof"
  | "rounds"
  | "diff"
> = {
  briefing: {
    title: "简报",
    listen: "收听",
    listenTo: { sentence: "收听摘要", walkthrough: "收听详细讲解", decisions: "收听所做的决定" },
    more: "详细说说",
    less: "收起",
  },
  changedSettings: {
    title: "它修改了 Git、编辑器、代理或 CI 的设置",
    hint: "合并后，这些设置会在沙箱之外生效。请先读一遍。",
  },
  testWarnings: {
    title: "测试可能被削弱了",
    kinds: {
      file_deleted: () => "删除了一个测试文件",
      tests_removed: (tests) => `移除了 ${tests} 个测试`,
      tests_skipped: (tests) => `新跳过了 ${tests} 个测试`,
      assertions_removed: (assertions) => `移除了 ${assertions} 条断言`,
      assertions_changed: (assertions) => `修改了 ${assertions} 条断言`,
      fewer_tests_ran: (tests) => `运行的测试比改动前少 ${tests} 个`,
      too_long_to_read: () => "有一处测试改动太长，Wilco 没能读完",
    },
  },
  criteria: {
    standings: {
      not_met: "代理说这一条未满足",
      passed: "检查已通过",
      failed: "检查未通过",
      excused: "检查未通过，但已放行",
      claimed: "仅有代理的说法",
      unknown: "未知",
    },
    output: "检查的输出",
    changed: "改动：",
    claim: "代理的说法（未经核实）：",
    verdicts: { met: "已满足", not_met: "未满足", unsure: "不确定" },
    pointsTo: "它提到了",
    saysMore: (checks) => `这一条超出了检查（${checks.join("、")}）所能证明的范围。请根据改动自行判断。`,
    noEvidence: "这一条没有对应的检查，代理也没有说明。请根据改动自行判断。",
  },
  decisions: {
    title: "代理所做的决定",
    hint: "以下是代理的自述。推翻某个决定会发起修改请求。",
    reason: (reason) => `理由：${reason}`,
    noReason: "它没有给出理由。",
    overturn: "推翻",
    overturnNamed: (decision) => `推翻：${decision}`,
    request: (decision) => `推翻这个决定：“${decision}”。`,
  },
  checks: {
    counts: ({ passed, failed, skipped }) =>
      `${passed} 个通过${failed > 0 ? `，${failed} 个失败` : ""}${skipped > 0 ? `，${skipped} 个跳过` : ""}。`,
    noCount: "测试数量未知。",
    excuses: { as_before: "与之前一样未通过", waived: "未通过，你已豁免" },
    excused: ({ name, excuse, failing_tests: tests, hides_the_rest }) =>
      excuse === "waived"
        ? `检查“${name}”未通过，你已豁免它。`
        : `检查“${name}”中有 ${tests} 个测试失败，与改动前相同。${hides_the_rest ? "它后面的步骤可能没有运行。" : ""}`,
    newFailures: "新出现的失败",
    missing: "之前通过，这次没有运行",
    oldFailures: "之前就失败",
    waiveHint: (line) => `即使 \`${line}\` 未通过，你也可以验收。豁免会记入完工凭证。`,
    waive: "豁免这项检查",
    waiveNamed: (name) => `豁免这项检查：${name}`,
  },
  sections: {
    title: "章节",
    hint: "请逐节判定。全部接受后才能验收通过。",
    standings: { open: "等你判定", accepted: "已接受", refused: "待重写" },
    before: "改动前的内容",
    accept: "接受",
    refuse: "要求重写",
    noteLabel: "这一节需要怎么改？",
    saveNote: "保存意见",
    editNote: "编辑意见",
    note: (note) => `你的意见：${note}`,
    tally: (accepted, sections) => `共 ${sections} 节，已接受 ${accepted} 节`,
  },
  proof: {
    title: "完工凭证",
    hint: "由 Wilco 在完工时亲自记录。文件树与此不符，就会拒绝合并。",
    task: "任务",
    settled: "完工时间",
    base: "基准提交",
    commit: "已验证的提交",
    tree: "文件树",
    pack_digest: "决策包的摘要",
    verify_digest: "检查的摘要",
    excused: "未通过的检查",
    log_cursor: "日志位置",
  },
  rounds: {
    title: "你提出的修改",
    after: (round) => `第 ${round} 轮之后`,
    changedSince: (round) => `查看第 ${round} 轮之后的改动`,
  },
  diff: {
    title: "改动",
    soFar: "目前的改动",
    open: "查看改动",
    back: "返回任务",
    none: "没有已提交的改动。",
    noneYet: "还没有任何改动。",
    noneSince: (round) => `第 ${round} 轮之后没有任何改动。`,
    unreadable: "无法显示改动。",
    hint: "点击行号即可评论。",
    since: (round) => `第 ${round} 轮之后`,
    sideBySide: "并排显示",

    fileList: "改动的文件",
    toggleList: "文件列表",
    filter: "筛选文件",
    filtered: (shown, files) => `共 ${files} 个文件，筛选出 ${shown} 个。`,
    files: (files) => `${files} 个文件`,
    moreFiles: (files) => `另有 ${files} 个文件`,
    viewed: "已看",
    viewedOf: (viewed, files) => `已看 ${viewed} / ${files}`,
    changes: { added: "新增", modified: "修改", deleted: "删除", renamed: "重命名" },
    modes: { "100644": "普通文件", "100755": "可执行文件", "120000": "符号链接", "160000": "子模块" },
    generated: "自动生成",
    large: "改动较大",
    binary: "二进制文件，不予显示。",
    noLines: "没有改动任何行。",
    noNewline: "文件末尾没有换行符",
    cutShort: "这份差异很长，代理完成后即可查看全部内容。",
    showWhole: "显示整个文件",
    showHidden: (lines) => `显示隐藏的 ${lines} 行`,
    showAfter: (line) => `显示第 ${line} 行之后的更多内容`,
    showBefore: (line) => `显示第 ${line} 行之前的更多内容`,

    line: (place) => `位于${lineName(place)}`,
    commentOn: (place) => `评论${lineName(place)}`,
    commentLabel: (place) => `你对${lineName(place)}的评论`,
    addComment: "添加评论",
    removeComment: "删除",
    discardDraft: "放弃",
    comments: (comments) => `${comments} 条评论`,
    unsent: (comments) => `${comments} 条评论，将随“需要修改”一并发送`,
    notSent: "尚未发送",
    sentAfter: (round) => `第 ${round} 轮之后已发送`,
    outdated: "已过时",
    strays: "针对已不在改动中的文件",
    straysSince: (round) => `针对第 ${round} 轮之后没有改动的文件`,
    quoted: (path, quote, text) => `在 ${path} 的“${quote}”处：${text}`,

    keys: {
      title: "快捷键",
      nextFile: "下一个文件",
      previousFile: "上一个文件",
      nextChange: "下一处改动或评论",
      previousChange: "上一处改动或评论",
      comment: "评论这处改动",
      viewed: "把文件标为已看，并转到下一个",
      fold: "折叠或展开文件",
      filter: "筛选文件",
      sideBySide: "并排显示或单栏显示",
      since: "只看上一轮之后的改动",
      help: "本列表",
      lines: "在行号之间移动",
      save: "添加已输入的评论",
    },
  },
};
