import { useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Choice } from "../ui/Fields";
import { Loaded } from "../ui/Loaded";
import { Empty, Page } from "../ui/Page";
import { AuditRow } from "./AuditRow";
import { useAudit, useScopes, type Filter } from "./use-audit";
import { kindsOf, scopeName } from "./wording";
import "./audit.css";

export function AuditPage(): ReactNode {
  const [filter, setFilter] = useState<Filter>({ scope: "", kind: "", all: false });
  const { scope, kind, all } = filter;
  const query = useAudit(filter);
  const scopes = useScopes();
  const goals = new Map<string | null, string>(useQuery(queries.tasks).data?.map(({ id, pack }) => [id, pack.goal]));
  const entries = query.data?.pages.flat() ?? [];
  const words = t.audit;
  const kinds = Object.entries(kindsOf(scope)).sort(([, a], [, b]) => a.localeCompare(b, t.locale));
  return (
    <Page title={t.nav.pages.audit} subtitle={words.subtitle}>
      <div className="row fields">
        <Choice
          className="narrow"
          label={words.scope}
          options={{ "": words.everything, ...Object.fromEntries(scopes.map((scope) => [scope, scopeName(scope)])) }}
          value={scope}
          set={(scope: string) => setFilter({ scope, kind: "", all })}
        />
        <Choice
          className="narrow"
          label={words.kind}
          options={{ "": words.allKinds, ...Object.fromEntries(kinds) }}
          value={kind}
          set={(kind: string) => setFilter({ ...filter, kind })}
        />
      </div>
      <label className="choice">
        <input type="checkbox" checked={all} onChange={({ target }) => setFilter({ ...filter, all: target.checked })} />
        {words.bookkeeping}
      </label>
      <Loaded query={query}>
        {() =>
          entries.length > 0 ? (
            <ol className="panel items" aria-label={words.list}>
              {entries.map((line) => (
                <AuditRow key={line.position} line={line} goal={goals.get(line.task)} />
              ))}
            </ol>
          ) : kind || scope ? (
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
