// A tab keeps only the id of its conversation. The words stay with the daemon, which sends them again on a reload.

import { forget, recall, remember } from "../storage";

/** Long enough for the page before a reload to let go of its lock. */
const HANDOVER_MS = 1000;

let session: string | undefined;
let release = (): void => {};

/** Holds the session's lock until `release`, or until the page is gone. False if another tab has it. */
function hold(id: string): Promise<boolean> {
  // A page on plain HTTP has no locks.
  if (!isSecureContext) return Promise.resolve(true);
  return new Promise((resolve) => {
    const keep = (): Promise<void> => {
      resolve(true);
      return new Promise((done) => (release = done));
    };
    navigator.locks
      .request(`wilco.session.${id}`, { signal: AbortSignal.timeout(HANDOVER_MS) }, keep)
      .catch(() => resolve(false));
  });
}

export const currentSession = (): string | undefined => session;

/** A duplicated tab inherits the id, but begins afresh: two tabs in one session would overwrite each other's turns. */
export async function resumeSession(): Promise<void> {
  const stored = recall("sessionStorage", "session");
  if (stored && (await hold(stored))) session = stored;
}

export function keepSession(id: string): void {
  if (id === session) return;
  dropSession();
  session = id;
  remember("sessionStorage", "session", id);
  void hold(id);
}

export function dropSession(): void {
  release();
  session = undefined;
  forget("sessionStorage", "session");
}
