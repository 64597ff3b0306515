import type { ReactNode } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import type { Answer, Card } from "../wire";
import { wordsFor } from "./wording";

/** A card's no and yes, with any other buttons between them. */
export function Answers({ card, children }: { card: Card; children?: ReactNode }): ReactNode {
  const offline = useCall((state) => state.connection !== "open");
  const { accept, reject } = wordsFor(card);
  const answer = (choice: Answer) => () => call.answerCard(card.id, choice);
  return (
    <div className="card-answers">
      <button disabled={offline} onClick={answer("reject")}>
        {reject}
      </button>
      {children}
      <button className="primary" disabled={offline} onClick={answer("accept")}>
        {accept}
      </button>
    </div>
  );
}
