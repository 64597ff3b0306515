import { useQuery } from "@tanstack/react-query";
import { Check, Globe, Mic, MicOff, Phone, PhoneOff, Square, Volume2, VolumeX } from "lucide-react";
import type { PointerEvent, ReactNode } from "react";
import { queries } from "../api/queries";
import { call } from "../call/call";
import { phaseOf } from "../call/phase";
import { useCall, useLevel, type CallState } from "../call/store";
import { t } from "../strings";
import "./call-bar.css";

const METER_BARS = [0.45, 0.75, 1, 0.75, 0.45];

function hintOf({ holding, handsFree, muted, soundOff, microphone, browser, browserSpeech }: CallState): string {
  const { hints } = t.call;
  if (holding) return hints.holding;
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
  const offline = state.connection !== "open";
  return (
    <div className="call-bar">
      <div className="call-state" data-phase={phase}>
        <Meter />
        <div>
          <p className="phase">{t.call.phases[phase]}</p>
          {audible || soundOff || offline || inBrowser ? (
            <p className="hint">{hintOf(state)}</p>
          ) : (
            <button className="link" onClick={() => call.resume()}>
              {t.call.needsTap}
            </button>
          )}
        </div>
      </div>
      {!inBrowser && (
        <button
          className="quiet icon-only"
          aria-label={t.browserSpeech.name}
          title={t.browserSpeech.name}
          onClick={() => useCall.setState({ browserSpeech: "considering" })}
        >
          <Globe />
        </button>
      )}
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
        ) : (
          <HoldButton holding={holding} disabled={offline} />
        )}
        <button
          className={handsFree ? "danger" : "primary"}
          disabled={offline && !handsFree}
          onClick={() => (handsFree ? call.hangUp() : call.startHandsFree())}
        >
          {handsFree ? <PhoneOff /> : <Phone />}
          {handsFree ? t.call.hangUp : t.call.start}
        </button>
      </div>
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

function Meter(): ReactNode {
  const level = useLevel();
  return (
    <span className="meter" aria-hidden>
      {METER_BARS.map((weight, index) => (
        <i key={index} style={{ height: `${14 + weight * (12 + level * 44)}%` }} />
      ))}
    </span>
  );
}
