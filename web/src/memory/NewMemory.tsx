import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useProjectOptions } from "../records/hooks";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import { QuickAdd } from "../ui/QuickAdd";
import { useDraftFields } from "../ui/use-draft-fields";
import type { About } from "../wire";

const STATEMENTS: About[] = ["fact", "decision", "preference"];

/** Adds a statement or a hot word. Without a `project`, which is empty for the user's own, it asks whose it is. */
export function NewMemory({ project, isHotWord }: { project: string | undefined; isHotWord?: boolean }): ReactNode {
  const key = `${isHotWord ? "hot-word" : "memory"}.${project ?? "any"}`;
  const [draft, set] = useDraftFields<{ about: About; owner: string }>(key, { about: "fact", owner: "" });
  const [held, setHeld] = useState(false);
  const words = t.memory;
  const owners = useProjectOptions(words.profile);
  const owner = project ?? (draft.owner in owners ? draft.owner : "");
  const add = async (text: string): Promise<void> => {
    setHeld(false);
    const about = isHotWord ? "hot_word" : draft.about;
    const [added] = await api.addRecord({ kind: "memory", text, about, project: owner || null });
    setHeld(added?.kind === "memory" && added.status === "candidate");
  };
  return (
    <>
      <QuickAdd
        draft={key}
        label={isHotWord ? words.newHotWord : words.newMemory}
        placeholder={isHotWord ? words.hotWordPlaceholder : undefined}
        add={add}
      >
        {!isHotWord && (
          <select
            className="memory-kind"
            aria-label={words.about}
            value={draft.about}
            onChange={({ target }) => set({ about: target.value as About })}
          >
            {STATEMENTS.map((kind) => (
              <option key={kind} value={kind}>
                {words.abouts[kind]}
              </option>
            ))}
          </select>
        )}
        {project === undefined && Object.keys(owners).length > 1 && (
          <select
            className="memory-kind"
            aria-label={words.belongsTo}
            value={owner}
            onChange={({ target }) => set({ owner: target.value })}
          >
            {Object.entries(owners).map(([id, name]) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        )}
      </QuickAdd>
      {held && (
        <Notice tone="orange" text={words.held}>
          <button onClick={() => setHeld(false)}>{t.common.dismiss}</button>
        </Notice>
      )}
    </>
  );
}
