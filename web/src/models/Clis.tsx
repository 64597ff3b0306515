import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../strings";
import { Copyable } from "../ui/Copyable";
import { Fold } from "../ui/Fold";
import { Prose } from "../ui/Prose";
import { Section } from "../ui/Section";
import type { FoundCli, Inventory } from "../wire";
import type { Looking } from "./use-inventory";

const TONES = { subscription: "green", key: "green", unknown: "blue", logged_out: "orange", missing: "gray" };

export function Clis({ found: { clis, uncaged }, inventory }: { found: Inventory; inventory: Looking }): ReactNode {
  const installed = clis.filter(({ login }) => login !== null);
  const missing = clis.filter(({ login }) => login === null);
  return (
    <Section title={t.models.clis} hint={t.models.clisHint}>
      {installed.length + uncaged.length > 0 && (
        <ul className="panel divided">
          {installed.map((cli) => (
            <Cli key={cli.name} cli={cli} />
          ))}
          {uncaged.map((title) => (
            <li key={title} className="source" aria-label={title}>
              <div className="row">
                <h3>{title}</h3>
                <span className="badge tone-gray">{t.models.uncaged}</span>
              </div>
              <p className="muted small">{t.models.uncagedHint}</p>
            </li>
          ))}
        </ul>
      )}
      {missing.length > 0 && (
        <Fold title={t.models.logins.missing} count={missing.length}>
          <ul className="divided">
            {missing.map((cli) => (
              <Cli key={cli.name} cli={cli} />
            ))}
          </ul>
        </Fold>
      )}
      <div className="row">
        <button disabled={inventory.busy} onClick={() => inventory.look({ local: false })}>
          <RefreshCw className={inventory.busy ? "spinning" : undefined} />
          {t.models.lookAgain}
        </button>
      </div>
    </Section>
  );
}

function Cli({ cli: { title, login, fix, tested_with, gaps, calls } }: { cli: FoundCli }): ReactNode {
  return (
    <li className="source" aria-label={title}>
      <div className="row">
        <h3>{title}</h3>
        <span className={`badge tone-${TONES[login ?? "missing"]}`}>{t.models.logins[login ?? "missing"]}</span>
        <span className="muted small">{tested_with === null ? t.agents.untried : t.agents.tested(tested_with)}</span>
        {calls > 0 && <span className="muted small">{t.costs.calls(calls)}</span>}
      </div>
      {fix && <Copyable command={fix} />}
      {gaps.map((gap, index) => (
        <p key={index} className="muted small">
          <Prose text={t.agents.gap(gap)} />
        </p>
      ))}
    </li>
  );
}
