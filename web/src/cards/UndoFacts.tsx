import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { describe } from "../records/changes";
import { useNames } from "../records/hooks";
import { difference, titleOf } from "../records/kinds";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import type { RecordBody } from "../wire";
import { Bullets } from "./BriefFacts";

/** `before` is null for a record that the change added. */
type Step = { before: RecordBody | null; after: RecordBody };

/** Empty once another change has come since, which leaves this one out of reach. */
async function stepsOf(batch: number | null): Promise<Step[]> {
  const events = (await api.undoable()).filter((event) => event.batch === batch);
  const steps = events.map(async ({ record, sequence, body: after }) => {
    const before = (await api.history(record)).findLast((event) => event.sequence < sequence)?.body ?? null;
    return after ? [{ before, after }] : [];
  });
  return (await Promise.all(steps)).flat();
}

/** What a yes would take back, record by record. */
export function UndoFacts({ batch }: { batch: number | null }): ReactNode {
  const { data: steps, error } = useQuery({ queryKey: ["undo", batch], queryFn: () => stepsOf(batch) });
  const names = useNames();
  const words = t.cards.undo;
  if (!steps) return <Failure error={error} />;
  if (steps.length === 0) return <p>{words.overtaken}</p>;
  const line = ({ before, after }: Step): string => {
    if (!before) return words.added(titleOf(after));
    const change = describe(difference(before, after), names).join(" · ") || t.undo.changed;
    return words.changed(titleOf(before), change);
  };
  return (
    <>
      <p>{words.takesBack}</p>
      <Bullets lines={steps.map(line)} />
    </>
  );
}
