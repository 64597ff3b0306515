import { Track } from "./track";

export type PlaybackCommand =
  | { type: "open"; utterance: number; rate: number }
  | { type: "audio"; utterance: number; samples: Float32Array }
  | { type: "end" | "pause" | "resume" | "flush"; utterance: number }
  | { type: "latency"; seconds: number }
  | { type: "reset" };

export type Played = { utterance: number; ms: number };

const REPORT_EVERY_MS = 100;

/**
 * Plays utterances in the order in which they were opened, and says how much of each has left the speaker.
 * Its only clock is the samples that it renders, which a background tab does not throttle.
 */
export class PlaybackQueue {
  private tracks: Track[] = [];
  /** By utterance, since a pause can cross the last report of one that has already played out. */
  private readonly paused = new Set<number>();
  private clock = 0;
  private latency = 0;
  /** Positions that are rendered but still on their way through the output device. */
  private inFlight: (Played & { audibleAt: number })[] = [];
  private lastMark: Played | null = null;

  constructor(
    private readonly outputRate: number,
    private readonly report: (played: Played) => void,
  ) {}

  handle(command: PlaybackCommand): void {
    switch (command.type) {
      case "open":
        this.tracks.push(new Track(command.utterance, command.rate, this.outputRate));
        break;
      case "audio":
        this.find(command.utterance)?.append(command.samples);
        break;
      case "end": {
        const track = this.find(command.utterance);
        if (track) track.ended = true;
        break;
      }
      case "pause":
        this.paused.add(command.utterance);
        if (this.tracks[0]) this.mark(this.tracks[0], 1);
        break;
      case "resume":
        this.paused.delete(command.utterance);
        break;
      case "flush":
        this.tracks = this.tracks.filter((track) => track.utterance !== command.utterance);
        this.paused.delete(command.utterance);
        break;
      case "latency":
        this.latency = command.seconds * this.outputRate;
        break;
      case "reset":
        this.tracks = [];
        this.inFlight = [];
        this.lastMark = null;
        this.paused.clear();
        break;
    }
  }

  render(output: Float32Array): void {
    this.clock += output.length;
    const silenced = this.tracks.some(({ utterance }) => this.paused.has(utterance));
    let filled = 0;
    for (let track = this.tracks[0]; track && !silenced; track = this.tracks[0]) {
      filled = track.read(output, filled);
      this.mark(track, track.drained ? 1 : REPORT_EVERY_MS);
      if (!track.drained || !track.ended) break;
      this.tracks.shift();
    }
    output.fill(0, filled);
    for (let next = this.inFlight[0]; next && next.audibleAt <= this.clock; next = this.inFlight[0]) {
      this.inFlight.shift();
      this.report({ utterance: next.utterance, ms: next.ms });
    }
  }

  private find(utterance: number): Track | undefined {
    return this.tracks.find((track) => track.utterance === utterance);
  }

  private mark({ utterance, renderedMs: ms }: Track, leastProgressMs: number): void {
    const before = this.lastMark?.utterance === utterance ? this.lastMark.ms : 0;
    if (ms - before < leastProgressMs) return;
    this.lastMark = { utterance, ms };
    this.inFlight.push({ utterance, ms, audibleAt: this.clock + this.latency });
  }
}
