import type { ReactNode } from "react";
import { longDate } from "../format";
import { links } from "../route";
import { t } from "../strings";
import type { Source } from "../wire";

/** Where a memory or an artifact came from, and when. */
export function Provenance({ source, at }: { source: Source; at: string }): ReactNode {
  return (
    <span>
      {t.records.origins[source.origin]}
      {source.file && (
        <>
          {" · "}
          <code>{source.file}</code>
        </>
      )}
      {source.task && (
        <>
          {" · "}
          <a href={links.task(source.task)}>{t.records.task}</a>
        </>
      )}
      {" · "}
      <time dateTime={at}>{longDate(at)}</time>
    </span>
  );
}
