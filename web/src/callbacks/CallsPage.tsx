import { useQuery } from "@tanstack/react-query";
import { BellRing } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { dropCallbacks } from "../call/callbacks";
import { clockTime, shortTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { named } from "../strings/named";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import type { OutboxEntry } from "../wire";
import { Notifiers } from "./Notifiers";
import { Quiet } from "./Quiet";
import { ReminderActions } from "./ReminderActions";

const TONES = { pending: "orange", notified: "blue", acked: "gray", resolved: "gray" };

export function CallsPage(): ReactNode {
  return (
    <Page title={t.nav.pages.calls} subtitle={t.calls.subtitle}>
      <Loaded query={useQuery(queries.outbox)}>
        {(outbox) => (
          <>
            <Quiet outbox={outbox} />
            {outbox.calls.length === 0 ? (
              <Empty icon={BellRing} title={t.calls.emptyTitle} hint={t.calls.emptyHint} />
            ) : (
              <ul className="panel divided" aria-label={t.calls.list}>
                {outbox.calls.map((call) => (
                  <Entry key={call.id} call={call} />
                ))}
              </ul>
            )}
            <Notifiers notifiers={outbox.notifiers} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Entry({ call }: { call: OutboxEntry }): ReactNode {
  const { id, task, record, goal, project_name, reason, state, created_at, heard, delivered, failures } = call;
  const acknowledge = useWrite(() => api.acknowledge(id).then(() => dropCallbacks([id])));
  const reached = [...(heard ? [t.calls.heard] : []), ...delivered.map((notifier) => t.calls.sentBy[notifier])];
  return (
    <li className="row">
      <div className="grow">
        <h2>
          <a href={task === null ? links.today : links.briefing(task)}>{goal}</a>
        </h2>
        <p className="muted small">
          {[named(t.calls.reasons, reason), project_name, shortTime(created_at), ...reached]
            .filter(Boolean)
            .join(" · ")}
        </p>
      </div>
      <div className="row">
        {" "}
        <span className={`badge tone-${TONES[state]}`}>{t.calls.states[state]}</span>
        {record !== null && <ReminderActions record={record} />}
        {state !== "acked" && (
          <button disabled={acknowledge.isPending} onClick={() => acknowledge.mutate()}>
            {t.notices.gotIt}
          </button>
        )}
      </div>
      {failures.map(({ notifier, message, attempts, retry_at }) => (
        <Notice
          key={notifier}
          tone="orange"
          text={`${t.calls.failure(t.calls.notifiers[notifier], attempts, clockTime(retry_at))}\n${message}`}
        />
      ))}
      <Failure error={acknowledge.error} />
    </li>
  );
}
