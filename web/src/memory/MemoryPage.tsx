import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { queries } from "../api/queries";
import { Export } from "../records/Export";
import { useProjectOptions } from "../records/hooks";
import { UndoBar } from "../records/UndoBar";
import { t } from "../strings";
import { Choice, TextField } from "../ui/Fields";
import { Failure } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { Found } from "./Found";
import { MemoryRow } from "./MemoryRow";
import { Shelves } from "./Shelves";
import "./memory.css";

const EVERYTHING = "*";

export function MemoryPage(): ReactNode {
  const [scope, setScope] = useState(EVERYTHING);
  const [typed, setTyped] = useState("");
  const [sought, setSought] = useState("");
  const owners = useProjectOptions(t.memory.profile);
  const search = (event: SyntheticEvent): void => {
    event.preventDefault();
    setSought(typed.trim());
    setScope(EVERYTHING);
  };
  const type = (text: string): void => {
    setTyped(text);
    if (text === "") setSought("");
  };
  const show = (scope: string): void => {
    type("");
    setScope(scope);
  };
  return (
    <Page title={t.nav.pages.memory} subtitle={t.memory.subtitle}>
      <form className="row fields memory-scope" role="search" onSubmit={search}>
        {Object.keys(owners).length > 1 && (
          <Choice
            className="narrow"
            label={t.memory.scope}
            options={{ [EVERYTHING]: t.memory.everything, ...owners }}
            value={scope}
            set={show}
          />
        )}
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
        <Found words={sought} clear={() => type("")} />
      ) : (
        <>
          <Candidates />
          <Shelves key={scope} project={scope === EVERYTHING ? undefined : scope} />
        </>
      )}
      <Export />
      <UndoBar />
    </Page>
  );
}

function Candidates(): ReactNode {
  const { data: candidates, error } = useQuery(queries.shelf("candidates"));
  if (!candidates?.length) return <Failure error={error} />;
  return (
    <Section title={t.memory.candidates} hint={t.memory.candidatesHint}>
      <ul className="items panel">
        {candidates.map((memory) => (
          <MemoryRow key={memory.id} memory={memory} showsScope />
        ))}
      </ul>
    </Section>
  );
}
