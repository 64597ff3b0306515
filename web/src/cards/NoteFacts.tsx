import type { ReactNode } from "react";
import { Due } from "../ledger/Due";
import { whose } from "../ledger/whose";
import { useNames, type Names } from "../records/hooks";
import { titleOf } from "../records/kinds";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import type { Card, RecordBody } from "../wire";
import { Heading, Part } from "./Layout";

/** Everything that a yes would write down. */
export function NoteFacts({ card }: { card: Extract<Card, { kind: "note" }> }): ReactNode {
  const { title, entries, gathered, doubtful_date } = card;
  const names = useNames();
  const several = entries.length > 1;
  return (
    <>
      <Heading>{several ? t.cards.entries(entries.length) : title}</Heading>
      <Part>
        {gathered && <p className="muted small">{t.cards.gathered}</p>}
        <ul className="entries">
          {entries.map((entry, index) => (
            <li key={index}>
              {several && <p className="verbatim">{titleOf(entry)}</p>}
              <div className="meta">
                <span className="badge tone-blue">{t.records.kinds[entry.kind]}</span>
                {entry.kind === "obligation" && <Due item={entry} />}
                <span>{details(entry, names).filter(Boolean).join(" · ")}</span>
              </div>
              {entry.kind === "artifact" && <pre>{entry.text}</pre>}
            </li>
          ))}
        </ul>
      </Part>
      {doubtful_date && <Notice tone="orange" text={t.cards.doubtfulDate} />}
    </>
  );
}

function details(entry: RecordBody, names: Names): (string | null | false)[] {
  switch (entry.kind) {
    case "obligation":
      return [
        whose(entry),
        entry.status !== "open" && t.obligation.statuses[entry.status],
        entry.focus && t.changes.focus(names.focus(entry.focus)),
      ];
    case "focus":
      return [entry.space, ...entry.projects.map(names.project)];
    case "expectation":
      return [t.changes.focus(names.focus(entry.focus))];
    case "memory":
      return [
        t.memory.abouts[entry.about],
        entry.project ? names.project(entry.project) : t.memory.profile,
        entry.source.origin !== "user" && t.records.origins[entry.source.origin],
        entry.status === "candidate" && t.cards.needsApproval,
      ];
    case "artifact":
      return [t.artifacts.categories[entry.category], entry.project && names.project(entry.project)];
  }
}
