import type { ReactNode } from "react";
import { useNewest } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { More } from "../records/Row";
import { t } from "../strings";
import { Fold } from "../ui/Fold";
import { Loaded } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import { Section } from "../ui/Section";
import { MemoryRow } from "./MemoryRow";
import { NewMemory } from "./NewMemory";

/** Empty for what is about the user, and undefined for everything. */
type Props = { project: string | undefined };

/** What is remembered, but for the candidates. */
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
  return (
    <Section title={t.memory.trusted}>
      <NewMemory project={project} />
      <Loaded query={query}>
        {(memories) =>
          memories.length > 0 ? (
            <List className="panel" project={project} memories={memories} more={more} />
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
      <NewMemory project={project} isHotWord />
      <Loaded query={query}>
        {(memories) =>
          memories.length > 0 && <List className="panel" project={project} memories={memories} more={more} />
        }
      </Loaded>
    </Section>
  );
}

function SetAside({ project, shelf }: Props & { shelf: "invalid" | "forgotten" }): ReactNode {
  const { query, more } = useNewest(shelf, { project });
  if (!query.data?.length) return <Failure error={query.error} />;
  return (
    <Fold title={t.memory[shelf]} count={`${query.data.length}${more ? "+" : ""}`}>
      <List project={project} memories={query.data} more={more} />
    </Fold>
  );
}

type ListProps = Props & { memories: RecordOf<"memory">[]; more: (() => void) | null; className?: string };

function List({ project, memories, more, className = "" }: ListProps): ReactNode {
  return (
    <ul className={`items ${className}`}>
      {memories.map((memory) => (
        <MemoryRow key={memory.id} memory={memory} showsScope={project === undefined} />
      ))}
      <More more={more} />
    </ul>
  );
}
