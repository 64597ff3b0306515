import { useQuery } from "@tanstack/react-query";
import { Mic, Play, Square } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { call } from "../call/call";
import { joinWords, type Entry } from "../call/conversation";
import { useCall } from "../call/store";
import { LanguageSwitch } from "../preferences/Switches";
import { playSample } from "../settings/Speech";
import { Meter } from "../shell/Meter";
import { t, useLanguage } from "../strings";
import { Spoken } from "../talk/Spoken";
import { Failure, Notice } from "../ui/Notice";
import { Step } from "./Step";
import { useHearing } from "./use-hearing";

export function VoiceStep(): ReactNode {
  const { handsFree, conversation } = useCall();
  const { phase, canListen } = useHearing();
  // Where this step's talk begins, among what was said before it.
  const [from, setFrom] = useState(Infinity);
  const entries = conversation.entries.slice(from);
  const done = entries.some((entry) => entry.kind === "user" && entry.text !== "");
  const start = (): void => {
    setFrom(Math.min(from, conversation.entries.length));
    call.startHandsFree();
  };
  const state = useQuery(queries.status).data?.voice.state;
  const speech = useQuery(queries.speech).data;
  const hear = useWrite((voice: string) => playSample({ voice, speed: 1 }, voice));
  const words = t.setup.voice;
  return (
    <Step name="voice" words={words} done={done}>
      <div className="speaking panel padded stack">
        <div className="row">
          <div className="call-state" data-phase={phase}>
            <Meter />
            <p className="phase">{handsFree ? t.call.phases[phase] : words.off}</p>
          </div>
          <button
            className={done || handsFree ? undefined : "primary"}
            disabled={!handsFree && !canListen}
            onClick={() => (handsFree ? call.hangUp() : start())}
          >
            {handsFree ? <Square /> : <Mic />}
            {handsFree ? words.stop : words.start}
          </button>
        </div>
        {state === "downloading" && <Notice text={words.downloading} />}
        {state === "failed" && <Notice text={words.failed} />}
        <OtherLanguage />
        <Exchange entries={entries} />
      </div>
      <div className="row">
        <div className="switches">
          <LanguageSwitch />
        </div>
        {state === "ready" && speech && !handsFree && (
          <button className="quiet" disabled={hear.isPending} onClick={() => hear.mutate(speech.voice)}>
            <Play />
            {hear.isPending ? t.settings.speech.playing : words.listen}
          </button>
        )}
      </div>
      <Failure error={hear.error} />
      <p className="muted small">{words.typing}</p>
    </Step>
  );
}

/** Until a language is set, the page follows the browser, but Wilco listens for English. */
function OtherLanguage(): ReactNode {
  const isUnset = useQuery(queries.status).data?.language === null;
  const language = useLanguage();
  const set = useWrite(() => api.changeSettings({ "voice.language": language }));
  if (!isUnset || language === "en") return null;
  const words = t.setup.voice;
  return (
    <>
      <Notice text={words.onlyEnglish}>
        <button disabled={set.isPending} onClick={() => set.mutate()}>
          {words.switchOver}
        </button>
      </Notice>
      <Failure error={set.error} />
    </>
  );
}

/** The latest turn and its answer, or something to say. */
function Exchange({ entries }: { entries: Entry[] }): ReactNode {
  const caption = useCall((state) => state.browser.caption);
  const turn = entries.findLast((entry) => entry.kind === "user");
  const answer = turn && entries.slice(entries.indexOf(turn)).findLast((entry) => entry.kind === "wilco");
  const heard = caption || joinWords(turn?.text ?? "", turn?.caption ?? "");
  const words = t.setup.voice;
  return (
    <dl className="exchange" aria-live="polite">
      <dt>{heard ? words.heard : words.say}</dt>
      <dd className={heard ? undefined : "muted"}>{heard || words.prompt}</dd>
      {answer && (
        <>
          <dt>{t.product}</dt>
          <dd>
            <Spoken entry={answer} />
          </dd>
        </>
      )}
    </dl>
  );
}
