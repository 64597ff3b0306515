import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { shortTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { onPhone } from "../surface";
import { NoteForm } from "../ui/NoteForm";
import { Failure } from "../ui/Notice";
import { Section } from "../ui/Section";
import type { Terminal } from "../wire";

const TONES = { waiting: "tone-orange", finished: "tone-blue", working: "tone-green" };

/** The agents that are open in the user's own terminals, or `only` those in the project of that name. */
export function Terminals({ only }: { only: string | undefined }): ReactNode {
  const open = useQuery(queries.terminals).data;
  const setAway = useWrite((away: boolean) => api.setAway({ away }));
  const words = t.terminals;
  if (!open) return null;
  const shown = open.terminals.filter(({ project }) => only === undefined || project === only);
  if (shown.length === 0 && !open.is_away) {
    return onPhone || only !== undefined ? null : <NoTerminal />;
  }
  return (
    <Section title={words.title} hint={open.is_away ? words.isAway : words.hint}>
      {shown.length > 0 && (
        <ul className="panel divided">
          {shown.map((terminal) => (
            <OneTerminal key={terminal.id} terminal={terminal} />
          ))}
        </ul>
      )}
      <div className="row">
        <button disabled={setAway.isPending} onClick={() => setAway.mutate(!open.is_away)}>
          {open.is_away ? words.comeBack : words.stepAway}
        </button>
      </div>
      <Failure error={setAway.error} />
    </Section>
  );
}

function NoTerminal(): ReactNode {
  const agents = useQuery(queries.connections).data?.agents;
  const connected = agents?.filter((agent) => agent.is_connected).map(({ title }) => title) ?? [];
  const words = t.terminals;
  return (
    <section aria-label={words.title}>
      <h2>{words.title}</h2>
      <p className="muted small">
        {!agents ? (
          t.common.loading
        ) : connected.length > 0 ? (
          words.noneOpen(connected)
        ) : (
          <>
            {words.noneConnected} <a href={links.settings}>{words.connecting.title}</a>
          </>
        )}
      </p>
    </section>
  );
}

function OneTerminal({ terminal }: { terminal: Terminal }): ReactNode {
  const { id, asked, state, queued, is_listening: isListening, updated_at: updatedAt } = terminal;
  const [isTelling, setIsTelling] = useState(false);
  const words = t.terminals;
  const name = words.name(terminal);
  return (
    <li className="stack">
      <div className="row">
        <div className="grow">
          <h3 title={terminal.folder}>{name}</h3>
          <p className={asked ? "verbatim" : "muted"}>{asked ?? words.notAsked}</p>
          {queued > 0 && <p className="muted small">{words.queued}</p>}
        </div>
        <time className="muted small" dateTime={updatedAt}>
          {shortTime(updatedAt)}
        </time>
        <span className={`badge ${TONES[state]}`}>{words.states[state]}</span>
        {isListening && !isTelling && (
          <button className="compact" aria-label={words.tellOne(name)} onClick={() => setIsTelling(true)}>
            {words.tell}
          </button>
        )}
      </div>
      {isTelling && (
        <NoteForm
          draft={`tell.${id}`}
          label={words.instruction}
          submitLabel={t.talk.send}
          save={(text) => api.tellTerminal(id, { text })}
          close={() => setIsTelling(false)}
        />
      )}
    </li>
  );
}
