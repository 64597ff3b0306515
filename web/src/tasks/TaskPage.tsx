import { useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { useCall } from "../call/store";
import { PackFacts } from "../cards/PackFacts";
import { shortTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import { Loaded } from "../ui/Loaded";
import type { Review } from "../wire";
import { Checks } from "./Checks";
import { Clean } from "./Clean";
import { Diff } from "./Diff";
import { Log } from "./Log";
import { Spending } from "./Spending";
import { STATE_TONES, stateWords } from "./StateBadge";
import { Steering } from "./Steering";
import { TaskActions } from "./TaskActions";
import { TaskCards } from "./TaskCards";

export function TaskPage({ id }: { id: string }): ReactNode {
  return (
    <div className="page">
      <a className="back" href={links.tasks}>
        <ArrowLeft />
        {t.tasks.back}
      </a>
      <Loaded query={useQuery(queries.review(id))}>{(review) => <TaskReview review={review} />}</Loaded>
    </div>
  );
}

function TaskReview({ review }: { review: Review }): ReactNode {
  const { task, verify, base_verify, files, agent_said } = review;
  const { name, meaning } = stateWords(task);
  const cards = useCall((state) => state.conversation.cards).filter((card) => "task" in card && card.task === task.id);
  return (
    <>
      <header>
        <h1>{task.pack.goal}</h1>
        <p className="muted">
          {task.pack.project_name} · {task.round > 1 && `${t.tasks.round(task.round)} · `}
          <time dateTime={task.updated_at}>{shortTime(task.updated_at)}</time>
        </p>
      </header>
      <section className={`task-state panel stack ${STATE_TONES[task.state]}`}>
        <div aria-live="polite">
          <h2>{name}</h2>
          <p className="muted">{meaning}</p>
        </div>
        {task.reason && !task.question && <p className="verbatim">{task.reason}</p>}
        <TaskCards cards={cards} />
        <TaskActions review={review} awaitsAnswer={cards.length > 0 || task.question !== null} />
        {(task.state === "task_done" || task.state === "cancel_settled") && <Clean task={task} />}
      </section>
      <Steering task={task} />
      <section className="stack">
        <h2>{t.tasks.progress}</h2>
        <Spending task={task} />
        <Log task={task} />
      </section>
      <section className="stack">
        <h2>{t.cards.kinds.pack.name}</h2>
        <div className="panel padded stack">
          <PackFacts pack={task.pack} />
        </div>
      </section>
      <Checks results={verify} onBase={base_verify} />
      {(!task.cleaned || files.length > 0) && <Diff key={task.commit} files={files} />}
      {agent_said && (
        <section className="stack">
          <div>
            <h2>{t.tasks.agentSaid}</h2>
            <p className="muted small">{t.tasks.agentSaidHint}</p>
          </div>
          <blockquote className="verbatim">{agent_said}</blockquote>
        </section>
      )}
      <dl className="facts whereabouts">
        <Where label={t.tasks.branch} value={task.cleaned ? null : task.branch} />
        <Where label={t.tasks.commit} value={task.commit} />
        <Where label={t.tasks.worktree} value={task.cleaned ? null : task.worktree} />
      </dl>
    </>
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
