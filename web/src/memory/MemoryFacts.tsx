import type { ReactNode } from "react";
import { useNames } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { Provenance } from "../records/Provenance";
import { t } from "../strings";

type Props = { memory: RecordOf<"memory">; showsScope?: boolean; showsStatus?: boolean };

/** A memory's words, its kind and where it came from. */
export function MemoryFacts({ memory, showsScope, showsStatus }: Props): ReactNode {
  const { text, about, project, status, source } = memory;
  const names = useNames();
  return (
    <>
      <p className="verbatim">{text}</p>
      <div className="meta">
        {(about !== "hot_word" || status !== "trusted" || showsStatus) && (
          <span className="badge tone-gray">{t.memory.abouts[about]}</span>
        )}
        {showsScope && <span className="badge tone-blue">{project ? names.project(project) : t.memory.profile}</span>}
        {showsStatus && status !== "trusted" && <span className="badge tone-orange">{t.memory.statuses[status]}</span>}
        <Provenance source={source} at={memory.created_at} />
      </div>
      {source.quote && source.quote !== text && (
        <p className="muted small verbatim">
          {about === "hot_word" ? t.memory.misheard(source.quote) : <q>{source.quote}</q>}
        </p>
      )}
    </>
  );
}
