import { useQuery } from "@tanstack/react-query";
import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { useShowingCard } from "../cards/tray";
import { links } from "../route";
import { t } from "../strings";
import { onPhone } from "../surface";
import { Elapsed } from "../ui/Elapsed";
import { useSecondsSince } from "../ui/use-seconds-since";

const OVERDUE_SECONDS = 90;

export function Choices(): ReactNode {
  const choices = useCall((state) => state.conversation.choices);
  const offline = useCall((state) => state.connection !== "open");
  if (choices.length === 0) return null;
  return (
    <div className="choices row" role="group" aria-label={t.talk.choices}>
      {choices.map((choice, index) => (
        // The second half of a double click would answer the next question, unread.
        <button key={index} disabled={offline} onClick={() => call.sendText(choice)}>
          {choice}
        </button>
      ))}
    </div>
  );
}

export function Working(): ReactNode {
  const working = useCall((state) => state.conversation.working);
  return (
    <div aria-live="polite">
      {working && (
        <p className="working row muted">
          <LoaderCircle className="spinning" />
          {t.talk.working[working.work]} <Elapsed since={working.since} />
        </p>
      )}
      {working?.work === "answering" && <Overdue since={working.since} />}
    </div>
  );
}

function Overdue({ since }: { since: number }): ReactNode {
  return useSecondsSince(since) >= OVERDUE_SECONDS && <p className="working muted small">{t.talk.overdue}</p>;
}

/** Why the conversation is limited or slow, if it is. */
export function ModelNote(): ReactNode {
  const status = useQuery(queries.status).data;
  const hasCard = useShowingCard() !== undefined;
  if (status?.dialog_model === null) {
    if (hasCard) return null;
    return (
      <p className="model-note muted small">
        {t.talk.noModel} {!onPhone && <a href={links.models}>{t.talk.setUp}</a>}
      </p>
    );
  }
  if (!status?.slow) return null;
  return (
    <p className="model-note muted small">
      <span className="badge tone-orange">{t.talk.slow}</span> {t.talk.slowMeaning}
    </p>
  );
}
