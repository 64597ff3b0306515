import type { ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { resolved } from "../ledger/states";
import { t } from "../strings";
import { Failure } from "../ui/Notice";

const SNOOZE_MINUTES = 10;

/** Either ends the call, since the to-do is then no longer due. */
export function ReminderActions({ record }: { record: string }): ReactNode {
  const snooze = useWrite(() => api.snooze(record, { minutes: SNOOZE_MINUTES }));
  const finish = useWrite(() => api.changeRecord(record, resolved("done")));
  const isBusy = [snooze, finish].some((write) => write.isPending || write.isSuccess);
  return (
    <>
      <button disabled={isBusy} onClick={() => finish.mutate()}>
        {t.obligation.resolutions.done}
      </button>
      <button disabled={isBusy} onClick={() => snooze.mutate()}>
        {t.calls.snooze(SNOOZE_MINUTES)}
      </button>
      <Failure error={snooze.error ?? finish.error} />
    </>
  );
}
