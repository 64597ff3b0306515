import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Connections } from "../terminals/Connecting";
import { Step } from "./Step";

export function TerminalStep(): ReactNode {
  const agents = useQuery(queries.connections).data?.agents ?? [];
  return (
    <Step name="terminal" words={t.setup.terminal} done={agents.some((agent) => agent.is_connected)}>
      <Connections />
    </Step>
  );
}
