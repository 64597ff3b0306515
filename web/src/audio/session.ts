import type { MicrophoneState } from "./microphone";

/** Without this, an iPhone's silent switch mutes replies whenever the microphone is closed. */
export function declareAudioSession(microphone: MicrophoneState): void {
  const { audioSession } = navigator as { audioSession?: { type: string } };
  if (audioSession) audioSession.type = microphone === "closed" ? "playback" : "play-and-record";
}
