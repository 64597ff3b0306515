import { useQuery } from "@tanstack/react-query";
import { Hand, ListChecks } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { t } from "../strings";
import { Copyable } from "../ui/Copyable";
import { Codes } from "../ui/Facts";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import type { TakeOver as Facts, Task } from "../wire";
import { CLOSED } from "./states";

/** Each opens a folder at `SCHEME://file/PATH`. */
const EDITORS = { vscode: "VS Code", cursor: "Cursor", zed: "Zed" };

export function TakeOver({ task }: { task: Task }): ReactNode {
  const [open, setOpen] = useState(false);
  if (CLOSED.includes(task.state) || task.state === "merging") return null;
  return (
    <details className="panel" aria-label={t.takeOver.title} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <h3>{t.takeOver.title}</h3>
        <span className="muted small">{t.takeOver.hint}</span>
      </summary>
      {open && <Steps id={task.id} />}
    </details>
  );
}

/** The ways out of the sandbox are shown only under the settings that would take effect there. */
function Steps({ id }: { id: string }): ReactNode {
  const take = useWrite(() => api.takeOver(id));
  const verify = useWrite(() => api.verifyByHand(id));
  return (
    <div className="padded stack">
      <Loaded query={useQuery(queries.takeOver(id))}>
        {(facts) => {
          const isTaken = take.isSuccess && !facts.is_at_work;
          return (
            <>
              <p>{t.takeOver.outside}</p>
              {facts.changed_settings.length > 0 && (
                <>
                  <Notice tone="orange" text={t.takeOver.changedSettings} />
                  <Codes items={facts.changed_settings} />
                </>
              )}
              {isTaken && <Ways id={id} facts={facts} />}
              <Failure error={take.error ?? verify.error} />
              <fieldset className="row" disabled={take.isPending || verify.isPending}>
                {!isTaken && (
                  <button className="primary" onClick={() => take.mutate()}>
                    <Hand />
                    {facts.is_at_work ? t.takeOver.stop : t.takeOver.take}
                  </button>
                )}
                {!facts.is_at_work && (
                  <button
                    className={isTaken ? "primary" : undefined}
                    onClick={() => verify.mutate(undefined, { onSuccess: () => take.reset() })}
                  >
                    <ListChecks />
                    {t.takeOver.verify}
                  </button>
                )}
              </fieldset>
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function Ways({ id, facts: { worktree, cannot_resume } }: { id: string; facts: Facts }): ReactNode {
  const path = worktree.split("/").map(encodeURIComponent).join("/");
  return (
    <>
      <h4>{t.takeOver.editor}</h4>
      <div className="row">
        {Object.entries(EDITORS).map(([scheme, name]) => (
          <a key={scheme} className="button" href={`${scheme}://file${path}`}>
            {name}
          </a>
        ))}
      </div>
      <Copyable command={`wilco task open ${id}`} />
      <h4>{t.takeOver.terminal}</h4>
      {cannot_resume === null ? (
        <Copyable command={`wilco task resume ${id}`} />
      ) : (
        <p className="muted">{cannot_resume}</p>
      )}
    </>
  );
}
