import { useState, type ReactNode } from "react";
import { call } from "../call/call";
import { t } from "../strings";
import { onPhone } from "../surface";
import type { Card } from "../wire";
import { Answers } from "./Answers";
import { Heading, Layout, Part } from "./Layout";
import { PackAim, PackPlan, PackTerms, PackWarnings } from "./PackFacts";
import { PackForm } from "./PackForm";

export function PackCard({ card }: { card: Extract<Card, { kind: "pack" }> }): ReactNode {
  const [editing, setEditing] = useState(false);
  const edit = (): void => {
    call.stopSpeaking();
    setEditing(true);
  };
  if (editing) return <PackForm card={card.id} pack={card.pack} close={() => setEditing(false)} />;
  const gist = (
    <>
      <Heading>{card.title}</Heading>
      <Part>
        <PackWarnings pack={card.pack} />
      </Part>
      <Part>
        <PackAim pack={card.pack} />
      </Part>
      <Part>
        <PackTerms pack={card.pack} />
      </Part>
    </>
  );
  const details = (
    <>
      <PackPlan pack={card.pack} card={card.id} />
      {onPhone && <p className="muted small">{t.phone.editPack}</p>}
    </>
  );
  return (
    <Layout gist={gist} details={details}>
      <Answers card={card}>{!onPhone && <button onClick={edit}>{t.common.edit}</button>}</Answers>
    </Layout>
  );
}
