import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { links } from "../route";
import { t } from "../strings";
import { Connections } from "../terminals/Connecting";
import { Step } from "./Step";

export function TerminalStep(): ReactNode {
  const agents = useQuery(queries.connections).data?.agents ?? [];
  const quietHours = useQuery(queries.settings).data?.values["dnd.window"];
  return (
    <Step name="terminal" words={t.setup.terminal} done={agents.some((agent) => agent.is_connected)}>
      <Connections />
      {typeof quietHours === "string" && quietHours !== "" && (
        <p className="muted small">
          {t.setup.terminal.quiet(quietHours.replace("-", "–"))}{" "}
          <a href={links.settings}>{t.setup.terminal.changeQuiet}</a>
        </p>
      )}
    </Step>
  );
}
