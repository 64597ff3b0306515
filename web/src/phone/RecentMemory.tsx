import { Brain } from "lucide-react";
import type { ReactNode } from "react";
import { MemoryFacts } from "../memory/MemoryFacts";
import { useNewest } from "../records/hooks";
import { Row } from "../records/Row";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Empty, Page } from "../ui/Page";

/** What is in use, of the profile and every project together. */
export function RecentMemory(): ReactNode {
  const { query, more } = useNewest("trusted", {});
  const words = t.phone.memory;
  return (
    <Page title={t.nav.pages.memory} subtitle={words.subtitle}>
      <Loaded query={query}>
        {(memories) =>
          memories.length === 0 ? (
            <Empty icon={Brain} title={words.emptyTitle} hint={words.emptyHint} />
          ) : (
            <ul className="items panel">
              {memories.map((memory) => (
                <Row key={memory.id} title={memory.text}>
                  <MemoryFacts memory={memory} showsScope />
                </Row>
              ))}
            </ul>
          )
        }
      </Loaded>
      {more && <button onClick={more}>{t.common.showMore}</button>}
    </Page>
  );
}
