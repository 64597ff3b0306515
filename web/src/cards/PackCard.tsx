import { useState, type ReactNode } from "react";
import { call } from "../call/call";
import { t } from "../strings";
import { onPhone } from "../surface";
import type { Card } from "../wire";
import { Answers } from "./Answers";
import { PackFacts } from "./PackFacts";
import { PackForm } from "./PackForm";

export function PackCard({ card }: { card: Extract<Card, { kind: "pack" }> }): ReactNode {
  const [editing, setEditing] = useState(false);
  const edit = (): void => {
    call.stopSpeaking();
    setEditing(true);
  };
  if (editing) return <PackForm card={card.id} pack={card.pack} close={() => setEditing(false)} />;
  return (
    <>
      <h2 className="verbatim">{card.title}</h2>
      <PackFacts pack={card.pack} card={card.id} />
      {onPhone && <p className="muted small">{t.phone.editPack}</p>}
      <Answers card={card}>{!onPhone && <button onClick={edit}>{t.common.edit}</button>}</Answers>
    </>
  );
}
