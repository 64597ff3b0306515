import type { ReactNode } from "react";
import { t } from "../strings";
import type { Review } from "../wire";
import { FileLink } from "./FileLink";
import { Warning } from "./Warning";

export function ChangedSettings({ review: { changed_settings, files } }: { review: Review }): ReactNode {
  if (changed_settings.length === 0) return null;
  return (
    <Warning title={t.changedSettings.title}>
      <p>{t.changedSettings.hint}</p>
      <ul>
        {changed_settings.map((path) => (
          <li key={path}>
            <FileLink path={path} files={files} />
          </li>
        ))}
      </ul>
    </Warning>
  );
}
