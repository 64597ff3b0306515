import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { links } from "../route";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import type { AgentPreset } from "../wire";

export function Agents(): ReactNode {
  return (
    <Loaded query={useQuery(queries.agents)}>
      {(agents) => (
        <details className="panel agents">
          <summary>
            <h2 className="grow">{t.agents.title}</h2>
            <span className="muted small">{agents.find(({ chosen }) => chosen)?.title ?? t.agents.noneChosen}</span>
          </summary>
          <p className="padded muted small">
            {t.agents.howToChoose} <a href={links.models}>{t.talk.chooseAgent}</a>
          </p>
          <ul aria-label={t.agents.title}>
            {agents.map((agent) => (
              <Agent key={agent.name} agent={agent} />
            ))}
          </ul>
        </details>
      )}
    </Loaded>
  );
}

function Agent({ agent }: { agent: AgentPreset }): ReactNode {
  const { name, title, chosen, installed, tested_with, gaps } = agent;
  const needsCommand = name === "acp" && !chosen;
  return (
    <li className="agent">
      <div className="row">
        <h3>{title}</h3>
        {chosen && <span className="badge tone-green">{t.agents.chosen}</span>}
        {!needsCommand && (
          <span className={`badge tone-${installed ? "blue" : chosen ? "red" : "gray"}`}>
            {installed ? t.agents.installed : t.agents.missing}
          </span>
        )}
        <span className="muted small">{tested_with === null ? t.agents.untried : t.agents.tested(tested_with)}</span>
      </div>
      {needsCommand && (
        <p className="small">
          <Prose text={t.agents.acpLines} />
        </p>
      )}
      {gaps.map((gap, index) => (
        <p key={index} className="muted small">
          <Prose text={t.agents.gap(gap)} />
        </p>
      ))}
    </li>
  );
}
