import { expect, test } from "vitest";
import type { ServerMessage } from "../wire";
import {
  emptyConversation,
  onButtonAnswer,
  onMessage,
  onNewSocket,
  splitAtHeard,
  type WilcoEntry,
} from "./conversation";

const after = (...messages: ServerMessage[]) => messages.reduce(onMessage, emptyConversation);
const caption = (text: string, turn = 1) => ({ type: "transcript", turn, text, final: false }) as const;
const final = (text: string, turn = 1) => ({ type: "transcript", turn, text, final: true }) as const;
const reply = (text: string, utterance = 1) => ({ type: "reply", utterance, text }) as const;
const card: ServerMessage = {
  type: "card",
  id: "c",
  kind: "note",
  title: "Milk",
  text: "Milk",
  created_at: "",
  entries: [],
  session: "s",
  gathered: false,
  doubtful_date: false,
};

test("a caption replaces the one before it, and an empty one removes it", () => {
  expect(after(caption("No"), caption("Note this")).entries).toMatchObject([{ text: "", caption: "Note this" }]);
  expect(after(caption("No"), caption("")).entries).toEqual([]);
});

test("earlier exchanges fill an empty page, and are not repeated on a new socket", () => {
  const exchanges = [
    { said: "", heard: "Hello." },
    { said: "Status", heard: "Nothing is running." },
    { said: "Thanks", heard: "" },
  ];
  const earlier: ServerMessage = { type: "earlier", exchanges };
  const state = after(earlier, final("Hi"));
  expect(state.entries).toMatchObject([
    { kind: "wilco", text: "Hello." },
    { kind: "user", text: "Status" },
    { kind: "wilco", text: "Nothing is running." },
    { kind: "user", text: "Thanks" },
    { kind: "user", text: "Hi" },
  ]);
  expect(onMessage(onNewSocket(state), earlier).entries).toEqual(state.entries);
});

test("a reopened turn adds its words to the same bubble", () => {
  const { entries } = after(caption("Call"), final("Call Ann"), caption("on"), final("on Friday"), final("Hi", 2));
  expect(entries).toMatchObject([{ text: "Call Ann on Friday", caption: "" }, { text: "Hi" }]);
  expect(after(final("Call Ann"), caption("")).entries).toMatchObject([{ text: "Call Ann" }]);
});

test.each([
  ["Alpha.", " Bravo."],
  ["", "Alpha. Bravo."],
  ["Alpha. Bravo.", ""],
])("a flush at %j leaves %j unheard", (heard, unheard) => {
  const { entries } = after(reply("Alpha."), reply("Bravo."), { type: "flush", utterance: 1, heard });
  expect(splitAtHeard(entries[0] as WilcoEntry)).toEqual({ heard, unheard });
});

test("a new socket starts its numbers again, and drops cards and captions", () => {
  const before = after(final("One"), reply("Two"), caption("Thr", 2), card, { type: "floor", held: false });
  const state = [final("Four"), reply("Five")].reduce(onMessage, onNewSocket(before));
  expect(state.entries).toMatchObject([{ text: "One" }, { text: "Two" }, { text: "Four" }, { text: "Five" }]);
  expect(state).toMatchObject({ cards: [], hasFloor: true });
});

test("a card sent twice is shown once, and leaves its outcome when it closes", () => {
  expect(after(card, card).cards).toHaveLength(1);
  expect(after(card, { type: "card_closed", id: "c", outcome: "rejected", title: "As edited" })).toMatchObject({
    cards: [],
    entries: [{ kind: "outcome", outcome: "rejected" }],
  });
});

test("an outcome is worded as the card's buttons are", () => {
  const closed = (kind: object, outcome: "accepted" | "rejected" | "expired") =>
    after({ ...card, ...kind }, { type: "card_closed", id: "c", outcome, title: "" }).entries[0];
  const terminal = (what: string, only_in_the_terminal = false) => ({
    kind: "terminal",
    matter: { what },
    only_in_the_terminal,
  });
  expect([
    closed({ kind: "approval" }, "accepted"),
    closed({ kind: "ask" }, "rejected"),
    closed({ kind: "ask" }, "expired"),
    closed(terminal("permission"), "rejected"),
    closed(terminal("permission", true), "rejected"),
    closed(terminal("notice"), "rejected"),
    closed(terminal("finished"), "rejected"),
  ]).toMatchObject(
    ["allowed", "refused", "expired", "refused", "dismissed", "dismissed", "dismissed"].map((outcome) => ({ outcome })),
  );
});

test("words that a button answered are not struck out, but later ones can be", () => {
  const flush = (utterance: number) => ({ type: "flush", utterance, heard: "The" }) as const;
  const asked = after(reply("The plan"));
  const state = [flush(1), reply("The end", 2), flush(2)].reduce(onMessage, { ...asked, ...onButtonAnswer(asked) });
  expect(state.entries).toMatchObject([{ heard: null }, { heard: "The" }]);
});

test("a task has only its latest callback, and each ask its own", () => {
  const callback = (id: string, task: string | null) =>
    ({ type: "callback", id, task, reason: "failed", text: "", sound: "speech" }) as const;
  const { callbacks } = after(callback("1", "a"), callback("2", "b"), callback("3", "a"), callback("3", "a"));
  expect(callbacks.map(({ id }) => id)).toEqual(["2", "3"]);
  const asks = after(callback("1", null), callback("2", null), callback("1", null)).callbacks;
  expect(asks.map(({ id }) => id)).toEqual(["2", "1"]);
});

test("a countdown ends when it is stopped, when its card closes and with its socket", () => {
  const started = { type: "countdown", id: "c", ms: 5000 } as const;
  expect(after(card, started).countdown).toEqual({ id: "c", ms: 5000 });
  expect([
    after(card, started, { ...started, ms: null }).countdown,
    after(card, started, { type: "card_closed", id: "c", outcome: "accepted", title: "Milk" }).countdown,
    onNewSocket(after(card, started)).countdown,
  ]).toEqual([null, null, null]);
});

test("choices last until the user's next turn, and slow work until it ends or the socket does", () => {
  const choices: ServerMessage = { type: "choices", choices: ["Navy", "Sky"] };
  expect(after(choices, reply("Which?"), caption("na")).choices).toEqual(["Navy", "Sky"]);
  expect(after(choices, final("navy")).choices).toEqual([]);
  const drafting: ServerMessage = { type: "working", work: "drafting" };
  expect(after(drafting).working?.work).toBe("drafting");
  expect(after(drafting, { type: "working", work: null }).working).toBeNull();
  expect(onNewSocket(after(drafting)).working).toBeNull();
});

test("a hard forget, told or missed, leaves only what the server sends again", () => {
  const ready = (forgets: number): ServerMessage => ({ type: "ready", session: "s", audio: null, forgets });
  const left: ServerMessage = { type: "earlier", exchanges: [{ said: "[forgotten]", heard: "" }] };
  const talked = [
    ready(2),
    { type: "transcript", turn: 1, text: "The key is under the mat", final: true } as const,
  ].reduce(onMessage, emptyConversation);
  const shown = (...messages: ServerMessage[]) => messages.reduce(onMessage, onNewSocket(talked)).entries;
  expect(shown(ready(2), left)).toMatchObject([{ text: "The key is under the mat" }]);
  expect(shown(ready(3), left)).toMatchObject([{ text: "[forgotten]" }]);
  expect(shown(ready(2), { type: "forgotten", forgets: 3, records: [] }, left)).toMatchObject([
    { text: "[forgotten]" },
  ]);
});
