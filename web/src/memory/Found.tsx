import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { ArtifactSummary } from "../artifacts/ArtifactSummary";
import { StateBadge } from "../focus/StateBadge";
import { Due } from "../ledger/Due";
import { Finished } from "../ledger/Finished";
import { useNames } from "../records/hooks";
import { Row } from "../records/Row";
import { links } from "../route";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Section } from "../ui/Section";
import type { LedgerRecord } from "../wire";
import { MemoryRow } from "./MemoryRow";

/** The records of every project and kind that match some words. */
export function Found({ words, clear }: { words: string; clear: () => void }): ReactNode {
  return (
    <Section title={t.memory.found} hint={t.memory.foundHint}>
      <Loaded query={useQuery(queries.search(words))}>
        {(found) =>
          found.length === 0 ? (
            <p className="muted">{t.memory.nothingFound}</p>
          ) : (
            <ul className="items panel">
              {found.map((record) => (
                <Hit key={record.id} record={record} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <div className="row">
        <button onClick={clear}>{t.memory.clear}</button>
      </div>
    </Section>
  );
}

/** It says what it is and where it lives, and leads there. */
function Hit({ record }: { record: LedgerRecord }): ReactNode {
  const names = useNames();
  if (record.kind === "memory") return <MemoryRow memory={record} showsScope showsStatus />;
  const linked = (href: string, facts: ReactNode): ReactNode => (
    <Row title={record.title}>
      <p className="verbatim">
        <a href={href}>{record.title}</a>
      </p>
      {facts}
    </Row>
  );
  const kind = <span className="badge tone-gray">{t.records.kinds[record.kind]}</span>;
  const place = (name: string): ReactNode => <span className="badge tone-blue">{name}</span>;
  switch (record.kind) {
    case "artifact":
      return linked(links.artifact(record.id), <ArtifactSummary artifact={record}>{kind}</ArtifactSummary>);
    case "focus":
      return linked(
        links.focusItem(record.id),
        <p className="meta">
          {kind}
          {record.space && place(record.space)}
          <StateBadge state={record.state} />
        </p>,
      );
    case "expectation":
      return linked(
        links.focusItem(record.focus),
        <p className="meta">
          {kind}
          {place(names.focus(record.focus))}
          {t.focus.expectationStates[record.state]}
        </p>,
      );
    case "obligation": {
      const where = (
        <>
          {kind}
          {place(record.focus ? names.focus(record.focus) : t.memory.onYourList)}
        </>
      );
      if (record.status === "resolved" || record.status === "superseded") {
        return <Finished record={record}>{where}</Finished>;
      }
      return linked(
        record.focus ? links.focusItem(record.focus) : links.today,
        <p className="meta">
          {where}
          <Due item={record} />
        </p>,
      );
    }
  }
}
