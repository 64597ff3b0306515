import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { shortTime } from "../format";
import { t } from "../strings";
import { Latest } from "../ui/Latest";
import { Loaded } from "../ui/Loaded";
import type { LogKind, Task } from "../wire";

const TONES: Record<LogKind, string> = {
  state: "gray",
  setup: "gray",
  verify: "gray",
  said: "gray",
  plan: "gray",
  output: "gray",
  allowed: "green",
  asked: "orange",
  refused: "red",
  steered: "blue",
};

/** A running task's log is fetched again and again, so only its end is until more is asked for. */
const LATEST = 500;

/** Open from the start unless there is finished work to read instead. */
export function Log({ task }: { task: Task }): ReactNode {
  const running = task.state === "running";
  const [open, setOpen] = useState(running || task.commit === null);
  return (
    <details className="panel" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t.log.title}</summary>
      {open && <Lines id={task.id} running={running} />}
    </details>
  );
}

function Lines({ id, running }: { id: string; running: boolean }): ReactNode {
  const [whole, setWhole] = useState(false);
  // One line more tells whether any is left out.
  const log = queries.log(id, running, whole ? undefined : LATEST + 1);
  return (
    <Loaded query={useQuery({ ...log, placeholderData: keepPreviousData })}>
      {(lines) => (
        <>
          {!whole && lines.length > LATEST && <Latest count={LATEST} showAll={() => setWhole(true)} />}
          <div className="task-log" role="group" aria-label={t.log.title} tabIndex={0}>
            {lines.length === 0 && <p className="muted">{t.log.empty}</p>}
            <ol>
              {(whole ? lines : lines.slice(-LATEST)).map(({ at, kind, text }, index) => (
                <li key={index}>
                  <span className={`badge tone-${TONES[kind]}`}>{t.log.kinds[kind]}</span>
                  <time className="muted" dateTime={at}>
                    {shortTime(at)}
                  </time>
                  {kind === "output" ? <pre>{text}</pre> : <span className="verbatim">{text}</span>}
                </li>
              ))}
            </ol>
          </div>
        </>
      )}
    </Loaded>
  );
}
