import { Check, ChevronRight, SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import { memo, useEffect, useMemo, useRef, useState, type CSSProperties, type ReactNode } from "react";
import { t, useLanguage } from "../strings";
import type { FileDiff } from "../wire";
import { Counts } from "./Counts";
import { moveAmong } from "./move";
import { Near } from "./Near";
import type { Note } from "./notes";
import { inGroups } from "./rows";
import { treeOf, type Entry } from "./tree";
import { useReading, useView } from "./view";
import { isViewed, useViewed } from "./viewed";

const LOOKS = {
  added: [SquarePlus, "green"],
  modified: [SquareDot, "gray"],
  deleted: [SquareMinus, "red"],
  renamed: [SquareArrowRight, "blue"],
} as const;
const GROUP_ROWS = 25;
/** As in the style sheet, in rem. */
const ROW_HEIGHT = 1.75;

type Props = { files: FileDiff[]; notes: Map<string, Note[]>; choose: (path: string) => void };

export const FileTree = memo(function FileTree({ files, notes, choose }: Props): ReactNode {
  useLanguage();
  const [closed, setClosed] = useState<string[]>([]);
  const groups = useMemo(() => inGroups(treeOf(files, closed), GROUP_ROWS), [files, closed]);
  const press = ({ path, file }: Entry<FileDiff>): void => {
    if (file) choose(path);
    else setClosed(closed.includes(path) ? closed.filter((other) => other !== path) : [...closed, path]);
  };
  if (files.length === 0) return null;
  return (
    <div
      className="file-tree"
      role="list"
      aria-label={t.diff.fileList}
      data-scrolls
      onKeyDown={(event) => moveAmong("button", event)}
    >
      {groups.map((entries, index) => (
        <Group key={index} entries={entries} isFirst={index === 0} notes={notes} closed={closed} press={press} />
      ))}
    </div>
  );
});

type Shared = Pick<Props, "notes"> & { closed: string[]; isFirst: boolean; press: (entry: Entry<FileDiff>) => void };

function Group({ entries, isFirst, ...shared }: Shared & { entries: Entry<FileDiff>[] }): ReactNode {
  const hasCurrent = useView(({ current }) => entries.some(({ path }) => path === current));
  return (
    <Near height={entries.length * ROW_HEIGHT} wanted={isFirst || hasCurrent}>
      {entries.map((entry, index) => (
        <Item key={entry.path} entry={entry} isFirst={isFirst && index === 0} {...shared} />
      ))}
    </Near>
  );
}

function Item({ entry, isFirst, notes, closed, press }: Shared & { entry: Entry<FileDiff> }): ReactNode {
  const { path, name, depth, file } = entry;
  const { task } = useReading();
  const viewed = useViewed((state) => file !== undefined && isViewed(state, task, file));
  const isCurrent = useView(({ current }) => current === path);
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isCurrent) row.current?.scrollIntoView({ block: "nearest" });
  }, [isCurrent]);
  const [Icon, tone] = file ? (viewed ? ([Check, "green"] as const) : LOOKS[file.change]) : [ChevronRight, "gray"];
  const state = file && (viewed ? t.diff.viewed : t.diff.changes[file.change]);
  return (
    <div role="listitem" ref={row} style={{ "--depth": depth } as CSSProperties}>
      <button
        className={`tone-${tone}${viewed ? " muted" : ""}`}
        title={path}
        tabIndex={isFirst || isCurrent ? 0 : -1}
        aria-current={isCurrent || undefined}
        aria-expanded={file ? undefined : !closed.includes(path)}
        onClick={() => press(entry)}
      >
        {state ? <Icon role="img" aria-label={state} /> : <Icon />}
        <span className="name">{name}</span>
        {file && <Counts files={[file]} comments={notes.get(path)?.length} />}
      </button>
    </div>
  );
}
