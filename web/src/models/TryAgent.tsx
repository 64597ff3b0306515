import { CircleAlert, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Elapsed } from "../ui/Elapsed";
import { Failure } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import { Section } from "../ui/Section";
import "./models.css";

/** One tiny real task, which shows the first step that fails on this machine. */
export function TryAgent(): ReactNode {
  const trial = useWrite(api.tryAgent);
  const words = t.models.trial;
  const failure = trial.data?.failure;
  return (
    <Section title={words.title} hint={words.hint}>
      <div className="row">
        <button disabled={trial.isPending} onClick={() => trial.mutate()}>
          {words.start}
        </button>
        {trial.isPending && <Elapsed since={trial.submittedAt} />}
      </div>
      <Failure error={trial.error} />
      <div aria-live="polite">
        {trial.data && (
          <ul className="trial panel divided">
            {trial.data.passed.map((step) => (
              <li key={step} className="row">
                <CircleCheck />
                <span className="grow">{words.steps[step]}</span>
                <span className="badge tone-green">{t.models.outcomes.passed}</span>
              </li>
            ))}
            {failure && (
              <li className="stack">
                <div className="row">
                  <CircleAlert />
                  <span className="grow">{words.steps[failure.step]}</span>
                  <span className="badge tone-red">{t.models.outcomes.failed}</span>
                </div>
                <p className="small">
                  <Prose text={`${failure.problem} ${failure.fix}`} />
                </p>
              </li>
            )}
          </ul>
        )}
      </div>
    </Section>
  );
}
