import type { ReactNode } from "react";
import { t } from "../strings";
import { useTaskName } from "../tasks/use-task-name";
import { Fact } from "../ui/Facts";
import type { Brief, Opinion, Point } from "../wire";
import { Part } from "./Layout";
import { CHECKLISTS } from "./checklist";

const TONES = { ready: "green", doubtful: "orange", failed: "red", unarmed: "gray" };

/** What an interview found, for the user to confirm. */
export function BriefFacts({ brief }: { brief: Brief }): ReactNode {
  const unsaid = CHECKLISTS[brief.kind].filter((item) => brief.points.every((point) => point.item !== item));
  const byTheChecks = brief.goes_by_the_checks && unsaid.includes("acceptance");
  const open = unsaid.filter((item) => item !== "acceptance" || !byTheChecks);
  const after = useTaskName(brief.after);
  return (
    <>
      <Part>
        <dl className="facts">
          <Fact label={t.pack.project}>{brief.project_name}</Fact>
          <Points points={brief.points} />
          {byTheChecks && <Fact label={t.pack.items.acceptance}>{t.cards.byTheChecks}</Fact>}
          {brief.agent !== null && <Fact label={t.pack.agent}>{brief.agent}</Fact>}
          {brief.after !== null && <Fact label={t.pack.after}>{t.pack.afterTask(after)}</Fact>}
          {open.length > 0 && <Fact label={t.pack.leftOpen}>{open.map((item) => t.pack.items[item]).join(" · ")}</Fact>}
        </dl>
      </Part>
      {brief.opinion?.state === "doubtful" && (
        <Part>
          <dl className="facts">
            <SecondOpinion opinion={brief.opinion} />
          </dl>
        </Part>
      )}
      <p className="muted small">{t.cards.readBackMeaning}</p>
    </>
  );
}

export function BriefDetails({ brief: { opinion, words } }: { brief: Brief }): ReactNode {
  return (
    <dl className="facts">
      {opinion && opinion.state !== "doubtful" && <SecondOpinion opinion={opinion} />}
      <Words words={words} />
    </dl>
  );
}

export function Bullets({ lines }: { lines: string[] }): ReactNode {
  return (
    <ul className="bullets">
      {lines.map((line, index) => (
        <li key={index} className="verbatim">
          {line}
        </li>
      ))}
    </ul>
  );
}

export function Points({ points }: { points: Point[] }): ReactNode {
  return Object.values(CHECKLISTS)
    .flat()
    .map((item) => {
      const said = points.filter((point) => point.item === item).map(({ text }) => text);
      return (
        said.length > 0 && (
          <Fact key={item} label={t.pack.items[item]}>
            {said.length > 1 ? <Bullets lines={said} /> : <p className="verbatim">{said[0]}</p>}
          </Fact>
        )
      );
    });
}

export function Words({ words }: { words: string[] }): ReactNode {
  if (words.length === 0) return null;
  return (
    <Fact label={t.pack.words}>
      {words.map((said, index) => (
        <q key={index} className="said verbatim">
          {said}
        </q>
      ))}
    </Fact>
  );
}

export function SecondOpinion({ opinion, edited }: { opinion: Opinion; edited?: boolean }): ReactNode {
  return (
    <Fact label={t.pack.opinion}>
      <p className="small">
        <span className={`badge tone-${TONES[opinion.state]}`}>{t.pack.opinions[opinion.state]}</span>{" "}
        {"model" in opinion && opinion.model}
        {opinion.state === "failed" && opinion.reason}
        {opinion.state === "unarmed" && t.models.reasons[opinion.why]}
      </p>
      {opinion.state === "doubtful" && <Bullets lines={opinion.doubts} />}
      {edited && "model" in opinion && <p className="muted small">{t.pack.editedSince}</p>}
    </Fact>
  );
}
