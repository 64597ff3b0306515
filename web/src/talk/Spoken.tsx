import type { ReactNode } from "react";
import { splitAtHeard, type WilcoEntry } from "../call/conversation";
import { t } from "../strings";

/** Wilco's words, with those that were never played struck through. */
export function Spoken({ entry }: { entry: WilcoEntry }): ReactNode {
  const { heard, unheard } = splitAtHeard(entry);
  return (
    <>
      {heard}
      {unheard && (
        <>
          <span className="visually-hidden">{t.talk.unheard}</span>
          <s className="muted">{unheard}</s> <span className="badge tone-gray">{t.talk.interrupted}</span>
        </>
      )}
    </>
  );
}
