import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { queries } from "../api/queries";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { links, parseRoute, type Route } from "../route";
import { opensOnSetup } from "../setup/progress";
import { recall, remember } from "../storage";

/** Opens on the first run while that is due, and asks for the greeting on first reaching Talk. */
export function useFirstVisit(page: Route["page"]): void {
  const status = useQuery(queries.status).data;
  const online = useCall((state) => state.connection === "open");
  const arrived = useRef(false);
  const greeted = useRef(false);
  useEffect(() => {
    if (!status) return;
    const arriving = !arrived.current;
    arrived.current = true;
    // The address, since `page` lags behind a move to the first run. A link to another page is followed as it is.
    if (parseRoute(location.hash).page !== "talk") return;
    if (arriving && opensOnSetup(status)) return location.replace(links.setup);
    if (!online || greeted.current || recall("localStorage", "greeted")) return;
    greeted.current = call.greet();
    if (greeted.current) remember("localStorage", "greeted", "yes");
  }, [status, online, page]);
}
