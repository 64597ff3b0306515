import type { ReactNode } from "react";
import { t } from "../strings";
import { Codes, Commands, Fact } from "../ui/Facts";
import { Notice } from "../ui/Notice";
import type { Card } from "../wire";
import { Part } from "./Layout";

/** What adding the repository would accept. */
export function ProjectFacts({ card }: { card: Extract<Card, { kind: "project" }> }): ReactNode {
  const { name, path, verify, terms, warnings } = card;
  return (
    <>
      <Part>
        <h2 className="verbatim">{name}</h2>
        <p className="muted small path">{path}</p>
      </Part>
      <Part>
        {warnings.map((warning, index) => (
          <Notice key={index} tone="orange" text={warning} />
        ))}
        <p className="muted small">{t.projects.trust}</p>
      </Part>
      <Part>
        <dl className="facts">
          {terms.setup.length > 0 && (
            <Fact label={t.pack.setup}>
              <Commands commands={terms.setup} />
            </Fact>
          )}
          <Fact label={t.pack.verify(terms.verify_network)}>
            <Commands commands={verify} />
          </Fact>
          {terms.allowances.length > 0 && (
            <Fact label={t.pack.allowances}>
              <Codes items={terms.allowances} />
            </Fact>
          )}
        </dl>
      </Part>
    </>
  );
}
