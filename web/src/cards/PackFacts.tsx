import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { money } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { useTaskName } from "../tasks/use-task-name";
import { Codes, Commands, Fact } from "../ui/Facts";
import { Notice } from "../ui/Notice";
import type { Pack } from "../wire";
import { Boundary } from "./Boundary";
import { Points, SecondOpinion, Words } from "./BriefFacts";
import { Gaps } from "./Gaps";
import { Sketch } from "./Sketch";
import { Versions } from "./Versions";

function estimateOf({ estimate, limits }: Pack): string {
  if (estimate.basis !== "history") return t.costs.kinds[estimate.basis];
  const range = new Set([estimate.low, estimate.high].map((cost) => money(cost, limits.currency)));
  return t.pack.fromHistory([...range].join(" – "), estimate.tasks);
}

/** A whole decision pack, but for its goal, which is the heading above it. */
export function PackFacts({ pack, card }: { pack: Pack; card: string }): ReactNode {
  return (
    <>
      <PackWarnings pack={pack} />
      <PackAim pack={pack} />
      <PackTerms pack={pack} />
      <PackPlan pack={pack} card={card} />
    </>
  );
}

/** Every reason to think twice before signing. */
export function PackWarnings({ pack }: { pack: Pack }): ReactNode {
  const { confinement, opinion } = pack;
  const words = t.pack.boundary;
  const cautions = [
    !confinement.boundary && words.unproven(confinement.unproven),
    confinement.exposes_login && words.exposesLogin,
    confinement.exposes_variables && words.exposesVariables,
    pack.issue && `${t.pack.fromIssue(pack.issue.number)}.`,
  ].filter(Boolean);
  return (
    <>
      <Gaps gaps={confinement.gaps} />
      {pack.warnings.map((warning, index) => (
        <Notice key={index} tone="orange" text={warning} />
      ))}
      {cautions.length > 0 && <Notice tone="orange" text={cautions.join(" ")} />}
      {opinion?.state === "doubtful" && (
        <dl className="facts">
          <SecondOpinion opinion={opinion} edited={pack.edited} />
        </dl>
      )}
    </>
  );
}

/** What the work is judged by, and where it goes. */
export function PackAim({ pack }: { pack: Pack }): ReactNode {
  const after = useTaskName(pack.after);
  return (
    <dl className="facts">
      <Fact label={t.pack.project} half>
        {pack.project_name}
      </Fact>
      <Fact label={t.pack.target} half>
        <code>{pack.target}</code>
      </Fact>
      {pack.after !== null && (
        <Fact label={t.pack.after}>
          <a href={links.task(pack.after)}>{t.pack.afterTask(after)}</a>
        </Fact>
      )}
      <Fact label={t.pack.acceptance}>
        <ul className="bullets">
          {pack.acceptance.map((criterion, index) => (
            <li key={index}>{criterion}</li>
          ))}
        </ul>
      </Fact>
      {(pack.kind === "coding" || pack.verify.length > 0) && (
        <Fact label={t.pack.verify(pack.verify_network)}>
          <Commands commands={pack.verify} />
          {pack.verify.length > 0 && <p className="muted small">{t.pack.oldFailures(pack.accepts_old_failures)}</p>}
        </Fact>
      )}
    </dl>
  );
}

/** What a signature allows, with the widest first. */
export function PackTerms({ pack }: { pack: Pack }): ReactNode {
  const { limits, confinement, hosts } = pack;
  const project = useQuery(queries.projects).data?.find(({ id }) => id === pack.project);
  const accepted = pack.allowances.filter((allowance) => project?.terms.allowances.includes(allowance));
  const added = pack.allowances.filter((allowance) => !accepted.includes(allowance));
  return (
    <>
      <dl className="facts">
        {added.length > 0 && (
          <Fact label={t.pack.allowances}>
            <Codes items={added} />
          </Fact>
        )}
        {pack.actions.length > 0 && (
          <Fact label={t.pack.actions}>
            <Codes items={pack.actions} />
          </Fact>
        )}
        {confinement.boundary && hosts.allowed.length > 0 && (
          <Fact label={t.pack.boundary.allowedHosts}>
            <Codes items={hosts.allowed} />
          </Fact>
        )}
        {pack.setup.length > 0 && (
          <Fact label={t.pack.setup}>
            <Commands commands={pack.setup} />
          </Fact>
        )}
        {pack.copy.length > 0 && (
          <Fact label={t.pack.copy}>
            <Codes items={pack.copy} />
          </Fact>
        )}
        <Fact label={t.pack.cap} half>
          {money(limits.cost, limits.currency)}
        </Fact>
        <Fact label={t.pack.agent} half>
          {pack.agent?.name
            ? t.pack.namedAgent(pack.agent.name, pack.agent.title)
            : (pack.agent?.title ?? t.pack.noAgent)}
        </Fact>
      </dl>
      {accepted.length > 0 && (
        <details className="usual-allowances">
          <summary>{t.pack.usualAllowances(accepted.length)}</summary>
          <p className="muted small">{t.pack.allowances}</p>
          <Codes items={accepted} />
        </details>
      )}
    </>
  );
}

/** How the work will go, and where the pack came from. */
export function PackPlan({ pack, card }: { pack: Pack; card: string }): ReactNode {
  const { limits, opinion } = pack;
  return (
    <>
      <dl className="facts">
        <Words words={pack.words} />
        {pack.issue && (
          <Fact label={t.pack.issue}>
            <blockquote className="issue verbatim" tabIndex={0}>
              {`${pack.issue.title}\n\n${pack.issue.text}`.trim()}
            </blockquote>
          </Fact>
        )}
        <Points points={pack.points} />
        {opinion && opinion.state !== "doubtful" && <SecondOpinion opinion={opinion} edited={pack.edited} />}
        <Fact label={t.pack.steps}>
          <ol className="steps">
            {pack.steps.map(({ owner, text }, index) => (
              <li key={index}>
                <span className={`badge tone-${owner === "agent" ? "green" : "blue"}`}>{t.pack.owners[owner]}</span>
                <span className="verbatim">{text}</span>
              </li>
            ))}
          </ol>
        </Fact>
        {pack.preview !== null && <Sketch card={card} />}
        <Fact label={t.pack.kind}>{t.pack.kinds[pack.kind]}</Fact>
        <Fact label={t.pack.mode}>{t.pack.modes[pack.mode]}</Fact>
        <Fact label={t.pack.estimate} half>
          {estimateOf(pack)}
        </Fact>
        <Fact label={t.pack.limits} half>
          {[t.units.minutes(limits.active_minutes), t.units.turns(limits.turns)].join(" · ")}
        </Fact>
        {pack.agent_model && <Fact label={t.pack.agentModel}>{pack.agent_model}</Fact>}
        {pack.dnd_window && <Fact label={t.pack.quietHours}>{pack.dnd_window}</Fact>}
        <Boundary pack={pack} />
        <Fact label={t.pack.version} half>
          {pack.edited ? t.pack.editedVersion(pack.version) : pack.version}
        </Fact>
        <Fact label={t.pack.draftedBy} half>
          {pack.drafted_by ?? t.pack.undrafted}
        </Fact>
      </dl>
      <Versions card={card} />
    </>
  );
}
