import { ArrowDownFromLine, ArrowUpFromLine, UnfoldVertical } from "lucide-react";
import { Fragment, memo, useMemo, type PointerEvent, type ReactNode } from "react";
import { t, useLanguage } from "../strings";
import type { FileDiff } from "../wire";
import { startDraft } from "./drafts";
import { moveAmong } from "./move";
import { Near } from "./Near";
import type { Note } from "./notes";
import { isAt, placeOf, type Place } from "./patch";
import { inGroups, layOut, type Line, type Range, type Row } from "./rows";
import { painter, type Span } from "./spans";
import { Thread } from "./Thread";
import { showContext, useReading } from "./view";

const SIGNS = { added: "+", removed: "−", context: "", remark: "" };
/** As in the style sheet, in rem. */
export const LINE_HEIGHT = 1.25;
const CHUNK_ROWS = 40;
const MORE_CONTEXT = 20;

export type PlacedDraft = Place & { key: string };
type Props = { file: FileDiff; lines: Line[]; notes: Note[]; drafts: PlacedDraft[]; eager: boolean };

/** A selection that starts on one side stays on it. */
function selectSide({ target, currentTarget }: PointerEvent<HTMLElement>): void {
  if (target instanceof Element) currentTarget.dataset.selects = target.closest<HTMLElement>(".line")?.dataset.side;
}

const isOn = ({ cells }: Row, place: Place): boolean => cells.some((line) => line && isAt(line, place));

export function Lines({ file, lines, notes, drafts, eager }: Props): ReactNode {
  const { sideBySide, since } = useReading();
  // A file that has only one side would leave half of the window empty.
  const twoSides = sideBySide && file.change !== "added" && file.change !== "deleted";
  const { chunks, paint } = useMemo(() => {
    const { rows, partners } = layOut(lines, twoSides);
    const spans = painter(file.path, lines);
    return { chunks: inGroups(rows, CHUNK_ROWS), paint: (line: Line) => spans(line, partners.get(line)) };
  }, [file.path, lines, twoSides]);
  const tabStop = lines.find((line) => (since === undefined ? placeOf(line) : line.after));
  return (
    <div
      className="patch"
      role="table"
      aria-label={file.path}
      onKeyDown={(event) => moveAmong("button.numbers", event)}
      onPointerDown={selectSide}
    >
      {chunks.map((rows, index) => {
        const here = <Placed extends Place>(all: Placed[]): Placed[] | undefined => {
          const own = all.filter((place) => rows.some((row) => isOn(row, place)));
          return own.length > 0 ? own : undefined;
        };
        const chunk = { file, rows, paint, tabStop, eager };
        return <Chunk key={index} {...chunk} notes={here(notes)} drafts={here(drafts)} />;
      })}
    </div>
  );
}

type Shared = { file: FileDiff; paint: (line: Line) => Span[]; tabStop: Line | undefined };
type ChunkProps = Shared & {
  rows: Row[];
  eager: boolean;
  notes: Note[] | undefined;
  drafts: PlacedDraft[] | undefined;
};

/** Far from view it is one piece of text, in which the browser's search still finds words. */
const Chunk = memo(function Chunk({ eager, ...props }: ChunkProps): ReactNode {
  const { rows, notes, drafts } = props;
  const text = rows.map(({ cells }) => [...new Set(cells)].map((line) => line?.text).join(" ")).join("\n");
  return (
    <Near
      role="rowgroup"
      height={rows.length * LINE_HEIGHT}
      wanted={eager || notes !== undefined || drafts !== undefined}
      isStop={rows.some(({ startsChange }) => startsChange)}
      standIn={
        <div role="row">
          <div role="cell">{text}</div>
        </div>
      }
    >
      <Rows {...props} />
    </Near>
  );
});

