import { afterEach, expect, test, vi } from "vitest";
import { CallSocket } from "./socket";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

test("the wait before reconnecting doubles to a limit, and starts again once the server has spoken", () => {
  vi.useFakeTimers();
  const wire = { onclose: vi.fn(), onmessage: vi.fn(), close: vi.fn() };
  vi.stubGlobal("WebSocket", function () {
    return wire;
  });
  const socket = new CallSocket({ opened: vi.fn(), closed: vi.fn(), message: vi.fn(), audio: vi.fn() });
  socket.connect("ws://localhost");
  const waitAfterDrop = () => {
    const droppedAt = Date.now();
    wire.onclose();
    vi.advanceTimersToNextTimer();
    return Date.now() - droppedAt;
  };
  expect(Array.from({ length: 7 }, waitAfterDrop)).toEqual([250, 500, 1000, 2000, 4000, 5000, 5000]);
  wire.onmessage({ data: '{"type":"changed"}' });
  expect(waitAfterDrop()).toBe(250);
  wire.onclose();
  socket.disconnect();
  expect(vi.getTimerCount()).toBe(0);
});
