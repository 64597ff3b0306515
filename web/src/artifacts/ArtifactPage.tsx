import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { longDate, timeOfDay } from "../format";
import { draftKey, hasDraft } from "../records/drafts";
import { ForgetButton } from "../records/Forget";
import { useChange, useNames } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { Provenance } from "../records/Provenance";
import { RecordPage } from "../records/RecordPage";
import { links } from "../route";
import { t } from "../strings";
import { Choice } from "../ui/Fields";
import { Failure, Notice } from "../ui/Notice";
import { useDisclosure } from "../ui/use-disclosure";
import type { Artifact, RecordEvent } from "../wire";
import { ArtifactForm } from "./ArtifactForm";

type Version = { number: number; at: string; body: Artifact };

const newestFirst = (events: RecordEvent[]): Version[] =>
  events.flatMap(({ at, body }, index) => (body?.kind === "artifact" ? { number: index + 1, at, body } : [])).reverse();

export function ArtifactPage({ id }: { id: string }): ReactNode {
  return (
    <RecordPage id={id} kind="artifact" back={{ href: links.artifacts, label: t.artifacts.back }}>
      {(artifact) => <Reader artifact={artifact} />}
    </RecordPage>
  );
}

function Reader({ artifact }: { artifact: RecordOf<"artifact"> }): ReactNode {
  const [editing, opener, close] = useDisclosure(hasDraft(draftKey(artifact.id)));
  // Empty for the latest, whichever that is.
  const [chosen, setChosen] = useState("");
  const history = useQuery({ ...queries.history(artifact.id), select: newestFirst });
  const change = useChange(artifact.id);
  const names = useNames();
  const earlier = history.data?.filter(({ number }) => number < artifact.version) ?? [];
  const older = editing ? undefined : earlier.find(({ number }) => `v${number}` === chosen);
  const { title, text, category, project, source } = older?.body ?? artifact;
  const name = (number: number, at: string): string =>
    `${t.artifacts.version(number)} · ${longDate(at)}, ${timeOfDay(at)}`;
  const versions = {
    "": name(artifact.version, artifact.updated_at),
    ...Object.fromEntries(earlier.map(({ number, at }) => [`v${number}`, name(number, at)])),
  };
  const restore = (): void =>
    change.mutate({ title, text, category, project, version: artifact.version }, { onSuccess: () => setChosen("") });
  return (
    <>
      <header className="row">
        <div className="grow">
          <h1>{title}</h1>
          <p className="meta">
            <span className="badge tone-gray">{t.artifacts.categories[category]}</span>
            {project && <span className="badge tone-blue">{names.project(project)}</span>}
            <Provenance source={source} at={artifact.created_at} />
          </p>
        </div>
        {!older && <button {...opener}>{t.common.edit}</button>}
      </header>
      {editing ? (
        <ArtifactForm record={artifact} close={close} />
      ) : (
        <>
          <div className="row">
            <Choice label={t.artifacts.versions} options={versions} value={chosen} set={setChosen} />
          </div>
          <Failure error={history.error ?? change.error} />
          {older && (
            <Notice tone="orange" text={t.artifacts.older(older.number)}>
              <button disabled={change.isPending} onClick={restore}>
                {t.artifacts.restore}
              </button>
            </Notice>
          )}
          <article className="panel" aria-label={title}>
            <pre className="document">{text}</pre>
          </article>
          <div className="row">
            <ForgetButton id={artifact.id} leaveTo={links.artifacts} />
          </div>
        </>
      )}
    </>
  );
}
