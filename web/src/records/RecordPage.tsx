import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Refusal } from "../api/routes";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Back } from "../ui/Back";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import type { Kind, RecordOf } from "./kinds";
import { UndoBar } from "./UndoBar";

type Props<K extends Kind> = {
  id: string;
  kind: K;
  back: { href: string; label: string };
  children: (record: RecordOf<K>) => ReactNode;
};

/** The page of one record. */
export function RecordPage<K extends Kind>({ id, kind, back, children }: Props<K>): ReactNode {
  const query = useQuery(queries.record(id));
  return (
    <div className="page">
      <Back {...back} />
      <Loaded query={query}>
        {(record) => {
          // One that was undone or forgotten must not stay under the message.
          if (query.error instanceof Refusal) return null;
          return record.kind === kind ? (
            children(record as RecordOf<K>)
          ) : (
            <Notice tone="red" text={t.records.wrongKind} />
          );
        }}
      </Loaded>
      <UndoBar />
    </div>
  );
}
