import type { ReactNode } from "react";
import { joinWords } from "../call/conversation";
import { useCall } from "../call/store";
import { t } from "../strings";
import { Spoken } from "../talk/Spoken";

/** The latest words of each side, for the pages that do not show the conversation. */
export function Captions(): ReactNode {
  const { conversation, browser, handsFree, holding, microphone } = useCall();
  if (!handsFree && !holding && microphone !== "open") return null;
  const said = conversation.entries.filter((entry) => entry.kind === "user" || entry.kind === "wilco");
  if (browser.caption) said.push({ kind: "user", key: "caption", text: "", caption: browser.caption });
  return (
    <div className="captions" role="group" aria-label={t.call.captions}>
      {said.length === 0 && <p className="muted">{t.call.noCaptions}</p>}
      {said.slice(-2).map((entry) => (
        <p key={entry.key}>
          <b>{entry.kind === "user" ? t.talk.you : t.product}</b>{" "}
          {entry.kind === "user" ? joinWords(entry.text, entry.caption) : <Spoken entry={entry} />}
        </p>
      ))}
    </div>
  );
}
