import { useQuery } from "@tanstack/react-query";
import { Monitor } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { queries } from "../api/queries";
import { useCall } from "../call/store";
import { PackFacts } from "../cards/PackFacts";
import { DiffLink } from "../diff/Diff";
import { shortTime } from "../format";
import { MergePanel } from "../merge/MergePanel";
import { Briefing } from "../review/Briefing";
import { Evidence } from "../review/Evidence";
import { ChangedSettings } from "../review/ChangedSettings";
import { SinceLink } from "../review/Rounds";
import { TestWarnings } from "../review/TestWarnings";
import { links, useRoute } from "../route";
import { t } from "../strings";
import { onPhone } from "../surface";
import { Back } from "../ui/Back";
import { Fact } from "../ui/Facts";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import type { Review, Task } from "../wire";
import { Clean } from "./Clean";
import { Plan } from "./Plan";
import { Log } from "./Log";
import { Overlaps } from "./Overlaps";
import { Spending } from "./Spending";
import { STATE_TONES, stateWords } from "./StateBadge";
import { MERGEABLE, SETTLED } from "./states";
import { Steering } from "./Steering";
import { TakeOver } from "./TakeOver";
import { TaskActions } from "./TaskActions";
import { TaskCards } from "./TaskCards";
import { TaskDiff } from "./TaskDiff";
import { useVerdict } from "./use-verdict";
import { Waivers } from "./Waivers";
import "./tasks.css";

export function TaskPage({ id }: { id: string }): ReactNode {
  const query = useQuery(queries.review(id));
  if (useRoute().part === "diff" && query.data) return <TaskDiff review={query.data} />;
  return (
    <div className="page task-page">
      <Back href={links.tasks} label={t.tasks.back} />
      <Loaded query={query}>{(review) => <TaskReview review={review} />}</Loaded>
    </div>
  );
}

function TaskReview({ review }: { review: Review }): ReactNode {
  const { task } = review;
  const { name, meaning } = stateWords(task);
  const tone = task.state === "task_done" && !task.unreviewed ? "tone-green" : STATE_TONES[task.state];
  const cards = useCall((state) => state.conversation.cards).filter((card) => "task" in card && card.task === task.id);
  const verdict = useVerdict(task.id);
  const atBriefing = useRoute().part === "briefing";
  const reviewing = task.state === "ready_for_review";
  const finished = SETTLED.includes(task.state) || task.state === "merging" || task.state === "task_done";
  const actions = (
    <TaskActions review={review} verdict={verdict} awaitsAnswer={cards.length > 0 || task.question !== null} />
  );
  const takeOver = !onPhone && <TakeOver task={task} />;

  // A verdict is given from anywhere on the page, and what follows from it is at the top.
  const header = useRef<HTMLElement>(null);
  const wasReviewing = useRef(reviewing);
  useEffect(() => {
    if (wasReviewing.current && !reviewing) header.current?.focus();
    wasReviewing.current = reviewing;
  }, [reviewing]);
  useEffect(() => {
    if (atBriefing) header.current?.focus();
  }, [atBriefing]);

  return (
    <>
      <header className="row" ref={header} tabIndex={-1}>
        <div className="grow">
          <h1>{task.pack.goal}</h1>
          <p className="muted">
            {t.tasks.calledAloud(task.name)} · {task.pack.project_name} · {task.agent?.name && `${task.agent.name} · `}
            {task.round > 1 && `${t.tasks.round(task.round)} · `}
            <time dateTime={task.updated_at}>{shortTime(task.updated_at)}</time>
          </p>
        </div>
        {review.problem === null && (
          <div className="row">
            <DiffLink review={review} />
            <SinceLink review={review} />
          </div>
        )}
      </header>
      {review.problem !== null && (
        <Notice tone="red" text={`${t.diff.unreadable} ${review.problem}`}>
          {!onPhone && (
            <a className="button" href={links.projects}>
              {t.nav.pages.projects}
            </a>
          )}
        </Notice>
      )}
      {(reviewing || atBriefing) && <Briefing task={task.id} unfolded={atBriefing} />}
      <ChangedSettings review={review} />
      {reviewing && <TestWarnings review={review} />}
      <section className={`task-state panel stack ${tone}`}>
        <div aria-live="polite">
          <h2>{name}</h2>
          <p className="muted">{meaning}</p>
        </div>
        {task.reason &&
          !task.question &&
          (task.state === "merge_failed" ? (
            <MergeFailure task={task.id} reason={task.reason} />
          ) : (
            <p className="verbatim">{task.reason}</p>
          ))}
        <TaskCards cards={cards} />
        <Waivers review={review} />
        {!reviewing && actions}
        {(task.state === "task_done" || task.state === "cancel_settled") && !onPhone && <Clean task={task} />}
      </section>
      <Overlaps task={task} />
      {MERGEABLE.includes(task.state) &&
        (onPhone ? <Notice icon={Monitor} text={t.phone.merge} /> : <MergePanel review={review} />)}
      {!reviewing && <TestWarnings review={review} />}
      <Steering task={task} />
      {!finished && takeOver}
      {!finished && <Background task={task} />}
      <Evidence review={review} overturn={verdict.prefill} />
      {finished && <Background task={task} finished />}
      {finished && takeOver}
      <dl className="facts whereabouts">
        <Where label={t.tasks.branch} value={task.cleaned ? null : task.branch} />
        <Where label={t.tasks.commit} value={task.commit} />
        <Where label={t.tasks.worktree} value={task.cleaned || onPhone ? null : task.worktree} />
      </dl>
      {reviewing && (
        <section className="verdict panel" aria-label={t.tasks.verdict}>
          {actions}
        </section>
      )}
    </>
  );
}

/** A failed merge gives its cause in a line, and then what the hook or git printed. */
function MergeFailure({ task, reason }: { task: string; reason: string }): ReactNode {
  // A cause that still stands is said once, beside the button that it holds back.
  const obstacle = useQuery({ ...queries.mergePlan(task), enabled: !onPhone }).data?.obstacle;
  if (obstacle && reason.includes(obstacle)) return null;
  const [cause, ...output] = reason.trimEnd().split("\n");
  return (
    <>
      <p className="verbatim">{cause}</p>
      {output.length > 0 && <pre>{output.join("\n")}</pre>}
    </>
  );
}

/** How the task ran and what was signed for. It gives way to the evidence once there is finished work. */
function Background({ task, finished }: { task: Task; finished?: boolean }): ReactNode {
  return (
    <section className="stack">
      <h2>{t.tasks.progress}</h2>
      <Spending task={task} />
      {!finished && <Plan task={task} />}
      <Log task={task} />
      <details className="panel" open={task.state === "queued"}>
        <summary>{t.cards.kinds.pack.name}</summary>
        <div className="padded stack">
          <PackFacts pack={task.pack} card={task.card} />
        </div>
      </details>
    </section>
  );
}

function Where({ label, value }: { label: string; value: string | null }): ReactNode {
  if (!value) return null;
  return (
    <Fact label={label}>
      <code>{value}</code>
    </Fact>
  );
}
