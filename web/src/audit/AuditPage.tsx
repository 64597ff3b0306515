import { ScrollText } from "lucide-react";
import { useState, type ReactNode } from "react";
import { t } from "../strings";
import { Choice } from "../ui/Fields";
import { Loaded } from "../ui/Loaded";
import { Empty, Page } from "../ui/Page";
import { AuditRow } from "./AuditRow";
import type { Scope } from "./chain";
import { useAudit, useSubjects } from "./use-audit";
import { kindName } from "./wording";
import "./audit.css";

export function AuditPage(): ReactNode {
  const [{ scope, kind }, setFilter] = useState<{ scope: Scope; kind: string }>({ scope: "tasks", kind: "" });
  const query = useAudit(scope, kind);
  const subjects = useSubjects(scope);
  const entries = query.data?.pages.flatMap((stretch) => stretch.entries) ?? [];
  const words = t.audit;
  const kinds = [...Object.keys(words.kinds[scope]), ...entries.map((entry) => entry.kind), kind].filter(Boolean);
  return (
    <Page title={t.nav.pages.audit} subtitle={words.subtitle}>
      <div className="row fields">
        <Choice
          className="narrow"
          label={words.scope}
          options={words.scopes}
          value={scope}
          set={(scope) => setFilter({ scope, kind: "" })}
        />
        <Choice
          className="narrow"
          label={words.kind}
          options={{ "": words.allKinds, ...Object.fromEntries(kinds.map((kind) => [kind, kindName(kind)])) }}
          value={kind}
          set={(kind: string) => setFilter({ scope, kind })}
        />
      </div>
      <Loaded query={query}>
        {({ pages }) => {
          const [total, oldest] = [pages[0]?.newest ?? 0, pages.at(-1)?.oldest ?? 1];
          if (total === 0) return <Empty icon={ScrollText} title={words.emptyTitle} hint={words.emptyHint} />;
          return (
            <>
              {entries.length === 0 ? (
                <p className="panel padded muted">{words.noMatch}</p>
              ) : (
                <ol className="panel items" aria-label={words.list}>
                  {entries.map((entry) => (
                    <AuditRow key={entry.sequence} entry={entry} subjects={subjects} />
                  ))}
                </ol>
              )}
              <div className="row">
                <p className="grow muted small">{words.reach(total - oldest + 1, total)}</p>
                {query.hasNextPage && <button onClick={() => void query.fetchNextPage()}>{words.older}</button>}
              </div>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
