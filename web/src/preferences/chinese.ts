import type { SettingsForm, SpeechModels } from "../wire";

/** What choosing Chinese would download. The daemon changes only the models that the settings leave to it. */
export function bytesForChinese({ recognisers, voices }: SpeechModels, values: SettingsForm["values"]): number {
  const needed = [
    values["voice.asr_model"] === "auto" ? recognisers.find(({ name }) => name === "whisper-small") : undefined,
    // All of Kokoro's voices come in one download.
    values["voice.tts_voice"] === "auto" ? voices.find(({ name }) => name.startsWith("kokoro")) : undefined,
  ];
  return needed.reduce((bytes, model) => bytes + (model && !model.is_here ? model.download_bytes : 0), 0);
}
