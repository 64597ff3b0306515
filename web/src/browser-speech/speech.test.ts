import { afterEach, expect, test, vi } from "vitest";
import { scriptBrowserSpeech } from "../../e2e/support/browser-speech";
import { BrowserSpeech, type SpeechView, type Wanted } from "./speech";

afterEach(() => vi.useRealTimers());

const CALLBACK = {
  type: "callback",
  id: "c",
  task: "t",
  reason: "approval",
  sound: "speech",
  text: "It wants to push. Allow?",
} as const;

function rig(first: Partial<Wanted> = {}) {
  vi.useFakeTimers();
  const browser = scriptBrowserSpeech();
  const view: Partial<SpeechView> = {};
  let wanted: Wanted = { aloud: true, listening: "handsFree", language: "en-US", callbacks: [] };
  const want = (change: Partial<Wanted>) => speech.want((wanted = { ...wanted, ...change }));
  const events = {
    show: (change: Partial<SpeechView>) => Object.assign(view, change),
    said: vi.fn(),
    drafted: vi.fn(),
    cut: vi.fn(),
    callbackHeard: vi.fn(),
    idle: vi.fn(() => want({ listening: "no" })),
    listeningFailed: vi.fn(() => want({ listening: "no" })),
    readingFailed: vi.fn(),
  };
  const speech = new BrowserSpeech(events);
  want(first);
  const piece = (utterance: number, text: string) => speech.receive({ type: "reply", utterance, text });
  const reply = (utterance: number, ...clauses: string[]) => {
    for (const text of clauses) piece(utterance, text);
    speech.receive({ type: "utterance_end", utterance });
  };
  const sayOnceHeard = (text: string) => {
    vi.advanceTimersByTime(300);
    browser.hear(text);
  };
  const spoken = () => browser.spoken.map(({ text }) => text);
  return { ...events, browser, speech, view, want, piece, reply, sayOnceHeard, spoken };
}

test("until it is wanted, it neither listens nor speaks", () => {
  const { browser, reply } = rig({ aloud: false, listening: "no", callbacks: [CALLBACK] });
  reply(1, "Hello.");
  vi.runAllTimers();
  expect([browser.sessions, browser.spoken]).toEqual([[], []]);
});

test("hands-free, an interim result is a caption and a final one is a turn", () => {
  const { browser, view, said } = rig({ language: "zh-CN" });
  browser.hear("今天", false);
  expect([view.caption, said.mock.calls]).toEqual(["今天", []]);
  browser.hear("今天有什么");
  expect([view.caption, said.mock.calls]).toEqual(["", [["今天有什么", false]]]);
  expect(browser.sessions).toMatchObject([{ running: false }, { running: true, lang: "zh-CN" }]);
});

test("it does not listen from a reply's first clause until after its last", () => {
  const { browser, speech, piece, sayOnceHeard, said, spoken } = rig();
  piece(1, "One.");
  expect(browser.listening()).toBe(false);
  browser.endClause();
  vi.advanceTimersByTime(5000);
  expect(browser.listening()).toBe(false);
  piece(1, "Two?");
  speech.receive({ type: "utterance_end", utterance: 1 });
  browser.endClause();
  expect(browser.listening()).toBe(false);
  sayOnceHeard("yes");
  expect([spoken(), said.mock.calls]).toEqual([["One.", "Two?"], [["yes", false]]]);
});

test("only replies and callbacks are spoken", () => {
  const { speech, spoken } = rig();
  speech.receive({ type: "card", id: "c", kind: "note", title: "secret", text: "secret", created_at: "" });
  speech.receive({ type: "transcript", turn: 1, text: "secret", final: true });
  speech.receive({ type: "error", code: "", message: "secret" });
  speech.receive({ type: "draft", text: "secret" });
  expect(spoken()).toEqual([]);
});

test("the voice follows the text's language, and a local one comes first", () => {
  const { browser, reply } = rig();
  reply(1, "Hello.", "你好，Wilco。");
  browser.endClause();
  expect(browser.spoken.map(({ voice }) => voice?.name)).toEqual(["local English", "Mandarin"]);
});

