import type { ReactNode } from "react";
import { shortTime } from "../format";
import { useNames } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { t } from "../strings";

/** The small print under an artifact's title in a list. `children` come first. */
export function ArtifactSummary({
  artifact,
  children,
}: {
  artifact: RecordOf<"artifact">;
  children?: ReactNode;
}): ReactNode {
  const { category, project, version, updated_at } = artifact;
  const names = useNames();
  const parts = [project && names.project(project), t.artifacts.version(version), shortTime(updated_at)];
  return (
    <p className="meta">
      {children}
      <span className="badge tone-gray">{t.artifacts.categories[category]}</span>
      {parts.filter(Boolean).join(" · ")}
    </p>
  );
}
