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

test("a checked socket stays if it answers, and is replaced at once if it is silent or down", () => {
  vi.useFakeTimers();
  const wire = { readyState: 1, onclose: vi.fn(), onmessage: vi.fn(), close: vi.fn(), send: vi.fn() };
  const open = vi.fn(function () {
    return wire;
  });
  vi.stubGlobal("WebSocket", Object.assign(open, { OPEN: 1 }));
  const closed = vi.fn();
  const socket = new CallSocket({ opened: vi.fn(), closed, message: vi.fn(), audio: vi.fn() });
  const countsAfter = (step: () => void) => {
    step();
    vi.runAllTimers();
    return { opened: open.mock.calls.length, closed: closed.mock.calls.length };
  };
  socket.connect("wss://wilco.local");
  socket.check();
  expect(wire.send).toHaveBeenCalledWith('{"type":"ping"}');
  expect(countsAfter(() => wire.onmessage({ data: '{"type":"pong"}' }))).toEqual({ opened: 1, closed: 0 });
  socket.check();
  expect(countsAfter(() => socket.check())).toEqual({ opened: 2, closed: 1 });
  wire.readyState = 3;
  wire.onclose();
  socket.check();
  expect([open.mock.calls.length, vi.getTimerCount()]).toEqual([3, 0]);
});
