export type Samples = Float32Array<ArrayBuffer>;

export function toPcm16(samples: Samples): ArrayBuffer {
  const view = new DataView(new ArrayBuffer(samples.length * 2));
  samples.forEach((sample, index) => {
    view.setInt16(index * 2, Math.max(-32768, Math.min(32767, Math.round(sample * 32768))), true);
  });
  return view.buffer;
}

export function fromPcm16(bytes: Uint8Array): Samples {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return Float32Array.from({ length: bytes.length >> 1 }, (_, index) => view.getInt16(index * 2, true) / 32768);
}

/** Loudness for the meter: 0 at -60 dBFS and below, 1 at -10 dBFS and above. */
export function loudness(samples: Samples): number {
  const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / Math.max(1, samples.length);
  return Math.max(0, Math.min(1, (10 * Math.log10(power) + 60) / 50));
}
