import { useQuery } from "@tanstack/react-query";
import { useEffect, type ReactNode } from "react";
import { queries, refresh } from "../api/queries";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { Clis } from "./Clis";
import { Endpoints } from "./Endpoints";
import { Plans } from "./Plans";
import { Run } from "./Run";
import { SlotForm } from "./SlotForm";
import { Slots } from "./Slots";
import { TryAgent } from "./TryAgent";
import { useInventory } from "./use-inventory";
import "./models.css";

export function ModelsPage(): ReactNode {
  return (
    <Page title={t.nav.pages.models} subtitle={t.models.subtitle}>
      <Models />
    </Page>
  );
}

function Models(): ReactNode {
  const view = useQuery(queries.models());
  const inventory = useInventory();
  const applied = view.data?.run?.state === "applied";
  const { look } = inventory;
  useEffect(() => {
    if (!applied) return;
    void refresh();
    look({ local: false });
  }, [applied, look]);
  return (
    <Loaded query={view}>
      {(current) => (
        <div className="models">
          {current.run && <Run key={current.run.began_at} run={current.run} />}
          <Slots current={current} />
          {current.choice.dev && <TryAgent />}
          <Loaded query={inventory}>
            {(found) => (
              <>
                <Plans inventory={found} current={current} />
                <SlotForm key={JSON.stringify(current.choice)} sources={found} current={current} />
                <Clis found={found} inventory={inventory} />
                <Endpoints endpoints={found.endpoints} inventory={inventory} />
              </>
            )}
          </Loaded>
        </div>
      )}
    </Loaded>
  );
}
