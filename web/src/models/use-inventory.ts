import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api } from "../api/client";
import type { Inventory, InventoryRequest } from "../wire";
import { withLocalFinds } from "./supply";

export type Looking = {
  data: Inventory | undefined;
  isPending: boolean;
  error: Error | null;
  busy: boolean;
  look: (look: InventoryRequest) => void;
  refetch: () => Promise<void>;
};

/** Not a query: a look runs programs, so it must not be repeated whenever something else changes. */
export function useInventory(): Looking {
  const [data, setData] = useState<Inventory>();
  const {
    mutate: look,
    mutateAsync,
    isPending: busy,
    error,
  } = useMutation({
    mutationFn: api.inventory,
    scope: { id: "inventory" },
    onSuccess: (found) => setData((before) => withLocalFinds(found, before)),
  });
  useEffect(() => look({ local: false }), [look]);
  // A failure is shown through `error`.
  const refetch = async (): Promise<void> => void (await mutateAsync({ local: false }).catch(() => undefined));
  return { data, isPending: !data && !error, error, busy, look, refetch };
}
