import { useMutation, useQuery } from "@tanstack/react-query";
import { FolderGit2 } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Commands } from "../ui/Facts";
import { Loaded } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import type { Project } from "../wire";
import { Preview } from "./Preview";

export function ProjectsPage(): ReactNode {
  const [path, setPath] = useState("");
  const projects = useQuery(queries.projects);
  const inspect = useMutation({ mutationFn: api.inspectProject });
  const preview = inspect.data;
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    inspect.mutate({ path: path.trim() });
  };
  const close = (): void => {
    inspect.reset();
    setPath("");
  };
  return (
    <Page title={t.nav.pages.projects} subtitle={t.projects.subtitle}>
      <form className="inline-form" onSubmit={submit}>
        <label>
          {t.projects.path}
          <input
            placeholder={t.projects.pathPlaceholder}
            autoCapitalize="none"
            spellCheck={false}
            value={path}
            onChange={({ target }) => setPath(target.value)}
          />
        </label>
        <button disabled={inspect.isPending || path.trim() === ""}>{t.projects.inspect}</button>
      </form>
      <Failure error={inspect.error} />
      {/* The form starts from the project's accepted commands, so it waits for the list. */}
      {preview && !projects.isPending && (
        <Preview
          key={inspect.submittedAt}
          preview={preview}
          known={projects.data?.find(({ path }) => path === preview.path)}
          close={close}
        />
      )}
      <Loaded query={projects}>
        {(list) =>
          list.length === 0
            ? !preview && <Empty icon={FolderGit2} title={t.projects.emptyTitle} hint={t.projects.emptyHint} />
            : list.map((project) => (
                <Added key={project.id} project={project} update={() => inspect.mutate({ path: project.path })} />
              ))
        }
      </Loaded>
    </Page>
  );
}

function Added({ project, update }: { project: Project; update: () => void }): ReactNode {
  return (
    <article className="panel padded stack" aria-label={project.name}>
      <div className="row">
        <div className="grow">
          <h2>{project.name}</h2>
          <p className="muted path">{project.path}</p>
        </div>
        <button onClick={update}>{t.projects.update}</button>
      </div>
      <Commands commands={project.verify} />
    </article>
  );
}
