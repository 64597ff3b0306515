import { useQuery } from "@tanstack/react-query";
import { ArrowUp, Check, Mic, MicOff, PencilLine, Phone, PhoneOff, Square, Volume2, VolumeX, X } from "lucide-react";
import type { PointerEvent, ReactNode } from "react";
import { queries } from "../api/queries";
import { call } from "../call/call";
import { phaseOf } from "../call/phase";
import { useCall, type CallState } from "../call/store";
import { usePreferences } from "../preferences/preferences";
import { t } from "../strings";
import { CallOptions } from "./CallOptions";
import { Meter } from "./Meter";
import "./call-bar.css";

function hintOf({
  holding,
  latched,
  handsFree,
  muted,
  soundOff,
  microphone,
  browser,
  browserSpeech,
}: CallState): string {
  const { hints } = t.call;
  if (holding) return latched ? hints.recording : hints.holding;
  if (browser.speaking) return hints.browserSpeaking;
  if (handsFree && !muted && browserSpeech === "on") return hints.browserHandsFree;
  if (handsFree) return muted ? hints.muted : hints.handsFree;
  if (soundOff) return hints.soundOff;
  return microphone === "open" ? hints.lingering : hints.idle;
}

export function CallBar(): ReactNode {
  const state = useCall();
  const { handsFree, muted, holding, soundOff, audible, browser, browserSpeech } = state;
  const inBrowser = browserSpeech === "on";
  const phase = phaseOf(state, useQuery(queries.status).data?.voice.state === "ready");
  const recording = holding && state.latched;
  const toggles = usePreferences((preferences) => preferences.talkButton === "toggle");
  const { delayMs } = state.conversation;
  const offline = state.connection !== "open";
  return (
    <div className="call-bar">
      <div className="call-state" data-phase={phase}>
        <Meter />
        <div>
          <p className="phase">
            {t.call.phases[phase]}{" "}
            {delayMs !== null && (
              <span className="delay" title={t.call.delayMeaning}>
                {t.call.delay(t.units.delay(delayMs))}
              </span>
            )}
          </p>
          {audible || soundOff || offline || inBrowser ? (
            <p className="hint">{hintOf(state)}</p>
          ) : (
            <button className="link" onClick={() => call.resume()}>
              {t.call.needsTap}
            </button>
          )}
        </div>
      </div>
      <CallOptions />
      <button
        className="quiet icon-only"
        aria-label={t.call.soundOff}
        title={t.call.soundOff}
        aria-pressed={soundOff}
        onClick={() => call.setSoundOff(!soundOff)}
      >
        {soundOff ? <VolumeX /> : <Volume2 />}
      </button>
      <div className="call-actions">
        {handsFree ? (
          <>
            <button onClick={() => call.setMuted(!muted)}>
              {muted ? <MicOff /> : <Mic />}
              {muted ? t.call.unmute : t.call.mute}
            </button>
            <button disabled={offline} onClick={() => (browser.speaking ? call.stopSpeaking() : call.endTurn("send"))}>
              {browser.speaking ? <Square /> : <Check />}
              {browser.speaking ? t.call.stopSpeaking : t.call.endTurn}
            </button>
          </>
        ) : toggles ? (
          <ToggleButton recording={recording} disabled={offline} />
        ) : (
          <HoldButton holding={holding} disabled={offline} />
        )}
        {recording ? (
          <OtherEndings />
        ) : (
          <button
            className={handsFree ? "danger" : "primary"}
            disabled={offline && !handsFree}
            onClick={() => (handsFree ? call.hangUp() : call.startHandsFree())}
          >
            {handsFree ? <PhoneOff /> : <Phone />}
            {handsFree ? t.call.hangUp : t.call.start}
          </button>
        )}
      </div>
    </div>
  );
}

function ToggleButton({ recording, disabled }: { recording: boolean; disabled: boolean }): ReactNode {
  return (
    <button
      className={recording ? "primary" : undefined}
      disabled={disabled}
      onClick={() => (recording ? call.stopTalking("send") : call.startTalking({ latched: true }))}
    >
      {recording ? <ArrowUp /> : <Mic />}
      {recording ? t.call.finish.send : t.call.tap}
    </button>
  );
}

/** As wide as the button that they replace, so that the second tap lands where the first did. */
function OtherEndings(): ReactNode {
  const { edit, cancel } = t.call.finish;
  return (
    <div className="endings">
      <button aria-label={edit} title={edit} onClick={() => call.stopTalking("edit")}>
        <PencilLine />
      </button>
      <button aria-label={cancel} title={cancel} onClick={() => call.stopTalking("cancel")}>
        <X />
      </button>
    </div>
  );
}

function HoldButton({ holding, disabled }: { holding: boolean; disabled: boolean }): ReactNode {
  const press = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    call.startTalking();
  };
  return (
    <button
      data-hold-to-talk
      aria-pressed={holding}
      aria-keyshortcuts="Space"
      disabled={disabled}
      onPointerDown={press}
      onPointerUp={({ shiftKey }) => call.stopTalking(shiftKey ? "edit" : "send")}
      onPointerCancel={() => call.stopTalking("cancel")}
      onContextMenu={(event) => event.preventDefault()}
    >
      <Mic />
      {t.call.hold}
    </button>
  );
}
