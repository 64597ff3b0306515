import type { ReactNode } from "react";
import { describe } from "../records/changes";
import { useNames } from "../records/hooks";
import { Kept, Paths } from "../records/Mentions";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import type { Card } from "../wire";
import { Heading, Part } from "./Layout";
import { UndoFacts } from "./UndoFacts";

/** What a yes would do to something that is already written down. */
export function EditFacts({
  card: { text, edit, affects, plan },
}: {
  card: Extract<Card, { kind: "edit" }>;
}): ReactNode {
  const names = useNames();
  return (
    <>
      <Heading>{text}</Heading>
      <Part>
        {(edit.what === "forget" || edit.what === "forget_words") && <Notice tone="orange" text={t.forget.warning} />}
        {affects > 0 && <Notice tone="orange" text={t.cards.affects(affects)} />}
      </Part>
      <Part>
        {edit.what === "change" && (
          <ul className="bullets">
            {describe(edit.patch, names).map((phrase, index) => (
              <li key={index} className="verbatim">
                {phrase}
              </li>
            ))}
          </ul>
        )}
        {edit.what === "change" && typeof edit.patch.text === "string" && <pre>{edit.patch.text}</pre>}
        {edit.what === "dismiss" && <p>{t.cards.dismissMeaning}</p>}
        {edit.what === "undo" && <UndoFacts batch={edit.batch} />}
        {plan?.task && <p>{t.forget.task}</p>}
        <Kept title={t.forget.keeps} mentions={plan?.elsewhere ?? []} />
        <Paths title={t.forget.copies} paths={plan?.copies ?? []} />
      </Part>
    </>
  );
}
