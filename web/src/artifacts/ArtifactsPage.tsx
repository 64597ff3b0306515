import { FileText, Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { hasDraft } from "../records/drafts";
import { useNewest } from "../records/hooks";
import { UndoBar } from "../records/UndoBar";
import { links } from "../route";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Empty, Page } from "../ui/Page";
import { useDisclosure } from "../ui/use-disclosure";
import { ArtifactForm, NEW_DRAFT } from "./ArtifactForm";
import { ArtifactSummary } from "./ArtifactSummary";

export function ArtifactsPage(): ReactNode {
  const [adding, opener, close] = useDisclosure(hasDraft(NEW_DRAFT));
  const [filter, setFilter] = useState("");
  const containing = filter.trim() || undefined;
  const { query, more } = useNewest("artifacts", { containing });
  const nothing = containing ? (
    <p className="muted">{t.artifacts.noMatch}</p>
  ) : (
    !adding &&
    !query.isPlaceholderData && <Empty icon={FileText} title={t.artifacts.emptyTitle} hint={t.artifacts.emptyHint} />
  );
  return (
    <Page title={t.nav.pages.artifacts} subtitle={t.artifacts.subtitle}>
      <div className="row">
        <input
          className="grow"
          type="search"
          aria-label={t.artifacts.filter}
          placeholder={t.artifacts.filter}
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <button {...opener}>
          <Plus />
          {t.artifacts.add}
        </button>
      </div>
      {adding && <ArtifactForm close={close} />}
      <Loaded query={query}>
        {(artifacts) =>
          artifacts.length === 0 ? (
            nothing
          ) : (
            <ul className="task-list panel">
              {artifacts.map((artifact) => (
                <li key={artifact.id}>
                  <a href={links.artifact(artifact.id)}>
                    <div className="item-text">
                      <p className="goal">{artifact.title}</p>
                      <ArtifactSummary artifact={artifact} />
                    </div>
                  </a>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      {more && <button onClick={more}>{t.common.showMore}</button>}
      <UndoBar />
    </Page>
  );
}
