import { afterEach, expect, test, vi } from "vitest";
import { Microphone } from "./microphone";

afterEach(() => vi.unstubAllGlobals());

function rig(getUserMedia?: () => Promise<unknown>, secure = true) {
  vi.stubGlobal("isSecureContext", secure);
  vi.stubGlobal("navigator", { mediaDevices: getUserMedia && { getUserMedia } });
  const events = { changed: vi.fn(), failed: vi.fn() };
  return { microphone: new Microphone(events), ...events };
}

function device() {
  const track = { stop: vi.fn(), onended: vi.fn() };
  return { track, grant: async () => ({ getTracks: () => [track] }) };
}

test.each([
  ["NotAllowedError", "denied"],
  ["NotFoundError", "missing"],
  ["NotReadableError", "busy"],
  ["InvalidStateError", "unknown"],
])("%s is reported as %s", async (name, fault) => {
  const { microphone, failed, changed } = rig(() => Promise.reject(new DOMException("", name)));
  await microphone.open();
  expect(failed.mock.calls).toEqual([[fault]]);
  expect(changed).toHaveBeenLastCalledWith("closed", null);
});

test.each([
  [false, "insecure"],
  [true, "unsupported"],
])("with no media devices and a secure context of %s, the fault is %s", async (secure, fault) => {
  const { microphone, failed } = rig(undefined, secure);
  await microphone.open();
  expect(failed.mock.calls).toEqual([[fault]]);
});

test("closing stops the device, also when it is granted only afterwards", async () => {
  const { track, grant } = device();
  const { microphone } = rig(grant);
  await microphone.open();
  microphone.close();
  expect(track.stop).toHaveBeenCalledTimes(1);
  const opening = microphone.open();
  microphone.close();
  await opening;
  expect(track.stop).toHaveBeenCalledTimes(2);
  expect(microphone.stream).toBeNull();
});

test("an unplugged microphone is reported", async () => {
  const { track, grant } = device();
  const { microphone, failed } = rig(grant);
  await microphone.open();
  track.onended();
  expect(failed.mock.calls).toEqual([["lost"]]);
});

test("the system's microphone stands in for a chosen one that is gone", async () => {
  const getUserMedia = vi.fn(device().grant).mockRejectedValueOnce(new DOMException("", "OverconstrainedError"));
  const { microphone, failed } = rig(getUserMedia);
  await microphone.open("headset");
  expect(getUserMedia.mock.calls).toMatchObject([
    [{ audio: { deviceId: { exact: "headset" } } }],
    [{ audio: { deviceId: undefined } }],
  ]);
  expect(microphone.stream).not.toBeNull();
  expect(failed).not.toHaveBeenCalled();
});

test.each([
  [{ readyState: "live", muted: false }, 1],
  [{ readyState: "live", muted: true }, 2],
  [{ readyState: "ended", muted: false }, 2],
])("opening again with a track that is %j asks for the device %i times in all", async (state, times) => {
  const { track, grant } = device();
  const getUserMedia = vi.fn(grant);
  const { microphone } = rig(getUserMedia);
  await microphone.open();
  Object.assign(track, state);
  await microphone.open();
  expect(getUserMedia).toHaveBeenCalledTimes(times);
});
