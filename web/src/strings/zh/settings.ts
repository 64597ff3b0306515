import type { Strings } from "..";

export const settings: Pick<Strings, "settings"> = {
  settings: {
    subtitle: "保存后立即生效。",
    browser: "这个浏览器",
    browserHint: "主题和页面语言，只保存在这个浏览器中。",
    recovery: {
      explained: "设置恢复有效之前，没有可用的模型，也不会启动任务。请修正文件，或在这里替换它。原文件会保留在旁边。",
      question:
        "要用默认设置替换 `config.toml` 吗？其中的模型、预算和其他选择都会重置。隐私设置会保留，密钥和数据也不受影响。",
      confirm: "替换设置",
      ways: { last_good: "恢复上次有效的设置", defaults: "从默认设置开始" },
    },
    rest: "其余设置请编辑",
    reset: (label) => `恢复默认：${label}`,
    willReset: "保存后恢复为默认值。",
    unsaved: (changes) => `${changes} 项更改尚未保存`,
    saved: "已保存并生效。",
    groups: { voice: "语音", callbacks: "回呼", budget: "预算", tasks: "任务限额", talk: "对话", privacy: "隐私" },
    fields: {
      "voice.language": {
        label: "口语语言",
        help: "语音识别按哪种语言来听。",
        options: { en: "英语", zh: "中文", auto: "自动判断" },
      },
      "voice.asr_model": {
        label: "识别模型",
        help: "whisper-tiny、whisper-base、whisper-small 或文件路径。越大越慢。",
      },
      "voice.tts_voice": {
        label: "Wilco 的声音",
        help: "Piper 声音的名称（如 zh_CN-huayan-medium）或文件路径，需要时会自动下载。",
      },
      "dnd.window": { label: "免打扰时段", help: "本地时间，如 23:00-08:00。留空表示不设。" },
      "callbacks.announce": {
        label: "回呼方式",
        help: "打开的页面如何提醒你。",
        options: { speech: "语音播报", chime: "提示音" },
      },
      "callbacks.desktop": { label: "桌面通知", help: "回呼无人应答或没有打开页面时发出。" },
      "budget.monthly": { label: "每月预算", help: "针对按 API 计费的调用。" },
      "budget.task_max_default": { label: "单个任务的费用上限", help: "项目或决策包另有设置时除外。" },
      "budget.currency": { label: "货币", help: "预算、上限和你填写的价格所用的货币。" },
      "budget.usd_rate": { label: "美元汇率", help: "使用其他货币时，用于换算代理报告的费用。" },
      "params.active_minutes": { label: "工作分钟数", help: "代理在一个任务上可以工作多久，不含等你的时间。" },
      "params.max_turns": { label: "轮数", help: "一个任务最多可用的提示和受裁定操作的次数。" },
      "params.parallel_tasks": { label: "同时运行的任务数", help: "其余任务排队等待。" },
      "params.interview_question_budget": { label: "访谈问题数", help: "针对一件事，Wilco 最多问几个问题。" },
      "memory.countdown_seconds": { label: "自动接受的秒数", help: "沉默这么久即接受播报的事项卡片。0 表示从不。" },
      "privacy.store_transcript": { label: "保留对话文字", help: "对话保存在本机的数据库中。" },
      "privacy.store_audio": { label: "保留录音", help: "每段语音保存为一个 WAV 文件。" },
      "privacy.audio_retention_days": { label: "录音保留天数", help: "0 表示一直保留，直到你删除。" },
      "params.backup_retention_days": { label: "备份保留天数", help: "每天备份一次。0 表示不备份。" },
    },
    push: {
      title: "推送到手机",
      hint: "通过 ntfy 发送，其服务器会收到脱敏后的回呼文字。这里存入的内容不会再显示。",
      set: "已设置",
      unset: "未设置",
      store: "存入",
      remove: "移除",
      keys: {
        NTFY_TOPIC: { label: "ntfy 主题", help: "一个较长的随机名称。请在 ntfy 应用中订阅它。" },
        NTFY_SERVER: { label: "ntfy 服务器", help: "你自己的服务器地址，用来代替公共服务器。" },
        NTFY_TOKEN: { label: "ntfy 令牌", help: "仅在服务器需要时填写。" },
      },
    },
  },
};
