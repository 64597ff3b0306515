import { useMutation, useQuery } from "@tanstack/react-query";
import { FolderGit2, FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { FolderPicker } from "../projects/FolderPicker";
import { PathForm } from "../projects/PathForm";
import { Preview } from "../projects/Preview";
import { goTo, links } from "../route";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { useDisclosure } from "../ui/use-disclosure";
import { useDraft } from "../ui/use-draft";
import type { Project } from "../wire";
import { Step } from "./Step";
import { pick, usePicked } from "./use-picked";

export function RepositoryStep(): ReactNode {
  const projects = useQuery(queries.projects).data;
  const picked = usePicked();
  const [path, setPath] = useDraft("setup.path");
  const inspect = useMutation({ mutationFn: api.inspectProject });
  const choose = (path: string): void => inspect.mutate({ path });
  const goOnWith = (project: Project): void => {
    pick(project);
    setPath(null);
    goTo(links.setupStep("terminal"));
  };
  const present = projects?.filter(({ missing }) => !missing) ?? [];
  const found = useQuery(queries.repositories).data?.filter(({ path }) => present.every((own) => own.path !== path));
  const [browsing, opener, close] = useDisclosure();
  const words = t.setup.repository;
  return (
    <Step name="repository" words={words} done={picked !== undefined && !inspect.data}>
      {inspect.data && projects ? (
        <Preview brief preview={inspect.data} projects={projects} added={goOnWith} close={inspect.reset} />
      ) : (
        <>
          <ul className="repositories panel divided">
            {present.map((project) => (
              <Row key={project.id} {...project}>
                {project === picked ? (
                  <span className="badge tone-green">{t.setup.inUse}</span>
                ) : (
                  <button aria-label={t.picker.chooseNamed(project.name)} onClick={() => goOnWith(project)}>
                    {t.picker.choose}
                  </button>
                )}
              </Row>
            ))}
            {found?.map(({ name, path }) => (
              <Row key={path} name={name} path={path}>
                <button
                  aria-label={t.picker.chooseNamed(name)}
                  disabled={inspect.isPending}
                  onClick={() => choose(path)}
                >
                  {t.picker.choose}
                </button>
              </Row>
            ))}
          </ul>
          <PathForm path={path} set={setPath} busy={inspect.isPending} choose={choose} />
          <Failure error={inspect.error} />
          <div className="row">
            <button {...opener}>
              <FolderOpen />
              {t.picker.title}
            </button>
          </div>
          {browsing && <FolderPicker choose={choose} close={close} />}
        </>
      )}
    </Step>
  );
}

function Row({ name, path, children }: { name: string; path: string; children: ReactNode }): ReactNode {
  return (
    <li className="row">
      <FolderGit2 />
      <div className="grow">
        <h2>{name}</h2>
        <p className="muted path">{path}</p>
      </div>
      {children}
    </li>
  );
}
