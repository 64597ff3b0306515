import { useQuery } from "@tanstack/react-query";
import { Circle, CircleCheck, CircleDot } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { t } from "../strings";
import type { Task } from "../wire";

const ICONS = { pending: Circle, begun: CircleDot, finished: CircleCheck };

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
