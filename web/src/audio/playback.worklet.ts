import { PlaybackQueue, type PlaybackCommand, type Played } from "./playback-queue";

/** Each message names the reset that it follows, because utterance numbers start again on a new socket. */
export type ToPlayback = { epoch: number; command: PlaybackCommand };
export type FromPlayback = { epoch: number; played: Played };

class Playback extends AudioWorkletProcessor {
  private epoch = 0;
  private readonly queue = new PlaybackQueue(sampleRate, (played) => {
    this.port.postMessage({ epoch: this.epoch, played } satisfies FromPlayback);
  });

  constructor() {
    super();
    this.port.onmessage = ({ data }: MessageEvent<ToPlayback>) => {
      this.epoch = data.epoch;
      this.queue.handle(data.command);
    };
  }

  process(_inputs: Float32Array[][], outputs: Float32Array[][]): boolean {
    const output = outputs[0]?.[0];
    if (output) this.queue.render(output);
    return true;
  }
}

registerProcessor("playback", Playback);
