import type { ReactNode } from "react";
import { links } from "../route";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import type { Task } from "../wire";

export function Overlaps({ task }: { task: Task }): ReactNode {
  return task.overlaps.map(({ task: other, name, files }) => (
    <Notice key={other} tone="orange" verbatim text={t.tasks.overlap(name, files)}>
      <a className="button" href={links.task(other)}>
        {t.tasks.openOther}
      </a>
    </Notice>
  ));
}
