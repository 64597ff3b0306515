import { useQuery } from "@tanstack/react-query";
import { FileX } from "lucide-react";
import type { ReactNode } from "react";
import { Refusal } from "../api/routes";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Back } from "../ui/Back";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Empty } from "../ui/Page";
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
  const isGone = query.error instanceof Refusal && query.error.code === "not_found";
  // The page stays, since its bar can still forget what was undone.
  return (
    <div className="page">
      {isGone ? (
        <>
          <h1 className="visually-hidden">{t.records.kinds[kind]}</h1>
          <Empty icon={FileX} title={t.records.gone} hint={t.records.goneHint}>
            <a className="button primary" href={back.href}>
              {back.label}
            </a>
          </Empty>
        </>
      ) : (
        <>
          <Back {...back} />
          <Loaded query={query}>
            {(record) =>
              record.kind === kind ? children(record as RecordOf<K>) : <Notice tone="red" text={t.records.wrongKind} />
            }
          </Loaded>
        </>
      )}
      <UndoBar />
    </div>
  );
}
