import { useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { PackFacts } from "../cards/PackFacts";
import { shellLine, shortTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import { Loaded } from "../ui/Loaded";
import type { Review, VerifyResult } from "../wire";
import { Diff } from "./Diff";
import { STATE_TONES } from "./StateBadge";
import { TaskActions } from "./TaskActions";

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
  const { task, verify, files, agent_said } = review;
  const { name, meaning } = t.tasks.states[task.state];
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
        {task.reason && <p className="verbatim">{task.reason}</p>}
        <TaskActions review={review} />
      </section>
      <section className="stack">
        <h2>{t.cards.kinds.pack.name}</h2>
        <div className="panel padded stack">
          <PackFacts pack={task.pack} />
        </div>
      </section>
      <section className="stack">
        <h2>{t.tasks.verify}</h2>
        {verify.length === 0 && <p className="muted">{t.tasks.verifyNone}</p>}
        {verify.map((result, index) => (
          <Check key={index} result={result} />
        ))}
      </section>
      <Diff key={task.commit} files={files} />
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
        <Where label={t.tasks.branch} value={task.branch} />
        <Where label={t.tasks.commit} value={task.commit} />
        <Where label={t.tasks.worktree} value={task.worktree} />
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

function Check({ result }: { result: VerifyResult }): ReactNode {
  return (
    <details className="panel" open={!result.passed}>
      <summary>
        <span className="grow">
          {result.name} <code>{shellLine(result.argv)}</code>
        </span>
        <span className={`badge tone-${result.passed ? "green" : "red"}`}>
          {result.passed ? t.tasks.passed : t.tasks.failed(result.exit_code)}
        </span>
      </summary>
      <pre className="output" tabIndex={0}>
        {result.output || t.tasks.noOutput}
      </pre>
    </details>
  );
}
