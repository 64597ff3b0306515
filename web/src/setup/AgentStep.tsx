import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { TryAgent } from "../models/TryAgent";
import { useInventory } from "../models/use-inventory";
import { t } from "../strings";
import { Copyable } from "../ui/Copyable";
import { Loaded } from "../ui/Loaded";
import type { AgentPreset, FoundCli } from "../wire";
import { Checking } from "./Checking";
import { Step } from "./Step";
import { useChoosing, type Choosing } from "./use-choosing";

/** Those that a terminal can be connected for too. */
const SUGGESTED = ["claude", "codex"];

export function AgentStep(): ReactNode {
  const agents = useQuery(queries.agents);
  const inventory = useInventory();
  const choosing = useChoosing();
  const cliOf = (agent: string): FoundCli | undefined => inventory.data?.clis.find(({ name }) => name === agent);
  const found = agents.data?.filter(({ installed }) => installed) ?? [];
  const done = found.some(({ chosen }) => chosen);
  const lookAgain = (): void => {
    void agents.refetch();
    inventory.look({ local: false });
  };
  const words = t.setup.agent;
  return (
    <Step name="agent" words={words} done={done}>
      <Loaded query={agents}>
        {(all) =>
          found.length > 0 ? (
            <ul className="panel divided">
              {found.map((agent) => (
                <Found key={agent.name} agent={agent} cli={cliOf(agent.name)} choosing={choosing} primary={!done} />
              ))}
            </ul>
          ) : (
            <div className="panel padded stack">
              <h2>{words.none}</h2>
              <p className="muted">{words.install}</p>
              {SUGGESTED.map(cliOf).map(
                (cli) =>
                  cli?.fix && (
                    <div key={cli.name} role="group" aria-label={cli.title}>
                      <h3>{cli.title}</h3>
                      <Copyable command={cli.fix} />
                    </div>
                  ),
              )}
              <p className="muted small">
                {words.others(
                  all.filter(({ name }) => ![...SUGGESTED, "acp"].includes(name)).map(({ title }) => title),
                )}
              </p>
            </div>
          )
        }
      </Loaded>
      <Checking choosing={choosing} />
      {done ? (
        choosing.since === null && <TryAgent />
      ) : (
        <div className="row">
          <button className={found.length > 0 ? "quiet" : undefined} disabled={inventory.busy} onClick={lookAgain}>
            <RefreshCw className={inventory.busy ? "spinning" : undefined} />
            {t.models.lookAgain}
          </button>
        </div>
      )}
    </Step>
  );
}

type Props = { agent: AgentPreset; cli: FoundCli | undefined; choosing: Choosing; primary: boolean };

function Found({ agent: { name, title, chosen }, cli, choosing, primary }: Props): ReactNode {
  const { current, choose, since } = choosing;
  const words = t.setup.agent;
  // An answer counts for more than the look for its login, which cannot see every kind.
  const works = chosen && choosing.agentAnswered;
  const login = !works && cli?.login === "logged_out" ? cli.fix : null;
  return (
    <li className="stack" aria-label={title}>
      <div className="row">
        <div className="grow">
          <h2>{title}</h2>
          <p className="muted small">
            {works ? words.works : login ? words.logIn : cli?.login ? t.models.logins[cli.login] : words.found}
          </p>
        </div>
        {chosen ? (
          <span className="badge tone-green">{t.setup.inUse}</span>
        ) : (
          <button
            className={primary && !login ? "primary" : undefined}
            disabled={!current || since !== null}
            onClick={() => current && choose({ ...current, dev: { agent: name, model: null } })}
          >
            {t.setup.use(title)}
          </button>
        )}
      </div>
      {login && <Copyable command={login} />}
    </li>
  );
}
