import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../strings";
import type { Review } from "../wire";
import { FileLink } from "./FileLink";

export function ChangedSettings({ review: { changed_settings, files } }: { review: Review }): ReactNode {
  if (changed_settings.length === 0) return null;
  return (
    <section className="test-warnings gaps" aria-label={t.changedSettings.title}>
      <TriangleAlert />
      <div className="stack grow">
        <strong>{t.changedSettings.title}</strong>
        <p>{t.changedSettings.hint}</p>
        <ul>
          {changed_settings.map((path) => (
            <li key={path}>
              <FileLink path={path} files={files} />
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}
