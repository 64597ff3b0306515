import { expect, type Page } from "@playwright/test";
import type { AudioFormat, ClientMessage, ServerMessage } from "../../src/wire";

const OPUS_PACKET_MS = 20;

type Utterance = { text: string; audioMs: number; ended: boolean; played: number[] };

/** A record of what crosses the page's latest call socket. */
export class Traffic {
  sent: ClientMessage[] = [];
  received: ServerMessage[] = [];
  utterances = new Map<number, Utterance>();
  format: AudioFormat | null = null;
  microphoneMs = 0;
  sockets = 0;
  readonly log: string[] = [];

  constructor(page: Page) {
    page.on("websocket", (socket) => {
      this.sockets++;
      this.sent = [];
      this.received = [];
      this.utterances = new Map();
      socket.on("framesent", ({ payload }) => this.fromPage(payload));
      socket.on("framereceived", ({ payload }) => this.fromServer(payload));
    });
  }

  utterance(number: number) {
    const utterance = this.utterances.get(number) ?? { text: "", audioMs: 0, ended: false, played: [] };
    this.utterances.set(number, utterance);
    return utterance;
  }

  saying(words: RegExp) {
    return [...this.utterances.values()].findLast(({ text }) => words.test(text));
  }

  /** Waits until the page has reported the whole of the utterance with these words as played. */
  async heard(words: RegExp) {
    const unplayedMs = () => {
      const utterance = this.saying(words);
      return utterance?.ended && utterance.audioMs > 0 ? utterance.audioMs - (utterance.played.at(-1) ?? 0) : Infinity;
    };
    await expect.poll(unplayedMs, { message: `hearing ${words}`, intervals: [50] }).toBeLessThan(0.001);
    return this.saying(words) as Utterance;
  }

  private duration(bytes: number) {
    return this.format?.codec === "pcm16" ? (bytes * 500) / this.format.rate : OPUS_PACKET_MS;
  }

  private fromPage(payload: string | Buffer) {
    if (typeof payload !== "string") {
      this.microphoneMs += this.duration(payload.length);
      return;
    }
    const message: ClientMessage = JSON.parse(payload);
    this.log.push(`> ${payload}`);
    this.sent.push(message);
    if (message.type === "hello" && message.audio) this.format = message.audio;
    if (message.type === "played") this.utterance(message.utterance).played.push(message.ms);
  }

  private fromServer(payload: string | Buffer) {
    if (typeof payload !== "string") {
      this.utterance(payload.readUInt32BE()).audioMs += this.duration(payload.length - 4);
      return;
    }
    const message: ServerMessage = JSON.parse(payload);
    this.log.push(`< ${payload}`);
    this.received.push(message);
    if (message.type === "reply") this.utterance(message.utterance).text += `${message.text} `;
    if (message.type === "utterance_end") this.utterance(message.utterance).ended = true;
  }
}
