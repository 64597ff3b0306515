import { useEffect, type ReactNode } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { links } from "../route";
import { t } from "../strings";
import { AgentStep } from "./AgentStep";
import { ExtrasStep } from "./ExtrasStep";
import { FirstStep } from "./FirstStep";
import { leaveSetup, reach, stepFor, STEPS, type StepName } from "./progress";
import { RepositoryStep } from "./RepositoryStep";
import { TerminalStep } from "./TerminalStep";
import { VoiceStep } from "./VoiceStep";
import "./setup.css";

const PAGES: Record<StepName, () => ReactNode> = {
  voice: VoiceStep,
  agent: AgentStep,
  repository: RepositoryStep,
  terminal: TerminalStep,
  extras: ExtrasStep,
  first: FirstStep,
};

/** The first run. Each step has an address, and shows what the daemon has, so a reload loses nothing. */
export function SetupPage({ asked }: { asked: string | undefined }): ReactNode {
  const step = stepFor(asked);
  useEffect(() => {
    reach(step);
    if (asked !== step) location.replace(links.setupStep(step));
    // Most steps do not show the call, so none may begin with the microphone open.
    if (useCall.getState().handsFree) call.hangUp();
    return () => useCall.setState({ problem: null });
  }, [asked, step]);
  const Current = PAGES[step];
  return (
    <div className="setup">
      <header className="row">
        <img src="/icon.svg" alt="" />
        <b className="grow">{t.product}</b>
        <a className="button quiet" href={links.talk} onClick={leaveSetup}>
          {t.setup.leave}
        </a>
      </header>
      <nav aria-label={t.setup.progress}>
        <ol>
          {STEPS.map((name) => (
            <li key={name}>
              <a href={links.setupStep(name)} aria-current={name === step ? "step" : undefined}>
                <span>{t.setup.steps[name]}</span>
              </a>
            </li>
          ))}
        </ol>
      </nav>
      {asked === step && <Current />}
    </div>
  );
}
