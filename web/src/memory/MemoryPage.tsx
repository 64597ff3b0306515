import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { queries } from "../api/queries";
import { ArtifactSummary } from "../artifacts/ArtifactSummary";
import { Export } from "../records/Export";
import { useProjectOptions } from "../records/hooks";
import { Row } from "../records/Row";
import { UndoBar } from "../records/UndoBar";
import { links } from "../route";
import { t } from "../strings";
import { Choice, TextField } from "../ui/Fields";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { MemoryRow } from "./MemoryRow";
import { Shelves } from "./Shelves";
import "./memory.css";

export function MemoryPage(): ReactNode {
  const [project, setProject] = useState("");
  const [typed, setTyped] = useState("");
  const [sought, setSought] = useState("");
  const scopes = useProjectOptions(t.memory.profile);
  const search = (event: SyntheticEvent): void => {
    event.preventDefault();
    setSought(typed.trim());
  };
  const type = (text: string): void => {
    setTyped(text);
    if (text === "") setSought("");
  };
  return (
    <Page title={t.nav.pages.memory} subtitle={t.memory.subtitle}>
      <Candidates />
      <form className="row fields memory-scope" role="search" onSubmit={search}>
        <Choice className="narrow" label={t.memory.scope} options={scopes} value={project} set={setProject} />
        <TextField
          className="grow"
          type="search"
          label={t.memory.search}
          placeholder={t.memory.searchPlaceholder}
          value={typed}
          set={type}
        />
        <button className="icon-only" aria-label={t.memory.search} disabled={typed.trim() === ""}>
          <Search />
        </button>
      </form>
      {sought ? (
        <Found words={sought} project={project} clear={() => type("")} />
      ) : (
        <Shelves key={project} project={project} />
      )}
      <Export />
      <UndoBar />
    </Page>
  );
}

function Candidates(): ReactNode {
  const query = useQuery(queries.shelf("candidates"));
  return (
    <Section
      title={t.memory.candidates}
      hint={query.data?.length === 0 ? t.memory.noCandidates : t.memory.candidatesHint}
    >
      <Loaded query={query}>
        {(candidates) =>
          candidates.length > 0 && (
            <ul className="items panel">
              {candidates.map((memory) => (
                <MemoryRow key={memory.id} memory={memory} showsScope />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

function Found({ words, project, clear }: { words: string; project: string; clear: () => void }): ReactNode {
  return (
    <Section title={t.memory.found} hint={t.memory.foundHint}>
      <Loaded query={useQuery(queries.recall(words, project || undefined))}>
        {(found) =>
          found.length === 0 ? (
            <p className="muted">{t.memory.nothingFound}</p>
          ) : (
            <ul className="items panel">
              {found.map((record) =>
                record.kind === "memory" ? (
                  <MemoryRow key={record.id} memory={record} showsScope />
                ) : (
                  record.kind === "artifact" && (
                    <Row key={record.id} title={record.title}>
                      <p>
                        <a href={links.artifact(record.id)}>{record.title}</a>
                      </p>
                      <ArtifactSummary artifact={record} />
                    </Row>
                  )
                ),
              )}
            </ul>
          )
        }
      </Loaded>
      <div className="row">
        <button onClick={clear}>{t.memory.clear}</button>
      </div>
    </Section>
  );
}
