import type { ReactNode } from "react";
import { links } from "../route";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import type { Card } from "../wire";
import { Heading, Part } from "./Layout";

/** What Wilco understood the user to ask of a task. */
export function OrderFacts({ card }: { card: Extract<Card, { kind: "order" }> }): ReactNode {
  const { order, task, goal, project_name } = card;
  return (
    <>
      <Heading>{goal}</Heading>
      <p>{t.cards.orders[order.what].meaning}</p>
      <Part>
        <dl className="facts">
          {"text" in order && order.text !== "" && (
            <Fact label={t.pack.words}>
              <q className="verbatim">{order.text}</q>
            </Fact>
          )}
          {order.what === "hand_over" && <Fact label={t.pack.agent}>{order.agent.title}</Fact>}
          {order.what === "approve" && order.commit && (
            <Fact label={t.tasks.commit}>
              <code>{order.commit}</code>
            </Fact>
          )}
          <Fact label={t.pack.project}>
            {project_name} · <a href={links.task(task)}>{t.notices.openTask}</a>
          </Fact>
        </dl>
      </Part>
    </>
  );
}