function Rows({ rows, notes = [], drafts = [], ...shared }: Omit<ChunkProps, "eager">): ReactNode {
  return rows.map((row, index) => {
    const [ownNotes, ownDrafts] = [notes.filter((note) => isOn(row, note)), drafts.filter((it) => isOn(row, it))];
    return (
      <Fragment key={index}>
        <TableRow row={row} {...shared} />
        {ownNotes.length + ownDrafts.length > 0 && (
          <div className="thread" role="row">
            <div role="cell">
              <Thread notes={ownNotes} drafts={ownDrafts.map(({ key }) => key)} />
            </div>
          </div>
        )}
      </Fragment>
    );
  });
}

const TableRow = memo(function TableRow({ row: { cells, startsChange }, ...shared }: Shared & { row: Row }): ReactNode {
  useLanguage();
  const stop = startsChange ? { "data-stop": true, tabIndex: -1 } : {};
  if (cells.length === 2) {
    return (
      <div className="sides" role="row" {...stop}>
        {(["old", "new"] as const).map((side, index) => (
          <div key={side} className={`line ${cells[index]?.kind ?? "absent"}`} data-side={side}>
            {cells[index] ? <Cells line={cells[index]} side={side} {...shared} /> : <span role="cell" />}
          </div>
        ))}
      </div>
    );
  }
  return (
    <div className={`line ${cells[0].kind}`} role="row" {...stop}>
      <Cells line={cells[0]} {...shared} />
    </div>
  );
});

function Cells({ file, line, side, paint, tabStop }: Shared & { line: Line; side?: Place["side"] }): ReactNode {
  const { task, commit, since, takesComments } = useReading();
  const place = placeOf(line);
  // The lines that an earlier round had are not in the diff that the agent is told about.
  const takesOne = takesComments && place && place.side === (side ?? place.side) && (since === undefined || line.after);
  // Drawn by the style sheet, which keeps them out of a copied selection.
  const numbers = {
    className: "numbers",
    "data-before": side === "new" ? undefined : line.before,
    "data-after": side === "old" ? undefined : line.after,
  };
  const hidden = commit === null ? undefined : line.hidden;
  return (
    <>
      <span role="cell">
        {hidden ? (
          <MoreContext hidden={hidden} endsFile={line.endsFile} show={(range) => showContext(task, file, range)} />
        ) : takesOne ? (
          <button
            {...numbers}
            tabIndex={line === tabStop ? 0 : -1}
            aria-label={t.diff.commentOn(place)}
            onClick={() => startDraft({ task, commit, path: file.path, ...place, quote: line.text.trim(), text: "" })}
          />
        ) : (
          <span {...numbers} />
        )}
      </span>
      <span className="sign" role="cell">
        {SIGNS[line.kind]}
      </span>
      <span className="code" role="cell">
        {line.text.startsWith("\\") && line.kind === "remark" ? t.diff.noNewline : paint(line).map(drawn)}
      </span>
    </>
  );
}

function drawn({ text, colour, changed }: Span, index: number): ReactNode {
  if (!colour && !changed) return text;
  const Tag = changed ? "mark" : "span";
  return (
    <Tag key={index} data-colour={colour}>
      {text}
    </Tag>
  );
}

function MoreContext(props: { hidden: Range; endsFile: boolean | undefined; show: (range: Range) => void }): ReactNode {
  const [from, to] = props.hidden;
  const few = to - from < MORE_CONTEXT;
  const ways = [
    [few, UnfoldVertical, t.diff.showHidden(to - from + 1), [from, to]],
    [!few && from > 1, ArrowDownFromLine, t.diff.showAfter(from - 1), [from, from + MORE_CONTEXT - 1]],
    [!few && !props.endsFile, ArrowUpFromLine, t.diff.showBefore(to + 1), [to - MORE_CONTEXT + 1, to]],
  ] as const;
  return (
    <span className="more-context">
      {ways.map(
        ([applies, Icon, label, range], index) =>
          applies && (
            <button key={index} aria-label={label} title={label} data-repeats onClick={() => props.show([...range])}>
              <Icon />
            </button>
          ),
      )}
    </span>
  );
}
