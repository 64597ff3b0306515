import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useNewest } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { t } from "../strings";
import { Fold } from "../ui/Fold";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { QuickAdd } from "../ui/QuickAdd";
import { Section } from "../ui/Section";
import type { About } from "../wire";
import { MemoryRow } from "./MemoryRow";

/** Empty for the user's profile. */
type Props = { project: string };

const STATEMENTS: About[] = ["fact", "decision", "preference"];

/** Everything remembered of the user or of one project, but for the candidates. */
export function Shelves({ project }: Props): ReactNode {
  return (
    <>
      <InUse project={project} />
      <HotWords project={project} />
      <SetAside project={project} shelf="invalid" />
      <SetAside project={project} shelf="forgotten" />
    </>
  );
}

function InUse({ project }: Props): ReactNode {
  const { query, more } = useNewest("trusted", { project });
  const [about, setAbout] = useState<About>("fact");
  const [held, setHeld] = useState(false);
  const add = async (text: string): Promise<void> => {
    setHeld(false);
    const [added] = await api.addRecord({ kind: "memory", text, about, project: project || null });
    setHeld(added?.kind === "memory" && added.status === "candidate");
  };
  return (
    <Section title={t.memory.trusted}>
      <QuickAdd draft={`memory.${project}`} label={t.memory.newMemory} add={add}>
        <select
          className="memory-kind"
          aria-label={t.memory.about}
          value={about}
          onChange={({ target }) => setAbout(target.value as About)}
        >
          {STATEMENTS.map((kind) => (
            <option key={kind} value={kind}>
              {t.memory.abouts[kind]}
            </option>
          ))}
        </select>
      </QuickAdd>
      {held && (
        <Notice tone="orange" text={t.memory.held}>
          <button onClick={() => setHeld(false)}>{t.common.dismiss}</button>
        </Notice>
      )}
      <Loaded query={query}>
        {(memories) =>
          memories.length > 0 ? (
            <List className="panel" memories={memories} more={more} />
          ) : (
            <p className="muted">{t.memory.noTrusted}</p>
          )
        }
      </Loaded>
    </Section>
  );
}

function HotWords({ project }: Props): ReactNode {
  const { query, more } = useNewest("hot_words", { project });
  return (
    <Section title={t.memory.hotWords} hint={t.memory.hotWordsHint}>
      <QuickAdd
        draft={`hot-word.${project}`}
        label={t.memory.newHotWord}
        placeholder={t.memory.hotWordPlaceholder}
        add={(text) => api.addRecord({ kind: "memory", text, about: "hot_word", project: project || null })}
      />
      <Loaded query={query}>
        {(memories) => memories.length > 0 && <List className="panel" memories={memories} more={more} />}
      </Loaded>
    </Section>
  );
}

function SetAside({ project, shelf }: Props & { shelf: "invalid" | "forgotten" }): ReactNode {
  const { query, more } = useNewest(shelf, { project });
  if (!query.data?.length) return <Failure error={query.error} />;
  return (
    <Fold title={t.memory[shelf]} count={`${query.data.length}${more ? "+" : ""}`}>
      <List memories={query.data} more={more} />
    </Fold>
  );
}

function List(props: { memories: RecordOf<"memory">[]; more: (() => void) | null; className?: string }): ReactNode {
  return (
    <ul className={`items ${props.className ?? ""}`}>
      {props.memories.map((memory) => (
        <MemoryRow key={memory.id} memory={memory} />
      ))}
      {props.more && (
        <li className="item">
          <button className="link" onClick={props.more}>
            {t.common.showMore}
          </button>
        </li>
      )}
    </ul>
  );
}
