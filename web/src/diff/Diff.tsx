import { FileDiff as DiffIcon } from "lucide-react";
import type { ReactNode } from "react";
import { links } from "../route";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Section } from "../ui/Section";
import type { FileDiff, Review } from "../wire";
import { Counts } from "./Counts";
import { Files, Strays } from "./Files";
import { isLive, useChanges } from "./use-changes";
import { isLarge, ReadingContext, showFile } from "./view";
import "./diff.css";

/** A change within both limits is read on the task's page. Of a larger one, that page lists this many files. */
const MOST_FILES = 8;
const MOST_LINES = 300;

function isSmall(files: FileDiff[]): boolean {
  const unfolded = files.filter((file) => !file.generated);
  const lines = unfolded.reduce((lines, { added, removed }) => lines + added + removed, 0);
  return files.length <= MOST_FILES && lines <= MOST_LINES && !unfolded.some(isLarge);
}

/** The changes as a part of the task's page. */
export function Diff({ review }: { review: Review }): ReactNode {
  const folded = review.sections.length > 0;
  const { reading, notes, files } = useChanges(review, { since: undefined, sideBySide: false, folded });
  const { task, takesComments } = reading;
  const live = isLive(review);
  const draw = (files: FileDiff[]): ReactNode => (
    <>
      {files.length === 0 && <p className="muted">{live ? t.diff.noneYet : t.diff.none}</p>}
      <Strays files={files} notes={notes} title={t.diff.strays} />
      {isSmall(files) ? (
        <Files files={files} notes={notes} eager />
      ) : (
        <ul className="file-list panel" aria-label={t.diff.fileList}>
          {files.slice(0, MOST_FILES).map((file) => (
            <li key={file.path}>
              <button className="link path" onClick={() => showFile(task, file.path)}>
                {file.path}
              </button>
              <Counts files={[file]} comments={notes.get(file.path)?.length} />
            </li>
          ))}
          {files.length > MOST_FILES && (
            <li className="small">
              <a href={links.diff(task)}>{t.diff.moreFiles(files.length - MOST_FILES)}</a>
            </li>
          )}
        </ul>
      )}
    </>
  );
  const hint = takesComments && review.files.length > 0 && isSmall(review.files) ? t.diff.hint : undefined;
  return (
    <Section title={live ? t.diff.soFar : t.diff.title} hint={hint}>
      <ReadingContext value={reading}>
        <Loaded query={files}>{draw}</Loaded>
      </ReadingContext>
    </Section>
  );
}

/** The way to the page that shows nothing but the changes. */
export function DiffLink({ review }: { review: Review }): ReactNode {
  const files = useChanges(review, { since: undefined, sideBySide: false, folded: false }).files.data ?? [];
  if (files.length === 0) return null;
  return (
    <a className="button diff-link" href={links.diff(review.task.id)}>
      <DiffIcon />
      {t.diff.open}
      <span className="muted small">{t.diff.files(files.length)}</span>
      <Counts files={files} />
    </a>
  );
}
