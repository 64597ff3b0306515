import { useQuery } from "@tanstack/react-query";
import { ChevronRight, UnfoldVertical } from "lucide-react";
import { Fragment, memo, useEffect, useMemo, useRef, type ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { queries } from "../api/queries";
import { t, useLanguage } from "../strings";
import { Notice } from "../ui/Notice";
import type { FileDiff } from "../wire";
import { Counts } from "./Counts";
import { useDrafts } from "./drafts";
import { LINE_HEIGHT, Lines } from "./Lines";
import { bringToTop } from "./move";
import { Near } from "./Near";
import type { Note } from "./notes";
import { isAt, parsePatch } from "./patch";
import { CONTEXT, withContext, type Range } from "./rows";
import { Thread } from "./Thread";
import { isLarge, isOpen, keyOf, setOpen, setViewed, showContext, useReading, useView } from "./view";
import { isViewed, useViewed } from "./viewed";

/** In rem, for a file that is not drawn yet. */
export const linesHeight = ({ added, removed }: FileDiff): number => (added + removed + CONTEXT) * LINE_HEIGHT;

type Props = { file: FileDiff; notes: Note[]; /** Its lines are drawn wherever they are. */ eager: boolean };

export const File = memo(function File({ file: listed, notes, eager }: Props): ReactNode {
  useLanguage();
  const reading = useReading();
  const { task, commit } = reading;
  const viewed = useViewed((state) => isViewed(state, task, listed));
  useView(({ opened }) => opened[keyOf(task, listed)]);
  // Only once it is loaded does a file of few lines turn out to be large.
  const loaded = useQuery({ ...queries.changedFile(reading, listed, false), enabled: false }).data;
  const file = listed.truncated ? (loaded ?? listed) : listed;
  const open = isOpen(reading, file);

  const box = useRef<HTMLDivElement>(null);
  const target = useView(({ target }) => (target?.path === file.path ? target : null));
  useEffect(() => {
    if (!target || !box.current) return;
    if (target.unfolds && !open) return setOpen(task, file, true);
    const comments = [...box.current.querySelectorAll<HTMLElement>("[data-comment]")];
    bringToTop(comments.find(({ dataset }) => dataset.comment === target.comment) ?? box.current);
    useView.setState({ target: null, current: file.path });
  }, [target, open, task, file]);
  // Folding a file whose start has scrolled away would land somewhere in the files after it.
  const fold = (change: () => void): void => {
    box.current?.querySelector(".file-start")?.scrollIntoView({ block: "nearest" });
    change();
  };

  const why = file.generated ? t.diff.generated : isLarge(file) && t.diff.large;
  const hasMore = open && commit !== null && !file.binary && file.change !== "added" && file.change !== "deleted";
  return (
    <div className="file" role="group" aria-label={file.path} data-path={file.path} tabIndex={-1} ref={box}>
      <div className="file-start" />
      <div className="file-head">
        <button className="file-name path" aria-expanded={open} onClick={() => fold(() => setOpen(task, file, !open))}>
          <ChevronRight />
          <Path text={file.old_path && file.old_path !== file.path ? `${file.old_path} → ${file.path}` : file.path} />
        </button>
        {file.mode_change && <span className="badge tone-orange">{modeWords(file.mode_change)}</span>}
        {why && <span className="badge tone-gray">{why}</span>}
        {file.change !== "modified" && !(why && file.change === "added") && (
          <span className="badge tone-gray">{t.diff.changes[file.change]}</span>
        )}
        <Counts files={[file]} comments={notes.length} />
        {hasMore && file.added + file.removed > 0 && (
          <button
            className="quiet compact icon-only"
            aria-label={t.diff.showWhole}
            title={t.diff.showWhole}
            onClick={() => showContext(task, file, [1, Infinity])}
          >
            <UnfoldVertical />
          </button>
        )}
        {commit !== null && (
          <label className="tick">
            <input type="checkbox" checked={viewed} onChange={() => fold(() => setViewed(task, file, !viewed))} />
            {t.diff.viewed}
          </label>
        )}
      </div>
      {open &&
        (file.truncated && commit !== null ? (
          <Near height={linesHeight(file)} wanted={false} isStop>
            <Load file={listed} />
          </Near>
        ) : (
          <Body file={file} notes={notes} eager={eager} />
        ))}
    </div>
  );
});

/** Breaks after a slash rather than within a name. */
function Path({ text }: { text: string }): ReactNode {
  return (
    <span>
      {text.split(/(?<=\/)/).map((part, index) => (
        <Fragment key={index}>
          {part}
          <wbr />
        </Fragment>
      ))}
    </span>
  );
}

/** Git gives the change as two modes, such as "100644 → 100755". */
function modeWords(change: string): string {
  const names: Record<string, string> = t.diff.modes;
  return change.replace(/\d+/g, (mode) => names[mode] ?? mode);
}

function Failed({ query }: { query: { error: Error | null; refetch: () => Promise<unknown> } }): ReactNode {
  if (!query.error) return null;
  return (
    <Notice tone="red" text={query.error.message}>
      <button onClick={() => void query.refetch()}>{t.common.tryAgain}</button>
    </Notice>
  );
}

/** Fetches a patch that the review left out. */
function Load({ file }: { file: FileDiff }): ReactNode {
  const query = useQuery(queries.changedFile(useReading(), file, false));
  if (query.error) return <Failed query={query} />;
  return (
    <p className="file-note" style={{ height: `${linesHeight(file)}rem` }} data-stop tabIndex={-1}>
      {t.common.loading}
    </p>
  );
}

function Body({ file, notes, eager }: Props): ReactNode {
  const reading = useReading();
  const { task, commit, since, takesComments } = reading;
  const patch = useMemo(() => parsePatch(file.patch), [file.patch]);
  const keys = useDrafts(
    useShallow(({ drafts }) =>
      [...drafts].flatMap(([key, draft]) =>
        takesComments && !draft.id && draft.task === task && draft.commit === commit && draft.path === file.path
          ? key
          : [],
      ),
    ),
  );
  const drafts = keys.flatMap((key) => {
    const draft = useDrafts.getState().drafts.get(key);
    return draft ? { key, side: draft.side, line: draft.line } : [];
  });
  const hasLine = ({ side, outdated }: { side: string; outdated?: boolean }): boolean =>
    !outdated && (since === undefined || side === "new");

  // A comment outside the hunks brings its own context. The numbers are joined so that a refetch redraws nothing.
  const outside = [...notes, ...drafts]
    .filter((place) => place.side === "new" && hasLine(place) && !patch.some((line) => isAt(line, place)))
    .map(({ line }) => line)
    .join();
  const asked = useView(({ context }) => context[keyOf(task, file)]);
  const whole = useQuery({
    ...queries.changedFile(reading, file, true),
    enabled: asked !== undefined || outside !== "",
  });
  const wholePatch = whole.data?.patch;
  const lines = useMemo(() => {
    const source = wholePatch ? parsePatch(wholePatch).flatMap(({ after, text }) => (after ? text : [])) : undefined;
    const around = outside ? outside.split(",").map((line): Range => [+line - CONTEXT, +line + CONTEXT]) : [];
    return commit === null ? patch : withContext(patch, source, [...(asked ?? []), ...around]);
  }, [patch, wholePatch, asked, outside, commit]);

  const isPlaced = (place: Note | (typeof drafts)[number]): boolean =>
    hasLine(place) && lines.some((line) => isAt(line, place));
  const [apart, draftsApart] = [notes.filter((note) => !isPlaced(note)), drafts.filter((draft) => !isPlaced(draft))];
  const note = file.binary ? t.diff.binary : file.truncated ? t.diff.cutShort : lines.length === 0 && t.diff.noLines;
  return (
    <>
      {apart.length + draftsApart.length > 0 && (
        <Thread notes={apart} drafts={draftsApart.map(({ key }) => key)} apart="line" />
      )}
      <Failed query={whole} />
      {lines.length > 0 && (
        <Lines
          file={file}
          lines={lines}
          notes={notes.filter(isPlaced)}
          drafts={drafts.filter(isPlaced)}
          eager={eager}
        />
      )}
      {note && <p className="file-note">{note}</p>}
    </>
  );
}
