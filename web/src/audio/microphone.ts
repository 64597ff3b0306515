export type MicrophoneFault = "insecure" | "unsupported" | "denied" | "missing" | "busy" | "lost" | "unknown";
export type MicrophoneState = "closed" | "opening" | "open";

export type MicrophoneEvents = {
  changed: (state: MicrophoneState, stream: MediaStream | null) => void;
  failed: (fault: MicrophoneFault) => void;
};

const FAULTS: Partial<Record<string, MicrophoneFault>> = {
  NotAllowedError: "denied",
  SecurityError: "denied",
  NotFoundError: "missing",
  OverconstrainedError: "missing",
  NotReadableError: "busy",
  AbortError: "busy",
  NotSupportedError: "unsupported",
  TypeError: "unsupported",
};

function faultOf(error: unknown): MicrophoneFault {
  if (!isSecureContext) return "insecure";
  return (error instanceof Error && FAULTS[error.name]) || "unknown";
}

/** The system's microphone stands in for a chosen one that is unplugged. */
async function capture(device: string): Promise<MediaStream> {
  // Chromium takes a mere preference for no choice at all.
  const deviceId = device ? { exact: device } : undefined;
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1, echoCancellation: true, deviceId } });
  } catch (error) {
    if (device && faultOf(error) === "missing") return capture("");
    throw error;
  }
}

export class Microphone {
  stream: MediaStream | null = null;
  /** The latest request. One that `close` overtook must not leave the device open. */
  private request: symbol | null = null;

  constructor(private readonly events: MicrophoneEvents) {}

  async open(device = ""): Promise<void> {
    // A phone silences a track while it is locked or in a telephone call, and may never give it back.
    if (this.stream?.getTracks().some(({ readyState, muted }) => readyState === "ended" || muted)) this.close();
    if (this.request) return;
    const request = (this.request = Symbol());
    this.events.changed("opening", null);
    try {
      const stream = await capture(device);
      if (this.request !== request) return stream.getTracks().forEach((track) => track.stop());
      this.stream = stream;
      stream.getTracks().forEach((track) => (track.onended = () => this.fail("lost")));
      this.events.changed("open", stream);
    } catch (error) {
      if (this.request === request) this.fail(faultOf(error));
    }
  }

  close(): void {
    this.stream?.getTracks().forEach((track) => track.stop());
    this.stream = null;
    this.request = null;
    this.events.changed("closed", null);
  }

  private fail(fault: MicrophoneFault): void {
    this.close();
    this.events.failed(fault);
  }
}
