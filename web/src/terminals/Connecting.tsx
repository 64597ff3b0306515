import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { t } from "../strings";
import { Copyable } from "../ui/Copyable";
import { Form } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { Section } from "../ui/Section";
import type { Connection } from "../wire";
import "./terminals.css";

/** What `wilco connect` and `wilco disconnect` do. */
export function Connecting(): ReactNode {
  const words = t.terminals.connecting;
  return (
    <Section id="settings-terminal" title={words.title} hint={words.hint}>
      <Connections />
    </Section>
  );
}

export function Connections(): ReactNode {
  const words = t.terminals.connecting;
  return (
    <Loaded query={useQuery(queries.connections)}>
      {({ agents, mcp_entry: entry }) => (
        <ul className="panel divided connections">
          {agents.map((connection) => (
            <Agent key={connection.agent} connection={connection} />
          ))}
          <li>
            <details>
              <summary>{words.other}</summary>
              <p className="muted small">{words.otherHint}</p>
              <Copyable command={entry} />
            </details>
          </li>
        </ul>
      )}
    </Loaded>
  );
}

function Agent({ connection }: { connection: Connection }): ReactNode {
  const { agent, title, additions, problem, is_connected: isConnected } = connection;
  const [isAsking, setIsAsking] = useState(false);
  const disconnect = useWrite(() => api.connect({ agent, connected: false }));
  const words = t.terminals.connecting;
  return (
    <li className="stack">
      <div className="row">
        <div className="grow">
          <h3>{title}</h3>
          {(isConnected || !connection.is_found) && (
            <p className="muted small">{isConnected ? words.restart[agent] : words.notFound}</p>
          )}
        </div>
        {isConnected && <span className="badge tone-green">{words.connected}</span>}
        {connection.can_disconnect && (
          <button
            aria-label={words.disconnectOne(title)}
            disabled={disconnect.isPending}
            onClick={() => disconnect.mutate()}
          >
            {words.disconnect}
          </button>
        )}
        {!isConnected && !isAsking && !problem && (
          <button aria-label={words.connectOne(title)} onClick={() => setIsAsking(true)}>
            {words.connect}
          </button>
        )}
      </div>
      {problem && <Notice tone="orange" text={problem} verbatim />}
      <Failure error={disconnect.error} />
      {isAsking && (
        <Form
          submitLabel={words.confirm}
          save={() => api.connect({ agent, connected: true })}
          close={() => setIsAsking(false)}
        >
          <p>{words.adds}</p>
          {additions.map(({ file, text }) => (
            <figure key={file}>
              <figcaption>
                <code>{file}</code>
              </figcaption>
              <pre tabIndex={0}>{text}</pre>
            </figure>
          ))}
        </Form>
      )}
    </li>
  );
}
