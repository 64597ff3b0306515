import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { useCall } from "../call/store";
import { t } from "../strings";
import { onPhone } from "../surface";
import { Failure } from "../ui/Notice";
import type { RecordBody } from "../wire";
import { describe } from "./changes";
import { ForgetButton } from "./Forget";
import { useNames, type Names } from "./hooks";
import { difference, titleOf } from "./kinds";

type LastChange = { batch: number; record: string; before: RecordBody | null; after: RecordBody; others: number };

async function lastChange(): Promise<LastChange | null> {
  const events = await api.undoable();
  // What a change brings along, such as waking its Focus item, is written first.
  const last = events.at(-1);
  if (!last?.body) return null;
  const before = (await api.history(last.record)).findLast(({ sequence }) => sequence < last.sequence)?.body ?? null;
  return { batch: last.batch, record: last.record, before, after: last.body, others: events.length - 1 };
}

function summary({ before, after, others }: LastChange, names: Names): string {
  if (!before) return t.undo.summary(t.undo.added, titleOf(after), others);
  const { title, ...rest }: Record<string, unknown> = difference(before, after);
  const phrases = [...(title ? [t.changes.reworded] : []), ...describe(rest, names)];
  return t.undo.summary(phrases.join(" · ") || t.undo.changed, titleOf(after), others);
}

/** The user's last change to the ledger or memory, however it was made, and a way to take it back. */
export function UndoBar(): ReactNode {
  const change = useQuery({ queryKey: ["undo"], queryFn: lastChange }).data;
  const forgets = useCall((state) => state.conversation.forgets);
  const undo = useWrite(async ({ batch, record, before }: LastChange) => {
    await api.undo({ batch });
    // No list shows a record whose adding was undone, but its words are stored until it is forgotten.
    return { removed: before ? null : record, forgets };
  });
  const names = useNames();
  const undone = !onPhone && undo.data?.forgets === forgets && undo.data.removed;
  if (!change && !undone) return null;
  const text = change ? summary(change, names) : t.undo.nothingLeft;
  return (
    <section className="undo panel" aria-label={t.undo.label}>
      <p className="muted small" title={text} aria-live="polite">
        {text}
      </p>
      {undone && <ForgetButton id={undone} label={t.forget.undone} compact />}
      {change && (
        <button
          className="compact"
          aria-disabled={undo.isPending}
          onClick={() => undo.isPending || undo.mutate(change)}
        >
          <Undo2 />
          {t.undo.action}
        </button>
      )}
      <Failure error={undo.error} />
    </section>
  );
}
