import type { Strings } from "..";

export const merge: Pick<Strings, "merge" | "passkeys"> = {
  merge: {
    title: "合并",
    ways: {
      sign: { name: "签名并合并", hint: "用通行密钥授权 Wilco 合并" },
      keep: { name: "保留分支", hint: "用于发起拉取请求" },
      byHand: { name: "手动合并", hint: "在你的终端里操作" },
    },
    message: "提交说明",
    hooks: "你的钩子（在沙箱中运行）",
    noHooks: "无",
    gitSignature: "Git 自身的签名",
    gitSigns: (signs) => (signs ? "Git 会为提交签名" : "无"),
    sign: "签名并合并",
    signHint: "签名只能用一次，且只对这棵文件树有效。不会推送任何内容。",
    notSigned: "没有合并任何内容。",
    checkAgain: "重新检查",
    moved: (target) =>
      `这项工作通过验证后，\`${target}\` 又有了新提交。Wilco 会在你的工作目录之外整合两者并重新运行检查，再由你为结果签名。如有冲突，会交回代理处理。`,
    combine: "整合并验证",
    keep: "保留分支",
    keepHint: "分支想留多久就留多久，Wilco 从不推送。请自行推送：",
    keptHint: (target) => `请推送分支并发起拉取请求。等它合并、本地的 ${target} 也同步之后，再让 Wilco 核对。`,
    byHandHint: "运行这条命令，或按你习惯的方式合并或压缩提交，然后让 Wilco 核对目标分支。",
    merged: "我已合并",
  },
  passkeys: {
    subtitle: "合并需要通行密钥。它们只能在本机通过 localhost 使用。",
    firstHint: "你还没有通行密钥。请在终端运行 `wilco passkey code`，并输入它显示的验证码。",
    laterHint: "要再添加一个，先用已有的通行密钥确认，再创建新的。",
    code: "一次性验证码",
    name: "通行密钥名称",
    firstName: "这台电脑",
    add: "添加通行密钥",
    waiting: "正在等待通行密钥…",
    history: (added, used) => `添加于 ${added} · ${used ? `上次使用于 ${used}` : "从未使用"}`,
    remove: "移除",
    removeNamed: (name) => `移除 ${name}`,
    lost: "移除通行密钥同样需要通行密钥。如果全部丢失，请在终端运行 `wilco passkey reset`。",
    notConfirmed: "通行密钥验证已取消、超时或未能确认你的身份。请重试。",
    alreadyEnrolled: "这台设备上已经有你的通行密钥。请换一台设备或使用安全密钥。",
    promptFailed: (cause) =>
      `浏览器无法使用通行密钥（${cause}）。请在运行 Wilco 的电脑上执行 \`wilco open\`，在那里重试。`,
  },
};
