import { useQuery } from "@tanstack/react-query";
import { GitMerge } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { t } from "../strings";
import { Copyable } from "../ui/Copyable";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { Section } from "../ui/Section";
import type { Review, Task } from "../wire";
import { Keep } from "./Keep";
import { SignAndMerge } from "./SignAndMerge";

/** The three ways to deliver approved work. */
export function MergePanel({ review: { task, merge_command } }: { review: Review }): ReactNode {
  const plan = useQuery(queries.mergePlan(task.id));
  const { refetch } = plan;
  // The plan depends on the checkout, which the user changes in another window.
  useEffect(() => {
    const check = (): void => void refetch();
    window.addEventListener("focus", check);
    return () => window.removeEventListener("focus", check);
  }, [refetch]);
  return (
    <Section title={t.merge.title}>
      {plan.data?.excused.map((check, index) => (
        <Notice key={index} tone="orange" verbatim text={t.checks.excused(check)} />
      ))}
      <Way words={t.merge.ways.sign} open={!task.kept}>
        <Loaded query={plan}>
          {(data) => <SignAndMerge key={task.round} task={task} plan={data} checkAgain={refetch} />}
        </Loaded>
      </Way>
      <Way words={t.merge.ways.keep} open={task.kept}>
        {plan.data ? (
          <Keep key={task.round} task={task} request={plan.data.pull_request} />
        ) : (
          <Failure error={plan.error} />
        )}
        {task.kept && <Merged task={task} />}
      </Way>
      <Way words={t.merge.ways.byHand} open={false}>
        <p>{t.merge.byHandHint}</p>
        <Copyable command={merge_command} />
        <Merged task={task} />
      </Way>
    </Section>
  );
}

function Way(props: { words: { name: string; hint: string }; open: boolean; children: ReactNode }): ReactNode {
  return (
    <details className="panel" aria-label={props.words.name} open={props.open}>
      <summary>
        <h3>{props.words.name}</h3>
        <span className="muted small">{props.words.hint}</span>
      </summary>
      <div className="padded stack">{props.children}</div>
    </details>
  );
}

function Merged({ task }: { task: Task }): ReactNode {
  const confirm = useWrite(api.confirmMerge);
  return (
    <>
      <Failure error={confirm.error} />
      <div className="row">
        <button disabled={confirm.isPending} onClick={() => confirm.mutate(task.id)}>
          <GitMerge />
          {t.merge.merged}
        </button>
      </div>
    </>
  );
}
