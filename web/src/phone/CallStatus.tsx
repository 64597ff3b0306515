import { useQuery } from "@tanstack/react-query";
import { Volume2, VolumeX } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { call } from "../call/call";
import { phaseOf } from "../call/phase";
import { useCall } from "../call/store";
import { Meter } from "../shell/Meter";
import { t } from "../strings";
import { Notice } from "../ui/Notice";

/** At the top, where the thumb does not cover it. */
export function CallStatus(): ReactNode {
  const state = useCall();
  const { audible, soundOff, connection } = state;
  const status = useQuery(queries.status).data;
  const phase = phaseOf(state, status?.voice.state === "ready");
  const needsTap = isSecureContext && !audible && !soundOff && connection === "open";
  return (
    <header className="row">
      <div className="call-state" data-phase={phase}>
        <Meter />
        <div>
          <p className="phase">{t.call.phases[phase]}</p>
          {needsTap ? (
            <button className="link" onClick={() => call.resume()}>
              {t.phone.needsTap}
            </button>
          ) : (
            <p className="hint">{soundOff ? t.call.hints.soundOff : (status?.device ?? t.product)}</p>
          )}
        </div>
      </div>
      <button
        className="quiet icon-only"
        aria-label={t.call.soundOff}
        aria-pressed={soundOff}
        onClick={() => call.setSoundOff(!soundOff)}
      >
        {soundOff ? <VolumeX /> : <Volume2 />}
      </button>
      {!isSecureContext && <Notice tone="orange" text={t.phone.insecure} />}
    </header>
  );
}
