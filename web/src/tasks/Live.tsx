import { useQuery } from "@tanstack/react-query";
import { Circle, CircleCheck, CircleDot } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { Diff } from "../diff/Diff";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import type { Comment, Task } from "../wire";

const ICONS = { pending: Circle, begun: CircleDot, finished: CircleCheck };
const NO_COMMENTS: Comment[] = [];

export function Plan({ task }: { task: Task }): ReactNode {
  const plan = useQuery(queries.progress(task)).data?.plan ?? [];
  if (plan.length === 0) return null;
  return (
    <section className="plan panel padded stack" aria-label={t.tasks.plan}>
      <h3>{t.tasks.plan}</h3>
      <ol>
        {plan.map(({ progress, text }, index) => {
          const Icon = ICONS[progress];
          return (
            <li key={index} className={progress}>
              <Icon role="img" aria-label={t.tasks.stepProgress[progress]} />
              <span className="verbatim">{text}</span>
            </li>
          );
        })}
      </ol>
    </section>
  );
}

/** The worktree as it is now, with what is not committed. */
export function DiffSoFar({ task }: { task: Task }): ReactNode {
  return (
    <Loaded query={useQuery(queries.progress(task))}>
      {({ files }) => (
        <Diff live task={task.id} files={files} comments={NO_COMMENTS} takesComments={false} folded={false} />
      )}
    </Loaded>
  );
}
