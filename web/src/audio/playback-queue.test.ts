import { describe, expect, test } from "vitest";
import { PlaybackQueue, type Played } from "./playback-queue";

function rig(outputRate = 1000) {
  const reports: Played[] = [];
  const queue = new PlaybackQueue(outputRate, (played) => reports.push(played));
  return {
    queue,
    reports,
    say(utterance: number, samples: number[], rate = outputRate) {
      queue.handle({ type: "open", utterance, rate });
      queue.handle({ type: "audio", utterance, samples: Float32Array.from(samples) });
    },
    render(length: number, quanta = 1) {
      return Array.from({ length: quanta }, () => {
        const output = new Float32Array(length).fill(NaN);
        queue.render(output);
        return [...output];
      }).flat();
    },
  };
}

const ones = (length: number) => Array<number>(length).fill(1);

test("a later utterance waits until the one before it has ended", () => {
  const { queue, say, render } = rig();
  say(1, [1, 2]);
  say(2, [7, 8]);
  expect(render(4)).toEqual([1, 2, 0, 0]);
  queue.handle({ type: "audio", utterance: 1, samples: Float32Array.of(3) });
  queue.handle({ type: "end", utterance: 1 });
  expect(render(4)).toEqual([3, 7, 8, 0]);
});

test("pause is silent at once and reports, and resume goes on from the same sample", () => {
  const { queue, say, render, reports } = rig();
  say(1, [1, 2, 3, 4]);
  render(2);
  queue.handle({ type: "pause", utterance: 1 });
  expect(render(2)).toEqual([0, 0]);
  expect(reports).toEqual([{ utterance: 1, ms: 2 }]);
  queue.handle({ type: "resume", utterance: 1 });
  expect(render(2)).toEqual([3, 4]);
});

test("a pause for an utterance that has played out does not silence the next", () => {
  const { queue, say, render } = rig();
  say(1, [1]);
  queue.handle({ type: "end", utterance: 1 });
  render(2);
  queue.handle({ type: "pause", utterance: 1 });
  say(2, [5]);
  expect(render(2)).toEqual([5, 0]);
});

test("flush drops the queue and late audio, and the next utterance plays", () => {
  const { queue, say, render, reports } = rig();
  say(1, ones(10_000));
  render(10);
  queue.handle({ type: "pause", utterance: 1 });
  queue.handle({ type: "flush", utterance: 1 });
  queue.handle({ type: "audio", utterance: 1, samples: Float32Array.of(1) });
  say(2, [5]);
  expect(render(3)).toEqual([5, 0, 0]);
  expect(reports).toEqual([
    { utterance: 1, ms: 10 },
    { utterance: 2, ms: 1 },
  ]);
});

test("reports come every 100 ms, count no silence and end with the full length", () => {
  const { queue, say, render, reports } = rig();
  say(1, ones(235));
  render(10, 100);
  queue.handle({ type: "audio", utterance: 1, samples: Float32Array.from(ones(20)) });
  queue.handle({ type: "end", utterance: 1 });
  render(10, 100);
  expect(reports.map(({ ms }) => ms)).toEqual([100, 200, 235, 255]);
});

test("audio counts as played only after the output latency", () => {
  const { queue, say, render, reports } = rig();
  queue.handle({ type: "latency", seconds: 0.25 });
  say(1, ones(150));
  render(10, 34);
  expect(reports).toEqual([]);
  render(10);
  expect(reports.map(({ ms }) => ms)).toEqual([100]);
  render(10, 5);
  expect(reports.map(({ ms }) => ms)).toEqual([100, 150]);
});

test("a reset forgets audio, a pause and reports under way", () => {
  const { queue, say, render, reports } = rig();
  queue.handle({ type: "latency", seconds: 0.05 });
  say(1, ones(500));
  render(100);
  queue.handle({ type: "pause", utterance: 1 });
  queue.handle({ type: "reset" });
  say(1, [4]);
  expect(render(1, 100).filter(Boolean)).toEqual([4]);
  expect(reports).toEqual([{ utterance: 1, ms: 1 }]);
});

describe.each([16000, 22050, 44100, 48000])("a second of 440 Hz at %i Hz", (rate) => {
  test.each([16000, 44100, 48000])("keeps its length and pitch, without clicks, at %i Hz", (outputRate) => {
    const { queue, render, reports } = rig(outputRate);
    const wave = (seconds: number) => Math.sin(2 * Math.PI * 440 * seconds);
    const tone = Float32Array.from({ length: rate }, (_, index) => wave(index / rate));
    queue.handle({ type: "open", utterance: 1, rate });
    for (let at = 0; at < rate; at += 997) {
      queue.handle({ type: "audio", utterance: 1, samples: tone.slice(at, at + 997) });
    }
    const output = render(128, 400);
    const delay = rate === outputRate ? 0 : 2 / rate;
    const errors = output.map((sample, index) => Math.abs(sample - wave(index / outputRate - delay)));
    expect(Math.max(...errors.slice(12, outputRate))).toBeLessThan(0.001);
    expect(output.slice(outputRate + 1).some(Boolean)).toBe(false);
    expect(reports.at(-1)).toEqual({ utterance: 1, ms: 1000 });
  });
});
