export type Scope = "tasks" | "ledger";

export type AuditEntry = {
  sequence: number;
  kind: string;
  recorded_at: string;
  connection_id: string;
  principal: { kind: string; id: string };
  body: Record<string, unknown>;
  entry_hash: string;
};

/** Gives up to `BATCH` entries from this sequence number on. The numbers start at 1 and have no gaps. */
export type Read = (from: number) => Promise<AuditEntry[]>;
/** Newest first. `oldest` is the lowest number that was looked at. */
export type Stretch = { entries: AuditEntry[]; oldest: number; newest: number };

const BATCH = 100;
const STRETCH = 50;
/** A rare kind must not have the whole chain read at one go. */
const MOST_READS = 10;

/** The last sequence number, or 0. The daemon reads only forwards, so this doubles its stride and then halves it. */
export async function lastSequence(read: Read, known = 0): Promise<number> {
  let [present, absent] = [known, Infinity];
  for (let stride = 1; absent - present > 1; stride = Math.max(BATCH, stride * 2)) {
    const from = absent === Infinity ? present + stride : Math.floor((present + absent) / 2);
    const entries = await read(from);
    const last = entries.at(-1)?.sequence;
    if (last === undefined) absent = from;
    else if (entries.length < BATCH) return last;
    else present = last;
  }
  return present;
}

/** The entries of a kind, or of any if it is empty, going back from `newest`. */
export async function readBack(read: Read, newest: number, kind: string): Promise<Stretch> {
  const entries: AuditEntry[] = [];
  let oldest = newest + 1;
  for (let reads = 0; oldest > 1 && reads < MOST_READS && entries.length < STRETCH; reads++) {
    const from = Math.max(1, oldest - BATCH);
    for (const entry of (await read(from)).toReversed()) {
      if (entry.sequence >= oldest || entries.length === STRETCH) continue;
      oldest = entry.sequence;
      if (kind === "" || entry.kind === kind) entries.push(entry);
    }
  }
  return { entries, oldest, newest };
}
