import { useEffect, useState, type ReactNode } from "react";
import { useRoute } from "../route";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import type { FileDiff } from "../wire";
import { parsePatch } from "./patch";
import "./diff.css";

const SIGNS = { added: "+", removed: "−", context: "", remark: "" };
/** Larger files, and those after the first few, start folded so that the page stays quick. */
const MOST_UNFOLDED_LINES = 400;
const MOST_UNFOLDED_FILES = 20;

function unfold(index: number): void {
  const file = document.getElementById(`file-${index}`);
  file?.setAttribute("open", "");
  file?.querySelector("summary")?.focus({ preventScroll: true });
  file?.scrollIntoView();
}

export function showDiff(): void {
  document.getElementById("diff")?.scrollIntoView();
}

export function Diff({ files }: { files: FileDiff[] }): ReactNode {
  const { atDiff } = useRoute();
  useEffect(() => {
    if (atDiff) showDiff();
  }, [atDiff]);
  return (
    <section className="stack" id="diff" aria-label={t.diff.title}>
      <h2>
        {t.diff.title} {files.length > 0 && <span className="muted small">{t.diff.files(files.length)}</span>}
      </h2>
      {files.length === 0 && <p className="muted">{t.diff.none}</p>}
      {files.length > 1 && (
        <ul className="file-list" aria-label={t.diff.fileList}>
          {files.map((file, index) => (
            <li key={index}>
              <button className="link" onClick={() => unfold(index)}>
                {file.path}
              </button>
              <Counts file={file} />
            </li>
          ))}
        </ul>
      )}
      {files.map((file, index) => (
        <File key={index} file={file} index={index} />
      ))}
    </section>
  );
}

function Counts({ file }: { file: FileDiff }): ReactNode {
  if (file.binary) return null;
  return (
    <span className="counts">
      <span className="tone-green">+{file.added}</span> <span className="tone-red">−{file.removed}</span>
    </span>
  );
}

function File({ file, index }: { file: FileDiff; index: number }): ReactNode {
  const [open, setOpen] = useState(index < MOST_UNFOLDED_FILES && file.added + file.removed <= MOST_UNFOLDED_LINES);
  return (
    <details className="panel" id={`file-${index}`} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span className="grow path">
          {file.old_path && file.old_path !== file.path && `${file.old_path} → `}
          {file.path}
        </span>
        <span className="row">
          <span className="badge tone-gray">{t.diff.changes[file.change]}</span>
          <Counts file={file} />
        </span>
      </summary>
      {open && <Lines file={file} />}
      {file.truncated && <Notice tone="orange" text={t.diff.truncated} />}
    </details>
  );
}

function Lines({ file }: { file: FileDiff }): ReactNode {
  if (file.binary) return <p className="padded muted">{t.diff.binary}</p>;
  if (file.patch === "") return !file.truncated && <p className="padded muted">{t.diff.noLines}</p>;
  return (
    <table className="patch" aria-label={file.path}>
      <tbody>
        {parsePatch(file.patch).map(({ kind, text, before, after }, index) => (
          <tr key={index} className={kind}>
            <td className="gutter">{before}</td>
            <td className="gutter">{after}</td>
            <td className="gutter">{SIGNS[kind]}</td>
            <td className="code">{text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
