import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Choice } from "../ui/Fields";

type Props = { label?: string; none: string; value: string; set: (name: string) => void };

/** One of the agents in the settings, or none. It is left out where there is nothing to choose. */
export function AgentChoice({ label = t.pack.agent, none, value, set }: Props): ReactNode {
  const agents = Object.entries(useQuery(queries.status).data?.agents ?? {});
  if (value === "" && agents.every(([name]) => name === "default")) return null;
  const names = Object.fromEntries(agents.map(([name, title]) => [name, t.pack.namedAgent(name, title)]));
  return <Choice label={label} options={{ "": none, [value]: value || none, ...names }} value={value} set={set} />;
}
