import { CircleAlert, CircleCheck, CircleDashed, LoaderCircle } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { shortTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { Elapsed } from "../ui/Elapsed";
import { Notice } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import type { CheckRun, SlotCheck } from "../wire";

export const OUTCOME_TONES = { passed: "tone-green", limited: "tone-orange", failed: "tone-red" };

/** The latest self-check, slot by slot. */
export function Run({ run }: { run: CheckRun }): ReactNode {
  const panel = useRef<HTMLElement>(null);
  // It is begun from further down the page.
  useEffect(() => panel.current?.focus(), []);
  const { name, meaning } = t.models.runs[run.state];
  const began = Date.parse(run.began_at);
  // The first slot is checked alone, and then the others together.
  const first = run.slots[0]?.check;
  return (
    <section className="run panel" ref={panel} tabIndex={-1} aria-label={t.models.run}>
      <div className="row padded">
        <div className="grow" aria-live="polite">
          <h2>{name}</h2>
          <p className="muted small">{meaning}</p>
        </div>
        {run.state === "running" ? (
          <Elapsed since={began} />
        ) : (
          <time className="muted small" dateTime={run.began_at}>
            {shortTime(run.began_at)}
          </time>
        )}
        {(run.state === "applied" || run.state === "passed") && (
          <a className="button primary" href={links.talk}>
            {t.models.startTalking}
          </a>
        )}
        {run.problem && <Notice tone="red" text={run.problem} />}
      </div>
      <ul className="divided">
        {run.slots.map((slot, place) => (
          <Checked key={slot.slot} slot={slot} since={place === 0 ? began : first ? began + first.ms : null} />
        ))}
      </ul>
    </section>
  );
}

function Checked({ slot: { slot, title, check }, since }: { slot: SlotCheck; since: number | null }): ReactNode {
  const Icon = check
    ? check.outcome === "passed"
      ? CircleCheck
      : CircleAlert
    : since === null
      ? CircleDashed
      : LoaderCircle;
  return (
    <li className={`row ${check ? OUTCOME_TONES[check.outcome] : "tone-gray"}`} aria-label={t.models.slots[slot].name}>
      <Icon className={Icon === LoaderCircle ? "spinning" : undefined} />
      <p className="grow">
        <b>{t.models.slots[slot].name}</b> <span className="muted">{title}</span>
      </p>
      {check ? (
        <span className="muted small">{t.units.delay(check.ms)}</span>
      ) : (
        since !== null && <Elapsed since={since} />
      )}
      <span className="badge">{t.models.outcomes[check?.outcome ?? (since === null ? "waiting" : "checking")]}</span>
      {check?.problem && (
        <p className={check.outcome === "passed" ? "whole-line small muted" : "whole-line small"}>
          <Prose text={check.problem} />
        </p>
      )}
    </li>
  );
}
