import { useQuery } from "@tanstack/react-query";
import { GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { shortTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import type { Task } from "../wire";
import { StateBadge } from "./StateBadge";
import "./tasks.css";

export function TasksPage(): ReactNode {
  const status = useQuery(queries.status).data;
  return (
    <Page title={t.nav.pages.tasks} subtitle={t.tasks.subtitle}>
      {status?.agent === null && <Notice text={t.talk.noAgent} />}
      <Loaded query={useQuery(queries.tasks)}>{(tasks) => <TaskList tasks={tasks} />}</Loaded>
    </Page>
  );
}

function TaskList({ tasks }: { tasks: Task[] }): ReactNode {
  if (tasks.length === 0) {
    return (
      <Empty icon={GitPullRequest} title={t.tasks.emptyTitle} hint={t.tasks.emptyHint}>
        <a className="button" href={links.projects}>
          {t.tasks.emptyAction}
        </a>
      </Empty>
    );
  }
  return (
    <ul className="task-list panel">
      {tasks.map((task) => (
        <li key={task.id}>
          <a href={links.task(task.id)}>
            <div>
              <p className="goal">{task.pack.goal}</p>
              <p className="muted small">
                {task.pack.project_name} · <time dateTime={task.updated_at}>{shortTime(task.updated_at)}</time>
              </p>
            </div>
            <StateBadge task={task} />
          </a>
        </li>
      ))}
    </ul>
  );
}
