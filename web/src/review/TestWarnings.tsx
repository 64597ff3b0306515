import type { ReactNode } from "react";
import { t } from "../strings";
import type { Review } from "../wire";
import { FileLink } from "./FileLink";
import { Warning } from "./Warning";

export function TestWarnings({ review: { test_warnings, files } }: { review: Review }): ReactNode {
  if (test_warnings.length === 0) return null;
  return (
    <Warning title={t.testWarnings.title}>
      <ul className="stack">
        {test_warnings.map(({ kind, path, count, examples }, index) => (
          <li key={index}>
            <p className="row">
              {t.testWarnings.kinds[kind](count)}
              {path && <FileLink path={path} files={files} />}
            </p>
            {examples.length > 0 && <pre>{examples.join("\n")}</pre>}
          </li>
        ))}
      </ul>
    </Warning>
  );
}
