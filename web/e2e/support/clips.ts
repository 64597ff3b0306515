import type { Page } from "@playwright/test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "./daemon";

const WAV_HEADER = 44;
/** The fake device starts its file before the page can capture, and the clips begin on their first sound. */
const LEAD_MS = 1500;

declare global {
  var clipInput: AudioNode;
}

const read = (clip: string) => readFileSync(join(checkout, "audio-fixtures", `${clip}.wav`));

/**
 * Has the page's next microphone carry `playClip` instead of the device. The device keeps a clock of its own and
 * filters its sound, so what it delivers varies from run to run. A clip in the page's own graph arrives whole.
 */
export async function bypassDevice(page: Page) {
  await page.evaluate(() => {
    AudioContext.prototype.createMediaStreamSource = function () {
      const silence = new ConstantSourceNode(this, { offset: 0 });
      silence.start();
      globalThis.clipInput = silence.connect(new GainNode(this));
      return clipInput as MediaStreamAudioSourceNode;
    };
  });
}

/** Starts a clip, and returns its length in milliseconds. */
export function playClip(page: Page, clip: string) {
  return page.evaluate(async (base64) => {
    const wav = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const buffer = await clipInput.context.decodeAudioData(wav.buffer);
    const source = new AudioBufferSourceNode(clipInput.context, { buffer });
    source.connect(clipInput);
    source.start();
    return buffer.duration * 1000;
  }, read(clip).toString("base64"));
}

/** Chromium reads the device's file each time the microphone opens. */
export function loadDevice(file: string, clip: string) {
  const wav = read(clip);
  const lead = Buffer.alloc((LEAD_MS * wav.readUInt32LE(28)) / 1000);
  const padded = Buffer.concat([wav.subarray(0, WAV_HEADER), lead, wav.subarray(WAV_HEADER)]);
  padded.writeUInt32LE(padded.length - 8, 4);
  padded.writeUInt32LE(padded.length - WAV_HEADER, WAV_HEADER - 4);
  writeFileSync(file, padded);
}
