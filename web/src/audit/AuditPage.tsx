import { ScrollText } from "lucide-react";
import { useState, type ReactNode } from "react";
import { t } from "../strings";
import { named } from "../strings/named";
import { Choice } from "../ui/Fields";
import { Loaded } from "../ui/Loaded";
import { Empty, Page } from "../ui/Page";
import { AuditRow } from "./AuditRow";
import { useAudit, useScopes, useSubjects } from "./use-audit";
import { kindsOf, scopeName } from "./wording";
import "./audit.css";

export function AuditPage(): ReactNode {
  const [{ scope, kind }, setFilter] = useState({ scope: "tasks", kind: "" });
  const query = useAudit(scope, kind);
  const scopes = useScopes();
  const subjects = useSubjects(scope);
  const entries = query.data?.pages.flat() ?? [];
  const words = t.audit;
  const expected = kindsOf(scope);
  const kinds = [...Object.keys(expected), ...entries.map((entry) => entry.kind), kind].filter(Boolean);
  return (
    <Page title={t.nav.pages.audit} subtitle={words.subtitle}>
      <div className="row fields">
        <Choice
          className="narrow"
          label={words.scope}
          options={Object.fromEntries(scopes.map((scope) => [scope, scopeName(scope)]))}
          value={scope}
          set={(scope) => setFilter({ scope, kind: "" })}
        />
        <Choice
          className="narrow"
          label={words.kind}
          options={{ "": words.allKinds, ...Object.fromEntries(kinds.map((kind) => [kind, named(expected, kind)])) }}
          value={kind}
          set={(kind: string) => setFilter({ scope, kind })}
        />
      </div>
      <Loaded query={query}>
        {() =>
          entries.length > 0 ? (
            <ol className="panel items" aria-label={words.list}>
              {entries.map((entry) => (
                <AuditRow key={entry.sequence} entry={entry} subjects={subjects} />
              ))}
            </ol>
          ) : kind ? (
            <p className="panel padded muted">{words.noMatch}</p>
          ) : (
            <Empty icon={ScrollText} title={words.emptyTitle} hint={words.emptyHint} />
          )
        }
      </Loaded>
      {query.hasNextPage && (
        <div className="row">
          <button onClick={() => void query.fetchNextPage()}>{words.older}</button>
        </div>
      )}
    </Page>
  );
}