test.each<[string, (rigged: ReturnType<typeof rig>) => void]>([
  ["stopped", ({ speech }) => speech.hush()],
  ["flushed", ({ speech }) => speech.receive({ type: "flush", utterance: 1, heard: "" })],
  ["failed", ({ browser }) => browser.endClause("synthesis-failed")],
  ["never reported as ended", () => vi.advanceTimersByTime(20_000)],
  ["cut off by the connection", ({ speech }) => speech.disconnected()],
  ["silenced", ({ want }) => [false, true].forEach((aloud) => want({ aloud }))],
])("a yes after a reply that was %s is no consent, and after the next whole one it is", (_, interrupt) => {
  const rigged = rig();
  const { browser, reply, sayOnceHeard, said, cut } = rigged;
  reply(1, "A note.", "Shall I?");
  browser.endClause();
  interrupt(rigged);
  expect([browser.speaking(), cut.mock.calls]).toEqual([undefined, [[1, "A note."]]]);
  sayOnceHeard("yes");
  reply(2, "Shall I?");
  browser.endClause();
  sayOnceHeard("yes");
  expect(said.mock.calls.map(([, overSpeech]) => overSpeech)).toEqual([true, false]);
});

test("a reply that began unheard is not read from its middle", () => {
  const { want, piece, reply, sayOnceHeard, said, spoken } = rig({ aloud: false, listening: "no" });
  piece(1, "Delete it all.");
  want({ aloud: true, listening: "handsFree" });
  reply(1, "Shall I?");
  sayOnceHeard("yes");
  expect([spoken(), said.mock.calls]).toEqual([[], [["yes", true]]]);
});

test("a reply with no voice for its language counts as unheard", () => {
  const { browser, reply, sayOnceHeard, said, readingFailed, spoken } = rig();
  browser.voices = browser.voices.filter(({ lang }) => lang.startsWith("en"));
  reply(1, "记下吗？");
  sayOnceHeard("好");
  expect([spoken(), readingFailed.mock.calls, said.mock.calls]).toEqual([[], [["noVoice"]], [["好", true]]]);
});

test("a reply does not cut into the user's words, and they do not answer it", () => {
  const { browser, reply, said, spoken } = rig();
  browser.hear("ye", false);
  reply(1, "Shall I?");
  browser.hear("yes");
  expect([spoken(), said.mock.calls]).toEqual([[], [["yes", true]]]);
});

test.each([
  ["send", [["call Ann on Friday", false]], []],
  ["edit", [], [["call Ann on Friday"]]],
  ["cancel", [], []],
] as const)("a held turn spans sessions, and ends with %s", (action, sent, drafts) => {
  const { browser, speech, want, said, drafted } = rig({ listening: "held" });
  browser.hear("call Ann");
  browser.endSession();
  browser.hear("on", false);
  speech.endTurn(action);
  want({ listening: "no" });
  if (action !== "cancel") {
    expect(browser.sessions.at(-1)?.stopped).toBe(true);
    browser.hear("on Friday");
    browser.endSession();
  }
  expect([said.mock.calls, drafted.mock.calls, browser.listening()]).toEqual([sent, drafts, false]);
});

test.each<[string, (rigged: ReturnType<typeof rig>) => void]>([
  ["a network error", ({ browser }) => browser.endSession("network")],
  ["a lost microphone", ({ browser }) => browser.endSession("audio-capture")],
  ["a lost connection", ({ speech }) => speech.disconnected()],
  ["a session that never ends", ({ speech }) => speech.endTurn("send")],
])("words broken off by %s go to the input box", (_, breakOff) => {
  const rigged = rig();
  rigged.browser.hear("yes but", false);
  breakOff(rigged);
  vi.advanceTimersByTime(5000);
  expect([rigged.said.mock.calls, rigged.drafted.mock.calls]).toEqual([[], [["yes but"]]]);
});

test.each([
  ["not-allowed", "denied"],
  ["service-not-allowed", "refused"],
  ["language-not-supported", "language"],
])("%s is reported as %s and not tried again", (error, fault) => {
  const { browser, listeningFailed } = rig();
  browser.endSession(error);
  vi.runAllTimers();
  expect([listeningFailed.mock.calls, browser.sessions.length]).toEqual([[[fault]], 1]);
});

