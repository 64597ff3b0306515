import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { t } from "../strings";
import { Failure, Notice } from "../ui/Notice";
import { Section } from "../ui/Section";
import type { Notifier, Outbox } from "../wire";

const ALL: Notifier[] = ["desktop", "ntfy"];

export function Notifiers({ notifiers }: Pick<Outbox, "notifiers">): ReactNode {
  const test = useMutation({ mutationFn: api.testNotifiers });
  return (
    <Section title={t.calls.away} hint={t.calls.awayHint}>
      <ul className="panel divided" aria-live="polite">
        {ALL.map((notifier) => {
          const isSetUp = notifiers.includes(notifier);
          const result = test.data?.find((tested) => tested.notifier === notifier);
          return (
            <li key={notifier} className="row">
              <div className="grow">
                <h3>{t.calls.notifiers[notifier]}</h3>
                {!isSetUp && <p className="muted small">{t.calls.howToSetUp[notifier]}</p>}
              </div>
              {result ? (
                <span className={`badge tone-${result.error === null ? "green" : "red"}`}>
                  {result.error === null ? t.calls.testSent : t.calls.testFailed}
                </span>
              ) : (
                <span className="badge tone-gray">{isSetUp ? t.calls.setUp : t.calls.notSetUp}</span>
              )}
              {result?.error && <Notice tone="red" text={result.error} />}
            </li>
          );
        })}
      </ul>
      <Failure error={test.error} />
      <div className="row">
        <button disabled={test.isPending || notifiers.length === 0} onClick={() => test.mutate()}>
          {t.calls.test}
        </button>
      </div>
    </Section>
  );
}
