/** The queued audio of one utterance, read out at the output's rate. */
export class Track {
  ended = false;
  private readonly chunks: Float32Array[] = [];
  private offset = 0;
  private consumed = 0;
  private readonly recent: [number, number, number, number] = [0, 0, 0, 0];
  private phase = 1;

  constructor(
    readonly utterance: number,
    private readonly rate: number,
    private readonly outputRate: number,
  ) {}

  get drained(): boolean {
    return this.chunks.length === 0;
  }

  /** Rounded up, so that the last report is never short of the utterance's length. */
  get renderedMs(): number {
    return Math.ceil((this.consumed * 1000) / this.rate);
  }

  append(samples: Float32Array): void {
    if (samples.length > 0) this.chunks.push(samples);
  }

  /** Fills `output` from `start` for as long as there is audio, and returns the index it reached. */
  read(output: Float32Array, start: number): number {
    const step = this.rate / this.outputRate;
    for (let index = start; index < output.length; index++) {
      for (; this.phase >= 1; this.phase--) {
        if (!this.advance()) return index;
      }
      output[index] = step === 1 ? this.recent[3] : this.interpolate();
      this.phase += step;
    }
    return output.length;
  }

  private advance(): boolean {
    const chunk = this.chunks[0];
    if (!chunk) return false;
    const recent = this.recent;
    recent[0] = recent[1];
    recent[1] = recent[2];
    recent[2] = recent[3];
    recent[3] = chunk[this.offset++] ?? 0;
    this.consumed++;
    if (this.offset === chunk.length) {
      this.chunks.shift();
      this.offset = 0;
    }
    return true;
  }

  /** Catmull-Rom between the two middle samples: enough for speech, which has little near either Nyquist rate. */
  private interpolate(): number {
    const [a, b, c, d] = this.recent;
    const x = this.phase;
    return b + 0.5 * x * (c - a + x * (2 * a - 5 * b + 4 * c - d + x * (3 * (b - c) + d - a)));
  }
}
