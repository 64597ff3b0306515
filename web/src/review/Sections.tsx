import { Check } from "lucide-react";
import { memo, useRef, useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t, useLanguage } from "../strings";
import { NoteForm } from "../ui/NoteForm";
import { Failure } from "../ui/Notice";
import { Section } from "../ui/Section";
import type { Section as Written } from "../wire";
import { bodyOf } from "./body";

type Props = { task: string; sections: Written[]; takesRulings: boolean };

/** Writing has no tests, so the user rules on each section. */
export const Sections = memo(function Sections({ task, sections, takesRulings }: Props): ReactNode {
  useLanguage();
  if (sections.length === 0) return null;
  return (
    <Section title={t.sections.title} hint={takesRulings ? t.sections.hint : undefined}>
      {sections.map((section) => (
        <Entry key={section.id} task={task} section={section} takesRulings={takesRulings} />
      ))}
    </Section>
  );
});

function Entry({ task, section, takesRulings }: Omit<Props, "sections"> & { section: Written }): ReactNode {
  const { id, path, heading, change, text, before, ruling } = section;
  const article = useRef<HTMLElement>(null);
  const [refusing, setRefusing] = useState(false);
  const accept = useWrite(() => api.ruleOnSection(task, id, { accepted: true, note: "" }));
  const standing = ruling ? (ruling.accepted ? "accepted" : "refused") : "open";
  const tone = { accepted: "green", refused: "red", open: "orange" }[standing];
  const deleted = change === "deleted";
  return (
    <article className="written panel padded stack" aria-label={heading || path} ref={article} tabIndex={-1}>
      <header className="row">
        <div className="grow">
          <h3>{heading || path}</h3>
          <p className="muted small">
            {t.diff.changes[change]}
            {heading && <span className="path"> · {path}</span>}
          </p>
        </div>
        <span className={`badge tone-${tone}`}>{t.sections.standings[standing]}</span>
      </header>
      {deleted ? (
        <del className="prose">{bodyOf(before ?? text, heading)}</del>
      ) : (
        <p className="prose">{bodyOf(text, heading)}</p>
      )}
      {!deleted && before !== null && (
        <details>
          <summary className="muted small">{t.sections.before}</summary>
          <p className="prose muted">{bodyOf(before, heading)}</p>
        </details>
      )}
      {ruling?.note && !refusing && <p className="ruling-note verbatim">{t.sections.note(ruling.note)}</p>}
      <Failure error={accept.error} />
      {takesRulings && refusing && (
        <NoteForm
          draft={`section.${task}.${id}`}
          initial={ruling?.note}
          label={t.sections.noteLabel}
          submitLabel={t.sections.saveNote}
          save={(note) => api.ruleOnSection(task, id, { accepted: false, note })}
          close={() => {
            article.current?.focus({ preventScroll: true });
            setRefusing(false);
          }}
        />
      )}
      {takesRulings && !refusing && (
        <div className="row">
          <button aria-pressed={standing === "accepted"} onClick={() => accept.mutate()}>
            <Check />
            {t.sections.accept}
          </button>
          <button onClick={() => setRefusing(true)}>
            {standing === "refused" ? t.sections.editNote : t.sections.refuse}
          </button>
        </div>
      )}
    </article>
  );
}
