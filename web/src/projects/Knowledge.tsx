import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { useCall } from "../call/store";
import { shortTime } from "../format";
import { t } from "../strings";
import { Codes, Fact } from "../ui/Facts";
import { Choice } from "../ui/Fields";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { useDisclosure } from "../ui/use-disclosure";
import type { Project } from "../wire";
import { Learning } from "./Learning";

const FIRST_PAGE = "core.md";

/** What Wilco has read in a project. */
export function Knowledge({ project }: { project: Project }): ReactNode {
  const [reading, opener] = useDisclosure();
  const learn = useWrite(() => api.learn(project.id));
  const live = useCall((state) => state.conversation.learning.find((progress) => progress.project === project.id));
  return (
    <div className="knowledge stack">
      <Loaded query={useQuery(queries.knowledge(project.id))}>
        {({ manifest, documents, problem, progress: fetched }) => {
          const progress = live ?? fetched;
          return (
            <>
              <div className="row">
                <div className="grow">
                  <h3>{t.knowledge.title}</h3>
                  <p className="muted small">
                    {manifest
                      ? t.knowledge.summary(manifest.generation, manifest.files, shortTime(manifest.made_at))
                      : t.knowledge.unread}
                  </p>
                </div>
                {manifest && <button {...opener}>{t.knowledge.read}</button>}
                <button disabled={learn.isPending || progress !== null} onClick={() => learn.mutate()}>
                  {manifest ? t.knowledge.learnAgain : t.knowledge.learn}
                </button>
              </div>
              {progress && <Learning progress={progress} />}
              <Failure error={learn.error} />
              {problem && !progress && !project.missing && <Notice tone="orange" text={problem} />}
              {manifest?.partial && <Notice tone="orange" text={t.knowledge.partial} />}
              {reading && manifest && (
                <>
                  <Pages documents={documents} />
                  {manifest.terms.length > 0 && (
                    <dl className="facts">
                      <Fact label={t.knowledge.terms}>
                        <Codes items={manifest.terms} />
                      </Fact>
                    </dl>
                  )}
                  <ExportKnowledge project={project} />
                </>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function Pages({ documents }: { documents: Record<string, string> }): ReactNode {
  const [chosen, setChosen] = useState(FIRST_PAGE);
  const names = Object.keys(documents);
  const page = names.includes(chosen) ? chosen : names[0];
  if (page === undefined) return null;
  return (
    <>
      <div className="row">
        <Choice
          label={t.knowledge.page}
          options={Object.fromEntries(names.map((name) => [name, name]))}
          value={page}
          set={setChosen}
        />
      </div>
      <pre key={page} className="document" role="document" aria-label={page} tabIndex={0}>
        {documents[page]}
      </pre>
    </>
  );
}

function ExportKnowledge({ project: { id, path } }: { project: Project }): ReactNode {
  const [pointer, setPointer] = useState(false);
  const write = useWrite(() => api.exportKnowledge(id, { pointer }));
  const written = write.data?.map((file) => (file.startsWith(`${path}/`) ? file.slice(path.length + 1) : file));
  return (
    <>
      <div className="row">
        <button disabled={write.isPending} onClick={() => write.mutate()}>
          {t.knowledge.export}
        </button>
        <label className="choice">
          <input type="checkbox" checked={pointer} onChange={({ target }) => setPointer(target.checked)} />
          {t.knowledge.pointer}
        </label>
      </div>
      <Failure error={write.error} />
      {written && (
        <div role="status">
          <Notice text={t.knowledge.exported(written)} verbatim />
        </div>
      )}
    </>
  );
}
