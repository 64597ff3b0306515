const NOTES_HZ = [659.3, 880];
const NOTE_GAP_S = 0.16;
const RING_S = 0.6;
const LOUDNESS = 0.2;

/** Two rising notes. */
export function chime(context: BaseAudioContext): void {
  NOTES_HZ.forEach((frequency, index) => {
    const start = context.currentTime + index * NOTE_GAP_S;
    const tone = new OscillatorNode(context, { frequency });
    const volume = new GainNode(context, { gain: 0 });
    volume.gain.setValueAtTime(0, start);
    volume.gain.linearRampToValueAtTime(LOUDNESS, start + 0.01);
    volume.gain.exponentialRampToValueAtTime(0.001, start + RING_S);
    tone.connect(volume).connect(context.destination);
    tone.start(start);
    tone.stop(start + RING_S);
  });
}
