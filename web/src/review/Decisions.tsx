import type { ReactNode } from "react";
import { t } from "../strings";
import { Section } from "../ui/Section";
import type { Review } from "../wire";

type Props = { review: Review; overturn: ((request: string) => void) | null };

export function Decisions({ review: { decisions, task }, overturn }: Props): ReactNode {
  if (decisions.length === 0) return null;
  return (
    <Section title={t.decisions.title} hint={t.decisions.hint}>
      <ul className="panel divided">
        {decisions.map(({ text, reason, round }, index) => (
          <li key={index} className="row">
            <div className="grow">
              <p className="verbatim">{text}</p>
              <p className="muted small verbatim">
                {reason === null ? t.decisions.noReason : t.decisions.reason(reason)}
                {task.round > 1 && ` · ${t.tasks.round(round)}`}
              </p>
            </div>
            {overturn && (
              <button aria-label={t.decisions.overturnNamed(text)} onClick={() => overturn(t.decisions.request(text))}>
                {t.decisions.overturn}
              </button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
