import type { ReactNode } from "react";
import { links } from "../route";
import { t } from "../strings";
import { Codes, Commands, Fact } from "../ui/Facts";
import type { Card, Hold } from "../wire";
import { Gaps } from "./Gaps";
import { Heading, Part } from "./Layout";

export function HoldFacts({ card }: { card: Extract<Card, { kind: "hold" }> }): ReactNode {
  const { hold, task, project_name } = card;
  const readsDiff = hold.why === "changed_checks";
  return (
    <>
      <Heading>{card.title}</Heading>
      <Part>
        <p>{t.cards.holds[hold.why].meaning}</p>
      </Part>
      <Part>
        {hold.why === "weaker_confinement" && <Gaps gaps={hold.gaps} />}
        <dl className="facts">
          <Detail hold={hold} />
          <Fact label={t.pack.project}>
            {project_name} ·{" "}
            <a href={readsDiff ? links.diff(task) : links.task(task)}>
              {readsDiff ? t.cards.readDiff : t.notices.openTask}
            </a>
          </Fact>
        </dl>
      </Part>
    </>
  );
}

function Detail({ hold }: { hold: Hold }): ReactNode {
  switch (hold.why) {
    case "next_step":
    case "your_step":
      return (
        <Fact label={t.cards.nextStep}>
          <p className="verbatim">{hold.text}</p>
        </Fact>
      );
    case "changed_checks":
      return (
        <Fact label={t.cards.changedFiles}>
          <Codes items={hold.files} />
        </Fact>
      );
    case "other_agent":
      return (
        <>
          <Fact label={t.cards.signedAgent} half>
            {hold.signed}
          </Fact>
          <Fact label={t.cards.agentNow} half>
            {hold.now.title === hold.signed ? t.cards.otherCommand(hold.signed) : hold.now.title}
          </Fact>
        </>
      );
    case "new_commands":
      return (
        <>
          {hold.commands.setup.length > 0 && (
            <Fact label={t.pack.setup}>
              <Commands commands={hold.commands.setup} />
            </Fact>
          )}
          {hold.commands.copy.length > 0 && (
            <Fact label={t.pack.copy}>
              <Codes items={hold.commands.copy} />
            </Fact>
          )}
          <Fact label={t.pack.verify(hold.commands.verify_network)}>
            <Commands commands={hold.commands.verify} />
          </Fact>
        </>
      );
    case "usage_limit":
      return <Fact label={t.cards.goesOnAt(hold.is_known)}>{hold.wait.time}</Fact>;
    case "weaker_confinement":
    case "lapsed":
      return null;
  }
}
