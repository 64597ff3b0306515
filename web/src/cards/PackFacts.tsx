import type { ReactNode } from "react";
import { t } from "../strings";
import { Commands, Fact } from "../ui/Facts";
import { Notice } from "../ui/Notice";
import type { Pack } from "../wire";

/** A whole decision pack, but for its goal, which is the heading above it. */
export function PackFacts({ pack }: { pack: Pack }): ReactNode {
  return (
    <>
      {pack.warnings.map((warning, index) => (
        <Notice key={index} tone="orange" text={warning} />
      ))}
      <dl className="facts">
        <div className="half">
          <dt>{t.pack.project}</dt>
          <dd>{pack.project_name}</dd>
        </div>
        <div className="half">
          <dt>{t.pack.target}</dt>
          <dd>
            <code>{pack.target}</code>
          </dd>
        </div>
        <Fact label={t.pack.acceptance}>
          <ul className="bullets">
            {pack.acceptance.map((criterion, index) => (
              <li key={index}>{criterion}</li>
            ))}
          </ul>
        </Fact>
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
        <Fact label={t.pack.verify}>
          <Commands commands={pack.verify} />
        </Fact>
      </dl>
    </>
  );
}
