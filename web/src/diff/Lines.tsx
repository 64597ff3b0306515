import { memo, useMemo, useState, type CSSProperties, type KeyboardEvent, type ReactNode } from "react";
import { t, useLanguage } from "../strings";
import type { FileDiff, Comment } from "../wire";
import { isAt, parsePatch, placeOf, type PatchLine } from "./patch";
import { Thread } from "./Thread";

const SIGNS = { added: "+", removed: "−", context: "", remark: "" };
/** The browser lays out only the chunks near the view, and React redraws only those with a comment. */
const CHUNK_LINES = 60;
const NO_COMMENTS: Comment[] = [];
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };

function inChunks(lines: PatchLine[]): PatchLine[][] {
  const length = Math.ceil(lines.length / CHUNK_LINES);
  return Array.from({ length }, (_, index) => lines.slice(index * CHUNK_LINES, (index + 1) * CHUNK_LINES));
}

/** A file is one stop for Tab, and the arrows move among its lines. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step || !(event.target instanceof HTMLElement) || !event.target.matches("button.numbers")) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>("button.numbers")];
  const next = buttons[Math.max(0, Math.min(buttons.length - 1, buttons.indexOf(event.target) + step))];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

type Props = { task: string; file: FileDiff; comments: Comment[]; takesComments: boolean };

export function Lines({ task, file, comments, takesComments }: Props): ReactNode {
  const chunks = useMemo(() => inChunks(parsePatch(file.patch)), [file.patch]);
  const [writingAt, setWritingAt] = useState<PatchLine | null>(null);
  if (file.binary) return <p className="padded muted">{t.diff.binary}</p>;
  if (chunks.length === 0) return !file.truncated && <p className="padded muted">{t.diff.noLines}</p>;
  return (
    <div className="patch" role="table" aria-label={file.path} onKeyDown={moveFocus}>
      {chunks.map((lines, index) => {
        const own = comments.filter((comment) => lines.some((line) => isAt(line, comment)));
        return (
          <Chunk
            key={index}
            task={task}
            path={file.path}
            lines={lines}
            tabStop={index === 0 ? lines.find(placeOf) : undefined}
            comments={own.length > 0 ? own : NO_COMMENTS}
            takesComments={takesComments}
            writingAt={takesComments && writingAt && lines.includes(writingAt) ? writingAt : null}
            writeAt={setWritingAt}
          />
        );
      })}
    </div>
  );
}

type ChunkProps = Omit<Props, "file"> & {
  path: string;
  lines: PatchLine[];
  tabStop: PatchLine | undefined;
  writingAt: PatchLine | null;
  writeAt: (line: PatchLine | null) => void;
};

const Chunk = memo(function Chunk(props: ChunkProps): ReactNode {
  useLanguage();
  const { task, path, lines, tabStop, comments, takesComments, writingAt, writeAt } = props;
  const rows = lines.flatMap((line, index) => {
    const row = <Row key={index} line={line} tabStop={line === tabStop} writeAt={takesComments ? writeAt : null} />;
    const own = comments.filter((comment) => isAt(line, comment));
    if (own.length === 0 && line !== writingAt) return [row];
    const thread = (
      <Thread
        key={`thread ${index}`}
        task={task}
        path={path}
        comments={own}
        removable={takesComments}
        writingAt={line === writingAt ? placeOf(line) : null}
        close={() => writeAt(null)}
      />
    );
    return [row, thread];
  });
  return (
    <div className="chunk" role="rowgroup" style={{ "--lines": lines.length } as CSSProperties}>
      {rows}
    </div>
  );
});

type RowProps = { line: PatchLine; tabStop: boolean; writeAt: ((line: PatchLine) => void) | null };

const Row = memo(function Row({ line, tabStop, writeAt }: RowProps): ReactNode {
  useLanguage();
  const place = placeOf(line);
  // Drawn by the style sheet, which keeps them out of a copied selection.
  const numbers = { className: "numbers", "data-before": line.before, "data-after": line.after };
  return (
    <div className={`line ${line.kind}`} role="row">
      <span role="cell">
        {place && writeAt ? (
          <button
            {...numbers}
            tabIndex={tabStop ? 0 : -1}
            aria-label={t.diff.commentOn(place)}
            onClick={() => writeAt(line)}
          />
        ) : (
          <span {...numbers} />
        )}
      </span>
      <span className="sign" role="cell">
        {SIGNS[line.kind]}
      </span>
      <span className="code" role="cell">
        {line.text}
      </span>
    </div>
  );
});
