import type { ReactNode } from "react";
import { Diff } from "../diff/Diff";
import { t } from "../strings";
import { TAKES_CHANGES } from "../tasks/states";
import { Section } from "../ui/Section";
import type { Review } from "../wire";
import { Checks } from "./Checks";
import { Criteria } from "./Criteria";
import { Decisions } from "./Decisions";
import { Proof } from "./Proof";
import { Rounds } from "./Rounds";
import { Sections } from "./Sections";
import "./review.css";

/** All that there is to judge the work by, in the order of reading. */
export function Evidence({ review, overturn }: { review: Review; overturn: (request: string) => void }): ReactNode {
  const { task, files, sections, agent_said } = review;
  const takesChanges = TAKES_CHANGES.includes(task.state);
  return (
    <>
      <Rounds review={review} />
      {task.commit !== null && <Criteria review={review} />}
      <Decisions review={review} overturn={takesChanges ? overturn : null} />
      {(task.pack.kind === "coding" || task.pack.verify.length > 0) && (
        <Checks results={review.verify} onBase={review.base_verify} />
      )}
      <Sections task={task.id} sections={sections} takesRulings={task.state === "ready_for_review"} />
      {review.problem === null && (!task.cleaned || files.length > 0) && <Diff review={review} />}
      {agent_said && (
        <Section title={t.tasks.agentSaid} hint={t.tasks.agentSaidHint}>
          <blockquote className="hollow verbatim">{agent_said}</blockquote>
        </Section>
      )}
      <Proof proof={review.proof} />
    </>
  );
}
