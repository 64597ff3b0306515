import type { ReactNode } from "react";
import { api } from "../api/client";
import { queries, queryClient, useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure, Notice } from "../ui/Notice";
import type { Rescue, SettingsForm } from "../wire";

/** The ways out of invalid settings. The problem itself is shown above every page. */
export function Recovery({ form }: { form: SettingsForm }): ReactNode {
  const rescue = useWrite(async (to: Rescue["to"]) => {
    queryClient.setQueryData(queries.settings.queryKey, await api.rescueSettings({ to }));
  });
  const words = t.settings.recovery;
  const ways: Rescue["to"][] = form.has_last_good ? ["last_good", "defaults"] : ["defaults"];
  return (
    <>
      <Notice tone="orange" text={words.explained}>
        {ways.map((to) => (
          <button key={to} disabled={rescue.isPending} onClick={() => rescue.mutate(to)}>
            {words.ways[to]}
          </button>
        ))}
      </Notice>
      <Failure error={rescue.error} />
    </>
  );
}
