const FRAME_LENGTH = Math.round(sampleRate * 0.02);

/** Cuts the microphone's signal into frames of 20 ms. */
class Capture extends AudioWorkletProcessor {
  private readonly frame = new Float32Array(FRAME_LENGTH);
  private filled = 0;

  process(inputs: Float32Array[][]): boolean {
    const input = inputs[0]?.[0];
    if (!input) {
      this.filled = 0;
      return true;
    }
    for (const sample of input) {
      this.frame[this.filled++] = sample;
      if (this.filled === FRAME_LENGTH) {
        this.port.postMessage(this.frame);
        this.filled = 0;
      }
    }
    return true;
  }
}

registerProcessor("capture", Capture);

export {};
