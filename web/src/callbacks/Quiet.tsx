import { Bell, Moon } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { clockTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import type { Outbox } from "../wire";

const HOLD_MINUTES = 60;

export function Quiet({ outbox: { quiet, window } }: { outbox: Outbox }): ReactNode {
  const toggle = useWrite(() => (quiet ? api.resumeCalls() : api.holdCalls({ minutes: HOLD_MINUTES })));
  return (
    <section className="panel padded row" aria-label={t.calls.doNotDisturb}>
      <div className="grow" aria-live="polite">
        <h2>{quiet ? t.calls.quiet[quiet.why](clockTime(quiet.until)) : t.calls.notQuiet}</h2>
        <p className="muted small">
          {quiet ? (
            t.calls.quietHint
          ) : (
            <>
              {t.calls.window(window)} <a href={links.settings}>{t.calls.changeWindow}</a>
            </>
          )}
        </p>
      </div>
      <button disabled={toggle.isPending} onClick={() => toggle.mutate()}>
        {quiet ? <Bell /> : <Moon />}
        {quiet ? t.calls.resume : t.calls.hold}
      </button>
      <Failure error={toggle.error} />
    </section>
  );
}
