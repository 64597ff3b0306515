import type { ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Fold } from "../ui/Fold";
import { Failure } from "../ui/Notice";
import type { Allowance, Project } from "../wire";

/** What every new task of a project may do without asking. */
export function Allowed({ project: { id, terms } }: { project: Project }): ReactNode {
  const remove = useWrite((allowance: Allowance) => api.disallow(id, allowance));
  const of = (kind: Allowance["kind"], texts: string[]): Allowance[] => texts.map((text) => ({ kind, text }));
  const all = [
    ...of("host", terms.hosts),
    ...of("action", terms.actions),
    ...of("command", [...new Set(terms.allowances)]),
  ];
  if (all.length === 0) return null;
  return (
    <Fold title={t.projects.allowed.title} count={all.length}>
      <div className="padded stack">
        <p className="muted small">{t.projects.allowed.hint}</p>
        <ul className="stack">
          {all.map((allowance) => (
            <li className="row" key={allowance.kind + allowance.text}>
              <span className="grow">
                <code>{allowance.text}</code> <span className="muted small">{t.projects.allowed[allowance.kind]}</span>
              </span>
              <button
                className="quiet"
                aria-label={t.projects.remove(allowance.text)}
                disabled={remove.isPending}
                onClick={() => remove.mutate(allowance)}
              >
                {t.projects.allowed.remove}
              </button>
            </li>
          ))}
        </ul>
        <Failure error={remove.error} />
      </div>
    </Fold>
  );
}
