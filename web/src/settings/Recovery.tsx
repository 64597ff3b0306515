import type { ReactNode } from "react";
import { api } from "../api/client";
import { queries, queryClient, useWrite } from "../api/queries";
import { t } from "../strings";
import { Confirm } from "../ui/Confirm";
import { Failure, Notice } from "../ui/Notice";
import { useDisclosure } from "../ui/use-disclosure";
import type { Rescue, SettingsForm } from "../wire";

/** The ways out of invalid settings. The banner has room for only the start of the problem. */
export function Recovery({ form }: { form: SettingsForm }): ReactNode {
  const rescue = useWrite(async (to: Rescue["to"]) => {
    queryClient.setQueryData(queries.settings.queryKey, await api.rescueSettings({ to }));
  });
  const words = t.settings.recovery;
  const [asking, opener, close] = useDisclosure();
  return (
    <>
      <Notice tone="orange" text={`${form.problem}\n\n${words.explained}`}>
        {form.has_last_good && (
          <button disabled={rescue.isPending} onClick={() => rescue.mutate("last_good")}>
            {words.ways.last_good}
          </button>
        )}
        <button disabled={rescue.isPending} {...opener}>
          {words.ways.defaults}
        </button>
      </Notice>
      {asking && (
        <Confirm
          question={words.question}
          label={words.confirm}
          disabled={rescue.isPending}
          confirm={() => rescue.mutate("defaults")}
          cancel={close}
        />
      )}
      <Failure error={rescue.error} />
    </>
  );
}
