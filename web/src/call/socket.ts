import type { ClientMessage, ServerMessage } from "../wire";

export type SocketEvents = {
  opened: () => void;
  closed: () => void;
  message: (message: ServerMessage) => void;
  audio: (frame: ArrayBuffer) => void;
};

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
const PONG_LIMIT_MS = 4000;
/** Beyond this backlog microphone audio is dropped: it would arrive too late to be answered. */
const MOST_BUFFERED_BYTES = 512 * 1024;

/** The call socket, opened again for as long as it is wanted. */
export class CallSocket {
  private socket: WebSocket | null = null;
  private retry: ReturnType<typeof setTimeout> | undefined;
  private pongLimit: ReturnType<typeof setTimeout> | undefined;
  private failures = 0;
  private url = "";

  constructor(private readonly events: SocketEvents) {}

  get isOpen(): boolean {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  connect(url: string): void {
    this.disconnect();
    this.url = url;
    const socket = (this.socket = new WebSocket(url));
    socket.binaryType = "arraybuffer";
    socket.onopen = this.events.opened;
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      this.failures = 0;
      if (typeof data !== "string") return this.events.audio(data);
      const message = JSON.parse(data) as ServerMessage;
      if (message.type === "pong") this.stopAwaitingPong();
      else this.events.message(message);
    };
    socket.onclose = () => {
      this.stopAwaitingPong();
      const delay = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.failures++);
      this.retry = setTimeout(() => this.connect(url), delay);
      this.events.closed();
    };
  }

  /** A socket can look open long after its network has gone. One that is down, or does not answer, is replaced at once. */
  check(): void {
    if (!this.send({ type: "ping" })) return this.connect(this.url);
    this.pongLimit ??= setTimeout(() => {
      this.connect(this.url);
      this.events.closed();
    }, PONG_LIMIT_MS);
  }

  disconnect(): void {
    this.stopAwaitingPong();
    clearTimeout(this.retry);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }

  /** False if the socket is down. */
  send(message: ClientMessage): boolean {
    if (this.isOpen) this.socket?.send(JSON.stringify(message));
    return this.isOpen;
  }

  sendAudio(packet: ArrayBuffer): void {
    if (this.socket && this.isOpen && this.socket.bufferedAmount < MOST_BUFFERED_BYTES) this.socket.send(packet);
  }

  private stopAwaitingPong(): void {
    clearTimeout(this.pongLimit);
    this.pongLimit = undefined;
  }
}
