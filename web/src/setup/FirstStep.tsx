import { useQuery } from "@tanstack/react-query";
import { useEffect, useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { useCall } from "../call/store";
import { goTo, links } from "../route";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import type { Project } from "../wire";
import { Dictation } from "./Dictation";
import { leaveSetup } from "./progress";
import { Step } from "./Step";
import { usePicked } from "./use-picked";

/** A first real result: a task if there is an agent and a repository for it, or else a note. */
export function FirstStep(): ReactNode {
  const [status, projects, project] = [useQuery(queries.status), useQuery(queries.projects), usePicked()];
  return (
    <Loaded query={status.data ? projects : status}>
      {() =>
        status.data?.agent && project ? (
          <FirstTask project={project} />
        ) : (
          <FirstNote lacks={status.data?.agent ? "repository" : "agent"} />
        )
      }
    </Loaded>
  );
}

/** Ends the first run at the first of `ids` that was not there when the step opened, however it was made. */
function useEndAtNew(ids: string[] | undefined, link: (id: string) => string): void {
  const [known, setKnown] = useState(ids);
  if (!known && ids) setKnown(ids);
  const added = known && ids?.find((id) => !known.includes(id));
  const target = added && link(added);
  useEffect(() => {
    if (!target) return;
    leaveSetup();
    goTo(target);
  }, [target]);
}

function FirstTask({ project: { id, name } }: { project: Project }): ReactNode {
  const tasks = useQuery(queries.tasks);
  const own = tasks.isFetchedAfterMount ? tasks.data?.filter(({ pack }) => pack.project === id) : undefined;
  useEndAtNew(
    own?.map((task) => task.id),
    links.task,
  );
  const awaitsSigning = useCall((state) =>
    state.conversation.cards.some((card) => card.kind === "pack" && card.pack.project === id),
  );
  const words = t.setup.task;
  return (
    <Step name="first" words={{ title: words.title(name), lead: words.lead }} done={false}>
      {awaitsSigning ? (
        <Notice text={words.sign} />
      ) : (
        <Dictation words={words} send={(goal) => api.proposePack({ project: id, goal })} />
      )}
    </Step>
  );
}

function FirstNote({ lacks }: { lacks: "agent" | "repository" }): ReactNode {
  const notes = useQuery(queries.shelf("obligations"));
  useEndAtNew(notes.isFetchedAfterMount ? notes.data?.map(({ id }) => id) : undefined, () => links.today);
  const words = t.setup.note;
  return (
    <Step name="first" words={words} done={false}>
      <Dictation words={words} send={(text) => api.addNote({ text })} />
      <p className="muted small">
        {words.forTasks} <a href={links.setupStep(lacks)}>{t.setup[lacks].title}</a>
      </p>
    </Step>
  );
}
