import { expect, test } from "vitest";
import { bytesForChinese } from "./chinese";

const model = (name: string, download_bytes: number, is_here: boolean) => ({
  name,
  download_bytes,
  is_here,
  is_fast_enough: true,
});
const speech = (hears: boolean, speaks: boolean) => ({
  recogniser: "whisper-base",
  voice: "en_US",
  offer: null,
  download: null,
  recognisers: [model("whisper-base", 1, true), model("whisper-small", 900, hears)],
  voices: [model("en_US", 2, false), model("kokoro-a", 300, speaks), model("kokoro-b", 300, speaks)],
});
const automatic = { "voice.asr_model": "auto", "voice.tts_voice": "auto" };

test("Chinese costs only the models that are missing and that the settings leave open", () => {
  expect([
    bytesForChinese(speech(false, false), automatic),
    bytesForChinese(speech(false, true), automatic),
    bytesForChinese(speech(true, true), automatic),
    bytesForChinese(speech(false, false), { ...automatic, "voice.asr_model": "whisper-base" }),
  ]).toEqual([1200, 900, 0, 300]);
});
