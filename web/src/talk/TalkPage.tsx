import { useQuery } from "@tanstack/react-query";
import { AudioLines, Check, History, X } from "lucide-react";
import { memo, useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { call } from "../call/call";
import type { Entry } from "../call/conversation";
import { useCall } from "../call/store";
import { links } from "../route";
import { t, useLanguage } from "../strings";
import { onPhone } from "../surface";
import { STATE_TONES } from "../tasks/StateBadge";
import { Latest } from "../ui/Latest";
import { Notice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { Choices, ModelNote, Working } from "./Prompts";
import { Spoken } from "./Spoken";
import "./talk.css";

/** The page is drawn again for each word of a caption. */
const LATEST = 500;

export function TalkPage(): ReactNode {
  const entries = useCall((state) => state.conversation.entries);
  const caption = useCall((state) => state.browser.caption);
  const [whole, setWhole] = useState(false);
  const shown = whole ? entries : entries.slice(-LATEST);
  return (
    <div className="talk">
      <h1 className="visually-hidden">{t.nav.pages.talk}</h1>
      {entries.length === 0 && caption === "" && <Welcome />}
      {shown.length < entries.length && <Latest count={LATEST} showAll={() => setWhole(true)} />}
      <div className="log" role="log" aria-label={t.talk.log}>
        {shown.map((entry) => (
          <Line key={entry.key} entry={entry} />
        ))}
        {caption && <Line entry={{ kind: "user", key: "caption", text: "", caption }} />}
      </div>
      <Choices />
      <Working />
      <ModelNote />
    </div>
  );
}

function Welcome(): ReactNode {
  const status = useQuery(queries.status).data;
  return (
    <Empty icon={AudioLines} title={t.talk.emptyTitle} hint={onPhone ? t.phone.emptyHint : t.talk.emptyHint}>
      <ul className="examples" aria-label={t.talk.examplesLabel}>
        {t.talk.examples.map((example) => (
          <li key={example}>
            <button onClick={() => call.sendText(example)}>{example}</button>
          </li>
        ))}
      </ul>
      {status?.agent === null && (
        <Notice text={t.talk.noAgent}>{!onPhone && <a href={links.models}>{t.talk.chooseAgent}</a>}</Notice>
      )}
    </Empty>
  );
}

const Line = memo(function Line({ entry }: { entry: Entry }): ReactNode {
  useLanguage();
  switch (entry.kind) {
    case "user":
      return (
        <div className={entry.text ? "from-user" : "from-user live"}>
          <span className="visually-hidden">{t.talk.you}</span>
          <p className="verbatim">
            {entry.text}
            {entry.caption && (
              <span className="caption" aria-hidden>
                {entry.text && " "}
                {entry.caption}
              </span>
            )}
          </p>
        </div>
      );
    case "wilco":
      return (
        <div className="from-wilco">
          <img src="/icon.svg" alt={t.product} />
          <p className="verbatim">
            <Spoken entry={entry} />
          </p>
        </div>
      );
    case "shown":
      return (
        <figure className="shown panel">
          <figcaption className="muted small">{t.talk.shown}</figcaption>
          <p className="verbatim">{entry.text}</p>
        </figure>
      );
    case "records":
      return (
        <figure className="shown panel stack">
          <figcaption className="muted small">{t.talk.records}</figcaption>
          {entry.tasks.map(({ id, state, text }) => (
            <p key={id} className="verbatim">
              <span className={`badge ${STATE_TONES[state]}`}>{t.tasks.states[state].name}</span>{" "}
              {text.replace(`${t.tasks.states[state].name}: `, "")} <a href={links.task(id)}>{t.notices.openTask}</a>
            </p>
          ))}
        </figure>
      );
    case "outcome":
      return (
        <p className="outcome">
          {entry.outcome === "accepted" || entry.outcome === "allowed" ? (
            <Check />
          ) : entry.outcome === "superseded" ? (
            <History />
          ) : (
            <X />
          )}
          <span>{t.common.labelled(t.talk.outcomes[entry.outcome], entry.title ?? t.forget.mark)}</span>
        </p>
      );
  }
});
