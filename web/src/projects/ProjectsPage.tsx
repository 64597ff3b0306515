import { useMutation, useQuery } from "@tanstack/react-query";
import { FolderGit2, FolderOpen, FolderPlus } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { ProjectModels } from "../models/ProjectModels";
import { t } from "../strings";
import { EditableName } from "../ui/EditableName";
import { Commands } from "../ui/Facts";
import { Loaded } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { useDraft } from "../ui/use-draft";
import type { Project } from "../wire";
import { Agents } from "./Agents";
import { Allowed } from "./Allowed";
import { FolderPicker } from "./FolderPicker";
import { Knowledge } from "./Knowledge";
import { ManagedFolder } from "./ManagedFolder";
import { PathForm } from "./PathForm";
import { Preview } from "./Preview";
import { Whereabouts } from "./Whereabouts";
import "./projects.css";

type Panel = "picker" | "managed";

export function ProjectsPage(): ReactNode {
  const [path, setPath] = useDraft("project.path");
  const [opened, setOpened] = useState<Panel | null>(null);
  const pick = useRef<HTMLButtonElement>(null);
  const projects = useQuery(queries.projects);
  const inspect = useMutation({ mutationFn: api.inspectProject });
  const preview = inspect.data;
  const choose = (path: string): void => {
    setOpened(null);
    inspect.mutate({ path });
  };
  const open = (panel: Panel): void => {
    inspect.reset();
    setOpened(panel);
  };
  const close = (): void => {
    inspect.reset();
    setPath(null);
    setOpened(null);
    pick.current?.focus();
  };
  return (
    <Page title={t.nav.pages.projects} subtitle={t.projects.subtitle}>
      <PathForm path={path} set={setPath} busy={inspect.isPending} choose={choose} />
      <div className="row">
        <button ref={pick} onClick={() => open("picker")}>
          <FolderOpen />
          {t.picker.title}
        </button>
        <button className="quiet" onClick={() => open("managed")}>
          <FolderPlus />
          {t.managed.title}
        </button>
      </div>
      {opened === "picker" && <FolderPicker choose={choose} close={close} />}
      {opened === "managed" && <ManagedFolder close={close} />}
      <Failure error={inspect.error} />
      {/* The form starts from the project's accepted commands, so it waits for the list. */}
      {preview && !projects.isPending && (
        <Preview
          key={inspect.submittedAt}
          preview={preview}
          projects={projects.data ?? []}
          added={close}
          close={close}
        />
      )}
      <Loaded query={projects}>
        {(list) =>
          list.length === 0
            ? !preview &&
              !opened && <Empty icon={FolderGit2} title={t.projects.emptyTitle} hint={t.projects.emptyHint} />
            : list.map((project) => <Added key={project.id} project={project} update={() => choose(project.path)} />)
        }
      </Loaded>
      <Agents />
    </Page>
  );
}

function Added({ project, update }: { project: Project; update: () => void }): ReactNode {
  const writing = project.terms.kind === "writing";
  return (
    <article className="panel padded stack" aria-label={project.name}>
      <div className="row">
        <div className="grow">
          <EditableName as="h2" name={project.name} rename={(name) => api.renameProject(project.id, { name })} />
          <p className="muted path">{project.path}</p>
        </div>
        {!project.missing && <button onClick={update}>{t.projects.update}</button>}
      </div>
      <Whereabouts project={project} />
      {writing && <p className="muted">{t.pack.kinds.writing}</p>}
      {(!writing || project.verify.length > 0) && <Commands commands={project.verify} />}
      <Allowed project={project} />
      <Knowledge project={project} />
      <ProjectModels project={project} />
    </article>
  );
}
