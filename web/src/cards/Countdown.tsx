import { useEffect, useState, type ReactNode } from "react";
import { call } from "../call/call";
import type { Countdown as Running } from "../call/conversation";
import { useCall } from "../call/store";
import { t } from "../strings";

const TICK_MS = 100;

/** The daemon keeps the time and accepts the card. This only shows how long is left. */
export function Countdown({ card }: { card: string }): ReactNode {
  const countdown = useCall((state) => state.conversation.countdown);
  return countdown?.id === card && <Clock countdown={countdown} />;
}

function Clock({ countdown }: { countdown: Running }): ReactNode {
  const [left, setLeft] = useState(countdown.ms);
  useEffect(() => {
    const end = performance.now() + countdown.ms;
    const timer = setInterval(() => setLeft(Math.max(0, end - performance.now())), TICK_MS);
    return () => clearInterval(timer);
  }, [countdown]);
  const words = t.cards.countdown;
  return (
    <div className="countdown">
      <p className="small">
        {words.meaning}
        <span aria-hidden> · {t.units.seconds(Math.ceil(left / 1000))}</span>
      </p>
      <button className="compact" onClick={() => call.stopCountdown()}>
        {words.stop}
      </button>
      <progress aria-live="off" aria-label={words.label} max={countdown.ms} value={left} />
    </div>
  );
}
