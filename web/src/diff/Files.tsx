import { memo, useMemo, type ReactNode } from "react";
import { t } from "../strings";
import type { FileDiff } from "../wire";
import { File, linesHeight } from "./File";
import { Near } from "./Near";
import { NO_NOTES, type Note } from "./notes";
import { inGroups } from "./rows";
import { Thread } from "./Thread";
import { isOpen, useReading, useView } from "./view";

const GROUP_FILES = 10;
/** Up to this many files all stay in the page, where the browser's search finds their words. */
const MOST_KEPT = 100;
/** A file's name, and the space after it, in rem. */
const HEAD_HEIGHT = 3.25;

type Props = { files: FileDiff[]; notes: Map<string, Note[]>; eager?: boolean };

export const Files = memo(function Files({ files, notes, eager = false }: Props): ReactNode {
  const groups = useMemo(() => inGroups(files, GROUP_FILES), [files]);
  return (
    <div className="diff-files">
      {groups.map((group, index) => (
        <Group key={index} files={group} notes={notes} eager={eager} kept={files.length <= MOST_KEPT} />
      ))}
    </div>
  );
});

function Group({ files, notes, eager, kept }: Required<Props> & { kept: boolean }): ReactNode {
  const reading = useReading();
  const hasTarget = useView(({ target }) => target !== null && files.some(({ path }) => path === target.path));
  const open = files.filter((file) => isOpen(reading, file));
  const height = open.reduce((height, file) => height + linesHeight(file), files.length * HEAD_HEIGHT);
  return (
    <Near height={height} wanted={kept || hasTarget} isStop={open.length > 0}>
      {files.map((file) => (
        <File key={file.path} file={file} notes={notes.get(file.path) ?? NO_NOTES} eager={eager} />
      ))}
    </Near>
  );
}

/** The comments on files that are not among these. */
export function Strays({ files, notes, title }: Props & { title: string }): ReactNode {
  const paths = new Set(files.map(({ path }) => path));
  const strays = [...notes].flatMap(([path, own]) => (paths.has(path) ? [] : own));
  if (strays.length === 0) return null;
  return (
    <details className="panel strays" aria-label={title} open={strays.some(({ round }) => round === undefined)}>
      <summary>
        {title}
        <span className="badge tone-gray">{t.diff.comments(strays.length)}</span>
      </summary>
      <Thread notes={strays} apart="file" />
    </details>
  );
}