test.each([
  ["network", "network"],
  ["aborted", "stopping"],
  [undefined, "stopping"],
])("sessions that end at once with %s are retried ever more slowly, then reported as %s", (error, fault) => {
  const { browser, listeningFailed } = rig();
  const waits = Array.from({ length: 3 }, () => {
    const endedAt = Date.now();
    browser.endSession(error);
    vi.advanceTimersToNextTimer();
    return Date.now() - endedAt;
  });
  browser.endSession(error);
  expect([waits, listeningFailed.mock.calls, browser.listening()]).toEqual([[250, 500, 1000], [[fault]], false]);
});

test("silence restarts recognition, until 45 idle seconds end it", () => {
  const { browser, idle, listeningFailed } = rig();
  for (let session = 0; session < 5; session++) {
    vi.advanceTimersByTime(8000);
    browser.endSession("no-speech");
  }
  expect(browser.listening()).toBe(true);
  vi.advanceTimersByTime(5000);
  expect([idle.mock.calls.length, listeningFailed.mock.calls, browser.listening()]).toEqual([1, [], false]);
});

test("without recognition, that is reported and replies are still spoken", () => {
  const { want, reply, listeningFailed, spoken } = rig({ listening: "no" });
  Object.assign(globalThis, { webkitSpeechRecognition: undefined });
  want({ listening: "held" });
  reply(1, "Hello.");
  expect([listeningFailed.mock.calls, spoken()]).toEqual([[["unsupported"]], ["Hello."]]);
});

test("a callback waits out a question, and a yes to it cannot accept the earlier card", () => {
  const { browser, want, reply, sayOnceHeard, said, callbackHeard, spoken } = rig();
  reply(1, "Shall I?");
  want({ callbacks: [CALLBACK] });
  browser.endClause();
  vi.advanceTimersByTime(14_999);
  expect(spoken()).toEqual(["Shall I?"]);
  vi.advanceTimersByTime(1);
  browser.endClause();
  expect(callbackHeard).not.toHaveBeenCalled();
  browser.endClause();
  sayOnceHeard("yes");
  expect(spoken()).toEqual(["Shall I?", "It wants to push.", "Allow?"]);
  expect([callbackHeard.mock.calls, said.mock.calls]).toEqual([[["c"]], [["yes", true]]]);
});

test("a callback that was stopped is neither acknowledged nor repeated", () => {
  const { speech, callbackHeard, spoken } = rig({ callbacks: [CALLBACK] });
  speech.hush();
  vi.runAllTimers();
  expect([callbackHeard.mock.calls, spoken()]).toEqual([[], ["It wants to push."]]);
});

test.each(["none", "chime"] as const)(
  "a callback with the sound %s is not spoken until it comes as speech",
  (sound) => {
    const { want, spoken } = rig({ listening: "no", callbacks: [{ ...CALLBACK, sound }] });
    vi.runAllTimers();
    expect(spoken()).toEqual([]);
    want({ callbacks: [CALLBACK] });
    expect(spoken()).toEqual(["It wants to push."]);
  },
);

test("a callback that was heard is spoken again when the daemon calls again", () => {
  const { speech, browser, spoken } = rig({ listening: "no", callbacks: [CALLBACK] });
  browser.endClause();
  browser.endClause();
  vi.advanceTimersByTime(30 * 60_000);
  expect(spoken()).toHaveLength(2);
  speech.receive(CALLBACK);
  expect(spoken()).toEqual(["It wants to push.", "Allow?", "It wants to push."]);
});

test("after a hang-up, the answer that was still coming is not read, and the next one is", () => {
  const { speech, want, reply, spoken } = rig();
  want({ listening: "no" });
  speech.hangUp(true);
  reply(1, "Too late.");
  speech.receive({ type: "activity", activity: "idle" });
  reply(2, "Asked for.");
  expect(spoken()).toEqual(["Asked for."]);
});
