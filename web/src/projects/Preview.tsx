import { useEffect, useRef, useState, type ReactNode } from "react";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import type { Project, ProjectPreview } from "../wire";
import { TermsForm } from "./TermsForm";

type Props = {
  preview: ProjectPreview;
  projects: Project[];
  /** Begins with only what a first task needs. */
  brief?: boolean;
  added: (project: Project) => void;
  close: () => void;
};

export function Preview({ preview, projects, brief, added, close }: Props): ReactNode {
  const known = projects.find(
    ({ path, name, missing }) => path === preview.path || (missing && name === preview.known_as),
  );
  const [accepted, setAccepted] = useState(known);
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus(), [accepted]);
  const [title] = useState(
    known ? t.projects.change(known.name) : t.projects.preview(preview.known_as ?? preview.name),
  );
  return (
    <section className="panel padded stack" aria-label={title} ref={panel} tabIndex={-1}>
      <div>
        <h2>{title}</h2>
        <p className="muted small">
          <span className="path">{preview.path}</span> · {t.projects.branch(preview.branch)}
        </p>
      </div>
      {preview.known_as !== null && known?.path !== preview.path && (
        <Notice text={t.projects.knownAs(preview.known_as)} verbatim />
      )}
      {accepted && (
        <Notice text={t.projects.replaces}>
          <button onClick={() => setAccepted(undefined)}>{t.projects.startOver}</button>
        </Notice>
      )}
      {preview.warnings.map((warning, index) => (
        <Notice key={index} tone="orange" text={warning} />
      ))}
      {preview.refused_keys.length > 0 && (
        <Notice tone="orange" verbatim text={t.projects.refusedKeys(preview.refused_keys)} />
      )}
      <p>{t.projects.trust}</p>
      <TermsForm
        key={accepted?.id}
        start={{ ...(accepted ?? preview), path: preview.path }}
        couldCopy={preview.could_copy}
        brief={brief}
        isChange={known?.path === preview.path}
        added={added}
        close={close}
      />
    </section>
  );
}
