import type { ReactNode } from "react";
import { t } from "../strings";
import type { LearningProgress } from "../wire";

export function Learning({ progress }: { progress: LearningProgress }): ReactNode {
  const { name, stage, files, expected, seconds_left } = progress;
  const parts = [
    t.knowledge.stages[stage],
    files > 0 && t.knowledge.files(files),
    seconds_left && t.knowledge.left(seconds_left),
  ];
  return (
    <div className="learning">
      <strong>{t.knowledge.learning(name)}</strong>
      <progress
        aria-label={t.knowledge.learning(name)}
        value={stage === "listing" && expected ? files / expected : undefined}
      />
      <span className="muted">{parts.filter(Boolean).join(" · ")}</span>
    </div>
  );
}
